"""Every kernel of the examples runs clean under the sanitizer, at a size that Oclgrind can take."""

import re
import shutil

import numpy as np
import pytest

import yoke
from conftest import HERE

EXAMPLES = HERE.parents[1] / "examples"
W, H = 20, 12
PLATE = {"size": (W, H)}


def floats(*shape):
    return np.random.default_rng(1).random(shape, "f4") + 1


def launches(prog, file):
    """The arguments of each kernel in the file, and its launch."""
    square = [floats(128, 128) for _ in range(3)]
    small = [floats(64, 64) for _ in range(3)]
    cells = np.random.default_rng(2).integers(0, 2, (H, W), "u1")
    bodies = [floats(128, 4), floats(128, 4)]
    if file == "black_scholes.cl":
        options = floats(50, prog.dtype("option").itemsize // 4).view(prog.dtype("option"))
        return {"price": ([floats(50), options, 0.02, 0.3], {"size": 50})}
    return {
        "laplacian": ([floats(H, W), floats(H, W), W, H], PLATE),
        "heat": ([floats(H, W), floats(H, W), W, H, 0.2], PLATE),
        "heat_rows": ([floats(H + 2, W), floats(H + 2, W), W, H + 2, 0.2], PLATE),
        "life": ([cells, cells.copy()], PLATE),
        "mandelbrot": ([floats(H, W), np.array([-2, -1], "f4"), 0.1, 20], PLATE),
        "naive": ([floats(W, W), floats(W, W), floats(W, W), W], {"size": (W, W)}),
        "tiled": ([*small, 64], {"size": (64, 64)}),
        "register_tiled": ([*square, 128], {"size": (16, 16)}),
        "accelerate": ([*bodies, yoke.local(16 * 64), 0.01], {"size": 128, "group": 64}),
        "move": ([*bodies, 0.01], {"size": 128}),
        "rotate_and_blur": ([floats(H, W, 4), floats(H, W, 4), yoke.sampler(), 0.5, 1], PLATE),
        "difference": ([floats(100), floats(100), 100], {"size": 100}),
    }


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="oclgrind is not installed")
@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.c[lu]")), ids=lambda path: path.name)
def test_an_example_runs_clean(ctx, path):
    prog = ctx.load(path)
    table = launches(prog, path.name)
    for name in prog:
        args, launch = table[name]
        before = [each.copy() for each in args if isinstance(each, np.ndarray)]
        prog[name](*args, **launch)
        after = [each for each in args if isinstance(each, np.ndarray)]
        assert not all(map(np.array_equal, before, after)), f"{name} wrote nothing"


def test_the_bug_that_the_page_on_testing_shows(ctx):
    kernel = ctx.load(EXAMPLES / "testing/difference.cu", options="-DMARGIN=0").difference
    page = (EXAMPLES.parent / "docs/testing.md").read_text()
    with pytest.raises(yoke.DeviceError, match=re.escape(re.search("difference: .*", page)[0])):
        kernel(floats(1000), floats(1000), 1000, size=1000)
