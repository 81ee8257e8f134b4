"""Functions that make new arrays. None of them uses the device until its result is needed."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _yoke
from .._errors import ArrayValueError
from ._convert import NUMBERS, Number, Operand, Where, as_array, asarray, beside, device_for
from ._dtypes import code_of, default_real, int64

if TYPE_CHECKING:
    from ._array import Array

ShapeLike: TypeAlias = int | Sequence[int]
_Type: TypeAlias = DTypeLike | None
_FAR = 2**62  # a diagonal beyond any matrix


def lengths_of(shape: Any) -> tuple[int, ...]:
    several = isinstance(shape, tuple | list | range) or getattr(shape, "ndim", 0) > 0
    return tuple(map(operator.index, shape if several else (shape,)))


def number_of(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value


def zeros(shape: ShapeLike, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return an array of zeros."""
    where = device_for(device)
    code = code_of(default_real(where) if dtype is None else dtype)
    return _yoke.array_zeros(where, code, lengths_of(shape))


def empty(shape: ShapeLike, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return a new array. It holds zeros, which cost nothing here."""
    return zeros(shape, dtype, device=device)


def ones(shape: ShapeLike, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return an array of ones."""
    where = device_for(device)
    return full(shape, True, default_real(where) if dtype is None else dtype, device=where)


def full(
    shape: ShapeLike, fill_value: Operand, dtype: _Type = None, *, device: Where = None
) -> Array:
    """Return an array with `fill_value` in every place."""
    if type(fill_value) in NUMBERS and dtype is not None:
        return _yoke.array_full(device_for(device), fill_value, code_of(dtype), lengths_of(shape))
    value = asarray(fill_value, dtype, device=device)
    return _yoke.array_convert(_yoke.array_broadcast(value, lengths_of(shape)), 0)


def zeros_like(x: Array, /, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return zeros with the shape, type and device of `x`."""
    x = as_array(x)
    return zeros(x.shape, x.dtype if dtype is None else dtype, device=device_for(device, x))


def empty_like(x: Array, /, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return a new array with the shape, type and device of `x`."""
    return zeros_like(x, dtype, device=device)


def ones_like(x: Array, /, dtype: _Type = None, *, device: Where = None) -> Array:
    """Return ones with the shape, type and device of `x`."""
    return full_like(x, True, dtype, device=device)


def full_like(
    x: Array, /, fill_value: Operand, dtype: _Type = None, *, device: Where = None
) -> Array:
    """Return `fill_value` in every place, with the shape, type and device of `x`."""
    x = as_array(x)
    dtype = x.dtype if dtype is None else dtype
    return full(x.shape, fill_value, dtype, device=device_for(device, x))


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: _Type = None,
    *,
    device: Where = None,
) -> Array:
    """Return start, start + step, ... up to `stop` and without it. One number is the stop."""
    first, end, step = map(number_of, (0, start, step) if stop is None else (start, stop, step))
    where = device_for(device)
    whole = all(isinstance(number, int) for number in (first, end, step))
    if step == 0 or not math.isfinite(steps := (end - first) / step):
        raise ArrayValueError(f"arange: no number of steps of {step} leads from {first} to {end}")
    count = max(0, -((first - end) // step) if whole else math.ceil(steps))
    if not whole and steps == 0 and (end - first) * math.copysign(1, step) > 0:
        count = 1  # the quotient underflowed
    if count >= 2**63:
        raise ArrayValueError(f"arange: {count} elements are too many")
    natural = int64 if whole else default_real(where)
    kind = natural.kind if dtype is None else np.dtype(dtype).kind
    # Fractions are stepped through as such, and truncated afterwards.
    exact = natural if dtype is None or (kind in "biu" and not whole) else dtype
    found = _yoke.array_sequence(
        where, first if count else 0, step if count > 1 else 0, count, code_of(exact)
    )
    return asarray(found, dtype)


def linspace(
    start: Number,
    stop: Number,
    /,
    num: int = 50,
    *,
    dtype: _Type = None,
    device: Where = None,
    endpoint: bool = True,
) -> Array:
    """Return `num` evenly spaced numbers from `start` to `stop`."""
    where = device_for(device)
    ends = [n if isinstance(n, complex) else float(n) for n in map(number_of, (start, stop))]
    return _yoke.array_linspace(where, ends[0], ends[1], num, endpoint, code_of(dtype))


def _diagonal(k: int) -> int:
    return max(-_FAR, min(operator.index(k), _FAR))


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: _Type = None,
    *,
    device: Where = None,
) -> Array:
    """Return a matrix with ones on its k-th diagonal, counted upwards from the main one."""
    where = device_for(device)
    code = code_of(default_real(where) if dtype is None else dtype)
    return _yoke.array_eye(where, n_rows, n_rows if n_cols is None else n_cols, _diagonal(k), code)


def tril(x: Array, /, k: int = 0) -> Array:
    """Return the matrices with zeros above their k-th diagonal."""
    return _yoke.array_band(as_array(x), -_FAR, _diagonal(k))


def triu(x: Array, /, k: int = 0) -> Array:
    """Return the matrices with zeros below their k-th diagonal."""
    return _yoke.array_band(as_array(x), _diagonal(k), _FAR)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """Return the coordinates of a grid. With "xy", the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ArrayValueError(f'meshgrid: expected the indexing "xy" or "ij", got {indexing!r}')
    vectors = beside(*arrays)
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = tuple(vectors[axis].size for axis in axes)
    along = [tuple(-1 if other == axis else 1 for other in range(len(axes))) for axis in axes]
    return [full(shape, v.reshape(lengths)) for v, lengths in zip(vectors, along, strict=True)]
