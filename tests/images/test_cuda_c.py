"""CUDA C's texture and surface objects."""

import numpy as np
import pytest
from reference import SAMPLERS, TYPES, as_floats, check_samples, picture, points

import yoke

SOURCE = """
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void sample2(float4 *out, cudaTextureObject_t in, const float4 *at) {
    out[I] = tex2D<float4>(in, at[I].x, at[I].y);
}
__global__ void sample3(float4 *out, cudaTextureObject_t in, const float4 *at) {
    out[I] = tex3D<float4>(in, at[I].x, at[I].y, at[I].z);
}
__global__ void first_channel(float *out, cudaTextureObject_t in) {
    out[I] = tex2D<float>(in, threadIdx.x, blockIdx.x);
}
__global__ void invert(cudaSurfaceObject_t out, cudaTextureObject_t in) {
    uchar2 texel = tex2D<uchar2>(in, threadIdx.x, blockIdx.x);
    surf2Dwrite(make_uchar2(texel.y, ~texel.x), out, 2 * threadIdx.x, blockIdx.x);
}
__global__ void count(cudaSurfaceObject_t volume) {
    int x = 4 * threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    surf3Dwrite(surf3Dread<int>(volume, x, y, z) + z, volume, x, y, z);
}
__global__ void handle(unsigned long long *out, cudaTextureObject_t number) { *out = number; }
"""


@pytest.fixture(scope="module")
def prog(ctx):
    return ctx.program(SOURCE, language="cuda")


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
@pytest.mark.parametrize("shape", [(8, 16, 4), (4, 2, 8, 4)], ids=["2d", "3d"])
def test_every_filter_and_address(prog, shape, sampler):
    texels, places = picture(shape), points(shape[-2::-1], sampler)
    found = np.zeros_like(places)
    kernel = prog.sample2 if len(shape) == 3 else prog.sample3
    kernel(found, texels, sampler, places, grid=len(places) // 64, block=64)
    check_samples(found, texels, places, sampler)


@pytest.mark.parametrize("dtype", TYPES)
def test_formats_are_read_as_floats(prog, dtype):
    texels, found = picture((5, 7), dtype), np.zeros((5, 7), "f4")
    prog.first_channel(found, texels, grid=5, block=7)
    np.testing.assert_allclose(found, as_floats(texels), atol=1e-6)


def test_integers_pass_from_a_texture_to_a_surface(prog):
    texels, out = picture((5, 7, 2), "u1"), np.full((5, 7, 2), 9, "u1")
    prog.invert(out, texels, grid=4, block=7)
    np.testing.assert_array_equal(out[:4], np.stack([texels[:4, :, 1], ~texels[:4, :, 0]], -1))
    assert (out[4] == 9).all()


def test_a_surface_is_read_and_written_in_place(ctx, prog):
    start = picture((3, 4, 5), "i2").astype("i4")
    volume = ctx.buffer(start)
    for _ in range(2):
        prog.count(volume, grid=1, block=(5, 4, 3))
    np.testing.assert_array_equal(volume.numpy(), start + 2 * np.arange(3)[:, None, None])


def test_a_handle_of_the_callers_is_still_a_number(prog):
    out = np.zeros(1, "u8")
    prog.handle(out, 2**40 + 3, grid=1, block=1)
    assert out[0] == 2**40 + 3


def test_three_channels_are_refused(prog):
    with pytest.raises(yoke.ArgumentError, match="got 3; add a fourth"):
        prog.first_channel(np.zeros(1, "f4"), np.zeros((4, 4, 3), "f4"), grid=1, block=1)
