"""DLPack with no GPU: NumPy on the host, and mock devices that pose as having plain pointers."""

import ctypes
import gc
import mmap
import types
import weakref

import numpy as np
import pytest

import yoke
from conftest import KERNELS

EXTENSION_DEVICE = 12
needs_numpy_2_1 = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy has DLPack 1 from 2.1 on"
)


class Old:
    """A producer from before DLPack 1, with no other way to its memory."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class OnDevice(Old):
    """The memory of a mock device is the host's, so an array can pose as a tensor on one."""

    def __dlpack_device__(self):
        return EXTENSION_DEVICE, 0

    def __dlpack__(self, stream=None):
        assert stream == 1
        capsule = self.array.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int.from_address(tensor + ctypes.sizeof(ctypes.c_void_p)).value = EXTENSION_DEVICE
        return capsule


@pytest.fixture(scope="module")
def ctx():
    return yoke.Context(backend="mock")


@pytest.fixture(scope="module")
def prog(ctx):
    return ctx.load(KERNELS)


@pytest.fixture
def pointers(monkeypatch):
    describe = yoke._yoke.device_describe
    posed = {"_dlpack": (EXTENSION_DEVICE, 0)}
    monkeypatch.setattr(yoke._yoke, "device_describe", lambda device: describe(device) | posed)


@pytest.mark.parametrize("producer", [lambda buffer: buffer, Old])
def test_numpy_shares_a_buffer_past_its_context(producer):
    with yoke.Context(backend="mock") as ctx:
        buffer = ctx.buffer(np.arange(6, dtype="c8").reshape(2, 3))
        array, watch = np.from_dlpack(producer(buffer)), weakref.ref(buffer)
        buffer[1, 2] = 1j
    del buffer, ctx
    gc.collect()
    assert array.tolist() == [[0, 1, 2], [3, 4, 1j]]
    del array
    assert watch() is None


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_unused_capsule_returns_its_loan(ctx, version):
    buffer = ctx.zeros(3, "f4")
    capsule, watch = buffer.__dlpack__(max_version=version), weakref.ref(buffer)
    assert ("versioned" in repr(capsule)) == bool(version)
    del buffer, capsule
    assert watch() is None


@needs_numpy_2_1
def test_a_borrowers_write_is_seen_and_a_copys_is_not(ctx, prog):
    buffer = ctx.zeros(3, "f4")
    np.from_dlpack(buffer)[:] = 5
    np.from_dlpack(buffer, copy=True)[:] = 9
    prog.add_index(buffer, size=3)
    assert buffer.numpy().tolist() == [5, 6, 7]
    buffer.set_readonly()
    assert not np.from_dlpack(buffer).flags.writeable


def test_what_cannot_be_lent(ctx):
    constant = ctx.wrap(b"abcd")
    for lend in (
        constant.__dlpack__,
        ctx.zeros(1, "f4,i4").__dlpack__,
        lambda: ctx.zeros(1, "f4").__dlpack__(dl_device=(2, 0)),
    ):
        with pytest.raises(BufferError):
            lend()


def test_a_host_tensor_is_an_array(ctx, prog):
    x = np.zeros(6, "f4")
    prog.add_index(Old(x[::2]), size=3)
    with ctx.from_dlpack(Old(x)) as buffer:
        buffer.view(5).fill(9)
    assert x.tolist() == [0, 0, 1, 0, 2, 9]


def test_a_device_tensor_is_used_in_place(ctx, prog, pointers, counted):
    x = np.arange(4, dtype="f4")
    prog.saxpy(OnDevice(x), OnDevice(x), 2, size=4)
    assert x.tolist() == [0, 3, 6, 9]
    shared, copy, watch = ctx.from_dlpack(OnDevice(x)), ctx.buffer(OnDevice(x)), weakref.ref(x)
    del x
    prog.add_index(shared, size=4)
    ctx.finish()
    assert watch().tolist() == [0, 4, 8, 12]
    assert counted("uploads", "downloads") == [0, 0]
    assert copy.numpy().tolist() == [0, 3, 6, 9]
    del shared
    assert watch() is None


def test_a_buffers_device_memory_is_lent(ctx, prog, pointers):
    buffer = ctx.buffer(np.ones(4, "f4"))
    assert buffer.__dlpack_device__() == (EXTENSION_DEVICE, 0)
    with ctx.from_dlpack(buffer) as alias:
        prog.add_index(alias, size=4)
    assert buffer.numpy().tolist() == [1, 2, 3, 4]


