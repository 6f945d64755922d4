"""The partitions from which the learner draws its sample, and on which it then descends."""

import uuid
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from . import _core, _inputs, _labels
from ._arrays import packed
from ._dask_blocks import blocks_with, is_frame

# With this many rows of a class to expect, a partition does not lack half of them by chance.
_TELLING_ROWS = 50

# A block, its labels and perhaps its times.
_Block = tuple[Any, Any, Any]


class Partitions:
    """Labelled rows on Dask. The core calls `new_categories`, `record` and then `descend`."""

    def __init__(self, X: Any, y: Any, times: Any, has_amounts: bool) -> None:
        if y is None:
            raise ValueError("this requires y to be passed, but the target y is None")
        self._X, self._has_amounts = X, has_amounts
        labelled = blocks_with(X, y, times)
        found = dask.compute(*(dask.delayed(_count)(block, has_amounts) for block in labelled))
        self._blocks = [block for block, own in zip(labelled, found, strict=True) if own]
        if not self._blocks:
            raise ValueError("X has no rows")
        found = [own for own in found if own]
        self._classes = np.unique(np.concatenate([classes for classes, _ in found]))
        self._counts = np.zeros((len(found), len(self._classes)))
        for counts, (classes, own) in zip(self._counts, found, strict=True):
            counts[np.searchsorted(self._classes, classes)] = own
        self.bytes_per_round: list[int] = []

    def sample(self, max_rows: int, seed: int) -> tuple[Any, NDArray[Any], NDArray[Any] | None]:
        """Rows, labels, and weights that give each class its size back unless all rows are here."""
        sizes = self._counts.sum(axis=0)
        rates, draw = _class_rates(sizes, max_rows), dask.delayed(_draw)
        draws = [
            draw(block, None if self._has_amounts else self._classes, rates, [seed, at])
            for at, block in enumerate(self._blocks)
        ]
        parts, labels, self._drawn = zip(*dask.compute(*draws), strict=True)
        rows = _joined(parts, self._X) if is_frame(self._X) else np.concatenate(parts)
        drawn = np.concatenate(labels)
        code = np.zeros(len(drawn), np.intp) if self._has_amounts else drawn
        weights = None if len(code) == sizes.sum() else sizes[code] / np.bincount(code)[code]
        self._is_sorted = _differ(labels) if self._has_amounts else self._is_sorted_by_class()
        return rows, drawn if self._has_amounts else self._classes[code], weights

    def sampled_times(self) -> NDArray[Any]:
        task, drawn = dask.delayed(_times), zip(self._blocks, self._drawn, strict=True)
        return np.concatenate(dask.compute(*(task(*own) for own in drawn)))

    def new_categories(self, layout: bytes) -> list[tuple[int, str]]:
        if not is_frame(self._X):
            return []
        shared, task = _shared(layout), dask.delayed(_new_categories)
        found = dask.compute(*(task(shared, block) for block in self._blocks))
        return list(set().union(*found))

    def record(self, recorder: bytes, held_out: list[int]) -> list[int]:
        """Keeps records on the workers. Dask makes a lost block of them again from its source."""
        is_held_out = np.zeros(sum(map(len, self._drawn)), bool)
        is_held_out[held_out] = True
        masks = np.split(is_held_out, np.cumsum([len(drawn) for drawn in self._drawn])[:-1])
        shared, task = _shared(recorder), dask.delayed(_records)
        records = [
            task(shared, block, drawn[mask], self._has_amounts)
            for block, drawn, mask in zip(self._blocks, self._drawn, masks, strict=True)
        ]
        if self._is_sorted:
            count = len(records)
            dealt = [dask.delayed(_deal, nout=count)(own, count) for own in records]
            records = [dask.delayed(_gather)(*hands) for hands in zip(*dealt, strict=True)]
        self._records = dask.persist(*records)
        return list(dask.compute(*map(dask.delayed(len), self._records)))

    def descend(self, start: bytes, jobs: list[tuple[int, bytes]]) -> list[bytes]:
        shared, task = _shared(start), dask.delayed(_descend)
        results = dask.compute(*(task(self._records[at], shared, job) for at, job in jobs))
        sent = sum(len(start) + len(job) for _, job in jobs)
        self.bytes_per_round.append(sent + sum(map(len, results)))
        return list(results)

    def _is_sorted_by_class(self) -> bool:
        """Whether a partition lacks much of a class, so that a descent on it alone would stray."""
        counts = self._counts
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return bool(((expected >= _TELLING_ROWS) & (counts < expected / 2)).any())


