"""What every estimator that learns from `y` does, be that classes or amounts."""

import json
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _frames, _inputs
from ._base import Estimator
from ._report import Picture, Report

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

    def evaluate(
        self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        by: Any = None,
    ) -> Report:
        """Judges this model on labelled rows, as `icc-knn evaluate --model` does.

        Nothing is fitted. Rows of a class that the model does not know count as wrong. Rows with
        the same value in `groups` are not taken for independent in the intervals. With `time`, as
        in `fit`, the report also has the figures of each period. With `by`, a column of `X` or a
        value for each row, it has those of each group, and the gaps that chance does not explain.
        """
        model, groups_by, X = self._fitted(), _inputs.subgroups(by, X), _frames.opened(X)
        _, data = _inputs.labelled(self._rows(X), y, self._has_amounts, sample_weight, groups)
        is_column = isinstance(time, str | int)
        data.times = _inputs.times(time, _inputs.features(X, True) if is_column else data.features)
        data.by, positive = groups_by, self._class_name(getattr(self, "positive", None))
        return evaluation_report(*_core.evaluate_model(model, data, positive, self.n_jobs))

    @property
    def feature_influences_(self) -> NDArray[np.float64]:
        """Each column's share of the mean absolute Shapley value. Only an unused one has none."""
        return np.array(self._per_input(self._fitted().influence(), 0.0))

    def plot_importance(self) -> Picture:
        """A picture of the importance and the influence of the leading columns."""
        return Picture(self._fitted().importance_svg())

    def plot_effects(self, *columns: str | int) -> Picture:
        """A picture of the effects of some columns, by default the six most important."""
        model = self._fitted()
        return Picture(
            model.effects_svg([it if isinstance(it, str) else model.inputs()[it] for it in columns])
        )

    def plot_explanation(
        self, X: Any, row: int = 0, *, for_class: Any = None, background: Any = None
    ) -> Picture:
        """A picture of what `explain` says of one row of `X`, counted from 0."""
        return Picture(self._explained(X, for_class, background, row))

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

    def _class_name(self, label: Any) -> str | None:
        """A label as the model spells it."""
        return None if label is None else str(label)

    def _explained(self, X: Any, label: Any, background: Any, row: int | None) -> str:
        model = self._fitted()
        how = self._class_name(label), None if background is None else self._rows(background)
        return model.explain(self._rows(X), *how, row, self.n_jobs)

    def _explanations(self, X: Any, label: Any, background: Any) -> list[dict[str, Any]]:
        found = json.loads(self._explained(X, label, background, None))
        explanations = [why | {"reasons": reasons} for why, reasons in found]
        for vote in (vote for why in explanations for vote in why["prototypes"]):
            vote["index"] = vote["id"] and vote["id"] - 1
        return explanations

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
