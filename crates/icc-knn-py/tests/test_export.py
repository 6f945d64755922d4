"""Exported graphs, run by onnxruntime, against the model's own answers."""

import io
import json

import icc_knn
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from icc_knn import FuzzyKNeighborsClassifier, ICCKNNClassifier


def run(path, frame):
    onnx.checker.check_model(str(path), full_check=True)
    graph = onnx.load(path).graph
    assert {node.domain for node in graph.node} <= {"", "ai.onnx.ml"}
    # onnxruntime 1.12 has this operator only in single precision.
    casts = {node.output[0]: node.attribute[0].i for node in graph.node if node.op_type == "Cast"}
    tested = [casts[node.input[0]] for node in graph.node if node.op_type == "IsNaN"]
    assert set(tested) <= {onnx.TensorProto.FLOAT}
    # onnxruntime warns of a constant that is not used.
    assert {it.name for it in graph.initializer} <= {it for node in graph.node for it in node.input}
    session, feed = onnxruntime.InferenceSession(path), {}
    for given in session.get_inputs():
        cells = frame[[given.name]]
        is_text = given.type == "tensor(string)"
        feed[given.name] = cells.fillna("").to_numpy(object) if is_text else cells.to_numpy(float)
    return session.run(["label", "probabilities"], feed)


def assert_same(model, frame, folder):
    model.export(folder / "model.onnx")
    labels, memberships = run(folder / "model.onnx", frame)
    np.testing.assert_allclose(memberships, model.predict_proba(frame), atol=1e-4, rtol=0)
    assert labels.tolist() == model.predict(frame).astype(str).tolist()
    return memberships


def customers(seed, rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": random.choice(["Basic", "plus", "true", "7", "Été"], rows),
            "age": random.uniform(18, 80, rows),
            "income": random.lognormal(10, 1.5, rows),
            "town": [f"t{number}" for number in random.integers(0, 80, rows)],
            "newsletter": random.choice(["x", ""], rows),
            "score": np.where(random.random(rows) < 0.1, -999, random.normal(size=rows)),
            "joined": random.integers(15000, 19000, rows),
        }
    )
    risk = np.sin(frame.age / 6) + (frame.plan == "plus") + (frame.newsletter == "x")
    risk += np.log(frame.income) / 3 + frame.score.clip(-2) / 2 + frame.joined / 4000
    frame["class"] = pd.qcut(risk + random.normal(0, 0.3, rows), 3, ["low", "mid", "high"])
    return frame.assign(age=frame.age.mask(random.random(rows) < 0.1))


def save(frame, name):
    frame.assign(joined=pd.to_datetime(frame.joined, unit="D")).to_csv(name, index=False)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--threshold", "high=0.15"],
        ["--preset", "paper"],
        ["--preset", "paper", "--pca", "4"],
    ],
    ids=" ".join,
)
def test_the_graph_answers_as_classify_does(command, options):
    save(customers(0, 900), "known.csv")
    command("train", "known.csv", "-o", "model", "--missing=-999,unknown", *options)
    new, random = customers(1, 400), np.random.default_rng(2)
    spellings = ["BASIC", "Plus", "TRUE", "1", "7.0", "été", "NA", "unknown", "-999", "gold"]
    new.loc[:99, "plan"] = spellings * 10
    new.loc[100:119, "town"] = "elsewhere"
    new.loc[120:122, "income"] = [-1e6, 0, 1e12]
    new = new.mask(random.random(new.shape) < 0.08)
    save(new, "new.csv")

    summary = json.loads(command("export", "model", "-o", "model.onnx", "--json"))
    assert (summary["dates"], summary["categories"]) == (["joined"], ["plan", "town", "newsletter"])
    metadata = onnxruntime.InferenceSession("model.onnx").get_modelmeta().custom_metadata_map
    classes = json.loads(metadata["classes"])
    answers = pd.read_csv(io.StringIO(command("classify", "model", "new.csv")))
    labels, memberships = run("model.onnx", new)
    expected = answers[[f"membership_{name}" for name in classes]]
    np.testing.assert_allclose(memberships, expected, atol=1e-4, rtol=0)
    assert labels.tolist() == answers.prediction.tolist()
    is_largest = labels == np.array(classes)[memberships.argmax(axis=1)]
    assert is_largest.all() == ("--threshold" not in options)


