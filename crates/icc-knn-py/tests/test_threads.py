"""Threads, the interpreter lock, Ctrl-C and forks."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from icc_knn import FuzzyCMeans, ICCKNNClassifier
from numpy.testing import assert_array_equal


def test_n_jobs_never_changes_the_result(blobs):
    X, y = blobs(0, rows=3000, columns=4)
    one, three = (ICCKNNClassifier(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    assert_array_equal(one.predict_proba(X), three.predict_proba(X))


def test_threads_share_a_model(blobs):
    X, y = blobs(0, rows=3000)
    model = ICCKNNClassifier("paper").fit(X[:200], y[:200])
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(model.predict, np.array_split(X, 12)))
    assert_array_equal(np.concatenate(parts), model.predict(X))


@pytest.fixture
def hears_ctrl_c():
    """A shell's background job inherits a SIGINT that is ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("hears_ctrl_c")
def test_ctrl_c_from_another_thread_ends_an_endless_fit(blobs):
    X, _ = blobs(0)
    model = FuzzyCMeans(tol=0, max_iter=10**15)
    # The timer can only run if the fit has released the lock.
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    assert not hasattr(model, "cluster_centers_")
    assert FuzzyCMeans().fit(X).converged_


def centres(X):
    return FuzzyCMeans().fit(X).cluster_centers_


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_makes_its_own_threads(blobs):
    X, _ = blobs(0)
    expected = centres(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(centres, [X]).get(timeout=120), expected)
