"""The `icc-knn` command, which `python -m icc_knn` also runs."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