@pytest.mark.parametrize("k", [1, 4, 150])
def test_neighbours_on_a_grid_tie_alike(iris, tmp_path, k):
    X, y = pd.DataFrame(iris[0], columns=list("abcd")), iris[1]
    model = FuzzyKNeighborsClassifier(n_neighbors=k).fit(X, np.roll(y, 25))
    assert_same(model, pd.concat([X, X + 0.1, X.round()]), tmp_path)


def test_a_tie_for_the_last_place_is_shared(tmp_path):
    X = pd.DataFrame({"x": [-1.0, 1, -3, 3]})
    model = FuzzyKNeighborsClassifier(n_neighbors=3, m=2).fit(X, list("aabc"))
    memberships = assert_same(model, pd.DataFrame({"x": [0.0]}), tmp_path)
    np.testing.assert_allclose(memberships, [[36 / 38, 1 / 38, 1 / 38]], atol=1e-5)


@pytest.mark.filterwarnings("ignore:categories that fit never saw")
@pytest.mark.parametrize("name", ["classifier", "paper", "paper-pca", "pca"])
def test_a_model_in_format_1_is_exported(root, tmp_path, name):
    model = icc_knn.load(root / f"fixtures/format-1/{name}.model")
    rows = pd.read_csv(root / "fixtures/format-1/rows.csv")
    assert_same(model, rows[model.feature_names_in_], tmp_path)


def test_categories_alone_and_no_rows(penguins, tmp_path):
    X = penguins[0][["island", "sex"]]
    assert_same(ICCKNNClassifier().fit(X, penguins[1]), X, tmp_path)
    assert run(tmp_path / "model.onnx", X[:0])[1].shape == (0, 3)


def test_an_input_gives_way_to_an_output_of_its_name(iris, tmp_path):
    X = pd.DataFrame(iris[0], columns=["label", "input_label", "icc-knn/0", "probabilities"])
    model = ICCKNNClassifier(preset="paper").fit(X, iris[1])
    model.export(tmp_path / "model.onnx")
    renamed = X.rename(
        columns={"label": "input_input_label", "probabilities": "input_probabilities"}
    )
    memberships = run(tmp_path / "model.onnx", renamed)[1]
    np.testing.assert_allclose(memberships, model.predict_proba(X), atol=1e-4)


def test_a_float_label_has_one_spelling(command, tmp_path):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(600, 2)), columns=["a", "b"])
    frame = X.assign(y=(X.a + X.b > 0).astype(float))
    model = ICCKNNClassifier(class_weight={1: 2}).fit(X, frame.y)
    assert_same(model, X, tmp_path)
    frame.to_csv("rows.csv", index=False)
    frame.to_parquet("rows.parquet")
    for rows in ["rows.csv", "rows.parquet"]:
        options = ["--label", "y", "--class-weight", "1=2", "--max-rows", "200", "--json"]
        summary = json.loads(command("train", rows, "-o", "model", *options))
        assert summary["classes"] == ["0.0", "1.0"]
        command("export", "model", "-o", "model.onnx")
        assert (run("model.onnx", X)[0] == frame.y.astype(str)).mean() > 0.95
        judged = json.loads(command("evaluate", "rows.parquet", "--model", "model", "--json"))
        assert judged["accuracy"] > 0.95
        assert not any("took the label" in note for note in judged["notes"])


def test_a_clustering_is_refused(root, tmp_path, capfd):
    model, target = root / "fixtures/format-1/fcm.model", tmp_path / "model.onnx"
    assert icc_knn._core.run_command(["icc-knn", "export", str(model), "-o", str(target)]) == 2
    assert "needs a classifier" in capfd.readouterr().err
    assert not target.exists()


