"""Python loops of small work on the GPU, beside CuPy: a stencil, and short-lived buffers."""

from itertools import count
from typing import Any

import numpy as np

import yoke
from harness import Floats, Way, context, measure, peer, report

CELLS, BLOCK, STEPS, ROUNDS = 4096, 256, 10_000, 9
SCRATCH, SCRATCHES = 4 << 20, 2000  # 16 MiB of floats
SOURCE = """
extern "C" __global__ void smooth(const float *u, float *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 1 + 0.5f * u[i] + 0.25f * (u[(i + n - 1) % n] + u[(i + 1) % n]);
}
extern "C" __global__ void touch(float *scratch, int *uses) {
    if (blockIdx.x == 0 && threadIdx.x == 0) scratch[0] = ++*uses;
}
"""
START = np.arange(CELLS, dtype=np.float32) % 512


def smoothed() -> Floats:
    u = START
    for _ in range(STEPS):
        u = 1 + np.float32(0.5) * u + np.float32(0.25) * (np.roll(u, 1) + np.roll(u, -1))
    return u


def stencil(ctx: yoke.Context, prog: yoke.Program, cp: Any) -> None:
    expected = smoothed()

    def right(u: Floats) -> bool:
        return np.allclose(u, expected, rtol=0, atol=0.25)  # each step adds 1

    def loop(u: yoke.Buffer, v: yoke.Buffer) -> yoke.Buffer:
        with ctx.compute():
            for _ in range(STEPS):
                prog.smooth(u, v, CELLS, size=CELLS, group=BLOCK)
                u, v = v, u
        return u

    a, b = ctx.buffer(START), ctx.buffer(START)
    ways = {"yoke": Way(lambda: loop(a, b), lambda u: right(u.numpy()), lambda: a.write(START))}
    if cp:
        kernel, c, d = cp.RawKernel(SOURCE, "smooth"), cp.asarray(START), cp.asarray(START)

        def cupy_loop(u: Any, v: Any) -> Any:
            grid, block, n = (CELLS // BLOCK,), (BLOCK,), np.int32(CELLS)
            for _ in range(STEPS):
                kernel(grid, block, (u, v, n))
                u, v = v, u
            cp.cuda.Device().synchronize()
            return u

        ways["CuPy"] = Way(lambda: cupy_loop(c, d), lambda u: right(u.get()), lambda: c.set(START))
    report("a step of a stencil loop in a compute bracket", measure(ways, ROUNDS), per=STEPS)


def scratch_buffers(ctx: yoke.Context, prog: yoke.Program, cp: Any) -> None:
    def way(run: Any, uses: Any) -> Way:
        runs = count(1)
        return Way(run, lambda _: int(uses[0]) == SCRATCHES * next(runs))

    uses = ctx.zeros(1, np.int32)

    def loop() -> None:
        for _ in range(SCRATCHES):
            prog.touch(yoke.out(ctx.zeros(SCRATCH, np.float32)), uses, size=32, group=32)
        ctx.finish()

    ways = {"yoke": way(loop, uses)}
    if cp:
        kernel, cupy_uses = cp.RawKernel(SOURCE, "touch"), cp.zeros(1, np.int32)

        def cupy_loop() -> None:
            for _ in range(SCRATCHES):
                kernel((1,), (32,), (cp.empty(SCRATCH, np.float32), cupy_uses))
            cp.cuda.Device().synchronize()

        ways["CuPy"] = way(cupy_loop, cupy_uses)
    report("create, use and free 16 MiB", measure(ways, ROUNDS), per=SCRATCHES)


if __name__ == "__main__" and (gpu := context("cuda")):
    program, cupy = gpu.program(SOURCE, language="cuda"), peer("cupy")
    stencil(gpu, program, cupy)
    scratch_buffers(gpu, program, cupy)
