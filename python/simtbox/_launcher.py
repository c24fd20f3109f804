"""A kernel with its shape, and all that can be asked of a launch."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from . import _process
from ._arguments import Arguments
from ._connection import Message
from ._errors import ArgumentError, KernelError, warn_of
from ._image import Image
from ._report import Comparison, History, Report
from ._shapes import Extent, axes_of, count_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """The keywords of a launch. None stands for the default."""

    mode: Literal["run", "check", "profile"] | None
    """The tool that watches the launch. By default it is $SIMTBOX_MODE, or "run"."""
    seed: int | None
    """Follows one repeatable order of blocks, warps and branches."""
    seeds: int | None
    """Runs under so many seeds, and reports the first write where two of them part."""
    timeout: float | None
    """Stops the kernel after so many seconds."""
    expect: Mapping[str, object] | None
    """What parameters should hold afterwards, by name: each an array, or one number for all elements."""
    rtol: float | None
    atol: float | None
    budgets: Mapping[str, int] | None
    """The most that a profile's counters may reach."""
    cores: int | None
    max_blocks: int | None


@dataclass(frozen=True)
class Launcher:
    """What `kernel[grid, block]` gives. Call it with the kernel's arguments."""

    _image: Image = field(repr=False)
    _call: Message

    def __call__(self, *args: object, **options: Unpack[Options]) -> Report:
        """Runs the kernel, and updates its arrays in place. A finding of severity `error` raises KernelError."""
        return _report_of(self._request(args, options))

    def profile(self, *args: object, **options: Unpack[Options]) -> Report:
        """Profiles the kernel and changes no array, so that the next profile starts from the same data."""
        return _report_of(self._request(args, {**options, "mode": "profile"}, trial=True))

    def replay(
        self,
        *args: object,
        block: Extent = 0,
        thread: Extent = 0,
        start: int = 0,
        steps: int = 200,
        **options: Unpack[Options],
    ) -> History:
        """Gives the steps of one thread, from the block's step `start` on. It changes no array."""
        focus = {
            "block": axes_of("block", block, 0),
            "thread": axes_of("thread", thread, 0),
            "from": count_of("start", start),
            "limit": count_of("steps", steps),
        }
        return History(self._request(args, options, replay=focus))

    def _request(self, args: Sequence[object], options: Mapping[str, Any], **more: object) -> Message:
        process = _process.current()
        arguments = Arguments(process, args)
        launch = {**self._call, **more, "args": arguments.values, "storages": arguments.storages}
        given = {name: _plain(name, value) for name, value in options.items() if name != "expect"}
        if mode := given.get("mode") or os.environ.get("SIMTBOX_MODE"):
            given["mode"] = mode
        if given:
            launch["options"] = given
        if (expect := options.get("expect")) is not None:
            launch["expect"] = arguments.expected(expect)
        return self._image.call(process, {"launch": launch}, arguments.payloads)


def _plain(name: str, value: object) -> object:
    """Gives an option's value as JSON can hold it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {str(key): _plain(name, item) for key, item in value.items()}
    if value is None or isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if name not in Options.__annotations__:
        raise ArgumentError(f'a launch has no option "{name}"; the kernel\'s arguments go by position')
    raise ArgumentError(f"{name}= cannot be {value!r}")


def _report_of(reply: Message) -> Report:
    report = Report(reply)
    if report.status != "ok":
        raise KernelError(report)
    warn_of(reply, stacklevel=3)
    return report


def compare(*reports: Report | Mapping[str, Report]) -> Comparison:
    """Sets profiles side by side, with the cost split into its terms. A dictionary of them gives the headings."""
    labelled: list[tuple[str, Report]] = []
    for given in reports:
        labelled += given.items() if isinstance(given, Mapping) else [("", given)]
    if not all(isinstance(report, Report) for _, report in labelled):
        raise ArgumentError("compare takes the reports of profiles, such as kernel[4, 256].profile(x)")
    entries = [{"label": str(label), "report": report.to_dict()} for label, report in labelled]
    return Comparison(_process.current().call({"compare": entries}))
