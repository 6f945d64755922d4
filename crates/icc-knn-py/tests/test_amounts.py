"""Amounts: errors beside ridge regression, intervals, explanations, and every way of serving."""

import io
import json
import pickle

import dask.dataframe as dd
import icc_knn
import icc_knn.dask
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import scipy.sparse
from icc_knn import ICCKNNRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error


def houses(seed, rows):
    """Prices whose factors multiply, and which are noisier in the centre."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "area": random.lognormal(4.5, 0.4, rows),
            "age": random.uniform(0, 100, rows),
            "district": random.choice(["centre", "north", "south", "port"], rows),
            "noise": random.normal(size=rows),
        }
    )
    is_central = X.district == "centre"
    mean = 3000 * X.area * np.exp(np.where(is_central, 1, -1) * X.age / 200)
    deviation = np.where(is_central, 0.35, 0.1)
    y = mean * random.lognormal(-(deviation**2) / 2, deviation)
    return X.assign(age=X.age.mask(random.random(rows) < 0.03)), y.rename("price"), mean


@pytest.fixture(scope="module")
def priced():
    return ICCKNNRegressor().fit(*houses(0, 4000)[:2])


def covered(ends, y):
    return (ends[:, 0] <= np.asarray(y)) & (np.asarray(y) <= ends[:, 1])


def test_intervals_hold_and_are_wider_where_errors_are_larger(priced):
    X, y, mean = houses(1, 20_000)
    assert r2_score(mean, priced.predict(X)) > 0.95
    assert priced.predict(X).sum() / y.sum() == pytest.approx(1, abs=0.015)
    for level in (0.5, 0.8, 0.9, 0.99):
        assert covered(priced.predict_interval(X, level), y).mean() == pytest.approx(
            level, abs=0.035
        )
    ends, is_central = priced.predict_interval(X), X.district == "centre"
    widths = (ends[:, 1] - ends[:, 0]) / mean
    assert widths[is_central].mean() > 2 * widths[~is_central].mean()
    assert covered(ends, y)[is_central].mean() > 0.84


@pytest.mark.parametrize(("rows", "seeds"), [(50, 30), (50_000, 1)])
def test_a_noisy_linear_table_is_learnt_as_by_ridge_regression(rows, seeds):
    ratios = []
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        X = random.normal(size=(rows + 2000, 8))
        y = X @ random.normal(size=8) + random.normal(0, 2, len(X))
        ours, ridge = (
            root_mean_squared_error(y[rows:], it.fit(X[:rows], y[:rows]).predict(X[rows:]))
            for it in (ICCKNNRegressor(), RidgeCV(np.logspace(-3, 3, 13)))
        )
        ratios.append(ours / ridge)
    assert np.mean(ratios) < 1.03


def test_counts_are_never_negative_and_add_up():
    random = np.random.default_rng(0)
    X = random.normal(size=(23_000, 4))
    mean = np.exp(X[:, 0] - 2 + 0.5 * np.abs(X[:, 1]))
    y = random.poisson(mean)
    model = ICCKNNRegressor().fit(X[:3000], y[:3000])
    assert model.predict(X[:3000]).sum() / y[:3000].sum() == pytest.approx(1, abs=0.01)
    assert r2_score(mean[3000:], model.predict(X[3000:])) > 0.8
    assert model.predict(X * 100).min() >= 0
    assert model.predict_interval(X * 100, 0.99).min() >= 0
    assert covered(model.predict_interval(X[3000:]), y[3000:]).mean() > 0.88


def test_a_few_wild_values_do_little_harm(priced):
    (X, y, _), (new, _, mean) = houses(0, 4000), houses(1, 4000)
    with pytest.warns(UserWarning, match="price|amount"):
        model = ICCKNNRegressor().fit(X, y.mask(y.index % 1000 == 7, 9e9))
    clean, wild = (root_mean_squared_error(mean, it.predict(new)) for it in (priced, model))
    assert wild < 1.3 * clean


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (-1, 0), (1e-5, 1e9)])
def test_units_do_not_matter(factor, shift):
    (X, y, _), (new, _, mean) = houses(0, 1500), houses(1, 1000)
    model = ICCKNNRegressor().fit(X, y * factor + shift)
    assert r2_score(mean, (model.predict(new) - shift) / factor) > 0.9


def test_weights_count_as_rows():
    X = pd.DataFrame({"kind": ["a", "a", "b", "b"] * 25})
    model = ICCKNNRegressor().fit(X, [10, 20, 30, 50] * 25, sample_weight=[9, 1, 5, 5] * 25)
    np.testing.assert_allclose(model.predict(X[1:3]), [11, 40], rtol=0.05)


def test_contributions_add_up_and_effects_are_mean_predictions(priced):
    X = houses(0, 4000)[0]
    predictions = priced.predict(X[:40])
    total = priced.expected_value_ + priced.shap_values(X[:40]).sum(axis=1)
    np.testing.assert_allclose(total, predictions, rtol=1e-5)
    for why, prediction in zip(priced.explain(X[:40]), predictions, strict=True):
        total = why["base"] + sum(it["contribution"] for it in why["columns"])
        assert total == pytest.approx(prediction, rel=1e-5) == why["prediction"]
    effect = priced.effect("district")
    means = [priced.predict(X.assign(district=it)).mean() for it in effect["values"][:4]]
    np.testing.assert_allclose(effect["amounts"][:4], means, rtol=0.05)
    typical = priced.prototype_amounts_ @ priced.prototype_shares_
    assert typical == pytest.approx(priced.predict(X).mean(), rel=0.01)
    assert priced.feature_importances_.argmin() == 3
    assert priced.drift(X.assign(area=X.area * 10.76)) == ["area"]


@pytest.mark.parametrize("shift", [0, -400_000])
@pytest.mark.parametrize("preset", ["default", "scorecard"])
def test_the_command_a_saved_model_and_onnx_agree(command, preset, shift):
    (X, y, _), new = houses(0, 1200), houses(1, 500)[0]
    new.loc[::7, "district"], new.loc[::9, "area"], new.loc[::11, "age"] = "moon", np.nan, 1e6
    model = ICCKNNRegressor(preset).fit(X, y + shift)
    expected = np.column_stack([model.predict(new), model.predict_interval(new, 0.8)])

    X.assign(price=y + shift).to_csv("train.csv", index=False)
    new.to_csv("new.csv", index=False)
    command("train", "train.csv", "--target", "price", "--preset", preset, "-o", "the.model")
    answers = pd.read_csv(
        io.StringIO(command("predict", "the.model", "new.csv", "--interval", 0.8))
    )
    assert list(answers) == ["prediction", "low", "high", "flag"]
    np.testing.assert_allclose(answers.iloc[:, :3], expected, atol=1)
    for copy in (icc_knn.load("the.model"), pickle.loads(pickle.dumps(model))):
        assert isinstance(copy, ICCKNNRegressor)
        np.testing.assert_allclose(copy.predict(new), expected[:, 0], atol=1)

    model.export("the.onnx", 0.8)
    feed = {name: new[[name]].to_numpy(object if name == "district" else float) for name in new}
    found = onnxruntime.InferenceSession("the.onnx").run(["prediction", "low", "high"], feed)
    np.testing.assert_allclose(np.column_stack(found), expected, atol=1e-4 * y.std(), rtol=1e-4)


def test_evaluation_agrees_with_scikit_learn(priced, command):
    X, y, _ = houses(2, 900)
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    summary, predictions = priced.evaluate(X, y, sample_weight=weights).summary, priced.predict(X)
    scores = {"rmse": root_mean_squared_error, "mae": mean_absolute_error, "r2": r2_score}
    for key, score in scores.items():
        assert summary[key] == pytest.approx(score(y, predictions, sample_weight=weights), rel=1e-5)
    inside = covered(priced.predict_interval(X), y)
    assert summary["coverage"] == pytest.approx(np.average(inside, weights=weights), abs=1e-5)

    X.assign(price=y).to_csv("all.csv", index=False)
    words = "evaluate all.csv --target price --json -o answers.csv --report page.html"
    printed, answers = json.loads(command(*words.split())), pd.read_csv("answers.csv")
    assert printed["rmse"] == pytest.approx(
        root_mean_squared_error(answers.actual, answers.prediction)
    )
    errors = {it["name"]: it["rmse"] for it in printed["baselines"]}
    assert printed["rmse"] < errors["linear"] < errors["mean"] == pytest.approx(y.std(), rel=0.01)
    report = icc_knn.evaluate(ICCKNNRegressor(), X, y)
    assert report.summary["rmse"] == pytest.approx(printed["rmse"], rel=1e-4)
    assert report.html.count("<svg") >= 3


def test_words_dates_and_later_rows():
    random = np.random.default_rng(0)
    sent = pd.date_range("2023-01-01", periods=3000, freq="5h")
    words = random.choice(["urgent", "plain", "small", "boxed", "blue", "spare"], (3000, 5))
    X = pd.DataFrame({"sent": sent, "note": [" ".join(it) for it in words]})
    y = 10 + 5 * (words == "urgent").any(axis=1) + 8 * (sent.weekday > 4) + random.normal(size=3000)
    model = ICCKNNRegressor().fit(X[:2400], y[:2400], time="sent")
    error = root_mean_squared_error(y[2400:], model.predict(X[2400:]))
    assert error < 1.25
    assert model.held_out_rmse_ == pytest.approx(error, rel=0.15)
    low, high = model.predict_interval(X[2400:]).T
    assert np.mean((low <= y[2400:]) & (y[2400:] <= high)) > 0.84
    assert len(model.evaluate(X[2400:], y[2400:], time="sent").summary["periods"]) == 5


def test_groups_keep_the_estimate_honest():
    random = np.random.default_rng(0)
    patients = np.arange(1200) % 200
    X = random.normal(size=(200, 6))[patients] + random.normal(0, 0.02, (1200, 6))
    y = random.normal(size=200)[patients]
    assert ICCKNNRegressor().fit(X, y, groups=patients).held_out_rmse_ > 0.9 * y.std()


def test_sparse_rows():
    random = np.random.default_rng(0)
    X = scipy.sparse.random_array((4000, 1100), density=0.01, format="csr", rng=random)
    y = X @ random.normal(size=1100) + random.normal(0, 0.3, 4000)
    ridge = RidgeCV().fit(X[:3000].toarray(), y[:3000]).score(X[3000:].toarray(), y[3000:])
    assert ICCKNNRegressor().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > ridge - 0.05


def shops(seed, rows):
    """Each of many shops has a level that a small sample cannot learn."""
    random = np.random.default_rng(seed)
    shop, size = random.integers(800, size=rows), random.normal(size=rows)
    sales = np.exp(np.sin(shop) + size / 3) + random.exponential(0.2, rows)
    return pd.DataFrame({"shop": pd.Series(shop).map("s{}".format), "size": size, "sales": sales})


@pytest.mark.parametrize("source", ["file", "dask"])
def test_all_rows_are_learnt_from(command, source):
    known, new = shops(0, 40_000), shops(1, 5000)
    if source == "file":
        known.to_csv("long.csv", index=False)
        command("train", "long.csv", "--target", "sales", "--max-rows", 2000, "-o", "the.model")
        model = icc_knn.load("the.model")
    else:
        rows = dd.from_pandas(known, npartitions=3)
        model = icc_knn.dask.ICCKNNRegressor().fit(rows[["shop", "size"]], rows.sales, 2000)
        lazy = model.predict(dd.from_pandas(new[["shop", "size"]], npartitions=2))
        np.testing.assert_allclose(lazy.compute(), model.predict(new))
    assert model.score(new, new.sales) > 0.9
    assert model.predict(new).mean() == pytest.approx(new.sales.mean(), rel=0.02)
    assert covered(model.predict_interval(new), new.sales).mean() == pytest.approx(0.9, abs=0.04)


def test_threads_do_not_change_the_bytes():
    X, y, _ = houses(0, 1500)
    one, two = (ICCKNNRegressor(n_jobs=it).fit(X, y).predict_interval(X) for it in (1, 2))
    np.testing.assert_array_equal(one, two)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([3.0] * 20, "3 in every row"),
        (["low", "high"] * 10, "only numbers"),
        ([np.inf, *range(19)], "(?i)infinit"),
    ],
)
def test_a_bad_target_is_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        ICCKNNRegressor().fit(np.arange(40.0).reshape(20, 2), y)


@pytest.mark.parametrize("level", [0, 1, 90, np.nan])
def test_a_bad_level_is_refused(priced, level):
    with pytest.raises(ValueError, match="level"):
        priced.predict_interval(houses(0, 3)[0], level)
