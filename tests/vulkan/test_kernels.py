"""What is particular to OpenCL C on Vulkan. tests/clc has the built-ins, for cuda and Vulkan."""

import os
import shutil
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import yoke

DEVICE = os.environ.get("YOKE_DEVICE", "cpu")


def run(ctx, source, *args, size=1, **geometry):
    ctx.program(source)["k"](*args, size=size, **geometry)


def cuts_loops(ctx):
    """Whether the driver ends a loop of 100,000 iterations early, as a shader shows."""
    shader = """#version 450
    layout(binding = 0) buffer B { uint p[]; };
    void main() { for (uint n = p[1]; n > 0; n--) p[0] = p[0] * 3 + 1; }"""
    words = np.array([0, 100_000], "u4")
    ctx.program(shader, language="glsl")["main"](words, size=1)
    return words[0] != (3**100_000 - 1) // 2 % 2**32


def test_pointers_are_cast_compared_and_kept_in_memory(ctx):
    source = """
    typedef struct __attribute__((packed)) { uchar tag; uint number; ushort rest; } odd;
    constant int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};
    constant int *constant tables[] = {primes, squares + 1};
    kernel void k(global int *out, global uchar *bytes, constant int *given,
                  global int *none, int n) {
        local int first[4], second[4];
        int own[4] = {10, 20, 30, 40}, sum = 0;
        local int *both[2] = {first, second};
        first[1] = 5, second[1] = 6;
        for (int *at = own + n; at < own + 4; at++) sum += *at;
        out[0] = sum;
        out[1] = ((global odd *)bytes)[n].number;
        out[2] = tables[n][2] + (n ? given : primes)[1];
        out[3] = both[n][1] + 100 * (both[0] != both[n]) + 1000 * (both[0] != 0);
        out[4] = *(int *)((uintptr_t)own + 8 * n) + ((uchar *)own)[4 * n];
        out[5] = none ? *none : -1;
        ((global odd *)bytes)[0].number = 0x04030201;
    }"""
    out, data = np.zeros(6, "i4"), np.arange(14, dtype="u1")
    run(ctx, source, out, data, np.array([50, 60], "i4"), None, 1)
    assert out.tolist() == [90, 0x0B0A0908, 76, 1106, 50, -1]
    assert data.tolist() == list(range(14))


def test_bytes_beside_an_atomic_counter_in_local_memory(ctx):
    source = """kernel void k(global uchar *out) {
        local struct { int count; uchar marks[64]; } all;
        int i = get_local_id(0);
        if (i == 0) all.count = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        all.marks[i] = 3 * i;
        atomic_inc(&all.count);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = all.marks[63 - i] + all.count;
    }"""
    out = np.zeros(64, "u1")
    run(ctx, source, out, size=64, group=64)
    assert out.tolist() == [3 * (63 - i) + 64 for i in range(64)]


def test_local_parameters_change_size_between_launches(ctx):
    k = ctx.program("""kernel void k(global int *out, local int *a, local short *b, local int *c) {
        int i = get_local_id(0), n = get_local_size(0);
        a[i] = i, b[i] = 100, c[i] = 1000 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = (i & 1 ? a : c)[n - 1 - i] + b[i];
    }""")["k"]
    for n in (3, 50, 3):
        out = np.zeros(n, "i4")
        k(out, yoke.local(4 * n), yoke.local(2 * n), yoke.local(4 * n), size=n, group=n)
        assert out.tolist() == [(n - 1 - i) * (1 if i & 1 else 1000) + 100 for i in range(n)]


def test_more_arguments_than_push_constants_hold(ctx):
    names = [f"x{i}" for i in range(30)]
    k = ctx.program(f"""typedef struct {{ char tag; int table[12]; }} big;
    kernel void k(global long *out, int row, big s, {", ".join(f"long {x}" for x in names)}) {{
        out[row] = s.tag + s.table[row % 12]
            + {" + ".join(f"{i + 1} * {x}" for i, x in enumerate(names))};
    }}""")["k"]
    out = ctx.zeros(400, "int64")
    for row in range(400):
        k(out, row, {"tag": -1, "table": np.arange(12) * 7}, *range(row, row + 30), size=1)
    want = [7 * (r % 12) - 1 + sum((i + 1) * (r + i) for i in range(30)) for r in range(400)]
    assert np.asarray(out).tolist() == want


