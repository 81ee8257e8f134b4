"""Tests a kernel with pytest, on whichever backend the environment names; see docs/testing.md."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import yoke

HERE = Path(__file__).parent


@pytest.fixture
def ctx() -> Iterator[yoke.Context]:
    with yoke.Context() as context:
        yield context
        context.finish()  # a kernel that failed unseen fails its own test


def test_difference(ctx: yoke.Context) -> None:
    x, y = np.arange(1000, dtype="float32") ** 2, np.zeros(1000, "float32")
    ctx.load(HERE / "difference.cu").difference(y, x, x.size, size=x.size)
    np.testing.assert_array_equal(y[:-1], np.diff(x))
