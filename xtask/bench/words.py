"""Sparse rows of words, learnt by us and by logistic regression, each in a process of its own."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

TEST_ROWS = 20_000
USUAL_LENGTH = 110
"""The median number of words in a text."""


def texts(rows: int, words: int, classes: int) -> tuple[Any, NDArray[np.int64]]:
    """Count words of Zipfian frequencies, a twentieth of which each class uses more or less."""
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows)
    lengths = random.lognormal(np.log(USUAL_LENGTH), 0.5, rows).astype(int)
    owners = np.repeat(np.arange(rows), lengths)
    drawn = np.empty(len(owners), int)
    for label in range(classes):
        leanings = random.normal(size=words) * (random.random(words) < 0.05)
        chances, own = np.exp(leanings) / (np.arange(words) + 5), labels[owners] == label
        drawn[own] = random.choice(words, own.sum(), p=chances / chances.sum())
    return sparse.csr_matrix((np.ones(len(owners)), (owners, drawn)), (rows, words)), labels


def measure(learner: str, rows: int, words: int, classes: int, weighting: str) -> Any:
    """Train on `counts` or on `tf-idf`, and score on new rows."""
    X, y = texts(rows + TEST_ROWS, words, classes)
    if weighting == "tf-idf":
        X = TfidfTransformer().fit_transform(X)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sparse.save_npz(folder / "train.npz", X[:rows], compressed=False)
        sparse.save_npz(folder / "test.npz", X[rows:], compressed=False)
        np.save(folder / "labels.npy", y)
        return json.loads(subprocess.check_output([sys.executable, __file__, learner, name]))


def learn(learner: str, folder: Path) -> dict[str, float]:
    """Train in this process. Its peak memory includes Python, scikit-learn and the rows."""
    X, test = (sparse.load_npz(folder / name) for name in ("train.npz", "test.npz"))
    y, truth = np.split(np.load(folder / "labels.npy"), [X.shape[0]])
    model: Any = LogisticRegression(max_iter=1000)
    if learner == "icc-knn":
        import icc_knn

        model = icc_knn.ICCKNNClassifier()
    start = process_time()
    model.fit(X, y)
    fitted = process_time()
    accuracy = model.score(test, truth)
    predicting = process_time() - fitted
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return {
        "accuracy": accuracy,
        "training": fitted - start,
        "predicting": predicting,
        "megabytes": int(kibibytes) * 1024 / 1e6,
    }


if __name__ == "__main__":
    print(json.dumps(learn(sys.argv[1], Path(sys.argv[2]))))
