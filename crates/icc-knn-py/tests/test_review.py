"""What a reviewer asks for: directions, a scorecard, influence, reasons and figures by group."""

import io
import json
import sqlite3
import xml.etree.ElementTree as ElementTree

import duckdb
import icc_knn
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from icc_knn import ICCKNNClassifier, ICCKNNRegressor
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

JOB = 'job "title"; --\''
JOBS = ["clerk", "O'Neil's", 'say "hi"', "x'); DROP TABLE data; --", "back\\slash", "Été"]


def loans(seed, rows):
    """Risk has a bump in `late` that a direction must forbid, and `age` acts with the job."""
    random = np.random.default_rng(seed)
    job = random.integers(len(JOBS), size=rows)
    X = pd.DataFrame(
        {
            "late": random.integers(0, 12, rows).astype(float),
            "income": random.lognormal(10, 0.7, rows),
            "age": random.uniform(18, 80, rows),
            JOB: np.array(JOBS, object)[job],
            "sex": random.choice(["f", "m"], rows),
        }
    )
    risk = X.late / 4 - 1.5 * X.late.between(6, 8) - np.log(X.income / 22_000) + job / 5
    risk += np.sin(X.age / 10) * np.where(job < 2, 1.5, 0.3) - 2 + random.logistic(size=rows)
    X.loc[random.random(rows) < 0.08, "income"] = np.nan
    X.loc[random.random(rows) < 0.03, JOB] = None
    return X, risk


def strange(X, seed=0):
    """The same rows with blanks, new categories and numbers beyond the range."""
    random, X = np.random.default_rng(seed), X.copy()
    for name, value in [("late", 99), ("late", -5), ("income", 1e12), ("age", -1e4), (JOB, "new")]:
        X.loc[random.random(len(X)) < 0.07, name] = value
    return X.mask((random.random(X.shape) < 0.1) & (X.columns != "sex"))


def fitted(target, X, risk, **settings):
    if target == "two":
        return ICCKNNClassifier(**settings).fit(X, (risk > 0).astype(int))
    if target == "three":
        grades = np.array(["a", "b", "c"])[np.digitize(risk, [-1.5, 0.5])]
        return ICCKNNClassifier(positive="c", **settings).fit(X, grades)
    return ICCKNNRegressor(**settings).fit(X, risk if target == "signed" else np.exp(risk / 3))


def answers(model, X):
    return model.predict(X) if isinstance(model, ICCKNNRegressor) else model.predict_proba(X)[:, -1]


def from_onnx(session, X):
    def column(given):
        cells = X[[given.name]]
        is_text = given.type == "tensor(string)"
        return cells.fillna("").to_numpy(object) if is_text else cells.to_numpy(float)

    first, second, *_ = session.run(None, {it.name: column(it) for it in session.get_inputs()})
    return second[:, -1] if first.dtype == object else first.ravel()


def assert_directions_hold(answer, X):
    random = np.random.default_rng(0)
    ladders = {
        "late": np.sort([-1e9, 1e9, *range(13), *random.uniform(-1, 13, 30)]),
        "income": np.sort([-1e9, 0, 1e15, *random.lognormal(10, 1.5, 40)])[::-1],
    }
    for name, values in ladders.items():
        climbs = np.array([answer(X.assign(**{name: value})) for value in values], float)
        # Single precision rounds the last digit.
        assert np.diff(climbs, axis=0).min() > -2e-6 * np.abs(climbs).max()
        assert np.median(climbs[-1] - climbs[0]) > 0.1


TARGETS = ["two", "three", "signed", "positive"]
DIRECTIONS = {"late": 1, "income": -1}


@pytest.mark.parametrize("preset", ["default", "scorecard"])
@pytest.mark.parametrize("target", TARGETS)
def test_directions_hold_for_every_row(tmp_path, target, preset):
    model = fitted(target, *loans(0, 3000), preset=preset, monotonic_cst=DIRECTIONS)
    model.save(tmp_path / "the.model")
    model.export(tmp_path / "the.onnx")
    loaded, new = icc_knn.load(tmp_path / "the.model"), strange(loans(1, 300)[0])
    session = onnxruntime.InferenceSession(tmp_path / "the.onnx")
    assert_directions_hold(lambda X: answers(loaded, X), new)
    assert_directions_hold(lambda X: from_onnx(session, X), new)
    assert loaded.monotonic_cst == DIRECTIONS
    assert "never falls" in loaded.report().html


def test_without_a_direction_the_bump_is_learnt():
    model = fitted("two", *loans(0, 3000))
    with pytest.raises(AssertionError):
        assert_directions_hold(lambda X: answers(model, X), loans(1, 300)[0])


