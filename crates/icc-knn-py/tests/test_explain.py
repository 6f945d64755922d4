"""Explanations, reports and the notebook display."""

import html

import icc_knn
import numpy as np
import pandas as pd
import pytest
from icc_knn import ClusterSweep, FuzzyCMeans, FuzzyKNeighborsClassifier, ICCKNNClassifier
from sklearn.inspection import partial_dependence, permutation_importance


@pytest.mark.parametrize("kind", [ICCKNNClassifier, FuzzyKNeighborsClassifier])
def test_vote_shares_add_up_to_the_memberships(iris, kind):
    X, y = iris[0], np.repeat([10, 9, -1], 50)
    model = kind().fit(X[::2], y[::2])
    for why, label, memberships in zip(
        model.explain(X), model.predict(X), model.predict_proba(X), strict=True
    ):
        votes = why["prototypes"]
        shares = [sum(it["share"] for it in votes if it["class"] == c) for c in model.classes_]
        assert shares == pytest.approx(memberships, abs=1e-5)
        assert why["prediction"] == label != why["runner_up"]


def test_an_explanation_points_to_prototypes_and_columns(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    for why in model.explain(X[::20]):
        named = [it for it in why["prototypes"] if it["index"] is not None]
        assert named
        assert all(model.prototype_classes_[it["index"]] == it["class"] for it in named)
        assert why["columns"][0]["column"] in X.columns


def loans(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=["income", "age", "debt", "noise"])
    X.insert(1, "constant", 1.0)
    X["records"] = random.choice(["no", "yes"], rows, p=[0.8, 0.2])
    risk = -1.5 * X["income"] + X["age"] ** 2 + 0.5 * X["debt"] + 2 * (X["records"] == "yes") - 3.5
    return X, np.where(random.logistic(size=rows) < risk, 10, 9)


@pytest.fixture(scope="module")
def lender():
    return ICCKNNClassifier(recall={10: 0.8}).fit(*loans(3000, 0))


@pytest.mark.parametrize("kind", [ICCKNNClassifier, FuzzyKNeighborsClassifier])
def test_shap_values_add_up_and_are_those_of_explain(kind):
    X, y = loans(300, 0)
    model = kind().fit(X, y.astype(str))
    values = model.shap_values(X[:40])
    assert values.shape == (40, 6, 2)
    assert not values[:, 1].any()
    total = model.expected_value_ + values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(X[:40]), atol=1e-9)
    why = model.explain(X[:1])[0]
    own = dict(zip(X, values[0, :, list(model.classes_).index(why["prediction"])], strict=True))
    assert all(own[it["column"]] == pytest.approx(it["contribution"]) for it in why["columns"])


def test_importance_and_effects_agree_with_scikit_learn(lender):
    X, y = loans(2000, 1)
    theirs = permutation_importance(lender, X, y, scoring="neg_log_loss", random_state=0)
    assert np.corrcoef(theirs.importances_mean, lender.feature_importances_)[0, 1] > 0.9
    effect = lender.effect("age")
    assert effect["values"][-1] is None
    assert effect["values"] == lender.effect(2)["values"]
    grid = {"age": effect["values"][:-1]}
    theirs = partial_dependence(lender, X, ["age"], custom_values=grid)["average"][0]
    np.testing.assert_allclose(effect["memberships"][:-1, 1], theirs, atol=0.06)
    with pytest.raises(ValueError, match="not among"):
        lender.effect("height")


def test_a_threshold_is_kept_in_the_model(lender, tmp_path):
    X, y = loans(5000, 1)
    answers = lender.predict(X)
    assert (answers[y == 10] == 10).mean() == pytest.approx(0.8, abs=0.07)
    assert ((lender.predict_proba(X)[:, 1] >= lender.threshold_[10]) == (answers == 10)).all()
    lender.save(tmp_path / "model")
    assert icc_knn.load(tmp_path / "model").threshold_ == lender.threshold_
    for settings in ({"threshold": 0.3}, {"recall": {11: 0.3}}, {"threshold": {10: 2}}):
        with pytest.raises(ValueError, match="must be"):
            ICCKNNClassifier(**settings).fit(X, y)


def test_transform_gives_the_space_of_the_vote(lender):
    X = loans(1, 1)[0]
    vote = lender.explain(X)[0]["prototypes"][0]
    point = lender.inspect()["prototypes"][vote["index"]]["point"]
    assert np.linalg.norm(lender.transform(X) - point) == pytest.approx(vote["distance"], rel=1e-4)
    assert len(lender.get_feature_names_out()) == len(point)


def test_drift_names_a_rescaled_column(lender):
    X = loans(500, 1)[0]
    assert lender.drift(X) == []
    assert lender.drift(X.assign(debt=X["debt"] * 1000)) == ["debt"]


def test_reports_are_whole_pages_in_which_labels_stay_text(iris, tmp_path):
    X, y = iris[0], np.repeat(["<script>alert(1)</script>", "b", "c"], 50)
    model = ICCKNNClassifier().fit(X, y)
    evaluation = icc_knn.evaluate(model, X, y, folds=2)
    assert evaluation.summary["accuracy"] > 0.9
    clustering = ClusterSweep().fit(X, truth=y).report()
    assert model.report(X, y).html != model.report().html
    for report in (model.report(X, y), evaluation, clustering, FuzzyCMeans(3).report(X, truth=y)):
        report.save(tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert page.lower().startswith("<!doctype html>")
        assert "<svg" in page
        assert "<script>alert" not in page
        assert html.escape(page) in report._repr_html_()


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_report_takes_an_array_for_a_model_with_names(penguins):
    X, y = penguins[0].select_dtypes("number"), penguins[1]
    model = ICCKNNClassifier().fit(X, y)
    assert model.report(X.to_numpy(), y) == model.report(X, y)


def test_a_loaded_model_has_a_report(iris, tmp_path):
    ICCKNNClassifier().fit(*iris).save(tmp_path / "iris.model")
    assert "versicolor" in icc_knn.load(tmp_path / "iris.model").report().html


def test_notebooks_show_a_fitted_model(penguins):
    X, y = penguins
    for estimator in (ICCKNNClassifier(), FuzzyKNeighborsClassifier(), FuzzyCMeans(3)):
        assert type(estimator).__name__ in estimator._repr_mimebundle_()["text/html"]
        assert "bill_length_mm" in estimator.fit(X, y)._repr_mimebundle_()["text/html"]