def written_in_every_way(seed, rows, european):
    """A column of each kind and notation. Each follows the class, so that a misreading shows."""
    random = np.random.default_rng(seed)
    is_high = random.random(rows) < 0.5

    def column(spell, blanks=("", "NA")):
        levels = (0.2 * is_high + 0.8 * random.random(rows)).tolist()
        return [random.choice(blanks) if random.random() < 0.05 else spell(it) for it in levels]

    def one_of(*names):
        return lambda level: names[int(level * len(names))]

    def date(form, days=20000):
        start, span = pd.Timestamp("1955-01-01"), pd.Timedelta(days=days)
        return column(lambda level: (start + level * span).strftime(form))

    def time(form):
        return column(lambda level: pd.Timestamp(level, unit="D").strftime(form))

    def amount(spell, **blanks):
        marks = str.maketrans(",.", ".," if european else ",.")
        return column(lambda level: spell(level).translate(marks), **blanks)

    columns = {
        "iso": date("%Y-%m-%d"),
        "zoned": date("%Y-%m-%dT%H:%M:%S+05:30", days=3),
        "slashed": date("%d/%m/%Y" if european else "%m/%d/%Y"),
        "short": date("%d/%m/%y" if european else "%m/%d/%y"),
        "dotted": date("%d.%m.%Y %H:%M"),
        "worded": date("%B %d, %Y"),
        "packed": date("%d%b%Y"),
        "stamp": date("%Y%m%dT%H%M%S"),
        "date": date("%Y%m%d"),
        "clock": time("%H:%M"),
        "noon": time("%I:%M:%S %p"),
        "time": time("%H%M"),
        "wait": column(lambda level: str(pd.Timedelta(seconds=int(level * 9e5)))),
        "period": column(lambda level: f"P{int(level * 9)}MT{level * 50:.1f}M"),
        "price": amount(lambda it: f"${it * 9e3 - 900:,.2f}".replace("$-", "-$")),
        "owed": amount(lambda it: f"(${50 - it * 99:.2f})" if it < 0.5 else f"${it * 99:.2f}"),
        "length": amount(lambda it: f"{it * 90:.1f} mm"),
        "rate": amount(lambda it: f"{it * 80:.1f}%", blanks=("-999", "None", "n.a.")),
        "rain": amount(lambda it: f"{it * 7:.2f}", blanks=("T", "-", "-999")),
        "age": column(lambda level: str(int(level * 60)) if level < 0.85 else "50plus"),
        "flag": column(one_of("false", "TRUE") if seed else one_of("0", "1")),
        "postcode": column(one_of("02100", "00950", "75001", "09000")),
        "cover": column(one_of("None", " Basic ", "Tre\u0301s bien"), blanks=("?", "-999")),
        "member": column(one_of("FALSE", "True")),
        "ticked": column(one_of("", "x"), blanks=("",)),
        "label": column(one_of("a", "b")),
    }
    return pd.DataFrame({**columns, "class": np.where(is_high, "high", "low")})


# Under these settings, every column moves every membership.
SOFT_VOTE = ["--preset", "paper", "--scale", "standard", "-k", "4", "-m", "1.5", "--clusters", "2"]


@pytest.mark.parametrize(
    ("settings", "european"), [(SOFT_VOTE, False), (SOFT_VOTE, True), ([], False)]
)
def test_the_recipe_in_the_docs_answers_as_classify_does(root, command, settings, european):
    written_in_every_way(0, 700, european).to_csv("known.csv", index=False)
    written_in_every_way(1, 300, european).to_csv("penguins.csv", index=False)
    options = ["--label", "class", "--missing=-999", *settings]
    summary = json.loads(command("train", "known.csv", "-o", "model", "--json", *options))
    assert summary["ignored"] == []
    assert summary["categorical"] == ["postcode", "cover", "member", "ticked", "label"]
    command("export", "model", "-o", "penguins.onnx")

    page, recipe = (root / "docs/deploy.md").read_text("utf-8"), {}
    exec(page.partition("```python\n")[2].partition("```")[0], recipe)
    answers = pd.read_csv(io.StringIO(command("classify", "model", "penguins.csv")))
    expected = answers[[f"membership_{name}" for name in recipe["classes"]]]
    np.testing.assert_allclose(recipe["probabilities"], expected, atol=1e-4, rtol=0)
    assert recipe["labels"].tolist() == answers.prediction.tolist()