def test_more_groups_than_one_dispatch_takes(ctx):
    rows = ctx.device.attributes["max_groups_y"] + 10
    if rows > 1 << 20:
        pytest.skip("this device takes any number of groups that a test can afford")
    out = np.zeros((rows, 2), "u4")
    source = """kernel void k(global uint2 *out) {
        out[get_group_id(1)] = (uint2)(get_global_id(1), get_num_groups(1));
    }"""
    run(ctx, source, out, size=(1, rows), group=(1, 1), offset=(0, 5))
    np.testing.assert_array_equal(out, np.stack([np.arange(rows) + 5, np.full(rows, rows)], 1))


# Each item passes the barriers three times, but goes round the loop as often as it likes.
TANGLES = {
    "two ways back": """top: if (spins-- > 0) goto top;
        EXCHANGE; spins = i % 3; if (++n < 3) goto top;""",
    "two entries": """if (i & 1) goto middle;
        top: EXCHANGE; if (++n == 3) goto end; middle: spins++; goto top; end:;""",
}


@pytest.mark.parametrize("name", TANGLES)
def test_barriers_in_a_tangle_of_gotos(ctx, name):
    exchange = """tile[i] = x; barrier(CLK_LOCAL_MEM_FENCE);
        x += tile[(i + 13) % 64]; barrier(CLK_LOCAL_MEM_FENCE)"""
    source = f"""kernel void k(global int *out) {{
        local int tile[64];
        int i = get_local_id(0), x = i, n = 0, spins = i % 5;
        {TANGLES[name].replace("EXCHANGE", exchange)}
        out[i] = x;
    }}"""
    out, want = np.zeros(64, "i4"), np.arange(64)
    run(ctx, source, out, size=64, group=64)
    for _ in range(3):
        want = want + np.roll(want, -13)
    assert out.tolist() == want.tolist()


def test_a_local_barrier_also_shows_global_writes(ctx):
    source = """kernel void k(global int *turn, global int *sums, int n) {
        int i = get_local_id(0), sum = 0;
        for (int step = 0; step < n; step++) {
            if (i == *turn * 37 % 256) turn[1] = *turn + 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i == 0) *turn = turn[1];
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += *turn;
        }
        sums[i] = sum;
    }"""
    sums = np.zeros(256, "i4")
    run(ctx, source, np.zeros(2, "i4"), sums, 20, size=256, group=256)
    assert sums.tolist() == [210] * 256


@pytest.mark.parametrize("memory", ["LOCAL", "GLOBAL"])
def test_a_fence_that_only_some_items_reach_is_no_barrier(ctx, memory):
    source = f"""kernel void k(global int *x, int n) {{
        local int s[64];
        int i = get_local_id(0);
        s[i] = -1;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < (i >= 32 ? n : 0); j++) {{
            x[i] += j;
            mem_fence(CLK_{memory}_MEM_FENCE);
        }}
        s[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = s[63 - i];
    }}"""
    x = np.zeros(64, "i4")
    run(ctx, source, x, 5, size=64, group=64)
    assert x.tolist() == list(range(63, -1, -1))


ONE_BRANCH = "if (i < 4) { s[i] += s[i + 4]; s[i] += s[i + 2]; s[i] += s[i + 1]; }"
THREE_BRANCHES = " ".join(f"if (i < {n}) s[i] += s[i + {n}];" for n in (4, 2, 1))


@pytest.mark.parametrize(
    ("space", "steps"),
    [("volatile local", ONE_BRANCH), ("volatile global", ONE_BRANCH), ("local", THREE_BRANCHES)],
)
def test_the_steps_of_a_reduction_within_a_warp_keep_their_order(ctx, space, steps):
    """Every device here runs four neighbouring items in step."""
    source = f"""kernel void k(global int *x, {space} int *s) {{
        int i = get_local_id(0);
        s[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        {steps}
        if (i == 0) x[0] = s[0];
    }}"""
    x = 2 ** np.arange(8, dtype="i4")
    run(ctx, source, x, yoke.local(32) if "local" in space else np.zeros(8, "i4"), size=8, group=8)
    assert x[0] == 255


def test_an_overload_is_not_taken_for_the_built_in_of_its_name(ctx):
    source = """#define OWN __attribute__((overloadable))
    OWN int sqrt(int x) { return x / 2; }
    OWN int dot(int2 a, int2 b) { return a.x * b.x + a.y * b.y; }
    OWN void atomic_add(volatile global float *to, float x) { *to += x; }
    OWN int get_global_id(float x) { return 7; }
    kernel void k(global float *x, int n) {
        x[0] = sqrt(n) + sqrt(x[0]);
        x[1] = dot((int2)(n, 1), (int2)(2, 3));
        atomic_add(x + 2, 0.5f);
        x[3] = get_global_id(x[3]);
    }"""
    x = np.full(4, 16, "f4")
    run(ctx, source, x, 100)
    assert x.tolist() == [54, 203, 16.5, 7]


