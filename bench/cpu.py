"""CUDA C on the cpu backend beside OpenCL C on PoCL, the sanitizer's cost, and a cold build."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import yoke
from harness import Floats, Way, context, measure, report

HERE = Path(__file__).parent
ROUNDS, LAUNCHES = 7, 5
SIDE, PRODUCT_SIDE = 4096, 512
ITEMS = SIDE * SIDE
SAMPLE = slice(5 * SIDE + 1, 6 * SIDE - 1)  # of each result, to be checked


def repeated(launch: Callable[[], object], ctx: yoke.Context, out: yoke.Buffer, want: Any) -> Way:
    def prepare() -> None:
        out.fill(0)
        ctx.finish()

    def run() -> None:
        for _ in range(LAUNCHES):
            launch()
        ctx.finish()

    return Way(run, lambda _: np.allclose(out[SAMPLE], want, rtol=1e-3), prepare)


def ways_on(ctx: yoke.Context, source: str, p: Floats, q: Floats) -> dict[str, Way]:
    """Return a way for each kernel. Every launch gets buffers of just the size that it uses."""
    program, n = ctx.load(HERE / source), PRODUCT_SIDE
    out, x, y = ctx.zeros(ITEMS, "float32"), ctx.buffer(p), ctx.buffer(q)
    c, a, b = ctx.zeros(n * n, "float32"), ctx.buffer(p[: n * n]), ctx.buffer(q[: n * n])
    around = sum(p[SAMPLE.start + by : SAMPLE.stop + by] for by in (-1, 1, -SIDE, SIDE))
    product = (p[: n * n].reshape(n, n) @ q[: n * n].reshape(n, n)).ravel()
    jobs: list[tuple[str, yoke.Buffer, tuple[object, ...], Any, Any, Any]] = [
        ("triad", out, (x, y, 3), ITEMS, 256, p[SAMPLE] + 3 * q[SAMPLE]),
        ("stencil", out, (x, SIDE, SIDE), (SIDE, SIDE), (32, 8), 0.2 * (p[SAMPLE] + around)),
        ("product", c, (a, b, n), (n, n), (16, 16), product[SAMPLE]),
    ]
    return {
        name: repeated(partial(program[name], to, *args, size=size, group=group), ctx, to, want)
        for name, to, args, size, group, want in jobs
    }


def cold_build(ctx: yoke.Context, source: str) -> float:
    """Return the seconds to build a text that no cache has seen."""
    text = (HERE / source).read_text() + f"\ntypedef int unseen_{time.time_ns()};\n"
    start = time.perf_counter()
    ctx.program(text, language="cuda" if source.endswith(".cu") else "opencl")
    return time.perf_counter() - start


def main() -> None:
    cpu, pocl = context("cpu"), context("opencl", device="cpu")
    mock, sanitized = context("mock"), context("mock", mock={"sanitize": True})
    if not (cpu and pocl and mock and sanitized):
        return
    p, q = np.random.default_rng(1).random((2, ITEMS), np.float32) + np.float32(1)
    ours, theirs = ways_on(cpu, "kernels.cu", p, q), ways_on(pocl, "kernels.cl", p, q)
    for name in ours:
        ways = {"yoke CUDA C": ours[name], "OpenCL C": theirs[name]}
        report(name, measure(ways, ROUNDS), per=LAUNCHES)
    plain, checked = ways_on(mock, "kernels.cu", p, q), ways_on(sanitized, "kernels.cu", p, q)
    for name in ours:
        ways = {"yoke sanitize": checked[name], "mock": plain[name], "cpu": ours[name]}
        report(name, measure(ways, 1), per=LAUNCHES)
    for label, ctx in (("cpu", cpu), ("sanitize", sanitized)):
        seconds = min(cold_build(ctx, "kernels.cu") for _ in range(3))
        print(f"a cold build of kernels.cu, {label}: {seconds * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
