"""SciPy's sparse matrices, as the core takes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from ._arrays import packed


@dataclass(frozen=True)
class Sparse:
    """Compressed sparse rows, each with rising indices."""

    starts: NDArray[np.uintp]
    indices: NDArray[np.uint32]
    values: NDArray[np.float64]
    columns: int
    names: list[str] | None = None


def rows(X: Any) -> Sparse:
    """Takes any layout, and leaves `X` as it is. Repeated cells add up, as they do in SciPy."""
    matrix = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    if matrix.shape[1] >= 2**31:
        raise ValueError(f"X has {matrix.shape[1]} columns; hash them into fewer")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    stored = matrix.indptr[-1]
    return Sparse(
        packed(matrix.indptr, np.uintp),
        packed(matrix.indices[:stored], np.int32).view(np.uint32),
        packed(matrix.data[:stored], np.float64),
        matrix.shape[1],
    )
