"""Structs and padded types: dtypes from the compiler, and arguments checked against them."""

import ctypes
from collections import namedtuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yoke

SOURCE = """
typedef struct { char tag; double mass; } core;
typedef struct body_s { int id; float3 at; core inner[2]; short grid[2][3]; float3 path[2]; } body;
typedef struct { int steps; float dt; } setup;
kernel void weigh(global double *out, global const body *b) {
    body v = b[get_global_id(0)];
    out[get_global_id(0)] = v.id + v.at.z + v.inner[1].mass + v.grid[1][2] + v.path[1].y;
}
kernel void weigh_one(global double *out, body v) {
    *out = v.id + v.at.z + v.inner[1].mass + v.grid[1][2] + v.path[1].y;
}
kernel void span(global float *out, setup s) { *out = s.steps * s.dt; }
kernel void spans(global float *out, global const setup *s) { *out = s->steps * s->dt; }
kernel void turn(global float3 *p) { p[get_global_id(0)] = p[get_global_id(0)].yzx; }
kernel void biased(global float *y, global const float *bias) { *y = bias ? *bias : -1; }
"""
BODY = {
    "id": 1,
    "at": (0, 0, 20),
    "inner": [{"tag": 0, "mass": 0}, {"tag": 1, "mass": 300}],
    "grid": [[0, 0, 0], [0, 0, 4000]],
    "path": np.array([[0, 0, 0], [0, 50000, 0]]),
}


class Setup(ctypes.Structure):
    _fields_ = (("steps", ctypes.c_int), ("dt", ctypes.c_float))


class Wrong(ctypes.Structure):
    _fields_ = (("steps", ctypes.c_float), ("dt", ctypes.c_float))


@pytest.fixture(scope="module")
def prog(ctx):
    return ctx.program(SOURCE)


def test_a_dtype_has_the_compilers_offsets(prog):
    body = prog.dtype("body")
    offsets = {name: body.fields[name][1] for name in body.names}
    assert offsets == {"id": 0, "at": 16, "inner": 32, "grid": 64, "path": 80}
    assert (body.itemsize, body["at"].shape, body["path"].shape) == (112, (3,), (2, 4))
    assert body == prog.dtype("body_s") == prog.weigh.parameters[1].dtype
    assert prog.dtype("core") == np.dtype([("tag", "i1"), ("mass", "f8")], align=True)
    assert prog.weigh.parameters[0].dtype == np.float64
    assert prog.turn.parameters[0].dtype == np.dtype(("f4", 4))
    with pytest.raises(yoke.NotFoundError, match="nobody"):
        prog.dtype("nobody")


def test_a_kernel_named_dtype_keeps_its_name(ctx):
    assert ctx.program("kernel void dtype(int n) {}").dtype.name == "dtype"


def test_an_array_of_that_dtype_reaches_the_kernel(ctx, prog):
    bodies = np.zeros(2, prog.dtype("body"))
    bodies["id"], bodies["at"][:, 2], bodies["inner"]["mass"][:, 1] = [1, 2], 20, 300
    bodies["grid"][:, 1, 2], bodies["path"][:, 1, 1] = 4000, 50000
    for given in (bodies, ctx.buffer(bodies), ctx.buffer(bodies).view()):
        out = np.zeros(2)
        prog.weigh(out, given, size=2)
        assert out.tolist() == [54321, 54322]
    prog.weigh_one(out, bodies[1], size=1)
    assert out[0] == 54322


@pytest.mark.parametrize(
    "setup",
    [
        {"dt": 0.5, "steps": 10},
        (10, 0.5),
        namedtuple("Backwards", "dt steps")(0.5, 10),
        Setup(10, 0.5),
        np.array((10, 0.5), "i4,f4")[()],
        np.array((10, 0.5), ">i4,>f4"),
        bytes(Setup(10, 0.5)),
    ],
)
def test_ways_to_pass_a_struct_by_value(prog, setup):
    out = np.zeros(1, "f4")
    prog.span(out, setup, size=1)
    assert out[0] == 5


def test_nested_dicts(prog):
    out = np.zeros(1)
    prog.weigh_one(out, BODY, size=1)
    assert out[0] == 54321


def test_a_dict_or_ctypes_behind_a_pointer(prog):
    for setup in ({"steps": 10, "dt": 0.5}, Setup(10, 0.5), (Setup * 2)(Setup(10, 0.5))):
        out = np.zeros(1, "f4")
        prog.spans(out, setup, size=1)
        assert out[0] == 5


def test_a_graph_takes_a_dict(ctx, prog):
    out = ctx.zeros(1, "f4")
    with ctx.record() as graph:
        prog.span(out, Setup(), size=1)
    graph.set(s={"steps": 3, "dt": 2})
    graph.replay()
    assert out[0] == 6


@pytest.mark.parametrize(
    ("setup", "named"),
    [
        ({"steps": 2.5, "dt": 1}, "steps"),
        ({"steps": 1}, "dt"),
        ({"steps": 1, "dt": 1, "extra": 1}, "extra"),
        ({1: 1}, "names"),
        (Wrong(10, 0.5), "steps"),
        (np.zeros(1, "f4,i4")[0], "steps"),
    ],
)
def test_a_wrong_struct_by_value_is_refused(prog, setup, named):
    with pytest.raises(yoke.ArgumentError, match=named):
        prog.span(np.zeros(1, "f4"), setup, size=1)


def test_wrong_fields_behind_a_pointer_are_refused_unless_raw(ctx, prog):
    out, swapped = ctx.zeros(1, "f4"), np.zeros(1, [("dt", "f4"), ("steps", "i4")])
    for given in (swapped, ctx.buffer(swapped), yoke.readonly(ctx.buffer(swapped)), (Wrong * 1)()):
        with pytest.raises(yoke.ArgumentError, match="steps"):
            prog.spans(out, given, size=1)
        with pytest.raises(yoke.ArgumentError, match="steps"):
            prog.spans(out, s=given, size=1)
        prog.spans(out, yoke.raw(given), size=1)


def test_points_are_padded_and_unpadded(ctx, prog):
    points = np.arange(24, dtype="f4").reshape(8, 3)
    for launch in (prog.turn, prog.turn.stream):
        for turned in (points.copy(), np.asfortranarray(points)):
            launch(turned, size=8)
            assert_array_equal(turned, points[:, [1, 2, 0]])
    with pytest.raises(yoke.ArgumentError, match="pad"):
        prog.turn(ctx.buffer(points), size=6)
    padded = ctx.buffer(points.reshape(6, 4))
    prog.turn(padded, size=6)
    assert_array_equal(padded[:, :3], points.reshape(6, 4)[:, [1, 2, 0]])


def test_none_is_a_null_pointer(ctx, prog):
    for y in (np.zeros(2, "f4")[::2], ctx.zeros(1, "f4")):
        prog.biased(y, None, size=1)
        assert y[0] == -1
    with pytest.raises(yoke.ArgumentError, match="'s'"):
        prog.span(y, None, size=1)
