"""Our models beside the boosted forests, on data frames with categories and blanks."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from tables import folds
from timing import BUDGET, Array, best_time, once

BATCH_ROWS = 20_000
LEAST_MEMBERSHIP = 1e-4
# CatBoost takes a minute for each fold of a wider table.
ONE_FOLD_ABOVE_COLUMNS = 500


@cache
def load(path: str, name: str, has_amounts: bool) -> tuple[pd.DataFrame, Array]:
    """Read features as this model takes them, and amounts or class numbers."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    last = frame.pop(frame.columns[-1])
    truth = last.to_numpy() if has_amounts else np.unique(last.astype(str), return_inverse=True)[1]
    # The boosters refuse some characters in names, and CatBoost a blank category.
    frame.columns = [f"x{place}" for place in range(frame.shape[1])]
    for column in frame.select_dtypes(exclude="number"):
        text = frame[column].map(str, na_action="ignore")
        frame[column] = (text.fillna("") if name == "CatBoost" else text).astype("category")
    return frame, truth


def has_two_classes(path: str) -> bool:
    """Tell whether a table of classes has just two."""
    return bool(load(path, "scorecard", False)[1].max() == 1)


def untrained(name: str, frame: pd.DataFrame, has_amounts: bool) -> Any:
    """Make a model with no option set but those that let it take categories quietly."""
    kind = "Regressor" if has_amounts else "Classifier"
    if name == "CatBoost":
        import catboost

        categories, model = list(frame.select_dtypes("category")), getattr(catboost, name + kind)
        return model(cat_features=categories, verbose=0, allow_writing_files=False)
    if name == "XGBoost":
        import xgboost

        return getattr(xgboost, f"XGB{kind}")(enable_categorical=True)
    if name == "LightGBM":
        import lightgbm

        return getattr(lightgbm, f"LGBM{kind}")(verbose=-1)
    if name == "EBM":
        from interpret.glassbox import ExplainableBoostingClassifier

        return ExplainableBoostingClassifier(interactions=0, n_jobs=-1)
    import icc_knn

    return getattr(icc_knn, f"ICCKNN{kind}")(preset="default" if name == "icc-knn" else name)


@dataclass
class Fitted:
    """A model of one fold, and how it did on the rows that it did not see."""

    model: Any
    seconds: float
    losses: Array
    hits: Array


def fit(model: Any, frame: pd.DataFrame, truth: Array, train: Array, test: Array) -> Fitted:
    """Train on one fold. The hits of an amount are its intervals', if it has any."""
    known, new, actual = frame.iloc[train], frame.iloc[test], truth[test]
    seconds = once(lambda: model.fit(known, truth[train]))
    if hasattr(model, "predict_proba"):
        memberships = model.predict_proba(new)
        own = np.maximum(memberships[np.arange(len(test)), actual], LEAST_MEMBERSHIP)
        return Fitted(model, seconds, -np.log(own), memberships.argmax(axis=1) == actual)
    hits = np.empty(0)
    if hasattr(model, "predict_interval"):
        low, high = model.predict_interval(new).T
        hits = (low <= actual) & (actual <= high)
    return Fitted(model, seconds, np.square(model.predict(new) - actual), hits)


def measure(path: str, name: str, has_amounts: bool) -> dict[str, float | None]:
    """Score all folds, time their training, and time prediction on the first."""
    frame, truth = load(path, name, has_amounts)
    splits = folds(np.zeros(len(truth)) if has_amounts else truth)
    splits = splits[:1] if frame.shape[1] > ONE_FOLD_ABOVE_COLUMNS else splits
    fits = [fit(untrained(name, frame, has_amounts), frame, truth, *split) for split in splits]
    predict = fits[0].model.predict if has_amounts else fits[0].model.predict_proba
    batch, row = frame.sample(BATCH_ROWS, replace=True, random_state=0), frame.iloc[:1]
    loss = float(np.concatenate([it.losses for it in fits]).mean())
    hits = np.concatenate([it.hits for it in fits])
    return {
        "loss": loss**0.5 if has_amounts else loss,
        "hits": float(hits.mean()) if len(hits) else None,
        "training": float(np.median([it.seconds for it in fits])),
        "batch": best_time(lambda: predict(batch), BUDGET / 2) / BATCH_ROWS,
        "one_row": best_time(lambda: predict(row), BUDGET / 5),
    }
