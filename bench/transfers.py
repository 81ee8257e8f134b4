"""Moving 1 GiB of ordinary memory to and from the GPU, beside CuPy and pinned memory."""

import os
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

import yoke
from harness import Floats, Way, context, is_ramp, measure, peer, ramp, report

COUNT, BLOCK, ROUNDS = 1 << 28, 256, 3
BYTES = 4 * COUNT
SOURCE = """extern "C" __global__ void saxpy(float *y, const float *x, float a) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i];
}"""


def upload(ctx: yoke.Context, cp: Any) -> None:
    """Each array is new and differs from the last, which a pool may still hold on the device."""
    array, back, serial = ramp(COUNT), ramp(COUNT), 0

    def renew() -> None:
        nonlocal array, serial
        array, serial = ramp(COUNT), serial + 1
        array += serial

    def with_yoke() -> yoke.Buffer:
        buffer = ctx.buffer(array)
        buffer.prefetch()
        ctx.finish()
        return buffer

    def on_device(buffer: yoke.Buffer) -> bool:
        copy = ctx.zeros(COUNT, np.float32)
        copy.copy_from(buffer)
        return is_ramp(copy.numpy(out=back), plus=serial)

    ways = {"yoke": Way(with_yoke, on_device, renew)}
    if cp:
        pinned = np.frombuffer(cp.cuda.alloc_pinned_memory(BYTES), np.float32, COUNT)

        def with_cupy(source: Floats) -> Any:
            target = cp.empty(COUNT, np.float32)
            target.set(source)
            cp.cuda.Device().synchronize()
            return target

        def asarray() -> Any:
            target = cp.asarray(array)
            cp.cuda.Device().synchronize()
            return target

        def arrived(target: Any) -> bool:
            return is_ramp(target.get(out=back), plus=serial)

        def refill() -> None:
            renew()
            pinned[...] = array

        ways["CuPy's asarray"] = Way(asarray, arrived, renew)
        ways["CuPy's set"] = Way(lambda: with_cupy(array), arrived, renew)
        ways["pinned memory"] = Way(lambda: with_cupy(pinned), arrived, refill)
    report("upload 1 GiB", measure(ways, ROUNDS), nbytes=BYTES)


def download(ctx: yoke.Context, saxpy: yoke.Kernel, cp: Any) -> None:
    used = ramp(COUNT)
    x, y = ctx.buffer(used), ctx.zeros(COUNT, np.float32)
    cupy_x = cp.asarray(used) if cp else None

    def rewrite() -> None:
        """A kernel writes y, so that no copy of it on the host is current."""
        used[::1024] = -1
        y.fill(0)
        saxpy(y, x, 1, size=COUNT, group=BLOCK)
        ctx.finish()

    def compare(job: str, out: Floats | None) -> None:
        ways = {"yoke": Way(lambda: y.numpy(out=out), is_ramp, rewrite)}
        if cupy_x is not None:
            ways["CuPy"] = Way(lambda: cupy_x.get(out=out), is_ramp, rewrite)
        report(job, measure(ways, ROUNDS), nbytes=BYTES)

    compare("download 1 GiB into a used array", used)
    compare("download 1 GiB into a new array", None)


def in_and_out(saxpy: yoke.Kernel, cp: Any) -> None:
    x, y, runs = ramp(COUNT), ramp(COUNT), count(1)

    def way(run: Callable[[], None]) -> Way:
        return Way(run, lambda _: is_ramp(y, times=1 + next(runs)))

    ways = {"yoke": way(lambda: saxpy(y, x, 1.0, size=COUNT, group=BLOCK))}
    if cp:
        kernel = cp.RawKernel(SOURCE, "saxpy")

        def with_cupy() -> None:
            device_y, device_x = cp.asarray(y), cp.asarray(x)
            kernel((COUNT // BLOCK,), (BLOCK,), (device_y, device_x, np.float32(1)))
            device_y.get(out=y)

        ways["CuPy"] = way(with_cupy)
    report("y = a*x + y on 1 GiB arrays, in and out", measure(ways, ROUNDS), nbytes=3 * BYTES)


if __name__ == "__main__" and (gpu := context("cuda")):
    print(f"# {len(os.sched_getaffinity(0))} cores for yoke's copying threads")
    kernel, cupy = gpu.program(SOURCE, language="cuda").saxpy, peer("cupy")
    upload(gpu, cupy)
    download(gpu, kernel, cupy)
    in_and_out(kernel, cupy)
