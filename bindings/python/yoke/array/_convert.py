"""Makes Arrays from other things: host data, Buffers and other libraries' tensors."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import DTypeLike

from .. import _yoke
from .._arrays import argument_over, array_over, packed, refuse_masked
from .._buffer import Buffer
from .._context import Context
from .._default import default_context, default_device
from .._device import Device
from .._dlpack import Tensor, borrow_strided
from .._errors import ArrayIndexError, ArrayTypeError, ArrayValueError
from .._producers import is_producer
from ._dtypes import code_of, default_complex, default_real

if TYPE_CHECKING:
    from ._array import Array

Where: TypeAlias = Device | Context | str | int | None
Number: TypeAlias = bool | int | float | complex
Operand: TypeAlias = "Array | Number | np.generic | np.ndarray[Any, Any]"
Axes: TypeAlias = int | tuple[int, ...] | None
NUMBERS = (bool, int, float, complex)


def is_array(value: object) -> TypeGuard[Array]:
    return isinstance(value, _yoke.Array)


def device_for(where: Where, like: Array | None = None) -> Device:
    """Turn a `device=` argument into a Device. None is that of `like`, or else the default."""
    if where is None:
        return default_device() if like is None else like.device
    if isinstance(where, Device):
        return where
    if isinstance(where, Context):
        return where.device
    return (default_context() if like is None else like.device.context).find_device(where)


def axis_of(axis: int, ndim: int) -> int:
    """Return an axis as counted from the front."""
    if not -ndim <= operator.index(axis) < ndim:
        raise ArrayIndexError(f"axis {axis} is out of range for {ndim} axes")
    return operator.index(axis) % ndim


def axes_of(axes: Axes | list[int], ndim: int) -> tuple[int, ...]:
    """Return distinct axes as counted from the front. None is all of them."""
    if axes is None:
        return tuple(range(ndim))
    found = tuple(axis_of(a, ndim) for a in (axes if isinstance(axes, tuple | list) else (axes,)))
    if len(set(found)) < len(found):
        raise ArrayValueError(f"expected each axis at most once, got {axes}")
    return found


def _upload(data: object, dtype: DTypeLike | None, device: Device) -> Array:
    refuse_masked(data, "asarray")
    shared = None if isinstance(data, np.generic) else array_over(data, "asarray")
    host = np.asarray(data if shared is None else shared, dtype)
    if dtype is None and type(data) in (list, tuple, float, complex) and host.dtype.char in "dD":
        default = default_real if host.dtype.kind == "f" else default_complex
        host = host.astype(default(device), copy=False)
    code = code_of(host.dtype)
    if host.ndim == 0:
        return _yoke.array_full(device, host.item(), code, ())
    if host.dtype.kind == "b":  # a view of bytes as bools may hold more than 0 and 1
        host = host.view(np.uint8) != 0 if host.size and host.view(np.uint8).max() > 1 else host
    return _yoke.array_from(device, argument_over(packed(host)), host.shape)


def _over_tensor(tensor: Tensor, context: Context) -> Array:
    code_of(tensor.dtype)
    span, offset = tensor.span()
    buffer = context._wrap_tensor(span)
    device = context._device_at(tensor.device)
    return _yoke.array_from_buffer(device, buffer, offset, tensor.shape, tensor.strides)


def _shared(obj: object, where: Where) -> Array | np.ndarray[Any, Any] | None:
    """Return an Array over the memory of `obj`, or a NumPy array for a tensor on the host."""
    if is_array(obj):
        return obj
    if isinstance(obj, Buffer):
        code_of(obj.dtype)
        return _yoke.array_from_buffer(obj.device, obj, 0, obj.shape, None)
    if isinstance(obj, np.ndarray | np.generic) or not is_producer(obj):
        return None
    context = device_for(where).context
    memory = borrow_strided(obj, "asarray", context)
    return _over_tensor(memory, context) if isinstance(memory, Tensor) else memory


def _holds_arrays(value: object) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return is_array(value)


def _stacked(items: Any, where: Where) -> Array:
    parts = [asarray(item, device=where)[None] for item in items]
    if len({part.shape for part in parts}) > 1:
        shapes = ", ".join(str(part.shape[1:]) for part in parts)
        raise ArrayValueError(f"asarray: expected items of one shape, got {shapes}")
    return _yoke.array_concat(tuple(beside(*parts)), 0)


def _moved(x: Array, device: Device) -> Array:
    if device.context is x.device.context:
        return _yoke.array_copy(device, x)
    return _upload(x.numpy(), None, device)


def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: Where = None,
    copy: bool | None = None,
) -> Array:
    """Return an Array. Host data is copied to the device.

    An Array, a Buffer or another library's device tensor is shared, unless `dtype`, `device` or
    `copy` asks for a copy.
    """
    found = _shared(obj, device)
    if not is_array(found):
        if copy is False:
            raise ArrayValueError("copy=False, but host data must be copied to the device")
        if not _holds_arrays(obj):
            return _upload(obj if found is None else found, dtype, device_for(device))
        found = _stacked(obj, device)
    target = device_for(device, found)
    converts = dtype is not None and np.dtype(dtype) != found.dtype
    if copy is False and (converts or target != found.device):
        raise ArrayValueError("copy=False, but another dtype or device needs a copy")
    if target != found.device:
        found, copy = _moved(found, target), False
    return _yoke.array_convert(found, code_of(dtype)) if converts or copy else found


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: Where = None) -> Array:
    """Return the elements as another type. A real number becomes an integer by truncation."""
    return asarray(as_array(x), np.dtype(dtype), device=device, copy=copy or None)


def from_dlpack(x: Any, /, *, device: Where = None, copy: bool | None = None) -> Array:
    """Return an Array over another library's device tensor, or with a copy of a host tensor."""
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"expected an object with __dlpack__, got {type(x).__name__}")
    shared = _shared(x, device)
    if copy is False and not is_array(shared):
        raise BufferError("copy=False, but a host tensor must be copied to the device")
    if shared is x and not copy:
        shared = as_array(x)[...]
    return asarray(x if shared is None else shared, device=device, copy=copy)


def as_array(value: Any) -> Array:
    """Return the argument of a function as an Array."""
    return value if is_array(value) else asarray(value)


def as_operand(value: Any, like: Array) -> Any:
    """Return an Array on the device of `like`, a Python number, or NotImplemented."""
    if is_array(value) or type(value) in NUMBERS:
        return value
    if isinstance(value, Buffer):
        return asarray(value)
    if isinstance(value, np.ndarray | np.generic | list | tuple | range) or is_producer(value):
        return asarray(value, device=like.device)
    for number in (int, float, complex):  # a subclass, such as an IntEnum
        if isinstance(value, number):
            return number(value)  # type: ignore[arg-type]
    return NotImplemented


def operands(*values: Any) -> list[Any]:
    """Return Arrays and Python numbers, of which at least one is an Array."""
    found = list(values)
    like = next(filter(is_array, found), None)
    if like is None:
        at = next((i for i, value in enumerate(found) if type(value) not in NUMBERS), 0)
        like = found[at] = asarray(found[at])
    for i, value in enumerate(found):
        found[i] = as_operand(value, like)
        if found[i] is NotImplemented:
            raise ArrayTypeError(f"expected an array or a number, got {type(value).__name__}")
    return found


def beside(*values: Any) -> list[Array]:
    """Return Arrays. Host data goes to the device of the first that is an Array already."""
    like = next(filter(is_array, values), None)
    where = None if like is None else like.device
    return [value if is_array(value) else asarray(value, device=where) for value in values]
