"""Borrows the memory of other libraries' tensors, through DLPack."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from . import _yoke
from ._arrays import Array, DType, Shape, array_at
from ._dtypes import CODES, dtype_for, name_of
from ._errors import ArgumentError

CPU = (1, 0)
_HOST_TYPES = (1, 3)  # kDLCPU, and kDLCUDAHost for pinned memory
# These libraries promise that an array never changes, but their capsules may not say so.
_IMMUTABLE_LIBRARIES = frozenset(("jax", "jaxlib", "tensorflow", "pyarrow", "polars"))
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_SMALL_FLOATS = {"bfloat16": (4, 16), "float8_e4m3fn": (10, 8), "float8_e5m2": (12, 8)}
_BY_NAME = {
    dtype.name: (_CODES[dtype.kind], dtype.itemsize * 8) for dtype in map(np.dtype, _yoke.TYPES)
} | _SMALL_FLOATS
_ELEMENTS = {(*code, 1): CODES[name] for name, code in _BY_NAME.items()}


def type_code(dtype: DType) -> tuple[int, int]:
    if name_of(dtype) not in _BY_NAME:
        raise BufferError(f"DLPack has no type for {dtype}")
    return _BY_NAME[name_of(dtype)]


@dataclass
class Tensor:
    """Another library's memory, which stays allocated as long as `owner` does."""

    owner: object
    address: int
    device: tuple[int, int]
    dtype: DType
    shape: Shape
    strides: Shape | None  # in elements
    readonly: bool

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def end(self) -> int:
        return self.address + self.size * self.dtype.itemsize

    def is_contiguous(self) -> bool:
        return (
            self.strides is None
            or self.size == 0
            or all(
                length == 1 or self.strides[axis] == math.prod(self.shape[axis + 1 :])
                for axis, length in enumerate(self.shape)
            )
        )

    def host_array(self) -> Array:
        strides = self.strides and tuple(s * self.dtype.itemsize for s in self.strides)
        return array_at(
            self.address,
            self.shape,
            self.dtype,
            owner=self.owner,
            readonly=self.readonly,
            strides=strides,
        )


def _capsule(value: Any, on_host: bool) -> object:
    # yoke orders its work on foreign memory with the device's default stream.
    stream = None if on_host else _yoke.STREAM_DEFAULT
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # the protocol's way to tell a producer from before version 1
        return value.__dlpack__(stream=stream)


@lru_cache(maxsize=64)
def is_immutable_type(kind: type) -> bool:
    return any(base.__module__.partition(".")[0] in _IMMUTABLE_LIBRARIES for base in kind.__mro__)


def _says_read_only(value: Any, on_host: bool) -> bool:
    """Ask the other protocols, since a capsule from before DLPack 1 has no read-only flag."""
    with suppress(Exception):  # producers raise what they like for a protocol that they lack
        if on_host:
            return memoryview(value).readonly
    with suppress(Exception):
        interface = value.__array_interface__ if on_host else value.__cuda_array_interface__
        return bool(interface["data"][1])
    return False


def borrow(value: Any, what: str) -> Array | Tensor:
    """Share the memory of a DLPack producer: as an array on the host, else as a Tensor."""
    on_host = value.__dlpack_device__()[0] in _HOST_TYPES
    owner, address, device, code, shape, strides, readonly = _yoke.dlpack_import(
        _capsule(value, on_host)
    )
    if readonly is None:
        readonly = _says_read_only(value, on_host)
    kind: Any = type(value)
    readonly |= is_immutable_type(kind)
    dtype = dtype_for(_ELEMENTS.get(code, 0))
    if dtype is None:
        found = getattr(value, "dtype", code)
        raise ArgumentError(
            f"{what}: expected a tensor of one of NumPy's dtypes or of bfloat16, "
            f"float8_e4m3fn or float8_e5m2, got {found}"
        )
    tensor = Tensor(owner, address, device, dtype, shape, strides, readonly)
    if on_host:
        return tensor.host_array()
    if not tensor.is_contiguous():
        raise ArgumentError(
            f"{what}: expected a device tensor in C order with no gaps, got shape {shape} with "
            f"strides {strides}; use cupy.ascontiguousarray(x) or x.contiguous()"
        )
    return tensor
