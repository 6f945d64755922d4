"""Explanations, reports and the notebook display."""

import html

import icc_knn
import numpy as np
import pytest
from icc_knn import ClusterSweep, FuzzyCMeans, FuzzyKNeighborsClassifier, ICCKNNClassifier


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
        assert all(model.prototype_classes_[it["index"]] == it["class"] for it in why["prototypes"])
        assert why["columns"][0]["column"] in X.columns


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
