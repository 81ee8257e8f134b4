"""Loops as people write them, beside CuPy: a time step that changes, a number read back, plain
arrays, temporaries, views, other libraries' tensors, and a column of a grid."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import yoke
from harness import Way, context, measure, peer, report

N, STEPS, ROUNDS, SIDE = 4096, 2000, 7, 4096
SOURCE = """
extern "C" __global__ void step(float *v, const float *u, int n, float t) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = (i > 0 ? u[i - 1] : 0) * 0.5f + t;
}
extern "C" __global__ void negate(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= -1; }
"""
Step = Callable[[Any, Any, int, float], object]
Loop = Callable[[], Any]


def pair(zeros: Callable[[int, str], Any]) -> tuple[Any, Any]:
    return zeros(N, "float32"), zeros(N, "float32")


def stepping(step: Step, u: Any, v: Any) -> Any:
    for t in range(STEPS):
        step(v, u, N, t)
        u, v = v, u
    return u


def converging(step: Step, u: Any, v: Any) -> Any:
    for t in range(STEPS):
        step(v, u, N, t)
        step(u, v, N, t)
        float(u[7])
    return u


def with_temporaries(step: Step, u: Any, zeros: Callable[[int, str], Any]) -> Any:
    for t in range(STEPS):
        step(v := zeros(N, "float32"), u, N, t)
    return v


def sliding(step: Step, u: Any, v: Any, window: Callable[[Any, int], Any]) -> Any:
    for t in range(STEPS):
        step(window(v, t % 64), window(u, t % 64), 1024, t)
    return v


def main(ctx: yoke.Context, cp: Any, torch: Any) -> None:
    prog, kernel = ctx.program(SOURCE, language="cuda"), cp.RawKernel(SOURCE, "step")
    launch = prog.step

    def mine(v: Any, u: Any, n: int, t: float) -> None:
        launch(v, u, n, t, size=n)

    def theirs(v: Any, u: Any, n: int, t: float) -> None:
        kernel((n // 256,), (256,), (v, u, np.int32(n), np.float32(t)))

    def on(stream: Any) -> Step:
        queue = ctx.queue(native=stream)
        return lambda v, u, n, t: launch(v, u, n, t, size=n, queue=queue)

    def compare(job: str, yokes: Loop, cupys: Loop, per: int = STEPS) -> None:
        def waited(loop: Loop) -> Any:
            result = loop()
            ctx.finish()
            cp.cuda.Device().synchronize()
            return result

        def values(result: Any) -> Any:
            return result.numpy() if isinstance(result, yoke.Buffer) else result.tolist()

        def right(result: Any) -> bool:
            return bool(np.allclose(values(result), expected))

        expected = values(waited(cupys))
        ways = {
            "yoke": Way(lambda: waited(yokes), right),
            "CuPy": Way(lambda: waited(cupys), right),
        }
        report(job, measure(ways, ROUNDS), per=per)

    def in_a_bracket() -> Any:
        with ctx.compute():
            return stepping(mine, *pair(ctx.zeros))

    def cupy_steps() -> Any:
        return stepping(theirs, *pair(cp.zeros))

    def through_the_device(v: Any, u: Any, n: int, t: float) -> None:
        theirs(copy := cp.asarray(v), cp.asarray(u), n, t)
        copy.get(out=v)

    compare("a time loop whose t changes, in a bracket", in_a_bracket, cupy_steps)
    compare(
        "two launches, then one number read back",
        lambda: converging(mine, *pair(ctx.zeros)),
        lambda: converging(theirs, *pair(cp.zeros)),
    )
    compare(
        "a call on plain 16 KiB arrays",
        lambda: stepping(mine, *pair(np.zeros)),
        lambda: stepping(through_the_device, *pair(np.zeros)),
    )
    compare(
        "a temporary per step",
        lambda: with_temporaries(mine, ctx.zeros(N, "float32"), ctx.zeros),
        lambda: with_temporaries(theirs, cp.zeros(N, "float32"), cp.zeros),
    )
    compare(
        "sliding views",
        lambda: sliding(mine, *pair(ctx.zeros), window=lambda x, at: x.view(at, 1024)),
        lambda: sliding(theirs, *pair(cp.zeros), window=lambda x, at: x[at : at + 1024]),
    )
    libraries = {"CuPy": (cp.zeros, cp.cuda.get_current_stream())}
    if torch:
        libraries["PyTorch"] = (
            lambda n, _: torch.zeros(n, device="cuda"),
            torch.cuda.current_stream(),
        )
    for name, (zeros, stream) in libraries.items():
        for how, step in (("waited for", mine), ("on its stream", on(stream))):
            compare(f"{name}'s tensors, {how}", partial(stepping, step, *pair(zeros)), cupy_steps)

    grid, cupy_grid = ctx.buffer(np.ones((SIDE, SIDE), "f4")), cp.ones((SIDE, SIDE), "f4")

    def column() -> Any:
        for _ in range(10):
            prog.negate(grid, size=SIDE * SIDE)
            found = grid[:, 5]
        return found

    def cupy_column() -> Any:
        for _ in range(10):
            found = cp.negative(cupy_grid, out=cupy_grid)[:, 5].get()
        return found

    compare(f"a step, then one column of {SIDE} x {SIDE} read", column, cupy_column, 10)


if __name__ == "__main__" and (gpu := context("cuda")) and (cupy := peer("cupy")):
    main(gpu, cupy, peer("torch"))
