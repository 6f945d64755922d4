"""From a model file to a fitted estimator."""

import json
from os import PathLike
from typing import Any

import numpy as np

from . import _clusterers, _core, _inputs, _labels
from ._base_clusterer import Clusterer
from ._classifiers import ICCKNNClassifier
from ._regressor import ICCKNNRegressor

_CLUSTERERS = {
    member._method: member
    for member in vars(_clusterers).values()
    if isinstance(member, type) and hasattr(member, "_method")
}


def load(path: str | PathLike[str]) -> Any:
    """Reads a file from `save`, `icc-knn train` or `icc-knn cluster --save`.

    The result is a fitted `ICCKNNClassifier`, `ICCKNNRegressor` or clusterer. Unlike a pickle, the
    file holds no code and outlasts upgrades. Labels keep their type and order. Parameters that only
    steered the fit come back as their defaults, but directions and a threshold are kept.
    """
    model = _core.Model.load(path)
    facts, inputs = json.loads(model.facts()), model.inputs()
    names = None if inputs == _inputs.positional_names(len(inputs)) else inputs
    signs = {
        model.features()[at]: 1 if way == "increasing" else -1
        for at, way in facts.get("directions", [])
    }
    if not model.classes():
        regressor = ICCKNNRegressor(facts["preset"], monotonic_cst=signs or None)
        regressor._adopt_trained(model, names, np.empty(0))
        return regressor
    if "method" not in facts:
        classifier = ICCKNNClassifier(facts["preset"], monotonic_cst=signs or None)
        if facts["positive"] is not None and (signs or facts["preset"] == "scorecard"):
            classifier.positive = _labels.of_model(model).tolist()[facts["positive"]]
        classifier._adopt_trained(model, names, np.sort(_labels.of_model(model)))
        classifier.threshold = classifier.threshold_ and dict(classifier.threshold_)
        return classifier
    clusterer: Clusterer = _CLUSTERERS[facts["method"]](len(model.classes()))
    clusterer.set_params(**{name: facts[name] for name in ("scale", "m", "linkage") if facts[name]})
    clusterer._adopt(model, names)
    return clusterer
