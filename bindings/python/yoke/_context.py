"""Context: reads the configuration, chooses a device, and makes programs, buffers and queues."""

from __future__ import annotations

import enum
import math
import operator
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, SupportsIndex, Unpack, cast
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike

from . import _process, _yoke
from ._arrays import Array, argument_over, array_over, element, is_packed, packed, refuse_masked
from ._base import Closable, listed
from ._buffer import Buffer
from ._device import Device, DeviceLike, chosen_device, device_of, resolve
from ._dlpack import Tensor, borrow
from ._dtypes import named
from ._errors import ArgumentError, ConfigError
from ._producers import is_producer
from ._profile import Profile
from ._program import BuildOptions, PathLike, Program, Recipe, Source, make_recipe
from ._queue import Graph, Queue, stream_number

Options = tuple[tuple[str, str], ...]


class Mode(enum.IntFlag):
    """The on/off settings as one word. GPU and CPU tell the kind of the context's device."""

    GPU = 1 << 0
    CPU = 1 << 1
    REQUIRE_FP64 = 1 << 2
    MINIMIZE_COPIES = 1 << 3
    TRACE_COPIES = 1 << 4
    TRACE_LAUNCHES = 1 << 5
    TRACE_CALLS = 1 << 6
    TRACE = TRACE_COPIES | TRACE_LAUNCHES | TRACE_CALLS
    PROFILE = 1 << 7
    SHOW_CODE = 1 << 8
    SHOW_KERNEL_MODEL = 1 << 9
    SHOW_COMPUTE_MODEL = 1 << 10
    INFO = 1 << 11
    SYNCHRONOUS = 1 << 12
    TUNE = 1 << 13


class Setting(NamedTuple):
    """A config key's value, and where that came from."""

    value: str
    origin: str
    help: str


class Backend(NamedTuple):
    """A plugin. `problem` says why it is unusable, and `advice` what a working one lacks."""

    name: str
    path: str
    description: str | None
    problem: str | None
    advice: str | None
    languages: tuple[str, ...]
    priority: int
    explicit_only: bool
    device_count: int


def _spelled(key: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return (":" if key == "plugin_path" else ",").join(_spelled(key, item) for item in value)
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, str | int | float | np.number):
        return str(value)
    raise ConfigError(f"{key}: expected text, a number, a path, a bool or a list, got {value!r}")


