"""The columns of data frames and of arrays with text, as the core takes them."""

from collections.abc import Iterable
from datetime import date, time, timedelta
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import packed
from ._labels import Coded, is_missing

# A category is declared to be one. Text is read as the cells of a file are.
Kind: TypeAlias = Literal["number", "date", "category", "text"]
Column: TypeAlias = tuple[Kind, NDArray[np.float64] | Coded]

_FRAMES = {"pandas": ["DataFrame"], "polars": ["DataFrame"], "pyarrow": ["Table", "RecordBatch"]}
_PANDAS_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_PANDAS_DATES = {"datetime64", "datetime", "date"}


def frame_library(X: Any) -> str | None:
    """The package that the frame `X` comes from, found without importing any."""
    for base in type(X).__mro__:
        library = base.__module__.partition(".")[0]
        if base.__name__ in _FRAMES.get(library, ()):
            return library
    return None


def names(X: Any) -> list[Any]:
    if frame_library(X) == "pyarrow":
        return list(X.column_names)
    return list(np.asarray(X.columns, object).tolist())


def select(X: Any, places: list[int]) -> Any:
    """Some columns of a frame."""
    library = frame_library(X)
    if library == "pandas":
        return X.iloc[:, places]
    return X.select(places) if library == "pyarrow" else X[:, places]


def as_matrix(frame: Any) -> Any:
    """The array of a frame of numbers alone. pandas can turn integers to floats as it copies."""
    if frame_library(frame) == "pandas" and next(iter(_pandas_arrays(frame))).dtype.kind != "f":
        return frame.to_numpy(np.float64)
    return frame.to_numpy()


def is_all_numbers(X: Any) -> bool:
    """Whether a frame has columns, and can become one matrix without a look at each."""
    if frame_library(X) == "pyarrow":
        return False
    if frame_library(X) == "pandas":
        return bool(X.shape[1]) and all(map(_is_plain, _pandas_arrays(X)))
    return bool(X.width) and all(it.is_integer() or it.is_float() for it in X.dtypes)


def of_frame(X: Any) -> list[Column]:
    if frame_library(X) == "pandas":
        return [_of_pandas_array(X, at, cells) for at, cells in enumerate(_pandas_arrays(X))]
    if frame_library(X) == "pyarrow":
        return [_of_arrow(name, cells) for name, cells in zip(names(X), X.columns, strict=True)]
    return [_of_polars(series) for series in X.get_columns()]


def of_objects(cells: NDArray[Any]) -> Column:
    """A column of an object array."""
    if not any(isinstance(cell, str | bool | date | time | timedelta) for cell in cells):
        return "number", _numbers([np.nan if is_missing(cell) else cell for cell in cells])
    places: dict[str, int] = {}
    codes = [-1 if is_missing(it) else places.setdefault(str(it), len(places)) for it in cells]
    return "text", _coded(codes, places)


def _pandas_arrays(X: Any) -> Iterable[Any]:
    """Each column's array. Making a `Series` of each takes longer than answering a row."""
    if hasattr(type(X), "_iter_column_arrays"):
        return X._iter_column_arrays()  # type: ignore[no-any-return]
    return (series.values for _, series in X.items())


def _is_plain(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def _of_pandas_array(X: Any, place: int, cells: Any) -> Column:
    if _is_plain(cells):
        return "number", _numbers(cells)
    if cells.dtype.name == "category":
        codes, levels = cells.codes, np.asarray(cells.categories)
        if len(codes) < len(levels):
            # A few rows do not pay for every category.
            codes, levels = np.where(codes < 0, -1, np.arange(len(codes))), levels[codes]
        if levels.dtype.kind in "Oiub":
            return "category", _coded(codes, levels)
    return _of_pandas(X.iloc[:, place])


def _of_pandas(series: Any) -> Column:
    import pandas as pd

    content = pd.api.types.infer_dtype(series)
    if content in _PANDAS_NUMBERS:
        return "number", _numbers(series.to_numpy(np.float64, na_value=np.nan))
    if content in _PANDAS_DATES:
        return "date", _days(pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy())
    if content in ("timedelta64", "timedelta"):
        return "number", _days(pd.to_timedelta(series).to_numpy())
    if content in ("complex", "period"):
        raise _unsupported(series.name, series.dtype)
    return "category" if content == "categorical" else "text", _coded(*series.factorize())


def _of_polars(series: Any) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return "number", _numbers(series.cast(pl.Float64).to_numpy())
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        return "number" if dtype == pl.Duration else "date", _days(series.to_numpy())
    if dtype == pl.Time:
        return "number", _days(series.cast(pl.Duration("ns")).to_numpy())
    if dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
        raise _unsupported(series.name, dtype)
    text = series.cast(pl.String)
    levels = text.drop_nulls().unique(maintain_order=True)
    codes = text.cast(pl.Enum(levels)).to_physical().cast(pl.Int64).fill_null(-1)
    return "text" if dtype == pl.String else "category", _coded(codes.to_numpy(), levels)


def _of_arrow(name: str, cells: Any) -> Column:
    import pyarrow as pa

    types, dtype = pa.types, cells.type
    if types.is_time(dtype):
        cells = cells.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    if types.is_temporal(dtype):
        is_date = types.is_date(dtype) or types.is_timestamp(dtype)
        return "date" if is_date else "number", _days(cells.to_numpy(zero_copy_only=False))
    numeric = (types.is_integer, types.is_floating, types.is_decimal, types.is_null)
    if any(holds(dtype) for holds in numeric):
        return "number", _numbers(cells.cast("float64", safe=False).to_numpy(zero_copy_only=False))
    try:
        text = cells.cast(pa.large_string())
    except pa.ArrowException:
        raise _unsupported(name, dtype) from None
    coded = pa.chunked_array([text]).combine_chunks().dictionary_encode()
    codes = coded.indices.fill_null(-1).to_numpy()
    kind: Kind = "category" if types.is_dictionary(dtype) else "text"
    return kind, _coded(codes, coded.dictionary.to_pylist())


def _numbers(cells: Any) -> NDArray[np.float64]:
    return packed(cells, np.float64)


def _days(times: NDArray[Any]) -> NDArray[np.float64]:
    """Days since 1970, or of a duration."""
    return _numbers((times - np.zeros((), times.dtype)) / np.timedelta64(1, "D"))


def _coded(codes: Any, levels: Any) -> Coded:
    return packed(codes, np.int64), [str(level) for level in levels], "U"


def _unsupported(name: Any, dtype: Any) -> ValueError:
    return ValueError(
        f"column {name!r} has the type {dtype}; convert it to numbers, dates or text, or drop it"
    )
