"""What a fitted classifier does with other frames, thresholds and test rows."""

import json
import pickle

import icc_knn
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from icc_knn import ICCKNNClassifier
from numpy.testing import assert_array_equal
from sklearn.base import clone


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 2)), columns=["signal", "noise"])
    return X.assign(constant=1.0), (X["signal"] + random.normal(0, 0.7, 200) > 0).to_numpy()


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table, "records"])
def test_shapley_values_follow_the_columns_that_were_given(table, library):
    X, y = table
    model = ICCKNNClassifier("paper").fit(X, y)
    own = model.shap_values(X[:5])
    assert own[:, :2].all()
    assert not own[:, 2].any()
    for names, places in [
        (["noise", "signal"], [1, 0]),
        (["extra", "noise", "constant", "signal"], [2, 1, 2, 0]),
        (["NOISE", "extra", "Signal"], [1, 2, 0]),
    ]:
        other = X[:5].assign(extra="a")[[name.lower() for name in names]].set_axis(names, axis=1)
        other = other.to_dict("records") if library == "records" else library(other.to_dict("list"))
        assert_array_equal(model.shap_values(other), own[:, places])


def test_a_threshold_can_be_assigned_and_is_kept(table, tmp_path):
    X, y = table
    model = ICCKNNClassifier("paper", recall={False: 0.9}).fit(X, y)
    memberships = model.predict_proba(X)
    model.threshold_ = {1: 0.125}
    model.save(tmp_path / "model")
    loaded = icc_knn.load(tmp_path / "model")
    refitted = [clone(it).fit(X, y) for it in (model, loaded)]
    for kept in (model, loaded, pickle.loads(pickle.dumps(loaded)), *refitted):
        assert repr(kept.threshold_) == "{True: 0.125}"
        assert_array_equal(kept.predict(X), memberships[:, 1] >= 0.125)
    for wrong, complaint in [(0.3, "must be like"), ({True: 2}, "0 to 1"), ({"x": 0.1}, "one of")]:
        with pytest.raises(ValueError, match=complaint):
            loaded.threshold_ = wrong
    with pytest.raises(TypeError, match="whole dict"):
        loaded.threshold_[True] = 0.5
    assert loaded.threshold_ == loaded.threshold == {True: 0.125}
    loaded.threshold_ = None
    assert_array_equal(loaded.predict(X), memberships.argmax(axis=1))
    assert clone(loaded).threshold is None
    assert not hasattr(ICCKNNClassifier(), "threshold_")


def test_a_fitted_model_is_evaluated_as_by_the_command(penguins, command):
    X, y = penguins
    model = ICCKNNClassifier("paper", threshold={"Chinstrap": 0.1}).fit(X[::2], y[::2])
    X, y, weights = X[1::2].iloc[:, ::-1], y[1::2], 1 + np.arange(172) % 3
    model.save("model")
    X.assign(label=y, weight=weights).to_csv("test.csv", index=False)
    words = "evaluate test.csv --model model --label label --weight weight --json"
    printed = json.loads(command(*words.split()))
    summary = model.evaluate(X, y, sample_weight=weights).summary
    for key in ("accuracy", "log_loss", "confusion", "classes", "baselines"):
        assert summary[key] == printed[key]
    gentoos = X[y == "Gentoo"], y[y == "Gentoo"]
    assert model.evaluate(*gentoos).summary["accuracy"] == pytest.approx(model.score(*gentoos))
    with pytest.warns(UserWarning, match="Emperor"):
        model.evaluate(X, y.replace("Adelie", "Emperor"))
    with pytest.raises(ValueError, match="number of labels is 171"):
        model.evaluate(X, y[1:])
    with pytest.warns(UserWarning, match=r"call its method evaluate\(X, y\)"):
        icc_knn.evaluate(model, X, y, folds=2, baselines=False)
