"""The examples of yoke.array, against answers worked out another way."""

import math
import statistics

import numpy as np
import pytest

from conftest import run_example


def test_the_conjugate_gradients_example():
    line = 2 * np.eye(64) - np.eye(64, k=1) - np.eye(64, k=-1)
    values, vectors = np.linalg.eigh(line)
    u = (
        vectors
        @ (vectors.T @ np.ones((64, 64)) @ vectors / np.add.outer(values, values))
        @ vectors.T
    )
    centre = run_example("conjugate_gradients.py").split()[-1]
    assert float(centre) == pytest.approx(u[32, 32], rel=1e-4)


def test_the_kmeans_example():
    centres = np.array(run_example("kmeans.py").split(), float)
    assert centres == pytest.approx([0, 0, 6, 1, 2, 7], abs=0.03)


def test_the_monte_carlo_example():
    d = (math.log(100 / 105) + 0.05 + 0.2**2 / 2) / 0.2
    cdf = statistics.NormalDist().cdf
    black_scholes = 100 * cdf(d) - 105 * math.exp(-0.05) * cdf(d - 0.2)
    _, price, _, error, *_ = run_example("monte_carlo.py").split()
    assert float(price) == pytest.approx(black_scholes, abs=4 * float(error))
