"""Buffer: memory that the library copies between the host and the devices when it is needed."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING, Any, Literal, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _dlpack, _process, _yoke
from ._arrays import Array, DType, Shape, array_at, is_packed, refuse_masked
from ._base import ALL, Closable, Made
from ._copies import as_copy, new_copy, note_slice
from ._device import Device, DeviceLike, resolve
from ._errors import ArgumentError
from ._indexing import gives_scalar, locate
from ._layouts import layout_for
from ._protocols import ByValue
from ._queue import Queue

if TYPE_CHECKING:
    from ._context import Context

_ACCESS = {"r": _yoke.READ, "w": _yoke.WRITE, "rw": _yoke.READ_WRITE}


class Buffer(Closable, ByValue, Made):  # each launch looks for Handle among the bases, in order
    """An array in C order that belongs to a context. Indexing it copies, as in NumPy's syntax."""

    __slots__ = ("_context", "_dtype", "_lock", "_readonly", "_shape")
    _context: Context
    _dtype: DType
    _shape: Shape
    _readonly: bool
    # The host's writes to a buffer and its views take this lock. Some of them read a range, change
    # part of it and write it all back, which would undo what another thread wrote in between.
    _lock: RLock

    @classmethod
    def _empty(cls, context: Context, shape: Shape, dtype: DType, readonly: bool = False) -> Self:
        buffer = cls.__new__(cls)
        buffer._context = context
        buffer._shape = shape
        buffer._dtype = dtype
        buffer._readonly = readonly
        buffer._lock = RLock()
        return buffer

    def _layout(self) -> object:
        """The extension asks for this when a kernel's parameter is a struct or a padded type."""
        return layout_for(self._dtype, self._shape)

    @property
    def context(self) -> Context:
        return self._context

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    @property
    def device(self) -> Device:
        """The device that last used it; else the context's."""
        return self._context._device_of(self)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of a buffer with no dimensions")
        return self._shape[0]

    def __repr__(self) -> str:
        return f"<yoke.Buffer {self._dtype} {self._shape}>"

    def numpy(self, out: Array | None = None) -> Array:
        """Return a copy: a new array, or `out`, which has the same shape and dtype."""
        if out is None:
            out = np.empty(self._shape, self._dtype)
            _yoke.buffer_read(self, 0, out)
            return out
        refuse_masked(out, "out=")
        if not isinstance(out, np.ndarray) or not out.flags.writeable:
            raise ArgumentError("out= must be a writable NumPy array")
        if (out.shape, out.dtype.newbyteorder("=")) != (self._shape, self._dtype):
            raise ArgumentError(
                f"out= must be {self._dtype} {self._shape}, got {out.dtype} {out.shape}"
            )
        if not is_packed(out):
            out[...] = self.numpy()
            return out
        _yoke.buffer_read(self, 0, out)
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an array from a yoke.Buffer is a copy; Buffer.map() gives a view")
        return np.asarray(self.numpy(), dtype)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy(new_copy(self._shape, self._dtype, iterated=True)))

    def __getitem__(self, index: Any) -> Any:
        of_numbers = len(self._shape) == 1 and not self._dtype.names
        if of_numbers and type(index) is int and 0 <= index < self._shape[0]:
            one = np.empty(1, self._dtype)  # a loop's convergence test reads one number
            _yoke.buffer_read(self, index, one)
            return one[0]
        note_slice(sys._getframe(1))
        block = locate(self._shape, index)
        if block is None:
            return as_copy(self.numpy()[index])
        part = new_copy(block.shape, self._dtype)
        _yoke.buffer_read(self, block.start, part, block.axes)
        return part[()] if gives_scalar(block, index) else part

    def _update(self, change: Callable[[Array], object]) -> None:
        with self._lock:
            values = self.numpy()
            change(values)
            _yoke.buffer_write(self, 0, values)

    def _can_send(self, value: object, shape: Shape) -> TypeGuard[Array]:
        """Tell whether the bytes of `value` are already those of a part of this shape."""
        return (
            isinstance(value, np.ndarray)
            and (value.shape, value.dtype) == (shape, self._dtype)
            and value.flags.c_contiguous
        )

    def __setitem__(self, index: Any, value: ArrayLike) -> None:
        refuse_masked(value, "assigning to a buffer")
        block = locate(self._shape, index)
        if block is None:
            self._update(lambda values: values.__setitem__(index, value))
            return
        if (
            isinstance(value, Buffer)
            and value._context is self._context
            and (value._shape, value._dtype) == (block.shape, self._dtype)
        ):
            _yoke.buffer_copy_block(self, block.start, block.axes, value)
            self._context._keep_if_recording(self, value)
            return
        if not self._can_send(value, block.shape):
            given, value = value, np.empty(block.shape, self._dtype)
            value[...] = given
        with self._lock:
            _yoke.buffer_write(self, block.start, value, block.axes)

    def write(self, data: ArrayLike) -> None:
        """Replace the contents: the same as buffer[...] = data."""
        if type(data) is np.ndarray and self._can_send(data, self._shape):
            with self._lock:
                _yoke.buffer_write(self, 0, data)
        else:
            self[...] = data

    @contextmanager
    def map(self, mode: Literal["r", "w", "rw"] = "rw") -> Iterator[Array]:
        """Give the host's copy itself for a `with` block. With "w", write every element."""
        if mode not in _ACCESS:
            raise ArgumentError(f'expected the mode "r", "w" or "rw", got {mode!r}')
        with _yoke.Block(_yoke.BLOCK_MAP, self, _ACCESS[mode]) as address:
            array = array_at(address, self._shape, self._dtype, owner=self, readonly=mode == "r")
            try:
                yield array
            finally:
                array.flags.writeable = False  # a later write would be lost without a word

    @contextmanager
    def lend(self, device: DeviceLike = None, *, stream: int | None = None) -> Iterator[int]:
        """Give the device's own memory for a `with` block: a cl_mem on opencl, an address on cuda.

        `stream`, a cl_command_queue or a CUstream, waits for yoke's work on the buffer.
        """
        place = resolve(self._context, device) or self.device
        waiting = stream or _yoke.STREAM_DEFAULT
        # The loan lasts as long as the owner of a DLPack tensor, here one of no shape or type.
        capsule = _yoke.dlpack_export(self, place, waiting, (0, 0), (0, 0), ((), (), 0), False, 0)
        owner, address = _yoke.dlpack_import(capsule)[:2]
        try:
            yield address
        finally:
            del owner

    def view(self, start: int = 0, count: int | None = None) -> Buffer:
        """Return a flat buffer over `count` elements from `start`, sharing this one's state."""
        view = Buffer._empty(self._context, (), self._dtype, self._readonly)
        view._shape = (_yoke.buffer_view(view, self, start, ALL if count is None else count),)
        view._lock = self._lock
        return view

    def fill(self, value: object, *, queue: Queue | None = None) -> None:
        """Queue setting every element to `value`."""
        refuse_masked(value, "fill")
        element = np.zeros((), self._dtype)
        element[...] = value
        _yoke.buffer_fill(self, element.tobytes(), queue)
        self._context._keep_if_recording(self, queue)

    def copy_from(self, source: Buffer, *, queue: Queue | None = None) -> None:
        """Queue a copy from a buffer of the same dtype and size."""
        _yoke.buffer_copy(self, source, queue)
        self._context._keep_if_recording(self, source, queue)

    def prefetch(self, device: DeviceLike = None) -> None:
        """Make a device's copy current ahead of its use."""
        _yoke.buffer_prefetch(self, resolve(self._context, device))

    def sync(self) -> None:
        """Make the host's copy current, so that a wrapped array can be read."""
        _yoke.buffer_sync(self)

    def evict(self) -> None:
        """Free its device memory, after writing back what only a device holds."""
        _yoke.buffer_evict(self)

    def keep(self) -> Self:
        """Let it outlive the scope that it was made in."""
        _yoke.buffer_keep(self)
        return self

    def export(self) -> Self:
        """Sync, evict and keep."""
        _yoke.buffer_export(self)
        return self

    def set_label(self, label: str) -> None:
        """Name it and its views in messages, traces and profiles."""
        _yoke.buffer_set_label(self, label)

    def set_readonly(self) -> None:
        """From now on, refuse writes through this buffer and its later views."""
        _yoke.buffer_set_readonly(self)
        self._readonly = True

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.place_of(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Lend the memory: the device's where it has plain pointers, else the host's."""
        lent, device = self, self.device
        if copy:
            lent = self._context.zeros(self._shape, self._dtype)
            lent.copy_from(self)
        view = self._shape, _dlpack.c_strides(self._shape), 0
        return _dlpack.lend(lent, device, view, stream, max_version, dl_device, bool(copy))

    def __reduce__(self) -> tuple[object, ...]:
        return _process.restore, (_restore, self._context, self.numpy(), self._readonly)


def _restore(context: Context, data: Array, readonly: bool) -> Buffer:
    buffer = context.buffer(data)
    if readonly:
        buffer.set_readonly()
    return buffer
