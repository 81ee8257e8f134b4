"""A kernel in Dask's map_blocks. It travels to each worker as source, and is built there once."""

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from numpy.typing import NDArray

import yoke

SOURCE = """
kernel void collatz(global uint *n) {
    uint steps = 0;
    for (ulong x = n[get_global_id(0)]; x > 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    n[get_global_id(0)] = steps;
}
"""


def count_steps(block: NDArray[np.uint32], kernel: yoke.Kernel) -> NDArray[np.uint32]:
    steps = block.copy()  # a task must not change its input
    kernel(steps, size=steps.size)
    return steps


def main() -> None:
    collatz = yoke.Context().program(SOURCE).collatz
    starts = np.arange(1_000_000, dtype=np.uint32)
    cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        blocks = da.from_array(starts, chunks=125_000)
        steps = blocks.map_blocks(count_steps, kernel=collatz, dtype=np.uint32).compute()
    if not np.array_equal(steps, count_steps(starts, collatz)):
        raise SystemExit("the cluster's answer differs from this process's")
    print(f"the longest path below a million starts at {steps.argmax()}: {steps.max()} steps")


if __name__ == "__main__":
    main()
