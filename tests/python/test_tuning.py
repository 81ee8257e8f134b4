import numpy as np
import pytest

import yoke
import yoke.array as xp

SOURCE = """
#ifndef STEP
#define STEP 1
#endif
kernel void add(global float *y, global const float *x, float seconds) {
    y[get_global_id(0)] += x[get_global_id(0)] * seconds + (STEP == 3);
}"""


def groups_launched(capfd):
    lines = capfd.readouterr().err.splitlines()
    return [line.split("group ")[1].split()[0] if "group " in line else None for line in lines]


@pytest.fixture
def ctx(tmp_path):
    return yoke.Context(backend="mock", cache_dir=tmp_path / "cache")


def test_no_kind_of_argument_changes(ctx):
    add = ctx.program(SOURCE).add
    plain, strided = np.ones(4, "f4"), np.ones(8, "f4")[::2]
    array = xp.ones(8, dtype=xp.float32, device=ctx.device)[::2]
    for y in (plain, strided, ctx.buffer(plain), array):
        best = add.tune(y, np.ones(4, "f4"), seconds=2, size=4, groups=[2, 3])
        assert (best.group, best.defines, best.kernel) == ((2,), {}, add)
        assert [trial.problem is None for trial in best.trials] == [True, False]
        assert np.asarray(y).tolist() == [1, 1, 1, 1]


def test_a_value_that_changes_the_results_is_rejected(ctx, capfd):
    y, x = np.zeros(4, "f4"), np.ones(4, "f4")
    add = ctx.program(SOURCE, options="-D STEP=1").add
    best = add.tune(y, x, 2, size=4, groups=[2], defines={"STEP": [3, 5]})
    assert best.defines == {"STEP": 5}
    assert [trial.problem for trial in best.trials] == ["its results in 'y' differ", None]
    ctx.mode |= yoke.Mode.TRACE_LAUNCHES
    best.kernel(y, x, 2, size=4)
    assert groups_launched(capfd) == ["2"]
    assert y.tolist() == [2, 2, 2, 2]


def test_tune_on_tunes_the_first_large_launch_for_later_contexts(tmp_path, capfd):
    settings = {"backend": "mock", "cache_dir": tmp_path / "cache", "tune": True}
    y, x = np.zeros(1 << 16, "f4"), np.ones(1 << 16, "f4")
    first = yoke.Context(**settings)
    add = first.program(SOURCE).add
    add(y[:4], x[:4], 1, size=4)
    assert first.stats["launches"] == 1
    add(y, x, 1, size=y.size)
    assert first.stats["launches"] > 4
    first.mode |= yoke.Mode.TRACE_LAUNCHES
    add(y, x, 1, size=y.size)
    yoke.Context(**settings, trace="launches").program(SOURCE).add(y, x, 1, size=y.size)
    tuned, later = groups_launched(capfd)
    assert tuned == later
    assert y[[0, -1]].tolist() == [4, 3]


def test_an_exception_in_progress_stops_it(ctx):
    def stop(done, total):
        raise TimeoutError(f"{done} of {total}")

    y = np.zeros(4, "f4")
    with pytest.raises(TimeoutError, match="1 of 2"):
        ctx.program(SOURCE).add.tune(y, y, 1, size=4, groups=[2, 4], progress=stop)


def test_padded_arrays_and_images_keep_their_shapes(ctx):
    prog = ctx.program("""kernel void k(global float3 *p, read_only image2d_t picture) {
        p[get_global_id(0)] += read_imagef(picture, (int2)(get_global_id(0), 1)).x; }""")
    points, picture = np.zeros((4, 3), "f4"), np.ones((2, 4), "f4")
    assert prog.k.tune(points, picture, size=4, groups=[2]).group == (2,)
    assert not points.any()


@pytest.mark.filterwarnings("error")
def test_neither_a_tuning_nor_a_failed_launch_leaves_a_warning(ctx):
    prog = ctx.program("""kernel void flat(global float *y) { y[get_global_id(0)] = 1; }
        kernel void square(global float *y) { y[get_global_id(0) + get_global_id(1)] = 1; }""")
    y = ctx.zeros(4, "float32")
    prog.flat.tune(y, size=(2, 2), groups=[(1, 1)])
    prog.square(y, size=(2, 2))
    with y.map(), pytest.raises(yoke.Error):
        prog.flat(y, size=(2, 3))
    prog.square(y, size=(2, 2))
    with pytest.warns(Warning, match="dimension 1"):
        prog.flat(y, size=(2, 3))
