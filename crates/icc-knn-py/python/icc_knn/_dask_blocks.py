"""Dask arrays and frames as lists of lazy blocks of whole rows."""

import zlib
from typing import Any

import dask
import dask.array as da
import numpy as np

# The order of a block is told by about this many of its rows.
_TELLING_ROWS = 256


def is_frame(X: Any) -> bool:
    """Whether `X` is a Dask frame or series, found without importing pandas."""
    return bool(dask.is_dask_collection(X)) and hasattr(X, "map_partitions")


def whole_rows(X: Any) -> Any:
    """An array with chunks of known length that span all its columns."""
    if not isinstance(X, da.Array) or X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(
            "X must be a two-dimensional Dask array of numbers, or a Dask frame for the "
            "classifier; to cluster a frame, call to_dask_array(lengths=True)"
        )
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    return X.rechunk({1: -1}) if X.numblocks[1] > 1 else X


def blocks(X: Any) -> list[Any]:
    return list(X.to_delayed() if is_frame(X) else X.to_delayed().ravel())


def blocks_with(X: Any, *columns: Any) -> list[Any]:
    """Lazy tuples of a block and its part of each column, whose rows have one order every time.

    After a merge or a shuffle, Dask orders the rows of a partition anew in each computation, and it
    computes two collections apart even if they come from one frame.
    """
    if all(column is None for column in columns):
        return [dask.delayed((block, *columns)) for block in blocks(X)]
    lengths, given = _lengths(X), [column for column in columns if column is not None]
    if is_frame(X) and all(is_frame(column) and _lengths(column) == lengths for column in given):
        options = {"meta": (None, object), "enforce_metadata": False}
        return blocks(X.map_partitions(_sorted, *columns, **options))
    apart = list(zip(blocks(X), *(_cut(column, lengths) for column in columns), strict=True))
    orders = dask.compute(*(dask.delayed(_order)(*parts) for parts in apart))
    check = dask.delayed(_in_order)
    return [check(order, *parts) for order, parts in zip(orders, apart, strict=True)]


def _cut(column: Any, lengths: tuple[int, ...]) -> list[Any]:
    if column is None:
        return [None] * len(lengths)
    if is_frame(column):
        column = column.to_dask_array(lengths=True)
    if not isinstance(column, da.Array):
        column = da.from_array(np.asarray(column), chunks=-1)
    elif np.isnan(column.shape).any():
        column = column.copy().compute_chunk_sizes()
    if column.shape != (sum(lengths),):
        shape = column.shape
        raise ValueError(f"X has {sum(lengths)} rows, but y or sample_weight has shape {shape}")
    return blocks(column.rechunk((lengths,)))


def _lengths(X: Any) -> tuple[int, ...]:
    return tuple(dask.compute(*map(dask.delayed(len), blocks(X))) if is_frame(X) else X.chunks[0])


# The rest runs on the workers.


def _hashes(block: Any) -> Any:
    import pandas as pd

    return pd.util.hash_pandas_object(block, index=False).to_numpy()


def _sorted(*parts: Any) -> tuple[Any, ...]:
    order = np.lexsort([_hashes(part) for part in reversed(parts) if part is not None])
    return tuple(None if part is None else part.take(order) for part in parts)


def _order(rows: Any, *columns: Any) -> int:
    """A checksum that changes with the order of the rows."""
    step = len(rows) // _TELLING_ROWS + 1
    some = _hashes(rows.iloc[::step]) if hasattr(rows, "iloc") else np.asarray(rows[::step])
    cells = [column[::step].tolist() for column in columns if column is not None]
    return zlib.crc32(some.tobytes() + ascii(cells).encode())


def _in_order(order: int, *parts: Any) -> tuple[Any, ...]:
    if _order(*parts) != order:
        raise ValueError(
            "the rows come in another order each time that they are computed, as after a merge or "
            "a shuffle, so they cannot be matched with y or sample_weight; give X and y as columns "
            "of one Dask frame, or persist that frame before taking them from it"
        )
    return parts
