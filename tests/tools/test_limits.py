"""Each figure of docs/limits.md is taken, and one more is refused."""

import ctypes
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

SOURCE, BUILD = Path(os.environ["TOP_SRCDIR"]), Path(os.environ["TOP_BUILDDIR"])
YOKE = ctypes.CDLL(str(BUILD / ".libs/libyoke.so"))
YOKE.yoke_last_error.restype = YOKE.yoke_status_name.restype = ctypes.c_char_p


def row(start):
    """Gives a row's figure, and the rest of the row."""
    page = (SOURCE / "docs/limits.md").read_text()
    ((number, unit, rest),) = re.findall(rf"^\| {start}[^|]*\| ([\d,]+) ?(\w*)(.*)", page, re.M)
    return int(number.replace(",", "")) * {"KiB": 2**10, "MiB": 2**20}.get(unit, 1), rest


def outcome(options, source=None):
    """Opens a context, gets the kernel f if there is a source, and gives the status."""
    context, program, kernel = (ctypes.c_void_p() for _ in range(3))
    status = YOKE.yoke_context_open(options.encode(), ctypes.byref(context))
    if source and not status:
        status = YOKE.yoke_program_load(context, source.encode(), None, ctypes.byref(program))
        status = status or YOKE.yoke_program_kernel(program, b"f", ctypes.byref(kernel))
    print(YOKE.yoke_last_error().decode()[:300])
    YOKE.yoke_context_close(context)
    return YOKE.yoke_status_name(status).decode()


def config(text):
    Path("a.conf").write_text(text)
    return outcome("config=a.conf")


def opencl(parameters, before=""):
    Path("f.cl").write_text(f"{before} kernel void f({', '.join(parameters)}) {{}}")
    return outcome("backend=opencl", "f.cl")


def glsl_includes(depth):
    for level in range(1, depth + 1):
        Path(f"{level}.h").write_text(f'#include "{level + 1}.h"\n' if level < depth else "")
    Path("f.comp").write_text(
        '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "1.h"\n'
        "layout(local_size_x = 1) in;\nvoid main() {}\n"
    )
    return outcome("backend=spirv", "f.comp")


CASES = {
    "a config file": lambda n: config("\n" * n),
    "a line": lambda n: config("profile =" + "off".rjust(n - len("profile =")) + "\n"),
    "a value": lambda n: outcome("cache_dir=" + "/" * n),
    "the option string": lambda n: outcome("profile=off".ljust(n)),
    "options in": lambda n: outcome(",".join(["profile=off"] * n)),
    "a kernel's parameters": lambda n: opencl(f"char p{i}" for i in range(n)),
    "its by-value": lambda n: opencl(["big p"], f"typedef struct {{ char bytes[{n}]; }} big;"),
    "nested `#include`s": glsl_includes,
}


@pytest.mark.parametrize("start", CASES)
def test_the_library(start):
    if CASES[start] is glsl_includes and outcome("backend=spirv") != "YOKE_OK":
        pytest.skip("there is no Vulkan device")
    limit, rest = row(start)
    assert CASES[start](limit) == "YOKE_OK"
    assert f"`{CASES[start](limit + 1)}`" in rest


def test_the_size_of_a_source():
    limit, rest = row("a source")
    for size, message in (limit, b"binary"), (limit + 1, b"is larger than"):
        with Path("f.cl").open("wb") as file:
            file.truncate(size)
        status = outcome("backend=opencl", "f.cl")
        assert message in YOKE.yoke_last_error()
    assert f"`{status}`" in rest


def test_the_length_of_a_message():
    page = (SOURCE / "docs/limits.md").read_text()
    Path("f.cl").write_text(f"#error {'long ' * 4000}\n")
    assert outcome("backend=opencl", "f.cl") == "YOKE_ERROR_BUILD"
    assert f"`...` | {len(YOKE.yoke_last_error()):,} bytes" in page
    assert YOKE.yoke_last_error().endswith(b"...")


def test_the_arguments_of_the_launch_macro():
    def compiles(count):
        Path("f.c").write_text(
            "#include <yoke/yoke.h>\n"
            f"int f(yoke_kernel *k) {{ return YOKE_LAUNCH(k, YOKE_SIZE(1){', 1' * count}); }}"
        )
        command = [*shlex.split(os.environ["CC"]), f"-I{SOURCE}/include", "-fsyntax-only", "f.c"]
        return subprocess.run(command, check=False).returncode == 0

    limit, _ = row("arguments of")
    assert compiles(limit)
    assert not compiles(limit + 1)


def npy(descr="'|u1'", shape=(1,), header_bytes=0):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"
    header = header.ljust(header_bytes - 1).encode() + b"\n"
    return b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header + b"\7"


FILES = {
    "the header": lambda n: npy(header_bytes=n),
    "dimensions": lambda n: npy(shape=(1,) * n),
    "records": lambda n: npy(descr="[('a', " * n + "'|u1'" + ")]" * n),
}


@pytest.mark.parametrize("start", FILES)
def test_npy_files(tool, start):
    limit, _ = row(start)
    line = "yoke-run KERNELS copy --size 1 to=zeros:1:uint8 from=in.npy"
    Path("in.npy").write_bytes(FILES[start](limit))
    assert tool(line) == "to: uint8[1] 7\n"
    Path("in.npy").write_bytes(FILES[start](limit + 1))
    assert str(limit) in tool(line, status=1)
