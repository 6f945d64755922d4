"""Fitting to Dask arrays that are spread over several machines. Needs `icc-knn[dask]`.

Workers keep their rows. In each iteration they get the centres, and return the Rust kernel's
partial sums. Only a sample of bounded size is gathered. Every worker needs this package.
"""

from __future__ import annotations

import copy
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from . import _classifiers, _clusterers, _core, _inputs, _labels
from ._arrays import floats, packed

try:
    import dask
    import dask.array as da
except ImportError as missing:
    raise ImportError('icc_knn.dask needs Dask: pip install "icc-knn[dask]"') from missing

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["FuzzyCMeans", "ICCKNNClassifier"]

# A block's encoded rows and their weights, for each class.
_Groups = list[tuple[NDArray[np.float32], NDArray[np.float32] | None]]


class _ByPartition:
    """Answers a Dask array with a lazy one, block by block, and anything else at once."""

    def predict(self, X: Any) -> Any:
        """The class or cluster of each row."""
        return self._answer("predict", X)

    def predict_proba(self, X: Any) -> Any:
        """The memberships of each row."""
        return self._answer("predict_proba", X)

    def _answer(self: Any, method: str, X: Any) -> Any:
        if not isinstance(X, da.Array):
            return getattr(super(), method)(X)
        check_is_fitted(self)
        X = _whole_rows(X)
        empty = getattr(self, method)(np.empty((0, X.shape[1])))
        # A later fit must not change these answers, and workers have no use for lazy labels.
        snapshot = copy.copy(self)
        vars(snapshot).pop("labels_", None)
        shared = dask.delayed(snapshot, name=f"icc-knn-{uuid.uuid4().hex}", traverse=False)
        chunks = (X.chunks[0], *((length,) for length in empty.shape[1:]))
        dropped = [1] if empty.ndim == 1 else []
        return X.map_blocks(
            _answer_block, shared, method, chunks=chunks, drop_axis=dropped, meta=empty
        )


