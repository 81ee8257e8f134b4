"""Reductions and running totals. A lazy argument is computed in the same pass."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, TypeAlias

from numpy.typing import DTypeLike

from .. import _yoke
from .._errors import ArrayValueError
from ._convert import Axes, Operand, as_array, axis_of, is_array, operands
from ._creation import full
from ._dtypes import code_of
from ._elementwise import isclose
from ._manipulation import along, concat

if TYPE_CHECKING:
    from ._array import Array

_Type: TypeAlias = DTypeLike | None


def params(
    axis: Axes, dtype: _Type = None, keepdims: bool = False, correction: float = 0
) -> tuple[Axes, int, int, float]:
    """Return the members of yoke_reduce_params."""
    return axis, code_of(dtype), _yoke.KEEP_AXES if keepdims else 0, correction


def scan_params(axis: int | None, dtype: _Type, initial: bool) -> tuple[Axes, int, int, float]:
    return axis, code_of(dtype), _yoke.INCLUDE_INITIAL if initial else 0, 0


def sum(x: Array, /, axis: Axes = None, dtype: _Type = None, *, keepdims: bool = False) -> Array:
    """Add elements up, pairwise. Integers are added in 64 bits unless `dtype` says otherwise."""
    return _yoke.array_reduce(as_array(x), params(axis, dtype, keepdims), _yoke.REDUCE_SUM)


def prod(x: Array, /, axis: Axes = None, dtype: _Type = None, *, keepdims: bool = False) -> Array:
    """Multiply elements. Integers are multiplied in 64 bits unless `dtype` says otherwise."""
    return _yoke.array_reduce(as_array(x), params(axis, dtype, keepdims), _yoke.REDUCE_PROD)


def mean(x: Array, /, axis: Axes = None, dtype: _Type = None, *, keepdims: bool = False) -> Array:
    """Return the arithmetic mean."""
    return _yoke.array_reduce(as_array(x), params(axis, dtype, keepdims), _yoke.REDUCE_MEAN)


def var(
    x: Array, /, axis: Axes = None, *, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Return the variance, whose divisor is the count less `correction`."""
    how = params(axis, None, keepdims, correction)
    return _yoke.array_reduce(as_array(x), how, _yoke.REDUCE_VAR)


def std(
    x: Array, /, axis: Axes = None, *, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Return the square root of the variance."""
    how = params(axis, None, keepdims, correction)
    return _yoke.array_reduce(as_array(x), how, _yoke.REDUCE_STD)


def min(x: Array, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Return the least element, or NaN if there is one."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_MIN)


def max(x: Array, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Return the greatest element, or NaN if there is one."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_MAX)


def argmin(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """Return the first index of the least element, along an axis or in the flattened array."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_ARGMIN)


def argmax(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """Return the first index of the greatest element, along an axis or in the flattened array."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_ARGMAX)


def all(x: Array, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Tell whether no element is zero."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_ALL)


def any(x: Array, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Tell whether some element is not zero."""
    return _yoke.array_reduce(as_array(x), params(axis, None, keepdims), _yoke.REDUCE_ANY)


def count_nonzero(x: Array, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Count the elements that are not zero."""
    how = params(axis, None, keepdims)
    return _yoke.array_reduce(as_array(x), how, _yoke.REDUCE_COUNT_NONZERO)


def allclose(
    x1: Operand, x2: Operand, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Wait for isclose(), and tell whether it holds everywhere."""
    return builtins.bool(all(isclose(x1, x2, rtol, atol, equal_nan)))


def with_an_axis(x: Array) -> Array:
    x = as_array(x)
    return x if x.ndim else x[None]


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: _Type = None, include_initial: bool = False
) -> Array:
    """Return the running sum along an axis, which may be left out if x has only one."""
    how = scan_params(axis, dtype, include_initial)
    return _yoke.array_scan(with_an_axis(x), how, _yoke.REDUCE_SUM)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: _Type = None, include_initial: bool = False
) -> Array:
    """Return the running product along an axis, which may be left out if x has only one."""
    how = scan_params(axis, dtype, include_initial)
    return _yoke.array_scan(with_an_axis(x), how, _yoke.REDUCE_PROD)


def _border(x: Array, axis: int, value: Operand) -> Array:
    """A single number stands for a whole layer."""
    found = operands(x, value)[1]
    if is_array(found) and found.ndim:
        return found
    shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    return full(shape, found, (x[along(axis, slice(0))] + found).dtype, device=x.device)


def diff(
    x: Array,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: Operand | None = None,
    append: Operand | None = None,
) -> Array:
    """Return the differences of neighbours along an axis, taken `n` times."""
    x = as_array(x)
    axis = axis_of(axis, x.ndim)
    if n < 0:
        raise ArrayValueError(f"diff: expected an order that is not negative, got {n}")
    if prepend is not None or append is not None:
        parts = [part for part in (prepend, x, append) if part is not None]
        x = concat([_border(x, axis, part) for part in parts], axis)
    elif n == 0:
        return x.copy()
    for _ in range(builtins.min(n, x.shape[axis])):
        later, earlier = x[along(axis, slice(1, None))], x[along(axis, slice(-1))]
        x = later != earlier if x.dtype.kind == "b" else later - earlier
    return x
