"""What Python's users expect: inspect.signature, lists of options, notebooks and `python -m`."""

import html
import inspect
import os
import sys

import numpy as np
import pytest

import yoke
from conftest import BACKEND, output_of


def test_a_kernel_has_a_signature(ctx, prog):
    assert str(inspect.signature(prog.saxpy)).startswith(
        "(y: 'float*', x: 'const float*', a: 'float', *, size=None, group=None"
    )
    awkward = ctx.program("kernel void k(int n, int in, int size, int size_, int cluster) {}").k
    bound = inspect.signature(awkward).bind(1, 2, 3, size_=4, cluster=5, size=6)
    assert list(bound.arguments) == ["n", "in_", "size__", "size_", "cluster", "size"]
    awkward(*bound.args, **bound.kwargs)


def test_each_option_in_a_list_is_one_word(ctx, tmp_path):
    folder = tmp_path / "it's a folder"
    folder.mkdir()
    (folder / "half.h").write_text("#define HALF 20\n")
    source = '#include "half.h"\nkernel void k(global int *x) { *x = 2 * HALF + REST; }'
    x = np.zeros(1, "i4")
    ctx.program(source, options=["-I", folder, "-DREST=1 + 1"]).k(x, size=1)
    assert x[0] == 42


def test_a_profile_shows_as_its_timeline():
    ctx = yoke.Context(backend="mock", profile=True)
    assert ctx.profile._repr_html_() is None
    ctx.device.queue.mark('"><b>start')
    frame = ctx.profile._repr_html_()
    page = frame.split('"')[1]
    assert (frame.count("<"), "start" in html.unescape(page)) == (2, True)
    ctx.profile.clear()


def test_a_cell_becomes_a_program(tmp_path):
    pytest.importorskip("IPython", reason="IPython is not installed")
    cells = [
        "import numpy as np, yoke; x = np.zeros(2, 'i4')",
        "%%yoke -DN=20\nkernel void first(global int *x) { x[0] = N; }",
        "%%yoke named --language opencl\nkernel void second(global int *x) { x[1] = 22; }",
        "first(x, size=1); named.second(x, size=1); print(x.sum(), 'second' in dir())",
        "%%yoke\n\nkernel void wrong() { nothing; }",
    ]
    run = f"""from IPython import InteractiveShell as S
for cell in {cells!r}: S.instance(colors="nocolor").run_cell(cell)"""
    env = os.environ | {"IPYTHONDIR": str(tmp_path), "YOKE_BACKEND": BACKEND}
    shown = output_of([sys.executable, "-c", run], env=env)
    assert "42 False" in shown
    assert ":3:" in shown


def test_the_package_runs_the_tools(tmp_path):
    tool = tmp_path / "yoke-run"
    tool.write_text('#!/bin/sh\necho "$2"\n')
    tool.chmod(0o755)
    command = [sys.executable, "-m", "yoke", "run", "k.cl", "two words"]
    assert output_of(command, env=os.environ | {"PATH": str(tmp_path)}) == "two words\n"
