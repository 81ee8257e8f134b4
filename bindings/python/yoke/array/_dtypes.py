"""The element types, and the standard's functions about them. The dtypes are NumPy's own."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _yoke
from .._device import Device
from .._errors import ArrayTypeError, ArrayValueError
from .._layouts import DType

bool = np.dtype("bool")
int8 = np.dtype("int8")
int16 = np.dtype("int16")
int32 = np.dtype("int32")
int64 = np.dtype("int64")
uint8 = np.dtype("uint8")
uint16 = np.dtype("uint16")
uint32 = np.dtype("uint32")
uint64 = np.dtype("uint64")
float32 = np.dtype("float32")
float64 = np.dtype("float64")
complex64 = np.dtype("complex64")
complex128 = np.dtype("complex128")

DTYPES = {code: np.dtype(name) for name, code in _yoke.TYPES.items()}
CODES = {dtype: code for code, dtype in DTYPES.items() if dtype != np.float16}
Kind = DType | str
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def code_of(dtype: DTypeLike | None) -> int:
    """Return the library's code for a dtype. None gives 0, which lets the library choose."""
    if dtype is None:
        return 0
    code = CODES.get(np.dtype(dtype).newbyteorder("="))
    if code is None:
        raise ArrayTypeError(
            "an Array holds bool, integers, float32, float64, complex64 or complex128, got "
            f"{np.dtype(dtype)}; pass dtype= to convert it, or keep it in a yoke.Buffer"
        )
    return code


def default_real(device: Device) -> DType:
    return float64 if device.fp64 else float32


def default_complex(device: Device) -> DType:
    return complex128 if device.fp64 else complex64


def _dtype_of(value: Any) -> DType:
    has_one = isinstance(value, _yoke.Array | np.ndarray | np.generic)
    return DTYPES[code_of(value.dtype if has_one else np.dtype(value))]


def _promote(a: DType, b: DType) -> DType:
    code = _yoke.type_promote(CODES[a], CODES[b])
    if not code:
        raise ArrayTypeError(f"{a} and {b} have no common type; convert one with astype()")
    return DTYPES[code]


def _with_number(dtype: DType, number: complex) -> DType:
    """A Python number takes the array's type, unless it is of a higher kind."""
    own = np.dtype(type(number))
    if _RANKS[own.kind] <= _RANKS[dtype.kind]:
        return dtype
    return _promote(dtype, complex64) if (dtype.kind, own.kind) == ("f", "c") else own


def result_type(*arrays_and_dtypes: Any) -> DType:
    """Return the dtype that these arrays, dtypes and Python numbers give together."""
    weak = (builtins.bool, int, float, complex)
    numbers = [value for value in arrays_and_dtypes if type(value) in weak]
    dtypes = [_dtype_of(value) for value in arrays_and_dtypes if type(value) not in weak]
    if not dtypes:
        raise ArrayValueError("result_type needs at least one array or dtype")
    return reduce(_with_number, numbers, reduce(_promote, dtypes))


def can_cast(from_: Any, to: DTypeLike, /) -> builtins.bool:
    """Tell whether type promotion takes `from_` to `to`."""
    return _yoke.type_promote(CODES[_dtype_of(from_)], code_of(to)) == code_of(to)


def isdtype(dtype: DTypeLike, kind: Kind | tuple[Kind, ...]) -> builtins.bool:
    """Tell whether a dtype is this one, or of this kind, such as "integral" or "real floating"."""
    if isinstance(kind, tuple):
        return any([isdtype(dtype, one) for one in kind])  # noqa: C419  (each is checked)
    if not isinstance(kind, str):
        return np.dtype(dtype) == np.dtype(kind)
    if kind not in _KINDS:
        raise ArrayValueError(f"expected one of the kinds {', '.join(_KINDS)}, got {kind!r}")
    return np.dtype(dtype).kind in _KINDS[kind]


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def finfo(type: Any, /) -> FloatInfo:
    """Return the limits of a real or complex type, as Python numbers."""
    info = np.finfo(_dtype_of(type))
    limits = map(float, (info.eps, info.max, info.min, info.smallest_normal))
    return FloatInfo(info.bits, *limits, dtype=info.dtype)  # type: ignore[misc,arg-type]


def iinfo(type: Any, /) -> IntegerInfo:
    """Return the limits of an integer type."""
    info = np.iinfo(_dtype_of(type))
    return IntegerInfo(info.bits, info.max, info.min, info.dtype)