def test_device_tensors_that_are_refused(prog, pointers):
    x = np.zeros(8, "f4")
    with pytest.raises(yoke.ArgumentError, match=r"'x'.*contiguous"):
        prog.add_index(OnDevice(x[::2]), size=4)
    with pytest.raises(yoke.ArgumentError, match="overlap"):
        prog.saxpy(OnDevice(x[:4]), OnDevice(x[2:6]), 1, size=4)
    with pytest.raises(yoke.ArgumentError, match="float64"):
        prog.add_index(OnDevice(np.zeros(4)), size=4)


def test_a_tensor_on_an_unknown_device_is_refused(prog):
    with pytest.raises(yoke.ArgumentError, match="no backend"):
        prog.add_index(OnDevice(np.zeros(4, "f4")), size=4)


class Immutable(Old):
    """As JAX's arrays are: its capsule is writable, and only its library's name tells."""

    __module__ = "jaxlib._jax"


class SaysReadOnly(Old):
    @property
    def __array_interface__(self):
        return self.array.__array_interface__ | {"data": (self.array.ctypes.data, True)}


@pytest.mark.parametrize("producer", [Immutable, SaysReadOnly])
def test_an_immutable_array_is_read_and_never_written(ctx, prog, producer):
    x, y = np.ones(4, "f4"), np.zeros(4, "f4")
    prog.saxpy(y, producer(x), 2, size=4)
    for written in (producer(x), ctx.from_dlpack(producer(x))):
        with pytest.raises(yoke.Error, match="read-only"):
            prog.add_index(written, size=4)
    assert (x.tolist(), y.tolist()) == ([1] * 4, [2] * 4)


class ImmutableOnDevice(OnDevice):
    __module__ = "jaxlib._jax"


@pytest.mark.parametrize("producer", [Immutable, ImmutableOnDevice])
def test_an_immutable_array_suits_a_pointer_that_is_not_const_but_only_read(
    ctx, pointers, producer
):
    add = ctx.program("kernel void f(global float *y, global float *x) { *y += *x; }").f
    x, y = aligned_zeros(), np.zeros(4, "f4")
    x += 2
    add(y, producer(x), size=1)
    with pytest.raises(yoke.ArgumentError, match=r"'y'.*read-only"):
        add(producer(x), y, size=1)
    assert (x[0], y[0]) == (2, 2)


class Counted(OnDevice):
    """Notes the stream that each export is asked to order."""

    def __init__(self, array, streams):
        self.array, self.streams = array, streams

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return super().__dlpack__(1)


def aligned_zeros():
    """A tensor that is misaligned for the device goes through a buffer."""
    return np.frombuffer(mmap.mmap(-1, 16), "f4")


def test_a_call_on_tensors_makes_no_buffers(ctx, pointers, monkeypatch):
    monkeypatch.setattr(yoke.Context, "_wrap_tensor", None)
    x, y, streams = aligned_zeros(), aligned_zeros(), []
    x += 1
    ctx.load(KERNELS).saxpy(yoke.inout(Counted(y, streams)), Counted(x, streams), 2, size=4)
    assert (y.tolist(), streams) == ([2] * 4, [1, 1])


@pytest.mark.parametrize("by_name", [False, True])
def test_a_queue_can_be_another_librarys_stream(ctx, pointers, monkeypatch, by_name):
    monkeypatch.setattr(yoke.Context, "_wrap_tensor", None)
    own, add_index = ctx.queue(), ctx.load(KERNELS).add_index
    x, streams = aligned_zeros(), []
    with ctx.queue(native=types.SimpleNamespace(cuda_stream=own.native)) as theirs:
        args, named = ([], {"x": Counted(x, streams)}) if by_name else ([Counted(x, streams)], {})
        add_index(*args, **named, size=4, queue=theirs)
        theirs.finish()
    assert (x.tolist(), streams) == ([0, 1, 2, 3], [own.native])
    with pytest.raises(yoke.ArgumentError, match="native="):
        ctx.queue(native="default")


def test_an_array_shares_a_strided_device_tensor(ctx, pointers):
    x = np.arange(8, dtype="f4")
    shared = yoke.array.from_dlpack(OnDevice(x[::-2]), device=ctx)
    shared += 10
    yoke.array.evaluate(shared)
    ctx.finish()
    assert x.tolist() == [0, 11, 2, 13, 4, 15, 6, 17]
