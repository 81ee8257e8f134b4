"""What needs an NVIDIA GPU: whole-grid launches, clusters, small floats, CUB and Thrust."""

import numpy as np
import pytest

import yoke
from conftest import BACKEND, output_of, script

pytestmark = pytest.mark.skipif(BACKEND != "cuda", reason="needs YOKE_TEST_BACKEND=cuda and a GPU")

REDUCE = """
#include <cooperative_groups.h>
__global__ void centre(long long *x, unsigned long long *total, int n) {
    auto grid = cooperative_groups::this_grid();
    for (int i = grid.thread_rank(); i < n; i += grid.size()) atomicAdd(total, x[i]);
    grid.sync();
    for (int i = grid.thread_rank(); i < n; i += grid.size()) x[i] -= *total;
}
"""
CLUSTERS = """
#include <cooperative_groups.h>
__device__ void pass_on(int *out) {
    __shared__ int own;
    auto cluster = cooperative_groups::this_cluster();
    own = blockIdx.x;
    cluster.sync();
    int next = (cluster.block_rank() + 1) % cluster.num_blocks();
    out[blockIdx.x] = *cluster.map_shared_rank(&own, next);
    cluster.sync();
}
__global__ void any_size(int *out) { pass_on(out); }
__global__ void __cluster_dims__(2, 1, 1) pairs(int *out) { pass_on(out); }
"""


def cuda(ctx, source, **how):
    return ctx.program(source, language="cuda", **how)


