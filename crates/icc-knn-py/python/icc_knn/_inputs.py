"""Rows, weights and seeds, as the core takes them."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, check_random_state

from . import _columns, _frames, _labels, _sparse
from ._arrays import floats, is_matrix_of_floats, packed

# A matrix, a matrix and its columns' names, each column's name, kind and cells, or sparse rows.
Features: TypeAlias = (
    NDArray[Any]
    | tuple[NDArray[Any], list[str]]
    | list[tuple[str, str, _columns.Cells]]
    | _sparse.Sparse
)
RandomState: TypeAlias = int | np.random.RandomState | None
Float = TypeVar("Float", np.float32, np.float64)


@dataclass
class Labelled:
    """Rows, with all that belongs to them."""

    features: Features
    # Classes, or amounts.
    labels: _labels.Coded | NDArray[np.float64]
    # Whether the labels are declared to be classes.
    are_classes: bool
    weights: NDArray[np.float64] | None
    groups: _labels.Coded | None
    # The name and the cells of a column for each of whose values an evaluation is given.
    by: tuple[str, _labels.Coded] | None = None
    # The places of the columns that are declared to be text.
    texts: list[int] = field(default_factory=list)
    # One column.
    times: Features | None = None
    splits: list[tuple[list[int], list[int]]] | None = None


def features(X: Any, sparse: bool = False) -> Features:
    """An array, a frame or, if allowed, a `sparse` matrix. It is copied only if it must be."""
    if is_matrix_of_floats(X) and X.size:
        return X  # type: ignore[no-any-return]
    if issparse(X):
        if not sparse:
            raise TypeError(
                "X is sparse, but dense data is required here; reduce a wide matrix with "
                "sklearn.decomposition.TruncatedSVD, or call toarray() on a narrow one"
            )
        return _sparse.rows(X)
    X = _frames.opened(X)
    return _named(X.cells(None), X.names) if isinstance(X, _frames.Frame) else _named(_cells(X))


def of_frame(frame: _frames.Frame, needed: list[str], inputs: list[str]) -> Features:
    """Spares the conversion of other columns, unless one may be a near match."""
    names = frame.names or []
    if names not in (inputs, needed):
        place = {name: at for at, name in enumerate(names)}
        if place.keys() >= set(needed):
            return _named(frame.cells([place[name] for name in needed]), needed)
    return _named(frame.cells(None), names)


def _named(cells: NDArray[Any] | list[_columns.Column], names: list[str] | None = None) -> Features:
    if isinstance(cells, np.ndarray):
        return (cells, names) if names else cells
    names = names or positional_names(len(cells))
    return [(name, *column) for name, column in zip(names, cells, strict=True)]


def records(X: Any) -> Sequence[Mapping[Any, Any]] | None:
    """The rows of a dictionary of cells, or of a list of such dictionaries."""
    if isinstance(X, Mapping) and not issparse(X):
        return [X]
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        return X
    return None


def of_records(rows: Sequence[Mapping[Any, Any]], needed: list[str]) -> Features:
    """A key that only some rows have is missing in the others."""
    keys = keys_of(rows)
    # Other keys are passed on only if one may be a near match.
    names = needed if keys.keys() >= set(needed) else list(keys)
    if not names:
        raise ValueError(f"the dictionary is empty; give it the keys {needed}")
    columns: list[tuple[str, str, _columns.Cells]] = []
    for name in names:
        cells = [row.get(keys[name]) for row in rows]
        if any(issubclass(it, list | tuple | Mapping | np.ndarray) for it in set(map(type, cells))):
            if name in needed:
                raise ValueError(
                    f"{name!r} holds several values; give one dictionary per row, or a data frame"
                )
            cells = [None] * len(rows)
        columns.append((name, *_columns.of_objects(cells)))
    return columns


def keys_of(rows: Sequence[Mapping[Any, Any]]) -> dict[str, Any]:
    """Each key of some rows by its name, in the order in which a frame of them would have it."""
    return {str(key): key for row in rows for key in row}


def _cells(X: Any) -> NDArray[Any] | list[_columns.Column]:
    """The floats of an array or of nested lists, or its columns if there is any text or time."""
    if isinstance(X, np.ma.MaskedArray):
        X = X if X.dtype.kind in "OmM" else X.astype(np.float64)
        X = np.where(X.mask, np.array(None, X.dtype), X.data)
    array: NDArray[Any] = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "biuf":
        return floats(array)
    if array.dtype.kind not in "OUTmM":
        raise ValueError(f"X has the type {array.dtype}; give numbers, or a data frame")
    if isinstance(X, list | tuple):
        # NumPy would give all cells one type, and so make text or durations of numbers.
        return [_columns.of_objects(cells) for cells in zip(*X, strict=True)]
    convert = _columns.of_times if array.dtype.kind in "mM" else _columns.of_objects
    return [convert(cells) for cells in array.T]


def column_names(X: Any) -> list[str] | None:
    """A frame's column names as text, unless they only count the columns from 0."""
    X = _frames.opened(X)
    return X.names if isinstance(X, _frames.Frame) else None


