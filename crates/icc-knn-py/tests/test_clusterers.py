"""What the clusterers, the sweep and the metrics add to the library."""

import icc_knn
import numpy as np
import pandas as pd
import pytest
from icc_knn import ClusterSweep, FuzzyCMeans, metrics
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning


def test_iris_check_values(iris):
    X, y = iris
    fit = FuzzyCMeans(3, m=2, scale="none", init=X[[0, 50, 100]]).fit(X)
    assert fit.objective_ == pytest.approx(60.5057, abs=1e-3)
    assert_allclose(fit.cluster_centers_[1], [5.889, 2.761, 4.364, 1.397], atol=1e-3)
    assert metrics.agreement(y, fit.labels_)["accuracy"] == pytest.approx(134 / 150)
    assert metrics.score(X, fit.predict_proba(X)) == pytest.approx(7.7183, abs=1e-3)
    assert metrics.score(X, y, "dunn") == pytest.approx(0.05848, abs=1e-5)


def test_weights_repeat_and_delete_rows(blobs):
    X, _ = blobs(0, clusters=3)
    weights = np.arange(len(X)) % 4
    weighted = FuzzyCMeans(3).fit(X, sample_weight=weights)
    repeated = FuzzyCMeans(3).fit(np.repeat(X, weights, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=1e-3)


def test_rows_with_blanks_are_measured_by_their_other_cells():
    random, labels = np.random.default_rng(0), np.arange(600) % 3
    whole = 15.0 * labels[:, None] + random.normal(size=(600, 2))
    X = whole.copy()
    X[random.random(600) < 0.2, 0] = np.nan
    sweep = ClusterSweep().fit(X)
    assert (sweep.n_clusters_, sweep.certainty_) == (3, "clear")
    fit = FuzzyCMeans(3).fit(X)
    assert_allclose(fit.cluster_centers_, [[0, 0], [15, 15], [30, 30]], atol=0.3)
    for found in (sweep.labels_, fit.labels_, fit.predict(X), fit.transform(X).argmin(axis=1)):
        assert_array_equal(found, labels)
    assert metrics.score(X, labels) == pytest.approx(metrics.score(whole, labels), rel=0.02)
    assert metrics.hopkins(X) == pytest.approx(metrics.hopkins(whole), abs=0.01)


def test_noise_and_empty_rows_are_in_no_cluster(blobs):
    X, _ = blobs(0, columns=2, clusters=2)
    rows = np.array([X[0], X[0] + 1000, [np.nan, np.nan]])
    assert icc_knn.NoiseClustering().fit(X).predict(rows).clip(max=0).tolist() == [0, -1, -1]
    assert metrics.score(np.r_[X, rows[1:2]], np.r_[np.arange(300) % 2, -1]) == pytest.approx(
        metrics.score(X, np.arange(300) % 2)
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["FuzzyCMeans", "NoiseClustering", "GathGeva", "DensityPeaks"])
def test_the_labels_of_a_fit_are_its_predictions(blobs, kind):
    X, _ = blobs(0, columns=2, clusters=3)
    X[4], X[5, 0], X[6] = np.nan, np.nan, X[6] + 30
    fit = getattr(icc_knn, kind)(3).fit(X, sample_weight=np.arange(300) % 7)
    assert_array_equal(fit.labels_, fit.predict(X), strict=True)
    assert fit.labels_[4] == -1


def test_covariances_are_in_the_units_of_unscaled_rows(blobs):
    X, _ = blobs(2, rows=2000, columns=3, clusters=2)
    fit = icc_knn.GathGeva(scale="none").fit(X * 100)
    assert_allclose(fit.covariances_, [1e4 * np.eye(3)] * 2, atol=2e3)


def test_a_collapse_names_an_m_that_works():
    X = load_digits().data[:400]
    with pytest.warns(ConvergenceWarning, match=r"collapsed at m = 2.*m = 1\.\d+ works"):
        FuzzyCMeans(10, m=2, n_init=1).fit(X)


def test_the_iteration_limit_warns_unless_it_was_asked_for(iris, recwarn):
    assert FuzzyCMeans(3, max_iter=2, tol=0).fit(iris[0]).n_iter_ == 2
    assert not recwarn
    with pytest.warns(ConvergenceWarning, match="limit of 2 iterations"):
        assert not FuzzyCMeans(3, max_iter=2).fit(iris[0]).converged_


def test_the_sweep_finds_the_count(blobs):
    X, y = blobs(3, columns=10, clusters=5)
    sweep = ClusterSweep(icc_knn.KMeans(), range(2, 9), index="silhouette").fit(X, truth=y)
    assert sweep.n_clusters_ == 5
    assert sweep.results_["n_clusters"].tolist() == list(range(2, 9))
    assert sweep.results_["ari"].argmax() == 3
    assert_array_equal(sweep.labels_, icc_knn.KMeans(5).fit_predict(X))


def test_uniform_points_have_no_clusters(iris):
    X = np.random.default_rng(0).random((500, 2))
    with pytest.warns(UserWarning, match="no evidence of clusters"):
        ClusterSweep(n_clusters=(2, 4)).fit(X)
    assert metrics.hopkins(X) < 0.6 < 0.9 < metrics.hopkins(iris[0])


def test_rows_with_no_values_are_no_cluster_to_hopkins():
    X = np.random.default_rng(0).random((300, 2))
    assert metrics.hopkins(np.r_[X, X * np.nan]) == metrics.hopkins(X)


def test_partitions_as_pandas_holds_them(iris):
    X, y = iris
    assert metrics.score(X, pd.get_dummies(y)) == pytest.approx(metrics.score(X, y))
    expected = metrics.score(X[1:], y[1:])
    codes = pd.factorize(y)[0][1:]
    for labels in (pd.array([None, *y[1:]], "string"), pd.array([None, *codes], "Int64")):
        assert metrics.score(X, labels) == pytest.approx(expected)


def test_a_scorer_takes_any_spelling_of_its_index(iris):
    X, fit = iris[0], FuzzyCMeans(3).fit(iris[0])
    expected = -metrics.score(X, fit.predict_proba(X), "xie_beni")
    assert metrics.scorer("Xie-Beni")(fit, X) == expected


def test_a_sweep_of_one_count_may_be_given_its_start(iris):
    assert ClusterSweep(FuzzyCMeans(init=iris[0][::50]), 3).fit(iris[0]).n_clusters_ == 3


def test_an_undefined_index_is_none():
    assert metrics.score([[-1], [1], [-2], [2]], [0, 0, 1, 1], "davies_bouldin") is None


def test_refusals():
    X = np.array([[0.0], [0], [0], [5], [5], [5]])
    for estimator, message in [
        (FuzzyCMeans(3), "3 clusters.*distinct points is 2"),
        (FuzzyCMeans(m=1), "above 1"),
        (FuzzyCMeans((2, 4)), "ClusterSweep"),
        (FuzzyCMeans(init="k-means++"), r"shape \(n_clusters, 1\)"),
        (FuzzyCMeans(init=[[np.nan], [1]]), "finite centres"),
        (icc_knn.JeffreysFuzzyCMeans(), "values above 0"),
        (ClusterSweep(index="ari"), "known classes"),
    ]:
        with pytest.raises(ValueError, match=message):
            estimator.fit(X)
