"""Dask arrays and frames as lists of lazy blocks of whole rows."""

from typing import Any

import dask
import dask.array as da
import numpy as np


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


def blocks_like(X: Any, column: Any) -> list[Any]:
    """One value per row, cut as `X` is."""
    if column is None:
        return [None] * int(X.npartitions)
    lengths = _lengths(X)
    if is_frame(column):
        if _lengths(column) == lengths:
            return blocks(column)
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
