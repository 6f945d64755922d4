"""Fitting to Dask arrays and frames that are spread over several machines. Needs `icc-knn[dask]`.

Workers keep their rows. In each round they get the parameters, and return partial sums or the
result of their own descent. Only a sample of bounded size is gathered. Every worker needs this
package.
"""

from __future__ import annotations

import copy
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from . import _classifiers, _clusterers, _core, _inputs, _labels, _regressor
from ._arrays import floats, packed

try:
    import dask
    import dask.array as da
except ImportError as missing:
    raise ImportError('icc_knn.dask needs Dask: pip install "icc-knn[dask]"') from missing

from ._dask_blocks import blocks, blocks_with, is_frame, whole_rows
from ._dask_rounds import Partitions

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["FuzzyCMeans", "ICCKNNClassifier", "ICCKNNRegressor"]

# A block and its weights.
_Weighed = tuple[NDArray[Any], NDArray[Any] | None]
# A block's encoded rows and their weights.
_Encoded = tuple[NDArray[np.float32], NDArray[np.float32] | None]


class _ByPartition:
    """Answers a Dask array or frame with a lazy array, and anything else at once."""

    def predict(self, X: Any) -> Any:
        """The class, amount or cluster of each row."""
        return self._answer("predict", X)

    def _shared(self) -> Any:
        """This estimator, once in a graph however many tasks take it."""
        check_is_fitted(self)
        # A later fit must not change its answers, and workers have no use for lazy labels.
        snapshot = copy.copy(self)
        vars(snapshot).pop("labels_", None)
        return dask.delayed(snapshot, name=f"icc-knn-{uuid.uuid4().hex}", traverse=False)

    def _answer(self: Any, method: str, X: Any, *more: Any) -> Any:
        if not dask.is_dask_collection(X):
            return getattr(super(), method)(X, *more)
        shared = self._shared()
        if is_frame(X):
            empty, task = getattr(self, method)(X._meta, *more), dask.delayed(_answer_block)
            parts = [task(block, shared, method, *more) for block in blocks(X)]
            shape = (np.nan, *empty.shape[1:])
            return da.concatenate([da.from_delayed(part, shape, meta=empty) for part in parts])
        X = whole_rows(X)
        empty = getattr(self, method)(np.empty((0, X.shape[1])), *more)
        chunks = (X.chunks[0], *((length,) for length in empty.shape[1:]))
        dropped = [1] if empty.ndim == 1 else []
        return X.map_blocks(
            _answer_block, shared, method, *more, chunks=chunks, drop_axis=dropped, meta=empty
        )


class _WithMemberships(_ByPartition):
    def predict_proba(self, X: Any) -> Any:
        """The memberships of each row."""
        return self._answer("predict_proba", X)


class _InRounds(_ByPartition):
    """Learns from a sample, and goes on with all rows."""

    def fit(self: Any, X: Any, y: Any, max_rows: int = 200_000, time: Any = None) -> Any:
        """Trains on `X` and `y`, gathering a sample of about `max_rows` rows.

        With `time` or `cv`, it learns from the sample alone.
        """
        times = None if isinstance(time, str | int) else time
        partitions = Partitions(X if is_frame(X) else whole_rows(X), y, times, self._has_amounts)
        rows, labels, weights = partitions.sample(max_rows, self._settings()["random_state"])
        time = time if times is None else partitions.sampled_times()
        if _labels.is_categorical(y):
            import pandas as pd

            labels = pd.Categorical(labels)
        self._train(rows, labels, weights, None if weights is None else partitions, None, time)
        self.bytes_per_round_ = partitions.bytes_per_round
        return self


