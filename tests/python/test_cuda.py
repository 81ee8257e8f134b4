"""What needs an NVIDIA GPU: CUDA C's controls, and sharing memory with CuPy and PyTorch."""

import gc

import numpy as np
import pytest

import yoke
import yoke.array as xp
from conftest import BACKEND

pytestmark = pytest.mark.skipif(BACKEND != "cuda", reason="needs YOKE_TEST_BACKEND=cuda and a GPU")

# `slowly` takes long enough that work on another stream would overtake it, were it not ordered.
SOURCE = """
__device__ int table[4] = {1, 2, 3, 4};
extern "C" __global__ void from_table(int *x) { x[threadIdx.x] = table[threadIdx.x]++; }
template <typename T> __global__ void scale(T *x, T a) { x[threadIdx.x] *= a; }
extern "C" __global__ void reverse(int *x, int n) {
    extern __shared__ int copy[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = x[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = copy[n - 1 - i];
}
extern "C" __global__ void slowly(float *x, float a) {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
    x[threadIdx.x] += a;
}
"""
BLOCK = {"grid": 1, "block": 4}


@pytest.fixture(scope="module")
def native(ctx):
    return ctx.program(SOURCE, language="cuda", name_expressions=["scale<float>", "scale<int>"])


@pytest.fixture
def cp():
    return pytest.importorskip("cupy", reason="CuPy is not installed")


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


def test_templates(native):
    x = np.ones(4, "i4")
    native["scale<int>"](x, 3, **BLOCK)
    assert x.tolist() == [3] * 4
    with pytest.raises(yoke.ArgumentError, match="int32"):
        native["scale<float>"](x, 3, **BLOCK)


def test_dynamic_shared_memory_over_48_kib(native):
    x = np.arange(15_000, dtype="i4")
    native.reverse(x, x.size, grid=1, block=256, shared=x.nbytes)
    assert x.tolist() == list(reversed(range(15_000)))


def test_a_global_is_a_buffer(native):
    table, x = native.global_buffer("table", "i4"), np.zeros(4, "i4")
    table[0] = 10
    native.from_table(x, **BLOCK)
    assert (x.tolist(), table.numpy().tolist()) == ([10, 2, 3, 4], [11, 3, 4, 5])


def test_linking(ctx):
    caller = '__device__ int seven(); extern "C" __global__ void k(int *x) { *x = seven(); }'
    x = np.zeros(1, "i4")
    ctx.program(caller, "__device__ int seven() { return 7; }", language="cuda", link=True).k(
        x, grid=1, block=1
    )
    assert x[0] == 7


def test_attributes_limits_and_occupancy(ctx, native):
    device, kernel = ctx.device, native.reverse
    assert (device.kind, device.attributes["warp_size"]) == ("gpu", 32)
    assert 0 < device.memory()[0] <= device.memory()[1]
    device.attributes["stack_bytes"] = 2048
    kernel.attributes["cache_preference"] = 1
    assert (device.attributes["stack_bytes"], kernel.attributes["cache_preference"]) == (2048, 1)
    assert kernel.attributes["registers"] > 0
    assert kernel.occupancy(32) > kernel.occupancy(32, shared=40_000) >= 1
    assert ".entry" in native.code()


def test_cupy_arrays_are_right_on_return(native, cp, counted):
    slowly = cp.RawKernel(SOURCE, "slowly")
    with cp.cuda.Stream(non_blocking=True):
        x = cp.zeros(4, "f4")
        slowly((1,), (4,), (x, np.float32(1)))
        native["scale<float>"](x, 5, **BLOCK)
        native.slowly(x, 2, **BLOCK)
        assert x.get().tolist() == [7] * 4
    assert counted("uploads", "downloads") == [0, 0]
    with pytest.raises(yoke.ArgumentError, match="contiguous"):
        native.slowly(cp.zeros(8, "f4")[::2], 1, **BLOCK)


def test_cupy_borrows_a_buffer_in_order(ctx, native, cp):
    buffer = ctx.buffer(np.ones(4, "f4"))
    native.slowly(buffer, 2, **BLOCK)
    with cp.cuda.Stream(non_blocking=True):
        x = cp.from_dlpack(buffer)
        x *= 10
        assert buffer.numpy().tolist() == [30] * 4
        assert cp.from_dlpack(buffer).data.ptr == x.data.ptr
        del buffer
        gc.collect()
        assert x.get().tolist() == [30] * 4


