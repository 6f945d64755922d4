import os
import subprocess
import sys
from pathlib import Path

import icc_knn
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]

# Child processes must import the same package.
os.environ["PYTHONPATH"] = str(Path(icc_knn.__file__).parents[1])


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def iris():
    frame = pd.read_csv(ROOT / "fixtures/iris.csv")
    return np.ascontiguousarray(frame.iloc[:, :4]), frame["class"].to_numpy(object)


@pytest.fixture
def penguins():
    frame = pd.read_csv(ROOT / "fixtures/penguins.csv")
    return frame.drop(columns="species"), frame["species"]


@pytest.fixture
def blobs():
    """Makes overlapping Gaussian clusters of a random shape, and their labels."""

    def make(seed, rows=300, columns=None, clusters=None):
        random = np.random.default_rng(seed)
        columns, clusters = columns or random.integers(2, 20), clusters or random.integers(2, 7)
        labels = np.arange(rows) % clusters
        centres = random.normal(0, 3, (clusters, columns)) + random.normal(0, 100, columns)
        return centres[labels] + random.normal(size=(rows, columns)), labels

    return make


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs `icc-knn` in an empty folder, and gives what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capfd.readouterr()
        status = icc_knn._core.run_command(["icc-knn", *map(str, words)])
        printed, complaint = capfd.readouterr()
        assert status == 0, complaint
        return printed

    return run


@pytest.fixture
def python():
    """Runs another interpreter to its end."""
    return lambda *words: subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, timeout=300
    )