@pytest.mark.parametrize("version", ["1.2", "3.0"])
def test_an_included_overload_hides_no_built_in(ctx, tmp_path, version):
    (tmp_path / "own.h").write_text("__attribute__((overloadable)) int fabs(int x) { return 7; }")
    source = '#include "own.h"\nkernel void k(global float *x) { *x = fabs(*x) + fabs(1); }'
    x = np.full(1, -2.5, "f4")
    ctx.program(source, options=[f"-I{tmp_path}", f"-cl-std=CL{version}"])["k"](x, size=1)
    assert x[0] == 9.5


def test_printf_in_a_kernel_before_the_last(ctx, capfd):
    run(ctx, 'kernel void k(int n) { printf("n is %d\\n", n); } kernel void last() {}', 5)
    ctx.finish()
    assert capfd.readouterr().out == "n is 5\n"


def test_a_sampler_parameter_beside_other_samplers(ctx):
    source = """constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
    float outside(image2d_t in, sampler_t how) { return read_imagef(in, how, (int2)(-1, 0)).x; }
    kernel void k(global float *out, image2d_t in, sampler_t given) {
        out[0] = outside(in, given);
        out[1] = outside(in, edge);
    }"""
    out = np.ones(2, "f4")
    run(ctx, source, out, np.full((2, 2), 5, "f4"), yoke.sampler("nearest", "border"))
    assert out.tolist() == [0, 5]


def test_branches_nested_deeper_than_a_driver_takes(ctx):
    tests = "".join(f"if (i == {n}) {{ out[i] = {n * n}; return; }}" for n in range(100))
    out = np.zeros(101, "i4")
    source = f"kernel void k(global int *out) {{ int i = get_global_id(0); {tests} out[i] = -1; }}"
    run(ctx, source, out, size=101)
    assert out.tolist() == [n * n for n in range(100)] + [-1]


def test_two_bytes_are_swapped(ctx):
    source = """kernel void k(global ushort *out, ushort x) {
        out[0] = (x & 0xff) << 8 | (x & 0xff00) >> 8;
        out[1] = rotate(x, (ushort)8);
        out[2] = as_ushort(as_uchar2(x).yx);
        out[3] = x % 256 * 256 + x / 256;
        ushort built = 0;
        for (int i = 0; i < 2; i++) built = built << 8 | (x >> 8 * i & 0xff);
        out[4] = built;
    }"""
    out = np.zeros(5, "u2")
    run(ctx, source, out, 0x1234)
    assert out.tolist() == [0x3412] * 5


def test_constants_are_read_as_vectors(ctx):
    source = """kernel void k(global int *out) {
        out[0] = as_uchar4(0x04030201).y;
        out[1] = as_ushort2(-1.5f).y;
        out[2] = as_ushort2(0.1f).x;
        out[3] = as_int2(-2L).x;
    }"""
    out = np.zeros(4, "i4")
    run(ctx, source, out)
    assert out.tolist() == [2, 0xBFC0, 0xCCCD, -2]


def test_a_long_loop_is_right_or_fails(ctx):
    k = ctx.program("""kernel void k(global uint *out, int n) {
        uint x = 1;
        for (int i = 0; i < n; i++) x = x * 3 + 1;
        *out = x;
    }""")["k"]
    out, is_limited = ctx.zeros(1, "uint32"), cuts_loops(ctx)
    for n in (100_000, 60_000):
        out.fill(0)
        k(out, n, size=1)
        if n > 65_535 and is_limited:
            with pytest.raises(yoke.Error, match="lavapipe stops a work-item after 65,535"):
                ctx.finish()
        else:
            assert out[0] == (3 ** (n + 1) - 1) // 2 % 2**32


