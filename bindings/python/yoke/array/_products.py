"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import _yoke
from .._errors import ArrayValueError
from ._convert import axes_of, beside
from ._creation import lengths_of
from ._manipulation import moveaxis, permute_dims, reshape
from ._maths import conj

if TYPE_CHECKING:
    from ._array import Array


def matmul(x1: Array, x2: Array, /) -> Array:
    """Return the matrix product over the last two axes, broadcast over the others."""
    a, b = beside(x1, x2)
    return _yoke.array_matmul(a, b)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """Return the sum of conj(x1) * x2 along an axis, broadcast over the others."""
    x1, x2 = beside(x1, x2)
    a, b = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ArrayValueError(f"vecdot: the shapes {x1.shape} and {x2.shape} differ on axis {axis}")
    products = (conj(a) if a.dtype.kind == "c" else a) * b
    return products.any(-1) if products.dtype.kind == "b" else products.sum(-1, products.dtype)


def tensordot(
    x1: Array, x2: Array, /, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """Sum products over these axes of each: a number means the last of x1 and the first of x2."""
    x1, x2 = beside(x1, x2)
    if not isinstance(axes, tuple | list):
        if axes < 0:
            raise ArrayValueError(f"tensordot: expected a number of axes, got {axes}")
        axes = range(-axes, 0), range(axes)
    summed1, summed2 = axes_of(lengths_of(axes[0]), x1.ndim), axes_of(lengths_of(axes[1]), x2.ndim)
    lengths = [x1.shape[axis] for axis in summed1]
    if lengths != [x2.shape[axis] for axis in summed2]:
        raise ArrayValueError(
            f"tensordot: axes {summed1} of {x1.shape} and axes {summed2} of {x2.shape} differ"
        )
    kept1 = [axis for axis in range(x1.ndim) if axis not in summed1]
    kept2 = [axis for axis in range(x2.ndim) if axis not in summed2]
    rows, columns = [x1.shape[axis] for axis in kept1], [x2.shape[axis] for axis in kept2]
    a = reshape(permute_dims(x1, (*kept1, *summed1)), (math.prod(rows), math.prod(lengths)))
    b = reshape(permute_dims(x2, (*summed2, *kept2)), (math.prod(lengths), math.prod(columns)))
    return reshape(matmul(a, b), (*rows, *columns))
