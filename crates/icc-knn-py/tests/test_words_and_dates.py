"""Text, time stamps and forward validation, through the package, the command and an export."""

import io
import json

import dask.dataframe as dd
import icc_knn
import icc_knn.dask
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from icc_knn import ICCKNNClassifier
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from test_docs import python_blocks

pytestmark = pytest.mark.filterwarnings("ignore:the dates in")

WORDS = [
    a + b for a in ("ka", "lo", "mi", "nu", "pe", "ré") for b in ("ba", "do", "fi", "gu", "退")
]


def tickets(rows, year=2022, seed=0):
    rng = np.random.default_rng(seed)
    minutes = np.sort(rng.integers(0, 500 * 1440, rows))
    sent = pd.Series(pd.Timestamp(year, 1, 1) + pd.to_timedelta(minutes, "min"))
    refund = rng.random(rows) < 0.2
    notes = [" ".join([*rng.choice(WORDS, 5), *["Refund!"] * int(it)]) for it in refund]
    product = [f"{a} {b}" for a, b in rng.choice(WORDS[:6], (rows, 2))]
    late = (sent.dt.weekday == 5) & (sent.dt.hour >= 15)
    y = np.where(refund, "complaint", np.where(late, "late", "fine"))
    return pd.DataFrame({"sent": sent, "note": notes, "product": product}), y


@pytest.fixture(scope="module")
def model():
    return ICCKNNClassifier().fit(*tickets(4000))


@pytest.fixture(scope="module")
def awkward():
    X = pd.concat([tickets(40, 2022, 1)[0], tickets(40, 2025, 2)[0]], ignore_index=True)
    X.loc[::7, "sent"] = None
    X.loc[1::7, "note"] = None
    X.loc[2::7, "note"] = "never seen before, refund refund REFUND"
    X.loc[3::7, "product"] = X["product"][3::7].str.upper()
    X.loc[4::7, "product"] = "kaba kado kaba"
    X.loc[5::7, "product"] = None
    return X


