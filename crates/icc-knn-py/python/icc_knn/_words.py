"""Texts as an exported graph takes them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._labels import is_missing


def split_words(texts: Iterable[Any]) -> NDArray[np.object_]:
    """The words that a model finds in each text, of shape (n_texts, n_words), padded with ""."""
    rows = [[] if is_missing(text) else _core.words(str(text)) for text in texts]
    words = np.full((len(rows), max([1, *map(len, rows)])), "", object)
    for padded, own in zip(words, rows, strict=True):
        padded[: len(own)] = own
    return words
