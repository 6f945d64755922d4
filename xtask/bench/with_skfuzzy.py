"""Times scikit-fuzzy."""

from skfuzzy import cmeans
from timing import Array, Fit, best_form, best_time, iteration_time, start_memberships


def iteration(path: str, clusters: int, m: float) -> float:
    """Time one FCM iteration."""

    def prepare(points: Array) -> Fit:
        start = start_memberships(points, clusters).T.copy()
        return lambda limit: cmeans(points.T, clusters, m, 0, limit, init=start)[5]

    return iteration_time(path, prepare)


def fit(path: str, clusters: int) -> float:
    """Time a whole fit. There is no default tolerance; this is the one in its examples."""
    points = best_form(path, lambda part: lambda: cmeans(part.T, clusters, 2, 0, 3, seed=0))
    return best_time(lambda: cmeans(points.T, clusters, 2, 0.005, 1000, seed=0))
