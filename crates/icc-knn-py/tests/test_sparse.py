"""SciPy matrices and LIBSVM files stay sparse, and are answered as their dense twins are."""

import io
import json
import pickle

import icc_knn
import numpy as np
import pandas as pd
import pytest
from icc_knn import FuzzyCMeans, ICCKNNClassifier
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

WORDS = 2000
# Each class uses one of these words ten times as often as the other classes do.
TELLING = [60, 61, 62]


def texts(rows, seed):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % 3
    leanings = np.random.default_rng(0).normal(0, 0.3, (3, WORDS))
    leanings[range(3), TELLING] += np.log(10)
    chances = np.exp(leanings) / (np.arange(WORDS) + 5)
    chances /= chances.sum(axis=1, keepdims=True)
    counts = random.multinomial(random.integers(10, 80, rows), chances[labels])
    return sparse.csr_array(counts), labels


@pytest.fixture(scope="module")
def model():
    return ICCKNNClassifier().fit(*texts(1500, 1))


@pytest.fixture(scope="module")
def new():
    return texts(1500, 2)


def test_words_are_learnt_as_well_as_by_logistic_regression(model, new):
    peer = LogisticRegression(max_iter=500).fit(*texts(1500, 1)).score(*new)
    assert model.score(*new) > peer - 0.01 > 0.7
    assert abs(model.held_out_accuracy_ - model.score(*new)) < 0.04
    assert sparse.issparse(model.prototypes_)
    assert model.prototypes_.shape[1] == WORDS
    assert set(np.argsort(model.feature_importances_)[-3:]) == set(TELLING)
    assert model.predict_flags(new[0])["unfamiliar"].mean() < 0.04


def test_the_units_of_the_columns_do_not_matter(model, new):
    units, (X, y) = sparse.diags_array(np.logspace(-6, 6, WORDS)), texts(1500, 1)
    scaled = ICCKNNClassifier().fit(X @ units, y)
    assert scaled.score(new[0] @ units, new[1]) > model.score(*new) - 0.01


@pytest.mark.filterwarnings("ignore:no row of")
def test_few_new_rows_are_unfamiliar_to_a_model_that_knows_its_own_by_heart():
    X, y = sparse.random_array((2000, 5000), density=0.003, random_state=0).tocsr(), np.arange(1000)
    flags = ICCKNNClassifier().fit(X[:1000], y % 10).predict_flags(X[1000:])
    assert flags["unfamiliar"].mean() < 0.05


def test_columns_can_act_together():
    cells = np.random.default_rng(0).integers(40, size=(9000, 10))
    y = (cells[:, 0] + cells[:, 1]) % 2
    columns = (cells + 40 * np.arange(10)).ravel()
    X = sparse.csr_array((np.ones(cells.size), columns, np.arange(9001) * 10), (9000, 400))
    X = sparse.hstack([X, sparse.eye_array(9000, 800)]).tocsr()
    assert ICCKNNClassifier().fit(X[:8000], y[:8000]).score(X[8000:], y[8000:]) > 0.9


@pytest.mark.parametrize("layout", ["csc", "coo", "lil", "dok", "bsr"])
def test_every_layout_is_answered_as_dense_rows_are(model, new, layout):
    rows = new[0][:300]
    expected = model.predict_proba(rows.toarray())
    for X in (rows.asformat(layout), sparse.csr_matrix(rows, dtype=np.float32)):
        np.testing.assert_array_equal(model.predict_proba(X), expected)
    np.testing.assert_array_equal(model.transform(rows), model.transform(rows.toarray()))


def test_repeats_disorder_zeros_and_blanks(model):
    values, columns = [2, 0, 1, 1, np.nan, 3], [61, 5, 7, 61, 9, 60]
    X = sparse.csr_array((values, columns, [0, 4, 4, 6]), (3, WORDS))
    np.testing.assert_array_equal(model.predict_proba(X), model.predict_proba(X.toarray()))
    assert list(model.predict_flags(X)["incomplete"]) == [False, False, True]
    assert list(X.indices) == columns
    X.data[5] = np.inf
    with pytest.raises(ValueError, match="row 3, column 61 holds infinity"):
        model.predict(X)
    with pytest.raises(ValueError, match="X has 5 features"):
        model.predict(X[:, :5])


def test_threads_pickles_and_files_change_nothing(model, new, tmp_path):
    model.save(tmp_path / "all.model")
    ICCKNNClassifier(n_jobs=1).fit(*texts(1500, 1)).save(tmp_path / "one.model")
    assert (tmp_path / "all.model").read_bytes() == (tmp_path / "one.model").read_bytes()
    for twin in (pickle.loads(pickle.dumps(model)), icc_knn.load(tmp_path / "all.model")):
        np.testing.assert_array_equal(twin.predict_proba(new[0]), model.predict_proba(new[0]))
    with pytest.raises(ValueError, match="sparse rows cannot be exported"):
        model.export(tmp_path / "words.onnx")


