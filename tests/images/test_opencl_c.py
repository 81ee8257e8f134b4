"""OpenCL C's images and samplers, on any backend."""

import numpy as np
import pytest
from reference import SAMPLERS, TYPES, as_floats, check_samples, picture, points

import yoke
from conftest import OPTIONS, open_context

SOURCE = """
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define I get_global_id(0)
#define HERE (int2)(get_global_id(0), get_global_id(1))
const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void sample2(global float4 *out, read_only image2d_t in, sampler_t how, global float4 *at) {
    out[I] = read_imagef(in, how, at[I].xy);
}
kernel void sample3(global float4 *out, image3d_t in, sampler_t how, global float4 *at) {
    out[I] = read_imagef(in, how, at[I]);
}
kernel void copy(write_only image2d_t out, read_only image2d_t in, float scale) {
    write_imagef(out, HERE, scale * read_imagef(in, HERE));
}
kernel void copy3(write_only image3d_t out, read_only image3d_t in) {
    int4 at = (int4)(HERE, get_global_id(2), 0);
    write_imagef(out, at, read_imagef(in, plain, at) + get_image_depth(in));
}
kernel void shift_signed(write_only image2d_t out, read_only image2d_t in) {
    write_imagei(out, HERE, read_imagei(in, plain, HERE - (int2)(1, 0)));
}
kernel void shift_unsigned(write_only image2d_t out, read_only image2d_t in) {
    write_imageui(out, HERE, read_imageui(in, plain, HERE - (int2)(1, 0)));
}
float4 first(image2d_t of) { return read_imagef(of, plain, (int2)0); }
kernel void indirect(global float4 *out, image2d_t in) {
    *out = first(in) + (float4)(0, 0, get_image_width(in), get_image_dim(in).y);
}
kernel void add(global float *x, float step) { x[I] += step; }
"""


@pytest.fixture(scope="module")
def prog(ctx):
    return ctx.program(SOURCE)


def or_skip(kernel, *args, **keywords):
    """Launch, unless the device lacks the format, which it must say."""
    try:
        kernel(*args, **keywords)
    except yoke.Error as error:
        if "use 4 channels of float32 or uint8" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
@pytest.mark.parametrize("shape", [(8, 16, 4), (4, 2, 8, 4)], ids=["2d", "3d"])
def test_every_filter_and_address(prog, shape, sampler):
    texels, places = picture(shape), points(shape[-2::-1], sampler)
    found = np.zeros_like(places)
    kernel = prog.sample2 if len(shape) == 3 else prog.sample3
    kernel(found, texels, sampler, places, size=len(places))
    check_samples(found, texels, places, sampler)


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize("dtype", TYPES)
def test_formats_are_read_and_written_as_floats(prog, dtype, channels):
    texels = picture((5, 7, channels), dtype)
    wide, back = np.zeros((5, 7, 4), "f4"), np.zeros_like(texels)
    or_skip(prog.copy, wide, texels, 1, size=(7, 5))
    np.testing.assert_allclose(wide[..., :channels], as_floats(texels), atol=1e-6)
    assert (wide[..., channels:] == [0, 0, 0, 1][channels:]).all()
    or_skip(prog.copy, back, wide, 1, size=(7, 5))
    np.testing.assert_array_equal(as_floats(back), as_floats(texels))


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4"])
def test_formats_are_read_and_written_as_integers(prog, dtype, channels):
    texels = picture((3, 6, channels), dtype)
    moved = np.ones_like(texels)
    kernel = prog.shift_signed if dtype[0] == "i" else prog.shift_unsigned
    or_skip(kernel, moved, texels, size=(6, 3))
    np.testing.assert_array_equal(moved[:, 1:], texels[:, :-1])
    assert not moved[:, 0].any()


def test_a_volume_is_written(prog):
    texels, out = picture((3, 4, 5)), np.zeros((3, 4, 5), "f4")
    prog.copy3(out, texels, size=(5, 4, 3))
    np.testing.assert_array_equal(out, texels + 3)


def test_what_a_kernel_leaves_unwritten_stays_and_the_rest_saturates(prog):
    out = np.full((2, 3), 7, "u1")
    prog.copy(out, np.array([[-1, 0.5, 2]], "f4"), 0.8, size=(3, 1))
    assert out.tolist() == [[0, 102, 255], [7, 7, 7]]


def copies_in(ctx, work):
    before = len(ctx.profile.records())
    work()
    ctx.finish()
    return sum(r.kind == "copy" for r in ctx.profile.records()[before:])


