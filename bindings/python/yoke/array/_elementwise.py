"""The element-wise functions. Their results are lazy, so a chain of them runs as one kernel."""

from __future__ import annotations

import builtins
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


def _unary(name: str, gives: str) -> Callable[[Operand], Array]:
    def function(x: Operand, /) -> Array:
        return apply(name, x)

    return _named(function, name, gives)


def _binary(name: str, gives: str) -> Callable[[Operand, Operand], Array]:
    def function(x1: Operand, x2: Operand, /) -> Array:
        return apply(name, x1, x2)

    return _named(function, name, gives)


abs = _unary("abs", "the absolute value")
acos = _unary("acos", "the inverse cosine")
acosh = _unary("acosh", "the inverse hyperbolic cosine")
asin = _unary("asin", "the inverse sine")
asinh = _unary("asinh", "the inverse hyperbolic sine")
atan = _unary("atan", "the inverse tangent")
atanh = _unary("atanh", "the inverse hyperbolic tangent")
bitwise_invert = _unary("bitwise_invert", "~x")
ceil = _unary("ceil", "the least whole number not below x")
conj = _unary("conj", "the complex conjugate")
cos = _unary("cos", "the cosine")
cosh = _unary("cosh", "the hyperbolic cosine")
exp = _unary("exp", "e ** x")
expm1 = _unary("expm1", "exp(x) - 1, accurately near 0")
floor = _unary("floor", "the greatest whole number not above x")
imag = _unary("imag", "the imaginary part")
isfinite = _unary("isfinite", "whether x is neither infinite nor NaN")
isinf = _unary("isinf", "whether x is infinite")
isnan = _unary("isnan", "whether x is NaN")
log = _unary("log", "the natural logarithm")
log10 = _unary("log10", "the logarithm to base 10")
log1p = _unary("log1p", "log(1 + x), accurately near 0")
log2 = _unary("log2", "the logarithm to base 2")
logical_not = _unary("logical_not", "not x")
negative = _unary("negative", "-x")
positive = _unary("positive", "+x")
real = _unary("real", "the real part")
reciprocal = _unary("reciprocal", "1 / x")
round = _unary("round", "the nearest whole number, with halves going to the even one")
sign = _unary("sign", "x / abs(x), or 0")
signbit = _unary("signbit", "whether the sign bit is set")
sin = _unary("sin", "the sine")
sinh = _unary("sinh", "the hyperbolic sine")
sqrt = _unary("sqrt", "the square root")
square = _unary("square", "x * x")
tan = _unary("tan", "the tangent")
tanh = _unary("tanh", "the hyperbolic tangent")
trunc = _unary("trunc", "x without its fraction")

add = _binary("add", "x1 + x2")
atan2 = _binary("atan2", "the angle of the point (x2, x1)")
bitwise_and = _binary("bitwise_and", "x1 & x2")
bitwise_left_shift = _binary("bitwise_left_shift", "x1 << x2")
bitwise_or = _binary("bitwise_or", "x1 | x2")
bitwise_right_shift = _binary("bitwise_right_shift", "x1 >> x2")
bitwise_xor = _binary("bitwise_xor", "x1 ^ x2")
copysign = _binary("copysign", "x1 with the sign of x2")
divide = _binary("divide", "x1 / x2")
equal = _binary("equal", "x1 == x2")
floor_divide = _binary("floor_divide", "x1 // x2")
greater = _binary("greater", "x1 > x2")
greater_equal = _binary("greater_equal", "x1 >= x2")
hypot = _binary("hypot", "sqrt(x1 ** 2 + x2 ** 2), without overflow")
less = _binary("less", "x1 < x2")
less_equal = _binary("less_equal", "x1 <= x2")
logaddexp = _binary("logaddexp", "log(exp(x1) + exp(x2)), without overflow")
logical_and = _binary("logical_and", "x1 and x2")
logical_or = _binary("logical_or", "x1 or x2")
logical_xor = _binary("logical_xor", "whether exactly one is true")
maximum = _binary("maximum", "the greater, or NaN if either is")
minimum = _binary("minimum", "the lesser, or NaN if either is")
multiply = _binary("multiply", "x1 * x2")
nextafter = _binary("nextafter", "the next number after x1 towards x2")
not_equal = _binary("not_equal", "x1 != x2")
pow = _binary("pow", "x1 ** x2")
remainder = _binary("remainder", "x1 % x2, with the sign of x2")
subtract = _binary("subtract", "x1 - x2")

# Beyond the standard.
angle = _unary("angle", "the argument of a complex number")
cbrt = _unary("cbrt", "the cube root")
erf = _unary("erf", "the error function")
erfc = _unary("erfc", "1 - erf(x), accurately for large x")
exp2 = _unary("exp2", "2 ** x")
gamma = _unary("gamma", "the gamma function")
lgamma = _unary("lgamma", "log(abs(gamma(x)))")
fmax = _binary("fmax", "the greater, passing over a NaN")
fmin = _binary("fmin", "the lesser, passing over a NaN")
fmod = _binary("fmod", "the remainder with the sign of x1")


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
    difference = abs(a - b)
    close: Array = (a == b) | ((difference <= atol + rtol * builtins.abs(b)) & isfinite(difference))
    return close | ((a != a) & (b != b)) if equal_nan else close
