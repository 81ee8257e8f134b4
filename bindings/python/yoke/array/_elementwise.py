"""The element-wise functions. Their results are lazy, so a chain of them runs as one kernel."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _yoke
from ._convert import Operand, as_array, operands

if TYPE_CHECKING:
    from ._array import Array

F = TypeVar("F", bound=Callable[..., Any])


def apply(name: str, *values: Any) -> Array:
    """Run the library's operation of this name. Host data among the values is uploaded."""
    result = _yoke.array_apply(_yoke.OPS[name], *values)
    if result is NotImplemented:
        return _yoke.array_apply(_yoke.OPS[name], *operands(*values))
    return result


def _named(function: F, name: str, gives: str) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Return, for each element, {gives}."
    return function


def unary(name: str, gives: str) -> Callable[[Operand], Array]:
    def function(x: Operand, /) -> Array:
        return apply(name, x)

    return _named(function, name, gives)


def binary(name: str, gives: str) -> Callable[[Operand, Operand], Array]:
    def function(x1: Operand, x2: Operand, /) -> Array:
        return apply(name, x1, x2)

    return _named(function, name, gives)


def where(condition: Array, x1: Operand, x2: Operand, /) -> Array:
    """Return x1 where the condition is true, and x2 elsewhere."""
    return apply("where", condition, x1, x2)


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """Return x, raised to `min` and lowered to `max`. The result has the type of x."""
    x = as_array(x)
    least, most = (False, True) if x.dtype.kind == "b" else (-math.inf, math.inf)
    return apply("clip", x, least if min is None else min, most if max is None else max)


def isclose(
    x1: Operand, x2: Operand, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Tell where abs(x1 - x2) <= atol + rtol * abs(x2), as NumPy does."""
    a, b = (value * 1.0 for value in operands(x1, x2))
    difference = apply("abs", a - b)
    close: Array = (a == b) | ((difference <= atol + rtol * abs(b)) & apply("isfinite", difference))
    return close | ((a != a) & (b != b)) if equal_nan else close
