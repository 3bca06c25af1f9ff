"""The command `ematch-opt`, which is also `python -m ematch`."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would put Ctrl-C off until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return 0 if _native.command(["ematch-opt", *sys.argv[1:]]) else 1


if __name__ == "__main__":
    sys.exit(main())