def test_a_direction_holds_when_its_column_stands_in_for_a_blank():
    random = np.random.default_rng(0)
    late = random.uniform(0, 12, 3000)
    X = pd.DataFrame({"late": late, "twin": late + random.normal(size=3000)})
    model = ICCKNNClassifier(monotonic_cst=[1, 0]).fit(
        X, late + random.logistic(size=3000) > 2 * X.twin - 6
    )
    ladder = pd.DataFrame({"late": np.arange(13.0), "twin": np.nan})
    assert np.diff(answers(model, ladder)).min() > -1e-6


def test_directions_hold_after_rounds_over_a_long_file(command):
    X, risk = loans(0, 30_000)
    X.assign(bad=risk > 0).to_csv("long.csv", index=False)
    words = "train long.csv --label bad --increasing late --decreasing income --max-rows 600"
    assert json.loads(command(*words.split(), "-o", "the.model", "--json"))["all_rows"]["helped"]
    model = icc_knn.load("the.model")
    assert_directions_hold(lambda X: answers(model, X), strange(loans(1, 300)[0]))
    assert "never falls" in command("inspect", "the.model")


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"sex": 1}, "numbers or dates"),
        ({"lat": 1}, "lat"),
        ([1, 0], "monotonic_cst"),
        ({"late": 2}, "monotonic_cst"),
    ],
)
def test_a_bad_direction_is_refused(wanted, cause):
    with pytest.raises(ValueError, match=cause):
        fitted("two", *loans(0, 100), monotonic_cst=wanted)


def added_by_hand(card, X):
    totals = []
    for points in card.columns[2:]:
        total = np.full(len(X), card[points][0])
        for name, own in card[1:].groupby("column"):
            listed, blank = own[own.value != ""], own[points][own.value == ""].sum()
            if X[name].dtype == float:
                cells = np.interp(X[name], listed.value.astype(float), listed[points])
            else:
                cells = X[name].map(dict(zip(listed.value, listed[points], strict=True))).fillna(0)
            total += np.where(X[name].isna(), blank, cells)
        totals.append(total)
    return np.transpose(totals)


@pytest.mark.parametrize("target", TARGETS)
def test_points_add_up_by_hand(tmp_path, target):
    model, new = fitted(target, *loans(0, 2000), preset="scorecard"), strange(loans(1, 400)[0])
    model.export(tmp_path / "card.csv")
    card = pd.read_csv(tmp_path / "card.csv", keep_default_na=False, dtype={"value": str})
    assert card.groupby("column").size().max() <= 25
    totals, view = added_by_hand(card, new), model.inspect()["scorecard"]
    if target == "two":
        expected = expit(totals[:, 0])
    elif target == "three":
        expected = softmax(totals, axis=1)[:, -1]
    else:
        expected = np.clip(np.exp(totals) if view["multiplies"] else totals, *view["bounds"])[:, 0]
    np.testing.assert_allclose(answers(model, new), expected, atol=1e-6, rtol=2e-6)


def in_sqlite(query, X):
    with sqlite3.connect(":memory:") as database:
        X.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def in_duckdb(query, X):
    with duckdb.connect() as database:
        database.register("data", X)
        return database.sql(query).df()


