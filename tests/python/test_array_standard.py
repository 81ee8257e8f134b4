"""yoke.array against array-api-strict, on seeded random calls.

Nearly every call compiles a kernel, so a run takes a sample: SEEDS calls of each function, or of
one function in SAMPLE. FIRST_SEED picks other calls.
"""

import inspect
import itertools
import math
import operator
import os
import zlib

import numpy as np
import pytest

import yoke.array as xp

strict = pytest.importorskip("array_api_strict", reason="array-api-strict is not installed")
pytestmark = pytest.mark.usefixtures("default")

FIRST_SEED = int(os.environ.get("FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", "1")))
SAMPLE = int(os.environ.get("SAMPLE", "12"))

BOOL = ["bool"]
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGER = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
REAL = ["float32", "float64"]
COMPLEX = ["complex64", "complex128"]
FLOATING, ORDERED = REAL + COMPLEX, INTEGER + REAL
NUMERIC = INTEGER + FLOATING
ANY = BOOL + NUMERIC
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.5, 3.0, math.inf, -math.inf, math.nan]


def by_types(*groups):
    return {name: types for types, names in groups for name in names.split()}


UNARY = by_types(
    (FLOATING, "acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2"),
    (FLOATING, "reciprocal sin sinh sqrt tan tanh"),
    (NUMERIC, "abs conj isfinite isinf isnan negative positive real round sign square"),
    (ORDERED, "ceil floor trunc"),
    (BOOL + INTEGER, "bitwise_invert"),
    (COMPLEX, "imag"),
    (BOOL, "logical_not"),
    (REAL, "signbit"),
)
BINARY = by_types(
    (NUMERIC, "add multiply pow subtract"),
    (REAL, "atan2 copysign hypot logaddexp nextafter"),
    (BOOL + INTEGER, "bitwise_and bitwise_or bitwise_xor"),
    (INTEGER, "bitwise_left_shift bitwise_right_shift"),
    (FLOATING, "divide"),
    (ANY, "equal not_equal"),
    (ORDERED, "floor_divide greater greater_equal less less_equal maximum minimum remainder"),
    (BOOL, "logical_and logical_or logical_xor"),
)
OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "pow",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "bitwise_left_shift",
    "rshift": "bitwise_right_shift",
}


