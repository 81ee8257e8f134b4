"""The binding as a guest: imports, collection, exit, Ctrl-C, forks, pickles and the examples."""

import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import weakref

import numpy as np
import pytest

import yoke
from conftest import BACKEND, KERNELS, ROOT, output_of, run_example, script

# The kernel spins until the host sets a flag, which takes a device that shares the host's memory.
SPINNING = """
import signal, threading
spin = ctx.program("kernel void spin(volatile global int *x) { x[1] = 1; while (!x[0]) {} }").spin
page = np.frombuffer(__import__("mmap").mmap(-1, 4096), "i4")
def once_spinning(function):
    def watch():
        while not page[1]: pass
        function()
    threading.Thread(target=watch, daemon=True).start()
def ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
"""
ON_CPU = os.environ | {"YOKE_DEVICE": "cpu"}


def test_importing_starts_no_driver():
    maps = output_of([sys.executable, "-c", "import yoke; print(open('/proc/self/maps').read())"])
    assert "libyoke" in maps
    assert not any(name in maps for name in ("libOpenCL", "libcuda", "libvulkan", "mock.so"))


def test_objects_are_collected_in_any_order():
    for order in itertools.permutations(range(5)):
        ctx = yoke.Context(backend="mock")
        buffer, queue = ctx.wrap(array := np.zeros(4, "i4")), ctx.queue()
        buffer.fill(7, queue=queue)
        objects, watch = [ctx, buffer, buffer.view(1), queue, queue.record()], weakref.ref(ctx)
        del ctx, buffer, queue
        for index in order:
            objects[index] = None
        assert (watch(), array.tolist()) == (None, [7] * 4)


def test_a_cycle_is_collected():
    ctx = yoke.Context(backend="mock")
    held = [ctx, ctx.wrap(np.zeros(1 << 22, "i4"))]
    held[1].fill(1)
    ctx.set_log(held.append)
    watch = weakref.ref(ctx)
    del ctx, held
    gc.collect()
    assert watch() is None


def test_exit_runs_callbacks_and_is_quiet():
    body = """
        import threading
        x, queue = ctx.wrap(np.zeros(4, "f4")), ctx.queue()
        ctx.set_log(lambda line: None)
        ctx.mode |= yoke.Mode.TRACE
        lent = np.from_dlpack(yoke.Context(backend="mock").zeros(4, "f4"))
        def forever(buffer=ctx.zeros(4, "f4"), kernel=prog.add_index):
            while True:
                kernel(buffer, size=4)
                buffer[0]
        threading.Thread(target=forever, daemon=True).start()
        prog.add_index(x, size=4, queue=queue)
        queue.callback(lambda error: print(error, x[3]))
    """
    assert output_of(script(body)) == "None 3.0\n"


def test_the_default_context_reports_its_profile_at_exit():
    body = f"""import yoke, yoke.array as xp
x = xp.asarray([1.0, 2.0], xp.float32)
yoke.load({str(KERNELS)!r}).add_index(x, size=2)"""
    env = os.environ | {"YOKE_BACKEND": BACKEND, "YOKE_PROFILE": "on"}
    done = subprocess.run([sys.executable, "-c", body], env=env, capture_output=True, text=True)
    assert (done.returncode, "add_index" in done.stderr) == (0, True)


def test_ctrl_c_ends_a_wait_that_lets_other_threads_run():
    body = """
once_spinning(ctrl_c)
try:
    spin(page, size=1)
except KeyboardInterrupt:
    print("interrupted", ctx.device.queue.record().wait(0.01))
page[0] = 1
ctx.finish()
print("finished")
"""
    output = output_of(script(SPINNING + body, "opencl"), env=ON_CPU)
    assert output == "interrupted False\nfinished\n"


