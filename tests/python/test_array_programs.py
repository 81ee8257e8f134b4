"""Random programs that mix lazy expressions with everything that writes their inputs.

Each runs on Arrays and on NumPy's arrays, which compute every line at once, and must agree.
"""

import os
import random

import numpy as np
import pytest

import yoke.array as xp

FIRST_SEED = int(os.environ.get("FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", "1")))
SIDE = 6
SOURCE = """
kernel void step(global int *y, global const int *x, int a) {
    y[get_global_id(0)] = (y[get_global_id(0)] + a * x[get_global_id(0)]) % 1000;
}"""


class Twins:
    """Square matrices, each as a NumPy array and as an Array. Some are views of others."""

    def __init__(self, seed, kernel):
        self.rng, self.kernel = random.Random(seed), kernel
        hosts = np.random.default_rng(seed).integers(0, 99, (3, SIDE, SIDE), "i4")
        self.bases = [(host.copy(), xp.asarray(host)) for host in hosts]
        self.results = []

    def any(self):
        return self.rng.choice(self.bases + self.results)

    def keep(self, pair):
        self.results = [*self.results[-4:], pair]

    def expression(self):
        function = self.rng.choice([lambda a, b: (a + b) % 1000, lambda a, b: (a * 3 + b.T) % 1000])
        self.keep(tuple(map(function, self.any(), self.any())))

    def view(self):
        self.keep(tuple(map(self.rng.choice([lambda a: a.T, lambda a: a[::-1]]), self.any())))

    def copy(self):
        self.keep(tuple(a.copy() for a in self.any()))

    def update(self):
        for a, b in zip(self.any(), self.any(), strict=True):
            a ^= b

    def overlapping_assignment(self):
        for a, b in zip(self.any(), self.any(), strict=True):
            a[1:] = a[:-1] ^ b[1:]

    def masked_assignment(self):
        for a in self.any():
            a[a > 500] = 7

    def launch(self):
        (y, mine), (x, other) = self.any(), self.any()
        y[...] = (y + 2 * x) % 1000
        self.kernel(mine, other + 0, 2, size=SIDE * SIDE)

    def write_through_the_buffer(self):
        host, mine = self.rng.choice(self.bases)
        value, way = self.rng.randint(0, 99), self.rng.randint(0, 3)
        if way == 0:
            host[:, 2] = mine.buffer[:, 2] = value
        elif way == 1:
            host.fill(value)
            mine.buffer.fill(value)
        elif way == 2:
            with mine.buffer.map() as mapped:
                host[1] = mapped[1] = value
        else:
            source, other = self.rng.choice(self.bases)
            host[...] = source
            mine.buffer.copy_from(other.buffer)

    def check(self):
        host, mine = self.any()
        np.testing.assert_array_equal(np.asarray(mine), host)


STEPS = "expression expression view copy update overlapping_assignment masked_assignment launch"


@pytest.mark.parametrize("seed", SEEDS)
def test_results_are_as_if_each_line_ran_at_once(default, seed):
    twins = Twins(seed, default.program(SOURCE).step)
    for _ in range(14):
        getattr(twins, twins.rng.choice([*STEPS.split(), "write_through_the_buffer", "check"]))()
    for host, mine in twins.bases + twins.results:
        np.testing.assert_array_equal(np.asarray(mine), host)
