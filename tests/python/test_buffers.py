"""Buffers as arrays: copies, slices, maps, views and scopes."""

import gc
import random
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yoke

STRUCT = np.dtype([("x", "f8"), ("tag", "u1", 3)], align=True)


def on_device(ctx, data):
    """Return a buffer of which only the device has a current copy."""
    buffer = ctx.zeros(data.shape, data.dtype)
    buffer.copy_from(ctx.buffer(data))
    return buffer


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdFD", ">i4", STRUCT])
def test_every_dtype_goes_there_and_back(ctx, dtype):
    data = np.arange(6).reshape(2, 3).astype(dtype).T
    buffer = on_device(ctx, data)
    assert (buffer.shape, buffer.size, buffer.nbytes, len(buffer)) == ((3, 2), 6, data.nbytes, 3)
    assert buffer.dtype == data.dtype.newbyteorder("=")
    assert_array_equal(np.asarray(buffer), data)


@pytest.mark.parametrize("dtype", ["O", "U3", "M8[s]", "g", [("a", "O")], "(2,)f4"])
def test_other_dtypes_are_refused(ctx, dtype):
    with pytest.raises(yoke.ArgumentError, match="dtype"):
        ctx.zeros(1, dtype)


@pytest.mark.parametrize("shape", [-1, (-2, -3), (2**40, 2**40), 2**62])
def test_impossible_shapes_are_refused(ctx, shape):
    with pytest.raises(yoke.Error):
        ctx.zeros(shape, "f8")


def test_buffer_takes_a_copy(ctx):
    data = np.ones(3, "f4")
    buffer = ctx.buffer(data)
    data[:] = 5
    assert list(buffer) == [1, 1, 1]
    assert ctx.buffer([1, 2], "u2").numpy().tobytes() == np.array([1, 2], "u2").tobytes()
    assert ctx.buffer(b"ab").numpy().tolist() == [97, 98]
    assert ctx.buffer(2.5)[()] == 2.5
    assert ctx.zeros((0, 3), "i4").numpy().shape == (0, 3)


def test_numpy_fills_out(ctx):
    data = np.arange(6, dtype="i4").reshape(2, 3)
    for out in (np.empty((2, 3), "i4"), np.empty((3, 2), ">i4").T):
        assert ctx.buffer(data).numpy(out=out) is out
        assert_array_equal(out, data)
    for out in (np.empty(6, "i4"), np.empty((2, 3), "f4"), np.broadcast_to(data, (2, 3)), [0]):
        with pytest.raises(yoke.ArgumentError, match="out="):
            ctx.buffer(data).numpy(out=out)


def random_index(rng):
    def bound():
        return rng.choice([None, rng.randint(-6, 6)])

    def key():
        part = slice(bound(), bound(), rng.choice([None, 2, -1, -3]))
        return rng.choice([part, part, part, rng.randint(-4, 4), np.int8(1), None, ..., [0, 2]])

    return tuple(key() for _ in range(rng.randint(0, 4)))


def test_indexing_is_numpys(ctx):
    rng = random.Random(1)
    model = np.arange(60, dtype="i4").reshape(3, 4, 5)
    buffer = ctx.buffer(model)
    for step in range(1500):
        index = random_index(rng)
        try:
            expected = model[index]
        except IndexError:
            with pytest.raises(IndexError):
                buffer[index]
            continue
        found = buffer[index]
        assert (type(found), found.shape) == (type(expected), expected.shape), index
        assert_array_equal(found, expected)
        buffer[index] = model[index] = np.array(expected + 1) if step % 2 else step
        assert_array_equal(buffer.numpy(), model)


def test_a_slice_moves_only_its_own_bytes(ctx, counted):
    buffer = on_device(ctx, np.arange(10_000, dtype="f4").reshape(100, 100))
    counted()
    assert buffer[2, 10:20].tolist() == list(range(210, 220))
    assert counted("download_bytes") == [40]
    assert buffer[50:53, 7].tolist() == [5007, 5107, 5207]
    assert counted("download_bytes") == [3 * 4]
    buffer[70:72] = 1
    buffer.prefetch()
    assert counted("download_bytes", "upload_bytes") == [0, 800]


def test_map_gives_the_hosts_copy(ctx, prog, counted):
    buffer = on_device(ctx, np.zeros((2, 2), "f4"))
    with buffer.map("w") as array:
        array[...] = 5
        with pytest.raises(yoke.Error, match="mapped"):
            prog.add_index(buffer, size=4)
    assert counted("downloads") == [0]
    with pytest.raises(ValueError, match="read-only"):
        array[...] = 6
    prog.add_index(buffer, size=4)
    with buffer.map("r") as again:
        assert again.tolist() == [[5, 6], [7, 8]]
        assert np.shares_memory(array, again)
        assert not again.flags.writeable
    with pytest.raises(yoke.ArgumentError, match="mode"), buffer.map("x"):
        pass


def test_a_mapped_array_outlives_its_buffer_and_context():
    with yoke.Context(backend="mock") as ctx, ctx.zeros(1 << 22, STRUCT).map() as array:
        array["x"] = 7
        part = array[-2:]
    del ctx, array
    gc.collect()
    assert part["x"].tolist() == [7, 7]


def test_a_view_shares_state_and_outlives_its_parent(ctx, prog):
    buffer = ctx.zeros((2, 4), "f4")
    view = buffer.view(3, 3)
    prog.add_index(view, size=3)
    buffer.view(6).fill(9)
    assert buffer.numpy().tolist() == [[0, 0, 0, 0], [1, 2, 9, 9]]
    with pytest.raises(yoke.ArgumentError):
        buffer.view(7, 2)
    del buffer
    assert view.numpy().tolist() == [0, 1, 2]


def test_wrap_uses_the_array_and_keeps_it_alive(ctx, prog):
    array = np.ones(4, "f4")
    buffer, watch = ctx.wrap(array), weakref.ref(array)
    del array
    prog.add_index(buffer, size=4)
    buffer.sync()
    array = watch()
    assert array.tolist() == [1, 2, 3, 4]
    prog.add_index(buffer, size=4)
    del buffer
    assert array.tolist() == [1, 3, 5, 7]
    with pytest.raises(yoke.ArgumentError, match="C order"):
        ctx.wrap(array[::2])


def test_read_only_buffers(ctx, prog):
    marked = ctx.zeros(4, "f4")
    marked.set_readonly()
    for buffer in (marked, ctx.wrap(np.frombuffer(bytes(16), "f4"))):
        with pytest.raises(yoke.Error, match="read-only"):
            prog.add_index(buffer, size=4)
        with pytest.raises(yoke.Error, match="read-only"):
            buffer[0] = 1


def test_a_scope_closes_what_is_not_kept(ctx, counted):
    with ctx.scope():
        lost, kept, exported = (on_device(ctx, np.full(4, n, "i4")) for n in range(3))
        kept.keep()
        exported.export()
    with pytest.raises(yoke.Error) as caught:
        lost.numpy()
    assert caught.value.status == "YOKE_ERROR_RELEASED"
    assert (kept[0], exported[0]) == (1, 2)


def test_collection_and_eviction_free_device_memory(ctx):
    gc.collect()
    before = ctx.stats["device_bytes"]
    first, second = (on_device(ctx, np.ones(1024, "u1")) for _ in range(2))
    ctx.finish()
    assert ctx.stats["device_bytes"] >= before + 2048
    first.evict()
    del second
    ctx.finish()
    ctx.trim()
    assert ctx.stats["device_bytes"] == before
    assert first[-1] == 1
