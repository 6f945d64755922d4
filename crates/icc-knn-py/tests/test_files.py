"""Parquet files and workbooks as pandas, PyArrow and openpyxl write them, read by the command."""

import io
import json
import uuid
import zipfile
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import icc_knn
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FRAME = pd.DataFrame({"x": np.arange(48) % 2 * 5 + np.arange(48) / 64, "target": np.arange(48) % 2})


@pytest.fixture
def train(command):
    def run(*words):
        return json.loads(command("train", *words, "-o", "model", "--preset", "paper", "--json"))

    return run


@pytest.fixture
def kept(command):
    """The text of a column as `classify` passes it on."""

    def run(file, column):
        printed = command("classify", "model", file, "--keep", column)
        return pd.read_csv(io.StringIO(printed), dtype=str, keep_default_na=False)[column].tolist()

    return run


@pytest.fixture
def refusal(command, capfd):
    def run(*words):
        assert icc_knn._core.run_command(["icc-knn", "train", *words, "-o", "model"]) == 1
        return capfd.readouterr().err

    return run


def test_pandas_index_is_the_identifier(train, command):
    shuffled = FRAME.sample(frac=1, random_state=0)
    named = shuffled.rename_axis("specimen")
    for frame in (
        shuffled,
        named,
        named.set_index(named.index % 3, append=True),
        pd.concat([FRAME] * 2),
    ):
        frame.to_parquet("rows.parquet")
        summary = train("rows.parquet")
        assert (summary["features"], summary["label"]) == (["x"], "target")
        answers = pd.read_csv(io.StringIO(command("classify", "model", "rows.parquet")))
        assert answers.iloc[:, 0].tolist() == frame.index.get_level_values(0).tolist()


def test_a_folder_of_parts_is_one_table(train, kept, refusal):
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for number in range(12):
        part = FRAME[4 * number : 4 * number + 4]
        part.iloc[:, :: -1 if number == 5 else 1].to_parquet(f"parts/part.{number}.parquet")
    assert train("parts")["rows"] == 48
    assert list(map(float, kept("parts", "x"))) == FRAME["x"].tolist()
    FRAME.assign(extra=1).to_parquet("parts/part.12.parquet")
    assert '"extra"' in refusal("parts")

    FRAME.assign(target=FRAME["target"].map({0: "a/b", 1: "c d"})).to_parquet(
        "hive", partition_cols=["target"]
    )
    assert train("hive")["classes"] == ["a/b", "c d"]


def test_times_count_in_days_whatever_their_unit(train, kept):
    FRAME.to_parquet("rows.parquet")
    train("rows.parquet")
    for unit, ticks in (("s", 1), ("ms", 10**3), ("us", 10**6), ("ns", 10**9)):
        clock = pa.time32(unit) if ticks < 10**6 else pa.time64(unit)
        for dtype, text in (
            (pa.duration(unit), "0.25"),
            (clock, "0.25"),
            (pa.timestamp(unit), "1970-01-01 06:00:00"),
        ):
            pq.write_table(
                pa.table({"x": [1], "t": pa.array([21600 * ticks], dtype)}), "new.parquet"
            )
            assert kept("new.parquet", "t") == [text]
    late = pa.table({"x": [1], "t": [datetime(9999, 12, 31)]})
    pq.write_table(late, "new.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert kept("new.parquet", "t") == ["9999-12-31"]


def test_other_types_come_as_written(train, kept, refusal):
    key = uuid.UUID(int=2**100 + 7)
    table = pa.table(
        {
            "id": [Decimal(10**30 + n) for n in range(48)],
            "key": pa.array([key.bytes] * 48, pa.binary(16)),
            "place": [None if n == 0 else {"x": x} for n, x in enumerate(FRAME["x"])],
            "tags": pa.array([[("k", 1)]] * 48, pa.map_(pa.string(), pa.int32())),
            "target": FRAME["target"],
        }
    )
    pq.write_table(table, "rows.parquet")
    assert "--ignore" in refusal("rows.parquet")
    summary = train("rows.parquet", "--ignore", "tags")
    assert (summary["features"], summary["skipped"]["empty"]) == (["place.x"], 1)
    assert kept("rows.parquet", "id")[47] == str(10**30 + 47)
    assert kept("rows.parquet", "key")[0] == str(key)


def test_many_truth_values_in_a_small_file_are_read(train):
    truths = pa.array(np.arange(700_000) % 2 == 0)
    pq.write_table(pa.table({f"flag {n}": truths for n in range(100)}), "rows.parquet")
    assert (
        train("rows.parquet", "--label", 1, "--features", 2, "--max-rows", 100)["rows"] == 700_000
    )


def sheet_of(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("rows.xlsx")
    return "rows.xlsx"


def test_a_merged_cell_fills_its_range_but_a_title_stays_a_title(train):
    top = [["Survey"], ["class", "Size"], [None, "x", "y"]]
    rows = [["ab"[n // 10], n, n % 3] for n in range(20)]
    summary = train(
        sheet_of(top + rows, ["A1:C1", "A2:A3", "B2:C2", "A4:A13", "A14:A23", "B6:C6"]),
        "--label",
        "class",
    )
    assert (summary["class_rows"], summary["features"]) == ([10, 10], ["x", "y"])
    assert summary["missing_cells"] == [0, 0]


def test_formulas_without_a_value_and_archives_are_named(train, refusal):
    rows = [["x", "twice", "class"]] + [[n % 7, f"=A{n + 2}*2", "ab"[n % 2]] for n in range(20)]
    assert 'row 2, column "twice": the cell holds a formula' in refusal(sheet_of(rows))
    rows[5][2] = "#REF!"
    assert 'row 6, column "class": "#REF!" is a spreadsheet' in refusal(
        sheet_of(rows), "--ignore", "twice"
    )
    with zipfile.ZipFile("rows.csv.zip", "w") as archive:
        archive.writestr("rows.csv", FRAME.to_csv())
    assert "zip archive" in refusal("rows.csv.zip")
