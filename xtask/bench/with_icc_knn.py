"""What is measured of our Python package alone."""

import numpy as np
from classifiers import OURS, fitted, hits
from icc_knn import FuzzyCMeans, ICCKNNClassifier
from tables import Split, load, splits
from timing import Array, best_time

BINS = 10
ROWS_FOR_RECALL = 50


def fcm(path: str, clusters: int) -> float:
    """Time a whole FCM fit."""
    points = np.load(path)
    return best_time(lambda: FuzzyCMeans(clusters, m=2.0).fit(points))


def train(path: str) -> float:
    """Time training on all rows."""
    features, labels = load(path)
    return best_time(lambda: ICCKNNClassifier().fit(features, labels))


def prototypes(path: str) -> tuple[int, float]:
    """Count the first fold's prototypes, and their share of its training rows."""
    split = splits(path)[0]
    count = len(fitted(split, OURS).model.prototypes_)
    return count, count / len(split.train)


def unfamiliar(model: ICCKNNClassifier, rows: Array) -> Array:
    """Tell which rows are flagged."""
    return np.asarray(model.predict_flags(rows)["unfamiliar"])


def withheld_caught(split: Split) -> float | None:
    """Train without the class of median size, and give the share of its rows that are flagged."""
    sizes = np.bincount(split.train_labels)
    if np.count_nonzero(sizes) <= 2:
        return None
    known = split.train_labels != np.argsort(sizes, kind="stable")[len(sizes) // 2]
    model = ICCKNNClassifier().fit(split.train[known], split.train_labels[known])
    return float(unfamiliar(model, split.train[~known]).mean())


def trust(path: str) -> dict[str, float | None]:
    """Measure calibration, flags and recall over all folds."""
    models = {split: fitted(split, OURS).model for split in splits(path)}
    labels = np.concatenate([split.test_labels for split in models])
    right = np.concatenate([hits(split, OURS) for split in models])
    flagged = np.concatenate([unfamiliar(model, split.test) for split, model in models.items()])
    confidence = np.concatenate(
        [model.predict_proba(split.test).max(axis=1) for split, model in models.items()]
    )
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    common = np.flatnonzero(np.bincount(load(path)[1]) >= ROWS_FOR_RECALL)
    return {
        "calibration_error": np.abs(np.bincount(bins, right - confidence)).sum() / len(right),
        "unfamiliar": flagged.mean(),
        "withheld_caught": withheld_caught(splits(path)[0]),
        "lowest_recall": min((right[labels == label].mean() for label in common), default=None),
    }