class FuzzyCMeans(_WithMemberships, _clusterers.FuzzyCMeans):
    """`icc_knn.FuzzyCMeans` on a Dask array. `labels_` is a lazy array.

    Scaling and every iteration use all rows. Starts and the automatic m come from a sample.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, max_rows: int = 50_000) -> Self:
        """Clusters `X`, gathering a sample of about `max_rows` rows."""
        X = whole_rows(X)
        settings = self._fit_settings(X.shape[1])
        weighed = blocks_with(X, sample_weight)
        seed, rate = settings["random_state"], max_rows / max(len(X), 1)
        summaries = [
            dask.delayed(_summarise)([seed, at], rate, pair) for at, pair in enumerate(weighed)
        ]
        totals, rows, weights = zip(*dask.compute(*summaries), strict=True)
        sample_weight = None if sample_weight is None else np.concatenate(weights)
        sample = np.concatenate(rows), _inputs.weights(sample_weight, np.float32), None

        def encode(encoder: bytes) -> _core._Sums:
            return _summer([dask.delayed(_encode)(encoder, pair) for pair in weighed])

        self._finish(_core.cluster_remote(sample, list(totals), encode, settings), None)
        self.labels_ = self.predict(X)
        return self


class ICCKNNClassifier(_WithMemberships, _InRounds, _classifiers.ICCKNNClassifier):  # type: ignore[misc]
    """`icc_knn.ICCKNNClassifier` on a Dask array, or a Dask frame with categories and blanks.

    A sample, in which rare classes stay whole, gives a first model. The workers then go on from it
    with all rows, and the model that does better on held-out rows is kept. The paper preset learns
    from the sample alone.

    Attributes
    ----------
    bytes_per_round_ : list of int
        For each round, the size of what its tasks were sent and what they sent back.
    """

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are classified correctly."""
        if not dask.is_dask_collection(X):
            y, sample_weight = dask.compute(y, sample_weight)
            return float(super().score(X, y, sample_weight))
        X, shared, task = X if is_frame(X) else whole_rows(X), self._shared(), dask.delayed(_hits)
        parts = dask.compute(*(task(shared, own) for own in blocks_with(X, y, sample_weight)))
        hits, total = np.sum(parts, axis=0)
        return float(hits / total)


class ICCKNNRegressor(_InRounds, _regressor.ICCKNNRegressor):  # type: ignore[misc]
    """`icc_knn.ICCKNNRegressor` on a Dask array or frame. It learns as the classifier here does."""

    def predict_interval(self, X: Any, level: float = 0.9) -> Any:
        """The low and high ends that hold this share of the true amounts."""
        return self._answer("predict_interval", X, level)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², for which the amounts and their predictions are gathered."""
        y, predictions, weights = dask.compute(y, self.predict(X), sample_weight)
        return float(r2_score(y, predictions, sample_weight=weights))


def _summer(encodings: list[Any]) -> Callable[..., NDArray[np.float64]]:
    """Keeps encoded blocks on the workers. Dask makes a lost one again from its source."""
    held = dask.persist(*encodings)

    def sums(centres: NDArray[np.float32], m: float | None) -> NDArray[np.float64]:
        parts = [dask.delayed(_sums)(encoded, centres, m) for encoded in held]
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


def _answer_block(block: Any, estimator: Any, method: str, *more: Any) -> Any:
    rows = floats(block) if isinstance(block, np.ndarray) else block
    return getattr(estimator, method)(rows, *more)


def _hits(estimator: Any, parts: tuple[Any, Any, Any]) -> tuple[float, float]:
    """The weight of a block's rows that are classified correctly, and of all its rows."""
    block, labels, weights = parts
    total = len(block) if weights is None else np.sum(weights)
    if not total:
        return 0.0, 0.0
    predictions = _answer_block(block, estimator, "predict")
    return accuracy_score(labels, predictions, normalize=False, sample_weight=weights), total


def _summarise(
    seed: list[int], rate: float, pair: _Weighed
) -> tuple[bytes, NDArray[Any], NDArray[Any] | None]:
    block, weights = pair
    rows, drawn = floats(block), np.random.default_rng(seed).random(len(block)) < rate
    totals = _core.column_totals(rows, _weights(weights))
    return totals, rows[drawn], None if weights is None else np.asarray(weights)[drawn]


def _encode(encoder: bytes, pair: _Weighed) -> _Encoded:
    block, weights = pair
    points, has_value = _core.encode(encoder, floats(block))
    return points[has_value], _weights(None if weights is None else weights[has_value])


def _sums(encoded: _Encoded, centres: NDArray[np.float32], m: float | None) -> NDArray[np.float64]:
    points, weights = encoded
    # Arrays that have crossed the network may not be aligned.
    points, centres = packed(points, np.float32), packed(centres, np.float32)
    return _core.partial_sums(points, _weights(weights), centres, m)
