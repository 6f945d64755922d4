"""Fitting on worker processes."""

import pickle

import dask.array as da
import dask.dataframe as dd
import icc_knn
import icc_knn.dask
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss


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


def shops(seed, rows):
    """Each of 1,500 postcodes has its own effect, which a small sample cannot show."""
    random = np.random.default_rng(seed)
    x, postcode = random.normal(size=(2, rows)), random.integers(1500, size=rows)
    logit = x[0] * x[1] + np.random.default_rng(0).normal(0, 1.5, 1500)[postcode]
    labels = np.where(random.random(rows) < 1 / (1 + np.exp(-logit)), "yes", "no")
    frame = pd.DataFrame({"a": x[0], "b": x[1], "postcode": postcode, "same": 1.0})
    frame["plan"] = random.choice(np.array(["flat", " Flat", "metered", "NA", None]), rows)
    frame["price"] = random.choice(np.array(["1.5", "2", "3.25", "?"]), rows)
    frame.loc[::17, "a"] = np.nan
    return frame, pd.Series(labels)


def fit_shops(X, y, **settings):
    """Each partition lists its own categories, as after reading files."""
    frame = dd.from_pandas(X.assign(label=y), npartitions=4).astype({"postcode": "category"})
    model = icc_knn.dask.ICCKNNClassifier(**settings)
    return model.fit(frame.drop(columns="label"), frame["label"], max_rows=3000)


def shops_loss(model):
    X, y = shops(2, 10_000)
    return log_loss(y, model.predict_proba(X.astype({"postcode": "category"})))


@pytest.fixture(scope="module")
def spread_shops(client):
    return fit_shops(*shops(1, 60_000))


def test_the_classifier_learns_from_all_rows_of_a_frame(spread_shops):
    X, y = shops(1, 60_000)
    declared, summary = X.astype({"postcode": "category"}), spread_shops.summary_
    assert shops_loss(spread_shops) < 0.9 * shops_loss(
        icc_knn.ICCKNNClassifier().fit(declared[:3000], y[:3000])
    )
    assert shops_loss(spread_shops) < 1.02 * shops_loss(icc_knn.ICCKNNClassifier().fit(declared, y))
    assert (summary["rows"], summary["all_rows"]["helped"]) == (60_000, True)
    assert summary["categorical"] == ["postcode", "plan"]
    assert min(spread_shops.bytes_per_round_) > 2 * 1500 * 16 * 4
    # The sample lacks an eighth of the postcodes, yet none is new to the model.
    known = declared.assign(a=0.0, plan="flat", price="2")
    assert not spread_shops.predict_flags(known)["incomplete"].any()


def test_a_frame_gets_lazy_answers(spread_shops):
    X, y = shops(3, 500)
    frame = dd.from_pandas(X, npartitions=3)
    assert_array_equal(spread_shops.predict_proba(frame).compute(), spread_shops.predict_proba(X))
    assert spread_shops.score(frame, dd.from_pandas(y)) == (spread_shops.predict(X) == y).mean()


def test_partitions_of_one_class_each_do_as_well(spread_shops):
    X, y = shops(1, 60_000)
    order = np.argsort(y.to_numpy(), kind="stable")
    by_class = fit_shops(X.iloc[order].reset_index(drop=True), y.to_numpy()[order])
    assert shops_loss(by_class) < 1.02 * shops_loss(spread_shops)


def test_held_out_rows_are_not_learnt_from(client):
    """Labels are noise, and a row has nearly a category to itself by which it could be recalled."""
    random = np.random.default_rng(0)
    postcodes = np.where(np.arange(12_000) % 5, np.arange(12_000), 0)
    X = pd.DataFrame({"postcode": postcodes, "x": random.normal(size=12_000)})
    summary = fit_shops(X, random.integers(2, size=12_000)).summary_
    assert summary["categorical"] == ["postcode"]
    assert summary["all_rows"]["log_loss"] > 0.68


def test_copies_of_held_out_rows_are_not_learnt_from(client):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(40, size=(1500, 4)), columns=["postcode", *"abc"])
    X, y = X.astype(dict.fromkeys("abc", "category")), random.integers(2, size=1500)
    again = random.permutation(np.arange(30_000) % 1500)
    summary = fit_shops(X.take(again).reset_index(drop=True), y[again]).summary_
    assert summary["held_out"]["accuracy"] < 0.6
    assert summary["all_rows"]["log_loss"] > 0.68


