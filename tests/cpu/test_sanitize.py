"""`[mock] sanitize` finds each seeded bug at its line, and passes what is right."""

import contextlib
import re
import shutil
from dataclasses import dataclass

import numpy as np
import pytest

import yoke
from conftest import HERE, SETTINGS

NO_OCLGRIND = pytest.mark.skipif(not shutil.which("oclgrind"), reason="oclgrind is not installed")
LANGUAGES = ["cuda", pytest.param("opencl", marks=NO_OCLGRIND)]


@dataclass
class Bug:
    file: str
    kernel: str = ""
    words: str = ""
    line: int = 0
    other: int = 0


def read_bugs(file):
    """A kernel's marks are in its own body, or in a function just before it."""
    bugs = [Bug(file)]
    for number, line in enumerate((HERE / file).read_text().splitlines(), 1):
        bug = bugs[-1]
        if name := re.match(r"(?:KERNEL\(|kernel void )(\w+)", line):
            bug.kernel = name[1]
        elif line.endswith("; // OTHER"):
            bug.other = number
        elif "; // " in line:
            bug.line, bug.words = number, line.split("; // ")[1]
        elif line == "}" and bug.kernel:
            bugs.append(Bug(file))
    marks = [NO_OCLGRIND] * file.endswith(".cl")
    return [pytest.param(bug, id=f"{file}-{bug.kernel}", marks=marks) for bug in bugs[:-1]]


def sanitizing(**mock):
    cpu = {**SETTINGS.get("cpu", {}), "threads": 4}
    return yoke.Context(backend="mock", mock={"sanitize": True, **mock}, cpu=cpu)


@pytest.fixture(scope="module")
def ctx():
    with sanitizing() as context:
        yield context


@pytest.fixture(scope="module")
def programs(ctx):
    return {file: ctx.load(HERE / file, defer=True) for file in ("bugs.cu", "bugs.cl")}


@pytest.fixture(autouse=True)
def no_failure_is_left(ctx):
    """`finish` reports a queue's last failure once more."""
    yield
    with contextlib.suppress(yoke.DeviceError):
        ctx.finish()


def fault_of(kernel, *args, **launch):
    with pytest.raises(yoke.DeviceError) as caught:
        kernel(*args, **launch)
    return str(caught.value)


@pytest.mark.parametrize("bug", read_bugs("bugs.cu") + read_bugs("bugs.cl"))
def test_a_seeded_bug_is_found_at_its_line(programs, bug):
    kernel = programs[bug.file][bug.kernel]
    args = [np.zeros(64, "i4"), np.zeros(64, "i4"), None, yoke.local(128)]
    shared = {"shared": 128} if bug.file.endswith(".cu") else {}
    message = fault_of(kernel, *args[: len(kernel.parameters)], size=64, group=32, **shared)
    lines = [int(line) for line in re.findall(rf"{bug.file}:(\d+)", message)]
    assert f"{bug.kernel}: {bug.file}:" in message
    if bug.words.startswith("RACE"):
        assert re.search(rf"thread \(\d+\) .* {bug.words[5:]}\[\d+\], which .*: a race", message)
        assert sorted(lines) == sorted([bug.line, bug.other or bug.line])
    else:
        assert bug.words in message
        assert lines == [bug.line] + [bug.other] * (bug.other > 0)


SOURCES = {
    "cuda": "#define KERNEL __global__\n#define GLOBAL\n#define ADD atomicAdd\n"
    "#define X int(blockIdx.x * blockDim.x + threadIdx.x)\n"
    "#define Y int(blockIdx.y * blockDim.y + threadIdx.y)\n",
    "opencl": "#define KERNEL kernel\n#define GLOBAL global\n#define ADD atomic_add\n"
    "#define X (int)get_global_id(0)\n#define Y (int)get_global_id(1)\n",
}
KERNELS = """
KERNEL void shift(GLOBAL int *to, GLOBAL const int *from, int by) { to[X] = from[X + by]; }
KERNEL void rows(GLOBAL int *v, GLOBAL const int *u, int w) { v[Y * w + X] = u[Y * w + X + 1]; }
KERNEL void harmless(GLOBAL int *x, GLOBAL char *bytes) { x[0] = 7; ADD(&x[1], 1); bytes[X] = X; }
KERNEL void one_race(GLOBAL int *x, int other) { if (X == 1 || X == other) x[0] = X; }
"""


