"""Works out which elements of a buffer an index selects, so that only those are copied."""

from collections.abc import Iterable
from functools import lru_cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from . import _yoke
from ._arrays import Array, Shape
from ._dlpack import c_strides

_ORIGIN = 1  # NumPy takes no null address


class Block(NamedTuple):
    """A selection as yoke_block describes it, in elements. `shape` is what NumPy would give."""

    shape: Shape
    start: int
    axes: tuple[tuple[int, int], ...]  # (length, stride), without those of length 1


def _is_basic(key: object) -> bool:
    return key is None or key is ... or type(key) in (int, slice) or isinstance(key, np.integer)


@lru_cache(maxsize=64)
def _model(shape: Shape) -> Array:
    """Return an array of no bytes, whose addresses and strides count a buffer's elements."""
    interface = {
        "data": (_ORIGIN, True),
        "shape": shape,
        "strides": c_strides(shape),
        "typestr": "V0",
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _merged(axes: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """Join each axis to the one before it, where together they take even steps."""
    merged: list[tuple[int, int]] = []
    for length, stride in axes:
        if merged and merged[-1][1] == length * stride:
            merged[-1] = merged[-1][0] * length, stride
        elif length != 1:
            merged.append((length, stride))
    return tuple(merged)


def locate(shape: Shape, index: object) -> Block | None:
    """Return the block of an index of integers and slices, or None if no block describes it."""
    keys = index if isinstance(index, tuple) else (index,)
    if not all(map(_is_basic, keys)):
        return None
    part = _model(shape)[keys if ... in keys else (*keys, ...)]  # with an ellipsis, it is a view
    if not part.size:
        return Block(part.shape, 0, ((0, 1),))
    start = part.__array_interface__["data"][0] - _ORIGIN
    axes = _merged(zip(part.shape, part.strides, strict=True))
    return Block(part.shape, start, axes) if len(axes) <= _yoke.MAX_AXES else None


def gives_scalar(block: Block, index: object) -> bool:
    """NumPy gives a scalar for integers alone, and an array when there is an ellipsis."""
    return not block.shape and ... not in (index if isinstance(index, tuple) else (index,))
