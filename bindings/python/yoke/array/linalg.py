"""Norms and products: the part of the standard's linalg extension that needs no factorization."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _yoke
from ._convert import Axes, as_array
from ._manipulation import matrix_transpose
from ._products import matmul, tensordot, vecdot
from ._reductions import params

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["matmul", "matrix_transpose", "tensordot", "vecdot", "vector_norm"]


def vector_norm(x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """Return the norm over these axes. The order may be 0, negative or infinite."""
    return _yoke.array_norm(as_array(x), params(axis, None, keepdims), ord)
