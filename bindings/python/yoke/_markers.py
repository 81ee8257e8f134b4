"""Markers such as yoke.out(x), which tell a launch more than the kernel's signature does."""

from . import _yoke
from ._errors import ArgumentError
from ._yoke import Argument

CHUNK_SIZE = Argument(_yoke.ARG_CHUNK_SIZE, None)
"""In Kernel.stream: the number of items in this chunk."""

CHUNK_START = Argument(_yoke.ARG_CHUNK_START, None)
"""In Kernel.stream: the index of this chunk's first item."""


def _marked(value: object, marks: int) -> Argument:
    if not isinstance(value, Argument):
        return Argument(0, value, marks)
    if value.kind or (value.marks & _yoke.READ_WRITE and marks & _yoke.READ_WRITE):
        raise ArgumentError("markers go on buffers and arrays, with one of readonly, inout and out")
    return Argument(0, value.value, value.marks | marks)


def local(nbytes: int) -> Argument:
    """Give a `__local` pointer this many bytes."""
    return Argument(_yoke.ARG_LOCAL, nbytes)


def readonly(x: object) -> Argument:
    """Promise that the kernel only reads `x`, though its parameter is not `const`."""
    return _marked(x, _yoke.READ)


def inout(x: object) -> Argument:
    """Say that the kernel reads and writes `x`, whatever its signature says."""
    return _marked(x, _yoke.READ_WRITE)


def out(x: object) -> Argument:
    """Say that the kernel only writes `x`: nothing is uploaded, and what it skips is undefined."""
    return _marked(x, _yoke.WRITE)


def raw(x: object) -> Argument:
    """Pass the bytes of `x`, whatever the parameter's element type."""
    return _marked(x, _yoke.MARK_RAW)


def whole(x: object) -> Argument:
    """In Kernel.stream: give every chunk all of `x`."""
    return _marked(x, _yoke.MARK_WHOLE)
