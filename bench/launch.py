"""The cost of kernel(a, b, c, 2.0, size=n), beside the raw driver, CuPy and PyOpenCL.

Run it from the build folder, which has the C loop in bench/.libs/raw_loop.so.
"""

import ctypes as C
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import yoke
from harness import Floats, Way, context, measure, peer, report

N, LAUNCHES, ROUNDS = 32, 100_000, 7
RAW_LOOP = Path("bench/.libs/raw_loop.so")
OPENCL = """
kernel void add(global const float *a, global const float *b, global float *c, float s) {
    size_t i = get_global_id(0);
    c[i] += a[i] + s * b[i];
}"""
CUDA = f"""extern "C" __global__ void add(const float *a, const float *b, float *c, float s) {{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < {N}) c[i] += a[i] + s * b[i];
}}"""
INPUTS = (np.arange(N, dtype="f4") % 4, np.ones(N, "f4"), np.zeros(N, "f4"))


def counting(run: Callable[[], None], read: Callable[[], Floats]) -> Way:
    """Every launch adds to c, so a launch that is dropped shows."""
    runs = count(1)
    return Way(run, lambda _: np.array_equal(read(), (INPUTS[0] + 2) * LAUNCHES * next(runs)))


def with_yoke(ctx: yoke.Context, kernel: yoke.Kernel) -> Way:
    a, b, c = map(ctx.buffer, INPUTS)

    def run(n: int = N) -> None:
        for _ in range(LAUNCHES):
            kernel(a, b, c, 2.0, size=n)
        ctx.finish()

    return counting(run, c.numpy)


def with_driver(kernel: yoke.Kernel) -> Way:
    """The very function that yoke launches, on memory and a stream of its own."""
    cuda = C.CDLL("libcuda.so.1")
    loop = C.CDLL(str(RAW_LOOP.absolute())).raw_loop

    def ok(result: int) -> None:
        if result:
            raise SystemExit(f"the CUDA driver failed with error {result}")

    device = C.c_int()
    primary, stream, function = (
        C.c_void_p(),
        C.c_void_p(),
        C.c_void_p(kernel.attributes["function"]),
    )
    ok(cuda.cuDeviceGet(C.byref(device), kernel.context.device.index))
    ok(cuda.cuDevicePrimaryCtxRetain(C.byref(primary), device))
    ok(cuda.cuCtxSetCurrent(primary))
    ok(cuda.cuStreamCreate(C.byref(stream), 1))  # non-blocking, the cheapest sort
    size = C.c_size_t(4 * N)
    values: list[Any] = [C.c_uint64(), C.c_uint64(), C.c_uint64(), C.c_float(2)]
    for pointer, array in zip(values, INPUTS, strict=False):
        ok(cuda.cuMemAlloc_v2(C.byref(pointer), size))
        ok(cuda.cuMemcpyHtoD_v2(pointer, C.c_void_p(array.ctypes.data), size))
    ok(cuda.cuCtxSynchronize())

    def run() -> None:
        params = (C.c_void_p * 4)(*map(C.addressof, values))
        ok(loop(cuda.cuLaunchKernel, function, N, stream, params, LAUNCHES))
        ok(cuda.cuStreamSynchronize(stream))

    def read() -> Floats:
        result = np.empty(N, np.float32)
        ok(cuda.cuMemcpyDtoH_v2(C.c_void_p(result.ctypes.data), values[2], size))
        return result

    return counting(run, read)


def with_cupy(cp: Any) -> Way:
    kernel, stream = cp.RawKernel(CUDA, "add"), cp.cuda.Stream(non_blocking=True)
    a, b, c = map(cp.asarray, INPUTS)
    args, grid, block = (a, b, c, np.float32(2)), (1,), (N,)
    cp.cuda.Device().synchronize()

    def run() -> None:
        with stream:
            for _ in range(LAUNCHES):
                kernel(grid, block, args)
        stream.synchronize()

    return counting(run, c.get)


def with_pyopencl(cl: Any, name: str) -> dict[str, Way]:
    """Its quickest call with arguments, and its launch with the arguments left as they were set."""
    devices = [d for platform in cl.get_platforms() for d in platform.get_devices()]
    same = [device for device in devices if device.name.strip() == name]
    if not same:
        print(f"PyOpenCL does not see {name}: passed over")
        return {}
    ctx = cl.Context(same[:1])
    queue, program, size = cl.CommandQueue(ctx), cl.Program(ctx, OPENCL).build(), (N,)

    def way(preset: bool) -> Way:
        kernel = cl.Kernel(program, "add")
        kernel.set_scalar_arg_dtypes([None, None, None, np.float32])
        a, b, c = (cl.Buffer(ctx, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in INPUTS)
        kernel.set_args(a, b, c, 2.0)

        def call() -> None:
            for _ in range(LAUNCHES):
                kernel(queue, size, None, a, b, c, 2.0)
            queue.finish()

        def enqueue(launch: Any = cl.enqueue_nd_range_kernel, alive: object = (a, b)) -> None:
            for _ in range(LAUNCHES):
                launch(queue, kernel, size, None)
            queue.finish()

        def read() -> Floats:
            result = np.empty(N, np.float32)
            cl.enqueue_copy(queue, result, c)
            return result

        return counting(enqueue if preset else call, read)

    title = f"PyOpenCL {cl.VERSION_TEXT}"
    return {title: way(False), f"{title} with no arguments passed": way(True)}


def on_gpu(ctx: yoke.Context) -> None:
    program = ctx.program(CUDA, language="cuda")
    ways = {"yoke (CUDA C)": with_yoke(ctx, program.add)}
    if "opencl" in ctx.device.languages:
        ways["yoke (OpenCL C)"] = with_yoke(ctx, ctx.program(OPENCL).add)
    if RAW_LOOP.exists():
        ways["cuLaunchKernel"] = with_driver(program.add)
    else:
        print(f"{RAW_LOOP} is not built: the raw driver is passed over")
    if cp := peer("cupy"):
        ways["CuPy"] = with_cupy(cp)
    report("launch", measure(ways, ROUNDS), per=LAUNCHES)


def on_cpu(ctx: yoke.Context) -> None:
    ways = {"yoke": with_yoke(ctx, ctx.program(OPENCL).add)}
    if cl := peer("pyopencl"):
        ways |= with_pyopencl(cl, ctx.device.name)
    report("launch on the CPU", measure(ways, ROUNDS), per=LAUNCHES)


if __name__ == "__main__":
    if gpu := context("cuda"):
        on_gpu(gpu)
    if cpu := context("opencl", device="cpu"):
        on_cpu(cpu)
