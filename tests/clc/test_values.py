"""Kernels give the values that NumPy or exact arithmetic does."""

import math
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from mapping import BACKEND, INTEGERS, TYPES, mapped

import yoke

ROUNDINGS = {"rtz": math.trunc, "rte": round, "rtp": math.ceil, "rtn": math.floor}


PLACES = """
__attribute__((noinline)) void note(global ulong *at, uint d) {
    at[0] = get_global_id(d); at[1] = get_global_size(d); at[2] = get_global_offset(d);
    at[3] = get_group_id(d); at[4] = get_num_groups(d); at[5] = get_local_id(d);
    at[6] = get_local_size(d); at[7] = get_work_dim();
}
size_t flat(void) {
    size_t i = 0;
    for (int d = 2; d >= 0; d--)
        i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    return i;
}
kernel void places(global ulong *out) {
    for (uint d = 0; d < 4; d++) note(out + (flat() * 4 + d) * 8, d);
}
kernel void count(global int *out) { atomic_inc(out + flat()); }
"""


@pytest.mark.parametrize(
    ("size", "group", "offset"),
    [
        ((12,), (4,), (2**40,)),
        ((6, 4, 6), (3, 2, 2), (5, 0, 7)),
        ((2, 140_000), (1, 2), (0, 9)),
        ((1, 2, 70_000), (1, 1, 1), (0, 0, 3)),
    ],
)
def test_each_item_knows_its_place(ctx, size, group, offset):
    out = np.zeros((math.prod(size), 4, 8), "u8")
    ctx.program(PLACES)["places"](out, size=size, group=group, offset=offset)
    n, g, o = (
        np.array([*a, *[fill] * (4 - len(a))]) for a, fill in ((size, 1), (group, 1), (offset, 0))
    )
    i = np.indices(n[::-1]).reshape(4, -1)[::-1].T
    want = np.broadcast_arrays(i + o, n, o, i // g, n // g, i % g, g, len(size))
    np.testing.assert_array_equal(out, np.stack(want, -1))


@pytest.mark.parametrize(
    ("call", "want"),
    [
        ("get_work_dim()", 3),
        ("get_global_id(2)", 18),
        ("get_global_size(2)", 12),
        ("get_group_id(2)", 2),
        ("get_num_groups(2)", 3),
        ("get_global_offset(2)", 7),
    ],
)
@pytest.mark.filterwarnings("ignore:.*which the kernel never asks for")
def test_a_program_that_asks_one_thing_of_its_range(ctx, call, want):
    out = np.zeros(1, "i4")
    kernel = ctx.program(f"kernel void k(global int *out) {{ atomic_max(out, {call}); }}")["k"]
    kernel(out, size=(1, 1, 12), group=(1, 1, 4), offset=(0, 0, 7))
    assert out[0] == want


@pytest.mark.parametrize("size", [(1009,), (101, 37), (13, 7, 67), (1, 1, 5_000_011)])
def test_a_prime_size_runs_each_item_once(ctx, size):
    out = np.zeros(math.prod(size) + 4096, "i4")
    ctx.program(PLACES)["count"](out, size=size, offset=(3,) * len(size))
    assert (out[:-4096] == 1).all() and not out[-4096:].any()


@pytest.mark.skipif(BACKEND != "cuda", reason="a CPU takes too long")
@pytest.mark.parametrize(("size", "group"), [(2**33 + 7, None), (2**31 + 2**20, 1)])
def test_more_items_than_32_bits_count(ctx, size, group):
    source = """kernel void k(global ulong *out) {
        size_t i = get_global_id(0);
        if (i % (1 << 20) == 0) { atom_inc(out); atom_add(out + 1, i); }
        if (i + 3 > get_global_size(0)) atom_max(out + 2, i);
    }"""
    out = np.zeros(3, "u8")
    ctx.program(source)["k"](out, size=size, group=group)
    marks = range(0, size, 2**20)
    assert out.tolist() == [len(marks), sum(marks), size - 1]


def test_parameters_of_every_kind(ctx):
    source = """
    typedef struct { char tag; double weights[3]; short2 pair; } record;
    constant int table[] = {10, 20, 30, 40};
    inline int pick(constant int *from, int i) { return from[i % 4]; }
    kernel void inner(global double *out, record r) { r.tag++; out[get_global_id(0)] += r.tag; }
    kernel void k(global double *out, char c, local char *bytes, record r, float3 v,
                  local double4 *wide, constant int *given, uchar2 small) {
        local int own[64];
        int i = get_local_id(0), j = 63 - i;
        bytes[i] = i; wide[i] = 2 * i; own[i] = 3 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = bytes[j] + wide[j].w + own[j] + c + r.weights[i % 3] + r.pair.y + v.z + small.y
                 + pick(i & 1 ? given : table, i);
        inner(out, r);
        out[i] += r.tag;
    }"""
    layout = np.dtype([("tag", "i1"), ("weights", "f8", 3), ("pair", "i2", 2)], align=True)
    record = np.array((5, [0.5, 1.5, 2.5], [8, 9]), layout).tobytes()
    out, given = np.zeros(64), np.array([100, 200, 300, 400], "i4")
    args = (out, -7, yoke.local(65), record, (1, 2, 0.25), yoke.local(2048), given, (1, 200))
    ctx.program(source)["k"](*args, size=64, group=64)
    i = np.arange(64)
    picked = (i % 4 + 1) * np.where(i & 1, 100, 10)
    np.testing.assert_array_equal(out, 6 * (63 - i) - 7 + i % 3 + 0.5 + 209.25 + picked + 11)


@pytest.mark.parametrize("width", [2, 3, 4, 8, 16])
def test_vectors_of_bytes_as_parameters(ctx, width):
    source = f"""__attribute__((noinline)) char{width} twice(char{width} v) {{ return v + v; }}
    kernel void k(global char *out, char c, char{width} v) {{
        vstore{width}(twice(v) + c, 0, out);
    }}"""
    out, values = np.zeros(width, "i1"), range(-1, width - 1)
    ctx.program(source)["k"](out, 5, tuple(values), size=1)
    assert out.tolist() == [2 * value + 5 for value in values]


def test_a_group_sees_what_one_item_wrote_before_a_barrier(ctx):
    source = """kernel void k(global int *out, local int *restrict given) {
        local int own;
        for (int round = 0; round < 50; round++) {
            if (get_local_id(0) == round) { own = round; *given = 2 * round; }
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] += own + *given;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }"""
    out = np.zeros(1024, "i4")
    given = yoke.local(65536 if BACKEND == "cuda" else 16384)
    ctx.program(source)["k"](out, given, size=1024, group=256)
    assert (out == 3 * sum(range(50))).all()


def test_asynchronous_copies(ctx):
    source = """kernel void k(global float3 *out, global const float3 *in) {
        local float3 tile[100];
        event_t event = async_work_group_strided_copy(tile, in, 100, 3, 0);
        wait_group_events(1, &event);
        event = async_work_group_copy(out, tile, 100, 0);
        wait_group_events(1, &event);
    }"""
    given, out = np.arange(1200, dtype="f4").reshape(300, 4), np.zeros((100, 4), "f4")
    ctx.program(source)["k"](out, given, size=(8, 2, 2), group=(8, 2, 2))
    np.testing.assert_array_equal(out[:, :3], given[::3, :3])


@pytest.mark.parametrize("name", ["long", "ulong"])
def test_64_bit_atomics(ctx, name):
    source = """
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    #define ALL(p) atom_add(p, x); atom_sub(p + 1, x); atom_min(p + 2, x); atom_max(p + 3, x); \\
        atom_xor(p + 4, x); atom_or(p + 5, x & 0xF00000000F); atom_dec(p + 6);
    kernel void k(global T *out, global const T *in) {
        local T own[7];
        int i = get_local_id(0);
        T x = in[i];
        if (i < 7) own[i] = out[i];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        ALL(out) ALL(own)
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < 7) out[7 + i] = own[i];
    }"""
    x = np.random.default_rng(1).integers(0, 2**64, 128, "u8").view(TYPES[name])
    out = np.zeros(14, x.dtype)
    out[2] = 2**62
    ctx.program(source, options=f"-DT={name}")["k"](out, x, size=128, group=128)
    xor, minus = np.bitwise_xor.reduce(x), np.array(-128).astype(x.dtype)
    want = [x.sum(), (-x).sum(), x.min(), x.max(), xor, 0xF00000000F, minus]
    assert out.tolist() == [int(each) for each in want] * 2


@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong"])
def test_the_atomics_of_version_3(ctx, name):
    source = (Path(__file__).parent / "atomics.cl").read_text()
    x = np.random.default_rng(1).integers(0, 2**64, 128, "u8").astype(TYPES[name])
    out, total = np.zeros(14, x.dtype), np.zeros(1, "f4")
    kernel = ctx.program(source, options=f"-cl-std=CL3.0 -DT={name} -DA=atomic_{name}")["k"]
    kernel(out, total, x, size=128, group=128)
    added, wrapped = x.sum(dtype=x.dtype), (-x).sum(dtype=x.dtype)
    bits = np.bitwise_xor.reduce(x), np.bitwise_or.reduce(x & 0xF0F)
    want = [added, wrapped, min(x.min(), 0), x.max(), *bits, 7]
    assert (out.tolist(), total[0]) == ([int(each) for each in want] * 2, 64)


@pytest.mark.parametrize("name", INTEGERS)
def test_integer_builtins(ctx, name):
    limits = np.iinfo(TYPES[name])
    x, y, z = np.random.default_rng(2).integers(limits.min, limits.max, (3, 256), TYPES[name], True)
    x[:4], y[:4] = [limits.min, limits.max] * 2, [limits.min, limits.max, 0, limits.bits]
    bits, mask = limits.bits, 2**limits.bits - 1
    exact = {
        "rotate(x, y)": lambda x, y, z: x << y % bits | (x & mask) >> bits - y % bits,
        "rotate(x, (__typeof__(x))5)": lambda x, y, z: x << 5 | (x & mask) >> bits - 5,
        "mul_hi(x, y)": lambda x, y, z: x * y >> bits,
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "mad_sat(x, y, z)": lambda x, y, z: min(max(x * y + z, limits.min), limits.max),
        "add_sat(x, y)": lambda x, y, z: min(max(x + y, limits.min), limits.max),
        "sub_sat(x, y)": lambda x, y, z: min(max(x - y, limits.min), limits.max),
        "abs(x)": lambda x, y, z: abs(x),
        "abs_diff(x, y)": lambda x, y, z: abs(x - y),
        "rhadd(x, y)": lambda x, y, z: x + y + 1 >> 1,
        "clz(x)": lambda x, y, z: bits - (x & mask).bit_length(),
    }
    triples = list(zip(x.tolist(), y.tolist(), z.tolist(), strict=True))
    for call, got in zip(exact, mapped(ctx, list(exact), name, x, y, z), strict=True):
        want = [exact[call](*triple) & mask for triple in triples]
        assert [each & mask for each in got.tolist()] == want, call


@pytest.mark.parametrize("real", ["float", "double"])
@pytest.mark.parametrize("name", INTEGERS)
def test_saturating_conversions(ctx, real, name):
    edges = [2.0**n + by for n in (0, 7, 8, 15, 16, 31, 32, 63, 64) for by in (-1, -0.5, 0, 0.5)]
    x = np.array([sign * edge for edge in [*edges, 2.5, np.inf, np.nan] for sign in (1, -1)])
    x, limits = x.astype(TYPES[real]), np.iinfo(TYPES[name])
    calls = [f"convert_{name}3_sat_{mode}(({real}3)x).z" for mode in ROUNDINGS]
    for rounded, got in zip(ROUNDINGS.values(), mapped(ctx, calls, name, x), strict=True):
        finite = np.nan_to_num(x).tolist()
        assert got.tolist() == [min(max(rounded(v), limits.min), limits.max) for v in finite]


@pytest.mark.parametrize("real", ["float", "double"])
@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong"])
def test_rounding_conversions(ctx, real, name):
    limits = np.iinfo(TYPES[name])
    x = np.random.default_rng(3).integers(limits.min, limits.max, 64, TYPES[name])
    x[:4] = limits.min, limits.min + 1, limits.max, 0
    calls = [f"convert_{real}_{mode}(x)" for mode in ROUNDINGS]
    digits = np.finfo(TYPES[real]).nmant + 1
    for rounded, got in zip(ROUNDINGS.values(), mapped(ctx, calls, real, x), strict=True):
        steps = [(v, 2 ** max(abs(v).bit_length() - digits, 0)) for v in x.tolist()]
        assert got.tolist() == [rounded(Fraction(v, step)) * step for v, step in steps]


@pytest.mark.parametrize("real", ["float", "double"])
def test_halves_in_memory(ctx, real):
    stores = "".join(
        f"vstore_half4_{mode}(x, {j} * n + i, halves);" for j, mode in enumerate(ROUNDINGS)
    )
    source = f"""kernel void k(global half *halves, global float *back, global const {real} *in) {{
        int i = get_global_id(0), n = get_global_size(0);
        {real}4 x = vload4(i, in);
        {stores}
        vstore4(vload_half4(n + i, halves), i, back);
    }}"""
    ties = np.array([1 + 2.0**-11, 1 + 2.0**-11 + 2.0**-40, 2.0**-25, 65504, 65520, 1e9, np.inf, 0])
    x = np.concatenate([np.linspace(-3, 3, 400) ** 11, ties, -ties]).astype(TYPES[real])
    halves, back = np.zeros((4, x.size), "f2"), np.zeros(x.size, "f4")
    ctx.program(source)["k"](halves, back, x, size=x.size // 4)
    with np.errstate(over="ignore"):
        nearest = x.astype("f2")
        up = np.where(nearest < x, np.nextafter(nearest, np.float16("inf")), nearest)
        down = np.where(nearest > x, np.nextafter(nearest, np.float16("-inf")), nearest)
    np.testing.assert_array_equal(halves, [np.where(x < 0, up, down), nearest, up, down])
    np.testing.assert_array_equal(back, nearest)


def test_printf(ctx):
    source = r"""kernel void k(int n) {
        printf("%d %5u %#x %hhd %ld %c%c 100%% %s %.2f %*d|\n", -n, n, 255, 255, 1L << 40, 'o', 'k',
               "text", 0.5f, 4, n);
        printf("%.1v3hlf %v2hhd %#v4hx %v2lu\n", (float3)(1, 2, n), (char2)(-1, 2),
               (ushort4)(1, 2, 3, 65535), (ulong2)(1, ULONG_MAX));
        printf("%v16hld %v16hld %v2hld\n", (int16)1, (int16)2, (int2)3);
        printf("%d\n", printf("plain\n"));
        printf("%.1F %E %G %a %o %-3d|%+d\n", 0.5f, 250.0, 1e-9, 1.5, 8, n, n);
    }"""
    script = (
        "import sys, yoke; c = yoke.Context(); c.program(sys.argv[1])['k'](7, size=1); c.finish()"
    )
    environment = os.environ | {"YOKE_BACKEND": ctx.device.backend}
    printed = subprocess.check_output([sys.executable, "-c", script, source], env=environment)
    assert printed.decode().splitlines() == [
        "-7     7 0xff -1 1099511627776 ok 100% text 0.50    7|",
        "1.0,2.0,7.0 -1,2 0x1,0x2,0x3,0xffff 1,18446744073709551615",
        f"{','.join('1' * 16)} {','.join('2' * 16)} 3,3",
        "plain",
        "0",
        "0.5 2.500000E+02 1E-09 0x1.8p+0 10 7  |+7",
    ]


@pytest.mark.parametrize(("name", "size"), [("naive", 256), ("tiled", 256), ("register_tiled", 32)])
def test_the_matrix_product_example(ctx, name, size):
    a, b = np.random.default_rng(4).integers(-8, 8, (2, 256, 256)).astype("f4")
    c = np.zeros_like(a)
    program = ctx.load(Path(__file__).parents[2] / "examples/matmul.cl")
    program[name](c, a, b, 256, size=(size, size))
    np.testing.assert_array_equal(c, a @ b)
