"""Arrays that the core can read where they lie."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def packed(values: Any, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Aligned and in C order. Copies only if it must."""
    array = np.asarray(values, dtype, "C")
    return array if array.flags.aligned else array.copy()


def floats(numbers: NDArray[Any]) -> NDArray[Any]:
    """Keeps the layout and `float32`, and makes all else `float64`."""
    dtype = np.float32 if numbers.dtype == np.float32 else np.float64
    return np.require(np.asarray(numbers, dtype), requirements="A")


def is_matrix_of_floats(X: Any) -> bool:
    """Whether `X` needs no conversion."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS and X.flags.aligned
