"""Prepares host arrays for the library: element types, packing, and arrays over raw memory."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _yoke
from ._dtypes import CODES, name_of, named
from ._errors import ArgumentError
from ._layouts import ctypes_dtype, holds_ctypes_structs, layout_for

Array = NDArray[Any]
DType = np.dtype[Any]
Shape = tuple[int, ...]


@lru_cache(maxsize=256)
def _element(dtype: DType) -> tuple[DType, int]:
    native = dtype.newbyteorder("=")
    if (name := name_of(native)) in CODES:
        return native if native.names else np.dtype(name), CODES[name]
    is_struct = native.kind == "V" and not native.hasobject and not native.shape
    if is_struct and 0 < native.itemsize < _yoke.STRUCT_FLAG:
        return native, _yoke.STRUCT_FLAG | native.itemsize
    raise ArgumentError(
        f"expected a dtype of booleans, numbers up to 64 bits or plain structs, got {dtype}"
    )


def element(dtype: DTypeLike) -> tuple[DType, int]:
    """Return the dtype in native byte order, and yoke's code for it."""
    if type(dtype) is type or type(dtype) is str:  # these can be hashed, and are the usual ones
        name: Any = dtype  # mypy takes a class to be unhashable
        return _named_element(name)
    return _element(np.dtype(dtype))


@lru_cache(maxsize=64)
def _named_element(name: type | str) -> tuple[DType, int]:
    return _element(named(name) if isinstance(name, str) else np.dtype(name))


def _is_masked(value: object) -> bool:
    if isinstance(value, list | tuple):
        nested = bool(value) and not np.isscalar(value[0])
        return nested and any(map(_is_masked, value))
    if type(value) is np.ndarray or not isinstance(value, np.ndarray | np.void):
        return False
    mask = np.ma.getmask(value)
    return any(mask.tobytes()) if mask.dtype.names else bool(mask.any())


def refuse_masked(value: object, what: str) -> None:
    """Device memory has no mask, so the values under one would be taken as real."""
    if _is_masked(value):
        raise ArgumentError(
            f"{what}: expected an array with no masked elements, as a device has no mask; pass "
            "x.filled(value), or x.data and x.mask separately"
        )


def array_over(value: object, what: str) -> Array | None:
    """Return an array that shares the memory of `value`, or None if it exposes none."""
    if isinstance(value, np.ndarray):
        refuse_masked(value, what)
        return np.asarray(value)
    try:
        memory = memoryview(value)  # type: ignore[arg-type]
    except TypeError:
        return None
    if holds_ctypes_structs(value):  # their buffer's format leaves the padding out
        kind: Any = type(value)
        return np.ndarray((), ctypes_dtype(kind), memory)
    return np.asarray(memory)


def is_packed(array: Array) -> bool:
    """Tell whether a kernel can use the array's memory as it is."""
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype == _element(array.dtype)[0]


def packed(array: Array) -> Array:
    """Return the array in C order and native byte order: itself, or else a copy."""
    return array if is_packed(array) else array.astype(_element(array.dtype)[0], order="C")


def argument_over(
    array: Array, marks: int = 0, kind: int = _yoke.ARG_ARRAY, described: bool = False
) -> _yoke.Argument:
    """Make a packed array an argument. If `described`, its fields and shape go with it."""
    layout = layout_for(array.dtype, array.shape) if described else None
    return _yoke.Argument(kind, array, marks, _element(array.dtype)[1], layout)


class _Memory:
    """The base of an array over memory that `owner` keeps allocated."""

    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def array_at(
    address: int,
    shape: Shape,
    dtype: DType,
    *,
    owner: object,
    readonly: bool,
    strides: Shape | None = None,
) -> Array:
    """Return an array over foreign memory. It and all of its views keep `owner` alive."""
    if 0 in shape:
        return np.empty(shape, dtype)
    interface: dict[str, object] = {
        "version": 3,
        "data": (address, readonly),
        "shape": shape,
        "strides": strides,
        "typestr": f"|V{dtype.itemsize}",
    }
    return np.asarray(_Memory(owner, interface)).view(dtype)
