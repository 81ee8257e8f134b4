"""Pairs the library's element types with NumPy's dtypes.

bfloat16 and the 8-bit floats are dtypes of the optional package ml_dtypes. Without it, another
library's tensor of such a type gets a stand-in dtype, which kernels take but which is only bytes to
NumPy.
"""

import importlib
from functools import cache
from typing import Any

import numpy as np

from . import _yoke
from ._errors import ArgumentError

DType = np.dtype[Any]

SMALL_FLOATS = {
    "bfloat16": _yoke.BF16,
    "float8_e4m3fn": _yoke.F8_E4M3,
    "float8_e5m2": _yoke.F8_E5M2,
}
CODES = _yoke.TYPES | SMALL_FLOATS
_NAMES = {code: name for name, code in CODES.items()}
_STAND_INS = {
    np.dtype([(name, "V2" if name == "bfloat16" else "V1")]): name for name in SMALL_FLOATS
}


def name_of(dtype: DType) -> str:
    """Return the name under which CODES has the dtype, if it does."""
    return _STAND_INS.get(dtype, dtype.name)


def named(name: str) -> DType:
    """As np.dtype, but it imports ml_dtypes for one of its names."""
    if name in SMALL_FLOATS:
        try:
            importlib.import_module("ml_dtypes")
        except ImportError:
            raise ArgumentError(f"NumPy has no {name} by itself: pip install ml_dtypes") from None
    return np.dtype(name)


@cache
def dtype_for(code: int) -> DType | None:
    """Return the dtype of an element type, or None for a struct."""
    try:
        return named(_NAMES[code]) if code in _NAMES else None
    except ArgumentError:
        return next(dtype for dtype, name in _STAND_INS.items() if name == _NAMES[code])