def test_nested_loops_are_right_or_fail_wherever_they_are_cut(ctx):
    k = ctx.program("""kernel void k(global uint *out, int first, int rounds) {
        uint x = 0, i = get_global_id(0);
        for (int j = 0; j < first; j++) x = x * 3 + 1;
        for (int j = 0; j < rounds; j++)
            for (int n = 0; n < (i + j) % 3; n++) x = x * 3 + 1;
        out[i] = x;
    }""")["k"]
    outcomes = set()
    for first in range(65_490, 65_540):
        out = ctx.zeros(3, "uint32")
        k(out, first, 6, size=3)
        try:
            ctx.finish()
        except yoke.Error as error:
            outcomes.add("cut" if "stops a work-item" in str(error) else str(error))
            continue
        assert np.asarray(out).tolist() == [(pow(3, first + 6, 2**33) - 1) // 2] * 3
        outcomes.add("right")
    assert outcomes == ({"right", "cut"} if cuts_loops(ctx) else {"right"})


def test_items_keep_the_values_with_which_they_left_a_loop(ctx):
    source = """kernel void k(global int4 *out, global const int *p) {
        int i = get_global_id(0), j = i, loaded, tripled, found;
        do { loaded = p[j]; tripled = 3 * j++; } while (j % 8);
        for (j = i; (found = p[j]) % 5; j++) {}
        out[i] = (int4)(loaded, tripled, found, j);
    }"""
    out = np.zeros((16, 4), "i4")
    run(ctx, source, out, np.arange(100, 116, dtype="i4"), size=16)
    fives = [-(-i // 5) * 5 for i in range(16)]
    assert out.tolist() == [[100 + (i | 7), 3 * (i | 7), 100 + j, j] for i, j in enumerate(fives)]


@pytest.mark.parametrize(("real", "code"), [("float", "f4"), ("double", "f8")])
def test_fma_is_exact_at_every_size(ctx, real, code):
    random, limits = np.random.default_rng(2), np.finfo(code)
    a, b, c = np.ldexp(random.uniform(-2, 2, (3, 600)), random.integers(-40, 40, (3, 600))).astype(
        code
    )
    c[:200] = -a[:200] * b[:200]
    c[200:250] = 0
    a[-1], b[-1], c[-1] = limits.max, 2, -limits.max
    out = np.zeros_like(a)
    source = """kernel void k(global T *out, global T *a, global T *b, global T *c) {
        int i = get_global_id(0);
        out[i] = fma(a[i], b[i], c[i]);
    }"""
    run(ctx, source.replace("T", real), out, a, b, c, size=a.size)
    for x, y, z, got in zip(a.tolist(), b.tolist(), c.tolist(), out, strict=True):
        error = abs(Fraction(float(got)) - Fraction(x) * Fraction(y) - Fraction(z))
        assert error <= Fraction(float(np.spacing(np.nextafter(abs(got), 0, dtype=code)))) / 2


@pytest.mark.parametrize(("real", "code"), [("float", "f4"), ("double", "f8")])
def test_a_zero_keeps_its_sign(ctx, real, code):
    unary = """asin asinh asinpi atan atanh atanpi cbrt ceil degrees erf expm1 floor log1p radians
        rint round sign sin sinh sinpi sqrt tan tanh tanpi trunc"""
    calls = [f"{name}(x)" for name in unary.split()]
    calls += [f"{name}(x, (T)3)" for name in ("atan2", "atan2pi", "fmod", "pow", "remainder")]
    calls += [f"{name}(x, 3)" for name in ("ldexp", "pown", "rootn")]
    body = "".join(f"out[{2 * n} + i] = {call};" for n, call in enumerate(calls))
    source = f"""typedef {real} T;
    kernel void k(global T *out, global T *in) {{
        int i = get_global_id(0); T x = in[i]; {body}
    }}"""
    out, zeros = np.ones((len(calls), 2), code), np.array([0.0, -0.0], code)
    run(ctx, source, out, zeros, size=2)
    assert [c for c, got in zip(calls, out, strict=True) if got.tobytes() != zeros.tobytes()] == []


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }"
            "kernel void k(global int *p) { *p = f(*p); }",
            "kernel k cannot run on Vulkan: the function 'f' is recursive",
        ),
        (
            "int absent(void); kernel void k(global int *p) { *p = absent(); }",
            "'absent', which is declared but not defined",
        ),
        (
            "kernel void k(global int *p) { local int a[200000]; a[p[0]] = 1; p[1] = a[p[2]]; }",
            "800000 bytes of local memory, and the device's maxComputeSharedMemorySize is",
        ),
        ('kernel void k(int n) { printf("%s", n); }', "does not suit its conversion"),
        ('kernel void k(int n) { printf("%d %d", n); }', "fewer arguments"),
        (
            'kernel void k(global int *p) {\n__asm__("mov.u32 %0, 1;" : "=r"(*p)); }',
            "<source>:2: error: SPIR-V has no way to express inline assembly",
        ),
        ("kernel void k(global int *p) { __sync_fetch_and_nand(p, 1); }", "express an atomic nand"),
        ("kernel void k(global int *p) {\n*p = nothing; }", "<source>:2:6: error"),
    ],
)
def test_a_refusal_names_its_cause(ctx, source, reason):
    with pytest.raises(yoke.BuildError, match=reason):
        ctx.program(source)


