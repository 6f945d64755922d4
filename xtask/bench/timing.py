"""How work in Python is timed, and how peers get the input that suits them best."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Fit = Callable[[int], int]
"""Fits with at most so many iterations, and returns how many it made."""

BUDGET = float(os.environ["BENCH_BUDGET"])
"""Work is repeated until it has taken this many seconds."""


def once(work: Callable[[], object]) -> float:
    """Time one run."""
    start = perf_counter()
    work()
    return perf_counter() - start


def best_time(work: Callable[[], object], budget: float = BUDGET) -> float:
    """Time the fastest run. There are at least two, unless the first dwarfs any warming up."""
    runs: list[float] = []
    spent = 0.0
    while spent <= budget or (len(runs) == 1 and spent <= 4 * BUDGET):
        runs.append(once(work))
        spent += runs[-1]
    return min(runs)


def best_form(path: str, prepare: Callable[[Array], Callable[[], object]]) -> Array:
    """Load points in the precision and layout for which work on a tenth of them is fastest."""
    points = np.load(path)
    part = points[: max(len(points) // 10, 1000)]
    forms: list[tuple[Any, Any]] = [(kind, order) for kind in ("f4", "f8") for order in "CF"]
    fastest = min(forms, key=lambda form: best_time(prepare(part.astype(*form)), BUDGET / 20))
    best: Array = points.astype(*fastest)
    return best


def iteration_time(path: str, prepare: Callable[[Array], Fit]) -> float:
    """Time one iteration, as the difference between a longer fit and a shorter one."""

    def trial(part: Array) -> Callable[[], int]:
        fit = prepare(part)
        return lambda: fit(2)

    fit = prepare(best_form(path, trial))
    made: list[int] = []
    short = best_time(lambda: made.append(fit(1)))
    limit = int(np.clip(2 * BUDGET / short, 3, 21))
    long = best_time(lambda: made.append(fit(limit)))
    return (long - short) / (made[-1] - made[0])


def start_memberships(points: Array, clusters: int) -> Array:
    """Give the rows' memberships around the first of them, in the points' precision."""
    squares = np.square(points).sum(axis=1)
    distances = squares[:, None] + squares[:clusters] - 2 * points @ points[:clusters].T
    nearness: Array = 1 / np.maximum(distances, 1e-3)
    nearness /= nearness.sum(axis=1, keepdims=True)
    return nearness
