"""How both classifiers answer."""

import json
import warnings
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _core, _frames, _inputs, _labels
from ._base import Estimator
from ._report import Report

_FLAGS = np.dtype([("ambiguous", bool), ("unfamiliar", bool), ("incomplete", bool)])


class Classifier(ClassifierMixin, Estimator):
    """A fuzzy k-NN vote among labelled points."""

    classes_: NDArray[Any]
    # The label of each of the model's classes, and its place in `classes_` if that differs.
    _labels: NDArray[Any]
    _places: NDArray[np.intp] | None
    _takes_sparse = True

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of largest membership for each row, unless a threshold decides."""
        winners = self._fitted().labels(self._rows(X), self.n_jobs)
        return self._labels.take(winners)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Memberships of shape (n_samples, n_classes), in the order of `classes_`."""
        return self._per_class(self._fitted().memberships(self._rows(X), self.n_jobs))

    def predict_flags(self, X: Any) -> NDArray[np.void]:
        """Reasons to doubt each row's answer, as a record array of truth values.

        `ambiguous` is a close call between classes, `unfamiliar` a row unlike the training rows,
        and `incomplete` a row with a new category, or with a blank where training had hardly any.
        """
        return self._fitted().flags(self._rows(X), self.n_jobs).view(_FLAGS)

    def explain(self, X: Any) -> list[dict[str, Any]]:
        """Why each row gets its answer.

        Each dict has the `prediction`, the `runner_up` and the eight strongest `prototypes` in the
        vote. A prototype has its `class`, its `share` of the vote, its `distance`, its `index` from
        0, and the `id` from 1 that reports show. The other voters follow, added up by class, with
        `None` for the last three.

        `columns` has each feature's `value` and its `contribution`, the largest first. These are
        Shapley values: with `base` they add up to the membership in the predicted class. A model
        of sparse rows leaves out the zeros of the columns that are mostly empty. A text or a date
        also has `terms`: what of its contribution is owed to each `word` or `part`.
        """
        explanations = json.loads(self._fitted().explain(self._rows(X), self.n_jobs))
        label = dict(zip(self._model.classes(), self._labels.tolist(), strict=True)).get
        for why in explanations:
            why.update(prediction=label(why["prediction"]), runner_up=label(why["runner_up"]))
            for vote in why["prototypes"]:
                vote.update({"class": label(vote["class"]), "index": vote["id"] and vote["id"] - 1})
        return list(explanations)

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Shapley values of shape (n_samples, n_columns, n_classes), as SHAP's plots take them.

        The columns are those of `X`, in its order, with zeros for any that the model does not use.
        Over them, the values add up to `predict_proba(X) - expected_value_`.
        """
        model, X = self._fitted(), _frames.opened(X)
        used = model.shapley_values(self._rows(X), self.n_jobs)
        places, columns = self._feature_places(X)
        used = used.reshape(-1, len(places), len(self._labels))
        values = np.zeros((len(used), columns, len(self._labels)))
        values[:, places] = used
        return self._per_class(values)

    def evaluate(self, X: Any, y: Any, *, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Report:
        """Judges this model on labelled rows, as `icc-knn evaluate --model` does.

        Nothing is fitted. Rows of a class that the model does not know count as wrong. Rows with
        the same value in `groups` are not taken for independent in the intervals. With `time`, as
        in `fit`, the report also has the figures of each period.
        """
        model, X = self._fitted(), _frames.opened(X)
        _, data = _inputs.labelled(self._rows(X), y, sample_weight, groups)
        is_column = isinstance(time, str | int)
        data.times = _inputs.times(time, _inputs.features(X, True) if is_column else data.features)
        return evaluation_report(*_core.evaluate_model(model, data, self.n_jobs))

    @property
    def expected_value_(self) -> NDArray[np.float64]:
        """Each class's mean membership before anything is known of a row."""
        return self._per_class(np.array(self._fitted().shapley_base()))

    def effect(self, column: str | int) -> dict[str, Any]:
        """How the memberships follow one column, given by name or position (partial dependence).

        `values` are its quantiles or commonest categories, and last `None` for a blank. For each,
        `memberships` has the classes' means if every row had that value, and `shares` the part of
        the training rows there. `parts` has the same for a text's strongest `words`, or for a
        date's `trend`, `time_of_day`, `weekday` and `time_of_year`, where the model uses them.
        """
        model = self._fitted()
        name = column if isinstance(column, str) else model.inputs()[column]
        if name not in model.features():
            raise ValueError(f"{name!r} is not among the model's features, {model.features()}")
        at = model.features().index(name)
        effect = self._effect(json.loads(model.effect(at)))
        if parts := json.loads(model.part_effects(at)):
            effect["parts"] = {part["part"]: self._effect(part["effect"]) for part in parts}
        return effect

    def _effect(self, points: list[dict[str, Any]]) -> dict[str, Any]:
        return {
            "values": [point["value"] for point in points],
            "shares": np.array([point["share"] for point in points], float),
            "memberships": self._per_class(np.array([point["memberships"] for point in points])),
        }

    def export(self, path: str | PathLike[str]) -> None:
        """Writes the model as ONNX, as `icc-knn export` does.

        The graph has one input per feature, and the outputs `label` and `probabilities`. Its
        metadata lists the `classes`, as text, in the order of the probabilities. A text's input
        takes what `icc_knn.split_words` gives.
        """
        self._fitted().export(path)

    def _per_class(self, values: NDArray[Any]) -> NDArray[Any]:
        """Brings the last axis from the model's order of classes to that of `classes_`."""
        if self._places is None:
            return values
        reordered = np.zeros((*values.shape[:-1], len(self.classes_)), values.dtype)
        reordered[..., self._places] = values
        return reordered

    def _adopt_classifier(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> None:
        """The model lacks classes whose rows were all skipped, and may order them otherwise."""
        self._adopt(model, names)
        place = {name: place for place, name in enumerate(_labels.names(classes))}
        places = np.array([place[name] for name in _labels.names(_labels.of_model(model))])
        self.classes_, self._labels = classes, classes[places]
        self._places = None if np.array_equal(places, range(len(classes))) else places


def evaluation_report(page: str, summary: str) -> Report:
    """Raises the evaluation's warnings where its caller was called."""
    report = Report(page, json.loads(summary))
    for warning in report.summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return report
