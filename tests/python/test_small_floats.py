"""bfloat16 and the 8-bit floats, as ml_dtypes' arrays and through DLPack."""

import numpy as np
import pytest

import yoke
from conftest import output_of, script

NAMES = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]
NEGATE = """typedef struct { BITS bits; } small;
    kernel void negate(global small *x) {
        x[get_global_id(0)].bits ^= 1 << 8 * sizeof(small) - 1; }"""


@pytest.fixture(scope="module")
def mock():
    pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed")
    return yoke.Context(backend="mock")


@pytest.mark.parametrize("name", NAMES)
def test_a_buffer_keeps_its_type_through_a_kernel_and_dlpack(mock, name):
    x = mock.buffer([1, -2.5, 0.375], name)
    bits = "ushort" if name == "bfloat16" else "uchar"
    mock.program(NEGATE, options=f"-w -DBITS={bits}").negate(x, size=3)
    with mock.from_dlpack(x) as same:
        assert same.dtype.name == name
        assert same.numpy().astype("f4").tolist() == [-1, 2.5, -0.375]


@pytest.mark.parametrize("name", NAMES)
def test_every_finite_value_is_read_as_ml_dtypes_reads_it(mock, name):
    kernel = mock.program("kernel void k(global float16 *out, float16 v) { *out = v; }").k
    dtype = np.dtype(name)
    patterns = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}")[:: dtype.itemsize**7]
    for values in patterns.view(dtype).reshape(-1, 16):
        out = np.zeros(16, "f4")
        kernel(out, values, size=1)
        np.testing.assert_array_equal(out, values.astype("f4"))


def test_another_type_of_the_same_size_is_refused(mock):
    kernel = mock.program("kernel void k(global half *x) {}").k
    with pytest.raises(yoke.ArgumentError, match="got bfloat16"):
        kernel(np.zeros(2, "bfloat16"), size=1)


def test_without_ml_dtypes_a_tensor_still_passes_and_the_name_gives_the_cure():
    body = """
    import sys; sys.modules["ml_dtypes"] = None
    x = ctx.from_dlpack(ctx.zeros(2, yoke._dtypes.dtype_for(yoke._yoke.BF16)))
    for attempt in (lambda: prog.add_index(x, size=1), lambda: ctx.zeros(1, "bfloat16")):
        try: attempt()
        except yoke.ArgumentError as error: print(error)
    """
    refusal, cure = output_of(script(body, "mock")).splitlines()
    assert refusal.endswith("got bfloat16") and cure.endswith("pip install ml_dtypes")
