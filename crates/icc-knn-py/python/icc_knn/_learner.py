"""What the classifier and the regressor share: one learner, and its cross-validation."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import TransformerMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, TransformerTags

from . import _core, _frames, _inputs
from ._base_clusterer import distance_names
from ._report import Report
from ._supervised import Supervised, evaluation_report

if TYPE_CHECKING:
    from typing_extensions import Self


class Learner(TransformerMixin, Supervised):
    """Learns curves, points and prototypes."""

    text_features: Sequence[str | int] | None
    monotonic_cst: Any
    cv: Any
    pca: int | float | None
    summary_: dict[str, Any] | None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Trains on an array, a sparse matrix or a frame, every column of which is a feature.

        Rows with the same value in `groups`, such as a patient's, are held out together. `time` is
        a column's name, or a date or number for each row. With it, held-out rows are later than
        those that they are judged by.
        """
        return self._train(X, y, sample_weight, None, groups, time)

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
        """A page about the model. Given labelled rows, a classifier's map shows some of them."""
        model, data = self._fitted(), None
        if X is not None:
            _, data = _inputs.labelled(self._rows(X), y, self._has_amounts)
        settings = {"n_jobs": self.n_jobs}
        page = _core.training_report(model, json.dumps(self.summary_), data, settings)
        return Report(page, self.summary_ or self.inspect())

    def _train(
        self, X: Any, y: Any, sample_weight: Any, others: object, groups: Any, time: Any
    ) -> Self:
        classes, data = self._labelled(
            X, opened := _frames.opened(X), y, sample_weight, groups, time, self.cv
        )
        if self._has_amounts and np.asarray(y).size == 1:
            raise ValueError("y has only one sample; a model needs at least two different amounts")
        model, summary = _core.train(data, self._training_settings(classes, data), others)
        self._adopt_trained(model, _inputs.column_names(opened), classes)
        self.summary_ = json.loads(summary)
        for warning in json.loads(summary)["warnings"]:
            warnings.warn(warning, stacklevel=3)
        return self

    def _labelled(
        self, X: Any, opened: Any, y: Any, sample_weight: Any, groups: Any, time: Any, cv: Any
    ) -> tuple[NDArray[Any], _inputs.Labelled]:
        rows, texts = _inputs.features(opened, sparse=True), self.text_features
        classes, data = _inputs.labelled(rows, y, self._has_amounts, sample_weight, groups)
        texts = [texts] if isinstance(texts, str) else [] if texts is None else texts
        data.texts = [_inputs.place("text_features", column, rows) for column in texts]
        data.times = _inputs.times(time, rows)
        if cv is not None:
            if time is not None:
                raise ValueError("give time or cv, not both")
            labels = data.labels[0] if isinstance(data.labels, tuple) else data.labels
            given = X if hasattr(X, "shape") else labels
            splits = check_cv(cv, labels, classifier=not self._has_amounts).split(
                given, labels, groups
            )
            every = np.arange(len(labels))
            data.splits = [(every[train].tolist(), every[test].tolist()) for train, test in splits]
        return classes, data

    def _training_settings(self, classes: NDArray[Any], data: _inputs.Labelled) -> dict[str, Any]:
        directions = _inputs.directions(self.monotonic_cst, data.features)
        return self._settings() | directions | {"pca": None if self.pca is None else str(self.pca)}

    def _adopt_trained(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> dict[str, Any]:
        """Becomes fitted, and returns the model's facts."""
        self._adopt(model, names)
        facts: dict[str, Any] = json.loads(model.facts())
        self.prototypes_ = self._prototypes(len(facts["prototype_shares"]))
        self.prototype_shares_ = np.array(facts["prototype_shares"])
        self.feature_importances_ = np.array(self._per_input(facts["importance"], 0.0))
        self.k_: int = facts["k"]
        self.m_: float = facts["m"]
        self.summary_ = None
        return facts

    def _prototypes(self, count: int) -> Any:
        cells = self._model.sparse_centres()
        if cells is None:
            return self._centres()
        rows, columns, values = np.reshape(cells, (-1, 3)).T
        places = rows.astype(np.intp), columns.astype(np.intp)
        return csr_array((values, places), shape=(count, self.n_features_in_))


def evaluate(
    classifier: Learner,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    by: Any = None,
    cv: Any = None,
    folds: int | None = None,
    repeats: int = 1,
    baselines: bool = True,
) -> Report:
    """Cross-validates the settings of a classifier or a regressor, as `icc-knn evaluate` does.

    The report has the accuracy, the confusion matrix and the calibration, or the errors and the
    coverage of an amount. Simpler `baselines` run on the same stratified folds, five by default.
    Rows with the same value in `groups` share a fold. With `time`, as in `fit`, each of so many
    periods is judged by the rows before it. `cv` gives the splits, and is the estimator's own by
    default. `by` is a column of `X`, or a value for each row, for whose groups the figures are also
    given. To judge a fitted model on test rows, call its own `evaluate`.
    """
    if not isinstance(classifier, Learner):
        raise TypeError(
            "evaluate takes an ICCKNNClassifier or ICCKNNRegressor; use cross_validate for others"
        )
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
    settings, data.by = classifier._training_settings(classes, data), _inputs.subgroups(by, X)
    settings.update(folds=folds, repeats=repeats, baselines=baselines)
    return evaluation_report(*_core.evaluate(data, settings))
