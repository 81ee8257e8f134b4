"""Arrays on the device: the namespace of the Python array API standard, version 2024.12.

import yoke.array as xp
x = xp.linspace(0, 1, 1000)
float(xp.sum(x * x))
"""

# ruff: noqa: I001  (it would give each name a statement of its own)
import typing as _typing
from math import e as e, inf as inf, nan as nan, pi as pi

from .._errors import (
    ArrayIndexError as ArrayIndexError,
    ArrayOverflowError as ArrayOverflowError,
    ArrayTypeError as ArrayTypeError,
    ArrayValueError as ArrayValueError,
)
from . import linalg as linalg, random as random
from ._array import Array as Array
from ._convert import asarray as asarray, astype as astype, from_dlpack as from_dlpack
from ._creation import (
    arange as arange,
    empty as empty,
    empty_like as empty_like,
    eye as eye,
    full as full,
    full_like as full_like,
    linspace as linspace,
    meshgrid as meshgrid,
    ones as ones,
    ones_like as ones_like,
    tril as tril,
    triu as triu,
    zeros as zeros,
    zeros_like as zeros_like,
)
from ._custom import evaluate as evaluate, map as map, reduce as reduce, scan as scan
from ._dtypes import (
    bool as bool,
    can_cast as can_cast,
    complex64 as complex64,
    complex128 as complex128,
    finfo as finfo,
    float32 as float32,
    float64 as float64,
    iinfo as iinfo,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    isdtype as isdtype,
    result_type as result_type,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from ._elementwise import clip as clip, isclose as isclose, where as where
from ._info import __array_namespace_info__ as __array_namespace_info__
from ._manipulation import (
    broadcast_arrays as broadcast_arrays,
    broadcast_to as broadcast_to,
    concat as concat,
    expand_dims as expand_dims,
    flip as flip,
    matrix_transpose as matrix_transpose,
    moveaxis as moveaxis,
    permute_dims as permute_dims,
    repeat as repeat,
    reshape as reshape,
    roll as roll,
    squeeze as squeeze,
    stack as stack,
    take as take,
    take_along_axis as take_along_axis,
    tile as tile,
    unstack as unstack,
)
from ._maths import *  # noqa: F403
from ._products import matmul as matmul, tensordot as tensordot, vecdot as vecdot
from ._reductions import (
    all as all,
    allclose as allclose,
    any as any,
    argmax as argmax,
    argmin as argmin,
    count_nonzero as count_nonzero,
    cumulative_prod as cumulative_prod,
    cumulative_sum as cumulative_sum,
    diff as diff,
    max as max,
    mean as mean,
    min as min,
    prod as prod,
    std as std,
    sum as sum,
    var as var,
)
from ._sorting import (
    argsort as argsort,
    bincount as bincount,
    histogram as histogram,
    nonzero as nonzero,
    searchsorted as searchsorted,
    sort as sort,
    unique_all as unique_all,
    unique_counts as unique_counts,
    unique_inverse as unique_inverse,
    unique_values as unique_values,
)

__array_api_version__ = "2024.12"
newaxis = None

# Type checkers take the public names from the imports, where `x as x` marks them.
if not _typing.TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_") or name.startswith("__array")]

    # Tracebacks, help() and pickles then use the public names.
    for _name in __all__:
        if callable(globals()[_name]):
            globals()[_name].__module__ = __name__
