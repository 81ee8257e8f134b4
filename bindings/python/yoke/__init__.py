"""Run your own compute kernels on whatever device the machine has.

ctx = yoke.Context()
prog = ctx.load("saxpy.cl")
prog.saxpy(y, x, 2.0, size=y.size)
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

try:
    __version__: str = import_module("yoke._yoke").VERSION
except ModuleNotFoundError as error:
    if error.name == "yoke._yoke":
        error.add_note("yoke is not built for this Python: run `pip install .` in its source tree")
    raise

from ._buffer import Buffer
from ._context import Backend, Context, Mode, Setting, backends
from ._default import default_context, load, program
from ._device import Device
from ._errors import ArgumentError, BuildError, ConfigError, DeviceError, Error, NotFoundError
from ._kernel import Kernel, Parameter
from ._markers import CHUNK_SIZE, CHUNK_START, inout, local, out, raw, readonly, whole
from ._notebook import load_if_in_ipython as _load_if_in_ipython
from ._notebook import load_ipython_extension as load_ipython_extension
from ._profile import Profile, Record
from ._program import Program, Source
from ._queue import Event, Graph, Queue
from ._sampler import Sampler, sampler
from ._tune import Trial, Tuned

__all__ = [
    "CHUNK_SIZE",
    "CHUNK_START",
    "ArgumentError",
    "Backend",
    "Buffer",
    "BuildError",
    "ConfigError",
    "Context",
    "Device",
    "DeviceError",
    "Error",
    "Event",
    "Graph",
    "Kernel",
    "Mode",
    "NotFoundError",
    "Parameter",
    "Profile",
    "Program",
    "Queue",
    "Record",
    "Sampler",
    "Setting",
    "Source",
    "Trial",
    "Tuned",
    "backends",
    "default_context",
    "inout",
    "load",
    "local",
    "out",
    "program",
    "raw",
    "readonly",
    "sampler",
    "whole",
]


if TYPE_CHECKING:
    from . import array as array
else:

    def __getattr__(name: str) -> ModuleType:
        """Import yoke.array when it is first used."""
        if name != "array":
            raise AttributeError(f"module 'yoke' has no attribute {name!r}")
        return import_module("yoke.array")


# Tracebacks, help() and pickles then use the public names.
for _name in __all__:
    if _name[0].islower() or isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__

_load_if_in_ipython()
