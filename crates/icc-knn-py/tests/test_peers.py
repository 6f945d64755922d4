"""Agreement with scikit-learn, SciPy and R's e1071 on random inputs."""

import os
import shutil
import subprocess

import icc_knn
import numpy as np
import pytest
from icc_knn import metrics
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from sklearn import cluster, neighbors
from sklearn import metrics as peer

seeds = pytest.mark.parametrize("seed", range(6))


@seeds
def test_kmeans(blobs, seed):
    X, y = blobs(seed)
    start, weights = X[: y.max() + 3], np.random.default_rng(seed).integers(1, 4, len(X))
    ours = icc_knn.KMeans(len(start), scale="none", init=start).fit(X, sample_weight=weights)
    theirs = cluster.KMeans(len(start), init=start, tol=0).fit(X, sample_weight=weights)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-4)
    assert ours.objective_ == pytest.approx(theirs.inertia_, rel=1e-5)


@seeds
@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward"])
def test_agglomerative(blobs, seed, linkage):
    X, _ = blobs(seed, rows=120)
    ours = icc_knn.AgglomerativeClustering(7, linkage=linkage, scale="none").fit(X)
    theirs = hierarchy.linkage(X, linkage)
    assert_allclose(ours.linkage_matrix_[:, 2], theirs[:, 2], rtol=1e-4, atol=1e-6)
    heights = hierarchy.cophenet(ours.linkage_matrix_)
    assert_allclose(heights, hierarchy.cophenet(theirs), rtol=1e-4, atol=1e-6)
    assert peer.adjusted_rand_score(ours.labels_, hierarchy.fcluster(theirs, 7, "maxclust")) == 1


@seeds
def test_fuzzy_knn_at_m_3_is_distance_weighting(blobs, seed):
    X, y = blobs(seed, columns=2 + 7 * seed)
    y = np.random.default_rng(seed).permutation(y)
    ours = icc_knn.FuzzyKNeighborsClassifier(1 + 2 * seed, m=3, scale="none").fit(X[:200], y[:200])
    theirs = neighbors.KNeighborsClassifier(1 + 2 * seed, weights="distance").fit(X[:200], y[:200])
    assert_allclose(ours.predict_proba(X[200:]), theirs.predict_proba(X[200:]), atol=1e-4)


@seeds
def test_internal_indices(blobs, seed):
    X, y = blobs(seed)
    y[:30], y[30] = 0, 99
    ours = metrics.scores(X, y)
    assert ours["silhouette"] == pytest.approx(peer.silhouette_score(X, y), abs=1e-5)
    assert ours["davies_bouldin"] == pytest.approx(peer.davies_bouldin_score(X, y), rel=1e-4)
    assert ours["calinski_harabasz"] == pytest.approx(peer.calinski_harabasz_score(X, y), rel=1e-4)
    assert_allclose(metrics.silhouette_samples(X, y), peer.silhouette_samples(X, y), atol=1e-4)

    distances, together = pdist(X), pdist(y[:, None]) == 0
    dunn = distances[~together].min() / distances[together].max()
    assert ours["dunn"] == pytest.approx(dunn, rel=1e-3)
    apart = pdist([X[y == label].mean(axis=0) for label in y])
    assert ours["hubert_gamma"] == pytest.approx(np.mean(distances * apart), rel=1e-4)
    correlation = np.corrcoef(distances, apart)[0, 1]
    assert ours["hubert_gamma_normalized"] == pytest.approx(correlation, abs=1e-4)


@seeds
def test_external_indices(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2 + seed, 200)
    labels = np.where(random.random(200) < 0.6, truth, random.integers(0, 5, 200))
    ours = metrics.agreement(truth, labels)
    assert ours["ari"] == pytest.approx(peer.adjusted_rand_score(truth, labels))
    assert ours["nmi"] == pytest.approx(peer.normalized_mutual_info_score(truth, labels))
    table = peer.cluster.contingency_matrix(truth, labels)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert ours["accuracy"] == pytest.approx(best / 200)
    pairs = peer.pair_confusion_matrix(truth, labels)
    assert ours["jaccard"] == pytest.approx(pairs[1, 1] / (pairs.sum() - pairs[0, 0]))


CMEANS = """
words <- commandArgs(TRUE)
x <- as.matrix(read.table(file.path(words[1], "rows")))
weights <- scan(file.path(words[1], "weights"), quiet = TRUE)
fit <- e1071::cmeans(x, x[1:as.integer(words[2]), ], iter.max = 1000, m = as.numeric(words[3]),
                     weights = weights, control = list(reltol = 1e-14))
indices <- sapply(c("xie.beni", "partition.coefficient", "partition.entropy"),
                  function(index) e1071::fclustIndex(fit, x, index))
keep <- function(values, name)
  write.table(values, file.path(words[1], name), row.names = FALSE, col.names = FALSE)
keep(fit$centers, "centres"); keep(fit$membership, "memberships"); keep(indices, "indices")
"""


@pytest.fixture(scope="module")
def rscript():
    """The command that runs R, which CI must have."""
    probe = ["Rscript", "-e", "library(e1071)"]
    found = shutil.which("Rscript") and subprocess.run(probe, capture_output=True).returncode == 0
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R with e1071 is not installed")
    return "Rscript"


@pytest.mark.parametrize(("seed", "m"), [(0, 2), (1, 2), (2, 1.25), (3, 1.6), (4, 2.5)])
def test_fuzzy_c_means(blobs, rscript, tmp_path, seed, m):
    X, y = blobs(seed)
    count = y.max() + 1
    weights = np.ones(len(X)) if m == 2 else np.random.default_rng(seed).uniform(0.2, 3, len(X))
    np.savetxt(tmp_path / "rows", X)
    np.savetxt(tmp_path / "weights", weights)
    (tmp_path / "cmeans.R").write_text(CMEANS)
    subprocess.run([rscript, tmp_path / "cmeans.R", tmp_path, str(count), str(m)], check=True)

    ours = icc_knn.FuzzyCMeans(count, m=m, scale="none", init=X[:count])
    memberships = ours.fit(X, sample_weight=weights).predict_proba(X)
    assert_allclose(ours.cluster_centers_, np.loadtxt(tmp_path / "centres"), atol=1e-3)
    assert_allclose(memberships, np.loadtxt(tmp_path / "memberships"), atol=1e-3)
    if m == 2:
        indices = metrics.scores(X, memberships)
        xie_beni, coefficient, entropy = np.loadtxt(tmp_path / "indices")
        # e1071 divides Xie-Beni by the number of rows twice, and the entropy not by ln c.
        assert indices["xie_beni"] == pytest.approx(xie_beni * len(X), rel=1e-3)
        assert indices["partition_coefficient"] == pytest.approx(coefficient, rel=1e-4)
        assert indices["mpe"] == pytest.approx(entropy / np.log(count), rel=1e-3)
