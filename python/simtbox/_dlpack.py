"""Reads DLPack capsules. NumPy's own reader has no bfloat16, and many versions give only read-only arrays."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any

from ._errors import ArgumentError

_CPU_DEVICES = (1, 3)  # the CPU's memory, and pinned memory
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_READ_ONLY = 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass
class Export:
    """A tensor's memory, which lasts as long as the capsule."""

    capsule: object
    address: int
    dtype: str
    shape: tuple[int, ...]
    # In bytes, or None for row-major order.
    strides: tuple[int, ...] | None
    writeable: bool


def export(producer: Any) -> Export:
    # PyTorch exports such a view's memory without a word of its sign.
    if hasattr(producer, "is_neg") and producer.is_neg():
        raise ArgumentError("the tensor is a negated view of its memory; pass tensor.resolve_neg()")
    try:
        try:
            capsule = producer.__dlpack__(max_version=(1, 0))
        except TypeError:  # before DLPack 1.0
            capsule = producer.__dlpack__()
    except (BufferError, RuntimeError, ValueError) as refusal:
        raise ArgumentError(f"the tensor cannot be shared: {refusal}") from refusal
    name = _name_of(capsule)
    if name == b"dltensor_versioned":
        versioned = _Versioned.from_address(_pointer_of(capsule, name))
        tensor, writeable = versioned.tensor, not versioned.flags & _READ_ONLY
    else:
        tensor, writeable = _Tensor.from_address(_pointer_of(capsule, name)), True
    if tensor.device_type not in _CPU_DEVICES:
        raise ArgumentError("the tensor is not in the CPU's memory; pass tensor.cpu()")
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise ArgumentError(f"elements of type {getattr(producer, 'dtype', tensor.code)} cannot be passed")
    kind, size = _KINDS[tensor.code], tensor.bits // 8
    return Export(
        capsule,
        (tensor.data or 0) + tensor.byte_offset,
        kind if kind == "bool" else f"{kind}{tensor.bits}",
        tuple(tensor.shape[: tensor.ndim]),
        tuple(stride * size for stride in tensor.strides[: tensor.ndim]) if tensor.strides else None,
        writeable,
    )
