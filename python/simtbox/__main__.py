"""The `simtbox` command, for those who installed the package alone."""

import os
import signal
import sys

from ._process import EXECUTABLE


def main() -> None:
    # Python ignores these, and so would the command and the programs that it starts.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(EXECUTABLE, ["simtbox", *sys.argv[1:]])


if __name__ == "__main__":
    main()
