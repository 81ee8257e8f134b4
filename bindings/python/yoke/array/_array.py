"""The Array class. Its operators, indexing, shape and dtype come from the extension's base."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _dlpack, _process, _yoke
from .._buffer import Buffer
from .._device import Device
from .._errors import ArrayIndexError, ArrayTypeError, ArrayValueError
from .._layouts import layout_for
from . import _manipulation, _maths, _numpy, _printing, _products, _reductions, _sorting
from ._convert import Axes, Operand, Where, as_operand, asarray, astype, axis_of, is_array
from ._dtypes import DTYPES
from ._elementwise import clip

_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12")
_Type = DTypeLike | None


class Array(_yoke.Array):
    """An n-dimensional array on a device. Make one with asarray(), zeros() and their kin.

    Slices are views. Arithmetic is lazy, and its results are as if each line had run at once.
    """

    __slots__ = ("__weakref__", "_loan")
    __array_priority__ = 100
    _loan: tuple[object, int]  # for __cuda_array_interface__: what holds the memory, and where

    # What the extension asks for

    def _upload(self, value: object) -> Any:
        return as_operand(value, self)

    def _as_index(self, key: Any) -> Array | int:
        if not isinstance(key, bool | np.bool_ | np.ndarray) and hasattr(key, "__index__"):
            return operator.index(key)
        found = as_operand(np.bool_(key) if isinstance(key, bool) else key, self)
        if not is_array(found):
            raise ArrayIndexError(
                "expected an integer, a slice, ..., None, or an array of integers or bools as an "
                f"index, got {type(key).__name__}"
            )
        return found.astype(np.int64) if isinstance(key, list) and not found.size else found

    def _layout(self) -> object:
        return layout_for(self.dtype, self.shape)

    # Attributes

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The steps along each axis, in bytes."""
        return tuple(stride * self.itemsize for stride in self._strides)

    @property
    def T(self) -> Array:
        """A view with the axes in reverse order."""
        return _yoke.array_permute(self, None)

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return _manipulation.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return _maths.real(self) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Array:
        return _maths.imag(self)

    def _span(self, strided: bool) -> tuple[Buffer, int]:
        """Return a flat Buffer from the lowest element to the highest, and the first's place."""
        repeats = any(n > 1 and not step for n, step in zip(self.shape, self._strides, strict=True))
        readonly = (repeats and self.size > 0) or (self._base is not None and self._base._readonly)
        buffer = Buffer._empty(self.device.context, (), self.dtype, readonly)
        count, offset = _yoke.array_buffer(buffer, self, strided)
        buffer._shape = (count,)
        return buffer, offset

    @property
    def buffer(self) -> Buffer:
        """A Buffer over the same memory. The array must be contiguous."""
        buffer = self._span(strided=False)[0]
        buffer._shape = self.shape
        return buffer

    # Reading: each of these waits for the device

    def numpy(self) -> NDArray[Any]:
        """Return a copy on the host."""
        host = np.empty(self.shape, self.dtype)
        _yoke.array_read(self, host)
        return host

    def __array__(self, dtype: _Type = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArrayValueError("copy=False, but a NumPy array from an Array is a copy")
        return np.asarray(self.numpy(), dtype)

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self) -> Any:
        """Return the only element, as a Python number."""
        if self.size != 1:
            raise ArrayValueError(
                f"expected an array of one element, got shape {self.shape}; for a truth value, "
                "use any() or all()"
            )
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu" or self.ndim:
            raise ArrayTypeError(
                f"expected one integer with no axes, got {self.dtype} {self.shape}"
            )
        return int(self)

    def __bytes__(self) -> bytes:
        return self.numpy().tobytes()

    def __contains__(self, value: Operand) -> bool:
        return bool(_maths.equal(self, value).any())

    def __repr__(self) -> str:
        return _printing.represent(self)

    def __str__(self) -> str:
        return _printing.elements(self) if self.ndim else str(self.numpy())

    def __format__(self, specification: str) -> str:
        return format(self.numpy(), specification) if specification else str(self)

    # Python's other protocols

    def __len__(self) -> int:
        if not self.ndim:
            raise ArrayTypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __reversed__(self) -> Iterator[Array]:
        return iter(self[::-1])

    def __matmul__(self, other: Any, /) -> Array:
        found = as_operand(other, self)
        return _products.matmul(self, found) if is_array(found) else NotImplemented

    def __rmatmul__(self, other: Any, /) -> Array:
        found = as_operand(other, self)
        return _products.matmul(found, self) if is_array(found) else NotImplemented

    def __imatmul__(self, other: Any, /) -> Self:
        product = self @ other
        if product.shape != self.shape:
            raise ArrayValueError(f"@=: a product of shape {product.shape} is not {self.shape}")
        self[...] = product
        return self

    def __divmod__(self, other: Operand, /) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any, /) -> tuple[Array, Array]:
        return other // self, other % self

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return _process.restore, (_restore, self.numpy(), self.device)

    # Other libraries

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        if api_version not in _VERSIONS:
            raise ArrayValueError(f"expected an array API version up to 2024.12, got {api_version}")
        return sys.modules["yoke.array"]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return _numpy.call_ufunc(ufunc, method, inputs, keywords)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: Any, keywords: dict[str, Any]
    ) -> Any:
        if not all(issubclass(kind, Array | np.ndarray) for kind in types):
            return NotImplemented
        return _numpy.call_function(self, function, args, keywords)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.place_of(self.device)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Lend the memory: the device's where it has plain pointers, else the host's."""
        lent = self.copy() if copy else self
        buffer, offset = lent._span(strided=True)
        view = lent.shape, lent._strides, offset
        return _dlpack.lend(buffer, self.device, view, stream, max_version, dl_device, bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        """This protocol has no end to a loan, so the memory stays lent for the array's life."""
        if self.__dlpack_device__()[0] != _dlpack.CUDA:
            raise AttributeError(f"an Array on {self.device.backend} is not in CUDA's memory")
        if not hasattr(self, "_loan"):
            self._loan = _yoke.dlpack_import(self.__dlpack__(max_version=(1, 0)))[:2]
        return {
            "version": 3,
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "data": (self._loan[1] if self.size else 0, self._span(strided=True)[0]._readonly),
            "stream": _yoke.STREAM_DEFAULT,
        }

    # Methods, as NumPy's arrays have them

    def keep(self) -> Self:
        """Let it outlive the scope that it was made in."""
        _yoke.array_keep(self)
        return self

    def to_device(self, device: Where, /, *, stream: None = None) -> Array:
        """Return the array on another device, of any context: itself, or else a copy."""
        if stream is not None:
            raise ArrayValueError("to_device takes no stream: yoke orders the copy itself")
        return asarray(self, device=device)

    def copy(self, order: str = "C") -> Array:
        """Return a contiguous copy, in C order."""
        if order not in ("C", "K", "A"):
            raise ArrayValueError(f"a copy of an Array is in C order, got the order {order!r}")
        return _yoke.array_convert(self, 0)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        return astype(self, dtype, copy=copy)

    def fill(self, value: Operand) -> None:
        self[...] = value

    def reshape(self, *lengths: Any, shape: Any = None, copy: bool | None = None) -> Array:
        given = lengths[0] if len(lengths) == 1 else lengths
        return _manipulation.reshape(self, given if shape is None else shape, copy=copy)

    def ravel(self) -> Array:
        return self.reshape(-1)

    def flatten(self) -> Array:
        return self.reshape(-1, copy=True)

    def transpose(self, *order: Any, axes: Any = None) -> Array:
        given = axes if not order else order[0] if len(order) == 1 else order
        return self.T if given is None else _manipulation.permute_dims(self, given)

    def swapaxes(self, axis1: int, axis2: int) -> Array:
        order, a, b = list(range(self.ndim)), axis_of(axis1, self.ndim), axis_of(axis2, self.ndim)
        order[a], order[b] = b, a
        return _manipulation.permute_dims(self, order)

    def conj(self) -> Array:
        return _maths.conj(self)

    def round(self, decimals: int = 0) -> Array:
        if decimals == 0 or (decimals > 0 and self.dtype.kind in "biu"):
            return _maths.round(self)
        scale = 10.0 ** abs(decimals)
        if decimals > 0:
            return _maths.round(self * scale) / scale
        return (_maths.round(self / scale) * scale).astype(self.dtype, copy=False)

    def dot(self, other: Operand) -> Array:
        found = as_operand(other, self)
        if not is_array(found) or not (self.ndim and found.ndim):
            return self * other
        return _products.tensordot(self, found, ([-1], [max(found.ndim - 2, 0)]))

    def var(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
        return _reductions.var(self, axis, correction=ddof, keepdims=keepdims)

    def std(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
        return _reductions.std(self, axis, correction=ddof, keepdims=keepdims)

    def cumsum(self, axis: int | None = None, dtype: _Type = None) -> Array:
        flat = self.ravel() if axis is None else self
        return _reductions.cumulative_sum(flat, axis=axis, dtype=dtype)

    def cumprod(self, axis: int | None = None, dtype: _Type = None) -> Array:
        flat = self.ravel() if axis is None else self
        return _reductions.cumulative_prod(flat, axis=axis, dtype=dtype)

    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    argsort = _sorting.argsort
    clip = clip
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    nonzero = _sorting.nonzero
    prod = _reductions.prod
    repeat = _manipulation.repeat
    squeeze = _manipulation.squeeze
    sum = _reductions.sum
    take = _manipulation.take


def _restore(data: NDArray[Any], device: Device) -> Array:
    return asarray(data, device=device)


_yoke.array_setup(Array, tuple(map(DTYPES.get, range(max(DTYPES) + 1))))
