"""Queues, events, graphs and streams."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yoke
from conftest import KERNELS


def test_queues_events_and_callbacks(ctx, prog):
    first, second, x = ctx.queue(), ctx.queue(priority=1), ctx.zeros(4, "f4")
    start = first.record(timed=True)
    prog.add_index(x, size=4, queue=first)
    end = first.record(timed=True)
    second.wait(end)
    prog.add_index(x, size=4, queue=second)
    calls = []
    second.callback(lambda error: calls.append((error, threading.get_ident(), x[3])))
    second.flush()
    second.finish()
    [(error, thread, value)] = calls
    assert (error, value) == (None, 6)
    assert thread != threading.get_ident()
    assert end.wait(float("inf")) and end.done
    assert start.elapsed(end) >= 0


def test_a_late_failure_reaches_the_callback_and_finish():
    ctx, errors = yoke.Context(backend="mock", mock={"fail": "late:1"}), []
    x, queue = ctx.zeros(4, "f4"), ctx.queue()
    ctx.load(KERNELS).add_index(x, size=4, queue=queue)
    queue.callback(errors.append)
    with pytest.raises(yoke.DeviceError):
        queue.finish()
    assert [type(error) for error in errors] == [yoke.DeviceError]
    with pytest.raises(yoke.DeviceError):
        x.numpy()


def test_an_exception_in_a_callback_is_reported(ctx, monkeypatch):
    reported = []
    monkeypatch.setattr("sys.unraisablehook", lambda details: reported.append(details.exc_type))
    ctx.device.queue.callback(lambda error: 1 / 0)
    ctx.finish()
    assert reported == [ZeroDivisionError]


def test_threads_share_a_kernel(ctx, prog):
    def work(a):
        y, x = ctx.zeros(4, "f4"), ctx.buffer(np.ones(4, "f4"))
        for _ in range(100):
            prog.saxpy(y, x, a, size=4)
        return y[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [0, 100, 200, 300]


def test_a_graph_replays_with_new_scalars_and_new_data(ctx, prog):
    y, x = ctx.zeros(4, "f4"), ctx.buffer(np.ones(4, "f4"))
    with ctx.record() as graph:
        prog.saxpy(y, x, 1, size=4)
        prog.saxpy(y, x, 10, size=4)
        with pytest.raises(yoke.Error):
            prog.add_index(np.ones(4, "f4"), size=4)
    assert y[0] == 0
    graph.replay(times=3)
    assert y[0] == 33
    graph.set(1, a=np.float32(100))
    graph.replay()
    assert y[0] == 134
    graph.set(a=2)
    x[0] = 1000
    graph.replay()
    assert y[:2].tolist() == [4134, 138]


def test_a_graph_keeps_what_it_uses(ctx):
    y, wrapped = ctx.zeros(4, "f4"), ctx.wrap(np.ones(4, "f4"))
    saxpy, queue, scratch = ctx.load(KERNELS).saxpy, ctx.queue(), ctx.zeros(4, "f4")
    with ctx.record() as graph:
        scratch.fill(5)
        saxpy(scratch, yoke.readonly(wrapped), 2, size=4, queue=queue)
        y.copy_from(scratch)
    del saxpy, queue, scratch, wrapped
    gc.collect()
    graph.replay()
    assert y.numpy().tolist() == [7] * 4


def stream(prog, x, **options):
    table = yoke.whole(np.array([10, 20, 30], "i4"))
    prog.look_up.stream(x, table, yoke.CHUNK_START, count=yoke.CHUNK_SIZE, size=x.size, **options)


def test_a_file_larger_than_the_device_streams(tmp_path):
    ctx, count = yoke.Context(backend="mock", memory_limit="256K"), 300_001
    keys, seen = np.arange(count, dtype="i4") % 3, []
    keys.tofile(tmp_path / "x")
    x = np.memmap(tmp_path / "x", "i4")
    stream(ctx.load(KERNELS), x, progress=lambda *state: seen.append(state))
    x.flush()
    assert_array_equal(np.fromfile(tmp_path / "x", "i4"), 10 + 10 * keys + np.arange(count))
    assert len(seen) > 4 and seen == sorted(seen) and seen[-1] == (count, count)


def test_the_bar_and_a_strided_stream(prog, capsys):
    x = np.zeros(2048, "i4")
    stream(prog, x[::2], chunk=256, progress=True)
    assert_array_equal(x.reshape(-1, 2).T, [10 + np.arange(1024), np.zeros(1024)])
    assert f"look_up [{'#' * 30}] 100%" in capsys.readouterr().err


def test_an_exception_in_progress_ends_the_call(prog):
    calls = []
    with pytest.raises(ZeroDivisionError):
        stream(prog, np.zeros(4096, "i4"), chunk=256, progress=lambda *s: calls.append(s) or 1 / 0)
    assert len(calls) == 1
