"""Each sort of argument gives the right answer or a clear error."""

import array
import ctypes
import pydoc
from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

import yoke

PARTICLE = np.dtype([("mass", "f4"), ("id", "i4")])
GOOD = {"i": 1, "u": 2, "f": 3.0, "v": (4, 5, 6, 7), "z": 8 + 9j, "p": bytes(8)}


class Particle(ctypes.Structure):
    _fields_ = (("mass", ctypes.c_float), ("id", ctypes.c_int))


def floats(count):
    return np.arange(count, dtype="f4")


def seen(prog, **changes):
    ints, reals = np.zeros(7, "i8"), np.zeros(4, "f4")
    prog.values(ints, reals, **GOOD | changes, size=1)
    return {
        "i": ints[0],
        "u": ints.view("u8")[1],
        "f": reals[0],
        "v": tuple(ints[3:]),
        "z": tuple(reals[1:3]),
        "p": (reals[3], ints[2]),
    }


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("i", -(2**31), -(2**31)),
        ("i", True, 1),
        ("i", np.True_, 1),
        ("i", np.int8(-1), -1),
        ("i", np.uint64(7), 7),
        ("i", np.array(5), 5),
        ("u", 2**64 - 1, 2**64 - 1),
        ("u", np.uint64(2**63 + 1), 2**63 + 1),
        ("f", 2, 2),
        ("f", -1.0, -1),
        ("f", 0.1, np.float32(0.1)),
        ("f", np.float64(0.1), np.float32(0.1)),
        ("f", np.float16(1.5), 1.5),
        ("f", np.longdouble(0.25), 0.25),
        ("f", Fraction(1, 8), 0.125),
        ("f", 2**70, 2.0**70),
        ("f", np.float32(7).tobytes(), 7),
        ("v", [1, -2, 3, True], (1, -2, 3, 1)),
        ("v", np.arange(8, dtype=">i2")[::2], (0, 2, 4, 6)),
        ("z", (1, 2.5), (1, 2.5)),
        ("z", np.complex64(1 - 2j), (1, -2)),
        ("p", np.array([(1.5, 3)], PARTICLE)[0], (1.5, 3)),
        ("p", np.array((1.5, 3), PARTICLE.newbyteorder()), (1.5, 3)),
        ("p", Particle(1.5, 3), (1.5, 3)),
    ],
)
def test_values_are_converted(prog, name, value, expected):
    assert seen(prog, **{name: value})[name] == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("i", 2.5),
        ("i", 2**31),
        ("i", np.int64(2**40)),
        ("i", None),
        ("i", "1"),
        ("i", np.timedelta64(1, "s")),
        ("i", yoke.out(1)),
        ("u", -1),
        ("u", 2**64),
        ("u", -(2**63) - 1),
        ("f", 1j),
        ("f", 10**400),
        ("v", (1, 2, 3)),
        ("v", (1, 2, 3, 4.5)),
        ("v", (1, 2, 3, "4")),
        ("p", bytes(7)),
    ],
)
def test_values_that_do_not_fit_are_refused(prog, name, value):
    with pytest.raises(yoke.ArgumentError, match=f"values: .*'{name}'"):
        seen(prog, **{name: value})


