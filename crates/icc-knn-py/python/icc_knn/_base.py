"""What every estimator with a model of its own does."""

import hashlib
import json
import pickle
import warnings
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames, _inputs
from ._arrays import is_matrix_of_floats
from ._sparse import Sparse


class Estimator(BaseEstimator):
    """Holds a model from the core, and brings rows to it."""

    n_jobs: int | None
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _model: _core.Model
    # The columns of fitting, if they are more than the inputs of the model.
    _columns: list[str] | None = None
    _takes_sparse = False

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model file that `icc_knn.load` and the command line read."""
        self._fitted().save(path)

    def inspect(self) -> dict[str, Any]:
        """The whole model, with the keys of `icc-knn inspect --json`."""
        return dict(json.loads(self._fitted().inspect()))

    def _settings(self) -> dict[str, Any]:
        """The parameters, as the core reads them."""
        # `get_params` inspects the signature, which takes a good part of a small fit's time.
        return vars(self) | {"random_state": _inputs.seed(getattr(self, "random_state", 0))}

    def _adopt(self, model: _core.Model, names: list[str] | None) -> None:
        """Becomes fitted. `names` are the columns' own, if they had any."""
        self._model = model
        self.n_features_in_ = len(self._given())
        if names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _given(self) -> list[str]:
        """The columns that rows have, in order, of which the model may have left some out."""
        return self._columns or self._model.inputs()

    def _fitted(self) -> _core.Model:
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        return self._model

    def _rows(self, X: Any) -> _inputs.Features:
        """Frames and dictionaries are matched to the model by name, and all else by position."""
        has_names = hasattr(self, "feature_names_in_")
        if is_matrix_of_floats(X):
            rows: _inputs.Features = X
        elif records := _inputs.records(X):
            return _inputs.of_records(records, self._model.features())
        elif isinstance(X := _frames.opened(X), _frames.Frame) and X.names and has_names:
            return _inputs.of_frame(X, self._model.features(), self._given())
        else:
            rows = _inputs.features(X, self._takes_sparse)
        if _inputs.width(rows) != self.n_features_in_:
            raise ValueError(
                f"X has {_inputs.width(rows)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if has_names:
            message = "X does not have valid feature names, so its columns are taken in the order "
            warnings.warn(message + "of feature_names_in_", stacklevel=3)
        if isinstance(rows, np.ndarray | Sparse) and not self._columns:
            return rows
        return _inputs.renamed(rows, self._given())

    def _feature_places(self, X: Any) -> tuple[list[int], int]:
        """The place of each feature among the columns of `X` as `_rows` matches them, and their
        number."""
        if records := _inputs.records(X):
            names = list(_inputs.keys_of(records))
        else:
            own = _inputs.column_names(X) if hasattr(self, "feature_names_in_") else None
            names = own or self._given()
        place = {name: at for at, name in enumerate(names)}
        if place.keys() >= set(needed := self._model.features()):
            return [place[name] for name in needed], len(names)
        return self._model.places(names), len(names)

    def _per_input(self, per_feature: list[Any], absent: Any) -> list[Any]:
        """Spreads values for the columns that the model uses over all that it was given."""
        known = dict(zip(self._model.features(), per_feature, strict=True))
        return [known.get(name, absent) for name in self._given()]

    def _centres(self) -> NDArray[Any]:
        """Prototypes or centres in the user's units; an object array if there are categories."""
        columns = self._model.centres()
        has_text = any(isinstance(column, list) for column in columns)
        dtype = object if has_text else np.float64
        centres = np.empty((len(columns[0]), self.n_features_in_), dtype)
        for place, column in enumerate(self._per_input(columns, np.nan)):
            centres[:, place] = column
        return centres

    def __dask_tokenize__(self) -> object:
        """Dask would otherwise take all models with the same parameters for one."""
        return type(self).__qualname__, hashlib.sha256(pickle.dumps(vars(self))).hexdigest()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._takes_sparse
        return tags

    def _repr_html_(self) -> str:
        return self._model.html() if hasattr(self, "_model") else str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
