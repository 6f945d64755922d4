"""The estimators fit into scikit-learn."""

import pickle

import icc_knn
import numpy as np
import pytest
from icc_knn import FuzzyCMeans, ICCKNNClassifier, metrics
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

EXPORTS = [getattr(icc_knn, name) for name in icc_knn.__all__]
ESTIMATORS = [it for it in EXPORTS if isinstance(it, type) and issubclass(it, BaseEstimator)]
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"


def expected_failures(estimator):
    reasons = {}
    if isinstance(estimator, ICCKNNClassifier | icc_knn.ICCKNNRegressor):
        reasons[WEIGHTS] = "validation folds and random batches are drawn by row, not by weight"
    elif "m" in estimator.get_params() or isinstance(estimator, icc_knn.ClusterSweep):
        reasons[WEIGHTS] = "it asks for 1e-7, but memberships are 32-bit and converged to 1e-5"
    if isinstance(estimator, icc_knn.MahalanobisFuzzyCMeans):
        reasons["check_fit2d_1sample"] = "one row is refused, but as having no covariance"
    if isinstance(estimator, icc_knn.GeneralizedNoiseClustering):
        reasons["check_clustering"] = "by definition, the outer third of a Gaussian blob is noise"
    if WEIGHTS in reasons:
        reasons[WEIGHTS.replace("dense", "sparse")] = reasons[WEIGHTS]
    return reasons


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ESTIMATORS, ids=lambda kind: kind.__name__)
def test_check_estimator(kind):
    estimator = kind(shift=True) if kind is icc_knn.JeffreysFuzzyCMeans else kind()
    expected = expected_failures(estimator)
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"}
    assert not failed, "\n".join(f"{name}: {str(cause)[:400]}" for name, cause in failed.items())
    assert len(results) > 30


def test_pipeline_and_grid_search(iris):
    pipeline = make_pipeline(PCA(3), ICCKNNClassifier())
    grid = {"iccknnclassifier__preset": ["default", "paper"]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*iris)
    assert search.cv_results_["mean_test_score"].min() > 0.9


def test_calibration_on_a_frame(penguins):
    X, y = penguins
    calibrated = CalibratedClassifierCV(ICCKNNClassifier(), cv=2).fit(X, y)
    assert calibrated.score(X, y) > 0.97
    np.testing.assert_allclose(calibrated.predict_proba(X).sum(axis=1), 1, atol=1e-6)


def test_log_loss_takes_the_memberships_as_probabilities(iris, recwarn):
    assert cross_val_score(ICCKNNClassifier(), *iris, cv=2, scoring="neg_log_loss").mean() > -0.4
    assert not recwarn


def test_grid_search_by_a_validity_index(blobs):
    X, _ = blobs(1, columns=8, clusters=4)
    grid = {"n_clusters": np.arange(2, 7)}
    search = GridSearchCV(FuzzyCMeans(), grid, scoring=metrics.scorer("xie_beni"), cv=2).fit(X)
    assert search.best_params_ == {"n_clusters": 4}


def test_pickle_keeps_answers_and_the_report(penguins):
    X, y = penguins
    model = ICCKNNClassifier().fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert copy.report() == model.report()
    assert not hasattr(clone(model), "prototypes_")


def test_random_state(iris):
    def prototypes(random_state):
        return ICCKNNClassifier(random_state=random_state).fit(*iris).prototypes_.tobytes()

    assert prototypes(1) == prototypes(np.int32(1)) != prototypes(2)
    assert prototypes(np.random.RandomState(5)) == prototypes(np.random.RandomState(5))
    assert prototypes(None) != prototypes(None)
