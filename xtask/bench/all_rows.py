"""A table on which more rows help, learnt from a sample, on Dask, and in one memory."""

from time import perf_counter
from typing import Any

import dask.dataframe as dd
import icc_knn
import icc_knn.dask
import numpy as np
import pandas as pd
from dask.distributed import Client, LocalCluster

PARTITIONS = 20
TEST_ROWS = 200_000


def part(seed: int, rows: int, postcodes: int) -> Any:
    """Draw rows whose class follows two products, a threshold, a plan and a postcode."""
    effects = np.random.default_rng(0).normal(0, 0.5, postcodes)
    random = np.random.default_rng([1, seed])
    x = random.normal(size=(8, rows))
    postcode, plan = random.integers(postcodes, size=rows), random.integers(6, size=rows)
    logit = 0.8 * x[0] * x[1] + 0.5 * x[2] * (plan % 3 - 1) + (x[3] > 1) + 0.6 * x[4] - 1
    chance = 1 / (1 + np.exp(-logit - effects[postcode]))
    x[4, random.random(rows) < 0.05] = np.nan
    frame = pd.DataFrame({f"x{at}": cells for at, cells in enumerate(x)})
    frame["postcode"] = pd.Series([f"P{at}" for at in range(postcodes)]).to_numpy()[postcode]
    frame["plan"] = np.array(list("abcdef"))[plan]
    return frame.assign(label=random.random(rows) < chance)


def measure(way: str, rows: int, sample_rows: int, postcodes: int) -> dict[str, Any]:
    """Train on a `sample`, on `dask` or in `memory`, and score on new rows."""
    sizes = {"rows": rows // PARTITIONS, "postcodes": postcodes}
    model: Any
    if way == "dask":
        table = dd.from_map(part, range(PARTITIONS), **sizes)
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
            table = client.persist(table)
            len(table)
            start = perf_counter()
            model = icc_knn.dask.ICCKNNClassifier()
            model.fit(table.drop(columns="label"), table["label"], max_rows=sample_rows)
            seconds = perf_counter() - start
    else:
        if way == "sample":
            table = part(0, sample_rows, postcodes)
        else:
            table = pd.concat(part(seed, **sizes) for seed in range(PARTITIONS))
        labels, start = table.pop("label"), perf_counter()
        model = icc_knn.ICCKNNClassifier().fit(table, labels)
        seconds = perf_counter() - start
    test = part(PARTITIONS, TEST_ROWS, postcodes)
    truth = test.pop("label").to_numpy(int)
    loss = -np.log(model.predict_proba(test)[np.arange(TEST_ROWS), truth]).mean(dtype=float)
    return {"log_loss": loss, "seconds": seconds, "bytes": getattr(model, "bytes_per_round_", [])}
