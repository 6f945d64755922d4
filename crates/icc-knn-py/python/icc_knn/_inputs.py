"""Rows, weights and seeds, as the core takes them."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, check_random_state

from . import _columns, _sparse
from ._arrays import floats, is_matrix_of_floats, packed
from ._labels import Coded

# A matrix, a matrix and its columns' names, each column's name, kind and cells, or sparse rows.
Features: TypeAlias = (
    NDArray[Any]
    | tuple[NDArray[Any], list[str]]
    | list[tuple[str, str, NDArray[np.float64] | Coded]]
    | _sparse.Sparse
)
RandomState: TypeAlias = int | np.random.RandomState | None
Float = TypeVar("Float", np.float32, np.float64)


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
    names = column_names(X)
    if _columns.frame_library(X):
        if _columns.is_all_numbers(X):
            matrix = floats(_columns.as_matrix(X))
            return (matrix, names) if names else matrix
        columns = _columns.of_frame(X)
    else:
        array = _array(X)
        if array.dtype != object:
            return array
        columns = [_columns.of_objects(cells) for cells in array.T]
    names = names or positional_names(len(columns))
    return [(name, kind, cells) for name, (kind, cells) in zip(names, columns, strict=True)]


def records(X: Any) -> Sequence[Mapping[Any, Any]] | None:
    """The rows of a dictionary of cells, or of a list of such dictionaries."""
    if isinstance(X, Mapping) and not issparse(X):
        return [X]
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        return X
    return None


def of_records(rows: Sequence[Mapping[Any, Any]], needed: list[str]) -> Features:
    """A key that only some rows have is missing in the others."""
    keys = {str(key): key for row in rows for key in row}
    # Other keys are passed on only if one may be a near match.
    names = needed if keys.keys() >= set(needed) else list(keys)
    if not names:
        raise ValueError(f"the dictionary is empty; give it the keys {needed}")
    columns: list[tuple[str, str, NDArray[np.float64] | Coded]] = []
    for name in names:
        cells = [row.get(keys[name]) for row in rows]
        if any(isinstance(cell, list | tuple | Mapping | np.ndarray) for cell in cells):
            if name in needed:
                raise ValueError(
                    f"{name!r} holds several values; give one dictionary per row, or a data frame"
                )
            cells = [None] * len(rows)
        columns.append((name, *_columns.of_objects(np.fromiter(cells, object, len(cells)))))
    return columns


def _array(X: Any) -> NDArray[Any]:
    """Floats, or objects if there is any text."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    array: NDArray[Any] = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "UT":
        return np.array(X, object)
    if array.dtype == object:
        return array
    if array.dtype.kind not in "biuf":
        raise ValueError(f"X has the type {array.dtype}; give numbers, or a data frame")
    return floats(array)


def column_names(X: Any) -> list[str] | None:
    """A frame's column names as text, unless they only count the columns from 0."""
    if not _columns.frame_library(X):
        return None
    given = _columns.names(X)
    if given == list(range(len(given))):
        return None
    names = [str(name) for name in given]
    if len(set(names)) < len(names):
        twin = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"two columns are called {twin!r}; give each its own name")
    return names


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


def memberships(partition: Any) -> NDArray[np.float32]:
    array = check_array(partition, dtype=np.float32, ensure_all_finite=False)
    return packed(array, np.float32)


def seed(random_state: RandomState) -> int:
    """A whole number is the command line's `--seed`. Anything else is drawn from."""
    if isinstance(random_state, Integral):
        return operator.index(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