def test_narrow_rows_give_the_model_of_their_dense_twin(iris):
    X, y = np.where(iris[0] > 3, iris[0], 0), iris[1]
    dense, rows = ICCKNNClassifier().fit(X, y), sparse.csr_array(np.tile(X, (4, 1)))
    expected = dense.predict_proba(rows.toarray())
    np.testing.assert_array_equal(dense.predict_proba(rows), expected)
    np.testing.assert_array_equal(dense.transform(rows), dense.transform(rows.toarray()))
    twin = ICCKNNClassifier().fit(sparse.coo_matrix(X), y)
    np.testing.assert_array_equal(twin.predict_proba(rows), expected)


def test_work_on_dense_rows_refuses_too_many_cells():
    with pytest.raises(TypeError, match=r"dense data is required.*TruncatedSVD"):
        FuzzyCMeans(2).fit(sparse.eye_array(9000))
    with pytest.raises(ValueError, match="needs dense rows, and 9000 sparse rows"):
        ICCKNNClassifier("paper").fit(sparse.eye_array(9000), np.arange(9000) % 2)


def test_explanations_name_a_rows_own_words(model, new):
    rows = new[0][:20]
    values, memberships = model.shap_values(rows), model.predict_proba(rows)
    np.testing.assert_allclose(model.expected_value_ + values.sum(axis=1), memberships, atol=1e-5)
    # The absence of a word that most texts have is evidence too.
    is_usual = (texts(1500, 1)[0] != 0).mean(axis=0) > 0.5
    assert 0 < is_usual.sum() < 10
    assert not values[(rows.toarray() == 0) & ~is_usual].any()
    assert values[(rows.toarray() == 0) & is_usual].any()
    whys = model.explain(rows)
    assert whys == model.explain(rows.toarray())
    for why, row, own in zip(whys, rows.toarray(), memberships, strict=True):
        total = why["base"] + sum(it["contribution"] for it in why["columns"])
        assert len(why["columns"]) <= np.count_nonzero((row != 0) | is_usual)
        assert abs(total - own.max()) < 1e-5
    rising = model.effect(TELLING[1])["memberships"][:-1, 1]
    assert (np.diff(rising) > 0).all()
    assert rising[-1] > rising[0] + 0.3


def test_drift_names_a_word_that_became_common(model, new):
    assert model.drift(new[0]) == []
    moved = new[0].tolil()
    moved[::2, 700] = 1
    assert model.drift(moved) == ["column_701"]


def test_a_pipeline_takes_texts():
    X, y = texts(600, 3)
    documents = [" ".join(f"w{at}" for at in np.repeat(range(WORDS), row)) for row in X.toarray()]
    pipeline = make_pipeline(TfidfVectorizer(), ICCKNNClassifier())
    assert cross_val_score(pipeline, documents, y, cv=2).min() > 0.6


def test_the_command_keeps_libsvm_sparse(command, model, new, root, tmp_path):
    for name, (X, y) in {"train.svm": texts(1500, 1), "new.svm": new}.items():
        dump_svmlight_file(sparse.csr_matrix(X), y, name, zero_based=False)
    command("train", "train.svm", "-o", "words.model", "--report", "words.html")
    assert "feature_61" in (tmp_path / "words.html").read_text("utf-8")
    answers = pd.read_csv(io.StringIO(command("classify", "words.model", "new.svm", "--explain")))
    memberships = answers.filter(like="membership_")
    np.testing.assert_allclose(memberships, model.predict_proba(new[0]), atol=1e-5)
    scores = json.loads(command("evaluate", "new.svm", "--model", "words.model", "--json"))
    assert scores["accuracy"] == pytest.approx(model.score(*new))
    assert json.loads(command("evaluate", "new.svm", "--folds", 2, "--json"))["accuracy"] > 0.6
    assert "feature_62" in command("inspect", "words.model")

    view = json.loads(command("inspect", "words.model", "--json"))
    assert len(view["prototypes"][0]["values"]) == 64 < len(view["columns"]) == len(view["curves"])
    recipe = {}
    exec((root / "docs/model-format.md").read_text("utf-8").split("```")[-2][6:], recipe)
    row = {f"feature_{at + 1}": count for at, count in enumerate(new[0].toarray()[0])}
    np.testing.assert_allclose(recipe["classify"](view, row)[1], memberships.iloc[0], atol=3e-4)
