"""The default context, which yoke.load, yoke.program and yoke.array use."""

import atexit
import os
from typing import Unpack

from ._context import Context, _restore
from ._device import Device
from ._program import BuildOptions, PathLike, Program, Source

# Every process gives its default context this identity, so that an array from another process's
# default context arrives in this one's.
_IDENTITY = "default"
_device: Device | None = None  # it also keeps the context alive


def default_context() -> Context:
    """Return the context that the config files and the environment describe. It opens once."""
    global _device
    context = _restore((), _IDENTITY)
    if _device is None or _device.context is not context:
        _device = context.device
    return context


def default_device() -> Device:
    device = _device
    if device is None or device.context._closed:
        return default_context().device
    return device


def _let_go() -> None:
    """A forked child needs its own. At exit, the context closes and so reports its profile."""
    global _device
    _device = None


os.register_at_fork(after_in_child=_let_go)
atexit.register(_let_go)


def load(*paths: PathLike | Source, **build: Unpack[BuildOptions]) -> Program:
    """Build files in the default context. See Context.load."""
    return default_context().load(*paths, **build)


def program(*texts: str | bytes | Source, **build: Unpack[BuildOptions]) -> Program:
    """Build source text in the default context. See Context.program."""
    return default_context().program(*texts, **build)
