"""The same learner for an amount."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from . import _core, _inputs
from ._learner import Learner


@dataclass(eq=False, repr=False)
class ICCKNNRegressor(RegressorMixin, Learner):
    """Predicts an amount, with an interval, by points for each cell and a fuzzy vote of prototypes.

    It takes categories, text, dates and missing values as they are. Skewed amounts, counts and a
    few wild values need no preparation either. If `y` is never negative, no answer is.

    Parameters
    ----------
    preset, monotonic_cst, text_features, cv, max_prototypes, scale, pca, method, index, \
n_clusters, cluster_m, n_init, k_grid, m_grid, random_state, n_jobs
        As for `ICCKNNClassifier`, with bands of the amount in place of classes. There is no paper
        preset.

    Attributes
    ----------
    prototype_amounts_ : ndarray of shape (n_prototypes,)
        The mean prediction for the rows that each prototype stands for.
    expected_value_ : float
        The base of `shap_values`.
    held_out_rmse_ : float or None
        Estimated during training, on rows that the prototypes were not fitted to.
    prototypes_, prototype_shares_, feature_importances_, k_, m_, summary_, n_features_in_, \
feature_names_in_
        As for `ICCKNNClassifier`.
    """

    preset: str = "default"
    _: KW_ONLY
    monotonic_cst: Any = None
    text_features: Sequence[str | int] | None = None
    cv: Any = None
    max_prototypes: int | None = None
    scale: str | None = None
    pca: int | float | None = None
    method: str = "fcm"
    index: str = "icc"
    n_clusters: int | tuple[int, int] | None = None
    cluster_m: float | None = None
    n_init: int | None = None
    k_grid: Sequence[int] | None = None
    m_grid: Sequence[float] | None = None
    random_state: _inputs.RandomState = 0
    n_jobs: int | None = None

    _has_amounts = True

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The mean amount of rows like each of these."""
        return self._fitted().amounts(self._rows(X), self.n_jobs)

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float64]:
        """Low and high ends of shape (n_samples, 2), which hold this share of the true amounts."""
        return self._fitted().intervals(self._rows(X), level, self.n_jobs).reshape(-1, 2)

    def explain(self, X: Any, *, background: Any = None) -> list[dict[str, Any]]:
        """Why each row gets its `prediction`.

        The keys are those of `ICCKNNClassifier.explain`, without classes. Each prototype has its
        typical `amount`, and with `base` the contributions add up to the prediction.
        """
        explanations = self._explanations(X, None, background)
        for why in explanations:
            why["prediction"] = why.pop("amount", None)
            del why["runner_up"]
        return explanations

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Shapley values of shape (n_samples, n_columns), in the order of the columns of `X`.

        Over those, they add up to `predict(X) - expected_value_`.
        """
        return self._shapley_values(X, 1)[..., 0]

    @property
    def expected_value_(self) -> float:
        """The mean prediction before anything is known of a row."""
        return self._fitted().shapley_base()[0]

    def export(self, path: str | PathLike[str], level: float = 0.9) -> None:
        """Writes the model as ONNX, with the outputs `prediction`, `low` and `high`.

        A scorecard can also be written as `.sql` or `.csv`.
        """
        self._fitted().export(path, level)

    def _effect(self, points: list[dict[str, Any]]) -> dict[str, Any]:
        return super()._effect(points) | {"amounts": np.array([it["amount"] for it in points])}

    def _adopt_trained(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> dict[str, Any]:
        facts = super()._adopt_trained(model, names, classes)
        self.prototype_amounts_ = np.array(facts["prototype_amounts"])
        self.held_out_rmse_: float | None = facts["held_out_rmse"]
        return facts
