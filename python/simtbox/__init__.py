"""Runs Ascend C kernels on NumPy arrays and CPU tensors, and names their bugs by source line.

module = simtbox.build("kernels.asc")
report = module.vec_add[4, 256](x, y, z, 1000, mode="check")
"""

from ._buffer import Buffer, to_device, zeros
from ._errors import ArgumentError, CompileError, KernelError, KernelWarning
from ._launcher import Launcher, Options, compare
from ._module import Kernel, Module, build, load
from ._report import Column, Comparison, Finding, History, Launch, Line, Note, Report, Step

__all__ = [
    "ArgumentError",
    "Buffer",
    "Column",
    "Comparison",
    "CompileError",
    "Finding",
    "History",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Launch",
    "Launcher",
    "Line",
    "Module",
    "Note",
    "Options",
    "Report",
    "Step",
    "build",
    "compare",
    "load",
    "to_device",
    "zeros",
]