def _flattened(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            text = _spelled(prefix + key, value)
            # Another process may open it again, from another folder.
            yield prefix + key, os.path.abspath(text) if prefix + key == "config" else text


def _open(handle: _yoke.Handle, options: Options, flags: int = 0) -> None:
    keys = tuple(key for key, _ in options)
    _yoke.context_open(handle, keys, tuple(os.fsencode(value) for _, value in options), flags)


def _backends(context: _yoke.Handle) -> list[Backend]:
    return [Backend(*fields) for fields in listed(lambda i: _yoke.context_backend(context, i))]


def backends(**settings: object) -> list[Backend]:
    """List the plugins, usable or not. It starts their drivers, and needs no device."""
    with Closable() as context:
        _open(context, tuple(_flattened(settings)), _yoke.OPEN_NO_DEVICE)
        return _backends(context)


class _Recording(threading.local):
    graph: Graph | None = None


def _lengths(shape: Any) -> tuple[int, ...]:
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    if lengths and min(lengths) < 0:
        raise ArgumentError(f"expected a shape with no negative length, got {lengths}")
    return lengths


def _is_path(text: object) -> bool:
    """No source is one word with a dot in it."""
    if isinstance(text, str):
        return re.fullmatch(r"[\w./~-]+\.\w+", text[:4096]) is not None
    return isinstance(text, os.PathLike)


class Context(Closable):
    """Reads the configuration and chooses a device.

    Keywords are config keys, and a dict is a plugin's section:
    Context(backend="mock", profile=True, config="my.conf", mock={"devices": 2}).
    """

    def __init__(self, **settings: object) -> None:
        self._start(tuple(_flattened(settings)), os.urandom(16).hex())

    def _start(self, options: Options, identity: str) -> Context:
        _open(self, options)
        self._options, self._identity = options, identity
        self._programs: WeakValueDictionary[Recipe, Program] = WeakValueDictionary()
        self._recording = _Recording()
        # The arrays of interrupted launches, which the device may still be using.
        self._in_flight: list[object] = []
        _process.contexts[identity] = self
        return self

    def __exit__(self, *exception: object) -> None:
        if not isinstance(exception[1], KeyboardInterrupt):  # closing would wait again
            self.close()

    def __repr__(self) -> str:
        return f"<yoke.Context{''.join(f' {key}={value}' for key, value in self._options)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return _process.restore, (_restore, self._options, self._identity)

    def _reopen_program(self, recipe: Recipe) -> Program:
        return _process.reopen(
            self._programs, recipe, Program.build_status, lambda: Program._build(self, recipe)
        )

    # Devices and settings

    @property
    def device(self) -> Device:
        """The device that the configuration chose."""
        return chosen_device(self, None)

    def find_device(self, which: str | int) -> Device:
        """Return a device by a value of the `device` key: 1, "spirv:0", "cpu", part of a name."""
        return chosen_device(self, str(which))

    def devices(self) -> list[Device]:
        """List the devices of every backend that works. It starts their drivers."""
        return [
            chosen_device(self, f"{backend.name}:{index}")
            for backend in _backends(self)
            if not backend.problem
            and (not backend.explicit_only or backend.name == self.device.backend)
            for index in range(backend.device_count)
        ]

    def _device_of(self, handle: _yoke.Handle) -> Device:
        return device_of(self, handle)

    @property
    def settings(self) -> dict[str, Setting]:
        """The configuration as it was opened, by "key" or, for a plugin, "section.key"."""
        return {
            key if section == "yoke" else f"{section}.{key}": Setting(*fields)
            for section, key, *fields in listed(lambda i: _yoke.context_setting(self, i))
        }

    @property
    def mode(self) -> Mode:
        """The on/off settings, which can be changed: ctx.mode |= yoke.Mode.TRACE_COPIES."""
        return Mode(_yoke.context_mode(self))

    @mode.setter
    def mode(self, mode: Mode) -> None:
        _yoke.context_set_mode(self, mode)

    @property
    def stats(self) -> dict[str, int]:
        """Counts of launches, copies, builds and more, since the context was opened."""
        return _yoke.context_stats(self)

    @property
    def profile(self) -> Profile:
        return Profile(self)

    def set_log(self, function: Callable[[str], object] | None) -> None:
        """Send each line of traces and reports to `function`, or with None to stderr again."""
        if function is not None and not callable(function):
            raise ArgumentError(f"expected a function or None as the log, got {function!r}")
        _yoke.context_set_log(self, function)

    # Programs

    def load(self, *paths: PathLike | Source, **build: Unpack[BuildOptions]) -> Program:
        """Build files, whose endings tell their languages. See program() for the keywords."""
        sources = [path if isinstance(path, Source) else Source(path) for path in paths]
        return Program._build(self, make_recipe(sources, **build))

    def program(self, *texts: str | bytes | Source, **build: Unpack[BuildOptions]) -> Program:
        """Build source text. Several are variants: each device builds the first that it takes.

        language          "opencl" unless said
        options           for the compiler: "-DN=4 -w", or ["-DN=4", "-w"]
        name_expressions  CUDA C templates to instantiate: ["scale<float>"]
        constants         a shader's specialization constants, by name or number: {"N": 4}
        link              the sources are parts to link, not variants
        defer             build at Program.build() or at first use
        """
        if any(map(_is_path, texts)):
            raise ArgumentError("program() takes source text, got a path; use load() for a file")
        sources = [text if isinstance(text, Source) else Source(text=text) for text in texts]
        return Program._build(self, make_recipe(sources, **build))

    # Buffers

    def zeros(self, shape: SupportsIndex | Sequence[SupportsIndex], dtype: DTypeLike) -> Buffer:
        """Return a new buffer, which takes no memory until it is used."""
        if type(shape) is int and shape >= 0:
            lengths: tuple[int, ...] = (shape,)
            size = shape
        else:
            lengths = _lengths(shape)
            size = math.prod(lengths)
        dtype, code = element(dtype)
        buffer = Buffer._empty(self, lengths, dtype)
        _yoke.buffer_new(buffer, self, size, code)
        return buffer

    def buffer(self, data: object, dtype: DTypeLike | None = None) -> Buffer:
        """Return a buffer with a copy of an array, or of anything that NumPy makes one from."""
        dtype = named(dtype) if isinstance(dtype, str) else dtype
        if isinstance(data, _yoke.Array) and data.device.context is self:
            array: Any = data
            return cast(Buffer, array.astype(data.dtype if dtype is None else dtype).buffer)
        shared = None if isinstance(data, np.generic) else array_over(data, "buffer")
        refuse_masked(data, "buffer")
        if shared is None and not isinstance(data, Buffer | _yoke.Array) and is_producer(data):
            tensor = borrow(data, "buffer", self)
            if isinstance(tensor, Tensor):
                return self._copy_of_tensor(tensor, dtype)
            shared = tensor
        array = packed(np.asarray(data if shared is None else shared, dtype))
        buffer = Buffer._empty(self, array.shape, array.dtype)
        _yoke.buffer_from(buffer, self, argument_over(array))
        return buffer

    def _copy_of_tensor(self, tensor: Tensor, dtype: DTypeLike | None) -> Buffer:
        with self._wrap_tensor(tensor) as source:
            if dtype is not None and np.dtype(dtype) != tensor.dtype:
                return self.buffer(source.numpy(), dtype)
            buffer = self.zeros(tensor.shape, tensor.dtype)
            buffer.copy_from(source)
        return buffer

    def wrap(self, array: object) -> Buffer:
        """Return a buffer whose host copy is `array` itself.

        Until the buffer is closed, write the array only inside Buffer.map(), and read it only
        there or after Buffer.sync().
        """
        shared = array_over(array, "wrap")
        if shared is None or not is_packed(shared):
            raise ArgumentError(
                "wrap() needs an aligned array in C order and native byte order, "
                f"got {_layout(array, shared)}; buffer() takes a copy of any"
            )
        readonly = not shared.flags.writeable
        buffer = Buffer._empty(self, shared.shape, shared.dtype, readonly)
        _yoke.buffer_wrap(buffer, self, argument_over(shared, _yoke.MARK_CONSTANT * readonly))
        return buffer

    def from_dlpack(self, tensor: Any) -> Buffer:
        """Return a buffer over a CuPy array, a PyTorch tensor or the like, with no copy.

        Host memory follows the rules of wrap().
        """
        if not hasattr(tensor, "__dlpack__"):
            raise ArgumentError(f"expected an object with __dlpack__, got {type(tensor).__name__}")
        memory = tensor if isinstance(tensor, np.ndarray) else borrow(tensor, "from_dlpack", self)
        return self._wrap_tensor(memory) if isinstance(memory, Tensor) else self.wrap(memory)

    def wrap_native(
        self, memory: int, shape: int | Sequence[int], dtype: DTypeLike, device: DeviceLike = None
    ) -> Buffer:
        """Return a buffer over another library's memory: a cl_mem on opencl, an address on cuda.

        An address must stay valid until the buffer is closed.
        """
        kind, code = element(dtype)
        buffer = Buffer._empty(self, _lengths(shape), kind)
        place = resolve(self, device) or self.device
        _yoke.buffer_wrap_native(buffer, place, memory, buffer.size, code, None)
        return buffer

    def _device_at(self, where: tuple[int, int]) -> Device:
        own = self.device
        if own._dlpack == where:
            return own
        for device in self.devices():
            if device._dlpack == where:
                return device
        raise ArgumentError(
            f"the tensor is on DLPack device {where}, whose memory no backend here can share; "
            "yoke.backends() tells what is missing"
        )

    def _wrap_tensor(self, tensor: Tensor) -> Buffer:
        if tensor.size == 0:
            return self.zeros(tensor.shape, tensor.dtype)
        buffer = Buffer._empty(self, tensor.shape, tensor.dtype)
        device, code = self._device_at(tensor.device), element(tensor.dtype)[1]
        _yoke.buffer_wrap_native(buffer, device, tensor.address, tensor.size, code, tensor.owner)
        if tensor.readonly:
            buffer.set_readonly()
        return buffer

    # Work

    def queue(
        self, device: DeviceLike = None, *, priority: int = 0, native: object = None
    ) -> Queue:
        """Return a new queue, on any device of any backend. A higher priority runs sooner.

        `native` is another library's stream, or its handle, which the queue then is. A launch on it
        with that library's tensors returns at once.
        """
        queue = Queue._empty(self)
        if native is None:
            _yoke.queue_create(queue, self, resolve(self, device), priority)
        elif priority:
            raise ArgumentError("a native stream keeps its own priority; leave priority= out")
        else:
            stream = stream_number(native)
            _yoke.queue_wrap_native(queue, resolve(self, device) or self.device, stream)
            queue._stream = stream or _yoke.STREAM_DEFAULT, native
        return queue

    def finish(self) -> None:
        """Wait for every queue, and raise a failure that arrived late."""
        waited_for = self._in_flight[:]
        _yoke.context_finish(self)
        done = set(map(id, waited_for))
        self._in_flight[:] = [held for held in self._in_flight if id(held) not in done]
        _process.close_postponed()

    def trim(self) -> None:
        """Give the memory that the pool holds back to the system."""
        _yoke.context_trim(self)

    @contextmanager
    def compute(self, name: str | None = None) -> Iterator[None]:
        """Bracket work that yoke may batch. The end waits, and reports the profile if it is on."""
        with _yoke.Block(_yoke.BLOCK_COMPUTE, self, name):
            yield

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Close what this thread makes inside, except what is kept or exported."""
        with _yoke.Block(_yoke.BLOCK_SCOPE, self):
            yield

    @contextmanager
    def record(self) -> Iterator[Graph]:
        """Record this thread's launches, fills and copies into a graph, and run nothing."""
        graph = Graph.__new__(Graph)
        graph._used = {}
        with _yoke.Block(_yoke.BLOCK_RECORD, self, graph):
            try:
                self._recording.graph = graph
                yield graph
            finally:
                self._recording.graph = None

    def _keep_if_recording(self, *used: object) -> None:
        if self._recording.graph is not None:
            self._recording.graph._used.update((id(item), item) for item in used)


def _layout(value: object, array: Array | None) -> str:
    return type(value).__name__ if array is None else f"{array.dtype} with strides {array.strides}"


def _restore(options: Options, identity: str) -> Context:
    """Return this process's context of that identity, which is opened if need be."""
    return _process.reopen(
        _process.contexts,
        identity,
        _yoke.context_stats,
        lambda: Context.__new__(Context)._start(options, identity),
    )