def positional_names(count: int) -> list[str]:
    return [f"column_{number + 1}" for number in range(count)]


def width(rows: Features) -> int:
    if isinstance(rows, np.ndarray):
        return int(rows.shape[1])
    if isinstance(rows, _sparse.Sparse):
        return rows.columns
    return len(rows if isinstance(rows, list) else rows[1])


def renamed(rows: Features, names: list[str]) -> Features:
    if isinstance(rows, list):
        return [(name, *column[1:]) for name, column in zip(names, rows, strict=True)]
    if isinstance(rows, _sparse.Sparse):
        return replace(rows, names=names)
    return (rows[0] if isinstance(rows, tuple) else rows), names


def weights(sample_weight: Any, dtype: type[Float]) -> NDArray[Float] | None:
    if sample_weight is None:
        return None
    array = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
    if array.ndim != 1:
        raise ValueError(f"sample_weight has the shape {array.shape}; give one weight per row")
    if not array.any():
        raise ValueError("all sample weights are zero; give at least one row a weight above 0")
    return packed(array, dtype)


def labelled(
    rows: Features, y: Any, has_amounts: bool, sample_weight: Any = None, groups: Any = None
) -> tuple[NDArray[Any], Labelled]:
    """The sorted classes, if there are any, and the rows with all that belongs to them."""
    classes, coded = (np.empty(0), _labels.amounts(y)) if has_amounts else _labels.encode(y)
    row_weights, row_groups = weights(sample_weight, np.float64), _labels.optional_groups(groups)
    return classes, Labelled(rows, coded, _labels.is_categorical(y), row_weights, row_groups)


def place(parameter: str, column: Any, rows: Features) -> int:
    """The place of a column that is given by its name or position."""
    count = width(rows)
    if isinstance(column, Integral) and -count <= operator.index(column) < count:
        return operator.index(column) % count
    if column not in (names := _names(rows)):
        raise ValueError(f"{parameter} names {column!r}, which is no column of X")
    return names.index(column)


def _names(rows: Features) -> list[str]:
    if isinstance(rows, list):
        return [name for name, *_ in rows]
    return rows[1] if isinstance(rows, tuple) else positional_names(width(rows))


def times(time: Any, rows: Features) -> Features | None:
    """A column of `rows` by its name or position, or else a date or a number for each of them."""
    if time is None:
        return None
    if isinstance(time, str | Integral):
        at = place("time", time, rows)
        if isinstance(rows, _sparse.Sparse):
            raise ValueError("X is sparse, so give time as an array with a value for each row")
        if isinstance(rows, list):
            return [rows[at]]
        return floats((rows[0] if isinstance(rows, tuple) else rows)[:, [at]]), [_names(rows)[at]]
    own = features(time.to_frame() if hasattr(time, "to_frame") else np.reshape(time, (-1, 1)))
    return renamed(own, [str(getattr(time, "name", None) or "time")])


def subgroups(by: Any, X: Any) -> tuple[str, _labels.Coded] | None:
    """A column of `X` by its name or position, or else a value for each row."""
    if by is None:
        return None
    name = str(getattr(by, "name", None) or "by")
    if isinstance(by, str | Integral):
        rows = features(X)
        at = place("by", by, rows)
        name, own = _names(rows)[at], column_names(X)
        by = np.asarray(X[own[at]]) if own else np.asarray(X)[:, at]
    return name, _labels.encode_groups(by)


def directions(wanted: Any, rows: Features) -> dict[str, list[str]]:
    """The names of the increasing and the decreasing columns, from `monotonic_cst`."""
    names = (rows.names if isinstance(rows, _sparse.Sparse) else None) or _names(rows)
    if isinstance(wanted, Mapping):
        signs = {names[place("monotonic_cst", key, rows)]: sign for key, sign in wanted.items()}
    elif wanted is not None and np.shape(wanted) != (len(names),):
        raise ValueError(
            f"monotonic_cst has the shape {np.shape(wanted)}; give one value per column"
        )
    else:
        signs = {} if wanted is None else dict(zip(names, wanted, strict=True))
    if others := [sign for sign in signs.values() if sign not in (-1, 0, 1)]:
        raise ValueError(f"monotonic_cst holds {others[0]!r}, but each value must be -1, 0 or 1")
    ways = {"increasing": 1, "decreasing": -1}
    return {way: [name for name in signs if signs[name] == sign] for way, sign in ways.items()}


def memberships(partition: Any) -> NDArray[np.float32]:
    array = check_array(partition, dtype=np.float32, ensure_all_finite=False)
    return packed(array, np.float32)


def seed(random_state: RandomState) -> int:
    """A whole number is the command line's `--seed`. Anything else is drawn from."""
    if isinstance(random_state, Integral):
        return operator.index(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
