"""Rows as dictionaries and JSON Lines, and answers as Parquet."""

import io
from datetime import date
from pathlib import Path

import icc_knn
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from icc_knn import ICCKNNClassifier


def test_dictionaries_answer_as_their_frame_does(penguins):
    X, y = penguins
    X = X.assign(seen=[date(2020, 1 + row // 30, 1 + row % 28) for row in range(len(X))])
    X = X.assign(ringed=np.arange(len(X)) % 3 == 0)
    model = ICCKNNClassifier().fit(X, y)
    expected, rows = model.predict_proba(X), X.to_dict("records")
    np.testing.assert_array_equal(model.predict_proba(rows), expected)
    for row in (0, 3, 200):
        np.testing.assert_array_equal(model.predict_proba(rows[row]), expected[[row]])
    sparse = [{key: cell for key, cell in row.items() if not pd.isna(cell)} for row in rows]
    np.testing.assert_array_equal(model.predict_proba(sparse), expected)
    loose = {key.upper(): cell for key, cell in reversed(rows[0].items())} | {"tags": ["a"]}
    np.testing.assert_array_equal(model.predict_proba(loose), expected[:1])
    assert model.explain(rows[0])[0]["prediction"] == model.predict(rows[0])[0] == y[0]


def test_a_dictionary_that_is_no_row_is_refused(penguins):
    X, y = penguins
    model, row = ICCKNNClassifier(preset="paper").fit(X, y), X.iloc[0].to_dict()
    with pytest.raises(ValueError, match="one dictionary per row"):
        model.predict(X.to_dict("list"))
    with pytest.raises(ValueError, match="empty"):
        model.predict({})
    row["islnd"] = row.pop("island")
    with pytest.raises(ValueError, match=r'"island".*"islnd"'):
        model.predict(row)


def test_json_lines_from_pandas_give_what_the_csv_gives(root, command):
    frame = pd.read_csv(root / "fixtures/penguins.csv")
    frame.to_csv("rows.csv", index=False)
    frame.to_json("rows.jsonl", orient="records", lines=True)

    def results(file):
        command("train", file, "--label", "species", "-o", "model")
        return (
            command("classify", "model", file),
            command("evaluate", file, "--label", "species", "--preset", "paper", "-o", "-"),
            command("cluster", file, "--ignore", "species", "--clusters", "3", "-o", "-"),
        )

    assert results("rows.jsonl") == results("rows.csv")


@pytest.mark.parametrize(
    "words",
    [
        "classify model long.csv --keep island",
        "classify model rows.csv --explain",
        "evaluate rows.csv --label species --preset paper",
        "cluster rows.csv --clusters 3",
    ],
)
def test_parquet_holds_what_the_csv_holds(root, command, words):
    frame = pd.read_csv(root / "fixtures/penguins.csv")
    frame.to_csv("rows.csv", index=False)
    blank = pd.DataFrame({"species": ["Adelie"]})
    pd.concat([frame] * 60 + [blank]).to_csv("long.csv", index=False)
    command("train", "rows.csv", "--label", "species", "--preset", "paper", "-o", "model")
    expected = pd.read_csv(io.StringIO(command(*words.split(), "-o", "-")), dtype={"cluster": str})
    command(*words.split(), "-o", "answers.parquet")
    found = pd.read_parquet("answers.parquet")
    assert found.isna().equals(expected.isna())
    pd.testing.assert_frame_equal(found.fillna(np.nan), expected, check_dtype=False, atol=1e-6)


def test_parquet_keeps_text_as_it_is_and_its_types_without_rows(root, command):
    command("train", root / "fixtures/iris.csv", "--preset", "paper", "-o", "model")
    header = "id,sepal_length,sepal_width,petal_length,petal_width\n"
    Path("one.csv").write_text(header + "=A1,5,3,1,0.2\n")
    Path("none.csv").write_text(header)
    for name in ("one", "none"):
        command("classify", "model", f"{name}.csv", "-o", f"{name}.parquet")
    one, none = pq.read_table("one.parquet"), pq.read_table("none.parquet")
    assert one["id"].to_pylist() == ["=A1"]
    assert (none.num_rows, none.schema) == (0, one.schema)
    words = ["icc-knn", "classify", "model", "one.csv", "--json", "-o", "one.parquet"]
    assert icc_knn._core.run_command(words) == 2
