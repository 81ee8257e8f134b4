"""Python's operators and built-ins on a Buffer. They work on its values, as on a NumPy array's."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable
from numbers import Number
from typing import Any, Self

import numpy as np

from ._arrays import Array, Shape, refuse_masked
from ._errors import Error


class _Comparison(np.ndarray[Any, Any]):
    """The result of `u == v` or `u != v` for two buffers.

    Lists search with ==, so `u in [v, u]` and `buffers.remove(u)` need it to have a truth value
    where NumPy would raise. That is identity, with a warning if the values say otherwise.
    """

    verdict: bool | None = None
    misleading = False

    def __bool__(self) -> bool:
        if self.verdict is None:
            return bool(self.view(np.ndarray))
        if self.misleading:
            warnings.warn(
                "two different buffers with equal values count as unequal here; write `u is v` "
                "for identity, or `(u == v).all()` for the values",
                RuntimeWarning,
                stacklevel=2,
            )
        return self.verdict

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


def _has_values(value: object) -> bool:
    return isinstance(value, Number | list | tuple | range) or hasattr(value, "__array__")


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[ByValue, object], Any]:
    def method(self: ByValue, other: object) -> Any:
        if not _has_values(other):
            return NotImplemented
        return compare(self.numpy(), other.numpy() if isinstance(other, ByValue) else other)

    return method


def _in_place(update: Callable[[Any, Any], Any]) -> Callable[[Any, object], Any]:
    def method(self: ByValue, other: object) -> ByValue:
        refuse_masked(other, "updating a buffer")
        operand = other.numpy() if isinstance(other, ByValue) else other
        self._update(lambda values: update(values, operand))
        return self

    return method


class ByValue:
    """The base of Buffer. Each operation copies the values to the host."""

    __slots__ = ()
    _shape: Shape
    numpy: Callable[[], Array]
    _update: Callable[[Callable[[Array], object]], None]

    def _only(self) -> Any:
        if any(length != 1 for length in self._shape):
            raise TypeError(f"a buffer of shape {self._shape} has no single value; index it")
        return self.numpy().reshape(())

    def __bool__(self) -> bool:
        count = math.prod(self._shape)
        if count > 1:  # NumPy would raise, but `if u:` is also a way to tell a buffer from None
            warnings.warn(
                f"a buffer of shape {self._shape} counts as true whatever it holds; write "
                "`u is not None`, `u.numpy().any()` or `u.numpy().all()`",
                RuntimeWarning,
                stacklevel=2,
            )
        return bool(self._only()) if count == 1 else count > 0

    def __int__(self) -> int:
        return int(self._only())

    def __float__(self) -> float:
        return float(self._only())

    def __complex__(self) -> complex:
        return complex(self._only())

    def __bytes__(self) -> bytes:
        return self.numpy().tobytes()

    def __contains__(self, value: object) -> bool:
        return value in self.numpy()

    def _equality(self, other: object, compare: Callable[[Any, Any], Any]) -> Any:
        if not isinstance(other, ByValue):
            return _comparison(compare)(self, other)
        try:
            a, b = self.numpy(), other.numpy()
            result = compare(a, b)
        except Error as error:  # a closed buffer has no values, but lists must still search
            if error.status != "YOKE_ERROR_RELEASED":
                raise
            return NotImplemented
        except (ValueError, TypeError):  # shapes or structs that do not match are unequal
            return NotImplemented
        if np.size(result) == 1:
            return result
        found = np.asarray(result).view(_Comparison)
        found.verdict = compare(id(self), id(other))
        found.misleading = self is not other and np.array_equal(a, b)
        return found

    def __eq__(self, other: object) -> Any:
        return self._equality(other, operator.eq)

    def __ne__(self, other: object) -> Any:
        return self._equality(other, operator.ne)

    __hash__ = object.__hash__
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    __iadd__: Callable[[Self, object], Self] = _in_place(operator.iadd)
    __isub__: Callable[[Self, object], Self] = _in_place(operator.isub)
    __imul__: Callable[[Self, object], Self] = _in_place(operator.imul)
    __itruediv__: Callable[[Self, object], Self] = _in_place(operator.itruediv)
    __ifloordiv__: Callable[[Self, object], Self] = _in_place(operator.ifloordiv)
    __imod__: Callable[[Self, object], Self] = _in_place(operator.imod)
    __ipow__: Callable[[Self, object], Self] = _in_place(operator.ipow)
    __imatmul__: Callable[[Self, object], Self] = _in_place(operator.imatmul)
    __iand__: Callable[[Self, object], Self] = _in_place(operator.iand)
    __ior__: Callable[[Self, object], Self] = _in_place(operator.ior)
    __ixor__: Callable[[Self, object], Self] = _in_place(operator.ixor)
    __ilshift__: Callable[[Self, object], Self] = _in_place(operator.ilshift)
    __irshift__: Callable[[Self, object], Self] = _in_place(operator.irshift)
