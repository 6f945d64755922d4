"""What an environment holds."""

import platform
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_info


def describe(*packages: str) -> str:
    """Name the packages' versions, and the BLAS kernel that NumPy runs on."""
    names = [f"{name} {version(name)}" for name in packages]
    names += [f"NumPy {np.__version__}", f"Python {platform.python_version()}"]
    for pool in threadpool_info():
        kernel = pool.get("architecture", "default")
        names.append(f"{pool['internal_api']} ({kernel} kernel, {pool['num_threads']} threads)")
    return ", ".join(names)
