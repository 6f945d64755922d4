"""One value has one meaning, in every kind of file and frame, before and after saving."""

import csv
import io
import json
from datetime import date, datetime, time, timedelta
from pathlib import Path

import dask
import dask.array as da
import icc_knn
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from icc_knn import ICCKNNClassifier
from numpy.testing import assert_allclose, assert_array_equal

LABELS = [[-1, 1], [2, 10, 1], [False, True], ["oak", "Élan", "ash"], [1.0, 20.0, 3.0]]

# Each makes a cell from a whole number from 0 to 59.
COLUMNS = {
    "number": lambda n: n / 8 - 3,
    "integer": lambda n: n * 37,
    "truth": lambda n: n > 30,
    "word": lambda n: ["red", "green", "blue, dark"][n // 20],
    "code": lambda n: ["00501", "02134", "10115"][n // 20],
    "tick": lambda n: "X" if n > 30 else None,
    "amount": lambda n: f"${n * 500:,}",
    "share": lambda n: f"{n / 2}%",
    "day": lambda n: date(1969, 12, 1) + timedelta(n),
    "day as text": lambda n: str(date(2024, 1, 1) + timedelta(n)),
    "moment": lambda n: datetime(2024, 1, 1) + timedelta(hours=7 * n),
    "time": lambda n: time(1 + n // 3, n),
    "wait": lambda n: timedelta(minutes=45 * n + 1),
}


def random_table(seed, rows=90):
    random = np.random.default_rng(seed)
    labels = LABELS[seed % len(LABELS)]
    classes = np.arange(rows) % len(labels)
    columns = {}
    for name in random.permutation(list(COLUMNS))[:7]:
        draws = random.integers(0, 40, rows) + 10 * classes
        blank = random.random(rows) < random.choice([0, 0.15])
        cells = zip(draws.tolist(), blank, strict=True)
        columns[str(name)] = [None if gap else COLUMNS[name](n) for n, gap in cells]
    return columns, [labels[it] for it in classes]


def write_files(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    with Path("rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("rows.xlsx")
    pq.write_table(pa.table(columns), "rows.parquet", row_group_size=40)
    return ["rows.csv", "rows.xlsx", "rows.parquet"]


def memberships(printed):
    return pd.read_csv(io.StringIO(printed)).filter(like="membership_").to_numpy()


@pytest.mark.filterwarnings("error:categories")
@pytest.mark.parametrize("seed", range(10))
def test_a_model_from_any_source_answers_alike_on_all(command, seed):
    columns, labels = random_table(seed)
    files = write_files(columns | {"class": labels})
    frames = [pd.DataFrame(columns), pl.DataFrame(columns), pa.table(columns)]
    settings = {"preset": "paper" if seed % 2 else "default", "max_prototypes": 9}
    expected = None
    for source in files + frames:
        if isinstance(source, str):
            command(
                "train",
                source,
                "-o",
                "model",
                "--preset",
                settings["preset"],
                "--max-prototypes",
                9,
            )
            models = []
        else:
            models = [ICCKNNClassifier(**settings).fit(source, labels)]
            models[0].save("model")
        models.append(icc_knn.load("model"))
        if expected is None:
            expected = models[0].predict_proba(frames[0])
        own = models[0].predict_proba(frames[0])
        # The last digit of a time may differ, and training magnifies that.
        assert_allclose(own, expected, atol=1e-3)
        for model in models:
            assert model.classes_.tolist() == sorted(set(labels))
            assert model.inspect()["classes"] == models[0].inspect()["classes"]
            for frame in frames:
                assert_allclose(model.predict_proba(frame), own, atol=1e-5)
        for file in files:
            assert_allclose(memberships(command("classify", "model", file)), own, atol=1e-5)


@pytest.mark.parametrize("labels", [*LABELS, ["1", "2", "10"], ["True", "False"]], ids=str)
def test_labels_keep_their_type_and_order_in_a_file(command, blobs, labels):
    X, classes = blobs(0, clusters=len(labels))
    model = ICCKNNClassifier("paper").fit(X, np.array(labels)[classes])
    model.save("model")
    loaded = icc_knn.load("model")
    assert repr(loaded.classes_.tolist()) == repr(sorted(labels))
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.save("rows.npy", X)
    assert_allclose(
        memberships(command("classify", "model", "rows.npy")), model.predict_proba(X), atol=1e-5
    )


def test_signed_labels_and_markers_of_the_command_hold_in_python(command):
    rows = [f"{n % 2 * 10 + n % 5},{n % 7},{['-1', '+1'][n % 2]}" for n in range(40)]
    Path("rows.csv").write_text("\n".join(["x,y,class", *rows]))
    command("train", "rows.csv", "-o", "model", "--missing=-999.9")
    model = icc_knn.load("model")
    assert_array_equal(model.classes_, np.array([-1, 1]), strict=True)
    assert model.predict_proba(pd.DataFrame({"x": [12], "y": [3]}))[0, 1] > 0.5
    blank = model.predict_proba(pd.DataFrame({"x": [np.nan], "y": [3]}))
    marked = pd.DataFrame({"x": [-999.9], "y": [3]})
    for frame in (marked, marked.astype("float32"), marked.astype(str), marked[["y", "x"]]):
        assert_array_equal(model.predict_proba(frame), blank)
    marked.astype("float32").to_parquet("new.parquet")
    assert_allclose(memberships(command("classify", "model", "new.parquet")), blank, atol=1e-5)


@pytest.mark.filterwarnings("error:categories")
def test_categories_match_by_value_and_declared_ones_are_values(command):
    X = pd.DataFrame(
        {
            "dose": pd.Categorical(["1.020", "2.500"] * 20),
            "member": [True, False, False, True] * 10,
            "zip": ["02134", "10115", "00501", "10115"] * 10,
            "region": pd.Categorical(["NA", "EU", "EU", "NA", "EU"] * 8),
        }
    )
    model = ICCKNNClassifier("paper").fit(X, np.arange(40) % 2)
    later = X.astype({"dose": "float32", "member": int, "zip": int, "region": str})
    assert_array_equal(model.predict_proba(later), model.predict_proba(X))
    assert not model.predict_flags(later)["incomplete"].any()
    X.assign(label=np.arange(40) % 2).to_parquet("rows.parquet")
    summary = json.loads(command("train", "rows.parquet", "-o", "model", "--json"))
    assert summary["categorical"] == list(X)
    assert not any(summary["missing_cells"])


@pytest.mark.parametrize("names", [["a", 1, "c", 3], [2021, 2022, 2023, 2024]], ids=str)
def test_any_names_are_matched(iris, names):
    X, y = pd.DataFrame(iris[0], columns=names), iris[1]
    model = ICCKNNClassifier("paper").fit(X, y)
    assert_array_equal(model.predict_proba(X[names[::-1]]), model.predict_proba(X))
    table = pa.table({str(name): X[name] for name in names})
    model = ICCKNNClassifier("paper").fit(table, y)
    for other in (table.select([3, 2, 1, 0]), table.to_batches()[0]):
        assert_array_equal(model.predict_proba(other), model.predict_proba(X))


def test_two_models_in_one_dask_graph_each_give_their_own_answers(iris):
    X, y = iris[0], iris[1] == "setosa"
    models = [ICCKNNClassifier("paper").fit(X, labels) for labels in (y, ~y)]
    rows = da.from_array(X, (50, 4))
    lazy = [rows.map_blocks(model.predict, drop_axis=1, dtype=bool) for model in models]
    assert_array_equal(dask.compute(*lazy), [y, ~y])


def test_groups_are_held_out_together():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    X = random.normal(size=(60, 6))[groups] + random.normal(0, 0.01, (300, 6))
    y = random.integers(0, 2, 60)[groups]
    for given, leaks in ((None, True), (groups.astype(str), False)):
        assert (
            ICCKNNClassifier().fit(X, y, groups=given).summary_["held_out"]["accuracy"] > 0.8
        ) == leaks
        report = icc_knn.evaluate(ICCKNNClassifier(), X, y, groups=given, folds=3, baselines=False)
        assert (report.summary["accuracy"] > 0.8) == leaks
    with pytest.raises(ValueError, match="groups is 3"):
        ICCKNNClassifier().fit(X, y, groups=[1, 2, 3])