def test_a_double_is_exchanged_in_an_order_that_is_no_constant(ctx):
    source = """kernel void k(global atomic_double *sum, global atomic_int *count, int order) {
        double seen = 0;
        while (!atomic_compare_exchange_strong(sum, &seen, seen + 0.25)) {}
        atomic_fetch_add_explicit(count, 1, order);
    }"""
    total, count = np.ones(1), np.zeros(1, "i4")
    ctx.program(source, options="-cl-std=CL3.0")["k"](total, count, 0, size=100)
    assert (total[0], count[0]) == (26, 100)


def test_missing_tools_are_named(ctx):
    without = yoke.Context(backend="spirv", device=DEVICE, spirv={"clang": "/nowhere/clang"})
    assert "opencl" not in without.device.languages
    with pytest.raises(yoke.BuildError, match=r"\[spirv\] clang = /nowhere/clang"):
        without.program("kernel void k() {}")


def test_the_signature_is_that_of_other_backends(ctx, pocl):
    source = """typedef struct { int a; float3 b; } pair;
    kernel void k(global const float4 *x, constant short *c, local uint *l, pair p, uchar n) {}"""
    ours, theirs = (
        [(p.name, p.type, p.dtype) for p in each.program(source)["k"].parameters]
        for each in (ctx, pocl)
    )
    assert ours == theirs


def test_a_second_process_needs_no_compiler_and_shows_the_code(ctx, tmp_path):
    script = """if True:
        import numpy as np, yoke
        ctx, out = yoke.Context(backend="spirv"), np.zeros(1, "f4")
        source = "constant float t[] = {1, 4}; kernel void k(global float *p, int i) { *p = t[i]; }"
        ctx.program(source)["k"](out, 1, size=1)
        print(out[0], ctx.stats["compiles"])"""
    settings = {"YOKE_CACHE_DIR": str(tmp_path), "YOKE_DEVICE": DEVICE, "YOKE_SHOW_CODE": "on"}
    for compiles in ("1", "0"):
        done = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stdout.split() == ["4.0", compiles]
        assert "OpEntryPoint GLCompute" in done.stderr


def test_a_shader_wins_over_translation(ctx, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int *p) { *p = 1; }")
    (tmp_path / "k.comp").write_text(
        "#version 450\nlayout(local_size_x = 1) in;\n"
        "layout(binding = 0) buffer B { int p[]; };\nvoid main() { p[0] = 2; }"
    )
    out = np.zeros(1, "i4")
    ctx.load(tmp_path / "k.cl", tmp_path / "k.comp")["k"](out, size=1)
    assert out[0] == 2


def test_mock_prefers_a_variant_that_it_does_not_translate(pocl, tmp_path):
    mock, out = yoke.Context(backend="mock", device="auto"), np.zeros(1, "i4")
    (tmp_path / "a.cl").write_text("kernel void k(global int *p) { *p = 1; } // mock: translated")
    (tmp_path / "b.cl").write_text("kernel void k(global int *p) { *p = 2; }")
    for names, want in (("ab", 2), ("a", 1)):
        mock.load(*(tmp_path / f"{name}.cl" for name in names))["k"](out, size=1)
        assert out[0] == want


def test_mock_still_runs_opencl_c_without_translation(ctx, pocl):
    out = np.zeros(1, "u4")
    source = "kernel void k(global uint *p, int n) { while (n--) *p = *p * 3 + 1; }"
    run(yoke.Context(backend="mock", device="auto"), source, out, 100_000)
    assert out[0] == (3**100_000 - 1) // 2 % 2**32


