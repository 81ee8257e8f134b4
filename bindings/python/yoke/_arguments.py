"""Prepares the arguments that the extension cannot convert by itself.

An array that is strided, swapped or misaligned is packed into a copy and written back. A tensor of
another library is borrowed. Values go to _values.py.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _yoke
from ._arrays import Array, argument_over, array_over, element, is_packed, packed
from ._buffer import Buffer
from ._copies import note_write
from ._dlpack import Tensor, borrow
from ._errors import ArgumentError, Error
from ._layouts import layout_for
from ._markers import _marked
from ._producers import is_producer, traits
from ._sampler import Sampler
from ._values import by_value
from ._yoke import Argument

if TYPE_CHECKING:
    from ._kernel import Kernel, Parameter
    from ._queue import Queue

IMAGE = _yoke.PARAM_2D | _yoke.PARAM_3D
_OVERLAP_EFFORT = 1_000_000  # the exact test can take exponential time


@dataclass(slots=True)
class _Use:
    """One argument that is an array or a tensor. `stand_in` is what the library gets for it."""

    key: int | str
    name: str
    marks: int
    written: bool
    memory: Array | Tensor
    direct: bool  # the library gets the array itself
    stand_in: Array | Buffer | None = None


def _identity(memory: Array | Tensor) -> tuple[object, ...]:
    if isinstance(memory, Tensor):
        return memory.device, memory.address, memory.size, memory.dtype
    return memory.__array_interface__["data"][0], memory.shape, memory.strides, memory.dtype


def _overlap(a: Array | Tensor, b: Array | Tensor) -> bool:
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        return a.device == b.device and max(a.address, b.address) < min(a.end, b.end)
    if isinstance(a, Tensor) or isinstance(b, Tensor):
        return False
    try:
        return np.shares_memory(a, b, max_work=_OVERLAP_EFFORT)  # type: ignore[arg-type]
    except RuntimeError:
        return True


def _overlaps_itself(array: Array) -> bool:
    """False when each axis steps past all that the finer ones reach."""
    reach = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < reach:
            return True
        reach += stride * (length - 1)
    return False


def attach_samplers(kernel: Kernel, args: tuple[object, ...]) -> tuple[object, ...]:
    """Turn a sampler that follows an image which brings its own into a mark on that image."""
    kept: list[object] = []
    for value in args:
        last = kernel._by_key.get(len(kept) - 1)
        if isinstance(value, Sampler) and last and last._flags & _yoke.PARAM_SAMPLED:
            kept[-1] = _marked(kept[-1], value._marks)
        else:
            kept.append(value)
    return tuple(kept)


class Arguments:
    """The arguments of one call, by position or name, as the extension takes them.

    Use it in a `with` block, whose end writes packed arrays back and waits for tensors.
    """

    def __init__(
        self, kernel: Kernel, given: Iterable[tuple[int | str, object]], native: Queue | None = None
    ) -> None:
        """With `native`, another library's stream, tensors go to the library as bare pointers."""
        self._kernel = kernel
        self._target = native._tensor_target() if native else (0, 0, _yoke.STREAM_DEFAULT)
        self._uses: list[_Use] = []
        self._guarded: list[tuple[str, Array | Tensor, Array | Buffer]] = []
        self.values = {key: self._classify(key, value) for key, value in given}
        self._check_overlaps()
        for use in self._uses:
            self.values[use.key] = self._argument(use)

    def _classify(self, key: int | str, value: object) -> object:
        """Convert a value, or note it in `_uses` if it is foreign memory."""
        marks, bare = 0, value
        if isinstance(value, Argument) and not value.kind:
            marks, bare = value.marks, value.value
        parameter = self._kernel._by_key.get(key)
        if parameter is None and isinstance(key, str):
            raise ArgumentError(
                f"{key}= is no keyword of this call and no parameter of {self._kernel.signature}"
            )
        if parameter is None:
            return 0  # the library says that it is one too many
        if isinstance(bare, (Buffer, _yoke.Array, Argument)) or (type(bare) is float and not marks):
            return value
        if isinstance(bare, Sampler):
            return Argument(_yoke.ARG_SAMPLER, None, bare._marks)
        if bare is None:
            return None
        what = f"{self._kernel.name}: parameter '{parameter.name}' ({parameter.type})"
        if isinstance(bare, Mapping) and parameter._kind == _yoke.PARAM_BUFFER:
            return self._block(parameter, bare, what)
        takes_memory = parameter._kind != _yoke.PARAM_VALUE or parameter._flags & IMAGE
        memory = self._memory(bare, what) if takes_memory else None
        if memory is not None:
            written = _writes(parameter, marks)
            if written and not marks & _yoke.READ_WRITE and self._needs_guard(bare):
                return self._guard(memory, marks, what)
            direct = not isinstance(memory, Tensor) and is_packed(memory)
            self._uses.append(_Use(key, parameter.name, marks, written, memory, direct))
            return None
        if marks or (parameter._kind == _yoke.PARAM_BUFFER and not np.isscalar(bare)):
            expected = "no marker" if parameter._kind == _yoke.PARAM_VALUE else "a buffer or array"
            raise ArgumentError(f"{what}: expected {expected}, got {type(bare).__name__}")
        return by_value(bare, what, parameter._layout)

    def _needs_guard(self, value: object) -> bool:
        kind: Any = type(value)
        return traits(kind).immutable and is_producer(value) and not self._target[0]

    def _guard(self, memory: Array | Tensor, marks: int, what: str) -> Argument:
        """Many a kernel only reads a parameter that is not const. Give it a copy, and see."""
        if isinstance(memory, Tensor):
            buffer = self._kernel.context._copy_of_tensor(memory, None)
            self._guarded.append((what, memory, buffer))
            return Argument(0, buffer, marks)
        array = packed(memory).copy()
        self._guarded.append((what, memory, array))
        return argument_over(array, marks, described=True)

    def _check_guarded(self) -> None:
        for what, memory, copy in self._guarded:
            context = self._kernel.context
            original = context._wrap_tensor(memory) if isinstance(memory, Tensor) else memory
            if np.asarray(original).tobytes() != np.asarray(copy).tobytes():
                raise ArgumentError(
                    f"{what}: the kernel wrote to it, but its array is read-only, and was left "
                    "unchanged; pass a yoke.Buffer or a NumPy array"
                )

    def _block(self, parameter: Parameter, fields: object, what: str) -> Argument:
        """Lay a dict out in memory, for a pointer to one struct or a shader's uniform block."""
        layout = parameter._layout
        if not layout.fields or parameter.access != "read":
            raise ArgumentError(
                f"{what}: expected a buffer or array, got a dict, which suits only a struct that "
                "the kernel does not write"
            )
        index = self._kernel.parameters.index(parameter)
        data = _yoke.layout_store(self._kernel, index, by_value(fields, what, layout))
        return argument_over(np.frombuffer(data, np.uint8), _yoke.MARK_RAW | _yoke.MARK_CONSTANT)

    def _memory(self, value: object, what: str) -> Array | Tensor | None:
        if isinstance(value, np.generic):
            return None
        if not isinstance(value, np.ndarray) and is_producer(value):
            return borrow(value, what, self._kernel.context, self._target[2])
        array = array_over(value, what)
        if array is not None:
            try:
                element(array.dtype)
            except ArgumentError as error:
                raise ArgumentError(f"{what}: {error}") from None
        return array

    def _check_overlaps(self) -> None:
        """The library checks the arrays that it gets as they are, and cannot see the rest."""
        for a, b in combinations(self._uses, 2):
            if not (a.written or b.written) or (a.direct and b.direct):
                continue
            if _identity(a.memory) != _identity(b.memory) and _overlap(a.memory, b.memory):
                raise ArgumentError(
                    f"{self._kernel.name}: the arrays for '{a.name}' and '{b.name}' overlap "
                    "without being the same, and the kernel writes one; pass a copy"
                )

    def _argument(self, use: _Use) -> Argument:
        memory = use.memory
        if not use.direct:
            twins = (u for u in self._uses if _identity(u.memory) == _identity(memory))
            use.stand_in = next(twins).stand_in
        if isinstance(memory, Tensor) and memory.device == self._target[:2] and memory.size:
            marks = use.marks | (_yoke.MARK_CONSTANT if memory.readonly else 0)
            held, code = (memory.address, memory.size, memory.owner), element(memory.dtype)[1]
            return Argument(
                _yoke.ARG_NATIVE, held, marks, code, layout_for(memory.dtype, memory.shape)
            )
        if isinstance(memory, Tensor):
            if use.stand_in is None:
                use.stand_in = self._kernel.context._wrap_tensor(memory)
            return Argument(0, use.stand_in, use.marks)
        writable = memory.flags.writeable
        if not isinstance(use.stand_in, np.ndarray):
            use.stand_in = memory if use.direct else packed(memory)
        if use.written and writable and not use.direct and _overlaps_itself(memory):
            raise ArgumentError(
                f"{self._kernel.name}: parameter '{use.name}' is written, but its array overlaps "
                f"itself (shape {memory.shape}, strides {memory.strides}); pass a copy"
            )
        marks = use.marks | (0 if writable else _yoke.MARK_CONSTANT)
        return argument_over(use.stand_in, marks, described=True)

    def __enter__(self) -> dict[int | str, object]:
        return self.values

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure is not None:
            # Ctrl-C ends the wait and not the work, which goes on using this memory.
            if not issubclass(failure, Error) and (self._uses or self._guarded):
                self._kernel.context._in_flight.append(self.values)
            return
        for use in self._uses:
            if isinstance(use.stand_in, Buffer):
                use.stand_in.close()
            elif use.written and not isinstance(use.memory, Tensor):
                if not use.direct:
                    use.memory[...] = use.stand_in
                note_write(use.memory, f"{self._kernel.name}: parameter '{use.name}'")
        self._check_guarded()


def _writes(parameter: Parameter, marks: int) -> bool:
    access = marks & _yoke.READ_WRITE
    return bool(access & _yoke.WRITE) if access else parameter.access != "read"
