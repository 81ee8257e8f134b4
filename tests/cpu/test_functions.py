"""The built-in functions: that none of the toolkit's is missing, and what each returns.

With a GPU, every function is also compared with the GPU's own, on ordinary and awkward values.
"""

import math
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import yoke
from conftest import ON_GPU

HEADERS = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuComplex.h>\n"
HEADERS += "#include <math_constants.h>\n"
TINY = 2.0**-24  # half the step from 1 to the next float

# `one` is 1 in a way that no compiler can fold.
KNOWN = {
    "erf(erfinv(0.3 * one))": 0.3,
    "erfc(erfcinv(1e-200 * one)) * 1e200": 1,
    "normcdf(normcdfinv(0.975 * one))": 0.975,
    "erfcx(2.0 * one)": math.exp(4) * math.erfc(2),
    "erfcx(1e4 * one) * 1e4": (1 - 0.5e-8) / math.sqrt(math.pi),
    "cyl_bessel_i0(3.0 * one)": float(np.i0(3)),
    "sinpi(1e15 * one) + cospi(2.5 * one) + sinpi(-0.5 * one)": -1,
    "norm3d(2.0 * one, 3, 6) * rhypot(3.0, 4.0)": 1.4,
    "rcbrt(8.0 * one) + rsqrt(16.0 * one)": 0.75,
    "fmaxf(CUDART_NAN_F, one) + min(-1.5 * one, 2.0f)": -0.5,
    "min(-one, 5u)": 5,
    f"__fadd_ru(one, {TINY / 4}f) - 1": 2 * TINY,
    f"__fadd_rz(-one, -{1.5 * TINY}f) + __fadd_rn(one, {1.5 * TINY}f)": 2 * TINY,
    "__int2float_rd(16777219 * one) - 16777216": 2,
    "__float2int_rn(2.5f * one) + __float2int_ru(-1.5f * one) + __float2int_rd(-0.1f * one)": 0,
    "__float2int_rz(1e20f * one)": 2**31 - 1,
    "__float2uint_rz(-5.0f * one) + __float2int_rz(CUDART_NAN_F * one)": 0,
    "__saturatef(1.5f * one) + __saturatef(-1.0f * one)": 1,
    "__clz(0 * one) + __clz(one) + __ffs(8 * one) + __popcll(-1LL * one)": 32 + 31 + 4 + 64,
    "__brev(6 * one)": 0x60000000,
    "__mul24(0x1ffffff * one, 3) + __mulhi(1 << 30, 64 * one)": -3 + 16,
    "__byte_perm(0x33221100 * one, 0x77665544, 0x0527)": 0x00552277,
    "__funnelshift_l(0x80000000 * one, 1, 33)": 3,
    "__fns(0xb0 * one, 0, 3)": 7,
    "__vaddus4(0x01f00203 * one, 0x01200101)": 0x02FF0304,
    "__vabsdiffs2(0xffff0005 * one, 0x00010009)": 0x00020004,
    "__dp4a(0x01ff0203 * one, 0x02020202, 100)": 110,
    "__half_as_ushort(__float2half(65519.0f * one))": 0x7BFF,
    "__half_as_ushort(__float2half(65520.0f * one))": 0x7C00,
    "__half_as_ushort(__float2half_ru(1e-10f * one))": 1,
    "__half2float(__float2half(2049.0f * one)) + __half2float(__ushort_as_half(one))": 2048,
    "__bfloat162float(__float2bfloat16(257.0f * one) + __float2bfloat16(3.0f))": 260,
    "cuCabs(cuCdiv(make_cuDoubleComplex(6 * one, 8), make_cuDoubleComplex(0, 2)))": 5,
    "sizeof(float3) + 100 * alignof(double4) + 10000 * alignof(short4)": 81612,
}


