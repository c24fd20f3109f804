"""Modules and their kernels."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Union

from . import _process
from ._connection import Message
from ._errors import ArgumentError, warn_of
from ._image import Image
from ._launcher import Launcher
from ._shapes import Extent, axes_of, count_of

File = Union[str, "os.PathLike[str]"]


def build(
    *files: File,
    source: str | None = None,
    defines: Mapping[str, object] | Iterable[str] = (),
    include_dirs: Iterable[File] = (),
) -> Module:
    """Compiles the kernels of source files, or of source text. A define of None has no value."""
    if bool(files) == (source is not None):
        raise ArgumentError("build needs either files or source=")
    if isinstance(defines, str) or isinstance(include_dirs, (str, os.PathLike)):
        raise ArgumentError("defines and include_dirs are collections, even of one")
    if isinstance(defines, Mapping):
        defines = [_define(name, value) for name, value in defines.items()]
    defines = list(defines)
    if not all(isinstance(text, str) for text in ["" if source is None else source, *defines]):
        raise ArgumentError("source= and each of a list of defines must be a str")
    if any("\n" in str(file) or "__global__" in str(file) for file in files):
        raise ArgumentError("build takes the names of files; give text as source=")
    request = {
        "dir": str(Path.cwd()),
        "files": [os.fsdecode(file) for file in files],
        "source": source,
        "defines": defines,
        "include_dirs": [os.fsdecode(folder) for folder in include_dirs],
    }
    for file in files:
        Path(file).stat()  # raises what Python programs expect of a missing file
    reply = _process.current().call({"build": request})
    warn_of(reply, stacklevel=2)
    return Module(reply)


def _define(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}={int(value) if isinstance(value, bool) else value}"


def load(module: File | bytes) -> Module:
    """Takes a kernel module from `simtbox build` or another compiler, as a file or its bytes."""
    binary = module if isinstance(module, bytes) else Path(module).read_bytes()
    request = {"load": {"dir": str(Path.cwd()), "size": len(binary)}}
    return Module(_process.current().call(request, [memoryview(binary)]))


class Module:
    """Compiled kernels: `module.name`, or `module["name<float>"]`, which also instantiates a template."""

    def __init__(self, reply: Message) -> None:
        self._image = Image.of(reply)
        self._found: dict[str, Kernel] = {}
        self._kernels = tuple(Kernel(image=self._image, **kernel) for kernel in reply.get("kernels", ()))

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise ArgumentError(f"a module takes the name of a kernel, not {name!r}")
        if name not in self._found:
            reply = self._image.call(_process.current(), {"find": name})
            warn_of(reply, stacklevel=2)
            image = Image.of(reply) if "data" in reply else self._image
            self._found[name] = Kernel(image=image, **reply["kernels"][0])
        return self._found[name]

    def __getattr__(self, name: str) -> Kernel:
        # Python and notebooks ask for many such names.
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            kernel = vars(self)[name] = self[name]
        except KeyError as missing:
            raise AttributeError(*missing.args) from None
        return kernel

    def __contains__(self, kernel: object) -> bool:
        return any(kernel in (own, own.name) for own in self)

    def __iter__(self) -> Iterator[Kernel]:
        return iter(self._kernels)

    def __dir__(self) -> list[str]:
        return [kernel.name for kernel in self if kernel.name.isidentifier()]

    def __repr__(self) -> str:
        return f"<simtbox.Module: {'; '.join(kernel.prototype for kernel in self) or 'no kernels'}>"


@dataclass(frozen=True)
class Kernel:
    """`kernel[grid, block, dyn_ubuf_size]` gives it a shape. A hybrid kernel takes `kernel[blocks]`."""

    name: str
    prototype: str
    hybrid: bool
    export: str = field(repr=False)
    image: Image = field(repr=False)

    # Python would iterate for ever through kernel[0], kernel[1] and so on.
    __iter__ = None

    def __getitem__(self, shape: Extent | tuple[Extent, Extent | None] | tuple[Extent, Extent | None, int]) -> Launcher:
        parts = shape if isinstance(shape, tuple) else (shape,)
        if not 1 <= len(parts) <= 3:
            raise ArgumentError("a kernel's shape is [grid, block, dyn_ubuf_size]; write a 2-D grid as a tuple")
        call: Message = {"kernel": self.export, "grid": axes_of("grid", parts[0], 1)}
        if len(parts) > 1 and parts[1] is not None:
            call["block"] = axes_of("block", parts[1], 1)
        if len(parts) > 2:
            call["dyn_ubuf_size"] = count_of("dyn_ubuf_size", parts[2])
        return Launcher(self.image, call)

    def __call__(self, *_: object, **__: object) -> NoReturn:
        shape = "blocks" if self.hybrid else "grid, block"
        raise ArgumentError(f"{self.name} needs a shape first, as in kernel[{shape}](...)")