def test_a_picture_passes_between_image_and_buffer_kernels_and_is_converted_once():
    with open_context(profile=True) as ctx:
        prog, start = ctx.program(SOURCE), picture((4, 8))
        a, b = ctx.buffer(start), ctx.zeros((4, 8), "f4")

        def double():
            prog.copy(yoke.out(b), a, 2, size=(8, 4))

        assert copies_in(ctx, double) == 2  # a to its image, and back to b
        assert copies_in(ctx, double) == 1
        ctx.mode.profile = False
        for _ in range(3):
            prog.add(a, 1, size=32)
            prog.add(a, 1, size=32)
            double()
        prog.add(b, 0.5, size=32)
        np.testing.assert_allclose(b.numpy(), 2 * (start + 6) + 0.5, rtol=1e-6)
        a[1, 2] = 10
        double()
        assert b[1, 2] == 20


def test_graphs_queues_and_views_see_every_change(ctx, prog):
    a, b, other = ctx.zeros((2, 4), "f4"), ctx.zeros((2, 4), "f4"), ctx.queue()
    with ctx.record() as graph:
        prog.add(a, 1, size=8)
        prog.copy(b, a, 1, size=(4, 2), queue=other)
        prog.copy(a, b, 2, size=(4, 2))
    graph.replay(3)
    prog.add(a.view(5, 1), 1, size=1, queue=other)
    prog.copy(b, a, 1, size=(4, 2))
    assert b.numpy().tolist() == [[14] * 4, [14, 15, 14, 14]]


@pytest.mark.parametrize("options", [{"memory_limit": "640K"}, {"minimize_copies": False}], ids=str)
def test_images_make_way_and_follow_the_mode(options):
    with open_context(**options) as ctx:
        prog = ctx.program(SOURCE)
        pictures = [ctx.buffer(np.full((128, 256), n, "f4")) for n in range(6)]
        for n in [*range(5), *range(5)]:
            prog.copy(pictures[n + 1], pictures[n], 2, size=(256, 64))
            prog.add(pictures[n + 1], 1, size=256)
        assert [p[0, 0] for p in pictures] == [0, 1, 3, 7, 15, 31]
        assert [p[127, 0] for p in pictures] == list(range(6))


def test_an_image_that_is_passed_on_takes_its_type_from_the_data(prog):
    out = np.zeros(4, "f4")
    prog.indirect(out, np.full((3, 5), 0.5, "f4"), size=1)
    assert out.tolist() == [0.5, 0, 5, 4]
    narrow = np.full((3, 5), 51, "u1")
    if OPTIONS["backend"] == "spirv":  # it samples in software, and converts as each read asks
        prog.indirect(out, narrow, size=1)
        assert out.tolist() == pytest.approx([0.2, 0, 5, 4])
    else:
        with pytest.raises(yoke.ArgumentError, match="cannot tell whether"):
            prog.indirect(out, narrow, size=1)


@pytest.mark.parametrize(
    ("texels", "sampler", "message"),
    [
        (np.zeros((4, 4, 3), "u1"), yoke.sampler(), "got 3; add a fourth"),
        (np.zeros(16, "f4"), yoke.sampler(), r"shape \(height, width\)"),
        (np.zeros((2, 2, 2, 2), "f4"), yoke.sampler(), "an image of 2 axes"),
        (np.zeros((4, 4)), yoke.sampler(), "got float64; convert it"),
        (np.zeros((4, 4), "i4"), yoke.sampler(), "takes as floats, got int32"),
        (np.zeros((0, 4), "f4"), yoke.sampler(), "got 0"),
        (None, yoke.sampler(), "give a buffer or an array"),
        (np.zeros((4, 4), "f4"), 0, "give a sampler"),
        (np.zeros((4, 4), "f4"), yoke.sampler(address="repeat"), "needs normalized"),
    ],
)
def test_what_cannot_be_an_image_is_refused(prog, texels, sampler, message):
    with pytest.raises(yoke.ArgumentError, match=message):
        prog.sample2(np.zeros(4, "f4"), texels, sampler, np.zeros(4, "f4"), size=1)


def test_a_picture_cannot_be_written_while_it_is_read(ctx, prog):
    both = ctx.zeros((2, 2), "f4")
    with pytest.raises(yoke.ArgumentError, match="'out' is written, and overlaps 'in'"):
        prog.copy(both, both, 1, size=(2, 2))


def test_a_side_past_the_limit_is_refused_or_works(prog):
    out, long = np.zeros(4, "f4"), np.ones((1, 1 << 20), "f4")
    try:
        prog.indirect(out, long, size=1)
    except yoke.Error as error:
        assert "has a width of 1048576" in str(error)
    else:
        assert out[2] == 1 << 20


def test_an_image_kernel_is_tuned(prog):
    out = np.zeros((4, 4), "f4")
    best = prog.copy.tune(out, picture((4, 4)), 2, size=(4, 4), groups=[(2, 2)])
    assert best.group == (2, 2)
    assert not out.any()