class Draw:
    """Random arguments. Arrays are NumPy's, and each namespace gets its own copy of them."""

    def __init__(self, name, seed):
        self.rng = np.random.default_rng([zlib.crc32(name.encode()), seed])

    def one(self, choices):
        return choices[self.int(0, len(choices) - 1)]

    def int(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def flag(self):
        return self.one([False, True])

    def shape(self, least=0, most=3, empty=True):
        lengths = [1, 2, 2, 3, 3, 4, 5, 7, *([0] if empty else [])]
        shape = [self.one(lengths) for _ in range(self.int(least, most))]
        if shape and self.int(0, 3) == 0:  # past one group of work-items, and not a multiple
            shape[self.int(0, len(shape) - 1)] = self.one([33, 257, 1031])
        return tuple(shape)

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        return tuple(self.one([n, n, 1]) for n in shape[self.int(0, len(shape)) :])

    def axis(self, ndim):
        return self.int(-ndim, ndim - 1)

    def axes(self, ndim):
        some = tuple(a - self.one([0, ndim]) for a in range(ndim) if self.flag())
        return self.one([None, some, self.axis(ndim) if ndim else None])

    def array(self, types=ANY, shape=None, special=True, span=None):
        dtype, shape = np.dtype(self.one(types)), self.shape() if shape is None else shape
        if span or dtype.kind == "b":
            least, most = span or (0, 1)
            least = max(least, 0) if dtype.kind == "u" else least
            return np.asarray(self.rng.integers(least, most + 1, shape)).astype(dtype)
        if dtype.kind in "iu":
            info = np.iinfo(dtype)
            least, most = (info.min, info.max) if self.flag() else (max(info.min, -9), 9)
            return np.asarray(self.rng.integers(least, most, shape, dtype, endpoint=True))
        values = np.asarray(self.rng.normal(0, 2, shape))
        if dtype.kind == "c":
            return np.asarray(values + 1j * self.rng.normal(0, 2, shape), dtype)
        if special and self.flag():
            values = np.where(self.rng.random(shape) < 0.3, self.rng.choice(SPECIAL, shape), values)
        return values.astype(dtype)

    def kin(self, dtype, types=ANY):
        """The types that the standard promotes together with this one."""
        family = next(f for f in (BOOL, INTEGER, FLOATING) if dtype.name in f)
        same = [t for t in family if t in types]
        return [t for t in same if family is FLOATING or np.result_type(dtype, t).kind != "f"]

    def index(self, shape):
        def key(n):
            bound = [None, self.int(-n, max(n - 1, 0))]
            part = slice(self.one(bound), self.one([None, n - 1]), self.one([None, 2, -1, -3]))
            return self.one([part, part, self.int(-n, n - 1)]) if n else slice(None)

        keys = [key(n) for n in shape]
        start = self.int(0, len(keys))
        keys[start : self.int(start, len(keys))] = [...]
        return tuple(keys)


def given_to(namespace, value, draw):
    """yoke gets its arrays contiguous, strided, transposed or lazy."""
    if isinstance(value, list | tuple):
        return type(value)(given_to(namespace, item, draw) for item in value)
    if isinstance(value, np.dtype):
        return getattr(namespace, value.name)
    if not isinstance(value, np.ndarray):
        return value
    form = draw.int(0, 3) if namespace is xp and value.ndim else 0
    if form == 1:
        return xp.asarray(np.repeat(value[..., ::-1], 2, -1))[..., ::-2]
    if form == 2:
        return xp.asarray(value.T).T
    return namespace.asarray(namespace.asarray(value, copy=True), copy=form == 3 or None)


def on_host(x):
    return np.asarray(x) if isinstance(x, xp.Array) else np.from_dlpack(x)


def assert_same(found, expected, scale=0.0, zeros=True):
    if isinstance(expected, list | tuple):
        assert (isinstance(found, list), len(found)) == (isinstance(expected, list), len(expected))
        assert getattr(found, "_fields", None) == getattr(expected, "_fields", None)
        for a, b in zip(found, expected, strict=True):
            assert_same(a, b, scale, zeros)
        return
    assert isinstance(found, xp.Array)
    a, b = on_host(found), on_host(expected)
    assert (a.dtype, a.shape) == (b.dtype, b.shape)
    if a.dtype.kind not in "fc":
        np.testing.assert_array_equal(a, b)
        return
    tolerance = 64 * np.finfo(a.dtype).eps
    np.testing.assert_allclose(a, b, tolerance, tolerance * scale + np.finfo(a.dtype).tiny)
    if a.dtype.kind == "f" and zeros:
        np.testing.assert_array_equal(np.signbit(a[b == 0]), np.signbit(b[b == 0]))


CASES = {}


def case(names):
    """Registers a function of (draw, name) that gives (positional arguments, keywords)."""
    return lambda make: CASES.update(dict.fromkeys(names.split(), make))


@case(" ".join(UNARY))
def _(d, name):
    return [d.array(UNARY[name])], {}


def operand_pair(d, name, in_place=False):
    special = name != "floor_divide"  # NumPy departs from the standard at infinity
    a = d.array(BINARY[name], special=special)
    span = (0, 7) if "shift" in name or (name == "pow" and a.dtype.kind in "iu") else None
    types = [a.dtype.name] if in_place else d.kin(a.dtype, BINARY[name])
    b = d.array(types, d.narrower(a.shape), special, span)
    if "c" in (a.dtype.kind, b.dtype.kind):  # the standard leaves complex infinities open
        a, b = (np.where(np.isfinite(v) & (v != 0), v, np.ones_like(v)) for v in (a, b))
    if name in ("maximum", "minimum"):  # the standard leaves the order of 0 and -0 open
        a, b = (
            np.asarray(a + 0 * (a == 0)).astype(a.dtype),
            np.asarray(b + 0 * (b == 0)).astype(b.dtype),
        )
    if d.int(0, 3) == 0:
        return a, d.array([a.dtype.name], (), special, span).item()
    return (b, a) if not span and not in_place and d.flag() else (a, b)


@case(" ".join(BINARY))
def _(d, name):
    return operand_pair(d, name), {}


@case("clip")
def _(d, name):
    x = d.array(ORDERED)
    low, high = (d.array([x.dtype.name], d.narrower(x.shape), span=s) for s in ((-3, 1), (1, 5)))
    return [x], {"min": d.one([None, 1, low]), "max": d.one([None, 3, high])}


@case("where")
def _(d, name):
    a = d.array()
    b = d.one([d.array(d.kin(a.dtype), d.narrower(a.shape)), d.array([a.dtype.name], ()).item()])
    return [d.array(BOOL, d.narrower(a.shape)), *d.one([(a, b), (b, a)])], {}


@case("all any count_nonzero max mean min prod std sum var argmax argmin")
def _(d, name):
    types = {"mean": FLOATING, "std": REAL, "var": REAL, "sum": NUMERIC, "prod": NUMERIC}
    extreme = name.endswith(("max", "min"))
    shape = d.shape(empty=not extreme)
    span = (-1, 1) if name == "prod" else None
    x = d.array(ORDERED if extreme else types.get(name, ANY), shape, span=span)
    keywords = {"axis": d.axes(x.ndim), "keepdims": d.flag()}
    if name.startswith("arg"):
        keywords["axis"] = d.one([None, d.axis(x.ndim) if x.ndim else None])
    if name in ("std", "var"):
        keywords["correction"] = d.one([0, 0.5])
    if name in ("sum", "prod") and d.flag():
        keywords["dtype"] = np.result_type(x.dtype, d.one(d.kin(x.dtype)))
    return [x], keywords


@case("cumulative_sum cumulative_prod")
def _(d, name):
    x = d.array(NUMERIC, d.shape(1), span=(-1, 1) if "prod" in name else None)
    axis = None if x.ndim == 1 and d.flag() else d.axis(x.ndim)
    return [x], {"axis": axis, "include_initial": d.flag()}


@case("diff")
def _(d, name):
    x = d.array(NUMERIC, d.shape(1))
    ends = {end: d.array([x.dtype.name], x.shape) for end in ("prepend", "append") if d.flag()}
    return [x], {"axis": d.axis(x.ndim), "n": d.int(1, 2), **ends}


@case("sort argsort")
def _(d, name):
    x = d.array(ORDERED, d.shape(1))
    return [x], {"axis": d.axis(x.ndim), "descending": d.flag(), "stable": True}


@case("searchsorted")
def _(d, name):
    x = d.array(ORDERED, d.shape(1, 1), span=(-5, 5))
    values, side = d.array([x.dtype.name], span=(-6, 6)), d.one(["left", "right"])
    if d.flag():
        return [x, values], {"side": side, "sorter": np.argsort(x)}
    return [np.sort(x), values], {"side": side}


@case("nonzero unique_all unique_counts unique_inverse")
def _(d, name):
    return [d.array(shape=d.shape(name == "nonzero"), span=(-2, 3))], {}


@case("astype")
def _(d, name):
    x = d.array(span=(0, 100))
    return [x, np.dtype(d.one(COMPLEX if x.dtype.kind == "c" else ANY))], {"copy": d.flag()}


@case("zeros ones full zeros_like ones_like full_like")
def _(d, name):
    x = d.array()
    fill = [d.array([x.dtype.name], ()).item()] if "full" in name else []
    typed = d.flag() or x.dtype == "uint64"
    return [x if "like" in name else x.shape, *fill], {"dtype": x.dtype if typed else None}


@case("arange")
def _(d, name):
    if d.flag():
        return [d.int(-9, 9) / 4, d.int(-90, 90) / 4, d.one([0.25, -1.5])], {}
    dtype = d.one([None, np.dtype(d.one(SIGNED + REAL))])
    return [d.int(-9, 9), d.one([None, d.int(-90, 90)]), d.one([1, 7, -3])], {"dtype": dtype}


@case("linspace")
def _(d, name):
    dtype = d.one([None, np.dtype(d.one(FLOATING))])
    ends = [d.int(1, 9), d.int(1, 90) / 7]
    return [*ends, d.one([0, 1, 2, 300])], {"dtype": dtype, "endpoint": d.flag()}


@case("eye")
def _(d, name):
    lengths = [d.int(0, 5), d.one([None, d.int(0, 5)])]
    return lengths, {"k": d.int(-3, 3), "dtype": d.one([None, np.dtype(d.one(ANY))])}


@case("tril triu matrix_transpose")
def _(d, name):
    return [d.array(shape=d.shape(2))], {"k": d.int(-3, 3)} if "tri" in name[:3] else {}


@case("meshgrid")
def _(d, name):
    types = [d.one(NUMERIC)]
    vectors = [d.array(types, (d.int(0, 4),)) for _ in range(d.int(1, 3))]
    return vectors, {"indexing": d.one(["xy", "ij"])}


@case("broadcast_to broadcast_arrays")
def _(d, name):
    shape = d.shape()
    x = d.array(shape=d.narrower(shape))
    return [x, shape if name == "broadcast_to" else d.array(shape=d.narrower(shape))], {}


@case("concat stack")
def _(d, name):
    x = d.array(shape=d.shape(1))
    parts = [x, *(d.array([d.one(d.kin(x.dtype))], x.shape) for _ in range(d.int(0, 1)))]
    axis = d.axis(x.ndim + 1) if name == "stack" else d.one([None, d.axis(x.ndim)])
    return [parts], {"axis": axis}


@case("expand_dims flip unstack squeeze")
def _(d, name):
    x = d.array(shape=tuple(min(n, 9) for n in d.shape(1)))
    ones = tuple(axis for axis, n in enumerate(x.shape) if n == 1)
    axes = {"expand_dims": d.axis(x.ndim + 1), "flip": d.axes(x.ndim), "squeeze": ones}
    return [x], {"axis": axes.get(name, d.axis(x.ndim))}


@case("moveaxis permute_dims reshape tile")
def _(d, name):
    x = d.array(shape=d.shape(1))
    rest = {
        "moveaxis": [d.axis(x.ndim), d.axis(x.ndim)],
        "permute_dims": [tuple(map(int, d.rng.permutation(x.ndim)))],
        "reshape": [d.one([(-1,), x.shape[::-1], (1, *x.shape)])],
        "tile": [tuple(d.int(0, 3) for _ in range(d.int(0, 4)))],
    }
    return [x, *rest[name]], {}


@case("repeat")
def _(d, name):
    x = d.array(shape=d.shape(1))
    axis = d.one([None, d.axis(x.ndim)])
    each = d.array(SIGNED, (d.one([1, x.size if axis is None else x.shape[axis]]),), span=(0, 3))
    return [x, d.one([d.int(0, 3), each])], {"axis": axis}


@case("roll")
def _(d, name):
    x = d.array(shape=d.shape(1))
    axis = d.axes(x.ndim) or None
    shift = tuple(d.int(-9, 9) for _ in axis) if isinstance(axis, tuple) else d.int(-9, 9)
    return [x, shift], {"axis": axis}


@case("take take_along_axis")
def _(d, name):
    x = d.array(shape=d.shape(1, empty=False))
    axis = d.int(0, x.ndim - 1)
    shape = (d.int(0, 9),) if name == "take" else (*x.shape[:axis], 3, *x.shape[axis + 1 :])
    n = min(x.shape[axis], 100)
    return [x, d.array(SIGNED, shape, span=(-n, n - 1))], {"axis": axis}


@case("matmul vecdot tensordot")
def _(d, name):
    rows, inner, columns = (d.one([0, 1, 2, 5, 33, 70]) for _ in range(3))
    a = d.array(NUMERIC, d.one([(inner,), (rows, inner), (2, rows, inner)]), span=(-3, 3))
    shapes = {
        "matmul": d.one([(inner,), (inner, columns), (3, 1, inner, columns)]),
        "vecdot": (*d.narrower(a.shape[:-1]), inner),
        "tensordot": (inner, columns),
    }
    b = d.array(d.kin(a.dtype), shapes[name], span=(-3, 3))
    return [a, b], {"axes": 1} if name == "tensordot" else {}


# A sum is as exact as its largest terms allow, and the sign of a zero depends on their order.
SUMS = "sum mean std var cumulative_sum diff matmul vecdot tensordot max min prod cumulative_prod"


def sampled(names):
    return [name for i, name in enumerate(sorted(names)) if (i + FIRST_SEED) % SAMPLE == 0]


@pytest.fixture(autouse=True)
def _version_2024():
    with strict.ArrayAPIStrictFlags(api_version="2024.12"), np.errstate(all="ignore"):
        yield


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", sampled(CASES))
def test_a_function(name, seed):
    draw = Draw(name, seed)
    args, keywords = CASES[name](draw, name)
    expected, found = (
        getattr(m, name)(
            *given_to(m, list(args), draw),
            **{key: given_to(m, value, draw) for key, value in keywords.items()},
        )
        for m in (strict, xp)
    )
    summed = name in SUMS.split()
    terms = np.abs(args[0][np.isfinite(args[0])]).sum(dtype=float) if summed else 0
    near_zero = name in ("logaddexp", "remainder", "log1p", "expm1")
    assert_same(
        found, expected, max(terms, near_zero), zeros=not summed and name not in ("clip", "sort")
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", sampled(OPERATORS))
def test_an_operator_and_its_form_in_place(name, seed):
    draw = Draw(f"operator {name}", seed)
    pair = list(operand_pair(draw, OPERATORS[name], in_place=True))
    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        expected, found = (function(*given_to(m, pair, draw)) for m in (strict, xp))
        assert_same(found, expected, name == "mod")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["slices", "mask", "integers"])
def test_indexing_and_assignment(kind, seed):
    draw = Draw(kind, seed)
    x = draw.array(shape=draw.shape(kind != "slices", empty=kind != "integers"))
    key = {
        "slices": lambda: draw.index(x.shape),
        "mask": lambda: draw.array(BOOL, x.shape[: draw.int(0, x.ndim)]),
        "integers": lambda: tuple(draw.array(["int64"], (2, 3), span=(-n, n - 1)) for n in x.shape),
    }[kind]()
    mine, reference = (given_to(m, x, draw) for m in (xp, strict))
    assert_same(mine[given_to(xp, key, draw)], reference[given_to(strict, key, draw)])
    value = draw.array([x.dtype.name], draw.narrower(np.shape(x[key])))
    mine[given_to(xp, key, draw)] = given_to(xp, value, draw)
    x[key] = value  # the standard has no assignment through integer arrays, so NumPy decides
    assert_same(mine, x)


# The standard lists no special cases for two complex operands.
WITH_SPECIAL_CASES = [
    *((name, dtype) for name, types in UNARY.items() for dtype in FLOATING if dtype in types),
    *((name, dtype) for name, types in BINARY.items() for dtype in REAL if dtype in types),
]


@pytest.mark.parametrize(("name", "dtype"), sampled(WITH_SPECIAL_CASES))
def test_special_values(name, dtype):
    grid = np.array(list(itertools.product(SPECIAL, repeat=2))).T
    args = list(grid.astype(dtype)) if name in BINARY else [grid[1].astype(dtype)]
    if dtype in COMPLEX:
        args[0].real, args[0].imag = grid
    expected = np.from_dlpack(getattr(strict, name)(*map(strict.asarray, args))).copy()
    if name == "floor_divide":  # the standard's infinities are those of true division
        infinite = np.isinf(grid).any(0)
        expected[infinite] = (args[0] / args[1])[infinite]
    found = getattr(xp, name)(*map(xp.asarray, args))
    if expected.dtype.kind == "c":
        found, expected = comparable_parts(name, args[0], np.asarray(found), expected)
    assert_same(found, expected, 1, zeros=name not in ("maximum", "minimum") and dtype in REAL)


def comparable_parts(name, z, found, expected):
    """Beside a NaN, the standard leaves signs open. NumPy computes some functions naively."""
    naive = name in ("expm1", "log1p", "log2", "log10", "reciprocal", "sign", "square")
    kept = np.isfinite(z) & np.isfinite(expected) if naive else np.ones(z.shape, bool)
    open_sign = (np.isnan(z) | np.isnan(expected) | np.isinf(z.imag))[kept]
    a, b = (np.stack([values[kept].real, values[kept].imag]) for values in (found, expected))
    return xp.asarray(np.where(open_sign, abs(a), a)), np.where(open_sign, abs(b), b)


def test_type_promotion():
    for a, b in itertools.product(ANY, repeat=2):
        try:
            expected = strict.result_type(getattr(strict, a), getattr(strict, b))
        except TypeError:
            continue
        name = next(name for name in ANY if getattr(strict, name) == expected)
        assert xp.result_type(getattr(xp, a), getattr(xp, b)) == name
        assert xp.can_cast(getattr(xp, a), getattr(xp, b)) == (name == b)
        x, y = xp.zeros(1, a), xp.zeros((), b)
        assert xp.where(x == y, x, y).dtype == name
    for name, number in itertools.product(ANY, [True, 1, 1.5, 1j]):
        expected = np.result_type(name, number) if np.__version__ >= "2" else None
        found = xp.result_type(getattr(xp, name), number)
        assert found == xp.where(xp.zeros(1, bool), xp.zeros(1, name), number).dtype
        assert expected is None or found == expected


def test_limits_and_kinds():
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "numeric"]
    for name in ANY:
        mine, reference = getattr(xp, name), getattr(strict, name)
        for kind in [*kinds, "real floating", ("bool", "complex floating")]:
            assert xp.isdtype(mine, kind) == strict.isdtype(reference, kind)
        if name != "bool":
            info = "iinfo" if name in INTEGER else "finfo"
            a, b = vars(getattr(xp, info)(mine)), vars(getattr(strict, info)(reference))
            assert [(k, v, type(v)) for k, v in a.items() if k != "dtype"] == [
                (k, b[k], type(b[k])) for k in a if k != "dtype"
            ]


def test_every_function_is_there_with_the_standards_signature():
    later = {"broadcast_shapes", "isin"}  # from 2025.12
    names = [n for n in strict.__all__ if "strict" not in n.lower() and n not in later]
    names = [n for n in names if n not in ("Device", "ModuleType", "__version__")]
    pairs = [(getattr(xp, n), getattr(strict, n)) for n in names if n not in ("fft", "linalg")]
    for mine, reference in [*pairs, (xp.linalg.vector_norm, strict.linalg.vector_norm)]:
        if not inspect.isfunction(reference):
            continue
        ours = list(inspect.signature(mine).parameters.values())
        for place, wanted in enumerate(inspect.signature(reference).parameters.values()):
            found = ours[place]
            if wanted.kind == wanted.KEYWORD_ONLY:
                found = next(parameter for parameter in ours if parameter.name == wanted.name)
            assert found.kind in (wanted.kind, found.POSITIONAL_OR_KEYWORD), (mine, wanted)
            assert wanted.kind == wanted.POSITIONAL_ONLY or found.name == wanted.name, mine
            assert wanted.default is wanted.empty or found.default is not found.empty, mine