def test_known_values(ctx):
    lines = "".join(f"out[{i}] = {expression};\n" for i, expression in enumerate(KNOWN))
    source = f"{HEADERS}__global__ void k(double *out, int one) {{\n{lines}}}"
    out = np.zeros(len(KNOWN))
    ctx.program(source, language="cuda").k(out, 1, grid=1, block=1)
    assert dict(zip(KNOWN, out, strict=True)) == pytest.approx(KNOWN, rel=1e-12, abs=0)


def toolkit_headers():
    nvcc = shutil.which("nvcc")
    roots = [os.environ.get("CUDA_HOME"), "/usr/local/cuda", nvcc and Path(nvcc).parents[1]]
    for root in filter(None, roots):
        if Path(root, "include/crt/math_functions.h").exists():
            return Path(root, "include")
    pytest.skip("no CUDA toolkit is installed")


# How a value of each type is spelt in the kernel, before the operand's number.
TYPES = {"float": "f", "double": "d", "int": "i", "unsigned": "u", "unsigned int": "u"}
TYPES |= {"__half": "h", "__half2": "hh", "__nv_bfloat16": "b", "__nv_bfloat162": "bb"}
for each in ("short", "unsigned short", "long", "long long", "unsigned long long"):
    TYPES[each] = TYPES[f"{each} int"] = f"({each})l"
# What is there only for other systems' C libraries, and what needs a whole warp or block.
PASSED_OVER = re.compile(
    r"_[^_]|__([A-Z]|nv|cuda|internal|pm|is(?!nanf?$|inff?$)|shfl|ballot|syncthreads)"
)


def pure_functions():
    """The toolkit's device functions that take and return numbers, as (name, argument types)."""
    files = ["crt/math_functions.h", "crt/device_functions.h", "crt/device_double_functions.h"]
    files += ["sm_20_intrinsics.h", "sm_32_intrinsics.h", "sm_61_intrinsics.h"]
    found = set()
    for file in [*files, "cuda_fp16.h", "cuda_bf16.h"]:
        text = re.sub(r"/\*.*?\*/", "", (toolkit_headers() / file).read_text(), flags=re.S)
        for start, name, parameters in re.findall(r"^([^(\n]* )(\w+) *\(([\w ,]+)\)", text, re.M):
            words = [re.sub(r"const |\w+$", "", each).strip() for each in parameters.split(",")]
            is_device = re.search("__device__|_DECL__", start) and "void" not in start
            if (
                is_device
                and "long double" not in parameters
                and set(words) <= set(TYPES)
                and not PASSED_OVER.match(name)
            ):
                found.add((name, tuple(words)))
    return sorted(found)


PROLOGUE = """
__device__ void put(double *out, double x) { out[0] = x; }
__device__ void put(double *out, float x) { out[0] = x; }
__device__ void put(double *out, float2 x) { out[0] = x.x, out[1] = x.y; }
__device__ void put(double *out, __half x) { out[0] = __half2float(x); }
__device__ void put(double *out, __nv_bfloat16 x) { out[0] = __bfloat162float(x); }
__device__ void put(double *out, __half2 x) { put(out, __half22float2(x)); }
__device__ void put(double *out, __nv_bfloat162 x) { put(out, __bfloat1622float2(x)); }
template <class T> __device__ void put(double *out, T x) {
    out[0] = (unsigned)x, out[1] = (unsigned long long)x >> 32;
}
__global__ void all(double *out, const double *reals, const long long *integers) {
    int t = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#define OPERANDS(n) \\
    double d##n = reals[3 * t + n]; float f##n = d##n; \\
    long long l##n = integers[3 * t + n]; int i##n = l##n; unsigned u##n = l##n; \\
    __half h##n = __float2half(f##n); __nv_bfloat16 b##n = __float2bfloat16(f##n); \\
    __half2 hh##n = __floats2half2_rn(f##n, 1 - f##n); \\
    __nv_bfloat162 bb##n = __floats2bfloat162_rn(f##n, 1 - f##n);
    OPERANDS(0) OPERANDS(1) OPERANDS(2)
"""