LAYOUTS = {
    "plain": lambda: floats(12),
    "transposed": lambda: floats(12).reshape(3, 4).T,
    "strided": lambda: floats(48).reshape(6, 8)[::2, 1::2],
    "reversed": lambda: floats(12)[::-1],
    "swapped": lambda: floats(12).astype(np.dtype("f4").newbyteorder()),
    "unaligned": lambda: np.frombuffer(bytearray(49), "f4", 12, 1),
    "field": lambda: np.ones(12, PARTICLE)["mass"],
    "scalar": lambda: np.array(3, "f4"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_kernel_sees_c_order_whatever_the_layout(prog, layout):
    x = LAYOUTS[layout]()
    expected = x + floats(x.size).reshape(x.shape)
    prog.add_index(x, size=x.size)
    assert_array_equal(x, expected)


def test_the_gaps_of_a_strided_array_are_left_alone(prog):
    x = floats(8)
    prog.saxpy(x[::2], x[1::2], 10, size=4)
    assert x.tolist() == [10, 1, 32, 3, 54, 5, 76, 7]


@pytest.mark.parametrize(
    "make", [lambda x: array.array("f", x), lambda x: (ctypes.c_float * 3)(*x)]
)
def test_any_buffer_protocol_object_is_an_array(prog, make):
    x = make([5, 5, 5])
    prog.add_index(x, size=3)
    assert list(x) == [5, 6, 7]


def test_structs_and_halves(ctx, prog):
    particles, halves = np.array([(1.5, 2), (0.25, -4)], PARTICLE), np.ones(2, "f2")
    prog.weigh(particles, halves, size=2)
    prog.weigh(ctx.buffer(particles.astype(PARTICLE.newbyteorder())), halves, size=2)
    assert halves.tolist() == [7, -1]


def test_another_dtype_is_refused_unless_raw(prog):
    with pytest.raises(yoke.ArgumentError, match=r"parameter 'x' is const float\*, got float64"):
        prog.saxpy(floats(4), np.ones(4), 1, size=4)
    y = floats(4)
    prog.saxpy(yoke.raw(y.view("u1")), yoke.raw(floats(4).tobytes()), 1, size=4)
    assert y.tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("bad", [[1.0], 1.0, "x", np.array(["x"]), np.array([None])])
def test_what_is_no_array_is_refused_for_a_pointer(prog, bad):
    with pytest.raises(yoke.ArgumentError, match="'x'"):
        prog.add_index(bad, size=1)


@pytest.mark.parametrize(
    "x", [np.frombuffer(np.ones(4, "f4").tobytes(), "f4"), np.broadcast_to(np.float32(1), 4)]
)
def test_a_read_only_array_can_be_read_and_not_written(prog, x):
    y = floats(4)
    prog.saxpy(y, x, 2, size=4)
    assert y.tolist() == [2, 3, 4, 5]
    with pytest.raises(yoke.ArgumentError, match=r"'x'.*read-only"):
        prog.add_index(x, size=4)


@pytest.mark.parametrize("strides", [(0, 4), (4, 4)])
def test_a_written_array_may_not_overlap_itself(prog, strides):
    with pytest.raises(yoke.ArgumentError, match="overlaps itself"):
        prog.add_index(as_strided(floats(4), (2, 2), strides), size=4)


@pytest.mark.parametrize("step", [1, 2])
def test_the_same_array_twice_is_one_array(prog, counted, step):
    x = floats(4 * step)
    prog.saxpy(x[::step], x[::step], 2, size=4)
    assert_array_equal(x[::step], 3 * floats(4 * step)[::step])
    assert counted("upload_bytes") == [16]


@pytest.mark.parametrize(
    "parts",
    [np.s_[:4, 2:6], np.s_[:8:2, 2::2], np.s_[:4, :8:2], np.s_[:4, 3::-1], np.s_[3::-1, :4]],
)
def test_overlapping_arrays_are_refused(prog, parts):
    x = floats(10)
    with pytest.raises(yoke.ArgumentError, match="overlap"):
        prog.saxpy(x[parts[0]], x[parts[1]], 1, size=4)
    assert_array_equal(x, floats(10))


def test_empty_arrays(ctx, prog, counted):
    prog.saxpy(floats(0), ctx.zeros(0, "f4"), 1, size=0)
    assert counted("launches", "uploads") == [0, 0]


@pytest.mark.parametrize("count", [0, 2, 4, 300])
@pytest.mark.parametrize("plain", [True, False])
def test_the_number_of_arguments_is_checked(ctx, prog, count, plain):
    x = floats(4) if plain else ctx.zeros(4, "f4")
    with pytest.raises(yoke.ArgumentError, match="saxpy"):
        prog.saxpy(*([x, x] + [1] * 300)[:count], size=4)


def test_arguments_by_name(ctx, prog):
    y, x = ctx.zeros(4, "f4"), ctx.buffer(floats(4))
    prog.saxpy(y, a=2, x=x, **{"".join(["si", "ze"]): 4})
    prog.saxpy(a=1, x=floats(4), y=y, size=4)
    assert y.numpy().tolist() == [0, 3, 6, 9]
    with pytest.raises(yoke.ArgumentError, match="alpha"):
        prog.saxpy(y, floats(4), alpha=2, size=4)


def test_markers_change_what_is_copied(prog, counted):
    out = np.zeros(9, "u8")
    prog.geometry(yoke.raw(yoke.out(out)), yoke.local(24), size=1)
    assert counted("uploads", "downloads") == [0, 1]
    prog.saxpy(floats(4), yoke.inout(floats(4)), 1, size=4)
    assert counted("uploads", "downloads") == [2, 2]
    with pytest.raises(yoke.ArgumentError, match="one of readonly"):
        yoke.out(yoke.readonly(out))


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        ({"size": np.int64(6), "group": 3, "offset": None}, [6, 1, 1, 3, 1, 1, 0, 0, 0]),
        ({"size": [4, 6, 2], "group": (2, 3, 1), "offset": (7, 8, 9)}, [4, 6, 2, 2, 3, 1, 7, 8, 9]),
        ({"grid": 5, "block": (2, 3)}, [10, 3, 1, 2, 3, 1, 0, 0, 0]),
        ({"grid": (5, 2), "block": 3}, [15, 2, 1, 3, 1, 1, 0, 0, 0]),
    ],
)
def test_geometry(prog, launch, expected):
    out = np.zeros(9, "u8")
    prog.geometry(out, yoke.local(24), **launch)
    assert out.tolist() == expected


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ({}, "size="),
        ({"size": -1}, "not negative"),
        ({"size": 4.0}, "whole number"),
        ({"size": ()}, "size="),
        ({"size": (1, 1, 1, 1)}, "up to three"),
        ({"size": (2, 2), "group": 2}, "as many dimensions"),
        ({"size": 4, "grid": 1, "block": 4}, "either"),
        ({"grid": 4}, "block="),
        ({"size": 4, "gruop": 2}, "gruop="),
        ({"size": 4, "queue": 1}, "yoke.Queue"),
    ],
)
def test_bad_geometry_is_refused(ctx, prog, launch, message):
    with pytest.raises(yoke.ArgumentError, match=message):
        prog.add_index(ctx.zeros(4, "f4"), **launch)


def test_a_number_for_local_memory_is_told_its_marker(prog):
    with pytest.raises(yoke.ArgumentError, match=r"yoke\.local\(nbytes\)"):
        prog.geometry(np.zeros(9, "u8"), 24, size=1)


def test_a_file_name_is_no_source(ctx):
    with pytest.raises(yoke.ArgumentError, match=r"use load\(\)"):
        ctx.program("kernels/saxpy.cl")


def test_a_kernel_shows_its_signature(prog):
    signature = "saxpy(float* y, const float* x, float a)"
    assert signature in repr(prog.saxpy)
    assert signature in pydoc.render_doc(prog.saxpy)
    described = [(p.name, p.access) for p in prog.saxpy.parameters]
    assert described == [("y", "read-write"), ("x", "read"), ("a", None)]
