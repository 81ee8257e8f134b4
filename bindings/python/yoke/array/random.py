"""Random numbers made on the device. A seed gives the same bits on every backend."""

from __future__ import annotations

import operator
import os
import threading
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _yoke
from .._errors import ArrayValueError
from ._convert import Operand, Where, device_for
from ._creation import ShapeLike, lengths_of
from ._dtypes import code_of, default_real, int64

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["Generator", "default_rng"]


class Generator:
    """A stream of random numbers (Philox4x32-10), with the methods of NumPy's Generator.

    `seed` and `counter` are its whole state. With no `size`, a method gives an array with no axes.
    """

    def __init__(self, seed: int | None = None, *, device: Where = None) -> None:
        self.seed = int.from_bytes(os.urandom(8)) if seed is None else operator.index(seed)
        if not 0 <= self.seed < 2**64:
            raise ArrayValueError(f"expected a seed from 0 to 2**64 - 1, got {seed}")
        self.counter = 0
        self.device = device_for(device)
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _draw(
        self, size: ShapeLike | None, dtype: DTypeLike | None, normal: bool, *bounds: int
    ) -> Array:
        shape = () if size is None else lengths_of(size)
        code = code_of(default_real(self.device) if dtype is None else dtype)
        with self._lock:
            state = self.seed, self.counter
            drawn, self.counter = _yoke.array_random(
                self.device, *state, code, shape, normal, *bounds
            )
        return drawn

    def random(self, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Draw evenly from 0 up to 1, and without 1."""
        return self._draw(size, dtype, False)

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Draw from the normal distribution with mean 0 and variance 1."""
        return self._draw(size, dtype, True)

    def uniform(
        self,
        low: Operand = 0.0,
        high: Operand = 1.0,
        size: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Draw evenly from `low` to `high`."""
        width = high - low  # type: ignore[operator]
        return self.random(_size(size, low, high), dtype) * width + low

    def normal(
        self,
        loc: Operand = 0.0,
        scale: Operand = 1.0,
        size: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`."""
        if isinstance(scale, int | float) and scale < 0:
            raise ArrayValueError(f"expected a scale that is not negative, got {scale}")
        return self.standard_normal(_size(size, loc, scale), dtype) * scale + loc

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = int64,
        endpoint: bool = False,
    ) -> Array:
        """Draw whole numbers from `low` up to `high`, or from 0 up to `low`."""
        least, end = map(operator.index, (0, low) if high is None else (low, high))
        return self._draw(size, dtype, False, least, end if endpoint else end - 1)


def _size(size: ShapeLike | None, *parameters: Operand) -> ShapeLike:
    """Each element gets a number of its own, so the parameters may not widen the result."""
    shapes = [np.shape(parameter) for parameter in parameters]
    shape = np.broadcast_shapes(*shapes, () if size is None else lengths_of(size))
    if size is not None and shape != lengths_of(size):
        raise ArrayValueError(f"parameters of shapes {shapes} do not broadcast to the size {size}")
    return shape


def default_rng(seed: int | Generator | None = None, *, device: Where = None) -> Generator:
    """Return a Generator. With no seed, it takes one from the operating system."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)
