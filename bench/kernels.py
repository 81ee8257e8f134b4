"""OpenCL C on the cuda backend beside CUDA C and Vulkan, and examples/matmul.cl beside cuBLAS.

kernels.py [ROWS,COLS,DEPTH,ITEM_ROWS,ITEM_COLS ...]    more tilings for register_tiled
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import yoke
from harness import Floats, Way, context, measure, peer, report

HERE = Path(__file__).parent
ROUNDS, LAUNCHES = 7, 20
ITEMS, PRIME_ITEMS = 1 << 26, (1 << 26) - 5
SIDE = 1 << 13  # of the stencil's square of ITEMS
SAMPLE = slice(5 * SIDE + 1, 6 * SIDE - 1)  # of each result, to be checked
TILING = ("BLOCK_ROWS", "BLOCK_COLS", "DEPTH", "ITEM_ROWS", "ITEM_COLS")
TILINGS = ["128,128,8,8,8"]


def repeated(ctx: yoke.Context, launch: Callable[[], object], out: yoke.Buffer, want: Any) -> Way:
    """`want` is the sample of `out`, which is cleared before each round."""

    def prepare() -> None:
        out.fill(0)
        ctx.finish()

    def run() -> None:
        for _ in range(LAUNCHES):
            launch()
        ctx.finish()

    return Way(run, lambda _: np.allclose(out[SAMPLE], want, rtol=1e-3, atol=1e-5), prepare)


def call_prices(spot: Floats, years: Floats) -> Any:
    normal = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)
    spread = 0.3 * np.sqrt(years)
    d = (np.log(spot / 1.5) + (0.02 + 0.3**2 / 2) * years) / spread
    return spot * normal(d) - 1.5 * np.exp(-0.02 * years) * normal(d - spread)


def product_sample(a: Floats, b: Floats, n: int) -> Any:
    rows = a[: (SAMPLE.stop // n + 1) * n].reshape(-1, n)
    return (rows @ b[: n * n].reshape(n, n)).ravel()[SAMPLE]


def jobs(
    ctx: yoke.Context, p: Floats, q: Floats
) -> list[tuple[str, tuple[Any, ...], Any, Any, Any]]:
    """Return each kernel's name, arguments, size and group, and the sample of its result."""
    out, x, y = ctx.zeros(ITEMS, "float32"), ctx.buffer(p), ctx.buffer(q)
    around = sum(p[SAMPLE.start + by : SAMPLE.stop + by] for by in (-1, 1, -SIDE, SIDE))
    triad, prices = p[SAMPLE] + 3 * q[SAMPLE], call_prices(p[SAMPLE], q[SAMPLE])
    return [
        ("triad", (out, x, y, 3), ITEMS, 256, triad),
        ("stencil", (out, x, SIDE, SIDE), (SIDE, SIDE), (32, 8), 0.2 * (p[SAMPLE] + around)),
        ("black_scholes", (out, x, y, 1.5, 0.02, 0.3), ITEMS, 256, prices),
        ("product", (out, x, y, 2048), (2048, 2048), (16, 16), product_sample(p, q, 2048)),
    ]


def ways_in(ctx: yoke.Context, file: str, p: Floats, q: Floats) -> dict[str, Way]:
    code = ctx.load(HERE / file)
    return {
        name: repeated(ctx, partial(code[name], *args, size=size, group=group), args[0], want)
        for name, args, size, group, want in jobs(ctx, p, q)
    }


def compare(ours: tuple[str, dict[str, Way]], theirs: tuple[str, dict[str, Way]]) -> None:
    for name in ours[1]:
        ways = {label: each[name] for label, each in (ours, theirs)}
        report(name, measure(ways, ROUNDS), per=LAUNCHES)


def languages(ctx: yoke.Context, p: Floats, q: Floats) -> None:
    on_cuda = ways_in(ctx, "kernels.cl", p, q)
    compare(("yoke OpenCL C", on_cuda), ("CUDA C", ways_in(ctx, "kernels.cu", p, q)))
    vulkan = context("spirv")
    if vulkan and vulkan.device.name == ctx.device.name:
        compare(("yoke on Vulkan", ways_in(vulkan, "kernels.cl", p, q)), ("on cuda", on_cuda))
    _, args, _, _, want = jobs(ctx, p, q)[0]
    triad = ctx.load(HERE / "kernels.cl")["triad"]
    ways = {
        way: repeated(ctx, partial(triad, *args, size=size), args[0], want)
        for way, size in (("yoke at a prime size", PRIME_ITEMS), ("at a round one", ITEMS))
    }
    report("triad with no group", measure(ways, ROUNDS), per=LAUNCHES)


def cublas(cupy: Any, p: Floats, q: Floats, n: int) -> Way:
    """CuPy leaves TF32 off unless CUPY_TF32 is set."""
    a, b = (cupy.asarray(each[: n * n].reshape(n, n)) for each in (p, q))
    c, want = cupy.empty_like(a), product_sample(p, q, n)

    def run() -> None:
        for _ in range(LAUNCHES):
            cupy.matmul(a, b, out=c)
        cupy.cuda.Device().synchronize()

    return Way(run, lambda _: np.allclose(c.ravel()[SAMPLE].get(), want, rtol=1e-3))


def products(ctx: yoke.Context, p: Floats, q: Floats, n: int, cupy: Any) -> None:
    c, a, b = ctx.zeros(n * n, "float32"), ctx.buffer(p[: n * n]), ctx.buffer(q[: n * n])
    want, source = product_sample(p, q, n), HERE.parent / "examples/matmul.cl"
    ways = {
        f"yoke {name}": repeated(
            ctx, partial(ctx.load(source)[name], c, a, b, n, size=(n, n)), c, want
        )
        for name in ("naive", "tiled")
    }
    for tiling in TILINGS + sys.argv[1:]:
        numbers = [int(number) for number in tiling.split(",")]
        options = " ".join(f"-D{key}={value}" for key, value in zip(TILING, numbers, strict=True))
        kernel = ctx.load(source, options=options)["register_tiled"]
        launch = partial(kernel, c, a, b, n, size=(n // numbers[4], n // numbers[3]))
        ways[f"yoke register_tiled {tiling}"] = repeated(ctx, launch, c, want)
    if cupy:
        ways["cuBLAS"] = cublas(cupy, p, q, n)
    report(f"product at {n}", measure(ways, 3), per=LAUNCHES)


def main() -> None:
    ctx = context("cuda")
    if not ctx:
        return
    p, q = np.random.default_rng(1).random((2, ITEMS), np.float32) + np.float32(1)
    languages(ctx, p, q)
    cupy = peer("cupy")
    for n in (4096, 1024):
        products(ctx, p, q, n, cupy)


if __name__ == "__main__":
    main()
