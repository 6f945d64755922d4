"""Python hands over each column's kind with its values, from any library."""

import enum
import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from icc_knn import ClusterSweep, FuzzyKNeighborsClassifier, ICCKNNClassifier, KMeans
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("error:categories", "ignore:X does not have valid")

STEPS = np.arange(40)
Y = STEPS // 5 % 2
EAST = timezone(timedelta(hours=5))


def day(n):
    return datetime(2021, 3, 1) + timedelta(n)


# Each makes the date, or the fraction of a day, of one step.
DATES = {
    "date": lambda n: day(n).date(),
    "datetime": day,
    "zoned": lambda n: day(n).replace(tzinfo=EAST),
    "Timestamp": lambda n: pd.Timestamp(day(n), tz="Asia/Tokyo"),
    "Period": lambda n: pd.Period(day(n), "D"),
    "mixed": lambda n: [np.datetime64(day(n), "ns"), day(n).date(), str(day(n))][n % 3],
} | {unit: lambda n, unit=unit: np.datetime64(day(n), unit) for unit in ("D", "s", "us", "ns")}
DURATIONS = {
    "timedelta": lambda n: timedelta(minutes=30 * n),
    "Timedelta": lambda n: pd.Timedelta(minutes=30 * n),
    "time": lambda n: time(n // 2, n % 2 * 30),
    "zoned time": lambda n: time((n // 2 + 5) % 24, n % 2 * 30, tzinfo=EAST),
    "mixed": lambda n: np.timedelta64(30 * n, "m") if n % 2 else str(timedelta(minutes=30 * n)),
    "m": lambda n: np.timedelta64(30 * n, "m"),
    "ns": lambda n: np.timedelta64(1800 * 10**9 * n, "ns"),
}


def fitted(cells):
    return FuzzyKNeighborsClassifier(3).fit(pd.DataFrame({"at": cells, "x": STEPS % 3}), Y)


def containers(cells):
    rows = [[cell, n % 3] for n, cell in enumerate(cells)]
    objects = np.fromiter((cell for row in rows for cell in row), object).reshape(-1, 2)
    frame = pd.DataFrame({"at": pd.Series(objects[:, 0], dtype=object), "x": STEPS % 3})
    polars = pl.DataFrame({"at": pl.Series(cells, dtype=pl.Object), "x": STEPS % 3})
    records = [{"at": at, "x": x} for at, x in rows]
    return [rows, objects, frame, frame.infer_objects(), polars, records]


@pytest.mark.parametrize(
    ("plain", "make"),
    [pytest.param(day, make, id=name) for name, make in DATES.items()]
    + [pytest.param(lambda n: n / 48, make, id=name) for name, make in DURATIONS.items()],
)
def test_every_type_of_time_means_the_same_in_every_container(plain, make):
    def with_a_blank(make):
        return [None if n == 7 else make(n) for n in range(40)]

    model = fitted(with_a_blank(plain))
    expected = model.predict_proba(containers(with_a_blank(plain))[3])
    for X in containers(with_a_blank(make)):
        assert_allclose(model.predict_proba(X), expected, atol=1e-5)
    assert_allclose(model.predict_proba({"at": make(12), "x": 0}), expected[[12]], atol=1e-5)
    for X in containers(with_a_blank(make))[:4]:
        again = FuzzyKNeighborsClassifier(3).fit(X, Y)
        answers = again.predict_proba(containers(with_a_blank(plain))[0])
        assert_allclose(answers, expected, atol=1e-5)


def test_arrays_of_times_and_their_blanks():
    months = np.datetime64("2020-01") + STEPS[:, None]
    model = FuzzyKNeighborsClassifier(1).fit(months, Y)
    assert_array_equal(model.predict([[date(2020 + n // 12, 1 + n % 12, 2)] for n in STEPS]), Y)
    masked = np.ma.array(months.astype("M8[ns]"), mask=STEPS[:, None] == 3)
    assert_array_equal(model.predict_flags(masked)["incomplete"], STEPS == 3)
    for blank in (np.datetime64("NaT", "ns"), pd.NaT, pd.NA, np.nan):
        assert model.predict_flags({"column_1": blank})["incomplete"].all()


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table, "records", "array"])
def test_numbers_and_dates_do_not_pass_for_each_other(library):
    def rows(cells):
        frame = pd.DataFrame({"at": cells, "x": STEPS % 3})
        if isinstance(library, str):
            return frame.to_dict("records") if library == "records" else frame.to_numpy()
        return library(frame.to_dict("list"))

    days = [day(n) for n in range(40)]
    for trained, given, complaint in [
        (days, STEPS + 18_000, "is a number where dates are expected"),
        (days, [timedelta(n) for n in range(40)], "is a number where dates are expected"),
        (STEPS + 18_000, days, '"2021-03-01" is not a'),
    ]:
        model = fitted(trained)
        for method in (model.predict, model.explain, lambda X, it=model: it.evaluate(X, Y)):
            with pytest.raises(ValueError, match=f'row 1, column "at": .*{complaint}'):
                method(rows(given))
    assert fitted(days).predict_flags(rows([np.nan] * 40))["incomplete"].all()


@pytest.mark.parametrize("index", [None, "id", ["site", "id"]])
def test_an_index_that_pandas_has_stored_is_no_feature(index):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"noise": random.normal(size=200), "y": np.arange(200) // 100})
    if index:
        frame = frame.assign(id=frame.index * 3, site="a").set_index(index)[["noise", "y"]]
    frame = frame.sample(frac=1, random_state=0)
    y, table = frame.pop("y"), pa.Table.from_pandas(frame)
    assert table.num_columns > 1
    for X in [table, table.to_batches()[0], *([] if index else [pl.from_arrow(table)])]:
        model = ICCKNNClassifier("paper").fit(X, y)
        assert model.feature_names_in_.tolist() == ["noise"]
        assert_array_equal(model.predict_proba(X), model.predict_proba(frame))


@pytest.mark.parametrize(
    "levels",
    [
        ["NA", "EU"],
        [10, 2],
        [0.1, 2.0],
        [True, False],
        [Decimal("1.50"), Decimal("2.25")],
        [date(2020, 1, 1), date(1999, 9, 9)],
        [datetime(2020, 1, 1), datetime(2020, 1, 1, 6)],
        [timedelta(hours=6), timedelta(days=2, minutes=7)],
        [time(6), time(7, 7)],
    ],
    ids=str,
)
def test_a_dictionary_of_any_type_holds_categories(levels):
    cells = [None if n == 3 else levels[n % 2] for n in range(40)]
    coded = pa.DictionaryArray.from_arrays(
        pa.array([None if n == 3 else n % 2 for n in range(40)], pa.uint8()), levels
    )
    frames = [
        pa.table({"c": coded}),
        pa.table({"c": pa.chunked_array([coded[:1], coded[1:]])}),
        pd.DataFrame({"c": pd.arrays.ArrowExtensionArray(coded)}),
        pd.DataFrame({"c": pd.Categorical(cells)}),
    ]
    if isinstance(levels[0], str):
        polars = pl.DataFrame({"c": cells}, {"c": pl.Categorical})
        frames += [polars, pa.table(polars)]
    for frame in frames:
        model = ICCKNNClassifier("paper").fit(frame, STEPS % 2)
        assert model.summary_["categorical"] == ["c"]
        for other in [*frames, pa.table({"c": cells}), [{"c": cell} for cell in cells]]:
            assert_array_equal(model.predict_flags(other)["incomplete"], STEPS == 3)
            assert_array_equal(model.predict(other)[4:], STEPS[4:] % 2)


def test_the_intervals_of_pandas_are_categories_in_arrow_too():
    table = pa.Table.from_pandas(pd.DataFrame({"band": pd.cut(STEPS, [0, 20, 40])}))
    model = FuzzyKNeighborsClassifier(1).fit(table, STEPS > 20)
    assert_array_equal(model.predict(table)[1:], STEPS[1:] > 20)
    assert_array_equal(model.predict_flags(table)["incomplete"], STEPS == 0)


def test_other_objects_are_text_in_a_dictionary_as_in_a_frame():
    colour = enum.Enum("colour", "red blue")
    for levels in (list(colour), [uuid.UUID(int=n) for n in (1, 2)], [np.True_, np.False_]):
        frame = pd.DataFrame({"c": pd.Series(levels * 20, dtype=object)})
        model = ICCKNNClassifier("paper").fit(frame, STEPS % 2)
        assert model.predict([{"c": level} for level in levels]).tolist() == [0, 1]


def test_anything_that_speaks_arrow_is_a_frame(penguins):
    X, y = penguins
    table = pa.table(X)
    expected = ICCKNNClassifier("paper").fit(X, y).predict_proba(X)
    for make in (
        lambda: pa.RecordBatchReader.from_batches(table.schema, table.to_batches(50)),
        lambda: table.to_batches()[0].to_struct_array(),
        lambda: pa.concat_tables([table[:9], table[9:9], table[9:]]),
        lambda: pl.from_arrow(table).cast({"year": pl.Int128}).with_columns(blank=None),
        lambda: table.to_pandas(types_mapper=pd.ArrowDtype),
    ):
        model = ICCKNNClassifier("paper").fit(make(), y)
        assert_array_equal(model.predict_proba(make()), expected)
        assert model.shap_values(make()).shape[:2] == (len(X), model.n_features_in_)
        for clusterer in (KMeans(n_init=1), ClusterSweep(KMeans(n_init=1), (2, 2))):
            assert list(clusterer.fit(make()).feature_names_in_[: X.shape[1]]) == list(X)


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_structs_are_columns_and_lists_are_refused_only_if_needed(library):
    places = [None if n == 3 else {"x": n, "side": "ab"[n % 2]} for n in range(40)]
    model = FuzzyKNeighborsClassifier(1).fit(library({"place": places}), Y)
    assert model.feature_names_in_.tolist() == ["place.x", "place.side"]
    tagged = library({"tags": [[1]] * 40, "none": [{"a": [], "b": None}] * 40, "place": places})
    assert_array_equal(model.predict_flags(tagged[2:])["incomplete"], STEPS[2:] == 3)
    with pytest.raises(ValueError, match=r'column "tags" holds lists.*drop it'):
        model.fit(library({"tags": [[1]] * 40}), Y)
    with pytest.raises(ValueError, match=r"column 'tags' holds several values.*drop it"):
        model.fit(pd.DataFrame({"tags": [[1]] * 40}), Y)
    with pytest.raises(ValueError, match='row 40, column "x": "inf" is not a finite'):
        model.fit(library({"x": [1.0] * 39 + [np.inf], "side": ["a", "b"] * 20}), Y)


def test_frames_need_no_pyarrow(python, root):
    program = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import icc_knn, pandas as pd, polars as pl
path = {str(root / "fixtures/penguins.csv")!r}
X = pd.read_csv(path).astype({{"island": "category"}}).assign(at=pd.Timestamp("2020-01-01"))
y, polars = X.pop("species"), pl.read_csv(path, null_values="NA")
model = icc_knn.ICCKNNClassifier("paper").fit(X, y)
print((model.predict_proba(X) == model.predict_proba(polars)).all())
"""
    finished = python("-c", program)
    assert finished.stdout == "True\n", finished.stderr
