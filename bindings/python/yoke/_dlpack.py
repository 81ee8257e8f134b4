"""Tensors of other libraries, by DLPack."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _yoke
from ._arrays import Array, DType, Shape, array_at
from ._errors import ArgumentError

CPU = (1, 0)
_HOST_TYPES = (1, 3)  # kDLCPU, and kDLCUDAHost for pinned memory
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DTYPES = {
    (_CODES[dtype.kind], dtype.itemsize * 8, 1): dtype for dtype in map(np.dtype, _yoke.TYPES)
}


def type_code(dtype: DType) -> tuple[int, int]:
    if dtype.kind not in _CODES:
        raise BufferError(f"DLPack has no type for {dtype}")
    return _CODES[dtype.kind], dtype.itemsize * 8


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


def borrow(value: Any, what: str) -> Array | Tensor:
    """Share the memory of a DLPack producer: as an array on the host, else as a Tensor."""
    on_host = value.__dlpack_device__()[0] in _HOST_TYPES
    owner, address, device, code, shape, strides, readonly = _yoke.dlpack_import(
        _capsule(value, on_host)
    )
    if code not in _DTYPES:
        found = getattr(value, "dtype", code)
        raise ArgumentError(f"{what}: expected a tensor of one of NumPy's dtypes, got {found}")
    tensor = Tensor(owner, address, device, _DTYPES[code], shape, strides, readonly)
    if on_host:
        return tensor.host_array()
    if not tensor.is_contiguous():
        raise ArgumentError(
            f"{what}: expected a device tensor in C order with no gaps, got shape {shape} with "
            f"strides {strides}; use cupy.ascontiguousarray(x) or x.contiguous()"
        )
    return tensor