@pytest.fixture(scope="module", params=LANGUAGES)
def prog(ctx, request):
    return ctx.program(SOURCES[request.param] + KERNELS, language=request.param)


def test_a_view_ends_where_it_ends_and_the_context_goes_on(ctx, prog):
    whole, out = ctx.buffer(np.arange(96, dtype="i4")), np.zeros(32, "i4")
    message = fault_of(prog.shift, out, whole.view(32, 32), 1, size=32)
    assert "shift: <source>:7: thread (31) read from[32], past its 32 elements" in message
    prog.shift(out, whole.view(32, 33), 1, size=32)
    assert out.tolist() == list(range(33, 65))


def test_a_race_between_two_arguments_over_one_buffer(ctx, prog):
    whole = ctx.buffer(np.arange(64, dtype="i4"))
    prog.shift(whole, whole, 0, size=64)
    ctx.finish()
    prog.shift(whole.view(16, 32), whole, 0, size=32)
    assert "a race" in fault_of(ctx.finish)


def test_a_large_launch_names_its_first_faulty_thread(prog):
    u = np.zeros((160, 128), "i4")
    message = fault_of(prog.rows, u.copy(), u, 128, size=(128, 160), group=(16, 16))
    assert "thread (127, 159) read u[20480], past its 20480 elements" in message
    message = fault_of(prog.one_race, u, 20_000, size=20_480, group=256)
    assert sorted(re.findall(r"thread \((\d+)\)", message)) == ["1", "20000"]


@pytest.mark.parametrize("size", [64, 20_480])
def test_atomics_equal_writes_and_neighbouring_bytes_are_no_races(prog, size):
    x, each = np.zeros(2, "i4"), np.zeros(size, "i1")
    prog.harmless(x, each, size=size, group=32)
    assert x.tolist() == [7, size]
    assert (each == np.arange(size).astype("i1")).all()


def test_a_large_launch_prints_and_counts_once(ctx, capfd):
    source = """__device__ int calls;
    __global__ void k() { if (!threadIdx.x && atomicAdd(&calls, 1) == 50) printf("once\\n"); }"""
    prog = ctx.program(source, language="cuda")
    prog.k(grid=100, block=256)
    assert prog.global_buffer("calls", "i4")[0] == 100
    assert capfd.readouterr().out == "once\n"


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_fault_in_a_header_names_the_header(ctx, language, tmp_path):
    folder = tmp_path / "my headers"
    folder.mkdir()
    (folder / "poke.h").write_text("\n\nKERNEL void poke(GLOBAL int *x) { x[FAR] = 1; }\n")
    options = ["-DFAR=(4 + 5)", f"-I{folder}"]
    source = SOURCES[language] + '#include "poke.h"\n'
    prog = ctx.program(source, language=language, options=" ".join(f'"{o}"' for o in options))
    assert "poke.h:3: thread (0) wrote x[9]" in fault_of(prog.poke, np.zeros(4, "i4"), size=1)


def test_the_cache_keeps_sanitized_and_plain_code_apart():
    source = "__global__ void k(int *x, const int *y) { *x = y[threadIdx.x + 1] * 0 + 1 + y[1]; }"
    with yoke.Context(backend="mock") as plain, sanitizing() as checked:
        x = np.zeros(1, "i4")
        plain.program(source, language="cuda").k(x, np.zeros(1, "i4"), grid=1, block=1)
        kernel = checked.program(source, language="cuda").k
        assert "read y[1]" in fault_of(kernel, x, np.zeros(1, "i4"), grid=1, block=1)


def test_without_oclgrind_it_says_what_to_install():
    with (
        sanitizing(oclgrind="/absent/oclgrind") as ctx,
        pytest.raises(yoke.Error, match="install the package oclgrind"),
    ):
        ctx.program("kernel void k() {}")