@pytest.fixture(params=["merge", "shuffle"])
def reordered(request):
    """A frame whose rows Dask orders anew in each computation, unless a cluster does the work."""
    x = np.random.default_rng(0).normal(size=6000)
    frame = dd.from_pandas(pd.DataFrame({"key": np.arange(6000), "x": x, "w": 1 + (x > 1)}), 12)
    labels = dd.from_pandas(pd.DataFrame({"key": np.arange(6000), "y": x > 0})[::-1], 7, sort=False)
    with icc_knn.dask.dask.config.set(scheduler="threads", dataframe__shuffle__method="disk"):
        if request.param == "merge":
            yield frame.merge(labels, on="key")
        else:
            yield frame.assign(y=frame["x"] > 0).shuffle("key")


def test_each_row_keeps_its_label_after_a_merge_or_a_shuffle(reordered):
    X, y = reordered[["x"]], reordered["y"]
    first, second = (icc_knn.dask.ICCKNNClassifier().fit(X, y, max_rows=1000) for _ in range(2))
    assert first.summary_["held_out"]["accuracy"] > 0.97
    assert min(first.score(X, y), first.score(X, y, reordered["w"])) > 0.97
    assert pickle.dumps(first._model) == pickle.dumps(second._model)


def test_labels_that_cannot_follow_such_rows_are_refused(reordered):
    X, y = reordered[["x"]].to_dask_array(lengths=True), reordered["y"].to_dask_array(lengths=True)
    with pytest.raises(ValueError, match="columns of one Dask frame"):
        icc_knn.dask.ICCKNNClassifier().fit(X, y)


def test_the_paper_preset_learns_from_the_sample(client):
    model = fit_shops(*shops(1, 12_000), preset="paper")
    assert (model.summary_["all_rows"], model.bytes_per_round_) == (None, [])


def test_labels_must_match_the_rows(client):
    X, y = shops(1, 100)
    with pytest.raises(ValueError, match="X has 100 rows"):
        icc_knn.dask.ICCKNNClassifier().fit(dd.from_pandas(X, 2), dd.from_pandas(y[:90], 2))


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


def test_the_model_is_the_same_without_a_cluster(spread_shops):
    with icc_knn.dask.dask.config.set(scheduler="synchronous"):
        alone = fit_shops(*shops(1, 60_000), n_jobs=1)
    assert pickle.dumps(alone._model) == pickle.dumps(spread_shops._model)


@pytest.fixture
def stopped_worker(client, monkeypatch):
    """Stops a worker in the third pass over the blocks that are held."""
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

    client.cluster.scale(len(client.cluster.workers) + 2 - len(client.nthreads()))
    client.wait_for_workers(2)
    monkeypatch.setattr(icc_knn.dask.dask, "persist", remember)
    monkeypatch.setattr(icc_knn.dask.dask, "compute", stop_a_worker_in_the_third_pass)
    before = set(client.nthreads())
    yield
    assert len(passes) > 3
    assert before - set(client.nthreads())


def test_the_classifier_survives_the_loss_of_a_worker(spread_shops, stopped_worker):
    survivor = fit_shops(*shops(1, 60_000))
    assert pickle.dumps(survivor._model) == pickle.dumps(spread_shops._model)


def test_fcm_survives_the_loss_of_a_worker(rows, stopped_worker):
    settings = {"n_clusters": 4, "m": 2, "init": rows[:4]}
    spread = icc_knn.dask.FuzzyCMeans(**settings).fit(da.from_array(rows, chunks=(4000, -1)))
    local = icc_knn.FuzzyCMeans(**settings).fit(rows)
    assert_allclose(spread.cluster_centers_, local.cluster_centers_, rtol=0, atol=1e-5)


def test_the_example_in_the_docs_runs(root, python):
    page = (root / "docs/large-data.md").read_text("utf-8")
    outcome = python("-c", page.split("```python\n")[1].split("```")[0])
    assert outcome.returncode == 0, outcome.stderr
