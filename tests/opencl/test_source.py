"""The opencl backend from Python: above all, what it learns of a source that the driver compiles.

Offsets and sizes are worked out from OpenCL C's rules.
"""

import ctypes
import subprocess
import sys
import textwrap
import warnings

import numpy as np
import pytest

import yoke


@pytest.fixture(scope="module")
def ctx():
    try:
        context = yoke.Context(backend="opencl")
    except yoke.Error as error:
        pytest.skip(str(error))
    with context:
        yield context


def fields(dtype):
    """Return {name: (offset, type, shape)}, with a nested struct's own fields as its type."""
    found = {}
    for name, (field, offset) in dtype.fields.items():
        base = fields(field.base) if field.base.names else field.base.str[1:]
        found[name] = (offset, base, field.shape)
    return found


def in_child(body):
    """Run code that must succeed and write nothing to stderr."""
    code = "import numpy as np, yoke\n" + textwrap.dedent(body)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_declarations_in_their_many_forms(ctx):
    prog = ctx.program("""
        typedef float pair[2];
        typedef enum { RED, BLUE } colour;
        struct later;
        typedef struct later later_t;
        struct __attribute__((packed)) tight { char c; int i; };
        struct later {
            unsigned char tag, flags[3];  /* float hidden; */
            const unsigned long long_one;
            pair corners[2];  // int hidden;
            float4 length __attribute__((aligned(64)));
            struct tight inner[2];
            struct { short x, y; };
            colour shade;
            struct { int deep[2][3]; } step;
        };
        kernel void k(global later_t *all, struct tight one) { all[1].inner[1].i = one.i; }""")
    tight = {"c": (0, "i1", ()), "i": (1, "i4", ())}
    assert fields(prog.dtype("later")) == {
        "tag": (0, "u1", ()),
        "flags": (1, "u1", (3,)),
        "long_one": (8, "u8", ()),
        "corners": (16, "f4", (2, 2)),
        "length": (64, "f4", (4,)),
        "inner": (80, tight, (2,)),
        "x": (90, "i2", ()),
        "y": (92, "i2", ()),
        "shade": (96, "i4", ()),
        "step": (100, {"deep": (0, "i4", (2, 3))}, ()),
    }
    data = np.zeros(2, prog.dtype("later_t"))
    assert data.itemsize == 128
    prog.k(data, {"c": 1, "i": 77}, size=1)
    assert data["inner"]["i"].tolist() == [[0, 0], [0, 77]]


def test_macros_conditions_and_headers_are_the_compiler_s(ctx, tmp_path):
    (tmp_path / "types.h").write_text(
        '#pragma once\r\n#include "more.h"\r\n'
        "#define PAIR(T) typedef struct { T first, \\\r\n second; } pair_##T\r\nPAIR(short);\r\n"
    )
    (tmp_path / "more.h").write_text(
        '#ifndef MORE\n#define MORE\n#include "types.h"\n'
        "#define FIELDS(X) X(REAL, mass) X(uint, step)\n#endif\n"
    )
    table = ", ".join(map(str, range(15000)))
    (tmp_path / "k.cl").write_text(f"""
        #include "types.h"
        #include "types.h"
        #ifndef __OPENCL_VERSION__
        #include <stdint.h>
        #endif
        #if 0
        This isn't code (
        #endif
        #define DECLARE(T, name) T name;
        #if COUNT > 4
        typedef struct {{ char other; }} body;
        #else
        typedef struct {{
            FIELDS(DECLARE)
        #ifdef ABSENT
            int absent;
        #endif
            pair_short links[COUNT + 1];
        }} body;
        #endif
        #undef DECLARE
        #define links "no field"
        constant short table[] = {{{table}}};
        kernel void k(global body *b
        #ifdef ABSENT
            , int absent
        #endif
        ) {{ b->mass = table[b->step]; }}""")
    prog = ctx.load(tmp_path / "k.cl", options="-DCOUNT=2 -DREAL=float")
    assert fields(prog.dtype("body")) == {
        "mass": (0, "f4", ()),
        "step": (4, "u4", ()),
        "links": (8, {"first": (0, "i2", ()), "second": (2, "i2", ())}, (3,)),
    }


def test_a_struct_whose_fields_cannot_be_found_is_checked_by_size(ctx, tmp_path):
    (tmp_path / "s.h").write_text("#define WIDE\n")
    (tmp_path / "k.cl").write_text("""
        #define HEADER "s.h"
        #include HEADER
        typedef struct { int a;
        #ifdef WIDE
            int b;
        #endif
        } s;
        kernel void k(global s *p) { p->b = 5; }""")
    kernel = ctx.load(tmp_path / "k.cl").k
    data = np.zeros(1, [("a", "i4"), ("b", "i4")])
    kernel(data, size=1)
    assert data["b"] == 5
    with pytest.raises(yoke.ArgumentError):
        kernel(np.zeros(2, [("a", "i4")]), size=1)


