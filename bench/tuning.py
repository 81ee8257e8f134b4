"""The tuner beside a full search of groups, for a transpose and for row sums.

tuning.py [BACKEND [N]]
"""

import sys
import time
from functools import partial
from itertools import product

import numpy as np

import yoke
from harness import context

SOURCE = """
kernel void transpose(global float *b, global const float *a, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    b[x * n + y] = a[y * n + x];
}
kernel void row_sums(global float *sums, global const float *a, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[get_global_id(0) * n + k];
    sums[get_global_id(0)] = sum;
}"""
LAUNCHES = 5


def seconds_of(ctx: yoke.Context, launch: partial[None], group: tuple[int, ...] | None) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        for _ in range(LAUNCHES):
            launch(group=group)
        ctx.finish()
        times.append((time.perf_counter() - start) / LAUNCHES)
    return min(times)


def compare(ctx: yoke.Context, kernel: yoke.Kernel, size: tuple[int, ...], n: int) -> None:
    a = ctx.buffer(np.random.default_rng(1).random(n * n, np.float32))
    args = ctx.zeros(int(np.prod(size)), "float32"), a, n
    launch = partial(kernel, *args, size=size)
    untuned = seconds_of(ctx, launch, None)
    start = time.perf_counter()
    best = kernel.tune(*args, size=size)
    took = time.perf_counter() - start
    tuned = seconds_of(ctx, launch, None)
    most = kernel.attributes["max_group_items"]
    lengths = [length for length in range(1, most + 1) if n % length == 0]
    groups = [
        g for g in product(lengths, repeat=len(size)) if 8 ** (len(size) - 1) <= np.prod(g) <= most
    ]
    searched, group = min((seconds_of(ctx, launch, group), group) for group in groups)
    print(
        f"{kernel.name}: untuned {untuned * 1e6:.0f} us, tuned {tuned * 1e6:.0f} us with "
        f"{best.group} after {took:.2f} s, best of {len(groups)} groups {searched * 1e6:.0f} us "
        f"with {group}: {tuned / searched:.2f} times the time"
    )


def main() -> None:
    backend = sys.argv[1] if len(sys.argv) > 1 else "cuda"
    n = int(sys.argv[2]) if len(sys.argv) > 2 else 8192
    if ctx := context(backend, cache_dir="off"):
        program = ctx.program(SOURCE)
        compare(ctx, program.transpose, (n, n), n)
        compare(ctx, program.row_sums, (n,), n)


if __name__ == "__main__":
    main()
