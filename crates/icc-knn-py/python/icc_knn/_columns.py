"""The columns of pandas and Polars frames and of arrays with text, as the core takes them."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import packed
from ._labels import Coded, is_missing

# A category is declared to be one. Text may turn out to hold numbers.
Kind: TypeAlias = Literal["number", "date", "category", "text"]
Column: TypeAlias = tuple[Kind, NDArray[np.float64] | Coded]

_PANDAS_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_PANDAS_DATES = {"datetime64", "datetime", "date"}


def frame_library(X: Any) -> str | None:
    """The package that the frame `X` comes from, found without importing either."""
    for base in type(X).__mro__:
        library = base.__module__.partition(".")[0]
        if base.__name__ == "DataFrame" and library in ("pandas", "polars"):
            return library
    return None


def is_all_numbers(X: Any) -> bool:
    """Whether a frame has columns, and can become one matrix without a look at each."""
    dtypes = set(X.dtypes)
    if frame_library(X) == "pandas":
        plain = {it for it in dtypes if isinstance(it, np.dtype) and it.kind in "iuf"}
    else:
        plain = {it for it in dtypes if it.is_integer() or it.is_float()}
    return bool(dtypes) and plain == dtypes


def of_frame(X: Any) -> list[Column]:
    if frame_library(X) == "pandas":
        return [_of_pandas(series) for _, series in X.items()]
    return [_of_polars(series) for series in X.get_columns()]


def of_objects(cells: NDArray[Any]) -> Column:
    """A column of an object array."""
    if not any(isinstance(cell, str | bool) for cell in cells):
        return "number", _numbers([np.nan if is_missing(cell) else cell for cell in cells])
    places: dict[str, int] = {}
    codes = [-1 if is_missing(it) else places.setdefault(str(it), len(places)) for it in cells]
    return "text", _coded(codes, places)


def _of_pandas(series: Any) -> Column:
    import pandas as pd

    content = pd.api.types.infer_dtype(series)
    if content in _PANDAS_NUMBERS:
        return "number", _numbers(series.to_numpy(np.float64, na_value=np.nan))
    if content in _PANDAS_DATES:
        return "date", _days(pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy())
    if content in ("timedelta64", "timedelta"):
        return "number", _days(pd.to_timedelta(series).to_numpy())
    if content in ("complex", "period", "time"):
        raise _unsupported(series)
    return "category" if content == "categorical" else "text", _coded(*series.factorize())


def _of_polars(series: Any) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return "number", _numbers(series.cast(pl.Float64).to_numpy())
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        return "number" if dtype == pl.Duration else "date", _days(series.to_numpy())
    if dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
        raise _unsupported(series)
    text = series.cast(pl.String)
    levels = text.drop_nulls().unique(maintain_order=True)
    codes = text.cast(pl.Enum(levels)).to_physical().cast(pl.Int64).fill_null(-1)
    return "text" if dtype == pl.String else "category", _coded(codes.to_numpy(), levels)


def _numbers(cells: Any) -> NDArray[np.float64]:
    return packed(cells, np.float64)


def _days(times: NDArray[Any]) -> NDArray[np.float64]:
    """Days since 1970, or of a duration."""
    return _numbers((times - np.zeros((), times.dtype)) / np.timedelta64(1, "D"))


def _coded(codes: Any, levels: Any) -> Coded:
    return packed(codes, np.int64), [str(level) for level in levels]


def _unsupported(series: Any) -> ValueError:
    return ValueError(
        f"column {series.name!r} has the type {series.dtype}; "
        "convert it to numbers, dates or text, or drop it"
    )
