"""Tracks this process's contexts, so that unpickling finds them and exit waits for their work."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NoReturn, TypeVar
from weakref import WeakValueDictionary

from . import _yoke
from ._errors import Error

if TYPE_CHECKING:
    from ._context import Context

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

contexts: WeakValueDictionary[str, Context] = WeakValueDictionary()

# A worker drops its objects after each task, so the latest that pickles asked for are held here.
_reopened: deque[object] = deque(maxlen=64)
_lock = threading.RLock()


def _is_open(found: V, probe: Callable[[V], object]) -> bool:
    try:
        probe(found)
    except Error as error:
        if error.status != "YOKE_ERROR_RELEASED":
            raise
        return False
    return True


def reopen(
    known: WeakValueDictionary[K, V], key: K, probe: Callable[[V], object], make: Callable[[], V]
) -> V:
    """Return what `known` holds for `key` if `probe` finds it open, and else make it."""
    with _lock:
        found = known.get(key)
        if found is None or not _is_open(found, probe):
            found = known[key] = make()
            _reopened.append(found)
        elif found in _reopened:
            _reopened.remove(found)
            _reopened.append(found)
        return found


class _Forked:
    """Stands for what a forked child cannot reopen, and raises the reason on any use."""

    def __init__(self, error: Error) -> None:
        self._error = error

    def _refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise self._error

    __call__ = __getattr__ = __getitem__ = __setitem__ = _refuse


def restore(function: Callable[..., object], *args: object) -> object:
    """Unpickle. An error here would kill a pool's worker and leave the pool waiting for ever."""
    try:
        return function(*args)
    except Error as error:
        if error.status != "YOKE_ERROR_FORKED":
            raise
        return _Forked(error)


def _forget_the_parent() -> None:
    global _lock
    _lock = threading.RLock()
    contexts.clear()


def close_postponed() -> None:
    """Close the handles whose finalizers Ctrl-C interrupted, if that needs no more waiting."""
    for handle in _yoke.unclosed[:]:
        if _yoke.handle_close(handle, False):
            _yoke.unclosed[:] = [other for other in _yoke.unclosed if other is not handle]


def _finish_contexts() -> None:
    for context in list(contexts.values()):
        try:
            context.finish()
        except Error as error:
            if error.status != "YOKE_ERROR_RELEASED":
                traceback.print_exception(error, limit=0)


def _before_exit() -> None:
    """Let queued work and callbacks end while Python still runs, unless Ctrl-C ends the program."""
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    abandon = interrupted and not hasattr(sys, "ps1")
    try:
        if not abandon:
            _finish_contexts()
            _reopened.clear()
    except KeyboardInterrupt:
        abandon = True
    finally:
        _yoke.prepare_exit(abandon)


os.register_at_fork(after_in_child=_forget_the_parent)
atexit.register(_before_exit)
