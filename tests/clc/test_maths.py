"""Each maths built-in is as accurate as OpenCL C 1.2 asks, against long double or libm."""

import ctypes
import math
from fractions import Fraction

import numpy as np
import pytest
from mapping import BACKEND, TYPES, mapped

import yoke

PI = 4 * np.arctan(np.longdouble(1))


def libm(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype = ctypes.c_double
    return np.vectorize(lambda *values: function(*map(ctypes.c_double, values)), otypes=["g"])


def sinpi(x):
    return np.sin(PI * (x - np.rint(x))) * (1 - 2 * (np.rint(x) % 2))


def cospi(x):
    return sinpi(0.5 - abs(np.fmod(x, 2)))


def powr(x, y):
    return np.where(x < 0, np.nan, abs(x) ** y + 0 * np.exp(np.clip(y * np.log(x), -1, 1)))


def small(y):
    """The int that the kernels make of y, as `n`."""
    return np.trunc(np.fmin(np.fmax(y, -40), 40))


def rootn(x, n):
    root = abs(x) ** (1 / n)
    return np.where(n % 2, np.copysign(root, x), np.where((x < 0) | (n == 0), np.nan, root))


# A call, with the ulps that it may be off by and its exact value.
N = "(int)fmin(fmax(y, -40), 40)"
CALLS = {
    "acos(x)": (4, lambda x, y: np.arccos(x)),
    "acosh(x)": (4, lambda x, y: np.arccosh(x)),
    "acospi(x)": (5, lambda x, y: np.arccos(x) / PI),
    "asin(x)": (4, lambda x, y: np.arcsin(x)),
    "asinh(x)": (4, lambda x, y: np.arcsinh(x)),
    "asinpi(x)": (5, lambda x, y: np.arcsin(x) / PI),
    "atan(x)": (5, lambda x, y: np.arctan(x)),
    "atanh(x)": (5, lambda x, y: np.arctanh(x)),
    "atanpi(x)": (5, lambda x, y: np.arctan(x) / PI),
    "atan2(x, y)": (6, np.arctan2),
    "atan2pi(x, y)": (6, lambda x, y: np.arctan2(x, y) / PI),
    "cbrt(x)": (2, lambda x, y: np.cbrt(x)),
    "ceil(x)": (0, lambda x, y: np.ceil(x)),
    "copysign(x, y)": (0, np.copysign),
    "cos(x)": (4, lambda x, y: np.cos(x)),
    "cosh(x)": (4, lambda x, y: np.cosh(x)),
    "cospi(x)": (4, lambda x, y: cospi(x)),
    "erf(x)": (16, lambda x, y: libm("erf")(x)),
    "erfc(x)": (16, lambda x, y: libm("erfc")(x)),
    "exp(x)": (3, lambda x, y: np.exp(x)),
    "exp2(x)": (3, lambda x, y: np.exp2(x)),
    "exp10(x)": (3, lambda x, y: 10**x),
    "expm1(x)": (3, lambda x, y: np.expm1(x)),
    "fdim(x, y)": (0.51, lambda x, y: np.where(x <= y, 0, x - y)),
    "floor(x)": (0, lambda x, y: np.floor(x)),
    "fmax(x, y)": (0, np.fmax),
    "fmin(x, y)": (0, np.fmin),
    "fmod(x, y)": (0, np.fmod),
    "hypot(x, y)": (4, np.hypot),
    f"ldexp(x, {N})": (0.5, lambda x, y: x * 2 ** small(y)),
    "log(x)": (3, lambda x, y: np.log(x)),
    "log2(x)": (3, lambda x, y: np.log2(x)),
    "log10(x)": (3, lambda x, y: np.log10(x)),
    "log1p(x)": (2, lambda x, y: np.log1p(x)),
    "logb(x)": (0, lambda x, y: libm("logb")(x)),
    "pow(x, y)": (16, np.power),
    f"pown(x, {N})": (16, lambda x, y: x ** small(y)),
    "powr(x, y)": (16, powr),
    "remainder(x, y)": (0, libm("remainder")),
    "rint(x)": (0, lambda x, y: np.rint(x)),
    f"rootn(x, {N})": (16, lambda x, y: rootn(x, small(y))),
    "round(x)": (0, lambda x, y: libm("round")(x)),
    "rsqrt(x)": (2, lambda x, y: 1 / np.sqrt(x)),
    "sin(x)": (4, lambda x, y: np.sin(x)),
    "sinh(x)": (4, lambda x, y: np.sinh(x)),
    "sinpi(x)": (4, lambda x, y: sinpi(x)),
    "sqrt(x)": (0.51, lambda x, y: np.sqrt(x)),
    "tan(x)": (5, lambda x, y: np.tan(x)),
    "tanh(x)": (5, lambda x, y: np.tanh(x)),
    "tanpi(x)": (6, lambda x, y: sinpi(x) / np.where(cospi(x) == 0, 0, cospi(x))),
    "tgamma(x)": (16, lambda x, y: libm("tgamma")(x)),
    "trunc(x)": (0, lambda x, y: np.trunc(x)),
    "x / y": (0.51, np.divide),
    "({ __typeof__(x) r; sincos(x, &r); })": (4, lambda x, y: np.sin(x)),
    "({ __typeof__(x) r; sincos(x, &r); r; })": (4, lambda x, y: np.cos(x)),
    "({ __typeof__(x) r; modf(x, &r); })": (0, lambda x, y: np.modf(x)[0]),
    "({ __typeof__(x) r; fract(x, &r); r; })": (0, lambda x, y: np.floor(x)),
    "({ int n; frexp(x, &n); })": (0, lambda x, y: np.frexp(x)[0]),
    "({ int n; frexp(x, &n); n; })": (0, lambda x, y: np.frexp(x)[1]),
    "({ int n; remquo(x, y, &n); })": (0, libm("remainder")),
}


def samples(code):
    """Each pair of special values, then numbers near 1, near 100 and of every size."""
    limits, random = np.finfo(code), np.random.default_rng(5)
    special = np.array(
        [0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 2**23 + 1, np.inf, limits.max, limits.tiny], code
    )
    special = np.concatenate([special, special[-1:] / 1024])
    special = np.concatenate([special, -special, [np.nan]]).astype(code)
    near = random.uniform(-2, 2, (2, 2000))
    anywhere = np.ldexp(near, random.integers(limits.minexp - 8, limits.maxexp - 1, near.shape))
    pairs = np.reshape(np.meshgrid(special, special), (2, -1))
    return np.concatenate([pairs, near, 60 * near, anywhere], axis=1).astype(code)


def misses(got, exact, ulps):
    """Where `got` is further from `exact` than that."""
    limits = np.finfo(got.dtype)
    nearest = exact.astype(got.dtype)
    step = np.maximum(
        np.ldexp(np.longdouble(limits.eps), np.frexp(exact)[1] - 1), limits.smallest_subnormal
    )
    close = abs(got - exact) <= ulps * np.where(exact == 0, 0, step)
    return np.flatnonzero(~(close | (got == nearest) | (np.isnan(got) & np.isnan(exact))))


@pytest.mark.parametrize("real", ["float", "double"])
@pytest.mark.parametrize("library", ["libdevice", "libclc"])
def test_accuracy(ctx, request, real, library):
    if library == "libclc":
        ctx = yoke.Context(backend=BACKEND, cuda={"libdevice": "off"})
    elif BACKEND != "cuda" or not request.getfixturevalue("tools").libdevice:
        pytest.skip("there is no libdevice")
    x, y = samples(TYPES[real])
    wrong = []
    for (call, (ulps, value)), got in zip(
        CALLS.items(), mapped(ctx, CALLS, real, x, y), strict=True
    ):
        with np.errstate(all="ignore"):
            exact = value(x.astype("g"), y.astype("g")).astype("g")
            # On Vulkan the root of a tiny float may be the next one; OpenCL allows 3 ulps.
            rough = (BACKEND, real, call) == ("spirv", "float", "sqrt(x)")
            missed = misses(got, exact, np.where(x < 1e-30, 2, ulps) if rough else ulps)
        if (real, library) == ("float", "libclc"):  # OpenCL lets it flush these to zero
            sizes = abs(np.stack([x, y, exact])[:, missed])
            missed = missed[~((sizes > 0) & (sizes <= np.finfo("f4").tiny)).any(axis=0)]
        wrong += [
            f"{call} misses {missed.size}: {got[i]!r} for {exact[i]} at {x[i]!r}, {y[i]!r}"
            for i in missed[:: max(missed.size // 3, 1)]
        ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("real", ["float", "double"])
def test_fma_rounds_once(ctx, real):
    x, y = np.random.default_rng(6).uniform(1, 2, (2, 100)).astype(TYPES[real])
    rows = zip(x.tolist(), y.tolist(), (x * y).tolist(), strict=True)
    want = [Fraction(a) * Fraction(b) - Fraction(c) for a, b, c in rows]
    assert mapped(ctx, ["fma(x, y, -z)"], real, x, y, x * y)[0].tolist() == want


@pytest.mark.parametrize("real", ["float", "double"])
def test_remquo_gives_seven_bits_of_the_quotient(ctx, real):
    x, y = np.random.default_rng(7).uniform(-1, 1, (2, 500)).astype(TYPES[real]) ** [[1], [5]]
    x, y = (np.append(a, b).astype(TYPES[real]) for a, b in ((x, [5, 7, -255]), (y, [2, 2, 2])))
    exact = [round(Fraction(a) / Fraction(b)) for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    got = mapped(ctx, ["({ int n; remquo(x, y, &n); n % 128; })"], "int", x, y)[0]
    assert got.tolist() == [abs(n) % 128 * (-1 if n < 0 else 1) for n in exact]


@pytest.mark.parametrize("real", ["float", "double"])
def test_the_logarithm_of_gamma_and_its_sign(ctx, real):
    x = np.array([-3.5, -2.25, -0.5, 0.25, 1, 2, 7.5, 1000], TYPES[real])
    calls = ["lgamma(x)", "({ int n; lgamma_r(x, &n); })", "({ int n; lgamma_r(x, &n); n; })"]
    value = [math.lgamma(each) for each in x]
    want = [value, value, [1, -1, -1, 1, 1, 1, 1, 1]]
    np.testing.assert_allclose(mapped(ctx, calls, real, x), want, 100 * np.finfo(x.dtype).eps)


ROUGH = ["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "sqrt", "rsqrt"]


@pytest.mark.parametrize(
    ("real", "prefix", "options", "tolerance"),
    [
        ("float", "native_", None, 1e-4),
        ("float", "half_", None, 1e-3),
        ("float", "", "-cl-fast-relaxed-math", 1e-4),
        ("double", "", "-cl-fast-relaxed-math", 1e-14),
    ],
)
def test_rough_maths(ctx, real, prefix, options, tolerance):
    x = np.linspace(1.1, 1.5, 100).astype(TYPES[real])
    calls = [f"{name}(x)" for name in ROUGH] + ["powr(x, y)"]
    got = mapped(ctx, [prefix + call for call in calls], real, x, x, options=options)
    want = [CALLS[call][1](x.astype("g"), x.astype("g")) for call in calls]
    np.testing.assert_allclose(got, want, tolerance)
