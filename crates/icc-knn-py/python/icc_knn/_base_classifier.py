"""How both classifiers answer."""

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _labels
from ._supervised import Supervised


class Classifier(ClassifierMixin, Supervised):
    """A fuzzy k-NN vote among labelled points."""

    classes_: NDArray[Any]
    # The label of each of the model's classes, and its place in `classes_` if that differs.
    _labels: NDArray[Any]
    _places: NDArray[np.intp] | None

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of largest membership for each row, unless a threshold decides."""
        winners = self._fitted().labels(self._rows(X), self.n_jobs)
        return self._labels.take(winners)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Memberships of shape (n_samples, n_classes), in the order of `classes_`."""
        return self._per_class(self._fitted().memberships(self._rows(X), self.n_jobs))

    def explain(
        self, X: Any, *, for_class: Any = None, background: Any = None
    ) -> list[dict[str, Any]]:
        """Why each row gets its answer.

        Each dict has the `prediction`, the `runner_up` and the eight strongest `prototypes` in the
        vote. A prototype has its `class`, its `share` of the vote, its `distance`, its `index` from
        0, and the `id` from 1 that reports show. The other voters follow, added up by class, with
        `None` for the last three.

        `columns` has each feature's `value` and its `contribution`, the largest first. These are
        Shapley values: with `base` they add up to the membership in the predicted class. A model
        of sparse rows leaves out the zeros of the columns that are mostly empty. A text or a date
        also has `terms`: what of its contribution is owed to each `word` or `part`. In a scorecard,
        each column has its `points`. `reasons` says the same in words.

        With `for_class`, every row's membership in that class is explained. With `background`, the
        contributions are measured against those rows, such as approved applicants.
        """
        explanations = self._explanations(X, for_class, background)
        label = dict(zip(self._model.classes(), self._labels.tolist(), strict=True)).get
        for why in explanations:
            why.update(prediction=label(why["prediction"]), runner_up=label(why["runner_up"]))
            why["for"] = label(why.get("for", ""))
            for vote in why["prototypes"]:
                vote["class"] = label(vote["class"])
        return explanations

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Shapley values of shape (n_samples, n_columns, n_classes), as SHAP's plots take them.

        The columns are those of `X`, in its order, with zeros for any that the model does not use.
        Over them, the values add up to `predict_proba(X) - expected_value_`.
        """
        return self._per_class(self._shapley_values(X, len(self._fitted().classes())))

    @property
    def expected_value_(self) -> NDArray[np.float64]:
        """Each class's mean membership before anything is known of a row."""
        return self._per_class(np.array(self._fitted().shapley_base()))

    def _effect(self, points: list[dict[str, Any]]) -> dict[str, Any]:
        memberships = self._per_class(np.array([point["memberships"] for point in points]))
        return super()._effect(points) | {"memberships": memberships}

    def export(self, path: str | PathLike[str]) -> None:
        """Writes the model as ONNX, or a scorecard as `.sql` or `.csv`, as `icc-knn export` does.

        The graph has one input per feature, and the outputs `label` and `probabilities`. Its
        metadata lists the `classes`, as text, in the order of the probabilities. A text's input
        takes what `icc_knn.split_words` gives.
        """
        self._fitted().export(path, 0.9)

    def _class_name(self, label: Any) -> str | None:
        names = dict(zip(self._labels.tolist(), self._model.classes(), strict=True))
        return names.get(label, super()._class_name(label))

    def _per_class(self, values: NDArray[Any]) -> NDArray[Any]:
        """Brings the last axis from the model's order of classes to that of `classes_`."""
        if self._places is None:
            return values
        reordered = np.zeros((*values.shape[:-1], len(self.classes_)), values.dtype)
        reordered[..., self._places] = values
        return reordered

    def _adopt_classes(self, classes: NDArray[Any]) -> None:
        """The model lacks classes whose rows were all skipped, and may order them otherwise."""
        place = {name: place for place, name in enumerate(_labels.names(classes))}
        places = np.array([place[name] for name in _labels.names(_labels.of_model(self._model))])
        self.classes_, self._labels = classes, classes[places]
        self._places = None if np.array_equal(places, range(len(classes))) else places
