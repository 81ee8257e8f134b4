"""The same array code on yoke.array and on its peer: CuPy on cuda, NumPy elsewhere.

Usage: arrays.py [BACKEND [WORD ...]] runs the jobs whose names hold one of the words. Each line
also gives the least traffic that the job needs, as a share of what a plain copy moves in that time.
"""

import statistics
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import yoke.array as xp
from harness import Way, context, measure, peer, report

Job = Callable[..., Any]
ROUNDS = 7


def jacobi(m: Any, u: Any) -> Any:
    u = u * 1
    for _ in range(20):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return u


def gradients(m: Any, diagonal: Any, b: Any) -> Any:
    x, r, p = m.zeros_like(b), b * 1, b * 1
    error = m.sum(r * r)
    for _ in range(200):
        q = diagonal * p
        alpha = error / m.sum(p * q)
        x += alpha * p
        r -= alpha * q
        error, before = m.sum(r * r), error
        p = r + error / before * p
    return x


def random(m: Any, like: Any) -> Any:
    options = {"device": like.device} if m is xp else {}
    return m.random.default_rng(1, **options).random(like.size, dtype=m.float32)


def jobs(count: int) -> dict[str, tuple[float, Job, list[Any]]]:
    """Return, by name: how many arrays of `count` floats must be moved, the job, and its inputs."""
    rng = np.random.default_rng(1)
    x, y = rng.random((2, count), np.float32)
    square = x.reshape(int(count**0.5), -1)
    half = square[: len(square) // 2, : len(square) // 2].copy()
    return {
        "copy": (2, lambda m, x: x.copy(), [x]),
        "a*x + y": (3, lambda m, x, y: 2 * x + y, [x, y]),
        "2*x + y*y - x/3": (3, lambda m, x, y: 2 * x + y * y - x / 3, [x, y]),
        "norm of x - y": (2, lambda m, x, y: m.sqrt(m.sum((x - y) ** 2)), [x, y]),
        "sum": (1, lambda m, x: m.sum(x), [x]),
        "column sums": (1, lambda m, x: m.sum(x, axis=0), [square]),
        "row sums": (1, lambda m, x: m.sum(x, axis=1), [square]),
        "cumulative sum": (2, lambda m, x: (x - 0.5).cumsum(), [np.round(x * 2) / 2]),
        "sort": (2, lambda m, x: m.sort(x), [x]),
        "x[x > 0.5]": (1.5, lambda m, x: x[x > 0.5], [x]),
        "bincount": (1, lambda m, i: m.bincount(i), [rng.integers(0, 256, count, np.int32)]),
        "random": (1, random, [x]),
        "20 Jacobi steps in slices": (42, jacobi, [square]),
        "matmul": (0, lambda m, a: a @ a, [half]),
        "200 steps of conjugate gradients": (
            0,
            gradients,
            [1 + 1e3 * rng.random(4096), rng.random(4096)],
        ),
    }


def main(backend: str = "cuda", *words: str) -> None:
    ctx = context(backend)
    other = peer("cupy") if backend == "cuda" else np
    if ctx is None or other is None:
        return
    count = 1 << 26 if ctx.device.kind == "gpu" else 1 << 24

    def on_yoke(job: Job, inputs: list[Any]) -> Any:
        xp.evaluate(result := job(xp, *inputs))
        ctx.finish()
        return result

    def on_peer(job: Job, inputs: list[Any]) -> Any:
        result = job(other, *inputs)
        if other is not np:
            other.cuda.Device().synchronize()
        return result

    def compare(name: str, job: Job, hosts: list[Any]) -> float:
        mine, theirs = [xp.asarray(h, device=ctx) for h in hosts], list(map(other.asarray, hosts))
        found, expected = np.asarray(on_yoke(job, mine)), on_peer(job, theirs)
        expected = expected if other is np else expected.get()
        if job is random:  # the generators differ
            found, expected = found.mean(), expected.mean()
        if not np.allclose(found, expected, rtol=2e-3, atol=1e-4):
            raise SystemExit(f"{name} gave a wrong result")
        ways = {
            "yoke": Way(lambda: on_yoke(job, mine), lambda result: True),
            other.__name__: Way(lambda: on_peer(job, theirs), lambda result: True),
        }
        report(name, times := measure(ways, ROUNDS))
        return statistics.median(times["yoke"])

    copy_rate = 0.0
    for name, (moved, job, hosts) in jobs(count).items():
        if name == "copy" or not words or any(word in name for word in words):
            rate = moved * count * 4 / compare(name, job, hosts)
            copy_rate = copy_rate or rate
            if moved:
                print(f"    {rate / 1e9:.0f} GB/s, {rate / copy_rate:.0%} of a copy's", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
