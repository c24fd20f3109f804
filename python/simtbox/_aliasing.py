"""Finds the arrays of a launch that share memory, so that they share it on the device too.

A kernel sees each array packed in row-major order. Arrays can therefore share a storage only if they are
stretches of one sequence of rows: of bytes if they are packed, and otherwise of rows with the same strides.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ._arrays import Array, array_at, is_packed

# Each number's alignment divides this, and a shared storage keeps it.
_ALIGNMENT = 8


@dataclass
class Storage:
    """Memory that becomes one buffer on the device."""

    array: Array
    # Each array in it, as its index among the launch's and its offset in the packed storage.
    members: list[tuple[int, int]]
    # Why a kernel must not change it, if so.
    fixed: str = ""


@dataclass
class _Stretch:
    index: int
    array: Array
    address: int
    first: int
    end: int


def storages_of(arrays: Sequence[Array]) -> list[Storage]:
    if all(a.flags.owndata for a in arrays) and len(set(map(id, arrays))) == len(arrays):
        storages = [Storage(array, [(index, 0)]) for index, array in enumerate(arrays)]
    else:
        storages = _merged(arrays)
        _fix_tangled(storages)
    for storage in storages:
        if not storage.array.flags.writeable:
            storage.fixed = "read-only"
    return storages


def _merged(arrays: Sequence[Array]) -> list[Storage]:
    sequences: dict[Hashable, list[_Stretch]] = {}
    for index, array in enumerate(arrays):
        layout, stretch = _stretch_of(index, array)
        sequences.setdefault(layout, []).append(stretch)
    storages: list[Storage] = []
    for stretches in sequences.values():
        runs: list[list[_Stretch]] = []
        end = 0
        for stretch in sorted(stretches, key=lambda stretch: stretch.first):
            if runs and stretch.first < end:
                runs[-1].append(stretch)
                end = max(end, stretch.end)
            else:
                runs.append([stretch])
                end = stretch.end
        storages += map(_storage_of, runs)
    return storages


def _stretch_of(index: int, array: Array) -> tuple[Hashable, _Stretch]:
    address = array.__array_interface__["data"][0]
    if array.size == 0:
        return index, _Stretch(index, array, address, 0, 0)
    if is_packed(array):
        return "bytes", _Stretch(index, array, address, address, address + array.nbytes)
    rows = np.atleast_1d(array.squeeze())
    first, phase = divmod(address, rows.strides[0]) if rows.strides[0] else (0, address)
    layout = (rows.itemsize, rows.dtype.isnative, rows.shape[1:], rows.strides, phase)
    return layout, _Stretch(index, rows, address, first, first + len(rows))


def _storage_of(run: list[_Stretch]) -> Storage:
    head, end = run[0], max(stretch.end for stretch in run)
    if len(run) == 1:
        return Storage(head.array, [(head.index, 0)])
    writeable = any(stretch.array.flags.writeable for stretch in run)
    if is_packed(head.array):
        first, row_bytes = head.first - head.first % min(max(s.array.itemsize for s in run), _ALIGNMENT), 1
        whole = array_at(first, np.dtype(np.uint8), (end - first,), None, writeable, run)
    else:
        rows, first, row_bytes = head.array, head.first, head.array.nbytes // len(head.array)
        whole = array_at(head.address, rows.dtype, (end - first, *rows.shape[1:]), rows.strides, writeable, run)
    return Storage(whole, [(stretch.index, (stretch.first - first) * row_bytes) for stretch in run])


def _fix_tangled(storages: list[Storage]) -> None:
    strided = [storage for storage in storages if not is_packed(storage.array)]
    for storage, other in itertools.product(strided, storages):
        if storage is not other and np.shares_memory(storage.array, other.array):
            storage.fixed = other.fixed = "tangled"
    for storage in strided:
        if _repeats_elements(storage.array):
            storage.fixed = "repeating"


def _repeats_elements(array: Array) -> bool:
    reach = array.itemsize
    for stride, count in sorted(zip(map(abs, array.strides), array.shape)):
        if count > 1 and stride < reach:
            return True
        reach += stride * (count - 1)
    return False
