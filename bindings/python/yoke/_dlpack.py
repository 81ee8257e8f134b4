"""Shares memory with other libraries, both ways, by DLPack and __cuda_array_interface__."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _yoke
from ._arrays import Array, DType, Shape, array_at, element
from ._dtypes import CODES, dtype_for, name_of
from ._errors import ArgumentError
from ._producers import says_read_only, traits

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._context import Context
    from ._device import Device

CPU = (1, 0)
CUDA = 2
_READ_ONLY, _COPIED = 1, 2
_HOST_TYPES = (1, 3)  # kDLCPU, and kDLCUDAHost for pinned memory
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


def c_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def place_of(device: Device) -> tuple[int, int]:
    """Return where a loan's memory is: on the device if it has plain pointers, else the host."""
    return device._dlpack if device._dlpack[0] else CPU


def lend(
    buffer: Buffer,
    device: Device,
    view: tuple[Shape, Shape, int],
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copied: bool,
) -> object:
    """Do the work of __dlpack__. `view` is a shape, strides and the first element's place."""
    own = place_of(device)
    where = own if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
    if where not in (own, CPU):
        raise BufferError(f"the memory is on DLPack device {own}, not on {where}")
    code = type_code(buffer.dtype)
    versioned = max_version is not None and max_version[0] >= 1
    if buffer._readonly and not versioned:
        raise BufferError("read-only memory needs a consumer of DLPack 1.0 or later")
    flags = _COPIED if copied else _READ_ONLY if buffer._readonly else 0
    holder = None if where == CPU else device
    stream = _yoke.STREAM_NONE if holder is None else stream or _yoke.STREAM_DEFAULT
    return _yoke.dlpack_export(buffer, holder, stream, where, code, view, versioned, flags)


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
        packed = c_strides(self.shape)
        axes = zip(self.shape, self.strides or packed, packed, strict=True)
        return self.size == 0 or all(length == 1 or step == least for length, step, least in axes)

    def span(self) -> tuple[Tensor, int]:
        """Return the memory from the lowest element to the highest, and the first one's place."""
        strides = self.strides or c_strides(self.shape)
        reaches = [(length - 1) * step for length, step in zip(self.shape, strides, strict=True)]
        first = -sum(reach for reach in reaches if reach < 0) if self.size else 0
        count = sum(map(abs, reaches)) + 1 if self.size else 0
        address = self.address - first * self.dtype.itemsize
        return replace(self, address=address, shape=(count,), strides=None), first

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


def _capsule(value: Any, stream: int | None) -> object:
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # the protocol's way to tell a producer from before version 1
        return value.__dlpack__(stream=stream)


def _by_dlpack(value: Any, what: str, stream: int) -> Tensor:
    on_host = value.__dlpack_device__()[0] in _HOST_TYPES
    owner, address, device, code, shape, strides, readonly = _yoke.dlpack_import(
        _capsule(value, None if on_host else stream)
    )
    dtype = dtype_for(_ELEMENTS.get(code, 0))
    if dtype is None:
        found = getattr(value, "dtype", code)
        raise ArgumentError(
            f"{what}: expected a tensor of one of NumPy's dtypes or of bfloat16, "
            f"float8_e4m3fn or float8_e5m2, got {found}"
        )
    # CuPy divides a negative stride in bytes by the item size as if it were unsigned.
    wrap = 2**64 // dtype.itemsize
    strides = strides and tuple((stride + wrap // 2) % wrap - wrap // 2 for stride in strides)
    if readonly is None:
        readonly = says_read_only(value, on_host)
    return Tensor(owner, address, device, dtype, shape, strides, readonly)


def _by_cuda_interface(value: Any, what: str, context: Context, stream: int) -> Tensor:
    """This protocol names no device, so the memory is taken to be on the context's CUDA device."""
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ArgumentError(f"{what}: expected an array with no mask, as a kernel sees none")
    dtype = np.dtype(interface["descr"] if "V" in interface["typestr"] else interface["typestr"])
    steps = interface.get("strides")
    if element(dtype)[0] != dtype or any(step % dtype.itemsize for step in steps or ()):
        raise ArgumentError(f"{what}: expected whole elements in native byte order, got {dtype}")
    device = context._device_at(context.device._dlpack if context.device._dlpack[0] else (CUDA, 0))
    if interface.get("stream") not in (None, stream):
        with context.queue(device, native=interface["stream"]) as theirs:
            theirs.record().wait()
    address, readonly = interface["data"]
    strides = steps and tuple(step // dtype.itemsize for step in steps)
    return Tensor(
        value, address, device._dlpack, dtype, tuple(interface["shape"]), strides, readonly
    )


def borrow_strided(
    value: Any, what: str, context: Context, stream: int = _yoke.STREAM_DEFAULT
) -> Array | Tensor:
    """Share a producer's memory: as an array on the host, else as a Tensor.

    Work on `stream` comes after the producer's. yoke uses the device's default stream for foreign
    memory, except on a queue that is another library's stream.
    """
    if hasattr(value, "__dlpack__"):
        tensor = _by_dlpack(value, what, stream)
    else:
        tensor = _by_cuda_interface(value, what, context, stream)
    kind: Any = type(value)
    tensor.readonly |= traits(kind).immutable
    return tensor.host_array() if tensor.device[0] in _HOST_TYPES else tensor


def borrow(
    value: Any, what: str, context: Context, stream: int = _yoke.STREAM_DEFAULT
) -> Array | Tensor:
    """The same, for a use that needs a device tensor to be contiguous."""
    memory = borrow_strided(value, what, context, stream)
    if isinstance(memory, Tensor) and not memory.is_contiguous():
        raise ArgumentError(
            f"{what}: expected a device tensor in C order with no gaps, got shape {memory.shape} "
            f"with strides {memory.strides}; use cupy.ascontiguousarray(x) or x.contiguous()"
        )
    return memory
