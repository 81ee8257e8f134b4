"""Python's and NumPy's built-ins on a Buffer give the truth, or an error."""

import copy
import operator
import threading
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yoke

DATA = np.array([[3, 0, 7], [1, 9, 4]], "i4")
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
UPDATES = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
def test_one_element_is_its_value(ctx, shape):
    assert not ctx.zeros(shape, "i4")
    half = ctx.buffer(np.full(shape, 2.5))
    assert (bool(half), int(half), float(half), complex(half)) == (True, 2, 2.5, 2.5)


def test_many_elements_have_no_single_value(ctx):
    with pytest.warns(RuntimeWarning, match="any"):
        assert ctx.zeros(2, "i4")  # as in 1.0.0
    with pytest.raises(TypeError, match=r"\(2, 3\)"):
        float(ctx.buffer(DATA))
    assert not ctx.zeros(0, "i4")


@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons_see_the_values(ctx, compare):
    u = ctx.buffer(DATA)
    for other in (3, np.int8(3), [3, 9, 4], DATA[::-1], ctx.buffer(DATA[::-1])):
        assert_array_equal(compare(u, other), compare(DATA, np.asarray(other)))
        assert_array_equal(compare(other, u), compare(np.asarray(other), DATA))


def test_containers_still_find_a_buffer(ctx):
    u, other, longer, twin = (ctx.buffer(data) for data in (DATA, -DATA, [1] * 5, DATA))
    assert [None, "u", other, longer, u].index(u) == 4
    assert {u: 1, twin: 2}[twin] == 2
    assert (u == twin).all() is np.True_
    with pytest.warns(RuntimeWarning, match="is v"):
        assert [twin, u].index(u) == 1
    twin.close()
    assert [twin, u].index(u) == [u, twin].index(twin) == 1


@pytest.mark.parametrize(
    "function",
    [
        bytes,
        len,
        lambda x: (7 in x, 8 in x),
        lambda x: [row.tolist() for row in reversed(x)],
        lambda x: sum(x).tolist(),
        lambda x: np.asarray(copy.deepcopy(x)).tolist(),
        lambda x: (np.all(x), np.any(x), np.sum(x), np.max(x), np.mean(x), np.count_nonzero(x)),
        lambda x: (np.shape(x), np.size(x), np.ndim(x), np.iscomplexobj(x), np.result_type(x)),
        lambda x: (np.array_equal(x, DATA), np.allclose(x, 0), np.sort(x).tolist()),
    ],
)
def test_built_ins_agree_with_an_arrays(ctx, function):
    assert function(ctx.buffer(DATA)) == function(DATA)


@pytest.mark.parametrize("name", UPDATES)
def test_an_update_in_place_changes_the_buffer(ctx, name):
    update = getattr(operator, f"i{name}")
    for operand in (2, np.array([1, 2, 3], "i4"), ctx.buffer(np.full(3, 2, "i4"))):
        u = ctx.buffer(DATA)
        assert update(u, operand) is u
        assert_array_equal(u.numpy(), update(DATA.copy(), np.asarray(operand, "i4")))


def test_an_update_that_does_not_fit_changes_nothing(ctx):
    u = ctx.buffer(DATA)
    with pytest.raises(TypeError):
        u += 0.5
    with pytest.raises(TypeError):
        np.add(DATA, 1, out=u)
    assert_array_equal(u.numpy(), DATA)


@pytest.mark.parametrize(
    "part",
    [
        lambda u: u[1],
        lambda u: u[:, 1],
        lambda u: u[[0]],
        lambda u: u[1][::2],
        lambda u: yoke.inout(u[0]),
        lambda u: next(iter(u)),
    ],
)
def test_a_write_to_a_temporary_slice_warns(ctx, prog, part):
    u = ctx.zeros((2, 4), "f4")
    with pytest.warns(RuntimeWarning, match="view") as seen:
        prog.add_index(part(u), size=2)
    assert seen[0].filename == __file__
    with pytest.warns(RuntimeWarning, match="view"):
        prog.add_index.stream(part(u), size=2)


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("u[1][2] = 5", True),
        ("u[i][abs(i - 1) :] = 5", True),
        ("u[:][1][i] += 5", True),
        ("bodies[0]['f0'] = 5", True),
        ("bodies['f0'][:] = 5", True),
        ("u[1] += 5", False),
        ("u[0] = u[1]", False),
        ("list(reversed(u))[0] = 5", False),
        ("a[:] = u[1]", False),
        ("a[u[1]] = 5", False),
        ("a[i] = u[1][2]", False),
        ("a[u[1][0]] += 1", False),
        ("a[0], a[1] = u[0][0], u[1][0]", False),
        ("row = u[1]; row[2] = 5", False),
        ("0 <= u[1, 1] <= i", False),
    ],
)
def test_assigning_into_a_temporary_slice_warns(ctx, line, warns):
    u, bodies = ctx.zeros((2, 4), "i4"), ctx.zeros(1, "i4,i4")
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        exec(line, {"u": u, "bodies": bodies, "a": np.zeros(4), "i": 1})
    assert bool(seen) == warns


def test_a_slice_that_is_kept_or_only_read_does_not_warn(ctx, prog):
    u = ctx.buffer(np.ones((2, 4), "f4"))
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        row = u[1]
        prog.saxpy(row[:], u[0], 2, size=4)
        assert row.tolist() == [3] * 4
        del row
    assert not seen


@pytest.mark.parametrize("column", [lambda c: c, lambda c: [c]])
def test_threads_keep_each_others_columns(ctx, column):
    u = ctx.zeros((5000, 4), "u4")

    def assign(c):
        for step in range(1, 21):
            u[:, column(c)] = step
            kept[c] &= (u[:, c] == step).all()

    kept = [True] * 4
    threads = [threading.Thread(target=assign, args=(c,)) for c in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(kept)
    assert (u.numpy() == 20).all()


def test_a_mask_is_never_dropped(ctx, prog):
    masked = np.ma.array([1, -999, 3], "f4", mask=[0, 1, 0])
    u = ctx.zeros(3, "f4")
    for use in (
        lambda: prog.add_index(masked, size=3),
        lambda: prog.add_index.stream(masked, size=3),
        lambda: prog.saxpy(u, yoke.raw(masked), 1, size=3),
        lambda: prog.saxpy(u, u, np.ma.masked, size=3),
        lambda: ctx.buffer(masked),
        lambda: ctx.buffer([masked, masked]),
        lambda: ctx.buffer(np.ma.array([(1, 2)], "i4,i4", mask=[(0, 1)])),
        lambda: ctx.wrap(masked),
        lambda: ctx.from_dlpack(masked),
        lambda: u.write(masked),
        lambda: u.numpy(out=masked),
        lambda: u.fill(np.ma.masked),
        lambda: operator.iadd(u, masked),
    ):
        with pytest.raises(yoke.ArgumentError, match="mask"):
            use()
    nothing_masked = np.ma.array([1, 1, 1], "f4", mask=[0, 0, 0])
    prog.add_index(nothing_masked, size=3)
    assert nothing_masked.tolist() == [1, 2, 3]
