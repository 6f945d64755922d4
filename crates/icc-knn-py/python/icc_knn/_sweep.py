"""Choosing the number of clusters."""

from __future__ import annotations

import warnings
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _frames, _inputs
from ._base_clusterer import Clusterer, distance_names
from ._clusterers import FuzzyCMeans
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(eq=False, repr=False)
class ClusterSweep(TransformerMixin, ClusterMixin, BaseEstimator):
    """Fits every number of clusters in a range, and keeps the one that the rows support best.

    It warns when the data show no clusters, when no count stands out, and when the best count
    may lie outside the range.

    Parameters
    ----------
    estimator : clusterer of this package, optional
        Its settings apply, but for `n_clusters`. The default is `FuzzyCMeans()`.
    n_clusters : (int, int) or range
        The least and the most to try.
    index : str
        What chooses: "auto", which looks for valleys between the clusters, or an index from
        `metrics.HIGHER_IS_BETTER`.
    exact : bool
        Take pairwise indices on all rows, in quadratic time, rather than on 5,000.
    null_sets : int
        Repeat the sweep on this many sets of uniform points, usually 99, for a p-value in
        `summary_["null_test"]`.

    Attributes
    ----------
    n_clusters_ : int
    certainty_ : {"clear", "likely", "unclear", "no_evidence"}
        How sure that count is.
    stability_ : float
        How well the clusters come back in fits to resampled rows, from 0 to 1.
    profiles_ : list of dict
        Each cluster's medians and category shares, led by what sets it apart.
    best_estimator_ : clusterer
    cluster_centers_, labels_
        Those of `best_estimator_`.
    results_ : dict of ndarray
        `n_clusters`, `objective`, `valley` and every index, for each count; NaN if undefined.
    findings_ : list of str
        All that should be known before trusting the result. These count clusters from 1.
    summary_ : dict
        What `icc-knn cluster --json` prints.
    n_features_in_, feature_names_in_
    """

    estimator: Clusterer | None = None
    n_clusters: int | tuple[int, int] | range = (2, 10)
    _: KW_ONLY
    index: str = "auto"
    exact: bool = False
    null_sets: int = 0

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, truth: Any = None) -> Self:
        """Sweeps. Known classes, given as `truth`, add the external indices; `y` is unused."""
        if not isinstance(self.estimator, Clusterer | None):
            raise TypeError(f"estimator must be a clusterer of icc_knn, not {self.estimator!r}")
        best: Clusterer = FuzzyCMeans() if self.estimator is None else clone(self.estimator)
        X = _frames.opened(X)
        rows, overrides = _inputs.features(X), self.get_params(deep=False)
        (model, findings), report = best._analyse(rows, sample_weight, truth, **overrides)
        best._finish((model, []), _inputs.column_names(X))
        best.n_clusters = report.summary["clusters"]
        best.labels_ = model.labels(rows, best.n_jobs)

        self.best_estimator_, self._report = best, report
        self.n_clusters_, self.n_features_in_ = best.n_clusters, best.n_features_in_
        self.cluster_centers_, self.labels_ = best.cluster_centers_, best.labels_
        self.summary_, self.findings_ = report.summary, findings
        self.results_ = _results(report.summary["sweep"])
        self.certainty_: str = report.summary["certainty"]
        self.stability_ = float(np.float64(report.summary["stability"]))
        self.profiles_: list[dict[str, Any]] = report.summary["profiles"]
        for finding in findings:
            warnings.warn(finding, stacklevel=2)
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

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each row's distance from each centre of `best_estimator_`."""
        return np.asarray(self._best().transform(X))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The score of `best_estimator_`."""
        return self._best().score(X, y, sample_weight)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of `transform`, such as `clustersweep0`."""
        return distance_names(self, self._best().n_clusters, input_features)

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

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        """Dask would hash a dataclass by its parameters alone, and confuse two fitted sweeps."""
        best = getattr(self, "best_estimator_", None)
        return repr(self), best and best.__dask_tokenize__()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _results(sweep: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    results = {
        "n_clusters": np.array([fit["clusters"] for fit in sweep]),
        "objective": np.array([fit["objective"] for fit in sweep], np.float64),
        "valley": np.array([fit["valley"] for fit in sweep], np.float64),
    }
    for index in sweep[0]["indices"]:
        results[index] = np.array([fit["indices"][index] for fit in sweep], np.float64)
    return results
