"""What all clusterers do."""

from __future__ import annotations

import json
import warnings
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from . import _core, _frames, _inputs, _labels
from ._base import Estimator
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Self


def distance_names(estimator: Any, clusters: int, input_features: Any) -> NDArray[np.object_]:
    """The names of the columns of `transform`, which follow scikit-learn's `KMeans`."""
    if input_features is not None:
        known = getattr(estimator, "feature_names_in_", input_features)
        if list(known) != list(input_features):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(input_features) != estimator.n_features_in_:
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({estimator.n_features_in_}), got {len(input_features)}"
            )
    prefix = type(estimator).__name__.lower()
    return np.array([f"{prefix}{cluster}" for cluster in range(clusters)], object)


@dataclass(eq=False, repr=False)
class Clusterer(TransformerMixin, ClusterMixin, Estimator):
    """One method at one number of clusters."""

    _method: ClassVar[str]

    n_clusters: int = 2
    _: KW_ONLY
    scale: str | None = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Clusters an array or a frame. Weight 0 deletes a row and 2 repeats it; `y` is unused."""
        X = _frames.opened(X)
        rows = _inputs.features(X)
        data = rows, _inputs.weights(sample_weight, np.float32), None
        fitted, labels = _core.cluster(data, self._fit_settings(_inputs.width(rows)))
        self._finish(fitted, _inputs.column_names(X))
        self.labels_: NDArray[np.int64] = labels
        return self

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Each row's cluster; −1 for noise and for a row with no values."""
        return self._fitted().labels(self._rows(X), self.n_jobs)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Memberships of shape (n_samples, n_clusters).

        A row's add up to one, except under the possibilistic and noise methods.
        """
        return self._fitted().memberships(self._rows(X), self.n_jobs)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each row's Euclidean distance from each centre, among the scaled columns."""
        return _core.centre_distances(self._fitted(), self._rows(X), self.n_jobs)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus `sum(u**m * distance**2)` over `X`, so that higher is better; `y` is unused.

        On the training rows of `FuzzyCMeans` and `KMeans`, this is minus `objective_`. Like that,
        it improves with every further cluster and with a larger m, so it cannot choose either.
        """
        model = self._fitted()
        rows = self._rows(X)
        memberships = model.memberships(rows, self.n_jobs).astype(np.float64)
        distances = _core.centre_distances(model, rows, self.n_jobs)
        costs = np.nansum(memberships ** getattr(self, "m_", 1) * distances**2, axis=1)
        weights = _inputs.weights(sample_weight, np.float64)
        if weights is None:
            return -float(costs.sum())
        if len(weights) != len(costs):
            raise ValueError(f"sample_weight has {len(weights)} entries for {len(costs)} rows")
        return -float(costs @ weights)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of `transform`, such as `fuzzycmeans0`."""
        return distance_names(self, len(self._fitted().classes()), input_features)

    def report(self, X: Any, *, sample_weight: Any = None, truth: Any = None) -> Report:
        """Clusters `X` with these settings, and gives a page with every validity index.

        Known classes, given as `truth`, add the external indices.
        """
        return self._analyse(_inputs.features(X), sample_weight, truth)[1]

    def _analyse(
        self, rows: _inputs.Features, sample_weight: Any, truth: Any, **overrides: Any
    ) -> tuple[_core._Fitted, Report]:
        classes = None if truth is None else _labels.encode_groups(truth)
        data = rows, _inputs.weights(sample_weight, np.float32), classes
        settings = self._fit_settings(_inputs.width(rows)) | overrides
        fitted, (page, summary) = _core.sweep(data, settings)
        return fitted, Report(page, json.loads(summary))

    def _fit_settings(self, n_features: int) -> dict[str, Any]:
        settings = self._settings() | {"method": self._method}
        if np.ndim(self.n_clusters):
            raise ValueError("n_clusters must be one number; ClusterSweep chooses among several")
        if settings.get("init") is not None:
            start = np.asarray(settings["init"])
            is_numeric = start.dtype.kind in "iuf" and np.isfinite(start).all()
            if not is_numeric or start.shape[1:] != (n_features,):
                raise ValueError(
                    f"init must be None, or finite centres of shape (n_clusters, {n_features})"
                )
            settings["init"] = start.ravel().tolist()
        return settings

    def _finish(self, fitted: _core._Fitted, names: list[str] | None) -> None:
        model, findings = fitted
        self._columns = model.columns() if model.columns() != model.inputs() else None
        self._adopt(model, names)
        for finding in findings:
            warnings.warn(finding, ConvergenceWarning, stacklevel=3)

    def _adopt(self, model: _core.Model, names: list[str] | None) -> None:
        super()._adopt(model, names)
        facts = json.loads(model.facts())
        self.cluster_centers_ = self._centres()
        self.objective_: float = facts["objective"]
        self.n_iter_: int = facts["iterations"]
        self.converged_: bool = facts["converged"]
        if facts["m"] is not None:
            self.m_: float = facts["m"]
        if facts["column_weights"] is not None:
            self.feature_weights_ = np.array(facts["column_weights"])
        if facts["covariances"] is not None:
            flat = np.array(facts["covariances"]) * facts["unit"] ** 2
            side = round(flat.shape[1] ** 0.5)
            self.covariances_ = flat.reshape(-1, side, side)
        if facts["linkage"] is not None:
            merges = np.array(facts["merges"], np.float64).reshape(-1, 4)
            self.linkage_matrix_ = merges * [1, 1, facts["unit"], 1]
