"""The tests run on the mock backend, or on the one that YOKE_TEST_BACKEND names."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import yoke

BACKEND = os.environ.get("YOKE_TEST_BACKEND", "mock")
KERNELS = Path(__file__).with_name("kernels.cl")
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def ctx():
    with yoke.Context(backend=BACKEND) as context:
        yield context


@pytest.fixture(scope="session")
def prog(ctx):
    return ctx.load(KERNELS)


@pytest.fixture(scope="session")
def default():
    """Opens the default context, which yoke.array uses, on the backend under test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YOKE_BACKEND", BACKEND)
        return yoke.default_context()


@pytest.fixture
def counted(ctx):
    """Gives a function that tells how much some counters have grown since its last call."""
    last = ctx.stats

    def growth(*names):
        nonlocal last
        before, last = last, ctx.stats
        return [last[name] - before[name] for name in names]

    return growth


def script(body, backend=BACKEND):
    """Return the command for a new interpreter that has ctx and prog, and then runs `body`."""
    start = f"ctx = yoke.Context(backend={backend!r}); prog = ctx.load({str(KERNELS)!r})"
    return [sys.executable, "-c", f"import numpy as np, yoke; {start}\n{textwrap.dedent(body)}"]


def output_of(command, **options):
    """Run a command that must succeed and write nothing to stderr."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def run_example(name):
    env = os.environ | {"YOKE_BACKEND": "opencl" if BACKEND == "mock" else BACKEND}
    return subprocess.check_output(
        [sys.executable, ROOT / "examples" / name], env=env, text=True, timeout=120
    )
