"""Runs NumPy's own functions on the device when they are given an Array: np.sin(x), np.sum(x).

Dask and other libraries work on their chunks this way. A function that has no counterpart here is
refused, because NumPy would otherwise download the array without a word.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _yoke
from .._errors import ArrayIndexError, ArrayTypeError
from . import _creation, _elementwise, _manipulation, _maths, _products, _reductions, _sorting
from ._convert import as_array, asarray, beside, is_array, operands
from ._dtypes import result_type
from .linalg import vector_norm

if TYPE_CHECKING:
    from ._array import Array

Function = Callable[..., Any]

_UFUNC_NAMES = {
    "absolute": "abs",
    "conjugate": "conj",
    "fabs": "abs",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
}
# For integers, these give another kind of number than their counterparts in the standard.
_TYPED_BY_NUMPY = ("fabs", "reciprocal", "rint")
# Keywords that change nothing while they have these values.
_DEFAULTS = {"out": None, "where": True, "order": "C", "subok": False, "casting": "same_kind"}


def _refuse(name: str) -> ArrayTypeError:
    return ArrayTypeError(
        f"{name} does not run on the device; to run it on the host, pass np.asarray(x)"
    )


def _needed(keywords: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in keywords.items()
        if not (isinstance(value, str | bool | None) and value == _DEFAULTS.get(name, ...))
    }


def call_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], given: dict[str, Any]) -> Any:
    if any(hasattr(value, "__dask_graph__") for value in inputs):
        return NotImplemented
    name = _UFUNC_NAMES.get(ufunc.__name__, ufunc.__name__.replace("arc", "a"))
    keywords = _needed(given)
    out, dtype = keywords.pop("out", (None,))[0], keywords.pop("dtype", None)
    if method != "__call__" or (name not in _yoke.OPS and name != "matmul"):
        raise _refuse(f"numpy.{ufunc.__name__}{'' if method == '__call__' else '.' + method}")
    if keywords or not (out is None or is_array(out)):
        raise _refuse(f"numpy.{ufunc.__name__} with {next(iter(keywords), 'a host array as out')}=")
    values = operands(*inputs)
    wanted = None
    if dtype is not None or ufunc.__name__ in _TYPED_BY_NUMPY:
        # NumPy checks the call on arrays with no elements, and tells the result's type.
        samples = (np.empty((0, 0), v.dtype) if is_array(v) else v for v in values)
        wanted = ufunc(*samples, dtype=dtype).dtype
    if dtype is not None and np.dtype(dtype).kind != "b":
        values = [asarray(value, dtype) if is_array(value) else value for value in values]
    result = _products.matmul(*values) if name == "matmul" else _elementwise.apply(name, *values)
    if wanted is not None:
        result = asarray(result, np.float32 if wanted == np.float16 else wanted)
    if out is None:
        return result
    out[...] = result
    return out


def _method(name: str) -> Function:
    return lambda a, *args, **keywords: getattr(as_array(a), name)(*args, **keywords)


def _like(fill: float | None) -> Function:
    def make(a: Array, *args: Any, shape: Any = None, **keywords: Any) -> Array:
        model = a if shape is None else _creation.zeros(shape, a.dtype, device=a.device)
        return _creation.full_like(model, *(() if fill is None else (fill,)), *args, **keywords)

    return make


def _where(condition: Array, *choices: Any) -> Any:
    return _elementwise.where(condition, *choices) if choices else _sorting.nonzero(condition)


def _clip(a: Array, a_min: Any = None, a_max: Any = None, **bounds: Any) -> Array:
    return _elementwise.clip(a, **({"min": a_min, "max": a_max} | bounds))


def _sorted(function: Function) -> Function:
    def run(a: Array, axis: int | None = -1, kind: object = None, stable: object = None) -> Any:
        return function(a.ravel(), 0) if axis is None else function(a, axis)

    return run


def _array_equal(a1: Any, a2: Any) -> bool:
    a, b = beside(a1, a2)
    return a.shape == b.shape and bool((a == b).all())


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    if ord is not None and (x.ndim if axis is None else np.size(axis)) != 1:
        raise _refuse("numpy.linalg.norm with a matrix norm")
    return vector_norm(x, axis=axis, keepdims=keepdims, ord=2 if ord is None else ord)


def _array(data: Any, *args: Any, ndmin: int = 0, copy: bool | None = True, **where: Any) -> Array:
    found = asarray(data, *args, copy=copy, **where)
    return found[(None,) * (ndmin - found.ndim)]


def _nansum(a: Array, *args: Any, **keywords: Any) -> Array:
    return _elementwise.where(a == a, a, False).sum(*args, **keywords)


def _nanmean(a: Array, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Array:
    total = _nansum(a * 1.0, axis, dtype, keepdims=keepdims)
    return total / (a == a).sum(axis, total.dtype, keepdims=keepdims)


def _skipping_nan(reduction: int) -> Function:
    def run(a: Array, axis: Any = None, keepdims: bool = False) -> Array:
        flags = _yoke.SKIP_NAN | (_yoke.KEEP_AXES if keepdims else 0)
        return _yoke.array_reduce(a, (axis, 0, flags, 0), reduction)

    return run


def _within(indices: Array, length: int) -> Array:
    if ((indices < 0) | (indices >= length)).any():
        raise ArrayIndexError(f"an index is out of range for the length {length}")
    return indices.astype(np.int64, copy=False)


def _unravel_index(indices: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    flat = _within(indices, math.prod(shape))
    return tuple(flat // math.prod(shape[i + 1 :]) % n for i, n in enumerate(shape))


def _ravel_multi_index(indices: tuple[Any, ...], dims: tuple[int, ...]) -> Any:
    flat: Any = 0
    for index, length in zip(beside(*indices), dims, strict=True):
        flat = flat * length + _within(index, length)
    return flat


def _functions_of(module: object, names: str) -> dict[str, Function]:
    return {name: getattr(module, name) for name in names.split()}


_METHODS = (
    "all any argmax argmin copy cumprod cumsum dot max mean min nonzero prod ravel repeat "
    "reshape round squeeze std sum swapaxes take transpose var"
)
_CREATION = _functions_of(_creation, "arange empty full ones zeros") | {
    "asarray": asarray,
    "array": _array,
}
_FUNCTIONS: dict[str, Function] = {
    **{name: _method(name) for name in _METHODS.split()},
    **_functions_of(_creation, "meshgrid tril triu"),
    **_functions_of(_maths, "angle imag real"),
    **_functions_of(_manipulation, "broadcast_arrays broadcast_to expand_dims flip moveaxis roll"),
    **_functions_of(_manipulation, "matrix_transpose stack take_along_axis tile"),
    **_functions_of(_reductions, "allclose count_nonzero cumulative_prod cumulative_sum diff"),
    **_functions_of(_sorting, "bincount histogram searchsorted"),
    "amax": _method("max"),
    "amin": _method("min"),
    "argsort": _sorted(_sorting.argsort),
    "array_equal": _array_equal,
    "clip": _clip,
    "concatenate": _manipulation.concat,
    "empty_like": _like(0),
    "full_like": _like(None),
    "iscomplexobj": lambda x: x.dtype.kind == "c",
    "isclose": _elementwise.isclose,
    "isrealobj": lambda x: x.dtype.kind != "c",
    "nanmax": _skipping_nan(_yoke.REDUCE_MAX),
    "nanmean": _nanmean,
    "nanmin": _skipping_nan(_yoke.REDUCE_MIN),
    "nansum": _nansum,
    "ndim": lambda a: a.ndim,
    "norm": _norm,
    "ones_like": _like(1),
    "ravel_multi_index": _ravel_multi_index,
    "result_type": result_type,
    "shape": lambda a: a.shape,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
    "sort": _sorted(_sorting.sort),
    "tensordot": _products.tensordot,
    "unravel_index": _unravel_index,
    "vector_norm": vector_norm,
    "where": _where,
    "zeros_like": _like(0),
}


def call_function(like: Array, function: Function, args: Any, keywords: dict[str, Any]) -> Any:
    name, module = function.__name__, function.__module__
    if name in _CREATION and module == "numpy":  # np.zeros(3, like=x)
        return _CREATION[name](*args, **_needed(keywords), device=like.device)
    if name not in _FUNCTIONS or module not in ("numpy", "numpy.linalg"):
        raise _refuse(f"{module}.{name}")
    return _FUNCTIONS[name](*args, **_needed(keywords))
