"""Times fuzzy-c-means. `method` names one of its classes."""

from typing import Any

import fcmeans
from timing import Array, Fit, best_form, best_time, iteration_time, start_memberships


def iteration(path: str, clusters: int, m: float, method: str) -> float:
    """Time one iteration."""
    base: Any = getattr(fcmeans, method)

    def prepare(points: Array) -> Fit:
        start = start_memberships(points, clusters)

        # Its own start would force double precision, and for GG run another method first.
        class Started(base):
            def _init_u(self, _: Array) -> None:
                self.u, self.iterations = start, 0

            def _update_u(self, rows: Array) -> None:
                super()._update_u(rows)
                self.iterations += 1

        def run(limit: int) -> int:
            model = Started(n_clusters=clusters, m=m, max_iter=limit, error=1e-9)
            model.fit(points)
            return model.iterations

        return run

    return iteration_time(path, prepare)


def fit(path: str, clusters: int, method: str) -> float:
    """Time a whole fit."""

    def run(points: Array, **settings: int) -> None:
        getattr(fcmeans, method)(n_clusters=clusters, random_state=0, **settings).fit(points)

    points = best_form(path, lambda part: lambda: run(part, max_iter=3))
    return best_time(lambda: run(points))
