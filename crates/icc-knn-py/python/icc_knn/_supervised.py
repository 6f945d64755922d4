"""What every estimator that learns from `y` does, be that classes or amounts."""

import json
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _frames, _inputs
from ._base import Estimator
from ._report import Report

_FLAGS = np.dtype([("ambiguous", bool), ("unfamiliar", bool), ("incomplete", bool)])


class Supervised(Estimator):
    """Answers rows, and says why."""

    _takes_sparse = True
    _has_amounts = False

    def predict_flags(self, X: Any) -> NDArray[np.void]:
        """Reasons to doubt each row's answer, as a record array of truth values.

        `ambiguous` is a close call between classes, `unfamiliar` a row unlike the training rows,
        and `incomplete` a row with a new category, or with a blank where training had hardly any.
        """
        return self._fitted().flags(self._rows(X), self.n_jobs).view(_FLAGS)

    def evaluate(self, X: Any, y: Any, *, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Report:
        """Judges this model on labelled rows, as `icc-knn evaluate --model` does.

        Nothing is fitted. Rows of a class that the model does not know count as wrong. Rows with
        the same value in `groups` are not taken for independent in the intervals. With `time`, as
        in `fit`, the report also has the figures of each period.
        """
        model, X = self._fitted(), _frames.opened(X)
        _, data = _inputs.labelled(self._rows(X), y, self._has_amounts, sample_weight, groups)
        is_column = isinstance(time, str | int)
        data.times = _inputs.times(time, _inputs.features(X, True) if is_column else data.features)
        return evaluation_report(*_core.evaluate_model(model, data, self.n_jobs))

    def effect(self, column: str | int) -> dict[str, Any]:
        """How the answers follow one column, given by name or position (partial dependence).

        `values` are its quantiles or commonest categories, and last `None` for a blank. For each,
        `memberships` has the classes' means if every row had that value, or `amounts` the mean
        prediction, and `shares` the part of the training rows there. `parts` has the same for a
        text's strongest `words`, or for a date's `trend`, `time_of_day`, `weekday` and
        `time_of_year`, where the model uses them.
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
        }

    def _explanations(self, X: Any) -> list[dict[str, Any]]:
        explanations = json.loads(self._fitted().explain(self._rows(X), self.n_jobs))
        for vote in (vote for why in explanations for vote in why["prototypes"]):
            vote["index"] = vote["id"] and vote["id"] - 1
        return list(explanations)

    def _shapley_values(self, X: Any, outputs: int) -> NDArray[np.float64]:
        model, X = self._fitted(), _frames.opened(X)
        used = model.shapley_values(self._rows(X), self.n_jobs)
        places, columns = self._feature_places(X)
        used = used.reshape(-1, len(places), outputs)
        values = np.zeros((len(used), columns, outputs))
        values[:, places] = used
        return values


def evaluation_report(page: str, summary: str) -> Report:
    """Raises the evaluation's warnings where its caller was called."""
    report = Report(page, json.loads(summary))
    for warning in report.summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return report
