"""Queues, events and graphs."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _yoke
from ._base import ALL, Closable, Made
from ._errors import ArgumentError, Error
from ._values import by_value

if TYPE_CHECKING:
    from ._context import Context
    from ._device import Device


def stream_number(stream: Any) -> int:
    """Return the handle of a stream, given as a number or as CuPy's, PyTorch's or CUDA's object."""
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    number = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(number, bool) or not isinstance(number, SupportsIndex):
        raise ArgumentError(f"native= takes a stream or its handle as a number, got {stream!r}")
    return operator.index(number)


class Event(Made, Closable):
    """A point in a queue, from Queue.record()."""

    __slots__ = ()

    @property
    def done(self) -> bool:
        """Whether the commands before it have ended."""
        return _yoke.event_wait(self, 0)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for it, at most `timeout` seconds, and tell whether it has happened."""
        nanoseconds = ALL if timeout is None else int(min(max(timeout, 0) * 1e9, ALL))
        return _yoke.event_wait(self, nanoseconds)

    def elapsed(self, end: Event) -> float:
        """Wait for this timed event and a later one, and return the seconds between them."""
        return _yoke.event_elapsed(self, end)

    def keep(self) -> None:
        """Let it outlive the scope that it was made in."""
        _yoke.event_keep(self)


class Queue(Made, Closable):
    """Runs commands in order on one device. yoke orders queues that share data."""

    __slots__ = ("_stream", "context")
    context: Context
    _stream: tuple[int, object] | None  # another library's: DLPack's number for it, and its object

    @classmethod
    def _empty(cls, context: Context) -> Queue:
        queue = cls.__new__(cls)
        queue.context, queue._stream = context, None
        return queue

    def _tensor_target(self) -> tuple[int, int, int]:
        """Tell the extension the DLPack device and stream on which launches take tensors."""
        return *self.device._dlpack, self._stream[0] if self._stream else _yoke.STREAM_DEFAULT

    @property
    def device(self) -> Device:
        return self.context._device_of(self)

    @property
    def native(self) -> int:
        """The queue's own stream: a CUstream on cuda."""
        return _yoke.queue_native(self)

    def flush(self) -> None:
        """Send what is held back, without waiting."""
        _yoke.queue_flush(self)

    def finish(self) -> None:
        """Wait for its commands and callbacks, and raise a failure that arrived late."""
        _yoke.queue_finish(self)

    def record(self, *, timed: bool = False) -> Event:
        """Return an event that happens when the commands queued so far have ended."""
        event = Event.__new__(Event)
        _yoke.queue_record(event, self, timed)
        return event

    def wait(self, event: Event) -> None:
        """Make later commands wait for `event`."""
        _yoke.queue_wait(self, event)

    def callback(self, function: Callable[[Error | None], object]) -> None:
        """Call function(error or None) on another thread, once the commands so far have ended."""
        if not callable(function):
            raise ArgumentError(f"expected a function as the callback, got {function!r}")
        _yoke.queue_callback(self, function)

    def mark(self, name: str) -> None:
        """Put a named marker in the profile."""
        _yoke.queue_mark(self, name)

    def keep(self) -> None:
        """Let it outlive the scope that it was made in."""
        _yoke.queue_keep(self)


class Graph(Made, Closable):
    """Commands recorded by Context.record(). It keeps their buffers, kernels and queues alive."""

    __slots__ = ("_used",)
    _used: dict[int, object]

    def replay(self, times: int = 1) -> None:
        """Queue the commands, on the data that their buffers hold now."""
        _yoke.graph_replay(self, times)

    def set(self, launch: int | None = None, /, **values: object) -> None:
        """Change by-value parameters, in the launch with this index or in all that have them."""
        for name, value in values.items():
            _yoke.graph_set(self, ALL if launch is None else launch, name, by_value(value, name))

    def keep(self) -> None:
        """Let it outlive the scope that it was made in."""
        _yoke.graph_keep(self)

    def close(self) -> None:
        super().close()
        self._used.clear()
