"""Prepares numbers, vectors and structs that are passed by value. The library converts them."""

import operator
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _yoke
from ._arrays import Array, argument_over, array_over, packed
from ._dtypes import CODES, SMALL_FLOATS, name_of
from ._errors import ArgumentError
from ._layouts import Layout, layout_for

_BYTE_STRINGS = (bytes, bytearray, memoryview)
_FLOATING = {code for name, code in CODES.items() if "float" in name}
_DOUBLE_LIMIT = int(np.finfo(np.float64).max)

# The extension converts these by itself. Python tells it the classes, so that one build of it
# serves NumPy 1 and 2.
_yoke.scalar_types.update({t.type: CODES[t.name] for t in map(np.dtype, "?bBhHiIlLqQefd")})


def _integer(value: int, what: str, floating: bool) -> int | float:
    if -(2**63) <= value < 2**64:
        return value
    if floating and abs(value) <= _DOUBLE_LIMIT:
        return float(value)
    raise ArgumentError(f"{what}: the integer takes {value.bit_length()} bits, and does not fit")


def _flattened(values: Sequence[Any]) -> Sequence[Any]:
    """Return the numbers of a matrix or of a field with several axes, in memory order."""
    rows = [row for row in values if isinstance(row, list | tuple | range) or np.ndim(row)]
    if not rows or len(rows) < len(values) or len({len(row) for row in rows}) > 1:
        return values
    return _flattened([number for row in rows for number in row])


def _vector(values: Sequence[Any], what: str) -> Array:
    """NumPy's own choice of dtype could round large integers."""
    values = _flattened(values)
    if all(isinstance(v, Integral | np.bool_) for v in values):
        numbers = [int(v) for v in values]
        for dtype in (np.int64, np.uint64):
            if all(np.iinfo(dtype).min <= n <= np.iinfo(dtype).max for n in numbers):
                return np.array(numbers, dtype)
    elif all(isinstance(v, Real | np.bool_) for v in values):
        return np.array(values, np.float64)
    raise ArgumentError(f"{what}: expected a vector of real numbers up to 64 bits, got {values!r}")


def _from_array(array: Array, what: str) -> object:
    if name_of(array.dtype) in SMALL_FLOATS:
        return argument_over(packed(array), 0, _yoke.ARG_VECTOR)
    if array.dtype.kind == "V":
        array = packed(array)
        layout = layout_for(array.dtype, array.shape) if array.dtype.names else None
        return _yoke.Argument(_yoke.ARG_BYTES, array.tobytes(), 0, _yoke.TYPES["uint8"], layout)
    if array.ndim == 0 and array.dtype.kind in "biufc":
        return by_value(array[()], what)
    return argument_over(packed(array), 0, _yoke.ARG_VECTOR)


def _fields(pairs: Any, what: str, layout: Layout | None) -> _yoke.Argument:
    """Describe a struct by (name or None, value) pairs, or an array of structs by its elements."""
    converted = []
    for index, (name, value) in enumerate(pairs):
        if not isinstance(name, str | None):
            raise ArgumentError(f"{what}: expected the names of fields as keys, got {name!r}")
        part = layout and layout.part(index if name is None else name)
        converted.append((name, by_value(value, f"{what}.{name or index}", part)))
    return _yoke.Argument(_yoke.ARG_FIELDS, tuple(converted))


def _from_sequence(values: Sequence[Any], what: str, layout: Layout | None) -> object:
    of_structs = layout.fields if layout else any(isinstance(v, Mapping) for v in values)
    if not of_structs:
        return argument_over(_vector(values, what), 0, _yoke.ARG_VECTOR)
    names = getattr(values, "_fields", [None] * len(values))  # a named tuple has them
    return _fields(zip(names, values, strict=True), what, layout)


def by_value(value: object, what: str, layout: Layout | None = None) -> object:
    """Return a number or an Argument. `what` names the parameter, whose layout may be known."""
    floating = layout is not None and layout.type in _FLOATING
    if type(value) in _yoke.scalar_types or value is None or isinstance(value, _yoke.Array):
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
        return _from_sequence(value, what, layout)
    if isinstance(value, Mapping):
        return _fields(value.items(), what, layout)
    array = np.asarray(value) if isinstance(value, np.generic) else array_over(value, what)
    if array is not None:
        return _from_array(array, what)
    if hasattr(value, "__index__"):
        return _integer(operator.index(value), what, floating)
    raise ArgumentError(
        f"{what}: expected a number, a vector, a struct or bytes, got {type(value).__name__}"
    )
