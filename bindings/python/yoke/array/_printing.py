"""Prints an Array as NumPy would. Of a large one, only the elements that show are downloaded."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _yoke
from .._errors import Error

if TYPE_CHECKING:
    from ._array import Array


def _corners(x: Array, edge: int) -> np.ndarray[Any, Any]:
    """Return `edge` elements from both ends of each long axis, with one more between them."""
    shape: list[int] = []
    strides: list[int] = []
    for length, stride in zip(x.shape, x._strides, strict=True):
        shape += (2, edge) if length > 2 * edge else (length,)
        strides += ((length - edge) * stride, stride) if length > 2 * edge else (stride,)
    if len(shape) > _yoke.MAX_NDIM:
        return x.numpy()
    ends = _yoke.array_strided(x, 0, tuple(shape), tuple(strides)).numpy()
    ends = ends.reshape([min(length, 2 * edge) for length in x.shape])
    for axis, length in enumerate(x.shape):
        if length > 2 * edge:
            ends = np.insert(ends, edge, 0, axis)  # NumPy prints "..." in its place
    return ends


def _is_summarized(x: Array) -> bool:
    return bool(x.size > np.get_printoptions()["threshold"])


def elements(x: Array, **options: Any) -> str:
    if not _is_summarized(x):
        return np.array2string(x.numpy(), **options)
    edge = max(1, np.get_printoptions()["edgeitems"])
    return np.array2string(_corners(x, edge), threshold=0, edgeitems=edge, **options)


def represent(x: Array) -> str:
    try:
        text = elements(x, separator=", ", prefix="Array(")
    except Error as error:  # closed, lost or in a recording; a debugger still wants a line
        return f"<yoke.array.Array {x.dtype} {x.shape}: {error}>"
    shape = f", shape={x.shape}" if _is_summarized(x) or (not x.size and x.ndim > 1) else ""
    return f"Array({text}{shape}, dtype={x.dtype})"
