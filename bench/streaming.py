"""8 GiB through 1 GiB of GPU memory: Kernel.stream beside the plain chunk loop in CuPy."""

from itertools import count
from typing import Any

import numpy as np

import yoke
from harness import Way, context, is_ramp, measure, peer, ramp, report

COUNT, CHUNK, BLOCK, ROUNDS = 1 << 31, 1 << 26, 256, 3
SOURCE = """extern "C" __global__ void increase(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += 1;
}"""


def compare(ctx: yoke.Context, cp: Any) -> None:
    x, runs = ramp(COUNT), count(1)
    increase = ctx.program(SOURCE, language="cuda").increase

    def right(_: object) -> bool:
        return is_ramp(x, plus=next(runs))

    ways = {"yoke": Way(lambda: increase.stream(x, yoke.CHUNK_SIZE, size=COUNT), right)}
    if cp:
        kernel = cp.RawKernel(SOURCE, "increase")

        def chunk_loop() -> None:
            for start in range(0, COUNT, CHUNK):
                part = x[start : start + CHUNK]
                on_device = cp.asarray(part)
                kernel((CHUNK // BLOCK,), (BLOCK,), (on_device, np.int32(CHUNK)))
                on_device.get(out=part)

        ways["CuPy"] = Way(chunk_loop, right)
    report("stream 8 GiB in and out through 1 GiB", measure(ways, ROUNDS), nbytes=2 * x.nbytes)


if __name__ == "__main__" and (gpu := context("cuda", memory_limit="1G")):
    compare(gpu, peer("cupy"))
