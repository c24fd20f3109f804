"""pytest's `--simtbox-mode`, which runs a whole suite's launches under a tool."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("simtbox").addoption(
        "--simtbox-mode",
        choices=("run", "check", "profile"),
        help="the mode of each launch that names none (default: $SIMTBOX_MODE, or run)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if mode := config.getoption("simtbox_mode"):
        # Through the environment it reaches workers and programs that tests start, too.
        patch = pytest.MonkeyPatch()
        patch.setenv("SIMTBOX_MODE", mode)
        config.add_cleanup(patch.undo)
