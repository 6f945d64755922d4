"""Parquet files and workbooks as pandas, PyArrow and openpyxl write them, read by the command."""

import io
import json
import uuid
import zipfile
from datetime import date, datetime, time, timedelta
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
        FRAME.assign(specimen=range(500, 548)).set_index("specimen"),
        FRAME.rename_axis("specimen"),
        FRAME[::-1],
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


def test_a_range_index_is_kept_only_where_it_is_true_and_says_something(train, kept, command):
    Path("parts").mkdir()
    for number in range(3):
        FRAME[16 * number : 16 * number + 16].to_parquet(
            f"parts/{number}.parquet", row_group_size=5
        )
    assert train("parts")["features"] == ["x"]
    assert kept("parts", "__index_level_0__") == [str(row) for row in range(48)]
    FRAME.to_parquet("default.parquet")
    pq.write_table(pa.Table.from_pandas(FRAME.rename_axis("specimen"))[5:], "cut.parquet")
    for file in ("default.parquet", "cut.parquet"):
        assert command("classify", "model", file).startswith("prediction,")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("Delta", ["_delta_log/00000000000000000000.json"]),
        ("Iceberg", ["metadata/00001-5f2e.metadata.json"]),
        ("Hudi", [".hoodie/hoodie.properties"]),
        ("Paimon", ["snapshot/snapshot-2", "manifest/manifest-list-1"]),
        ("DuckLake", ["data/year=1/ducklake-0197.parquet"]),
        ("Hive", ["data/year=1/delta_0000002_0000002_0000/bucket_00000"]),
    ],
)
def test_a_table_format_that_keeps_old_files_is_refused_by_name(train, refusal, name, files):
    def add(file):
        Path("lake", file).parent.mkdir(parents=True, exist_ok=True)
        Path("lake", file).touch()

    add("metadata/notes.json")
    add("data/year=1/old.parquet")
    FRAME.to_parquet("lake/data/year=1/old.parquet")
    assert train("lake", "--label", "target")["rows"] == 48
    for file in files:
        add(file)
    for folder in ("lake", "lake/data", "lake/data/year=1"):
        assert f"{name} table" in refusal(folder)


def test_a_folders_name_has_a_decimal_point_whatever_the_cells_have(train, command):
    commas = [f"0,{52 + row % 7}" for row in range(48)]
    frame = FRAME.assign(x=commas, dose=FRAME["target"] + 1.125)
    frame.to_parquet("hive", partition_cols=["dose"])
    train("hive", "--label", "target")
    assert set(icc_knn.load("model").prototypes_[:, 1].round(4)) == {1.125, 2.125}


@pytest.mark.parametrize(
    "levels",
    [
        pa.array([True, False]),
        pa.array([0.5, 2], pa.float16()),
        pa.array([Decimal("1.5"), Decimal("2.5")]),
        pa.array([b"ab", b"cd"], pa.binary(2)),
        pa.array([date(2020, 1, 1), date(2021, 1, 1)]),
        pa.array([1, 10**9], pa.timestamp("ms", "Asia/Tokyo")),
        pa.array([1, 2], pa.duration("s")),
    ],
    ids=lambda levels: str(levels.type),
)
def test_a_dictionary_of_any_type_holds_categories(train, levels):
    coded = pa.DictionaryArray.from_arrays(FRAME["target"].to_numpy(np.int8), levels)
    inner = pa.StructArray.from_arrays([coded], ["c"])
    pq.write_table(pa.table({"c": coded, "in": inner, "target": FRAME["target"]}), "rows.parquet")
    summary = train("rows.parquet")
    assert (summary["categorical"], summary["held_out"]["accuracy"]) == (["c", "in.c"], 1)


