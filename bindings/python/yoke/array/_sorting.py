"""Sorting, searching, sets and counting. A result whose size depends on the data is waited for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from .. import _yoke
from .._errors import ArrayValueError
from ._convert import Operand, as_array, beside
from ._manipulation import reshape, take

if TYPE_CHECKING:
    from ._array import Array


def sort(x: Array, /, axis: int = -1, *, descending: bool = False, stable: bool = True) -> Array:
    """Return the elements in order along an axis. NaN is the greatest. It is always stable."""
    return _yoke.array_sort(as_array(x), axis, _yoke.DESCENDING if descending else 0, False)


def argsort(x: Array, /, axis: int = -1, *, descending: bool = False, stable: bool = True) -> Array:
    """Return the indices that sort x along an axis. It is always stable."""
    return _yoke.array_sort(as_array(x), axis, _yoke.DESCENDING if descending else 0, True)


def searchsorted(
    x1: Array,
    x2: Operand,
    /,
    side: Literal["left", "right"] = "left",
    sorter: Array | None = None,
) -> Array:
    """Return where each of x2 would go in x1, which is in order, or is put in order by `sorter`."""
    if side not in ("left", "right"):
        raise ArrayValueError(f'searchsorted: expected the side "left" or "right", got {side!r}')
    x1, values = beside(x1, x2)
    ordered = x1 if sorter is None else take(x1, sorter)
    return _yoke.array_search(ordered, values, _yoke.SEARCH_RIGHT if side == "right" else 0)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """Return the indices of the elements that are not zero: one array for each axis."""
    x = as_array(x)
    if x.ndim == 0:
        raise ArrayValueError("nonzero: expected an array with at least one axis")
    return _yoke.array_nonzero(x)


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_values(x: Array, /) -> Array:
    """Return the distinct values, in order. Each NaN is distinct."""
    return _yoke.array_unique(as_array(x), False, False, False)[0]


def unique_counts(x: Array, /) -> UniqueCounts:
    """Return the distinct values, and how often each occurs."""
    values, _, _, counts = _yoke.array_unique(as_array(x), False, False, True)
    return UniqueCounts(values, counts)


def unique_inverse(x: Array, /) -> UniqueInverse:
    """Return the distinct values, and which of them each element is."""
    x = as_array(x)
    values, _, inverse, _ = _yoke.array_unique(x, False, True, False)
    return UniqueInverse(values, reshape(inverse, x.shape))


def unique_all(x: Array, /) -> UniqueAll:
    """Return the distinct values, the first index of each, which each element is, and counts."""
    x = as_array(x)
    values, firsts, inverse, counts = _yoke.array_unique(x, True, True, True)
    return UniqueAll(values, firsts, reshape(inverse, x.shape), counts)


def _weights(x: Array, weights: Array | None) -> Array | None:
    return None if weights is None else beside(x, weights)[1]


def bincount(x: Array, /, weights: Array | None = None, minlength: int = 0) -> Array:
    """Return how often each number from 0 occurs or, with `weights`, the sum of its weights."""
    x = as_array(x)
    return _yoke.array_bincount(x, _weights(x, weights), minlength)


def histogram(
    x: Array,
    /,
    bins: int | Array = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = False,
    weights: Array | None = None,
) -> tuple[Array, Array]:
    """Return (counts, edges), as NumPy does. `bins` is a number of even bins, or their edges."""
    x = as_array(x)
    if isinstance(bins, int | np.integer):
        edges = _yoke.array_bin_edges(x, bins, *(() if range is None else range))
    else:
        edges = beside(x, bins)[1]
    counts = _yoke.array_histogram(x, edges, _weights(x, weights))
    return counts / (edges[1:] - edges[:-1]) / counts.sum() if density else counts, edges
