"""Our classifier and its four peers, measured in the same way."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tables import Split, fashion_split, splits
from timing import BUDGET, Array, best_time, once

OURS = "icc-knn"


@dataclass
class Fitted:
    """A trained model, and the test rows as it takes them."""

    model: Any
    seconds: float
    test: Array


def untrained(name: str) -> Any:
    """Make a classifier."""
    if name == OURS:
        # The package is built only once a section needs it.
        from icc_knn import ICCKNNClassifier

        return ICCKNNClassifier()
    neighbours = KNeighborsClassifier(weights="distance", n_jobs=-1)
    return {
        "k-NN": GridSearchCV(neighbours, {"n_neighbors": [1, 3, 5, 9, 15]}, cv=3),
        "SVC": SVC(C=10),
        "forest": RandomForestClassifier(100, n_jobs=-1, random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }[name]


@cache
def fitted(split: Split, name: str) -> Fitted:
    """Train once for all sections."""
    train, test = split.train, split.test
    if name != OURS:
        scaler = StandardScaler().fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
    model = untrained(name)
    seconds = once(lambda: model.fit(train, split.train_labels))
    return Fitted(getattr(model, "best_estimator_", model), seconds, test)


def training(path: str, name: str) -> float:
    """Time training on the first fold."""
    split = splits(path)[0]
    first = fitted(split, name).seconds
    if first > 4 * BUDGET:
        return first
    return min(first, once(lambda: untrained(name).fit(split.train, split.train_labels)))


def predicting(fit: Fitted, rows: Array) -> float:
    """Time prediction on one thread or all, whichever is faster."""
    jobs = [1, -1] if fit.model.get_params().get("n_jobs") == -1 else [None]
    seconds = []
    for threads in jobs:
        if threads:
            fit.model.set_params(n_jobs=threads)
        seconds.append(best_time(lambda: fit.model.predict(rows), BUDGET / 5))
    return min(seconds)


def batch(path: str, name: str) -> float:
    """Time prediction of all test rows, per row."""
    fit = fitted(splits(path)[0], name)
    return predicting(fit, fit.test) / len(fit.test)


def one_row(path: str, name: str) -> float:
    """Time prediction of one row."""
    fit = fitted(splits(path)[0], name)
    return predicting(fit, fit.test[:1])


def hits(split: Split, name: str) -> Array:
    """Tell which test rows are answered rightly."""
    fit = fitted(split, name)
    return np.asarray(fit.model.predict(fit.test) == split.test_labels)


def accuracy(path: str, name: str) -> float:
    """Score all folds."""
    return float(np.concatenate([hits(split, name) for split in splits(path)]).mean())


def fashion(folder: str, rows: int, name: str) -> tuple[float, float]:
    """Time training on Fashion-MNIST, and score it."""
    split = fashion_split(folder, rows)
    model = untrained(name)
    seconds = once(lambda: model.fit(split.train, split.train_labels))
    return seconds, float(model.score(split.test, split.test_labels))
