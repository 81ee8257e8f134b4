"""The cpu backend itself: when it is chosen, what it builds and refuses, and how kernels fail."""

import os

import numpy as np
import pytest

import yoke
from conftest import HERE, SETTINGS

ONE = {"grid": 1, "block": 1}


def build(ctx, source, **settings):
    return ctx.program(source, language="cuda", **settings)


def test_it_takes_only_what_no_other_device_does():
    with yoke.Context(backend="opencl,cpu", device="cpu") as listed:
        assert listed.device.backend == "opencl"
    with yoke.Context() as ctx:
        has_gpu = any(each.backend == "cuda" and "cuda" in each.languages for each in ctx.devices())
        assert ctx.device.backend != "cpu"
        assert build(ctx, "__global__ void k() {}").device.backend == ("cuda" if has_gpu else "cpu")


def test_a_second_context_loads_from_the_cache_and_works_in_place():
    source = f"__global__ void k(int *x) {{ x[threadIdx.x] = {os.getpid()}; }}"
    for compiles in (1, 0):
        with yoke.Context(**SETTINGS) as ctx:
            x = np.zeros(64, "i4")
            build(ctx, source).k(x, grid=1, block=64)
            assert (x == os.getpid()).all()
            assert [ctx.stats[name] for name in ("compiles", "uploads")] == [compiles, 0]


def test_programs_that_come_and_go_keep_their_own_variables(ctx):
    source = "__device__ int calls; __global__ void k(int *x) { *x = ++calls; }"
    kept, x = build(ctx, source), np.zeros(1, "i4")
    for calls in (1, 2, 3):
        build(ctx, f"{source} // {calls}").k(x, **ONE)
        assert x[0] == 1
        kept.k(x, **ONE)
        assert x[0] == calls


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('int l; asm volatile("mov.u32 %0,\\n%%laneid;" : "=r"(l)); *x = l;', "inline PTX"),
        ("cooperative_groups::this_grid().sync();", "barrier across the grid"),
        ("*x = __clusterSizeInBlocks();", "__clusterSizeInBlocks"),
        ("__shared__ int big[20000]; big[*x] = 1; *x = big[0];", "80000 bytes of shared memory"),
    ],
)
def test_what_is_missing_is_named(ctx, body, words):
    source = f"#include <cooperative_groups.h>\n\n__global__ void k(int *x) {{ {body} }}"
    with pytest.raises(yoke.BuildError, match=words) as caught:
        build(ctx, source)
    assert "shared" in words or "<source>:3" in str(caught.value)


def test_options_are_those_of_nvrtc(ctx):
    source = """__global__ void k(T *x) {
        x[0] = x[0] * x[0] - x[1]; x[1] = N(__CUDA_ARCH__) + (__cplusplus > 201703); }"""
    options = "-DT=float -DN(a)=(a) --fmad=false -arch=sm_75 -std=c++20 -O3 --use_fast_math"
    x = np.array([1 + 2**-12, 1 + 2**-11], "f4")  # a fused product would leave 2**-24
    build(ctx, source, options=options).k(x, **ONE)
    assert x.tolist() == [0, 751]
    with pytest.raises(yoke.BuildError, match="'--tomato' is no option"):
        build(ctx, source, options="--tomato")


def test_the_ways_in_which_people_write(ctx):
    x = np.zeros(8, "i4")
    ctx.load(HERE / "idioms.cu").idioms(x, **ONE, shared=64)
    assert x.tolist() == [1, 2, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("width", [1, 7, 32])
def test_a_stencil_in_a_vectorised_loop(ctx, width):
    source = """__global__ void k(int *v, const int *u, int w, int h) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x == 0 && y < h) v[y * w] = -1;
        if (x > 0 && x < w - 1 && y > 0 && y < h)
            v[y * w + x] = u[y * w + x + 1] - u[y * w + x - w];
    }"""
    u = np.random.default_rng(1).integers(0, 99, (9, 101), "i4")
    v, want = np.zeros_like(u), np.zeros_like(u)
    want[:, 0], want[1:, 1:-1] = -1, u[1:, 2:] - u[:-1, 1:-1]
    build(ctx, source).k(v, u, 101, 9, size=(101, 9), group=(width, 4))
    assert (v == want).all()


FAULTS = """
__global__ void diverges(int *x) {
    if (threadIdx.x % 2) __syncthreads();
    else __syncthreads();
}
__global__ void asserts(int *x) { assert(blockIdx.x < 3); }
__global__ void divides(int *x) { x[1] = 1 / x[0]; }
__global__ void traps(int *x) { __trap(); }
__global__ void counts(int *x) { if (!threadIdx.x && blockIdx.x % 1000 == 999) atomicAdd(x, 1); }
"""


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("diverges", r"<source>:3: thread \(1\) reached .* at <source>:4: a divergent barrier"),
        ("asserts", r"<source>:6: thread \(12\) failed the assertion blockIdx.x < 3"),
        ("divides", r"<source>:7: thread \(0\) divided an integer by zero"),
        ("traps", r"<source>:8: thread \(0\) called __trap"),
    ],
)
def test_a_fault_is_an_error_after_which_work_goes_on(name, message):
    with yoke.Context(**SETTINGS) as ctx:
        prog, x = build(ctx, FAULTS), np.zeros(2, "i4")
        with pytest.raises(yoke.DeviceError, match=f"{name}: {message}"):
            prog[name](x.copy(), grid=500, block=4)
        prog.counts(x, grid=3_000_000, block=1)
        assert x[0] == 3000


def test_a_grid_that_a_gpu_would_refuse(ctx):
    with pytest.raises(yoke.ArgumentError, match="65536 groups in y, where CUDA takes 65535"):
        build(ctx, FAULTS).counts(np.zeros(2, "i4"), grid=(1, 65536), block=(1, 1))


def test_without_a_compiler_it_says_what_to_install():
    absent = {"compiler": "no-such-c++"}
    with pytest.raises(yoke.Error, match=r"no-such-c\+\+; install g\+\+"):
        yoke.Context(backend="cpu", cpu=absent)
    with yoke.Context(backend="mock", cpu=absent) as ctx:
        cuda = yoke.Source(text="__global__ void k(int *x) { *x = 1; }", language="cuda")
        x = np.zeros(1, "i4")
        ctx.program(cuda, "kernel void k(global int *x) { *x = 2; }").k(x, size=1)
        assert x[0] == 2
        with pytest.raises(yoke.Error, match="cannot run <source>"):
            ctx.program(cuda)
