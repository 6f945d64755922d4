"""Python and the command line share model files and give the same answers."""

import io
import json

import icc_knn
import numpy as np
import pandas as pd
import polars as pl
import pytest
from icc_knn import ClusterSweep, ICCKNNClassifier
from numpy.testing import assert_allclose, assert_array_equal


def answers(printed):
    """The predictions and memberships that `classify` printed, without rows that have none."""
    table = pd.read_csv(io.StringIO(printed))
    return table["prediction"], table.filter(like="membership_")


@pytest.mark.parametrize(
    ("name", "label", "preset"),
    [
        ("penguins", "species", "default"),
        ("wine", "class", "paper"),
        ("digits", "class", "default"),
    ],
)
def test_same_data_and_seed_give_the_same_model(command, root, name, label, preset):
    path = root / f"fixtures/{name}.csv"
    X = pd.read_csv(path)
    y = X.pop(label)
    command("train", path, "--label", label, "--preset", preset, "--seed", 7, "-o", "cli.model")
    model = ICCKNNClassifier(preset, random_state=7).fit(X, y)
    model.save("python.model")

    loaded = icc_knn.load("cli.model")
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert_array_equal(loaded.prototypes_, model.prototypes_)
    predictions, memberships = answers(command("classify", "python.model", path))
    assert_array_equal(predictions, model.predict(X))
    assert_allclose(memberships, model.predict_proba(X), atol=1e-4)


def test_dates_and_truth_values_cross_over(command):
    random = np.random.default_rng(0)
    days, paid = random.integers(0, 400, 200), random.random(200) < 0.5
    X = pd.DataFrame({"day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), "paid": paid})
    y = np.where((days > 200) & paid, "late", "other")
    X.assign(label=y).to_csv("data.csv", index=False)
    command("train", "data.csv", "-o", "cli.model")
    model = ICCKNNClassifier().fit(X, y)
    model.save("python.model")
    assert model.score(X, y) > 0.95
    polars = pl.read_csv("data.csv", try_parse_dates=True)
    for frame in (X, polars, pd.read_csv("data.csv")):
        assert_array_equal(icc_knn.load("cli.model").predict_proba(frame), model.predict_proba(X))
    assert_array_equal(
        answers(command("classify", "python.model", "data.csv"))[0], model.predict(X)
    )


def test_a_model_from_an_array_loads_without_names(iris, tmp_path, recwarn):
    X, y = iris[0], np.repeat([10, 9, -1], 50)
    model = ICCKNNClassifier().fit(X, y)
    model.save(tmp_path / "iris.model")
    assert_array_equal(icc_knn.load(tmp_path / "iris.model").predict(X), model.predict(X))
    assert not recwarn


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["FuzzyCMeans", "NoiseClustering", "AgglomerativeClustering"])
def test_clusterings_cross_over(command, root, kind):
    path, clusterer = root / "fixtures/wine.csv", getattr(icc_knn, kind)()
    X = pd.read_csv(path).drop(columns="class")
    words = ["cluster", path, "--method", clusterer._method, "--save", "cli.model", "--json"]
    summary, sweep = json.loads(command(*words)), ClusterSweep(clusterer).fit(X)
    assert sweep.summary_["indices"] == summary["indices"]

    loaded = icc_knn.load("cli.model")
    assert type(loaded) is type(clusterer)
    assert loaded.n_clusters == sweep.n_clusters_
    assert_array_equal(loaded.predict(X), sweep.labels_)
    sweep.save("python.model")
    memberships = answers(command("classify", "python.model", path))[1]
    assert_allclose(memberships, sweep.predict_proba(X), atol=1e-4)


def test_unusable_files(iris, tmp_path):
    path = tmp_path / "iris.model"
    with pytest.raises(FileNotFoundError, match=r"iris\.model"):
        icc_knn.load(path)
    model = ICCKNNClassifier("paper").fit(*iris)
    with pytest.raises(OSError, match="nowhere"):
        model.save(tmp_path / "nowhere/iris.model")
    model.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut short"):
        icc_knn.load(path)


def test_the_package_runs_the_command(python):
    outcome = python("-X", "importtime", "-m", "icc_knn", "--version")
    assert outcome.stdout == f"icc-knn {icc_knn.__version__}\n"
    assert "numpy" not in outcome.stderr
    assert python("-m", "icc_knn", "train").returncode == 2
