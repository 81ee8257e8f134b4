"""Base classes and helpers for the package's handle classes."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NoReturn, Self, TypeVar

from . import _yoke

T = TypeVar("T")

ALL = 2**64 - 1


def listed(get: Callable[[int], T | None]) -> Iterator[T]:
    """Yield get(0), get(1), ... up to the first None."""
    for index in count():
        item = get(index)
        if item is None:
            return
        yield item


class Made:
    """A class whose objects come from a context."""

    __slots__ = ()

    def __init__(self, *args: NoReturn, **keywords: NoReturn) -> None:
        raise TypeError(f"a yoke.{type(self).__name__} comes from a yoke.Context: see help(yoke)")


class Closable(_yoke.Handle):
    __slots__ = ("__weakref__",)

    def close(self) -> None:
        """Free the resources now, as collection or the end of a `with` block does."""
        _yoke.handle_close(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if isinstance(exception[1], KeyboardInterrupt):
            _yoke.handle_close(self, False)  # unless that means waiting again
        else:
            self.close()
