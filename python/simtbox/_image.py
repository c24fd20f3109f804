"""A compiled module, as Python keeps it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ._connection import Message, Target
from ._errors import ForgottenModuleError
from ._process import Process


@dataclass(frozen=True)
class Image:
    """All that a process needs to hold a module. It so outlives a fork, a pickle or the process's cache."""

    digest: str
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, reply: Message) -> Image:
        return cls(reply["module"], bytes(reply["data"]))

    def call(self, process: Process, request: Message, arrays: Sequence[Target] = ()) -> Message:
        """Makes a request about the module, whose reply may change the arrays."""
        memory = [array.memory for array in arrays]
        request["module"] = self.digest
        try:
            return process.call(request, memory, arrays)
        except ForgottenModuleError:
            return process.call({**request, "image": len(self.data)}, [*memory, memoryview(self.data)], arrays)