def test_a_buffer_over_a_cupy_array(ctx, native, cp):
    x = cp.arange(8, dtype="f4")
    shared, copy = ctx.from_dlpack(x[4:]), ctx.buffer(x)
    native.slowly(shared, 10, **BLOCK)
    assert x.get().tolist() == [0, 1, 2, 3, 14, 15, 16, 17]
    assert copy.numpy().tolist() == list(range(8))


def test_torch_both_ways(ctx, native, torch, counted):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.ones(4, device="cuda")
        native.slowly(x, 2, **BLOCK)
        assert x.tolist() == [3] * 4
        buffer = ctx.zeros((2, 2), "f4")
        native.slowly(buffer, 4, **BLOCK)
        assert torch.from_dlpack(buffer).tolist() == [[4, 4], [4, 4]]
    assert counted("downloads") == [0]
    assert torch.from_dlpack(ctx.from_dlpack(x)).data_ptr() == x.data_ptr()
    with pytest.raises(yoke.ArgumentError, match="contiguous"):
        native.slowly(torch.ones(2, 2, device="cuda").T, 1, **BLOCK)


def test_a_torch_tensor_on_the_host(native, torch):
    x = torch.ones(8)
    native["scale<float>"](x[::2], 2, **BLOCK)
    assert x.tolist() == [2, 1] * 4


class InterfaceOnly:
    """As Numba's arrays are: it has __cuda_array_interface__ and no DLPack."""

    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


def test_the_cuda_array_interface_is_taken_on_any_stream(ctx, native, cp):
    slowly = cp.RawKernel(SOURCE, "slowly")
    for stream in (cp.cuda.Stream.null, cp.cuda.Stream(non_blocking=True)):
        with stream:
            x = cp.zeros(4, "f4")
            slowly((1,), (4,), (x, np.float32(1)))
            native["scale<float>"](InterfaceOnly(x), 5, **BLOCK)
            assert x.get().tolist() == [5] * 4
    assert xp.asarray(InterfaceOnly(x[::2]), device=ctx).tolist() == [5, 5]


def test_a_launch_on_their_stream_returns_at_once(ctx, native, cp):
    with cp.cuda.Stream(non_blocking=True) as stream, ctx.queue(native=stream) as theirs:
        x = cp.ones(4, "f4")
        native.slowly(x, 2, **BLOCK, queue=theirs)
        assert not stream.done
        assert (x * 10).get().tolist() == [30] * 4


def test_torch_captures_a_launch_in_its_graph(ctx, native, torch):
    x, stream, graph = torch.ones(4, device="cuda"), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    theirs, scale = ctx.queue(native=stream), native["scale<float>"]
    scale(x, 1, **BLOCK)
    with torch.cuda.graph(graph, stream=stream):
        scale(x, 2, **BLOCK, queue=theirs)
    assert x.tolist() == [1] * 4
    for _ in range(3):
        graph.replay()
    assert x.tolist() == [8] * 4


def test_what_torch_will_not_export_is_still_refused(native, torch):
    with pytest.raises((BufferError, RuntimeError), match="gradient"):
        native.slowly(torch.ones(4, device="cuda", requires_grad=True), 1, **BLOCK)


def test_arrays_are_shared_both_ways(ctx, cp, torch):
    theirs = cp.arange(6, dtype="f4").reshape(2, 3)
    mine = xp.asarray(theirs[:, ::-1], device=ctx)
    mine[:, 0] = 50
    assert theirs.get().tolist() == [[0, 1, 50], [3, 4, 50]]
    doubled = (mine * 2).T
    for lent in (cp.from_dlpack(doubled), cp.asarray(doubled), torch.from_dlpack(doubled)):
        assert lent.tolist() == [[100, 100], [2, 8], [0, 6]]


def test_jax_arrays_are_read_and_never_written(ctx, prog, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    for device in {jax.devices()[0], jax.devices("cpu")[0]}:
        x, y = jax.device_put(np.ones(4, "f4"), device), np.zeros(4, "f4")
        prog.saxpy(y, x, 2, size=4)
        with pytest.raises(yoke.Error, match="read-only"):
            prog.add_index(x, size=4)
        assert (x.tolist(), y.tolist()) == ([1] * 4, [2] * 4)
