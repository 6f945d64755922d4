"""Columns of Python's and NumPy's values, each with its kind, as the core takes them."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import packed
from ._labels import Coded, is_missing

# A category is declared to be one. Text is read as the cells of a file are. Dates count days since
# 1970. Those in a zone come as two rows: by its clock, and in UTC. An Arrow column knows its kind.
Kind: TypeAlias = Literal["number", "date", "zoned", "category", "text", "arrow"]
Cells: TypeAlias = NDArray[np.float64] | Coded | _core.ArrowColumn
Column: TypeAlias = tuple[Kind, Cells]

_DAY = timedelta(1)
_EPOCH = datetime(1970, 1, 1)


def of_objects(cells: Iterable[Any]) -> Column:
    """Cells of any types. If they are of several sorts, they are read as a file's would be."""
    cells = [None if is_missing(cell) else cell for cell in cells]
    sorts = {_sort(kind) for kind in set(map(type, cells)) - {type(None)}}
    if sorts <= {"number"}:
        return "number", np.array(cells, np.float64)
    if sorts in ({"date"}, {"duration"}):
        days = np.array([np.nan if cell is None else _days(cell) for cell in cells])
        offsets = np.array([_offset(cell) for cell in cells])
        if offsets.any():
            return "zoned", np.stack([days, days - offsets])
        return "date" if "date" in sorts else "number", days
    places: dict[str, int] = {}
    spell = str if sorts == {"text"} else spelt
    codes = [-1 if it is None else places.setdefault(spell(it), len(places)) for it in cells]
    return "text", (np.array(codes, np.int64), list(places), "U")


def of_times(times: NDArray[Any]) -> Column:
    """An array of NumPy's dates or durations."""
    return "date" if times.dtype.kind == "M" else "number", numbers(_numpy_days(times))


def of_zoned(local: NDArray[Any], in_utc: NDArray[Any]) -> Column:
    return "zoned", numbers(_numpy_days(np.stack([local, in_utc])))


def spread(distinct: Column, codes: NDArray[np.intp]) -> Column:
    """The column in which each row has one of the `distinct` cells, or none for the code −1."""
    kind, cells = distinct
    if isinstance(cells, tuple):
        return kind, coded(np.append(cells[0], -1)[codes], cells[1])
    padded = np.insert(np.asarray(cells), np.shape(np.asarray(cells))[-1], np.nan, axis=-1)
    return kind, numbers(padded[..., codes])


def numbers(cells: Any) -> NDArray[np.float64]:
    return packed(cells, np.float64)


def coded(codes: Any, levels: Any) -> Coded:
    return packed(codes, np.int64), [str(level) for level in levels], "U"


@lru_cache
def _sort(kind: type) -> str:
    # NumPy's times come first, since they also pass for numbers.
    if issubclass(kind, date | np.datetime64) or kind.__name__ == "Period":
        return "date"
    if issubclass(kind, time | timedelta | np.timedelta64):
        return "duration"
    if issubclass(kind, str | bytes | bool | np.bool_):
        return "text"
    # The conversion to numbers refuses containers.
    is_container = issubclass(kind, Mapping | list | set)
    return "number" if is_container or hasattr(kind, "__float__") else "text"


def _days(cell: Any) -> float:
    """Days since 1970 by its clock, since midnight, or of a duration. A period is its start."""
    if isinstance(cell, np.generic):
        return float(_numpy_days(cell))
    if isinstance(cell, datetime):
        return (cell.replace(tzinfo=None) - _EPOCH) / _DAY
    if isinstance(cell, date):
        return float(cell.toordinal() - _EPOCH.toordinal())
    if isinstance(cell, time):
        moment = datetime.combine(_EPOCH, cell)
        return (_days(moment) - _offset(moment)) % 1
    return cell / _DAY if isinstance(cell, timedelta) else _days(cell.start_time)


def _offset(cell: Any) -> float:
    """The days by which a time stamp's clock is ahead of UTC."""
    return (cell.utcoffset() or timedelta()) / _DAY if isinstance(cell, datetime) else 0.0


def _numpy_days(times: Any) -> Any:
    # Months and years have no fixed length, so NumPy does not divide them by a day.
    if np.datetime_data(times.dtype)[0] in ("Y", "M"):
        times = times.astype(f"{times.dtype.kind}8[s]")
    return (times - np.zeros((), times.dtype)) / np.timedelta64(1, "D")


def spelt(cell: Any) -> str:
    """A cell among others of another sort, in a spelling that a file may have."""
    kind: type = type(cell)
    sort = _sort(kind)
    if sort == "date" and not isinstance(cell, date):
        return str(_EPOCH + timedelta(_days(cell)))
    return str(timedelta(_days(cell)) if sort == "duration" else cell)
