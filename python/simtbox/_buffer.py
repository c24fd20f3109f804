"""Arrays that stay on the device between launches."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from . import _process
from ._arrays import BFLOAT16, Array, Packed, array_of, element_of
from ._connection import Message
from ._errors import ArgumentError


class Buffer:
    """An array on the device, which launches use without a copy. `to_device` and `zeros` make one."""

    def __init__(self, shape: tuple[int, ...], carrier: np.dtype[Any], element: Message) -> None:
        self.shape = shape
        self.nbytes = math.prod(shape) * carrier.itemsize
        self._carrier, self._element = carrier.newbyteorder("="), element
        self._process = _process.current()
        self._id: int = self._process.call({"allocate": self.nbytes})["buffer"]
        weakref.finalize(self, self._process.garbage.append, self._id)

    @property
    def dtype(self) -> str:
        """The elements' type, by its NumPy name."""
        return str(self._element.get("dtype", self._carrier))

    def __repr__(self) -> str:
        return f"<simtbox.Buffer {self.shape} {self.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Buffer cannot be pickled or copied; use buffer.numpy()")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a Buffer is on the device, so it must be copied")
        return np.asarray(self.numpy(), dtype)

    def numpy(self) -> Array:
        """Gives a copy of the elements. Those of a bfloat16 tensor become float32, which holds them exactly."""
        array = np.empty(self.shape, self._carrier)
        self._read(array)
        return (array.astype(np.uint32) << 16).view(np.float32) if self._element is BFLOAT16 else array

    def copy_from(self, source: object) -> None:
        """Replaces the elements with those of an array or tensor of the same shape and type."""
        self._check_owner(_process.current())
        self._process.call({"write": self._id}, [Packed(self._matching(source)).memory])

    def copy_to(self, target: object) -> None:
        """Copies the elements into an array or tensor of the same shape and type."""
        array = self._matching(target)
        if not array.flags.writeable:
            raise ArgumentError("the array is read-only")
        self._read(array)

    def _matching(self, value: object) -> Array:
        array, element = array_of(value)
        if (array.shape, element) != (self.shape, self._element):
            given = element.get("dtype", array.dtype)
            raise ArgumentError(f"the buffer is {self.shape} {self.dtype}, and the array {array.shape} {given}")
        return array

    def _read(self, array: Array) -> None:
        self._check_owner(_process.current())
        self._process.call({"read": self._id}, into=[Packed(array)])

    def _view_in(self, process: _process.Process) -> Message:
        self._check_owner(process)
        return {**self._element, "shape": self.shape, "size": self.nbytes, "buffer": self._id}

    def _check_owner(self, process: _process.Process) -> None:
        if process is not self._process:
            raise ArgumentError("the Buffer was made before a fork, or by a simtbox process that has ended")


def to_device(source: object) -> Buffer:
    """Copies an array or a tensor to the device."""
    array, element = array_of(source)
    buffer = Buffer(array.shape, array.dtype, element)
    buffer.copy_from(source)
    return buffer


def zeros(shape: int | Sequence[int], dtype: DTypeLike | str = np.float32) -> Buffer:
    """Makes a buffer of zeros. The type may also be "bfloat16"."""
    extents = np.broadcast_shapes(shape)  # checks it
    if isinstance(dtype, str) and dtype == "bfloat16":
        return Buffer(extents, np.dtype(np.uint16), BFLOAT16)
    return Buffer(extents, np.dtype(dtype), element_of(np.dtype(dtype)))
