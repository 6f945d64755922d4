"""A frame gets the checks that a file does."""

import warnings

import icc_knn
import numpy as np
import pandas as pd
import pytest
from icc_knn import ClusterSweep, FuzzyCMeans, FuzzyKNeighborsClassifier, ICCKNNClassifier
from numpy.testing import assert_array_equal

ROWS = 300


@pytest.fixture
def shops():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"spend": random.normal(size=ROWS), "plan": random.choice(["a", "b"], ROWS)})
    return X, np.where(X["spend"] + random.normal(size=ROWS) > 0, "stays", "leaves")


def test_a_clean_frame_raises_no_warning(shops):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ICCKNNClassifier("paper").fit(*shops)


def test_a_feature_that_copies_the_label_is_named(shops):
    X, y = shops
    with pytest.warns(UserWarning, match='"left" alone gives the label .* drop it'):
        ICCKNNClassifier("paper").fit(X.assign(left=y == "leaves"), y)


def test_two_spellings_are_named(shops):
    X, y = shops
    with pytest.warns(UserWarning, match='both "Google" and "google"'):
        ICCKNNClassifier("paper").fit(X.assign(source=["Google", "google", "Bing"] * 100), y)


@pytest.mark.parametrize("kind", [int, float, str])
@pytest.mark.filterwarnings("ignore")
def test_prices_are_no_classes_unless_their_type_says_so(shops, kind):
    X, _ = shops
    prices = pd.Series(np.random.default_rng(0).integers(100, 300, ROWS).astype(kind))
    with pytest.raises(ValueError, match=r"looks continuous.* categorical type$"):
        ICCKNNClassifier().fit(X, prices)
    model = FuzzyKNeighborsClassifier().fit(X, prices.astype("category"))
    assert len(model.classes_) == prices.nunique()


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize(
    "estimator",
    [
        ICCKNNClassifier(),
        FuzzyKNeighborsClassifier(),
        FuzzyCMeans(),
        ClusterSweep(n_clusters=(2, 3)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_text_that_seldom_repeats_is_never_stored(shops, tmp_path, estimator, dtype):
    X, y = shops
    more = X.assign(
        note=pd.Series([f"the secret{row} of it is out" for row in range(ROWS)], dtype=dtype),
        address=pd.Series([f"{row} Secret{row} Lane" for row in range(ROWS)], dtype=dtype),
        customer_id=np.arange(ROWS) * 7,
    )
    with pytest.warns(UserWarning, match=r'"customer_id" \(identifier\)'):
        model = estimator.fit(more, y)
    getattr(model, "best_estimator_", model).save(tmp_path / "model")
    assert b"ecret" not in (tmp_path / "model").read_bytes()
    assert list(model.feature_names_in_) == list(more)
    assert_array_equal(model.predict(more.drop(columns="customer_id")), model.predict(more))
    assert_array_equal(icc_knn.load(tmp_path / "model").predict(more), model.predict(more))
    with pytest.warns(UserWarning, match="valid feature names"):
        assert_array_equal(model.predict(more.to_numpy()), model.predict(more))


@pytest.mark.parametrize("estimator", [ICCKNNClassifier("paper"), FuzzyCMeans()], ids=str)
def test_an_array_follows_a_frame_whose_identifier_was_left_out(shops, estimator):
    X, y = shops
    X = pd.DataFrame({"id": np.arange(ROWS), "spend": X["spend"]})
    with pytest.warns(UserWarning, match='"id"'):
        model = estimator.fit(X, y)
    with pytest.warns(UserWarning, match="valid feature names"):
        assert_array_equal(model.predict(X.to_numpy()), model.predict(X))


def test_a_bare_matrix_keeps_a_column_that_counts(shops):
    X = np.column_stack([np.arange(ROWS), shops[0]["spend"]])
    assert ICCKNNClassifier("paper").fit(X, shops[1]).summary_["ignored"] == []