def test_unions_and_atomic_types(ctx):
    source = """
        typedef atomic_uint counter;
        typedef struct { atomic_int n; union { float f; char c[6]; }; int last; } cell;
        kernel void k(global atomic_int *a, global counter *b, global cell *c) {}"""
    try:
        prog = ctx.program(source, options="-cl-std=CL3.0")
    except yoke.BuildError:
        pytest.skip("the driver lacks OpenCL C 3.0's atomics")
    assert prog.k.signature == "k(int* a, uint* b, cell* c)"
    found = fields(prog.dtype("cell"))
    assert (found["n"], found["last"]) == ((0, "i4", ()), (12, "i4", ()))
    assert found["unnamed1"][0] == 4


def test_a_size_along_a_dimension_that_the_kernel_ignores_is_warned_of(ctx):
    prog = ctx.program("""
        kernel void line(global int *x) { x[get_global_id(0)] = get_global_size(1); }
        kernel void plane(global int *x) { x[get_global_id( 1 )] = 1; }
        kernel void any_axis(global int *x) { x[get_global_id(x[9])] = 0; }
        kernel void inner(global int *x) { x[get_group_id(2)] = 1; }
        kernel void outer(global int *x) { inner(x); }""")

    def warns(kernel, size):
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            kernel(np.zeros(10, "i4"), size=size)
        return bool(seen)

    assert warns(prog.line, (2, 2))
    assert not warns(prog.plane, (2, 2))
    assert not warns(prog.any_axis, (2, 2))
    assert not warns(prog.outer, (1, 1, 2))


def test_the_picked_group_fits_large_private_arrays():
    in_child("""
        ctx = yoke.Context(backend="opencl")
        if ctx.device.kind != "cpu":
            raise SystemExit
        prog = ctx.program('''
            #define ROWS (1 << SHIFT)
            enum { COLUMNS = ROWS * 2 };
            typedef struct { int n; float table[ROWS * COLUMNS]; } big;
            #define WORK(table) size_t i = get_global_id(0); \\\\
                for (int j = 0; j < n; j++) (table)[j] = j + y[i]; \\\\
                barrier(CLK_GLOBAL_MEM_FENCE); y[i] = (table)[n - 1];
            kernel void plain(global float *y, int n) { float a, t[4096]; WORK(t) }
            kernel void rows(global float *y, int n) { float t[4][ROWS * COLUMNS / 4]; WORK(*t) }
            kernel void within(global float *y, int n) { big b; WORK(b.table) }
            kernel void small(global float *y, int n) { float t[8] = {get_local_size(0)}; *y = *t; }
            ''', options="-DSHIFT=7")
        for kernel in prog.plain, prog.rows, prog.within:
            y = np.zeros(1 << 13, "f4")
            kernel(y, 4096, size=y.size)
            assert (y == 4095).all()
        prog.small(y, 0, size=y.size)
        assert y[0] >= 256""")


def test_handlers_that_are_set_during_a_build_stay(ctx):
    in_child("""
        import os, signal, threading, time
        ctx = yoke.Context(backend="opencl", cache_dir="off")
        source = f"kernel void k(global int *x) {{ *x = {time.time_ns() % 10**9}; }}"
        build = threading.Thread(target=ctx.program, args=[source])
        build.start()
        time.sleep(0.05)
        seen = []
        for number in signal.SIGALRM, signal.SIGINT, signal.SIGUSR1:
            signal.signal(number, lambda number, _: seen.append(number))
        build.join()
        for number in signal.SIGALRM, signal.SIGINT, signal.SIGUSR1:
            signal.raise_signal(number)
        assert len(seen) == 3""")


def test_warnings_go_to_the_log_alone(ctx):
    in_child("""
        import time
        ctx = yoke.Context(backend="opencl")
        prog = ctx.program(f'''
            #warning "{time.time()}"
            typedef struct {{ int a; }} s;
            kernel void k(global s *x) {{ x->a == 1; }}''')
        assert "warning" in prog.build_log() or "NVIDIA" in ctx.device.vendor""")


@pytest.mark.parametrize("name", ["back\\slash.cl", "why??.cl", "größe.cl", "tab\t.cl"])
def test_an_awkward_file_name_is_in_the_messages(ctx, tmp_path, name):
    (tmp_path / name).write_text("\nkernel void k() { missing = 1; }")
    with pytest.raises(yoke.BuildError) as caught:
        ctx.load(tmp_path / name)
    assert f"{name}:2:" in str(caught.value)


def test_python_lends_and_wraps_handles(ctx):
    opencl = ctypes.CDLL("libOpenCL.so.1")
    buffer = ctx.buffer(np.arange(6, dtype="i4"))
    with buffer.lend() as handle:
        owner = ctypes.c_void_p()
        mem_context, size = 0x1106, ctypes.c_size_t(ctypes.sizeof(owner))
        opencl.clGetMemObjectInfo(
            ctypes.c_void_p(handle), mem_context, size, ctypes.byref(owner), None
        )
        assert owner.value == ctx.device.attributes["context"]
        with ctx.wrap_native(handle, (2, 3), "i4") as alias:
            alias[1, 2] = 50
    assert buffer.numpy().tolist() == [0, 1, 2, 3, 4, 50]
