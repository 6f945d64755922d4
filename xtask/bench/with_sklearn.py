"""Times scikit-learn's clusterers and indices."""

from collections.abc import Callable

import numpy as np
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, BisectingKMeans, KMeans
from sklearn.preprocessing import scale
from timing import Array, Fit, best_form, best_time, iteration_time

INTERNAL = {
    "silhouette": metrics.silhouette_score,
    "davies_bouldin": metrics.davies_bouldin_score,
    "calinski_harabasz": metrics.calinski_harabasz_score,
}
EXTERNAL = {"ari": metrics.adjusted_rand_score, "nmi": metrics.normalized_mutual_info_score}


def k_means_iteration(path: str, clusters: int, algorithm: str) -> float:
    """Time one k-means iteration."""

    def prepare(points: Array) -> Fit:
        model = KMeans(clusters, init=points[:clusters], tol=0, algorithm=algorithm)
        return lambda limit: model.set_params(max_iter=limit).fit(points).n_iter_

    return iteration_time(path, prepare)


def fit(path: str, clusters: int, method: str) -> float:
    """Time a whole fit of k-means, bisecting k-means or a linkage."""
    model = {
        "kmeans": KMeans(clusters, n_init=10, random_state=0),
        "divisive": BisectingKMeans(clusters, n_init=10, random_state=0),
    }.get(method, AgglomerativeClustering(clusters, linkage=method))
    points = best_form(path, lambda part: lambda: model.fit(part))
    return best_time(lambda: model.fit(points))


def sweep(path: str) -> float:
    """Time one k-means fit for each count from 2 to 10."""

    def fits(points: Array) -> Callable[[], object]:
        points = scale(points)
        return lambda: [KMeans(c, n_init=1, random_state=0).fit(points) for c in range(2, 11)]

    return best_time(fits(best_form(path, fits)))


def index(path: str, name: str, labels: list[int], truth: list[int]) -> float | None:
    """Time an index, if scikit-learn has it."""
    clusters, classes = np.array(labels), np.array(truth)
    if name in EXTERNAL:
        return best_time(lambda: EXTERNAL[name](classes, clusters))
    if name not in INTERNAL:
        return None

    def score(points: Array) -> Callable[[], object]:
        return lambda: INTERNAL[name](points, clusters[: len(points)])

    return best_time(score(best_form(path, score)))
