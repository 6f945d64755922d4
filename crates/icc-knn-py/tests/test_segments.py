"""Clusterers in pipelines, on mixed tables, and in the manual's recipes."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from icc_knn import ClusterSweep, FuzzyCMeans, KMeans, metrics
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    segment = random.integers(0, 3, 450)
    plan = np.where(random.random(450) < 0.9, segment, random.integers(0, 3, 450))
    frame = pd.DataFrame(
        {
            "spend": (random.normal(size=450) + 7 * segment).round(3),
            "visits": (random.normal(size=450) + 7 * (segment == 1)).round(3),
            "plan": np.array(["basic", "plus", "pro"])[plan],
            "region": random.choice(["north", "south"], 450),
        }
    )
    frame.loc[::40, "visits"] = np.nan
    return frame, segment


@pytest.fixture
def recipes(root):
    page = (root / "docs/clustering.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), names)
    return names


@pytest.mark.parametrize("kind", [FuzzyCMeans, KMeans])
@pytest.mark.parametrize("scale", ["standard", "none"])
def test_transform_gives_distances_and_score_the_objective(iris, kind, scale):
    X, weights = iris[0] * 100, np.arange(150) % 3
    fit = kind(3, scale=scale).fit(X)
    spread = X.std(axis=0) if scale == "standard" else 1
    assert_allclose(fit.transform(X), cdist(X / spread, fit.cluster_centers_ / spread), rtol=1e-4)
    assert fit.score(X) == pytest.approx(-fit.objective_, rel=1e-4)
    repeated = fit.score(np.repeat(X, weights, axis=0))
    assert fit.score(X, sample_weight=weights) == pytest.approx(repeated)


@pytest.mark.parametrize("step", [FuzzyCMeans(3), ClusterSweep()], ids=["fixed", "swept"])
def test_a_pipeline_passes_named_distances_on(customers, step):
    X, segment = customers
    X = X.set_axis(X.index + 1000)
    pipeline = make_pipeline(step, StandardScaler(), LogisticRegression())
    assert pipeline.set_output(transform="pandas").fit(X, segment).score(X, segment) > 0.97
    distances = pipeline[0].transform(X[X.columns[::-1]])
    names = [f"{type(step).__name__.lower()}{cluster}" for cluster in range(3)]
    assert list(distances) == list(pipeline[:-1].get_feature_names_out()) == names
    assert_array_equal(distances.index, X.index)
    assert_array_equal(distances.to_numpy().argmin(axis=1), pipeline[0].labels_)


def test_dask_tells_two_fitted_sweeps_apart(customers):
    tokenize = pytest.importorskip("dask.base").tokenize
    first, second = (ClusterSweep().fit(rows) for rows in (customers[0], customers[0][:300]))
    assert tokenize(first.predict) != tokenize(second.predict)


def test_the_command_and_python_agree_on_a_table_with_categories(customers, command, tmp_path):
    X, segment = customers
    X.to_csv(tmp_path / "customers.csv", index=False)
    found = json.loads(command("cluster", tmp_path / "customers.csv", "--json"))
    sweep = ClusterSweep().fit(X)
    assert (sweep.n_clusters_, sweep.certainty_) == (3, "clear")
    assert metrics.agreement(segment, sweep.labels_)["ari"] > 0.95
    assert (found["profiles"], found["stability"]) == (sweep.profiles_, sweep.stability_)
    for cluster, profile in enumerate(sweep.profiles_):
        own, columns = X[sweep.labels_ == cluster], {it["column"]: it for it in profile["columns"]}
        assert columns["visits"]["median"] == pytest.approx(own["visits"].median())
        assert columns["visits"]["blank_share"] == pytest.approx(own["visits"].isna().mean())
        shares = {it["category"]: it["share"] for it in columns["plan"]["categories"]}
        assert shares == pytest.approx(dict(own["plan"].value_counts(normalize=True)))
        assert profile["columns"][-1]["column"] == "region"


@pytest.mark.parametrize("shades", [[30, 120, 220], [[200, 40, 40], [40, 160, 60], [30, 30, 190]]])
def test_the_recipe_for_a_picture(recipes, shades):
    regions = np.add.outer(np.arange(60) // 40, np.arange(80) // 50)
    clean = np.array(shades)[regions]
    noisy = clean + np.random.default_rng(0).normal(0, 7, clean.shape)
    labels, memberships, colours = recipes["segment"](noisy.clip(0, 255).astype(np.uint8), 3)
    assert metrics.agreement(regions.ravel(), labels.ravel())["ari"] == 1
    assert memberships.shape == (60, 80, 3)
    assert_allclose(colours[labels].reshape(clean.shape), clean, atol=2)


def test_the_recipe_for_expression_profiles(recipes):
    random = np.random.default_rng(0)
    hours = np.linspace(0, 1, 8)
    shapes = np.array([hours, 1 - hours, np.sin(np.pi * hours), np.zeros(8)])
    pattern = np.arange(400) % 4
    levels = shapes[pattern] + random.normal(0, 0.08, (400, 8))
    levels = levels * random.uniform(1, 50, (400, 1)) + random.uniform(0, 1000, (400, 1))
    levels[3] = 5
    fit, members = recipes["co_expressed"](pd.DataFrame(levels), 3)
    assert 3 not in members.index
    patterned = members[pattern[members.index] < 3]
    assert metrics.agreement(pattern[patterned.index], patterned["cluster"])["ari"] == 1
    assert patterned["core"].mean() > 0.95
    assert members[pattern[members.index] == 3]["core"].mean() < 0.3
    assert fit.cluster_centers_.shape == (3, 8)
