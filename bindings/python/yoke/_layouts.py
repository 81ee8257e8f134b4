"""Translates between NumPy's dtypes, ctypes' structures and the library's layouts.

A layout says where each field of a struct lies. The compiler's layouts become dtypes, and the
layout of an argument goes to the library, which checks it against the kernel's.
"""

from __future__ import annotations

import ctypes
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _yoke
from ._dtypes import CODES, dtype_for, name_of

DType = np.dtype[Any]
Shape = tuple[int, ...]

_AGGREGATES = (ctypes.Structure, ctypes.Union)
_POINTERS = (ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_wchar_p)


class Layout(NamedTuple):
    """The members of yoke_layout, in the order in which the extension takes and gives them."""

    name: str
    type: int
    flags: int
    shape: Shape
    strides: Shape
    offset: int
    size: int
    fields: tuple[Any, ...]

    @staticmethod
    def of_number(code: int) -> Layout:
        return Layout("", code, 0, (), (), 0, 0, ())

    def part(self, key: int | str) -> Layout | None:
        """Return a field by name or position or, for an array, one element."""
        if self.shape:
            return self._replace(shape=(), strides=())
        for index, field in enumerate(self.fields):
            if key in (index, field[0]):
                return Layout(*field)
        return None


def _field_layout(name: str, dtype: DType, offset: int) -> Layout:
    shape: Shape = ()
    while dtype.subdtype:
        dtype, shape = dtype.subdtype[0], shape + dtype.shape
    flags = 0
    fields: Any = dtype.fields
    if dtype.kind in "SU":  # text is an array of characters
        character = np.dtype("u1" if dtype.kind == "S" else "u4")
        if dtype.itemsize != character.itemsize:
            shape += (dtype.itemsize // character.itemsize,)
        dtype, flags = character, _yoke.LAYOUT_SIGNLESS
    elif dtype.kind in "mM":
        dtype = np.dtype("i8")
    code = CODES.get(name_of(dtype), _yoke.STRUCT_FLAG | dtype.itemsize)
    names = dtype.names if code & _yoke.STRUCT_FLAG else None
    members = tuple(_field_layout(key, *fields[key][:2]) for key in names or ())
    if len(members) > 1 and not any(member.offset for member in members):
        flags |= _yoke.LAYOUT_UNION
    return Layout(name, code, flags, shape, (), offset, 0, members)


@lru_cache(maxsize=256)
def layout_for(dtype: DType, shape: Shape = ()) -> object:
    """Return the extension's form of the layout of an array."""
    return _yoke.layout_new(_field_layout("", dtype, 0)._replace(shape=shape))


def _padded_shape(layout: Layout, itemsize: int) -> Shape:
    """NumPy has no gaps inside a field, so the gaps become elements: (3, 4) for a mat3."""
    if not layout.shape:
        return ()
    steps = layout.strides if layout.strides[-1] == itemsize else (*layout.strides, itemsize)
    return layout.shape[0], *(steps[i - 1] // steps[i] for i in range(1, len(steps)))


def _field_dtype(layout: Layout) -> DType:
    dtype = dtype_for(layout.type)
    if dtype is None:
        itemsize = layout.type & ~_yoke.STRUCT_FLAG
        fields = [Layout(*field) for field in layout.fields]
        dtype = _struct([(f.name, _field_dtype(f), f.offset) for f in fields], itemsize)
    shape = _padded_shape(layout, dtype.itemsize)
    return np.dtype((dtype, shape)) if shape else dtype


def _struct(fields: list[tuple[str, DType, int]], itemsize: int) -> DType:
    if not fields:
        return np.dtype(f"V{itemsize}")
    names, formats, offsets = zip(*fields, strict=True)
    named = [name or f"<unnamed {i}>" for i, name in enumerate(names)]
    return np.dtype({"names": named, "formats": formats, "offsets": offsets, "itemsize": itemsize})


def dtype_of(layout: Layout) -> DType:
    """Return the dtype of one value of a compiler's layout. It has that value's size in memory."""
    dtype = _field_dtype(layout)
    if dtype.itemsize < layout.size and len(dtype.shape) <= 1:  # float3 takes four floats
        return np.dtype((dtype.base, (layout.size // dtype.base.itemsize,)))
    return dtype


def holds_ctypes_structs(value: object) -> bool:
    kind: Any = type(value)
    while issubclass(kind, ctypes.Array):
        kind = kind._type_
    return issubclass(kind, _AGGREGATES)


@lru_cache(maxsize=256)
def ctypes_dtype(kind: Any) -> DType:
    """Return a ctypes type's dtype. NumPy's own conversion refuses pointers and bit-fields."""
    if issubclass(kind, ctypes.Array):
        inner = ctypes_dtype(kind._type_)
        return np.dtype((inner.base, (kind._length_, *inner.shape)))
    if issubclass(kind, _POINTERS):
        return np.dtype(np.uintp)
    if issubclass(kind, ctypes.c_wchar):
        return np.dtype("U1")
    if not issubclass(kind, _AGGREGATES):
        plain: DType = np.dtype(kind)
        return plain
    declared = [field for base in kind.__mro__[::-1] for field in vars(base).get("_fields_", ())]
    if any(len(field) > 2 for field in declared):  # bit-fields: only the size can be checked
        declared = []
    fields = [(name, ctypes_dtype(field), getattr(kind, name).offset) for name, field in declared]
    return _struct(fields, ctypes.sizeof(kind))