def calling_all(functions):
    lines = []
    for index, (name, types) in enumerate(functions):
        args = [TYPES[each] + str(place % 3) for place, each in enumerate(types)]
        # A Bessel function's order must be small, and so must the bits that __fns counts.
        if re.match("[jy]nf?$", name):
            args[0] += " & 31"
        if name == "__fns":
            args[1:] = [arg + " & 31" for arg in args[1:]]
        lines.append(f"put(out + 2 * ({index} * threads + t), {name}({', '.join(args)}));\n")
    return HEADERS + PROLOGUE + "".join(lines) + "}\n"


def operands(count):
    rng = np.random.default_rng(5)
    reals = rng.normal(size=(count, 3)) * rng.choice([0.3, 1, 4, 30], (count, 1))
    awkward = [0, -0.0, 1, -1, 0.5, 1.5, 2.5, 2, 1e-7, 7e4, 3e9, -3e9, 1e19]
    awkward += [np.inf, -np.inf, np.nan]
    reals[: count // 4] = rng.choice(awkward, (count // 4, 3))
    integers = rng.integers(-(2**63), 2**63, (count, 3)) >> rng.integers(0, 64, (count, 3))
    integers[: count // 8] = rng.choice([0, 1, -1, 2**31 - 1, -(2**31), 32], (count // 8, 3))
    return reals, integers


@pytest.mark.skipif(ON_GPU, reason="the comparison with the GPU builds them all too")
def test_every_function_of_the_toolkit_is_declared(ctx):
    functions = pure_functions()
    assert len(functions) > 700
    source = calling_all(functions).replace("__global__ void all", "inline void all")
    ctx.program(source, language="cuda")


def tolerance(name, types):
    """Relative and absolute. What rounds exactly, as IEEE 754 or CUDA defines it, gets none."""
    if re.match(r"h2?(cos|exp|log|rcp|rsqrt|sin|sqrt|tanh)|__h2?div", name):
        return (2**-6, 1e-2) if "bfloat" in types[0] else (2**-9, 1e-3)
    if re.match(r"__(sin|cos|tan|exp|log|pow|fdivide)", name):
        return 1e-3, 1e-4
    if name.startswith("__") or re.match("h|u?l*(min|max|abs)|l*r(int|ound)|f(min|max|ma)", name):
        return (1e-6, 0) if "hypot" in name else (0, 0)
    return (1e-5, 1e-5) if "float" in types else (1e-12, 1e-11)


@pytest.mark.skipif(not ON_GPU, reason="it needs a GPU")
def test_every_function_agrees_with_the_gpu(ctx):
    functions, count = pure_functions(), 512
    reals, integers = operands(count)
    results = np.zeros((2, len(functions), count, 2))
    with yoke.Context(backend="cpu") as cpu:
        for each, out in zip((ctx, cpu), results, strict=True):
            kernel = each.program(calling_all(functions), language="cuda").all
            kernel(out, reals, integers, size=count, group=32)
    differences = []
    for (name, types), theirs, ours in zip(functions, *results, strict=True):
        agrees = np.isclose(ours, theirs, *tolerance(name, types), equal_nan=True).all(1)
        if re.match(r"__(sin|cos|tan|pow)f|h2?(sin|cos)|[jy][01n]f?$", name):
            agrees |= ~(abs(reals) < 20).all(1)  # the GPU's own error grows with the argument
        if re.match("[jy]nf?$", name):
            agrees |= reals[:, 1] == 0  # where the GPU gives a NaN, or the wrong sign
        for t in np.flatnonzero(~agrees)[:2]:
            given = reals[t].tolist(), integers[t].tolist()
            differences.append(f"{name}{types}: {ours[t]} for {theirs[t]}, of {given}")
    assert not differences, "\n".join(differences)
