"""map, reduce and scan over the user's own C, and evaluate.

The code is a C expression, or statements that end in `return`. It is compiled at its first use, and
a mistake in it is a yoke.BuildError that quotes it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from .. import _yoke
from .._errors import ArrayTypeError
from ._convert import Axes, Number, Operand, as_array, is_array, operands
from ._creation import number_of
from ._dtypes import code_of
from ._reductions import params, scan_params, with_an_axis

if TYPE_CHECKING:
    from ._array import Array


def evaluate(*arrays: Array) -> None:
    """Queue whatever is still lazy in these arrays, without waiting for it."""
    _yoke.array_evaluate(*arrays)


def map(code: str, /, *, dtype: DTypeLike | None = None, **named: Operand) -> Array:
    """Compute `code` for each element of the named operands, which are broadcast together.

    map("x > 0 ? x : a * expm1(x)", x=x, a=0.1). The result has the operands' common type, unless
    `dtype` gives another.
    """
    if not named:
        raise ArrayTypeError('map needs named operands, as in map("2 * x", x=x)')
    values = operands(*named.values())
    device = next(filter(is_array, values)).device
    return _yoke.array_map(device, code, tuple(zip(named, values, strict=True)), code_of(dtype))


def _input(x: Array | str, dtype: DTypeLike | None, named: dict[str, Any]) -> Array:
    if isinstance(x, str):
        return map(x, dtype=dtype, **named)
    if named:
        raise ArrayTypeError(
            f"{', '.join(named)}: named operands go with code in place of an array"
        )
    return as_array(x)


def reduce(
    code: str,
    identity: Number,
    x: Array | str,
    /,
    *,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    **named: Operand,
) -> Array:
    """Combine elements with `code`, an associative and commutative expression of `a` and `b`.

    `x` is an array, or code for map(): reduce("max(a, b)", 0, "fabs(x - y)", x=x, y=y).
    """
    how = params(axis, dtype, keepdims)
    return _yoke.array_reduce_with(_input(x, dtype, named), how, code, number_of(identity))


def scan(
    code: str,
    identity: Number,
    x: Array | str,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
    **named: Operand,
) -> Array:
    """Return the running result of `code`, an associative expression of `a` and the later `b`.

    `x` is as for reduce(): scan("a + b", 0, x).
    """
    how = scan_params(axis, dtype, include_initial)
    given = with_an_axis(_input(x, dtype, named))
    return _yoke.array_scan_with(given, how, code, number_of(identity))
