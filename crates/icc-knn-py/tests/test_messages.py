"""Errors and warnings speak of what a Python program can write."""

import re

import icc_knn
import numpy as np
import pandas as pd
import pytest
from icc_knn import FuzzyCMeans, ICCKNNClassifier


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ICCKNNClassifier("best"), "default, paper or scorecard"),
        (ICCKNNClassifier(max_prototypes=-1), "max_prototypes cannot be -1"),
        (ICCKNNClassifier(max_prototypes=2), "max_prototypes is 2, but must be at least"),
        (ICCKNNClassifier(n_clusters=0), "n_clusters is 0"),
        (ICCKNNClassifier(k_grid="three"), "k_grid cannot be 'three'"),
        (ICCKNNClassifier(k_grid=[0]), "a value in k_grid is 0"),
        (ICCKNNClassifier(m_grid=[1.0]), "above 1"),
        (ICCKNNClassifier(pca=1.5), "pca is"),
        (ICCKNNClassifier(scale="big"), "scale is"),
        (ICCKNNClassifier(class_weight={"rose": 2}), '"rose"'),
        (ICCKNNClassifier(class_weight="even"), "class_weight is .* balanced"),
        (ICCKNNClassifier(n_jobs=0), "n_jobs is 0"),
        (ICCKNNClassifier(random_state=-1), "random_state cannot be -1"),
        (icc_knn.FuzzyKNeighborsClassifier(0), "n_neighbors must"),
        (FuzzyCMeans(0), "n_clusters is 0"),
        (FuzzyCMeans(n_init=0), "n_init is 0"),
        (FuzzyCMeans(max_iter=0), "max_iter is 0"),
        (FuzzyCMeans(tol=-1), "tol is -1"),
        (FuzzyCMeans(init=np.eye(4)), "the shape of init is 4 × 4, but must be 2 × 4"),
        (icc_knn.NoiseClustering(noise_distance=0), "noise_distance is 0"),
        (icc_knn.MahalanobisFuzzyCMeans(feature_weights=[1]), "length of feature_weights is 1"),
        (icc_knn.MahalanobisFuzzyCMeans(feature_weights=[0] * 4), "in feature_weights is 0"),
        (icc_knn.JeffreysFuzzyCMeans(scale="standard"), "drop it, or set shift=True"),
        (icc_knn.ClusterSweep(index="ari"), "give them as truth"),
    ],
    ids=str,
)
def test_a_bad_setting_is_named(iris, estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*iris)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("size", cell) for cell in ["x", "5 kg", "inf", "#REF!", "1,5"]),
        *(("day", cell) for cell in ["soon", "01/02/2024"]),
    ],
)
def test_the_remedy_for_a_bad_cell_names_no_option(column, cell):
    X = pd.DataFrame({"size": np.arange(20) / 4, "day": pd.date_range("2024-01-01", periods=20)})
    model = ICCKNNClassifier("paper").fit(X, np.arange(20) < 10)
    text = X.astype(str)
    text.loc[19, column] = cell
    with pytest.raises(ValueError, match=re.escape(cell)) as raised:
        model.predict(text)
    assert not re.search("--|drop it|categorical type", str(raised.value))


def test_warnings_name_no_option():
    # The rare class's rows are among the other's, so none can be got right.
    X, y = np.tile([[0.0], [1], [2]], (40, 1)), np.arange(120) < 3
    with pytest.warns(UserWarning, match="recall=.label"):
        ICCKNNClassifier().fit(X, y)