def _differ(amounts: tuple[NDArray[np.float64], ...]) -> bool:
    """Whether the samples of the partitions differ in their means, by far more than chance."""
    every = np.concatenate(amounts)
    margins = (every.std() * (0.1 + 4 / np.sqrt(len(own))) for own in amounts if len(own))
    gaps = (abs(own.mean() - every.mean()) for own in amounts if len(own))
    return any(gap > margin for gap, margin in zip(gaps, margins, strict=True))


def _shared(message: bytes) -> Any:
    """Goes into the graph once, however many tasks take it."""
    return dask.delayed(message, name=f"icc-knn-{uuid.uuid4().hex}", traverse=False)


def _class_rates(sizes: NDArray[np.float64], budget: int) -> NDArray[np.float64]:
    """Cuts the largest classes to one common size, so that rare ones stay whole."""
    if budget < 20 * len(sizes):
        raise ValueError(f"max_rows is {budget}, but must be at least 20 for each class")
    ordered = np.sort(sizes)
    spare = budget - (np.cumsum(ordered) - ordered)
    return np.minimum(1.0, np.max(spare / np.arange(len(sizes), 0, -1)) / sizes)


def _joined(parts: tuple[Any, ...], X: Any) -> Any:
    """One frame, whose categorical columns stay so although each part has its own categories."""
    import pandas as pd

    declared = [name for name, dtype in X.dtypes.items() if dtype == "category"]
    joined = pd.concat([part.astype(dict.fromkeys(declared, object)) for part in parts])
    return joined.astype(dict.fromkeys(declared, "category"))


# The rest runs on the workers.


def _count(block: _Block, has_amounts: bool) -> tuple[NDArray[Any], NDArray[np.intp]] | None:
    _, labels, _ = block
    if not len(labels):
        return None
    if has_amounts:
        return np.zeros(1), np.array([len(labels)])
    classes, (codes, *_) = _labels.encode(labels)
    return classes, np.bincount(codes)


def _draw(
    block: _Block, classes: NDArray[Any] | None, rates: NDArray[np.float64], seed: list[int]
) -> tuple[Any, NDArray[Any], NDArray[np.intp]]:
    """Some rows, their places among the classes or else their amounts, and their positions."""
    rows, labels, _ = block
    codes: NDArray[Any]
    if classes is None:
        codes = _labels.amounts(labels)
    else:
        own, (places, *_) = _labels.encode(labels)
        codes = np.searchsorted(classes, own)[places]
        rates = rates[codes]
    drawn = np.flatnonzero(np.random.default_rng(seed).random(len(codes)) < rates)
    return rows.take(drawn, axis=0), codes[drawn], drawn


def _times(block: _Block, rows: NDArray[np.intp]) -> NDArray[Any]:
    return np.asarray(block[2])[rows]


def _new_categories(layout: bytes, block: _Block) -> list[tuple[int, str]]:
    return _core.new_categories(layout, _inputs.features(block[0]))


def _records(
    recorder: bytes, block: _Block, held_out: NDArray[np.intp], has_amounts: bool
) -> NDArray[np.float32]:
    rows, labels, _ = block
    if has_amounts:
        amounts = _labels.amounts(labels).copy()
        amounts[held_out] = np.nan
        return _core.records(recorder, _inputs.features(rows), amounts)
    codes, names, kind = _labels.encode(labels)[1]
    codes[held_out] = -1
    return _core.records(recorder, _inputs.features(rows), (codes, names, kind))


def _deal(records: NDArray[np.float32], count: int) -> list[NDArray[np.float32]]:
    return np.array_split(records, count)


def _gather(*hands: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.random.default_rng(0).permutation(np.concatenate(hands))


def _descend(records: NDArray[np.float32], start: bytes, job: bytes) -> bytes:
    # Arrays that have crossed the network may not be aligned.
    return _core.descend(packed(records, np.float32), start, job)
