"""What the package raises and warns of."""

from __future__ import annotations

import warnings
from typing import Any

from ._report import Finding, Report


class ArgumentError(TypeError, ValueError):
    """An argument does not suit its parameter, or an option is wrong."""


class _ReportedError(Exception):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class CompileError(_ReportedError):
    """The source does not compile. `report` has the compiler's findings."""


class KernelError(_ReportedError):
    """A launch has a finding of severity `error`. `report` has the findings."""


class KernelWarning(UserWarning):
    """A finding of severity `warning`, which is `finding`."""

    finding: Finding


class ForgottenModuleError(Exception):
    """The process does not hold the module, which must be sent to it."""


_ERRORS: dict[str, type[Exception]] = {
    "argument": ArgumentError,
    "kernel": KeyError,
    "memory": MemoryError,
    "module": ForgottenModuleError,
    "failure": RuntimeError,
}


def error_of(reply: dict[str, Any]) -> Exception:
    if reply["error"] == "compile":
        return CompileError(Report(reply))
    return _ERRORS[reply["error"]](reply["text"])


def warn_of(reply: dict[str, Any], stacklevel: int) -> None:
    for entry in reply.get("warnings", ()):
        warning = KernelWarning(entry["text"])
        warning.finding = Finding(entry["finding"])
        warnings.warn(warning, stacklevel=stacklevel + 1)
