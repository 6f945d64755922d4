"""Times pandas."""

from typing import Literal

import pandas as pd
from timing import best_time


def read(path: str, engine: Literal["c", "pyarrow"]) -> float:
    """Time reading a CSV file."""
    return best_time(lambda: pd.read_csv(path, engine=engine))


def read_and_write(source: str, result: str) -> float:
    """Time reading one file with the faster engine, and writing another's contents again."""
    answers = pd.read_csv(result)
    reading = min(read(source, "c"), read(source, "pyarrow"))
    return reading + best_time(lambda: answers.to_csv(result, index=False))
