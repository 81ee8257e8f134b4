"""Random kernels give the same bytes as on PoCL. SEEDS=first-last chooses them."""

import os

import numpy as np
import pytest
from generator import GROUP, MAX_EXCHANGES, SLICE, kernel

import yoke

FIRST, LAST = map(int, os.environ.get("SEEDS", "0-2").split("-"))
ITEMS = 6 * GROUP


def results(program, seed, runs):
    start = np.random.default_rng(seed).integers(0, 2**32, (ITEMS * SLICE // 16, 4), "u4")
    told = np.zeros(MAX_EXCHANGES * ITEMS, "u4")
    for _ in range(runs):
        out, memory, lent = np.zeros((ITEMS, 4), "u4"), start.copy(), yoke.local(GROUP * SLICE)
        program["k"](out, memory, lent, seed, told, told.copy(), size=ITEMS, group=GROUP)
    return np.concatenate([out, memory])


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_random_kernel(ctx, pocl, seed):
    source = kernel(seed)
    got = results(ctx.program(source, options="-w"), seed, 1)
    replay = pocl.program(source, options="-w -DREPLAY")
    np.testing.assert_array_equal(got, results(replay, seed, MAX_EXCHANGES + 1))