@pytest.mark.parametrize("engine", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("target", TARGETS)
def test_sql_gives_the_answers_of_classify(command, engine, target):
    (X, risk), new = loans(0, 2000), strange(loans(1, 400)[0])
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta((risk * 20 + X.index % 700).round(), "D")
    X["opened"] = day.dt.strftime("%Y-%m-%d")
    new["opened"] = X.opened[:400].mask(new.age.isna())
    model = fitted(target, X, risk, preset="scorecard")
    if target == "two":
        model.threshold_ = {1: 0.2}
    model.save("card.model")
    new.to_csv("new.csv", index=False)
    command("export", "card.model", "-o", "card.sql")
    with open("card.sql", encoding="utf-8") as query:
        found = engine(query.read(), new)
    expected = pd.read_csv(io.StringIO(command("classify", "card.model", "new.csv")))
    if target in ("two", "three"):
        assert list(found.prediction) == list(expected.prediction.astype(str))
        names = list(expected.filter(like="membership_"))
        np.testing.assert_allclose(found[names], expected[names], atol=1e-6, rtol=0)
    else:
        np.testing.assert_allclose(found.prediction, expected.prediction, atol=1e-6, rtol=2e-6)


def test_bands_hold_the_true_curve():
    def truth(x):
        return np.sin(1.5 * x) + x / 2

    inside, margins = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        X = random.uniform(-2, 2, (3000, 2))
        y = truth(X[:, 0]) + X[:, 1] + random.logistic(size=3000) > 0
        card = ICCKNNClassifier("scorecard").fit(X, y).inspect()["scorecard"]
        for it in card["columns"][0]["values"]:
            if it["value"] is not None:
                inside.append(abs(it["points"][0] - truth(it["value"])) <= it["margin"])
                margins.append(it["margin"])
    assert np.mean(inside) > 0.85
    assert np.median(margins) < 0.4


def test_evaluate_shows_what_the_vote_adds_to_a_scorecard():
    (X, risk), (new, later) = loans(0, 4000), loans(1, 8000)
    losses = [
        log_loss(later > 0, answers(fitted("two", X, risk, preset=it), new))
        for it in ("default", "scorecard")
    ]
    assert losses[0] < losses[1] < 1.06 * losses[0]
    ours, card = (
        icc_knn.evaluate(ICCKNNClassifier(it), X, risk > 0).summary
        for it in ("default", "scorecard")
    )
    assert ours["baselines"]["scorecard"] == pytest.approx(card["accuracy"], abs=0.002)


@pytest.mark.parametrize("target", ["two", "positive"])
def test_influence_follows_the_mean_absolute_shapley_value(target):
    model, new = fitted(target, *loans(0, 3000)), loans(1, 500)[0]
    values = np.abs(model.shap_values(new)).reshape(500, 5, -1).mean(axis=(0, 2))
    np.testing.assert_allclose(model.feature_influences_, values / values.sum(), atol=0.05)
    moves_answers = (answers(model, new) != answers(model, new.assign(sex="f"))).any()
    assert (model.feature_influences_[4] > 0) == moves_answers


@pytest.mark.parametrize("preset", ["default", "scorecard"])
def test_reasons_are_for_one_class_and_against_chosen_rows(command, preset):
    X, risk = loans(0, 2000)
    X.assign(default=(risk > 0).astype(int)).to_csv("loans.csv", index=False)
    command("train", "loans.csv", "--label", "default", "--preset", preset, "-o", "the.model")
    model = icc_knn.load("the.model")
    approved = X[answers(model, X) < 0.15]
    for why, risk in zip(
        model.explain(X[:30], for_class=1, background=approved), answers(model, X[:30]), strict=True
    ):
        assert why["base"] == pytest.approx(answers(model, approved).mean(), abs=0.01)
        assert why["base"] + sum(it["contribution"] for it in why["columns"]) == pytest.approx(
            risk, abs=1e-5
        )
    # Against itself, a row has nothing to explain.
    [why] = model.explain(X[:1], background=X[:1])
    assert all(abs(it["contribution"]) < 1e-6 for it in why["columns"])

    X[:30].to_csv("new.csv", index=False)
    approved.to_csv("approved.csv", index=False)
    printed = command(
        "classify", "the.model", "new.csv", "--for", 1, "--background", "approved.csv"
    )
    sentences = pd.read_csv(io.StringIO(printed))["columns"]
    assert sentences.str.contains("default = 1").all()
    assert not sentences.str.contains("default = 0").any()


def test_figures_by_group_are_those_of_its_rows():
    (X, risk), (new, later) = loans(0, 2000), loans(1, 6000)
    model, y = fitted("two", X, risk), (later > 0).astype(int)
    region = np.where(new.late > 8, "east", "west")
    report = model.evaluate(new, y, by=region)
    rows = pd.DataFrame({"actual": y, "given": model.predict(new), "score": answers(model, new)})
    for group in report.summary["by"]["groups"]:
        own = rows[region == group["value"]]
        expected = {
            "selection_rate": own.given.mean(),
            "error_rate": (own.given != own.actual).mean(),
            "false_positive_rate": own.given[own.actual == 0].mean(),
            "false_negative_rate": 1 - own.given[own.actual == 1].mean(),
            "calibration_gap": (own.score - own.actual).mean(),
        }
        assert group["rows"] == len(own)
        for key, value in expected.items():
            assert group[key]["value"] == pytest.approx(value, abs=1e-6)
            assert group[key]["interval"][0] < value < group[key]["interval"][1]
    assert "selection_rate" in [it["measure"] for it in report.summary["by"]["gaps"]]
    assert "chance does not explain" in report.html
    assert model.evaluate(new, y, by=np.arange(6000) % 3).summary["by"]["gaps"] == []
    [alone, _] = model.evaluate(new, y, by=np.arange(6000) > 0).summary["by"]["groups"]
    assert "calibration_gap" not in alone


@pytest.mark.parametrize("preset", ["default", "scorecard"])
@pytest.mark.parametrize("target", ["two", "signed"])
def test_a_notebook_gets_pictures(target, preset):
    X, risk = loans(0, 600)
    model = fitted(target, X.rename(columns={"late": "<late>"}), risk, preset=preset)
    row = X[:3].rename(columns={"late": "<late>"}).assign(**{"<late>": 11.0})
    for picture in (model.plot_effects(), model.plot_importance(), model.plot_explanation(row, 2)):
        assert "<late>" in "".join(ElementTree.fromstring(picture._repr_svg_()).itertext())