# A type, a value and its spelling in text.
KEPT = [
    (pa.timestamp("us", "Asia/Tokyo"), 1_700_000_000_123_456, "2023-11-14 22:13:20.123456+00:00"),
    (pa.timestamp("s", "Asia/Tokyo"), 86_400, "1970-01-02 00:00:00+00:00"),
    (pa.timestamp("ns"), -1, "1969-12-31 23:59:59.999999999"),
    (pa.date32(), date(1, 2, 3), "0001-02-03"),
    (pa.date64(), date(2024, 2, 29), "2024-02-29"),
    (pa.time64("us"), time(1, 2, 3, 4), "01:02:03.000004"),
    (pa.duration("ms"), timedelta(seconds=-0.5), "'-1 days 23:59:59.500"),
    (pa.decimal128(30, 2), Decimal("1234567890123456789012.30"), "1234567890123456789012.30"),
    (pa.uint64(), 2**64 - 1, "18446744073709551615"),
    (pa.float64(), 0.10000000149011612, "0.10000000149011612"),
    (pa.float32(), float("inf"), "inf"),
    (pa.bool_(), True, "true"),
    (pa.large_string(), " a ", "a"),
    (pa.dictionary(pa.int32(), pa.string()), "NA", "NA"),
    (pa.binary(), b"\xff\x00", "ff00"),
    (pa.list_(pa.int8()), [1, None], "[1, null]"),
    (pa.map_(pa.string(), pa.bool_()), [("a", True)], '[{key: "a", value: true}]'),
]


def test_kept_columns_keep_their_values_and_types(train, kept, command):
    columns = {
        f"k{at}": pa.array([None if row % 5 == 1 else value for row in range(48)], dtype)
        for at, (dtype, value, _) in enumerate(KEPT)
    }
    table = pa.table({"id": np.arange(48, dtype=np.int16) * 3, **columns, **FRAME})
    pq.write_table(table, "rows.parquet", row_group_size=20)
    train("rows.parquet", "--features", "x")
    for name, (*_, text) in zip(columns, KEPT, strict=True):
        assert kept("rows.parquet", name)[:2] == [text, ""]
    expected = pq.read_table("rows.parquet", columns=["id", *columns])
    for words in (
        "classify model rows.parquet",
        "evaluate rows.parquet --features x --preset paper --no-baselines",
        "cluster rows.parquet --features x --clusters 2",
    ):
        command(*words.split(), "--keep", ",".join(columns), "-o", "out.parquet")
        found = pq.read_table("out.parquet", columns=expected.column_names)
        assert list(found.schema) == list(expected.schema)
        for name in expected.column_names:
            plain = found[name].type.value_type if name == "k13" else found[name].type
            assert found[name].cast(plain).equals(expected[name].cast(plain))


def test_parts_keep_the_type_that_they_agree_on(train, command):
    Path("parts").mkdir()
    for number, extra in enumerate([{"a": None, "b": 1}, {"a": 2.5, "b": "one"}]):
        FRAME.assign(**extra).to_parquet(f"parts/{number}.parquet")
    train("parts", "--ignore", "a,b")
    command("classify", "model", "parts", "--keep", "a,b", "-o", "out.parquet")
    found = pq.read_table("out.parquet", columns=["a", "b"])[47:49]
    assert found.to_pydict() == {"a": [None, 2.5], "b": ["1", "one"]}


def test_times_count_in_days_whatever_their_unit(train, kept, command):
    FRAME.to_parquet("rows.parquet")
    train("rows.parquet")
    for unit, ticks in (("s", 1), ("ms", 10**3), ("us", 10**6), ("ns", 10**9)):
        clock = pa.time32(unit) if ticks < 10**6 else pa.time64(unit)
        for dtype, text in (
            (pa.duration(unit), "06:00:00"),
            (clock, "06:00:00"),
            (pa.timestamp(unit), "1970-01-01 06:00:00"),
        ):
            pq.write_table(
                pa.table({"x": [1], "t": pa.array([21600 * ticks], dtype)}), "new.parquet"
            )
            assert kept("new.parquet", "t") == [text]
            if not pa.types.is_timestamp(dtype):
                pq.write_table(pa.table({"x": pa.array([21600 * ticks], dtype)}), "new.parquet")
                why = json.loads(command("classify", "model", "new.parquet", "--explain", "--json"))
                assert why["columns"][0]["value"] == 0.25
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
