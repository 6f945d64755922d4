"""Answers `cargo xtask bench`: each line in names a function of this folder and its arguments."""

import importlib
import json
import sys
import warnings

if __name__ == "__main__":
    # Peers warn when they are stopped after a set number of iterations.
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        name, arguments = json.loads(line)
        module, function = name.split(".")
        answer = getattr(importlib.import_module(module), function)(*arguments)
        print(json.dumps(answer), flush=True)
