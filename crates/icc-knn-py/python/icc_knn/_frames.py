"""Data frames: pandas' own, and those of any library that speaks Arrow."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _columns, _core
from ._arrays import floats
from ._labels import is_missing

# How the name of an unnamed index begins, once pandas has stored it as a column.
_INDEX = "__index_level_"
# Converting so many categories is quicker than picking out the ones that a few rows have.
_FEW_CATEGORIES = 100
# Up to this many rows, one matrix is handed over sooner than each column.
_SHORT = 256


class Frame(ABC):
    """A frame whose names are known, and whose cells are converted on demand."""

    def __init__(self, given: list[Any]) -> None:
        # The columns' names as text, unless they only count the columns from 0.
        self.names = None if given == list(range(len(given))) else [str(name) for name in given]
        if self.names and len(set(self.names)) < len(self.names):
            twin = next(name for name in self.names if self.names.count(name) > 1)
            raise ValueError(f"two columns are called {twin!r}; give each its own name")

    @abstractmethod
    def cells(self, places: list[int] | None) -> NDArray[Any] | list[_columns.Column]:
        """Some columns, or all. Numbers alone may come as one matrix, which is much quicker."""


def opened(X: Any) -> Any:
    """A `Frame` if `X` is a frame, and otherwise `X`. A stream can be opened only once."""
    kind = type(X)
    for base in kind.__mro__:
        if base.__name__ == "DataFrame":
            library = base.__module__.partition(".")[0]
            if library == "pandas":
                return _Pandas(X)
            if library == "polars":
                return _Polars(X)
    speaks_arrow = hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")
    # What has one type is a series or an array, and is left to NumPy.
    return _Arrow(X) if speaks_arrow and not hasattr(kind, "dtype") else X


class _Arrow(Frame):
    def __init__(self, table: Any) -> None:
        names, self._columns = _core.arrow_columns(table)
        super().__init__(names)

    def cells(self, places: list[int] | None) -> list[_columns.Column]:
        columns = self._columns if places is None else [self._columns[at] for at in places]
        return [("arrow", column) for column in columns]


class _Polars(Frame):
    def __init__(self, frame: Any) -> None:
        names, self._dtypes = frame.columns, frame.dtypes
        # Some versions of Polars export a slice of a struct wrongly, so Polars takes it apart.
        if _INDEX + "0__" in names or any(type(it).__name__ == "Struct" for it in self._dtypes):
            columns = _without_structs(frame)
            frame = type(frame)([it for it in columns if not it.name.startswith(_INDEX)])
            names, self._dtypes = frame.columns, frame.dtypes
        self._frame = frame
        super().__init__(names)

    def cells(self, places: list[int] | None) -> NDArray[Any] | list[_columns.Column]:
        frame, dtypes = self._frame, self._dtypes
        if places is not None:
            frame, dtypes = frame[:, places], [dtypes[at] for at in places]
        if dtypes and all(it.is_integer() or it.is_float() for it in dtypes):
            return floats(frame.to_numpy())
        for at, dtype in enumerate(dtypes):
            if type(dtype).__name__ in ("Int128", "UInt128", "Null", "Object"):
                frame = frame.with_columns(_with_arrow_type(frame.to_series(at)))
        return _Arrow(frame).cells(None)


def _without_structs(columns: Iterable[Any], prefix: str = "") -> Iterator[Any]:
    for series in columns:
        if type(series.dtype).__name__ == "Struct":
            yield from _without_structs(series.struct.unnest(), f"{prefix}{series.name}.")
        else:
            yield series.alias(prefix + series.name)


def _with_arrow_type(series: Any) -> Any:
    """Polars exports a few of its types in ways of its own, which Arrow's readers refuse."""
    if type(series.dtype).__name__ != "Object":
        return series.cast(float)
    cells = [None if is_missing(cell) else _columns.spelt(cell) for cell in series]
    return type(series)(series.name, cells, str)


class _Pandas(Frame):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self._labels = np.asarray(frame.columns, object)
        super().__init__(self._labels.tolist())

    def cells(self, places: list[int] | None) -> NDArray[Any] | list[_columns.Column]:
        frame = self._frame if places is None else self._frame.iloc[:, places]
        arrays = list(_pandas_arrays(frame))
        is_matrix = bool(arrays) and all(map(_is_plain, arrays))
        # Joining long columns of several types would copy them all, and on one thread.
        if is_matrix and (len(arrays[0]) <= _SHORT or len({it.dtype for it in arrays}) == 1):
            # pandas can turn integers to floats as it copies.
            return floats(frame.to_numpy(None if arrays[0].dtype.kind == "f" else np.float64))
        names = self._labels if places is None else self._labels[places]
        return [_of_pandas(name, cells) for name, cells in zip(names, arrays, strict=True)]


def _pandas_arrays(frame: Any) -> Iterable[Any]:
    """Each column's array. Making a `Series` of each takes longer than answering a row."""
    if hasattr(type(frame), "_iter_column_arrays"):
        return frame._iter_column_arrays()  # type: ignore[no-any-return]
    return (
        series.array if hasattr(series.dtype, "tz") else series.values
        for _, series in frame.items()
    )


def _is_plain(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def _of_pandas(name: Any, cells: Any) -> _columns.Column:
    if _is_plain(cells):
        return "number", _columns.numbers(cells)
    if cells.dtype.name == "category":
        codes, levels = cells.codes, cells.categories.array
        if len(codes) + _FEW_CATEGORIES < len(levels):
            # A few rows do not pay for every category.
            codes, levels = np.where(codes < 0, -1, np.arange(len(codes))), levels[codes]
        return "category", _columns.coded(codes, np.asarray(levels, object).tolist())
    if str(getattr(cells.dtype, "storage", "")).startswith("pyarrow"):
        return "arrow", _core.ArrowColumn(str(name), cells.__arrow_array__())

    import pandas as pd

    content = pd.api.types.infer_dtype(cells)
    if content in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "number", _columns.numbers(pd.Series(cells).to_numpy(np.float64, na_value=np.nan))
    if getattr(cells.dtype, "tz", None):
        local, in_utc = cells.tz_localize(None), cells.tz_convert(None)
        return _columns.of_zoned(np.asarray(local), np.asarray(in_utc))
    if cells.dtype.kind in "mM":
        return _columns.of_times(np.asarray(cells))
    if content == "timedelta":
        return _columns.of_times(pd.to_timedelta(cells).to_numpy())
    advice = "convert it to numbers, dates or text, or drop it"
    if content == "complex":
        raise ValueError(f"column {name!r} has the type {cells.dtype}; {advice}")
    try:
        codes, levels = pd.factorize(cells)
    except TypeError as cause:
        raise ValueError(f"column {name!r} holds several values in a cell; {advice}") from cause
    if content == "string":
        return "text", _columns.coded(codes, levels)
    return _columns.spread(_columns.of_objects(levels), codes)