class FuzzyCMeans(_ByPartition, _clusterers.FuzzyCMeans):
    """`icc_knn.FuzzyCMeans` on a Dask array. `labels_` is a lazy array.

    Scaling and every iteration use all rows. Starts and the automatic m come from a sample.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, max_rows: int = 50_000) -> Self:
        """Clusters `X`, gathering a sample of about `max_rows` rows."""
        X = _whole_rows(X)
        settings = self._fit_settings(X.shape[1])
        blocks = list(zip(_blocks(X), _blocks_like(X, sample_weight), strict=True))
        sampler = _Sampler(settings["random_state"], np.array([max_rows / max(len(X), 1)]))
        surveys = [dask.delayed(_survey)(sampler, at, *block) for at, block in enumerate(blocks)]
        totals, rows, weights = zip(*dask.compute(*surveys), strict=True)
        sample_weight = None if sample_weight is None else np.concatenate(weights)
        sample = np.concatenate(rows), _inputs.weights(sample_weight, np.float32), None

        def encode(encoder: bytes, _: list[str]) -> _core._Sums:
            return _summer([dask.delayed(_encode_all)(encoder, *block) for block in blocks])

        self._finish(_core.cluster_remote(sample, list(totals), encode, settings), None)
        self.labels_ = self.predict(X)
        return self


class ICCKNNClassifier(_ByPartition, _classifiers.ICCKNNClassifier):
    """`icc_knn.ICCKNNClassifier` on Dask arrays.

    Each class's fuzzy c-means runs on all of its rows. Scaling, the number of prototypes,
    refinement and tuning use a stratified sample, in which rare classes stay whole.
    """

    def fit(self, X: Any, y: Any, max_rows: int = 200_000) -> Self:  # type: ignore[override]
        """Trains on `X` and `y`, gathering a sample of about `max_rows` rows."""
        X = _whole_rows(X)
        blocks = list(zip(_blocks(X), _blocks_like(X, y), strict=True))
        classes, sizes = _count_classes([labels for _, labels in blocks])
        sampler = _Sampler(self._settings()["random_state"], _class_rates(sizes, max_rows), classes)
        draws = [dask.delayed(_draw)(sampler, at, *block) for at, block in enumerate(blocks)]
        rows, codes = map(np.concatenate, zip(*dask.compute(*draws), strict=True))
        if len(rows) == len(X):
            return self._train(rows, classes[codes], None, None)

        def encode(encoder: bytes, names: list[str]) -> _core._Sums:
            order = [_labels.names(classes).index(name) for name in names]
            task = dask.delayed(_encode_rest)
            return _summer(
                [task(encoder, sampler, order, at, *block) for at, block in enumerate(blocks)]
            )

        # Weights give each class its share back.
        weights = sizes[codes] / np.bincount(codes)[codes]
        return self._train(rows, classes[codes], weights, encode)


@dataclass(frozen=True)
class _Sampler:
    """Draws the same rows from a block whenever and wherever it is asked."""

    seed: int
    rates: NDArray[np.float64]
    classes: NDArray[Any] | None = None

    def draws(self, block_number: int, codes: NDArray[np.intp]) -> NDArray[np.bool_]:
        lots = np.random.default_rng([self.seed, block_number]).random(len(codes))
        return lots < self.rates[codes]

    def codes(self, labels: NDArray[Any]) -> NDArray[np.intp]:
        assert self.classes is not None
        return np.searchsorted(self.classes, labels)


def _whole_rows(X: Any) -> Any:
    if not isinstance(X, da.Array) or X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(
            "X must be a two-dimensional Dask array of numbers; for a Dask frame, "
            "call to_dask_array(lengths=True)"
        )
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    return X.rechunk({1: -1}) if X.numblocks[1] > 1 else X


def _blocks(array: Any) -> list[Any]:
    return list(array.to_delayed().ravel())


def _blocks_like(X: Any, column: Any) -> list[Any]:
    """One value per row, cut as `X` is."""
    if column is None:
        return [None] * int(X.numblocks[0])
    if not isinstance(column, da.Array):
        column = da.from_array(np.asarray(column), chunks=-1)
    elif np.isnan(column.shape).any():
        column = column.copy().compute_chunk_sizes()
    if column.shape != X.shape[:1]:
        raise ValueError(f"X has {len(X)} rows, but y or sample_weight has shape {column.shape}")
    return _blocks(column.rechunk(X.chunks[:1]))


def _count_classes(blocks: list[Any]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    labels, counts = zip(*dask.compute(*map(dask.delayed(_count), blocks)), strict=True)
    classes, codes = np.unique(np.concatenate(labels), return_inverse=True)
    return classes, np.bincount(codes, np.concatenate(counts)).astype(np.float64)


def _class_rates(sizes: NDArray[np.float64], budget: int) -> NDArray[np.float64]:
    """Cuts the largest classes to one common size, so that rare ones stay whole."""
    if budget < 20 * len(sizes):
        raise ValueError(f"max_rows is {budget}, but must be at least 20 for each class")
    ordered = np.sort(sizes)
    spare = budget - (np.cumsum(ordered) - ordered)
    return np.minimum(1.0, np.max(spare / np.arange(len(sizes), 0, -1)) / sizes)


def _summer(encodings: list[Any]) -> Callable[..., NDArray[np.float64]]:
    """Keeps encoded blocks on the workers. Dask makes a lost one again from its source."""
    held = dask.persist(*encodings)

    def sums(group: int, centres: NDArray[np.float32], m: float | None) -> NDArray[np.float64]:
        parts = [dask.delayed(_sums)(groups, group, centres, m) for groups in held]
        # Adding in block order keeps the result the same on any cluster.
        return np.sum(dask.compute(*parts), axis=0)  # type: ignore[no-any-return]

    return sums


# The rest runs on the workers.


def _weights(block: NDArray[Any] | None) -> NDArray[np.float32] | None:
    if block is None:
        return None
    weights = packed(block, np.float32)
    if not ((weights >= 0) & (weights < np.inf)).all():
        raise ValueError("sample weights must be finite and not negative")
    return weights


def _answer_block(block: NDArray[Any], estimator: Any, method: str) -> Any:
    return getattr(estimator, method)(floats(block))


def _count(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    if not len(labels):
        return labels, np.arange(0)
    classes, (codes, *_) = _labels.encode(labels)
    return classes, np.bincount(codes)


def _survey(
    sampler: _Sampler, number: int, block: NDArray[Any], weights: NDArray[Any] | None
) -> tuple[bytes, NDArray[Any], NDArray[Any] | None]:
    rows, drawn = floats(block), sampler.draws(number, np.zeros(len(block), np.intp))
    totals = _core.column_totals(rows, _weights(weights))
    return totals, rows[drawn], None if weights is None else weights[drawn]


def _draw(
    sampler: _Sampler, number: int, block: NDArray[Any], labels: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    codes = sampler.codes(labels)
    drawn = sampler.draws(number, codes)
    return block[drawn], codes[drawn]


def _encode_all(encoder: bytes, block: NDArray[Any], weights: NDArray[Any] | None) -> _Groups:
    points, has_value = _core.encode(encoder, floats(block))
    return [(points[has_value], _weights(None if weights is None else weights[has_value]))]


def _encode_rest(
    encoder: bytes,
    sampler: _Sampler,
    order: list[int],
    number: int,
    block: NDArray[Any],
    labels: NDArray[Any],
) -> _Groups:
    """Leaves out the sample, whose held-out rows must not shape what they judge."""
    points, has_value = _core.encode(encoder, floats(block))
    codes = sampler.codes(labels)
    stays = has_value & ~sampler.draws(number, codes)
    return [(points[stays & (codes == code)], None) for code in order]


def _sums(
    groups: _Groups, group: int, centres: NDArray[np.float32], m: float | None
) -> NDArray[np.float64]:
    points, weights = groups[group]
    # Arrays that have crossed the network may not be aligned.
    points, centres = packed(points, np.float32), packed(centres, np.float32)
    return _core.partial_sums(points, _weights(weights), centres, m)
