"""Fitting on worker processes."""

import pickle

import dask.array as da
import icc_knn
import icc_knn.dask
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def rows(blobs):
    return blobs(4, rows=20_000, columns=5, clusters=4)[0]


@pytest.mark.parametrize(("scale", "m"), [("standard", 2), ("none", 1.4)])
def test_fcm_matches_one_process(client, rows, scale, m):
    settings = {"n_clusters": 4, "m": m, "scale": scale, "init": rows[:4]}
    rows[7], weights = np.nan, np.arange(len(rows)) % 3
    X = da.from_array(rows, chunks=((5000, 0, 1, 14_999), (2, 3)))
    spread = icc_knn.dask.FuzzyCMeans(**settings).fit(X, sample_weight=weights, max_rows=1000)
    local = icc_knn.FuzzyCMeans(**settings).fit(rows, sample_weight=weights)
    assert_allclose(spread.cluster_centers_, local.cluster_centers_, rtol=0, atol=1e-5)
    assert spread.objective_ == pytest.approx(local.objective_, rel=1e-5)
    assert spread.inspect()["sizes"] == local.inspect()["sizes"]
    assert_array_equal(spread.labels_.compute(), local.labels_)
    assert_array_equal(spread.predict_proba(X).compute(), spread.predict_proba(rows))


def test_fcm_finds_its_own_start(client, rows):
    X = da.from_array(rows, chunks=(8000, -1))
    spread = icc_knn.dask.FuzzyCMeans(4).fit(X[X[:, 0] < np.inf], max_rows=500)
    local = icc_knn.FuzzyCMeans(4).fit(rows)
    assert_allclose(spread.cluster_centers_, local.cluster_centers_, rtol=0, atol=1e-3)


def test_a_bad_block_raises_in_the_driver(client, rows):
    rows[15_000, 2] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        icc_knn.dask.FuzzyCMeans().fit(da.from_array(rows, chunks=(8000, -1)))


def test_class_prototypes_come_from_all_rows(client, blobs):
    X, y = blobs(5, rows=9000, columns=3, clusters=2)
    y = np.array(["10", "9"])[y]
    settings = {"preset": "paper", "n_clusters": 1}
    spread = icc_knn.dask.ICCKNNClassifier(**settings)
    spread.fit(da.from_array(X, chunks=(4000, -1)), y, max_rows=60)
    assert spread.summary_["rows"] < 100
    means = [X[y == label].mean(axis=0) for label in spread.prototype_classes_]
    assert_allclose(spread.prototypes_, means, rtol=0, atol=1e-4)


def test_the_classifier_keeps_a_rare_class_and_its_accuracy(client, blobs, tmp_path):
    X, y = blobs(6, rows=24_000, columns=3, clusters=3)
    X[:20], y[:20] = X[:20] * 0.1, 3
    rows, labels = da.from_array(X, chunks=(12_000, -1)), da.from_array(y, chunks=5000)
    spread = icc_knn.dask.ICCKNNClassifier().fit(rows, labels, max_rows=3000)
    assert spread.summary_["class_rows"][3] == 20
    predictions = spread.predict(rows)
    assert isinstance(predictions, da.Array)
    assert_array_equal(predictions.compute(), pickle.loads(pickle.dumps(spread)).predict(X))
    assert_array_equal(predictions[:20].compute(), 3)
    assert spread.score(rows, labels) > icc_knn.ICCKNNClassifier().fit(X, y).score(X, y) - 0.01
    spread.save(tmp_path / "spread.model")
    assert_array_equal(icc_knn.load(tmp_path / "spread.model").predict(X), spread.predict(X))


def test_fcm_survives_the_loss_of_a_worker(client, rows, monkeypatch):
    persist, compute, held, passes = icc_knn.dask.dask.persist, icc_knn.dask.dask.compute, [], []

    def remember(*blocks):
        held.extend(persist(*blocks))
        return held

    def stop_a_worker_in_the_third_pass(*tasks):
        if held:
            passes.append(len(client.nthreads()))
        if len(passes) == 3:
            holders = client.who_has(futures_of(held))
            victim = next(iter(holders.values()))[0]
            # The scheduler forgets it at once, so it hands over none of its blocks.
            client.run_on_scheduler(forget_worker, victim)
        return compute(*tasks)

    async def forget_worker(address, dask_scheduler):
        await dask_scheduler.remove_worker(address, stimulus_id="test")

    monkeypatch.setattr(icc_knn.dask.dask, "persist", remember)
    monkeypatch.setattr(icc_knn.dask.dask, "compute", stop_a_worker_in_the_third_pass)
    settings, before = {"n_clusters": 4, "m": 2, "init": rows[:4]}, set(client.nthreads())
    spread = icc_knn.dask.FuzzyCMeans(**settings).fit(da.from_array(rows, chunks=(4000, -1)))
    assert len(passes) > 3
    assert before - set(client.nthreads())
    local = icc_knn.FuzzyCMeans(**settings).fit(rows)
    assert_allclose(spread.cluster_centers_, local.cluster_centers_, rtol=0, atol=1e-5)