def test_ctrl_c_ends_the_program_without_waiting():
    body = """
once_spinning(ctrl_c)
buffer = ctx.wrap(page)
with ctx, ctx.compute():
    spin(buffer, size=1)
    ctx.finish()
"""
    command = script(SPINNING + body, "opencl")
    done = subprocess.run(command, env=ON_CPU, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")


@pytest.mark.parametrize(
    "block",
    [
        "with ctx.queue() as q: spin(buffer, size=1, queue=q); q.finish()",
        "with buffer: spin(buffer, size=1); buffer.sync()",
        "with buffer: spin(buffer, size=1)",
        "spin(buffer, size=1); del buffer; threading.Event().wait(30)",
        "with ctx.scope(): buffer.close(); w = ctx.wrap(page); spin(w, size=1); w.sync()",
    ],
)
def test_ctrl_c_ends_a_close(block):
    command = script(f"{SPINNING}once_spinning(ctrl_c)\nbuffer = ctx.wrap(page)\n{block}", "opencl")
    done = subprocess.run(command, env=ON_CPU, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")


def test_ctrl_c_at_any_moment_ends_the_blocks_that_began():
    body = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        u = ctx.zeros(4, "f4")
        for attempt in range(600):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-6 * (1 + attempt % 150))
                while True:
                    with u.map(), ctx.scope(), ctx.compute():
                        pass
                    with ctx.record():
                        pass
            except KeyboardInterrupt:
                pass
            u[0] += 1  # refused while it is mapped, or while the thread records
        print(u[0])
    """
    done = subprocess.run(script(body), capture_output=True, text=True, timeout=60)
    assert done.stdout == "600.0\n", done.stderr


def test_a_file_over_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.cl").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(yoke.ArgumentError, match="256 MiB"):
        yoke.Context(backend="mock").load(file.name)


def test_a_forked_child_is_told_to_spawn():
    body = """
        import os, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = ctx.zeros(4, "f4")
        prog.add_index(x, size=4)
        if os.fork() == 0:
            try:
                prog.add_index(x, size=4)
            except yoke.Error as error:
                print('get_context("spawn")' in str(error))
        else:
            print(os.wait()[1], x[3])
    """
    assert output_of(script(body)) == "True\n0 3.0\n"


def test_a_forked_pool_fails_and_does_not_hang():
    body = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        def task(kernel, buffer):
            kernel(buffer, size=4)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply(task, (prog.add_index, ctx.zeros(4, "f4")))
            except yoke.Error as error:
                print(error.status)
    """
    assert output_of(script(body, "opencl")) == "YOKE_ERROR_FORKED\n"


def test_a_million_launches_leave_memory_flat():
    body = """
        import gc, sys
        def launch(times, y=ctx.zeros(1, "f4"), x=ctx.buffer([1], "f4"), one=np.float32(1)):
            for _ in range(times // 1000):
                for _ in range(999):
                    prog.saxpy(y, x, one, size=(1,))
                prog.saxpy(yoke.inout(y), np.ones(4, "f4")[::2], a=1, size=1)
            total = y[0]
            gc.collect()  # also empties the interpreter's free lists
            return total, int(open("/proc/self/statm").read().split()[1]), sys.getallocatedblocks()
        before, after = launch(50_000), launch(1_000_000)
        print(*(int(b - a) for a, b in zip(before, after)))
    """
    launches, pages, blocks = map(int, output_of(script(body, "opencl"), env=ON_CPU).split())
    assert launches == 1_000_000
    assert pages < 1000  # 4 bytes a launch
    assert blocks < 500


def test_a_pickle_finds_the_same_context_and_program(ctx):
    prog = ctx.load(KERNELS)
    things = ctx, prog, prog.saxpy
    assert all(a is b for a, b in zip(things, pickle.loads(pickle.dumps(things)), strict=True))
    saved = pickle.dumps(prog)
    prog.close()
    assert "saxpy" in pickle.loads(saved)


def in_worker(saxpy, y):
    saxpy(2, np.ones(3, "f4"), y, size=3)
    stats = y.context.stats
    return y, stats["launches"], stats["compiles"] + stats["cache_hits"], y.context.settings


def test_a_spawned_worker_reopens_once(tmp_path):
    ctx = yoke.Context(backend=BACKEND, memory_limit="64M")
    copy = tmp_path / "gone.cl"
    copy.write_bytes(KERNELS.read_bytes())
    saxpy = ctx.load(copy).kernel("saxpy", order=["a", "x", "y"])
    copy.unlink()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        results = [pool.apply(in_worker, (saxpy, ctx.buffer([n] * 3, "f4"))) for n in range(3)]
    for n, (y, launches, builds, settings) in enumerate(results):
        assert (y.context, y[0], launches, builds) == (ctx, n + 2, n + 1, results[0][2])
        assert settings["memory_limit"] == ctx.settings["memory_limit"]


def test_the_heat_example():
    u = np.zeros((500, 700))
    u[200:300, 300:400] = 100
    for _ in range(200):
        u[1:-1, 1:-1] += 0.2 * (
            u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] - 4 * u[1:-1, 1:-1]
        )
    assert float(run_example("heat.py")) == pytest.approx(u[200, 300], rel=1e-5)
    assert len((ROOT / "examples/heat.py").read_text().splitlines()) <= 10


def test_the_dask_example():
    pytest.importorskip("distributed", reason="dask.distributed is not installed")
    assert "starts at 837799: 524 steps" in run_example("dask_blocks.py")
