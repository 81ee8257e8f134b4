"""Arguments that are passed by value. The library checks and converts what this describes."""

import ctypes
import operator
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _yoke
from ._arrays import Array, argument_over, array_over, packed
from ._errors import ArgumentError

_BYTE_STRINGS = (bytes, bytearray, memoryview, ctypes.Structure, ctypes.Union)
_NUMPY_NUMBERS = {np.dtype(letter).type for letter in "?bBhHiIlLqQefd"}
_DOUBLE_LIMIT = int(np.finfo(np.float64).max)


def _integer(value: int, what: str, floating: bool) -> int | float:
    if -(2**63) <= value < 2**64:
        return value
    if floating and abs(value) <= _DOUBLE_LIMIT:
        return float(value)
    raise ArgumentError(f"{what}: the integer takes {value.bit_length()} bits, and does not fit")


def _vector(values: Sequence[Any], what: str) -> Array:
    """NumPy's own choice of dtype could round large integers."""
    if all(isinstance(v, Integral | np.bool_) for v in values):
        numbers = [int(v) for v in values]
        for dtype in (np.int64, np.uint64):
            if all(np.iinfo(dtype).min <= n <= np.iinfo(dtype).max for n in numbers):
                return np.array(numbers, dtype)
    elif all(isinstance(v, Real | np.bool_) for v in values):
        return np.array(values, np.float64)
    raise ArgumentError(f"{what}: expected a vector of real numbers up to 64 bits, got {values!r}")


def _from_array(array: Array, what: str) -> object:
    if array.dtype.kind == "V":
        return argument_over(np.frombuffer(packed(array).tobytes(), np.uint8), 0, _yoke.ARG_BYTES)
    if array.ndim == 0 and array.dtype.kind in "biufc":
        return by_value(array[()], what)
    return argument_over(packed(array), 0, _yoke.ARG_VECTOR)


def by_value(value: object, what: str, floating: bool = False) -> object:
    """Return a number or an Argument. `what` names the parameter; `floating` tells its sort."""
    if type(value) in _NUMPY_NUMBERS:
        return value
    if type(value) is int:  # the tests against `numbers` below are slow
        return _integer(value, what, floating)
    if isinstance(value, np.timedelta64):  # it claims to be an integer, but has a unit
        raise ArgumentError(f"{what}: expected a plain number, got {value!r}")
    if isinstance(value, Integral):
        return _integer(int(value), what, floating)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, complex | np.complexfloating):
        value = (value.real, value.imag)
    if isinstance(value, _BYTE_STRINGS):
        return argument_over(np.frombuffer(bytes(value), np.uint8), 0, _yoke.ARG_BYTES)
    if isinstance(value, list | tuple | range):
        return argument_over(_vector(value, what), 0, _yoke.ARG_VECTOR)
    array = np.asarray(value) if isinstance(value, np.generic) else array_over(value)
    if array is not None:
        return _from_array(array, what)
    if hasattr(value, "__index__"):
        return _integer(operator.index(value), what, floating)
    raise ArgumentError(f"{what}: expected a number, a vector or bytes, got {type(value).__name__}")
