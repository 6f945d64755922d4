"""ICC-KNN, and plain fuzzy k-NN."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import TransformerMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, TransformerTags

from . import _core, _frames, _inputs, _labels
from ._base_classifier import Classifier, evaluation_report
from ._base_clusterer import distance_names
from ._report import Report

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
class ICCKNNClassifier(TransformerMixin, Classifier):
    """Sums each class up in a few prototypes, and classifies by a fuzzy k-NN vote among them.

    It scales its own columns and takes categories, text, dates and missing values, so it needs no
    preprocessing. A parameter that is `None` is left to the preset.

    Parameters
    ----------
    preset : {"default", "paper"}
        A learnt curve per column, tuned on held-out rows, or the published algorithm.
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

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Trains on an array, a sparse matrix or a frame, every column of which is a feature.

        Rows with the same value in `groups`, such as a patient's, are held out together. `time` is
        a column's name, or a date or number for each row. With it, held-out rows are later than
        those that they are judged by.
        """
        return self._train(X, y, sample_weight, None, groups, time)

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
            self.summary_: dict[str, Any] | None = None

    def transform(self, X: Any) -> NDArray[np.float32]:
        """Each row's place in the learnt space, where near rows are alike for this task."""
        return self._fitted().transform(self._rows(X), self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of `transform`, such as `iccknnclassifier0`."""
        return distance_names(self, self._fitted().dimensions(), input_features)

    def drift(self, X: Any) -> list[str]:
        """The columns whose values in `X` are spread differently from those of training."""
        return self._fitted().drift(self._rows(X), self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        return tags

    def report(self, X: Any = None, y: Any = None) -> Report:
        """A page about the model. Given labelled rows, its map shows a sample of them."""
        model, data = self._fitted(), None
        if X is not None:
            _, data = _inputs.labelled(self._rows(X), y)
        settings = {"n_jobs": self.n_jobs}
        page = _core.training_report(model, json.dumps(self.summary_), data, settings)
        return Report(page, self.summary_ or self.inspect())

    def _train(
        self, X: Any, y: Any, sample_weight: Any, others: object, groups: Any, time: Any
    ) -> Self:
        classes, data = self._labelled(X, opened := _frames.opened(X), y, sample_weight, groups, time, self.cv)
        model, summary = _core.train(data, self._training_settings(classes), others)
        self._adopt_classifier(model, _inputs.column_names(opened), classes)
        self.summary_ = json.loads(summary)
        for warning in json.loads(summary)["warnings"]:
            warnings.warn(warning, stacklevel=3)
        return self

    def _labelled(
        self, X: Any, opened: Any, y: Any, sample_weight: Any, groups: Any, time: Any, cv: Any
    ) -> tuple[NDArray[Any], _inputs.Labelled]:
        rows, texts = _inputs.features(opened, sparse=True), self.text_features
        classes, data = _inputs.labelled(rows, y, sample_weight, groups)
        texts = [texts] if isinstance(texts, str) else [] if texts is None else texts
        data.texts = [_inputs.place("text_features", column, rows) for column in texts]
        data.times = _inputs.times(time, rows)
        if cv is not None:
            if time is not None:
                raise ValueError("give time or cv, not both")
            labels = data.labels[0]
            given = X if hasattr(X, "shape") else labels
            splits = check_cv(cv, labels, classifier=True).split(given, labels, groups)
            every = np.arange(len(labels))
            data.splits = [(every[train].tolist(), every[test].tolist()) for train, test in splits]
        return classes, data

    def _training_settings(self, classes: NDArray[Any]) -> dict[str, Any]:
        settings = self._settings()
        if self.pca is not None:
            settings["pca"] = str(self.pca)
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

    def _adopt_classifier(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> None:
        super()._adopt_classifier(model, names, classes)
        facts = json.loads(model.facts())
        self.prototypes_ = self._prototypes(len(facts["prototype_shares"]))
        self.prototype_classes_ = self._labels.take(facts["prototype_classes"])
        self.prototype_shares_ = np.array(facts["prototype_shares"])
        self.feature_importances_ = np.array(self._per_input(facts["importance"], 0.0))
        self.k_: int = facts["k"]
        self.m_: float = facts["m"]
        self.held_out_accuracy_: float | None = facts["held_out_accuracy"]
        self.summary_ = None

    def _prototypes(self, count: int) -> Any:
        cells = self._model.sparse_centres()
        if cells is None:
            return self._centres()
        rows, columns, values = np.reshape(cells, (-1, 3)).T
        places = rows.astype(np.intp), columns.astype(np.intp)
        return csr_array((values, places), shape=(count, self.n_features_in_))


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
        classes, data = _inputs.labelled(_inputs.features(X, sparse=True), y)
        model, cautions = _core.keep_all_rows(data, self._settings())
        self._adopt_classifier(model, _inputs.column_names(X), classes)
        for warning in cautions:
            warnings.warn(warning, stacklevel=2)
        return self


def evaluate(
    classifier: ICCKNNClassifier,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    folds: int | None = None,
    repeats: int = 1,
    baselines: bool = True,
) -> Report:
    """Cross-validates a classifier's settings, as `icc-knn evaluate` does.

    The report has the accuracy with an interval, the confusion matrix, the calibration and, on the
    same stratified folds (five by default), simpler `baselines`. Rows with the same value in
    `groups` share a fold. With `time`, as in `fit`, each of so many periods is judged by the rows
    before it. `cv` gives the splits, and is the classifier's own by default. To judge a fitted
    model on test rows, call its own `evaluate`.
    """
    if not isinstance(classifier, ICCKNNClassifier):
        raise TypeError("evaluate takes an ICCKNNClassifier; use cross_validate for other models")
    if classifier.__sklearn_is_fitted__():
        warnings.warn(
            "icc_knn.evaluate fits new models to these rows, and uses only the settings of the "
            "fitted one; to judge that model itself, call its method evaluate(X, y)",
            stacklevel=2,
        )
    cv = classifier.cv if cv is None else cv
    if cv is not None and folds is not None:
        raise ValueError("give folds or cv, not both")
    classes, data = classifier._labelled(X, X, y, sample_weight, groups, time, cv)
    settings = classifier._training_settings(classes)
    settings.update(folds=folds, repeats=repeats, baselines=baselines)
    return evaluation_report(*_core.evaluate(data, settings))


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
