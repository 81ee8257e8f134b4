"""The progress bar of Kernel.stream and Kernel.tune."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext

Report = Callable[[int, int], object]
_WIDTH = 30


class Bar:
    """Draws on stderr: in place on a terminal, and a line for each tenth in a file."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._started = time.monotonic()
        self._in_place = sys.stderr.isatty()
        self._shown = -1

    def __call__(self, done: int, items: int) -> None:
        percent = 100 * done // items if items else 100
        step = percent if self._in_place else percent // 10
        if step == self._shown:
            return
        self._shown = step
        bar = "#" * (_WIDTH * percent // 100)
        line = (
            f"{self._name} [{bar:{_WIDTH}}] {percent:3}% {time.monotonic() - self._started:.1f} s"
        )
        sys.stderr.write(f"\r{line}" if self._in_place else f"{line}\n")
        sys.stderr.flush()

    def close(self) -> None:
        if self._in_place and self._shown >= 0:
            sys.stderr.write("\n")


def reporter(name: str, progress: bool | Report) -> AbstractContextManager[Report]:
    """Give a `with` block the function that a `progress=` argument asks for."""
    if callable(progress):
        return nullcontext(progress)
    return closing(Bar(name)) if progress else nullcontext(lambda done, items: None)
