"""Sees any array or tensor as a NumPy array over the same memory, and describes its elements."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dlpack
from ._connection import Message
from ._errors import ArgumentError

Array = NDArray[Any]
BFLOAT16: Message = {"dtype": "bfloat16"}


def array_of(value: object) -> tuple[Array, Message]:
    """Gives the array and its elements' type. A bfloat16 tensor becomes an array of its bits."""
    if isinstance(value, np.ndarray):
        return np.asarray(value), element_of(value.dtype)
    if hasattr(value, "__dlpack__"):
        tensor = _dlpack.export(value)
        is_bfloat16 = tensor.dtype == "bfloat16"
        dtype = np.dtype("uint16" if is_bfloat16 else tensor.dtype)
        array = array_at(tensor.address, dtype, tensor.shape, tensor.strides, tensor.writeable, tensor.capsule)
        return array, BFLOAT16 if is_bfloat16 else element_of(dtype)
    try:
        array = np.asarray(memoryview(value))  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentError(f"a {type(value).__name__} is not a number, an array, a tensor or a struct") from None
    return array, element_of(array.dtype)


def array_at(
    address: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    strides: tuple[int, ...] | None,
    writeable: bool,
    owner: object,
) -> Array:
    """Gives an array over memory that the owner keeps alive."""
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {"version": 3, "data": (address, not writeable), "typestr": f"|V{dtype.itemsize}"}
    memory = SimpleNamespace(__array_interface__={**interface, "shape": shape, "strides": strides}, owner=owner)
    return np.asarray(memory).view(dtype)


@functools.lru_cache(maxsize=256)
def element_of(dtype: np.dtype[Any]) -> Message:
    if dtype.fields is None and dtype.kind != "c":
        return {"dtype": _name_of(dtype)}
    return {"record": {"size": dtype.itemsize, "numbers": _numbers_in(dtype, 0)}}


def _name_of(dtype: np.dtype[Any]) -> str:
    if dtype.kind not in "biuf" and dtype.name != "bfloat16":
        raise ArgumentError(f"elements of type {dtype} cannot be passed")
    return dtype.name


def _numbers_in(dtype: np.dtype[Any], offset: int) -> list[Message]:
    if dtype.kind == "c":
        dtype = np.dtype((f"f{dtype.itemsize // 2}", 2))
    if dtype.fields is not None:
        parts = [(dtype.fields[name][0], dtype.fields[name][1]) for name in dtype.names or ()]
    elif dtype.subdtype is not None:
        parts = [(dtype.base, start) for start in range(0, dtype.itemsize, dtype.base.itemsize)]
    else:
        return [{"offset": offset, "dtype": _name_of(dtype)}]
    return [number for part, start in parts for number in _numbers_in(part, offset + start)]


def is_packed(array: Array) -> bool:
    """Tells whether the array's memory is just as the device would hold it."""
    return array.flags.c_contiguous and array.dtype.isnative


class Packed:
    """An array's bytes as the device holds them: its own memory, or else that of a copy."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self._packed = array if is_packed(array) else array.astype(array.dtype.newbyteorder("="), order="C")
        self.memory = self._packed.reshape(-1).view(np.uint8).data

    def filled(self) -> None:
        """Carries new bytes to the array itself."""
        if self._packed is not self._array:
            np.copyto(self._array, self._packed)
