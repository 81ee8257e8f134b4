"""What yoke.array has beyond the standard: kernels, other libraries, printing, pickles, errors."""

import copy
import gc
import multiprocessing
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yoke
import yoke.array as xp
from conftest import BACKEND, KERNELS

pytestmark = pytest.mark.usefixtures("default")
HOST = np.arange(12, dtype="f4").reshape(3, 4)


@pytest.fixture
def x():
    return xp.asarray(HOST)


@pytest.fixture(scope="module")
def ctx(default):
    return default


@pytest.fixture(scope="module")
def prog(default):
    return yoke.load(KERNELS)


def same(found, expected):
    assert isinstance(found, xp.Array)
    assert_array_equal(np.asarray(found), expected, strict=True)


def test_attributes(x):
    assert (x.shape, x.ndim, x.size, x.nbytes, len(x)) == ((3, 4), 2, 12, 48, 3)
    assert (x.dtype, x.T.strides, x.mT.shape) == (xp.float32, (4, 16), (4, 3))
    assert (
        x.device == yoke.default_context().device == xp.__array_namespace_info__().default_device()
    )
    assert x.__array_namespace__() is xp is yoke.array
    with pytest.raises(TypeError):
        xp.Array()


def test_python_values(x):
    assert (x.tolist(), [row.shape for row in x]) == (HOST.tolist(), [(4,)] * 3)
    assert (float(x[1, 1]), int(x[0, 2]), bool(x[0, 0]), f"{x[2, 3]:.1f}") == (5, 2, False, "11.0")
    assert [5, 6, 7][xp.asarray(1)] == 6
    assert [xp.asarray(v).dtype for v in (True, 1, [1.5], 1j)] == ["?", "i8", "f8", "c16"]
    with pytest.raises(ValueError, match="any"):
        bool(x)


def test_an_expression_is_one_kernel_and_no_transfer(x, counted):
    xp.evaluate(x + 0)
    counted()
    y = 2 * x + x * x - x / 4
    assert counted("launches") == [0]
    xp.evaluate(y)
    assert counted("launches", "downloads") == [1, 0]
    same(y, 2 * HOST + HOST * HOST - HOST / 4)


def test_host_data_in_an_expression_is_uploaded(x):
    for result in (x + HOST, HOST + x, np.add(HOST, x), xp.add(HOST, x), x + x.buffer):
        same(result, 2 * HOST)
    assert [(x * v).dtype for v in (2, 2.0, np.float32(2), np.float64(2))] == ["f4"] * 3 + ["f8"]
    assert (x == None) is False  # noqa: E711


def test_numpys_functions_run_on_the_device_or_are_refused(x, counted):
    results = [np.sum(x, axis=0), np.reshape(x, (4, 3)), np.transpose(x), np.zeros_like(x, shape=2)]
    assert (np.shape(x), counted("downloads")) == ((3, 4), [0])
    for found, expected in zip(
        results, [HOST.sum(0), HOST.reshape(4, 3), HOST.T, HOST[0, :2] * 0], strict=True
    ):
        same(found, expected)
    for on_host in (np.median, np.fft.fft, np.add.reduce, lambda x: np.sin(x, out=HOST.copy())):
        with pytest.raises(TypeError, match="asarray"):
            on_host(x)


@pytest.mark.parametrize("function", [np.nansum, np.nanmean, np.nanmax])
def test_numpys_functions_that_pass_over_nan(function):
    host = np.array([[1, np.nan, 4], [2, 3, 7]], "f4")
    same(function(xp.asarray(host), axis=1), function(host, axis=1))


def test_a_kernel_takes_arrays_views_and_one_element(x, prog):
    before = x + 0
    prog.saxpy(x[:, 1], x[:, 0] + 0, x[0, 2], size=3)
    prog.add_index(yoke.inout(x[2]), size=4)
    expected = HOST.copy()
    expected[:, 1] += 2 * HOST[:, 0]
    expected[2] += range(4)
    same(x, expected)
    same(before, HOST)
    with pytest.raises(yoke.ArgumentError, match="float64"):
        prog.add_index(xp.zeros(3), size=3)


