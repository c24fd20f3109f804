"""Describes a launch's arguments to the executable, which checks them against the kernel's parameters."""

from __future__ import annotations

import ctypes
import dataclasses
import numbers
from collections.abc import Iterable, Mapping

import numpy as np

from ._aliasing import storages_of
from ._arrays import Array, Packed, array_of
from ._buffer import Buffer
from ._connection import Message
from ._errors import ArgumentError
from ._process import Process

_MAX_NESTING = 32


class Arguments:
    """The arguments of one launch, and the memory that goes with them."""

    def __init__(self, process: Process, values: Iterable[object]) -> None:
        self._process = process
        self._arrays: list[tuple[Array, Message]] = []
        self.values: list[Message] = []
        self.storages: list[Message] = []
        self.payloads: list[Packed] = []
        for position, value in enumerate(values):
            try:
                self.values.append(self._describe(value, 0))
            except ArgumentError as mistake:
                raise ArgumentError(f"argument {position + 1}: {mistake}") from mistake.__cause__
        for storage in storages_of([array for array, _ in self._arrays]):
            for index, offset in storage.members:
                self._arrays[index][1].update(storage=len(self.storages), offset=offset)
            self._add_storage(storage.array, storage.fixed)

    def expected(self, expect: object) -> Message:
        """Describes arrays that are only compared with, and so need not stay aliased."""
        if not isinstance(expect, Mapping):
            raise ArgumentError('expect= takes a dictionary by the names of parameters, such as {"z": array}')
        return {str(name): self._describe_expected(value) for name, value in expect.items()}

    def _describe_expected(self, value: object) -> Message:
        if isinstance(value, Buffer) or _number_of(value) is not None:
            return self._describe(value, 0)
        array, element = array_of(np.asarray(value) if isinstance(value, (list, tuple, range)) else value)
        view = {**element, "shape": array.shape, "size": array.nbytes, "storage": len(self.storages)}
        self._add_storage(array, "read-only")
        return {"view": view}

    def _add_storage(self, array: Array, fixed: str) -> None:
        self.storages.append({"size": array.nbytes, "fixed": fixed})
        self.payloads.append(Packed(array))

    def _describe(self, value: object, depth: int) -> Message:
        if isinstance(value, np.ndarray):
            return self._describe_array(value)
        if (number := _number_of(value)) is not None:
            return {"number": number}
        if value is None:
            return {}
        if isinstance(value, Buffer):
            return {"view": value._view_in(self._process)}
        if depth > _MAX_NESTING:
            raise ArgumentError(f"values nest more than {_MAX_NESTING} deep")
        if (fields := _fields_of(value)) is not None:
            return {"fields": {str(name): self._describe(field, depth + 1) for name, field in fields.items()}}
        if isinstance(value, (list, tuple)):
            return {"list": [self._describe(item, depth + 1) for item in value]}
        return self._describe_array(value)

    def _describe_array(self, value: object) -> Message:
        array, element = array_of(value)
        view = {**element, "shape": array.shape, "size": array.nbytes}
        self._arrays.append((array, view))
        return {"view": view}


def _number_of(value: object) -> str | None:
    """Gives a number as text, which keeps every digit until its type is known."""
    if isinstance(value, (int, np.integer, np.bool_)):
        return str(int(value))
    if isinstance(value, numbers.Real) or (isinstance(value, np.generic) and value.dtype.name == "bfloat16"):
        return repr(float(value))
    return None


def _fields_of(value: object) -> Mapping[str, object] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, np.void) and value.dtype.names:
        return {name: _inline(value[name]) for name in value.dtype.names}
    if isinstance(value, ctypes.Structure):
        names = (field[0] for base in type(value).__mro__ for field in vars(base).get("_fields_", ()))
        return {name: _inline(getattr(value, name)) for name in names}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value))
    return None


def _inline(field: object) -> object:
    """An array within a record is a part of it, and no buffer."""
    return [_inline(item) for item in field] if isinstance(field, (np.ndarray, ctypes.Array)) else field
