"""Works out which elements of a buffer an index selects, so that only those are copied."""

import math
from dataclasses import dataclass

import numpy as np

from ._arrays import Array, Shape


@dataclass
class Span:
    """Flat elements from `start`, and the selection within them. All is counted in elements."""

    start: int
    count: int
    shape: Shape
    strides: Shape
    first: int  # of the selection, from `start`

    @property
    def is_dense(self) -> bool:
        return self.count == math.prod(self.shape)

    def select(self, flat: Array) -> Array:
        """Return the selection, as a view of the span's elements."""
        size = flat.itemsize
        strides = tuple(stride * size for stride in self.strides)
        return np.ndarray(self.shape, flat.dtype, flat, self.first * size, strides)


def _is_basic(key: object) -> bool:
    return key is None or key is ... or type(key) in (int, slice) or isinstance(key, np.integer)


def _with_every_axis(keys: list[object], dims: int) -> list[object]:
    missing = dims - sum(key is not None and key is not ... for key in keys)
    if missing < 0 or keys.count(...) > 1:
        raise IndexError(f"too many indices for a buffer of {dims} dimensions")
    at = keys.index(...) if ... in keys else len(keys)
    return [*keys[:at], *[slice(None)] * missing, *keys[at + 1 :]]


def locate(shape: Shape, index: object) -> Span | None:
    """Return the span of an index of integers and slices, or None for any other sort."""
    keys = list(index) if isinstance(index, tuple) else [index]
    if not all(map(_is_basic, keys)):
        return None
    first, axis = 0, 0
    kept: list[tuple[int, int]] = []
    for key in _with_every_axis(keys, len(shape)):
        if key is None:
            kept.append((1, 0))
            continue
        length, stride = shape[axis], math.prod(shape[axis + 1 :])
        if isinstance(key, slice):
            taken = range(length)[key]
            first += taken.start * stride
            kept.append((len(taken), taken.step * stride if len(taken) > 1 else 0))
        elif isinstance(key, (int, np.integer)) and -length <= int(key) < length:
            first += int(key) % length * stride
        else:
            raise IndexError(f"index {key} is out of bounds for axis {axis} with size {length}")
        axis += 1
    lengths = tuple(length for length, _ in kept)
    if 0 in lengths:
        return Span(0, 0, lengths, (0,) * len(kept), 0)
    reaches = [(length - 1) * stride for length, stride in kept]
    below = -sum(reach for reach in reaches if reach < 0)
    strides = tuple(stride for _, stride in kept)
    return Span(first - below, sum(map(abs, reaches)) + 1, lengths, strides, below)


def gives_scalar(span: Span, index: object) -> bool:
    """NumPy gives a scalar for integers alone, and an array when there is an ellipsis."""
    return not span.shape and ... not in (index if isinstance(index, tuple) else (index,))