def test_arrays_and_buffers_share_memory(ctx):
    buffer = ctx.buffer(HOST)
    xp.asarray(buffer)[0, 0] = 50
    assert buffer[0, 0] == 50
    x = xp.asarray(buffer)[1:]
    x.buffer[0, 0] = 60
    ctx.buffer(x)[0, 0] = 70
    assert (buffer[1, 0], x.buffer.shape) == (60, (2, 4))
    with pytest.raises(ValueError, match="contiguous"):
        _ = x.T.buffer


def test_a_view_keeps_a_wrap_alive_and_a_lazy_result_outlasts_it(ctx):
    view = xp.asarray(ctx.wrap(HOST.copy()))[1]
    gc.collect()
    later = view + 0
    same(view, HOST[1])
    del view
    same(later, HOST[1])


def test_dlpack_shares_a_strided_view(x):
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("NumPy has DLPack 1 from 2.1 on")
    lent = np.from_dlpack(x[::-1, 1::2], device="cpu")
    assert_array_equal(lent, HOST[::-1, 1::2])
    assert not np.from_dlpack(xp.broadcast_to(x, (2, 3, 4)), device="cpu").flags.writeable
    same(xp.from_dlpack(HOST[:, ::2]), HOST[:, ::2])
    if x.__dlpack_device__() == (1, 0):
        before = x + 0
        lent[0, 0] = 100
        assert float(x[2, 1]) == 100
        same(before, HOST)


def test_printing_is_numpys_and_downloads_only_what_shows(x, counted):
    assert repr(x) == repr(HOST).replace("array", "Array")
    assert (str(x), str(x[0, 1]), repr(x[0, 1])) == (str(HOST), "1.0", "Array(1., dtype=float32)")
    host = np.arange(500 * 300, dtype="f4").reshape(500, 300)
    large = xp.asarray(host)
    large += 0
    counted()
    assert str(large) == str(host)
    assert counted("download_bytes")[0] <= 36 * 4
    assert repr(large).endswith("shape=(500, 300), dtype=float32)")


def in_worker(x):
    return x + xp.zeros_like(x, device=yoke.default_context())


def test_pickles_and_copies(x, monkeypatch):
    for twin in (pickle.loads(pickle.dumps(x)), copy.copy(x), copy.deepcopy(x)):
        assert twin.device == x.device
        twin[0, 0] = 1
    monkeypatch.setenv("YOKE_BACKEND", BACKEND)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        same(pool.apply(in_worker, (x,)), HOST)
    assert pickle.loads(pickle.dumps(xp.sin)) is xp.sin


def test_another_context(x):
    other = xp.asarray(x, device=yoke.Context(backend="mock"))
    with pytest.raises(yoke.ArgumentError, match="context"):
        x + other
    same(other.to_device(x.device), HOST)


def test_a_scope_closes_what_is_not_kept(ctx, x):
    with ctx.scope():
        lost, kept = x + 0, (x + 0).keep()
    same(kept, HOST)
    assert "closed" in repr(lost) or "scope" in repr(lost)


def test_a_graph_replays_array_code(ctx, x):
    with ctx.record() as graph:
        x += x
    graph.replay(3)
    same(x, 8 * HOST)


