"""A small, fast model for tables that can say why, with fuzzy clustering and validity indices.

The estimators follow scikit-learn's conventions. `icc_knn.metrics` rates partitions, and
`icc_knn.dask` fits to arrays that are spread over several machines.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._core import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
else:
    # Importing scikit-learn takes a second, which the `icc-knn` command must not wait for.
    def __getattr__(name: str) -> Any:
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("._api", __name__)
            if hasattr(api, name):
                return globals().setdefault(name, getattr(api, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
