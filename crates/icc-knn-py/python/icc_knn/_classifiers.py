"""ICC-KNN, and plain fuzzy k-NN."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from . import _core, _frames, _inputs, _labels
from ._base_classifier import Classifier
from ._learner import Learner

if TYPE_CHECKING:
    from typing_extensions import Self


class _Threshold(dict[Any, float]):
    """Refuses a change in place, which the model would not hear of."""

    def __setitem__(self, *_: Any, **__: Any) -> None:
        raise TypeError("assign a whole dict, as in model.threshold_ = {label: 0.3}")

    update = __setitem__

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@dataclass(eq=False, repr=False)
class ICCKNNClassifier(Classifier, Learner):
    """Sums each class up in a few prototypes, and classifies by a fuzzy k-NN vote among them.

    It scales its own columns and takes categories, text, dates and missing values, so it needs no
    preprocessing. A parameter that is `None` is left to the preset.

    Parameters
    ----------
    preset : {"default", "scorecard", "paper"}
        Points and prototypes, tuned on held-out rows; points alone; or the published algorithm.
    monotonic_cst : array of int or dict, optional
        For each column, or by name, 1 if the membership in the `positive` class must never fall as
        the column rises, -1 if it must never rise, and 0 if it is free.
    positive : label, optional
        The class that directions and a scorecard's points are for; by default the second of two.
    text_features : list of str or int, optional
        Columns whose words are to be learnt from, beside those that plainly hold text.
    cv : scikit-learn splitter, int or iterable of splits, optional
        The splits on which the model is tuned and its accuracy is estimated.
    max_prototypes : int, optional
        The most prototypes in all.
    class_weight : "balanced" or dict, optional
        A factor for the weight of each class's rows.
    threshold : dict, optional
        One class and a number, as in `{"yes": 0.2}`. That class is predicted whenever its
        membership is at least the number. The memberships stay as they are.
    recall : dict, optional
        Sets that threshold so as to find this share of the class's held-out rows.
    scale : {"robust", "standard", "none"}, optional
        How numeric columns are scaled.
    pca : int or float, optional
        Measure distances among this many principal components, or enough for this share of the
        variance.
    method : str
        The clusterer that finds each class's prototypes, such as "fcm", "kmeans" or "gk".
    index : str
        The validity index that picks their number; see `metrics.HIGHER_IS_BETTER`.
    n_clusters : int or (int, int), optional
        The number of prototypes per class, or the least and most to try.
    cluster_m : float, optional
        The clusterer's fuzzifier, above 1.
    n_init : int, optional
        The clusterer's starts for each number of prototypes.
    k_grid : sequence of int, optional
        The numbers of voting prototypes to try. In the default preset, all vote.
    m_grid : sequence of float, optional
        The vote's fuzzifiers to try.
    random_state : int, RandomState or None
        A number is the command line's `--seed`.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    prototypes_ : ndarray of shape (n_prototypes, n_features)
        The median or commonest category of the rows that each stands for. A column that is blank
        in all of them, or was left out as constant, is NaN or `None`. A model that kept its rows
        sparse has a `csr_array` here.
    prototype_classes_ : ndarray of shape (n_prototypes,)
    prototype_shares_ : ndarray of shape (n_prototypes,)
        The part of the training rows that each stands for.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the rise in held-out log-loss when it is shuffled.
    feature_influences_ : ndarray of shape (n_features,)
        Each column's share of the mean absolute Shapley value.
    expected_value_ : ndarray of shape (n_classes,)
        The base of `shap_values`.
    threshold_ : dict or None
        The class that has a threshold, with that threshold. Assigning to it changes the model's
        predictions without a new fit, and sets `threshold` in place of `recall`.
    k_, m_ : int, float
        The number of prototypes that vote, and the vote's fuzzifier.
    held_out_accuracy_ : float or None
        Estimated during training, on rows that the prototypes were not fitted to.
    summary_ : dict or None
        What `icc-knn train --json` prints. A model file does not keep it, and nor does a model
        whose `threshold_` was changed.
    n_features_in_, feature_names_in_
    """

    preset: str = "default"
    _: KW_ONLY
    monotonic_cst: Any = None
    positive: Any = None
    text_features: Sequence[str | int] | None = None
    cv: Any = None
    max_prototypes: int | None = None
    class_weight: str | Mapping[Any, float] | None = None
    threshold: Mapping[Any, float] | None = None
    recall: Mapping[Any, float] | None = None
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

    @property
    def threshold_(self) -> dict[Any, float] | None:
        """The class that has a threshold, with that threshold."""
        if not (rule := self._fitted().threshold()):
            return None
        name, membership = rule
        return _Threshold({self._labels.tolist()[self._model.classes().index(name)]: membership})

    @threshold_.setter
    def threshold_(self, wanted: Mapping[Any, float] | None) -> None:
        model = self._fitted()
        self._model = model.with_threshold(_class_share("threshold_", wanted, self.classes_))
        self.threshold, self.recall = None if wanted is None else dict(wanted), None
        if self._model.threshold() != model.threshold():
            # Its held-out figures were those of the old threshold's predictions.
            self.summary_ = None

    def _training_settings(self, classes: NDArray[Any], data: _inputs.Labelled) -> dict[str, Any]:
        settings = super()._training_settings(classes, data)
        is_second = (
            self.positive is None
            and len(classes) == 2
            and (self.monotonic_cst is not None or self.preset == "scorecard")
        )
        if (positive := classes[1] if is_second else self.positive) is not None:
            settings["positive"] = _class_names([positive], classes)[0]
        for name in ("threshold", "recall"):
            settings[name] = _class_share(name, settings[name], classes)
        if isinstance(self.class_weight, Mapping):
            factors = self.class_weight
            # A fold may lack a class. Only beside a class without a weight is that a mistake.
            if all(label in factors for label in classes):
                factors = {label: factors[label] for label in classes}
            names = _class_names(factors, classes)
            settings["class_factors"] = list(zip(names, factors.values(), strict=True))
        return settings

    def _adopt_trained(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> dict[str, Any]:
        facts = super()._adopt_trained(model, names, classes)
        self._adopt_classes(classes)
        self.prototype_classes_ = self._labels.take(facts["prototype_classes"])
        self.held_out_accuracy_: float | None = facts["held_out_accuracy"]
        return facts


@dataclass(eq=False, repr=False)
class FuzzyKNeighborsClassifier(Classifier):
    """The fuzzy k-NN of Keller, Gray and Givens (1985), over all training rows.

    Each of a row's nearest neighbours votes with strength `distance ** (-2 / (m - 1))`.

    Parameters
    ----------
    n_neighbors : int
        The number of neighbours, capped at the number of training rows.
    m : float
        The fuzzifier, above 1. At 3, the vote is scikit-learn's `weights="distance"`.
    scale : {"standard", "robust", "none"}
        How numeric columns are scaled.
    n_jobs : int, optional
        Threads; by default one per core.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_
    """

    n_neighbors: int = 5
    _: KW_ONLY
    m: float = 2.0
    scale: str = "standard"
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps the rows of an array or a frame."""
        X = _frames.opened(X)
        classes, data = _inputs.labelled(_inputs.features(X, sparse=True), y, False)
        model, cautions = _core.keep_all_rows(data, self._settings())
        self._adopt(model, _inputs.column_names(X))
        self._adopt_classes(classes)
        for warning in cautions:
            warnings.warn(warning, stacklevel=2)
        return self


def _class_names(labels: Iterable[Any], classes: NDArray[Any]) -> list[str]:
    """A label is spelt as in `y`, where it may be True for 1."""
    own = {label: label for label in classes}
    return _labels.names(own.get(label, label) for label in labels)


def _class_share(name: str, wanted: Any, classes: NDArray[Any]) -> tuple[str, float] | None:
    if wanted is None:
        return None
    if not isinstance(wanted, Mapping) or len(wanted) != 1:
        raise ValueError(f"{name} is {wanted!r}, but must be like {{label: 0.8}}")
    [share] = wanted.values()
    return _class_names(wanted, classes)[0], share
