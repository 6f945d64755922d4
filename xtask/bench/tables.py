"""Labelled data, and its division into training and test rows."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from timing import Array

FOLDS = 5
ONE_FOLD_ABOVE = 3000


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to train on, and rows to answer."""

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array


@cache
def load(path: str) -> tuple[Array, Array]:
    """Read features and class numbers. Categories become indicators, and gaps zeros."""
    frame = pd.read_csv(path)
    features = pd.get_dummies(frame.iloc[:, :-1]).fillna(0).to_numpy(float)
    labels = np.unique(frame.iloc[:, -1].astype(str), return_inverse=True)[1]
    return np.ascontiguousarray(features), labels


def shape(path: str) -> tuple[int, int, int]:
    """Count rows, columns and classes."""
    features, labels = load(path)
    return len(features), features.shape[1], len(np.unique(labels))


def folds(labels: Array) -> list[tuple[Array, Array]]:
    """Give the training and test rows of each stratified fold that is used."""
    every = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels))
    return every[:1] if len(labels) > ONE_FOLD_ABOVE else every


@cache
def splits(path: str) -> list[Split]:
    """Divide a table into stratified folds."""
    x, y = load(path)
    return [Split(x[train], y[train], x[test], y[test]) for train, test in folds(y)]


def fashion_split(folder: str, rows: int) -> Split:
    """Read Fashion-MNIST's first training rows and its test set."""

    def part(name: str, rows: int) -> tuple[Array, Array]:
        images, labels = (
            np.frombuffer(gzip.decompress(Path(folder, file).read_bytes()), np.uint8)
            for file in (f"{name}-images-idx3-ubyte.gz", f"{name}-labels-idx1-ubyte.gz")
        )
        return images[16:].reshape(-1, 28 * 28)[:rows].astype(np.float32), labels[8:][:rows]

    return Split(*part("train", rows), *part("t10k", 10_000))
