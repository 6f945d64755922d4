"""Labels of any type, and the names that they have in a model."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from . import _core
from ._arrays import packed

# Each row's place among some names, and NumPy's letter for the type that they stand for. A negative
# place marks a missing cell.
Coded: TypeAlias = tuple[NDArray[np.int64], list[str], str]


def encode(y: Any) -> tuple[NDArray[Any], Coded]:
    """The sorted classes, and each row's place among them."""
    y = _column(y)
    if y.dtype == object and any(isinstance(label, str) for label in y):
        if others := [label for label in set(y) if not isinstance(label, str)]:
            raise ValueError(f"y holds {others[0]!r} among text labels; drop or relabel those rows")
    else:
        assert_all_finite(y, input_name="y")
        if type_of_target(y) == "continuous":
            raise ValueError(
                "Unknown label type: continuous. A classifier needs classes; predict an amount "
                "with ICCKNNRegressor"
            )
        check_classification_targets(y)
    encoder = LabelEncoder()
    codes = packed(encoder.fit_transform(y), np.int64)
    return encoder.classes_, (codes, names(encoder.classes_), encoder.classes_.dtype.kind)


def amounts(y: Any) -> NDArray[np.float64]:
    """Finite numbers."""
    column = _column(y)
    if column.dtype.kind in "mMc":
        raise ValueError(f"y has the type {column.dtype}; give plain numbers, such as days")
    try:
        numbers = packed(column, np.float64)
    except (TypeError, ValueError) as error:
        message = f"y must hold only numbers ({error}); predict classes with ICCKNNClassifier"
        raise ValueError(message) from None
    assert_all_finite(numbers, input_name="y")
    return numbers


def _column(y: Any) -> NDArray[Any]:
    if y is None:
        raise ValueError("this requires y to be passed, but the target y is None")
    return np.asarray(column_or_1d(y, warn=True))


def is_categorical(y: Any) -> bool:
    """Whether labels have a categorical type, in pandas, Polars or Arrow."""
    kind = str(getattr(y, "dtype", getattr(y, "type", "")))
    return kind.lower().startswith(("categor", "enum", "dictionary"))


def encode_groups(labels: Any, *, noise: bool = False) -> Coded:
    """Clusters or known classes. `None` and NaN are in no group, nor is −1 if it means `noise`."""
    labels = column_or_1d(labels)
    if labels.dtype == object:
        present = np.array([not is_missing(label) for label in labels], bool)
    else:
        present = labels == labels
    encoder, codes = LabelEncoder(), np.full(len(labels), -1, np.int64)
    codes[present] = encoder.fit_transform(labels[present])
    if noise and -1 in (groups := encoder.classes_.tolist()):
        codes[codes == groups.index(-1)] = -1
    return codes, names(encoder.classes_), encoder.classes_.dtype.kind


def optional_groups(groups: Any) -> Coded | None:
    return None if groups is None else encode_groups(groups)


def is_missing(cell: Any) -> bool:
    """Whether a cell is `None`, NaN or pandas' `NA`."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def names(classes: Any) -> list[str]:
    """Labels as a CSV file would spell them."""
    return [
        str(int(label) if isinstance(label, float | np.floating) and label.is_integer() else label)
        for label in classes
    ]


def of_model(model: _core.Model) -> NDArray[Any]:
    """The labels behind a classifier's class names, in its order."""
    spelt, label_type = model.classes(), model.label_type()
    if label_type == "truth":
        return np.array([name.lower() == "true" for name in spelt])
    if label_type == "integer":
        integers = [int(name) for name in spelt]
        return np.array(integers, np.int64 if max(map(abs, integers)) < 2**63 else object)
    return np.array(spelt, np.float64 if label_type == "number" else object)
