"""Grids, blocks and indices, as users write them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Union

from ._errors import ArgumentError

Extent = Union[int, Sequence[int]]


def axes_of(name: str, extent: Any, missing: int) -> list[int]:
    if not isinstance(extent, (tuple, list)):
        return [count_of(name, extent), missing, missing]
    if not 1 <= len(extent) <= 3:
        raise ArgumentError(f"the {name} has one to three axes, not {len(extent)}")
    return [count_of(name, axis) for axis in (*extent, missing, missing)[:3]]


def count_of(name: str, value: Any) -> int:
    try:
        if 0 <= (count := operator.index(value)) < 1 << 32:
            return count
    except TypeError:
        pass
    raise ArgumentError(f"{name} needs whole numbers from 0 to 2**32 - 1, not {value!r}")
