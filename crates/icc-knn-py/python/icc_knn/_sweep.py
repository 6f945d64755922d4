"""Choosing the number of clusters."""

from __future__ import annotations

import warnings
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _inputs
from ._base_clusterer import Clusterer
from ._clusterers import FuzzyCMeans
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(eq=False, repr=False)
class ClusterSweep(ClusterMixin, BaseEstimator):
    """Fits every number of clusters in a range, and keeps the best by a validity index.

    It warns when the data show no clusters, or when the best count is the largest tried.

    Parameters
    ----------
    estimator : clusterer of this package, optional
        Its settings apply, but for `n_clusters`. The default is `FuzzyCMeans()`.
    n_clusters : (int, int) or range
        The least and the most to try.
    index : str
        The index that chooses; see `metrics.HIGHER_IS_BETTER`.
    exact : bool
        Take pairwise indices on all rows, in quadratic time, rather than on 5,000.
    null_sets : int
        Repeat the sweep on this many sets of uniform points, usually 99, for a p-value in
        `summary_["null_test"]`.

    Attributes
    ----------
    n_clusters_ : int
    best_estimator_ : clusterer
    cluster_centers_, labels_
        Those of `best_estimator_`.
    results_ : dict of ndarray
        `n_clusters`, `objective` and every index, for each count. Undefined values are NaN.
    findings_ : list of str
        All that should be known before trusting the result. These count clusters from 1.
    summary_ : dict
        What `icc-knn cluster --json` prints.
    n_features_in_, feature_names_in_
    """

    estimator: Clusterer | None = None
    n_clusters: int | tuple[int, int] | range = (2, 10)
    _: KW_ONLY
    index: str = "icc"
    exact: bool = False
    null_sets: int = 0

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, truth: Any = None) -> Self:
        """Sweeps. Known classes, given as `truth`, add the external indices; `y` is unused."""
        if not isinstance(self.estimator, Clusterer | None):
            raise TypeError(f"estimator must be a clusterer of icc_knn, not {self.estimator!r}")
        best: Clusterer = FuzzyCMeans() if self.estimator is None else clone(self.estimator)
        rows, overrides = _inputs.features(X), self.get_params(deep=False)
        (model, findings), report = best._analyse(rows, sample_weight, truth, **overrides)
        best._adopt(model, _inputs.column_names(X))
        best.n_clusters = report.summary["clusters"]
        best.labels_ = model.labels(rows, best.n_jobs)

        self.best_estimator_, self._report = best, report
        self.n_clusters_, self.n_features_in_ = best.n_clusters, best.n_features_in_
        self.cluster_centers_, self.labels_ = best.cluster_centers_, best.labels_
        self.summary_, self.findings_ = report.summary, findings
        self.results_ = _results(report.summary["sweep"])
        for text, finding in zip(findings, report.summary["findings"], strict=True):
            # Two clusters are a usual answer, though no index can compare them with one.
            if finding != {"kind": "edge_of_range", "clusters": 2, "upper": False}:
                warnings.warn(text, stacklevel=2)
        return self

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        return self._best().feature_names_in_

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Each row's cluster under `best_estimator_`."""
        return self._best().predict(X)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Memberships under `best_estimator_`."""
        return self._best().predict_proba(X)

    def report(self) -> Report:
        """A page with a map of the clusters, their profiles and each index against the count."""
        check_is_fitted(self)
        return self._report

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model file of `best_estimator_`."""
        self._best().save(path)

    def _best(self) -> Clusterer:
        check_is_fitted(self)
        return self.best_estimator_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _results(sweep: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    results = {
        "n_clusters": np.array([fit["clusters"] for fit in sweep]),
        "objective": np.array([fit["objective"] for fit in sweep], np.float64),
    }
    for index in sweep[0]["indices"]:
        results[index] = np.array([fit["indices"][index] for fit in sweep], np.float64)
    return results
