"""Times k-means and fuzzy c-means on generated embeddings, beside scikit-learn and faiss."""

from functools import cache, lru_cache
from time import perf_counter
from typing import Any

import numpy as np
from timing import Array, once

ITERATIONS = 10


@lru_cache(maxsize=1)
def generate(kind: str, rows: int, columns: int, clusters: int) -> Array:
    """Draw separate `blobs`, or unit vectors about overlapping `topics` of unequal sizes."""
    random = np.random.default_rng(0)

    def normal(count: int) -> Array:
        return random.standard_normal((count, columns), np.float32)

    if kind == "blobs":
        blobs: Array = 3 * normal(clusters)[random.integers(clusters, size=rows)] + normal(rows)
        return blobs
    shares = 1 / np.arange(5, 2 * clusters + 5)
    topics = random.choice(2 * clusters, rows, p=shares / shares.sum())
    points: Array = 0.8 * normal(2 * clusters)[topics] + normal(rows)
    # Variance falls from one axis to the next, as it does in learnt embeddings.
    points *= np.arange(1, columns + 1, dtype=np.float32) ** -0.4
    points[:] = points @ np.linalg.qr(normal(columns))[0]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points


def estimator(name: str, clusters: int, **settings: Any) -> Any:
    """Make scikit-learn's k-means, or our `kmeans` or `fcm` in the same units."""
    if name == "scikit-learn":
        from sklearn.cluster import KMeans

        return KMeans(clusters, random_state=0, **settings)
    import icc_knn

    method = icc_knn.KMeans if name == "kmeans" else icc_knn.FuzzyCMeans
    return method(clusters, scale="none", **settings)


@cache
def iterations(kind: str, rows: int, columns: int, clusters: int) -> int:
    """Count scikit-learn's iterations of up to ten. It stops once no label changes."""
    points = generate(kind, rows, columns, clusters)
    model = estimator("scikit-learn", clusters, init=points[:clusters], max_iter=ITERATIONS, tol=0)
    return int(model.fit(points).n_iter_)


def ten_iterations(name: str, kind: str, rows: int, columns: int, clusters: int) -> float:
    """Time the fastest of three whole calls that make those iterations from the first rows."""
    points = generate(kind, rows, columns, clusters)
    start, count = points[:clusters], iterations(kind, rows, columns, clusters)
    if name == "faiss":
        import faiss

        # By default it would iterate on a sample.
        index = faiss.Kmeans(columns, clusters, niter=count, max_points_per_centroid=rows)
        index.cp.min_points_per_centroid = 1
        return min(once(lambda: index.train(points, init_centroids=start)) for _ in range(3))
    model = estimator(name, clusters, init=start, max_iter=count, tol=0)
    return min(once(lambda: model.fit(points)) for _ in range(3))


def whole_fit(name: str, kind: str, rows: int, columns: int, clusters: int) -> tuple[float, float]:
    """Time the default fit, and give the squared error of its rows about their nearest centres."""
    points, model = generate(kind, rows, columns, clusters), estimator(name, clusters)
    start = perf_counter()
    model.fit(points)
    seconds = perf_counter() - start
    offsets = points - model.cluster_centers_.astype(np.float32)[model.labels_]
    return seconds, float(np.square(offsets).sum(dtype=np.float64))
