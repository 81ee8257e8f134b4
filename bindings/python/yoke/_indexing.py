"""Works out which elements of a buffer an index selects, so that only those are copied."""

import math
from typing import NamedTuple

import numpy as np

from . import _yoke
from ._arrays import Shape


class Block(NamedTuple):
    """A selection as yoke_block describes it, in elements. `shape` is what NumPy would give."""

    shape: Shape
    start: int
    axes: tuple[tuple[int, int], ...]  # (length, stride), without those of length 1


def _is_basic(key: object) -> bool:
    return key is None or key is ... or type(key) in (int, slice) or isinstance(key, np.integer)


def _with_every_axis(keys: list[object], dims: int) -> list[object]:
    missing = dims - sum(key is not None and key is not ... for key in keys)
    if missing < 0 or keys.count(...) > 1:
        raise IndexError(f"too many indices for a buffer of {dims} dimensions")
    at = keys.index(...) if ... in keys else len(keys)
    return [*keys[:at], *[slice(None)] * missing, *keys[at + 1 :]]


def _merged(axes: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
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
    keys = list(index) if isinstance(index, tuple) else [index]
    if not all(map(_is_basic, keys)):
        return None
    start, axis = 0, 0
    kept: list[tuple[int, int]] = []
    for key in _with_every_axis(keys, len(shape)):
        if key is None:
            kept.append((1, 0))
            continue
        length, stride = shape[axis], math.prod(shape[axis + 1 :])
        if isinstance(key, slice):
            taken = range(length)[key]
            start += taken.start * stride
            kept.append((len(taken), taken.step * stride if len(taken) > 1 else 0))
        elif isinstance(key, (int, np.integer)) and -length <= int(key) < length:
            start += int(key) % length * stride
        else:
            raise IndexError(f"index {key} is out of bounds for axis {axis} with size {length}")
        axis += 1
    lengths = tuple(length for length, _ in kept)
    if 0 in lengths:
        return Block(lengths, 0, ((0, 1),))
    axes = _merged(kept)
    return Block(lengths, start, axes) if len(axes) <= _yoke.MAX_AXES else None


def gives_scalar(block: Block, index: object) -> bool:
    """NumPy gives a scalar for integers alone, and an array when there is an ellipsis."""
    return not block.shape and ... not in (index if isinstance(index, tuple) else (index,))
