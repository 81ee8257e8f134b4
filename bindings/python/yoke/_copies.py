"""Warns when a slice of a buffer is written and then thrown away.

`u[1]` is a copy on the host, so `kernel(u[1])` and `u[1][2] = 5` leave `u` as it was. Such copies
are recognised by the class of the array that owns their memory.
"""

import dis
import sys
import warnings
import weakref
from functools import lru_cache
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray


class SliceCopy(np.ndarray[Any, Any]):
    """Owns the memory of a slice that was read from a buffer."""


class _IterationCopy(SliceCopy):
    """Owns the memory of the rows that iterating over a buffer gives."""


def new_copy(shape: tuple[int, ...], dtype: np.dtype[Any], iterated: bool = False) -> NDArray[Any]:
    return (_IterationCopy if iterated else SliceCopy)(shape, dtype).view(np.ndarray)


def as_copy(part: Any) -> Any:
    """Return a slice in C order, in memory that this module recognises. A scalar stays as it is."""
    if not isinstance(part, np.ndarray):
        return part
    copy = new_copy(part.shape, part.dtype)
    copy[...] = part
    return copy


def _users_frame() -> tuple[FrameType, int]:
    """Return the innermost frame outside this package and weakref, and its level for warn()."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("yoke.", "weakref")):
        frame, level = frame.f_back, level + 1
    return frame, level


def _position() -> tuple[int, int]:
    frame = _users_frame()[0]
    return id(frame), frame.f_lasti


def _warn_if_at(position: tuple[int, int], what: str) -> None:
    if _position() == position:
        warnings.warn(
            f"{what} was written, but its argument is a temporary copy of part of a yoke.Buffer, "
            "so the buffer is unchanged; pass buffer.view(start, count), or a slice of "
            "yoke.array.asarray(buffer)",
            RuntimeWarning,
            stacklevel=_users_frame()[1],
        )


def note_write(array: NDArray[Any], what: str) -> None:
    """A kernel has written `array`. Warn if it is a buffer's slice that dies with this call."""
    owner: object = array
    while type(owner) is np.ndarray:
        owner = owner.base
    if isinstance(owner, _IterationCopy):
        _warn_if_at(_position(), what)
    elif isinstance(owner, SliceCopy):
        weakref.finalize(owner, _warn_if_at, _position(), what).atexit = False


@lru_cache(maxsize=256)
def _is_assigned_into(bytecode: bytes, position: int) -> bool:
    """Tell whether the result of the instruction at `position` is the `x` of an `x[...] = ...`.

    The slice is a plain NumPy array, so it cannot tell. This follows the interpreter's stack
    instead, and answers False for anything that it does not recognise.
    """
    names = [dis.opname[code] for code in bytecode[: position + 1 : 2]]
    if next((name for name in reversed(names) if name != "CACHE"), "").startswith(("CALL", "PRE")):
        return False  # the slice goes to a function written in C, and not to this code
    above = 0  # how many values lie on the slice
    for at in range(position + 2, len(bytecode), 2):
        code, argument = bytecode[at], bytecode[at + 1]
        name = dis.opname[code]
        needed = {"STORE_SUBSCR": 1, "STORE_SLICE": 2, "COPY": argument - 1}.get(name)
        if needed is not None:  # `x[...] += ...` copies x and its index
            return above == needed > 0
        if name in ("CACHE", "EXTENDED_ARG"):
            continue
        above += dis.stack_effect(code, argument if code >= dis.HAVE_ARGUMENT else None)
        indexed_again = above == 0 and name in ("BINARY_SUBSCR", "BINARY_SLICE")
        if (above <= 0 and not indexed_again) or name == "SWAP" or code in dis.hasjrel:
            return False
    return False


def note_slice(caller: FrameType) -> None:
    """Warn if the slice that `caller` is reading is there only to be assigned into."""
    if _is_assigned_into(caller.f_code.co_code, caller.f_lasti):
        warnings.warn(
            "this assigns to a temporary copy of a slice, so the yoke.Buffer is unchanged; "
            "index it once, as in buffer[i, j] = value, or use buffer.view() or buffer.map()",
            RuntimeWarning,
            stacklevel=3,
        )