def test_optimised_kernel_spirv_from_another_compiler(ctx, tmp_path):
    version = next((n for n in range(23, 13, -1) if shutil.which(f"llvm-spirv-{n}")), None)
    if not version:
        pytest.skip("there is no llvm-spirv")
    (tmp_path / "k.cl").write_text("""kernel void k(global float *y, global const int *n) {
        int i = get_global_id(0);
        float a = 1, b = 0;
        for (int k = 0; k < n[i]; k++) { float t = a; a = b; b += t; }
        y[i] = sqrt(b);
    }""")
    typed = ["-Xclang", "-no-opaque-pointers"] * (version == 15)
    options = ["-c", "-O2", "-target", "spir64", "-emit-llvm", *typed]
    subprocess.run([f"clang-{version}", *options, "k.cl", "-o", "k.bc"], cwd=tmp_path, check=True)
    subprocess.run([f"llvm-spirv-{version}", "k.bc", "-o", "k.spv"], cwd=tmp_path, check=True)
    out = np.zeros(7, "f4")
    ctx.load(tmp_path / "k.spv")["k"](out, np.arange(7, dtype="i4"), size=7)
    np.testing.assert_allclose(out, np.sqrt([0, 1, 1, 2, 3, 5, 8]), 1e-6)


KERNEL_ASSEMBLY = """
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %number SpecId 3
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%prototype = OpTypeFunction %void %pointer
%number = OpSpecConstant %uint 7
%k = OpFunction %void None %prototype
%out = OpFunctionParameter %pointer
%start = OpLabel
OpStore %out %number
OpReturn
OpFunctionEnd
"""


def test_kernel_assembly_takes_specialization_constants(ctx):
    out = np.zeros(1, "u4")
    for constants, want in (({}, 7), ({3: 42}, 42)):
        ctx.program(KERNEL_ASSEMBLY, language="spirv-asm", constants=constants)["k"](out, size=1)
        assert out[0] == want
    with pytest.raises(yoke.BuildError, match="32-bit pointers"):
        ctx.program(KERNEL_ASSEMBLY.replace("Physical64", "Physical32"), language="spirv-asm")


def test_a_constant_address_as_clang_22_writes_it(ctx):
    """Its index of 4 counts bytes, though the array is one of words."""
    declarations = """%byte = OpTypeInt 8 0
    %ulong = OpTypeInt 64 0
    %zero = OpConstant %uint 0
    %two = OpConstant %uint 2
    %four = OpConstant %ulong 4
    %pair = OpTypeArray %uint %two
    %to_pair = OpTypePointer UniformConstant %pair
    %to_byte = OpTypePointer UniformConstant %byte
    %both = OpConstantComposite %pair %two %number
    %table = OpVariable %to_pair UniformConstant %both
    %second = OpSpecConstantOp %to_byte InBoundsPtrAccessChain %table %zero %four
    %k = OpFunction"""
    body = "%low = OpLoad %byte %second\n%wide = OpUConvert %uint %low\nOpStore %out %wide"
    text = KERNEL_ASSEMBLY.replace("%k = OpFunction", declarations)
    text = "OpCapability Int8" + text.replace("OpStore %out %number", body)
    out = np.zeros(1, "u4")
    ctx.program(text, language="spirv-asm")["k"](out, size=1)
    assert out[0] == 7


@pytest.mark.parametrize(("name", "code"), [("int", "i4"), ("uint", "u4"), ("short", "i2")])
def test_a_widened_number_is_compared_rightly(ctx, name, code):
    limits = np.iinfo(code)
    x = np.array([limits.min, limits.min + 1, 0, 1, 7, limits.max, -1]).astype(code)
    tests = [f"{t} {op} {n}" for t in "tu" for op in ("<", ">=", "==") for n in (0, 7, -1, 2**31)]
    body = "".join(f"out[{j} * {x.size} + i] = {test};" for j, test in enumerate(tests))
    source = f"""kernel void k(global long *out, global const {name} *x) {{
        int i = get_global_id(0); long t = x[i]; ulong u = x[i]; {body}
    }}"""
    out = np.zeros((len(tests), x.size), "i8")
    run(ctx, source, out, x, size=x.size)
    for test, got in zip(tests, out, strict=True):
        which, op, n = test.split()
        left, right = (
            np.array(v, "i8").astype("u8" if which == "u" else "i8") for v in (x, int(n))
        )
        want = {"<": left < right, ">=": left >= right, "==": left == right}[op]
        assert got.tolist() == want.tolist(), test


def test_a_conversion_there_and_back_still_rounds(ctx):
    out = np.array([2**40 + 1, 2**24 + 1], "i8")
    source = "kernel void k(global long *p) { p[0] = (float)p[0]; p[1] = (int)(float)(int)p[1]; }"
    run(ctx, source, out)
    assert out.tolist() == [2**40, 2**24]
