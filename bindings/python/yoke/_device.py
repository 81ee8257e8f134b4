"""Devices, and the attributes of devices and kernels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _process, _yoke
from ._base import Made, listed
from ._queue import Queue

if TYPE_CHECKING:
    from ._context import Context

DeviceLike: TypeAlias = "Device | str | int | None"


class Attributes(Mapping[str, int]):
    """Numbers by name, read from the driver on each use. A few can be assigned."""

    def __init__(self, kernel: _yoke.Kernel | None, device: Device | None) -> None:
        self._subject = kernel, device

    def __getitem__(self, name: str) -> int:
        return _yoke.attribute_get(*self._subject, name)

    def __setitem__(self, name: str, value: int) -> None:
        _yoke.attribute_set(*self._subject, name, value)

    def __iter__(self) -> Iterator[str]:
        return listed(lambda index: _yoke.attribute_name(*self._subject, index))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


class Device(Made, _yoke.Handle):
    """One device of one backend."""

    context: Context
    backend: str
    index: int
    name: str
    vendor: str
    driver: str
    kind: Literal["gpu", "cpu", "other"]
    languages: tuple[str, ...]
    fp64: bool
    shares_host_memory: bool
    compute_units: int
    memory_bytes: int
    max_allocation_bytes: int
    local_bytes: int
    max_group_items: int
    max_group: tuple[int, int, int]
    _dlpack: tuple[int, int]

    def _describe(self, context: Context) -> Device:
        vars(self).update(_yoke.device_describe(self), context=context)
        return self

    @property
    def attributes(self) -> Attributes:
        """All that the driver tells, by names that differ by backend. Limits can be assigned."""
        return Attributes(None, self)

    @property
    def queue(self) -> Queue:
        """The default queue, which launches without `queue=` use."""
        queue = Queue._empty(self.context)
        _yoke.device_queue(queue, self)
        return queue

    def memory(self) -> tuple[int, int]:
        """Return the free and the total bytes."""
        return _yoke.device_memory(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._address == other._address

    def __hash__(self) -> int:
        return self._address

    def __repr__(self) -> str:
        return f"<yoke.Device {self.backend}:{self.index} {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        # Another machine may choose another device, so the context's own is not named.
        which = None if self == self.context.device else f"{self.backend}:{self.index}"
        return _process.restore, (chosen_device, self.context, which)


def chosen_device(context: Context, which: str | None) -> Device:
    device = Device.__new__(Device)
    _yoke.context_device(device, context, which)
    return device._describe(context)


def device_of(context: Context, handle: _yoke.Handle) -> Device:
    """Return the device of a program, buffer or queue."""
    device = Device.__new__(Device)
    _yoke.device_of(device, context, handle)
    return device._describe(context)


def resolve(context: Context, device: DeviceLike) -> Device | None:
    """Turn a `device=` argument into a Device. None stays, and means the call's own default."""
    if device is None or isinstance(device, Device):
        return device
    return chosen_device(context, str(device))