@pytest.mark.parametrize(
    ("mistake", "kind", "told"),
    [
        (lambda x: x + x.T, ValueError, r"\(3, 4\).*\(4, 3\)"),
        (lambda x: x @ x, ValueError, r"\(3, 4\)"),
        (lambda x: x.reshape(5), ValueError, "5"),
        (lambda x: x.sum(2), IndexError, "axis"),
        (lambda x: xp.flip(x, 2), ValueError, "axis"),
        (lambda x: x[3], IndexError, "3"),
        (lambda x: x[[0, 7]], IndexError, "7"),
        (lambda x: x[1.0], IndexError, "float"),
        (lambda x: x & x, TypeError, "float32"),
        (lambda x: xp.asarray(np.zeros(1, "f2")), TypeError, "float16"),
        (lambda x: xp.zeros(1, xp.int8) + 300, OverflowError, "300"),
        (lambda x: x + np.ma.array([1], mask=True), yoke.ArgumentError, "mask"),
        (lambda x: xp.map("x +* 2", x=x), yoke.BuildError, r"x \+\* 2"),
    ],
)
def test_a_mistake_is_refused_on_its_own_line(x, mistake, kind, told):
    with pytest.raises(kind, match=told) as caught:
        mistake(x)
    assert isinstance(caught.value, yoke.Error)


def test_the_users_own_c(x):
    assert_allclose(
        np.asarray(xp.map("x > 5 ? x : a * expm1(x)", x=x, a=0.1)),
        np.where(HOST > 5, HOST, 0.1 * np.expm1(HOST)),
        1e-5,
    )
    same(xp.reduce("max(a, b)", 0, "fabs(x - y)", x=x, y=7, axis=0), abs(HOST - 7).max(0))
    same(xp.scan("a + b", 0, x.ravel()), HOST.cumsum())


def test_counting_and_norms(x):
    same(xp.bincount(xp.asarray([3, 0, 3]), minlength=5), np.array([1, 0, 0, 2, 0]))
    for found, expected in zip(xp.histogram(x, bins=5), np.histogram(HOST, bins=5), strict=True):
        assert_allclose(np.asarray(found), expected, 1e-6)
    assert float(xp.linalg.vector_norm(x)) == pytest.approx(np.linalg.norm(HOST))


def test_random_numbers_follow_their_seed():
    rng = xp.random.default_rng(1)
    twin = pickle.loads(pickle.dumps(rng))
    first, second = (np.asarray(rng.uniform(2, 4, 10_000)) for _ in range(2))
    same(twin.uniform(2, 4, 10_000), first)
    assert (first.min() >= 2, first.max() < 4, (first == second).any()) == (True, True, False)
    normal = np.asarray(rng.normal(5, 3, 10_000))
    assert (normal.mean(), normal.std()) == pytest.approx((5, 3), abs=0.15)
    assert set(rng.integers(-2, 3, 500).tolist()) == {-2, -1, 0, 1, 2}


def test_an_array_is_a_dask_chunk(x):
    da = pytest.importorskip("dask.array", reason="Dask is not installed")
    chunked = da.from_array(x, chunks=(3, 2))
    same((chunked + 1).compute(), HOST + 1)
    same(chunked.sum(axis=1).compute(), HOST.sum(1))
    same(chunked.max(axis=0).compute(), HOST.max(0))
    assert float(chunked.mean().compute()) == 5.5


def test_a_ufunc_has_numpys_result_type_or_is_refused(default):
    host = np.array([-2, 1, 3])
    x = xp.asarray(host)
    for call in (np.fabs, np.rint, np.reciprocal, lambda x: np.add(x, 1, dtype="f4")):
        assert (call(x).dtype, call(x).tolist()) == (call(host).dtype, call(host).tolist())
    for call in (lambda: np.add(x, 1, dtype=bool), lambda: np.add(x / 2, 1, dtype=int)):
        with pytest.raises(TypeError, match="cast"):
            call()


def test_reversed_gives_the_rows_from_the_last(default):
    assert [row.tolist() for row in reversed(xp.asarray([[1, 2], [3, 4]]))] == [[3, 4], [1, 2]]


@pytest.mark.parametrize(
    ("dtype", "nothing"), [("int32", 0), ("float32", np.nan), ("complex64", complex("nan+nanj"))]
)
def test_code_that_reaches_its_end_gives_a_defined_result(dtype, nothing):
    x, keep = xp.asarray(np.array([3, 4], dtype)), xp.asarray([True, False])
    found = xp.map("if (keep) return x;", x=x, keep=keep)
    assert_array_equal(np.asarray(found), np.array([3, nothing], dtype))