def days(X):
    return ((X["sent"] - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)


def test_words_and_hours_are_learnt_for_later_rows(model):
    X, y = tickets(1000, 2024, 1)
    assert model.summary_["text"] == ["note", "product"]
    assert model.score(X, y) > 0.98
    assert model.drift(X) == []
    assert model.effect("note")["parts"]["words"]["values"][0] in ("refund", "!", "refund !")
    parts = model.effect("sent")["parts"]
    assert parts["weekday"]["memberships"][:, 2].argmax() == 5
    assert parts["time_of_day"]["values"][parts["time_of_day"]["memberships"][:, 2].argmax()] > 15
    values = model.shap_values(X[:5])
    np.testing.assert_allclose(
        values.sum(1) + model.expected_value_, model.predict_proba(X[:5]), atol=1e-5
    )
    page = model.report().html
    assert all(it in page for it in ("strongest words", "refund", "Saturday", "time of day"))


def test_explanations_name_words_and_times(model, command, tmp_path):
    model.save(tmp_path / "the.model")
    rows = "sent,note,product\n2024-06-03 10:00,kaba refund!,kaba kado\n"
    rows += "2024-06-08T19:30+09:00,kaba kado,kaba kado\n"
    (tmp_path / "new.csv").write_text(rows)
    reasons = pd.read_csv(io.StringIO(command("classify", "the.model", "new.csv", "--explain")))[
        "columns"
    ]
    assert "the word 'refund' points to complaint" in reasons[0]
    assert "Saturday evening points to late" in reasons[1]
    assert "day of the week" in command("inspect", "the.model")


def test_a_zone_keeps_its_hour_in_every_container(model, command, tmp_path):
    import polars as pl

    X = tickets(200, 2024, 1)[0]
    zoned = X.assign(sent=X["sent"].dt.tz_localize("Asia/Tokyo"))
    expected = model.predict_proba(X)
    for rows in (zoned, zoned.astype(object), pl.from_pandas(zoned), zoned.to_dict("records")):
        np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-4)
    model.save(tmp_path / "the.model")
    zoned.to_parquet(tmp_path / "new.parquet")
    answers = pd.read_csv(io.StringIO(command("classify", "the.model", "new.parquet")))
    np.testing.assert_allclose(answers.filter(like="membership_"), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:categories that fit never saw")
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_graph_and_the_json_give_the_same_answers(preset, awkward, root, tmp_path):
    model = ICCKNNClassifier(preset).fit(*tickets(3000))
    expected = model.predict_proba(awkward)
    model.export(tmp_path / "the.onnx")
    inputs = {name: icc_knn.split_words(awkward[name]) for name in ("note", "product")}
    session = onnxruntime.InferenceSession(tmp_path / "the.onnx")
    [found] = session.run(["probabilities"], inputs | {"sent": days(awkward)[:, None]})
    np.testing.assert_allclose(found, expected, atol=1e-4)

    recipe, view = {}, model.inspect()
    exec(python_blocks(root / "docs/model-format.md"), recipe)
    rows = json.loads(awkward.assign(sent=days(awkward)).to_json(orient="records"))
    np.testing.assert_allclose(
        [recipe["classify"](view, row)[1] for row in rows], expected, atol=1e-3
    )


def test_text_features_names_columns_that_look_like_categories():
    X = pd.DataFrame(
        {"tags": ["red big", "blue big", "red small", "blue small"] * 50, "x": range(200, 0, -1)}
    )
    y = X["tags"].str.startswith("red")
    for named in (["tags"], [0], "tags"):
        with pytest.warns(UserWarning, match="tags"):
            model = ICCKNNClassifier(text_features=named).fit(X, y)
        assert model.summary_["text"] == ["tags"]
    with pytest.raises(ValueError, match="text_features names 'tag'"):
        ICCKNNClassifier(text_features=["tag"]).fit(X, y)


def test_time_and_cv_choose_the_held_out_rows(command, tmp_path):
    X, y = tickets(600)
    fits = [
        ICCKNNClassifier().fit(X, y, time=it)
        for it in ("sent", X["sent"], X["sent"].astype(str), np.arange(600))
    ]
    assert all(it.summary_["held_out"] == fits[0].summary_["held_out"] for it in fits)
    held_out = ICCKNNClassifier(cv=TimeSeriesSplit(2, test_size=70)).fit(X, y).summary_["held_out"]
    assert (held_out["rows"], held_out["folds"]) == (140, 2)
    grouped = icc_knn.evaluate(
        ICCKNNClassifier(), X, y, cv=GroupKFold(3), groups=np.arange(600) // 20, baselines=False
    )
    assert grouped.summary["folds"] == 3

    report = icc_knn.evaluate(ICCKNNClassifier(), X, y, time="sent", folds=3)
    X.assign(label=y).to_csv(tmp_path / "all.csv", index=False)
    printed = json.loads(command("evaluate", "all.csv", "--time", "sent", "--folds", "3", "--json"))
    assert [it["rows"] for it in printed["periods"]] == [150] * 3
    assert [it["accuracy"] for it in report.summary["periods"]] == [
        it["accuracy"] for it in printed["periods"]
    ]
    assert "Period by period" in report.html
    assert len(fits[0].evaluate(*tickets(100, 2024, 1), time="sent").summary["periods"]) == 5
    with pytest.raises(ValueError, match="cannot put the rows in order"):
        ICCKNNClassifier().fit(X, y, time="product")
    with pytest.raises(ValueError, match="not both"):
        ICCKNNClassifier(cv=3).fit(X, y, time="sent")


def test_dask_learns_words_and_dates_from_all_rows():
    X, y = tickets(12_000)
    frame = dd.from_pandas(X.assign(y=y), npartitions=3)
    rows, labels = frame[list(X)], frame["y"]
    model = icc_knn.dask.ICCKNNClassifier().fit(rows, labels, max_rows=2000)
    assert model.bytes_per_round_
    assert model.score(*tickets(1000, 2024, 1)) > 0.98
    for time in ("sent", frame["sent"]):
        assert (
            icc_knn.dask.ICCKNNClassifier()
            .fit(rows, labels, 2000, time)
            .summary_["time"]["is_date"]
        )
