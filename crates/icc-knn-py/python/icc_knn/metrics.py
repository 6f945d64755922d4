"""Validity indices: how good is a partition, and is there any structure at all?

A partition is one label per row, where −1 is noise and left out, or memberships of shape
(n_samples, n_clusters). An index that is undefined, as when its denominator is zero, is `None`.
As in scikit-learn, columns are not scaled unless `scale` is "standard" or "robust".
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _inputs, _labels

__all__ = [
    "HIGHER_IS_BETTER",
    "agreement",
    "hopkins",
    "score",
    "scorer",
    "scores",
    "silhouette_samples",
]

#: The name of every index, and whether its high values are the good ones.
HIGHER_IS_BETTER: dict[str, bool] = dict(_core.higher_is_better())


def scores(
    X: Any,
    partition: Any,
    indices: Sequence[str] | None = None,
    *,
    truth: Any = None,
    sample_weight: Any = None,
    scale: str = "none",
    m: float = 2.0,
    n_jobs: int | None = None,
) -> dict[str, float | None]:
    """The exact values of some `indices`, by default all, which share their passes over the rows.

    Silhouettes, Dunn and Hubert's Γ take quadratic time. Known classes, given as `truth`, add the
    external indices. `m` is the exponent on memberships in Xie-Beni.
    """
    settings = {"indices": indices, "scale": scale, "m": m, "n_jobs": n_jobs}
    return dict(json.loads(_rate(X, partition, sample_weight, truth, settings)[0]))


def score(X: Any, partition: Any, index: str = "icc", **options: Any) -> float | None:
    """The value of one index, such as "icc", "xie_beni" or "silhouette". See `scores`."""
    (value,) = scores(X, partition, [index], **options).values()
    return value


def silhouette_samples(
    X: Any,
    partition: Any,
    *,
    sample_weight: Any = None,
    scale: str = "none",
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """The silhouette of each row; NaN for one that is left out."""
    settings = {"indices": ["silhouette"], "scale": scale, "n_jobs": n_jobs}
    rows, values = _rate(X, partition, sample_weight, None, settings)[1]
    silhouettes = np.full(len(partition), np.nan)
    silhouettes[rows] = values
    return silhouettes


def agreement(truth: Any, labels: Any, *, sample_weight: Any = None) -> dict[str, float | None]:
    """How well clusters match known classes: `ari`, `nmi`, `jaccard`, `accuracy` and `entropy`.

    Accuracy pairs clusters with classes one to one, in the best way.
    """
    classes, clusters = _labels.encode_groups(truth), _labels.encode_groups(labels, noise=True)
    weights = _inputs.weights(sample_weight, np.float32)
    return dict(json.loads(_core.agreement(classes, clusters, weights)))


def hopkins(
    X: Any,
    *,
    scale: str = "none",
    random_state: _inputs.RandomState = 0,
    n_jobs: int | None = None,
) -> float | None:
    """The Hopkins statistic, on up to 5,000 rows: about 0.5 for uniform points, near 1 for others.

    A low value says that there are no clusters. A high one does not prove that there are.
    """
    settings = {"scale": scale, "random_state": _inputs.seed(random_state), "n_jobs": n_jobs}
    return _core.hopkins(_inputs.features(X), settings)


def scorer(index: str = "icc", **options: Any) -> Callable[..., float]:
    """A `scoring` for `GridSearchCV` over a clusterer with `predict_proba`. Greater is better.

    `y`, if there is one, is the truth for an external index. The `options` go to `scores`.
    """
    return partial(_score_estimator, _core.index_name(index), options)


def _score_estimator(
    index: str, options: dict[str, Any], estimator: Any, X: Any, y: Any = None
) -> float:
    value = score(X, estimator.predict_proba(X), index, truth=y, **options)
    if value is None:
        return float("nan")
    return value if HIGHER_IS_BETTER[index] else -value


def _rate(
    X: Any, partition: Any, sample_weight: Any, truth: Any, settings: dict[str, Any]
) -> tuple[str, tuple[NDArray[np.uintp], NDArray[np.float32]]]:
    classes = None if truth is None else _labels.encode_groups(truth)
    data = _inputs.features(X), _inputs.weights(sample_weight, np.float32), classes
    if np.ndim(partition) == 2 and np.shape(partition)[1] > 1:
        return _core.rate(data, _inputs.memberships(partition), settings)
    return _core.rate(data, _labels.encode_groups(partition, noise=True), settings)