@pytest.mark.parametrize("asks", [False, True])
def test_a_kernel_that_waits_for_its_grid_gets_a_cooperative_launch(ctx, asks):
    kernel, x = cuda(ctx, REDUCE).centre, np.arange(1_000_000)
    most = kernel.occupancy(256) * ctx.device.compute_units
    with pytest.raises(yoke.ArgumentError, match=f"at most {most} fit"):
        kernel(x, np.zeros(1, "u8"), x.size, grid=most + 1, block=256, cooperative=asks)
    kernel(x, np.zeros(1, "u8"), x.size, grid=most, block=256, cooperative=asks)
    np.testing.assert_array_equal(x, np.arange(x.size) - x.size * (x.size - 1) // 2)


def test_cooperative_launches_in_a_loop_and_across_linked_sources(ctx):
    wait = """#include <cooperative_groups.h>
        __device__ void wait() { cooperative_groups::this_grid().sync(); }"""
    rotate = """__device__ void wait();
        __global__ void rotate(int *x) {
            int next = x[(blockIdx.x + 1) % gridDim.x]; wait(); x[blockIdx.x] = next; }"""
    kernel = ctx.program(rotate, wait, language="cuda", link=True).rotate
    x = ctx.buffer(np.arange(16, dtype="i4"))
    with ctx.compute():
        for _ in range(500):
            kernel(x, grid=16, block=1)
    assert x.numpy().tolist() == np.roll(np.arange(16), -500).tolist()


def test_opencl_c_can_be_launched_cooperatively(ctx):
    source = """kernel void k(volatile global int *n) {
        atomic_inc(n); while (n[0] < get_global_size(0)) {} atomic_inc(n + 1); }"""
    counts = np.zeros(2, "i4")
    ctx.program(source).k(counts, size=16, group=1, cooperative=True)
    assert counts.tolist() == [16, 16]


def test_the_groups_of_a_cluster_read_each_others_shared_memory(ctx):
    if ctx.device.attributes["compute_capability_major"] < 9:
        pytest.skip("clusters need compute capability 9.0")
    program, out = cuda(ctx, CLUSTERS), np.zeros(64, "i4")
    program.any_size(out, grid=8, block=1, cluster=(4, 1, 1))
    assert out[:8].tolist() == [1, 2, 3, 0, 5, 6, 7, 4]
    program.any_size(out, grid=4, block=1, cluster=2, cooperative=True)
    assert out[:4].tolist() == [1, 0, 3, 2]
    program.pairs(out, grid=8, block=1)
    assert out[:8].tolist() == [1, 0, 3, 2, 5, 4, 7, 6]
    for kernel, how, cause in (
        (program.pairs, {"grid": 3}, "no multiple of the cluster 2 x 1 x 1"),
        (program.pairs, {"grid": 4, "cluster": 4}, "requires 2 x 1 x 1"),
        (program.any_size, {"grid": 64, "cluster": 64}, "cluster of 64 groups is too large"),
    ):
        with pytest.raises(yoke.ArgumentError, match=cause):
            kernel(out, block=1, **how)


def test_a_block_sort_from_cub(ctx):
    source = """#include <cub/cub.cuh>
    __global__ void sort(int (*rows)[4]) {
        cub::BlockRadixSort<int, 128, 4>().Sort(rows[blockIdx.x * 128 + threadIdx.x]); }"""
    x = np.random.default_rng(1).integers(-(2**31), 2**31, (3, 512), "i4")
    want = np.sort(x)
    cuda(ctx, source).sort(x, grid=3, block=128)
    np.testing.assert_array_equal(x, want)


def test_complex_parameters_take_complex_arrays_and_numbers(ctx):
    source = """#include <cuda/std/complex>
    #include <thrust/complex.h>
    __global__ void k(thrust::complex<float> *a, cuda::std::complex<double> *b,
                      thrust::complex<float> by) {
        a[threadIdx.x] = exp(a[threadIdx.x]) * by; b[threadIdx.x] = sqrt(b[threadIdx.x]); }"""
    z = np.array([1 + 2j, -3j, -4 + 0.5j])
    a, b = z.astype("c8"), z.copy()
    cuda(ctx, source).k(a, b, 2 - 1j, grid=1, block=3)
    np.testing.assert_allclose(a, np.exp(z) * (2 - 1j), 1e-5)
    np.testing.assert_allclose(b, np.sqrt(z), 1e-14)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize(
    ("name", "kind"),
    [("bfloat16", "bfloat16"), ("float8_e4m3fn", "fp8_e4m3"), ("float8_e5m2", "fp8_e5m2")],
)
def test_small_floats_from_pytorch(ctx, name, kind, device):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    source = """#include <cuda_bf16.h>
    #include <cuda_fp8.h>
    __global__ void scale(T *x, T by) { x[threadIdx.x] = T(float(x[threadIdx.x]) * float(by)); }"""
    kernel = cuda(ctx, source, options=f"-DT=__nv_{kind}").scale
    x = torch.linspace(-9, 9, 64).to(getattr(torch, name)).to(device)
    want = (x.float() * 1.5).to(x.dtype).float()
    kernel(x, 1.5, grid=1, block=64)
    assert torch.equal(x.float(), want)
    assert torch.equal(torch.from_dlpack(ctx.buffer(x)).float().cpu(), want.cpu())
    with pytest.raises(yoke.ArgumentError, match="got float16"):
        kernel(x.to(torch.float16), 1.5, grid=1, block=64)


def test_structs_atomics_and_null_pointers(ctx):
    source = """#include <cuda/atomic>
    struct Body { char tag; float3 at; double mass; };
    __global__ void k(Body *b, Body add, cuda::atomic<int> *n, const float *bias) {
        b->mass += add.mass + b->at.z + (bias ? *bias : 100); n->fetch_add(add.tag); }"""
    program = cuda(ctx, source)
    bodies, n = np.zeros(1, program.dtype("Body")), np.zeros(1, "i4")
    bodies["at"] = 1, 2, 3
    add = {"tag": 7, "at": (0, 0, 0), "mass": 0.5}
    program.k(bodies, add, n, None, grid=1, block=1)
    assert (bodies["mass"][0], n[0]) == (103.5, 7)
    with pytest.raises(yoke.ArgumentError, match="got float32"):
        program.k(bodies, add, np.zeros(1, "f4"), None, grid=1, block=1)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("cuda", "__global__ void k(int *x) { int unused; *x = 1 / 0; }"),
        ("opencl", "kernel void k(global int *x) { *x = 1 / 0; }"),
    ],
)
def test_a_build_is_silent_and_leaves_the_signal_handlers(language, source):
    body = f"""
    import ctypes, time
    def handlers():
        actions = [ctypes.create_string_buffer(256) for _ in range(31)]
        for number, action in enumerate(actions, 1):
            ctypes.CDLL(None).sigaction(number, None, action)
        return [action.raw[:8] for action in actions]
    before = handlers()
    built = ctx.program({source!r} + f"// {{time.time()}}", language={language!r})
    print("division by zero" in built.build_log(), handlers() == before)
    """
    assert output_of(script(body)) == "True True\n"
