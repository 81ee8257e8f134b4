"""Functions that rearrange, join and pick elements. They give views wherever strides allow."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _yoke
from .._errors import ArrayTypeError, ArrayValueError
from ._convert import Axes, as_array, axes_of, axis_of, beside, operands
from ._creation import ShapeLike, lengths_of

if TYPE_CHECKING:
    from ._array import Array

_ALL = slice(None)


def along(axis: int, index: object) -> tuple[object, ...]:
    """Return the key that applies `index` to one axis, counted from the front."""
    return (_ALL,) * axis + (index,)


def reshape(x: Array, /, shape: ShapeLike, *, copy: bool | None = None) -> Array:
    """Return the same elements in another shape, of which one length may be -1."""
    x = _yoke.array_convert(as_array(x), 0) if copy else as_array(x)
    return _yoke.array_reshape(x, lengths_of(shape), copy is False)


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """Return a view whose axis i is axes[i] of x."""
    return _yoke.array_permute(as_array(x), lengths_of(axes))


def matrix_transpose(x: Array, /) -> Array:
    """Return a view with the last two axes swapped."""
    x = as_array(x)
    if x.ndim < 2:
        raise ArrayValueError(f"a matrix transpose needs two axes or more, got shape {x.shape}")
    return permute_dims(x, (*range(x.ndim - 2), -1, -2))


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Array:
    """Return a view with these axes at new places, and the others in their old order."""
    x = as_array(x)
    moved, places = axes_of(source, x.ndim), axes_of(destination, x.ndim)
    if len(moved) != len(places):
        raise ArrayValueError(f"moveaxis: expected a place for each of {source}, got {destination}")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return permute_dims(x, order)


def broadcast_to(x: Array, /, shape: ShapeLike) -> Array:
    """Return a read-only view that repeats x to fill this shape."""
    return _yoke.array_broadcast(as_array(x), lengths_of(shape))


def broadcast_arrays(*arrays: Array) -> list[Array]:
    """Return views of the arrays, all of their common shape."""
    given = beside(*arrays)
    try:
        shape = np.broadcast_shapes(*(x.shape for x in given))
    except ValueError:
        shapes = " and ".join(str(x.shape) for x in given)
        raise ArrayValueError(f"the shapes {shapes} do not broadcast") from None
    return [broadcast_to(x, shape) for x in given]


def expand_dims(x: Array, /, axis: int | tuple[int, ...] = 0) -> Array:
    """Return a view with a new axis of length 1 at this place."""
    x = as_array(x)
    ndim = x.ndim + len(lengths_of(axis))
    new = axes_of(axis, ndim)
    return x[tuple(None if place in new else _ALL for place in range(ndim))]


def squeeze(x: Array, /, axis: Axes = None) -> Array:
    """Return a view without these axes, which have length 1. None is all such axes."""
    x = as_array(x)
    ones = [place for place, length in enumerate(x.shape) if length == 1]
    dropped = ones if axis is None else axes_of(axis, x.ndim)
    if not set(dropped) <= set(ones):
        raise ArrayValueError(f"squeeze: expected length 1 on axis {axis}, got shape {x.shape}")
    return x[tuple(0 if place in dropped else _ALL for place in range(x.ndim))]


def flip(x: Array, /, axis: Axes = None) -> Array:
    """Return a view in reverse order along these axes."""
    x = as_array(x)
    flipped = axes_of(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if place in flipped else 1) for place in range(x.ndim))]


def concat(arrays: Sequence[Array], /, axis: int | None = 0) -> Array:
    """Join arrays along an axis that they have. With None, they are flattened first."""
    parts = beside(*arrays)
    if axis is None:
        parts, axis = [reshape(x, -1) for x in parts], 0
    return _yoke.array_concat(tuple(parts), axis)


def stack(arrays: Sequence[Array], /, axis: int = 0) -> Array:
    """Join arrays of one shape along a new axis."""
    parts = beside(*arrays)
    if len({x.shape for x in parts}) > 1:
        shapes = " and ".join(map(str, dict.fromkeys(x.shape for x in parts)))
        raise ArrayValueError(f"stack: expected arrays of one shape, got {shapes}")
    return concat([expand_dims(x, axis) for x in parts], axis)


def unstack(x: Array, /, axis: int = 0) -> tuple[Array, ...]:
    """Return a view for each index along an axis."""
    x = as_array(x)
    axis = axis_of(axis, x.ndim)
    return tuple(x[along(axis, index)] for index in range(x.shape[axis]))


def repeat(x: Array, repeats: int | Array, /, axis: int | None = None) -> Array:
    """Repeat each element along an axis, or of the flattened array."""
    x, counts = operands(as_array(x), repeats)
    return _yoke.array_repeat(reshape(x, -1) if axis is None else x, counts, axis or 0)


def tile(x: Array, repetitions: ShapeLike, /) -> Array:
    """Repeat the whole array along its last axes."""
    x, times = as_array(x), lengths_of(repetitions)
    return _yoke.array_tile(x[(None,) * (len(times) - x.ndim)], times)


def roll(x: Array, /, shift: int | tuple[int, ...], axis: Axes = None) -> Array:
    """Move elements along these axes, or along the flattened array, and round to the start."""
    x = as_array(x)
    if axis is None:
        return reshape(roll(reshape(x, -1), sum(lengths_of(shift)), 0), x.shape)
    shifts, axes = lengths_of(shift), lengths_of(axis)
    if len(shifts) != len(axes) and 1 not in (len(shifts), len(axes)):
        raise ArrayValueError(f"roll: expected a shift for each of the axes {axis}, got {shift}")
    rolled = x if axes else _yoke.array_convert(x, 0)
    for i in range(max(len(shifts), len(axes)) if axes else 0):
        place = axis_of(axes[i % len(axes)], x.ndim)
        rolled = _yoke.array_roll(rolled, shifts[i % len(shifts)] % (x.shape[place] or 1), place)
    return rolled


def _indices(x: Array, indices: Any, name: str) -> Array:
    found = beside(x, indices)[1]
    if found.dtype.kind not in "iu" and found.size:
        raise ArrayTypeError(f"{name}: expected indices of an integer type, got {found.dtype}")
    return found if found.dtype.kind in "iu" else found.astype(np.int64)


def take(x: Array, indices: Array, /, axis: int | None = None) -> Array:
    """Return the elements at these indices along an axis, or of the flattened array."""
    x = reshape(x, -1) if axis is None else as_array(x)
    return x[along(axis_of(axis or 0, x.ndim), _indices(x, indices, "take"))]


def take_along_axis(x: Array, indices: Array, /, axis: int = -1) -> Array:
    """Return elements by indices that have an axis for each of x's, as argsort gives them."""
    x = as_array(x)
    return _yoke.array_take_along(x, _indices(x, indices, "take_along_axis"), operator.index(axis))
