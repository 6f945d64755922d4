"""How both classifiers answer."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _core, _labels
from ._base import Estimator

_FLAGS = np.dtype([("ambiguous", bool), ("unfamiliar", bool), ("incomplete", bool)])


class Classifier(ClassifierMixin, Estimator):
    """A fuzzy k-NN vote among labelled points."""

    classes_: NDArray[Any]
    # The label of each of the model's classes, and its place in `classes_` if that differs.
    _labels: NDArray[Any]
    _places: NDArray[np.intp] | None

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of largest membership for each row."""
        winners = self._fitted().labels(self._rows(X), self.n_jobs)
        return self._labels.take(winners)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Memberships of shape (n_samples, n_classes), in the order of `classes_`."""
        memberships = self._fitted().memberships(self._rows(X), self.n_jobs)
        if self._places is None:
            return memberships
        reordered = np.zeros((len(memberships), len(self.classes_)), np.float32)
        reordered[:, self._places] = memberships
        return reordered

    def predict_flags(self, X: Any) -> NDArray[np.void]:
        """Reasons to doubt each row's answer, as a record array of truth values.

        `ambiguous` is a close call between classes, `unfamiliar` a row unlike the training rows,
        and `incomplete` a row with a missing cell or a new category.
        """
        return self._fitted().flags(self._rows(X), self.n_jobs).view(_FLAGS)

    def explain(self, X: Any) -> list[dict[str, Any]]:
        """Why each row gets its answer.

        Each dict has the `prediction`, the `runner_up`, the `prototypes` that voted and the
        `columns` that most favour the prediction. A prototype has its `class`, its `share` of the
        vote, its `distance`, its `index` from 0, and the `id` from 1 that reports show.
        """
        explanations = json.loads(self._fitted().explain(self._rows(X), self.n_jobs))
        label = dict(zip(self._model.classes(), self._labels.tolist(), strict=True)).get
        for why in explanations:
            why.update(prediction=label(why["prediction"]), runner_up=label(why["runner_up"]))
            for vote in why["prototypes"]:
                vote.update({"class": label(vote["class"]), "index": vote["id"] - 1})
        return list(explanations)

    def _adopt_classifier(
        self, model: _core.Model, names: list[str] | None, classes: NDArray[Any]
    ) -> None:
        """The model lacks classes whose rows were all skipped, and may order them otherwise."""
        self._adopt(model, names)
        place = {name: place for place, name in enumerate(_labels.names(classes))}
        places = np.array([place[name] for name in _labels.names(_labels.of_model(model))])
        self.classes_, self._labels = classes, classes[places]
        self._places = None if np.array_equal(places, range(len(classes))) else places
