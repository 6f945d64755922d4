"""Arrays, frames and labels as people have them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from icc_knn import FuzzyKNeighborsClassifier, ICCKNNClassifier, KMeans
from numpy.testing import assert_array_equal


def unaligned(X):
    memory = np.zeros(X.nbytes + 1, np.uint8)[1:].view(X.dtype).reshape(X.shape)
    memory[:] = X
    return memory


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f8"),
    "lists": np.ndarray.tolist,
    "masked": np.ma.array,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "mixed pandas": lambda X: pd.DataFrame(X).astype({0: "uint64", 1: "float32", 2: "int8"}),
    "mixed polars": lambda X: pl.DataFrame(X).cast({"column_0": pl.Int128, "column_1": pl.UInt8}),
    "nullable": lambda X: pd.DataFrame(X).convert_dtypes(),
} | {
    np.dtype(kind).name: lambda X, kind=kind: X.astype(kind)
    for kind in (np.float16, np.float32, np.longdouble, np.int8, np.uint64, object)
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_model_and_answers(iris, layout):
    X, y = np.round(iris[0] * 10), iris[1]
    plain, other = ICCKNNClassifier("paper").fit(X, y), LAYOUTS[layout](X)
    assert_array_equal(ICCKNNClassifier("paper").fit(other, y).prototypes_, plain.prototypes_)
    assert_array_equal(plain.predict_proba(other), plain.predict_proba(X))


@pytest.mark.parametrize("columns", [1, 19, 300])
@pytest.mark.parametrize("layout", ["fortran", "strided", "backwards", "pandas", "polars"])
def test_layouts_agree_across_many_pieces(blobs, layout, columns):
    X, y = blobs(0, rows=1100, columns=columns, clusters=2)
    other = LAYOUTS[layout](X)
    plain = FuzzyKNeighborsClassifier().fit(X, y)
    assert_array_equal(plain.predict_proba(other), plain.predict_proba(X))
    centres = KMeans(n_init=1).fit(X).cluster_centers_
    assert_array_equal(KMeans(n_init=1).fit(other).cluster_centers_, centres)


def test_a_row_has_the_same_answer_alone_and_in_a_long_batch(blobs):
    X, y = blobs(0, rows=5000)
    model = ICCKNNClassifier().fit(X[:300], y[:300])
    batch = model.predict_proba(X)
    for row in (0, 1023, 1024, 4999):
        assert_array_equal(model.predict_proba(X[row : row + 1])[0], batch[row])
    assert_array_equal(model.predict(X), batch.argmax(axis=1))
    assert model.predict_proba(X[:0]).shape == (0, len(model.classes_))
    X[4000, 1] = np.inf
    with pytest.raises(ValueError, match='row 4001, column "column_2" holds infinity'):
        model.predict(X)


def test_frames_with_categories_and_gaps_agree(penguins, root):
    X, y = penguins
    expected = ICCKNNClassifier().fit(X, y).predict_proba(X)
    polars = pl.read_csv(root / "fixtures/penguins.csv", null_values="NA").drop("species")
    for other in (
        X.convert_dtypes(),
        X.astype({"island": "category", "sex": object}),
        X.to_numpy(),
        X.convert_dtypes().to_numpy(),
        polars,
        polars.cast({"island": pl.Categorical, "sex": pl.Enum(["male", "female", "unused"])}),
    ):
        assert_array_equal(ICCKNNClassifier().fit(other, y).predict_proba(other), expected)


def test_prototypes_are_in_the_users_terms(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X.assign(constant=1), y)
    table = pd.DataFrame(model.prototypes_, columns=model.feature_names_in_)
    is_gentoo = model.prototype_classes_ == "Gentoo"
    gentoo, shares = table[is_gentoo], model.prototype_shares_[is_gentoo]
    assert set(gentoo["island"]) == {"Biscoe"}
    assert 4800 < np.average(gentoo["body_mass_g"], weights=shares) < 5400
    assert not np.signbit(model.prototype_shares_).any()
    assert table["constant"].isna().all()
    assert model.feature_importances_[-1] == 0
    assert model.feature_importances_.sum() == pytest.approx(1, abs=1e-5)
    assert model.prototype_shares_.sum() == pytest.approx(1, abs=1e-5)


def test_columns_are_found_by_name(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    expected = model.predict_proba(X)
    assert_array_equal(model.predict_proba(X.iloc[:, ::-1].assign(notes=1j)), expected)
    assert_array_equal(model.predict_proba(X.rename(columns=str.upper)), expected)
    with pytest.raises(ValueError, match=r'"body_mass_g" \(there is "body_mass_kg"\)'):
        model.predict(X.rename(columns={"body_mass_g": "body_mass_kg"}))
    with pytest.warns(UserWarning, match="valid feature names"):
        assert_array_equal(model.predict_proba(X.to_numpy()), expected)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
def test_columns_of_numbers_are_found_by_name(iris, library):
    X, y = iris
    X[3, 1] = np.nan
    columns = dict(zip("abcd", X.T, strict=True), constant=np.ones(150))
    model = ICCKNNClassifier().fit(library(columns), y)
    expected = ICCKNNClassifier().fit(X, y).predict_proba(X)
    for names in (list(columns), ["constant", *"dcba"], "bacd"):
        frame = library({name: columns[name] for name in names})
        assert_array_equal(model.predict_proba(frame), expected)


def test_names_may_be_blank_or_differ_only_in_spaces(penguins):
    X, y = penguins
    odd = X.rename(columns={"island": "a ", "sex": "a", "year": ""})
    expected = ICCKNNClassifier().fit(X, y).predict_proba(X)
    assert_array_equal(ICCKNNClassifier().fit(odd, y).predict_proba(odd), expected)


def test_categories_are_tidied_as_in_a_file(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    untidy = X.assign(island=X["island"] + " ", sex=X["sex"].fillna("NA"))
    assert_array_equal(model.predict_proba(untidy), model.predict_proba(X))


def test_a_batch_may_lose_a_columns_type(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    blank = X[X["sex"].isna()]
    assert_array_equal(model.predict_proba(blank.assign(sex=np.nan)), model.predict_proba(blank))


def test_a_new_category_counts_as_missing(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    with pytest.warns(UserWarning, match="never saw.*island"):
        new = model.predict_proba(X[:3].assign(island="Atlantis"))
    np.testing.assert_allclose(new, model.predict_proba(X[:3].assign(island=None)), atol=1e-6)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.filterwarnings("error:categories")
@pytest.mark.parametrize("trained_as", [bool, int])
def test_indicators_may_be_truth_values_or_numbers(penguins, trained_as):
    def indicators(dtype):
        return pd.get_dummies(penguins[0], dtype=dtype)

    model = ICCKNNClassifier("paper", scale="standard").fit(indicators(trained_as), penguins[1])
    expected = model.predict_proba(indicators(bool))
    assert_array_equal(model.predict_proba(indicators(float)), expected)
    assert_array_equal(model.predict_proba(indicators(float).to_numpy()[:5]), expected[:5])


def test_flags(iris):
    rows = np.array([[5.0, 3.4, 1.5, 0.2], [5.0, np.nan, 1.5, 0.2], [500, 3.4, 1.5, 0.2]])
    flags = ICCKNNClassifier().fit(*iris).predict_flags(rows)
    assert flags["incomplete"].tolist() == [False, True, False]
    assert flags["unfamiliar"].tolist() == [False, False, True]


def test_one_mistyped_number_does_not_make_categories(iris):
    X, y = pd.DataFrame(iris[0], columns=list("abcd")), iris[1]
    text = X.astype({"a": str})
    assert_array_equal(
        ICCKNNClassifier("paper").fit(text, y).prototypes_,
        ICCKNNClassifier("paper").fit(X, y).prototypes_,
    )
    text.loc[99, "a"] = "12,5x"
    with pytest.raises(ValueError, match='row 100, column "a": "12,5x" is not a'):
        ICCKNNClassifier().fit(text, y)


@pytest.mark.parametrize(
    "labels", [[-1, 10, 9], [2.0, 10.0, -3.0], ["10", "9", "-1"], ["NA", "None", "007"]]
)
def test_labels_come_back_as_given(iris, labels):
    y = np.repeat(labels, 50)
    model = FuzzyKNeighborsClassifier(1).fit(iris[0], y)
    assert_array_equal(model.classes_, np.unique(y), strict=True)
    assert_array_equal(model.predict(iris[0]), y, strict=True)
    assert_array_equal(model.classes_[model.predict_proba(iris[0]).argmax(axis=1)], y)


def test_a_class_without_weight_keeps_its_column(iris):
    X, y = iris
    model = ICCKNNClassifier().fit(X, y, sample_weight=y != "setosa")
    memberships = model.predict_proba(X)
    assert memberships.shape == (150, 3)
    assert not memberships[:, 0].any()
    assert_array_equal(memberships[:, 1:], ICCKNNClassifier().fit(X[50:], y[50:]).predict_proba(X))


def test_class_weights_may_call_true_one(iris):
    X, y = iris[0], iris[1] == "virginica"
    numbers, truths = (
        ICCKNNClassifier(class_weight=factors).fit(X, y).predict_proba(X)
        for factors in ({0: 1, 1: 9}, {False: 1, True: 9})
    )
    assert_array_equal(numbers, truths)


def test_bad_input_names_its_cause(iris):
    X, y = iris
    twins = pd.DataFrame(X, columns=list("abca"))
    for rows, labels, message in [
        (X, [None, *y[1:]], "y holds None"),
        (X, y[1:], "number of labels is 149"),
        (X[:50], y[:50], "only one class"),
        (X * 0, y, "constant"),
        (twins, y, "two columns are called 'a'"),
        (pd.DataFrame({"z": X[:, 0] * 1j}), y, "column 'z' has the type complex"),
    ]:
        with pytest.raises(ValueError, match=message):
            ICCKNNClassifier().fit(rows, labels)
