"""GLSL's images and samplers."""

import numpy as np
import pytest
from reference import SAMPLERS, TYPES, as_floats, check_samples, picture, points

import yoke

PLACES = """
layout(binding = 0) buffer Out { vec4 found[]; };
layout(binding = 9) readonly buffer At { vec4 at[]; };
#define I gl_GlobalInvocationID.x
"""


@pytest.fixture(scope="module")
def shader(ctx):
    built = {}

    def build(body):
        if body not in built:
            text = f"#version 450\n#define HERE ivec2(gl_GlobalInvocationID)\n{body}"
            built[body] = ctx.program(yoke.Source("k.comp", text=text)).k
        return built[body]

    return build


def sampling(dims):
    return f"""{PLACES} layout(binding = 1) uniform sampler{dims}D map;
        void main() {{ found[I] = textureLod(map, at[I].{"xyz"[:dims]}, 0); }}"""


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
@pytest.mark.parametrize("shape", [(8, 16, 4), (4, 2, 8, 4)], ids=["2d", "3d"])
def test_every_filter_and_address(shader, shape, sampler):
    texels, places = picture(shape), points(shape[-2::-1], sampler)
    found, kernel = np.zeros_like(places), shader(sampling(len(shape) - 1))
    if len(shape) == 4 and not sampler.normalized:
        with pytest.raises(yoke.Error, match="only by normalized coordinates"):
            kernel(found, texels, sampler, places, size=len(places))
        return
    kernel(found, texels, sampler, places, size=len(places))
    check_samples(found, texels, places, sampler)


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize("dtype", TYPES)
def test_without_a_sampler_the_nearest_texel_is_read_from_0_to_1(shader, dtype, channels):
    usual = yoke.sampler(normalized=True)
    texels, places = picture((4, 8, channels), dtype), points((8, 4), usual)
    found = np.zeros_like(places)
    shader(sampling(2))(found, texels, places, size=len(places))
    check_samples(found, texels, places, usual)


def test_a_texture_and_a_sampler_of_their_own(shader):
    kernel = shader(f"""{PLACES} layout(binding = 1) uniform texture2D map;
        layout(binding = 2) uniform sampler how;
        void main() {{ found[I] = textureLod(sampler2D(map, how), at[I].xy, 0); }}""")
    assert kernel.signature == "k(vec4* found, texture2D map, sampler how, const vec4* at)"
    for sampler in SAMPLERS[-2:]:
        texels, places = picture((4, 8, 4)), points((8, 4), sampler)
        found = np.zeros_like(places)
        kernel(found, texels, sampler, places, size=len(places))
        check_samples(found, texels, places, sampler)


def test_storage_images_have_their_qualifier_s_format(ctx, shader):
    kernel = shader("""layout(binding = 0, rgba16f) uniform image2D total;
        layout(binding = 1, rgba8) uniform readonly image2D part;
        void main() { imageStore(total, HERE, imageLoad(total, HERE) + imageLoad(part, HERE)); }""")
    part, total = picture((3, 5, 4), "u1"), ctx.zeros((3, 5, 4), "f2")
    with ctx.compute():
        for _ in range(40):
            kernel(total, ctx.buffer(part), size=(5, 3))
    np.testing.assert_allclose(total.numpy(), 40 * as_floats(part), rtol=0.03)
    with pytest.raises(yoke.ArgumentError, match="has 4 channels of uint8, got 4 of float32"):
        kernel(total, picture((3, 5, 4)), size=(5, 3))


def test_integers_and_volumes(shader):
    kernel = shader("""layout(binding = 0, r32i) uniform writeonly iimage3D out_;
        layout(binding = 1) uniform isampler3D in_;
        void main() { ivec3 at = ivec3(gl_GlobalInvocationID);
            imageStore(out_, at, texelFetch(in_, at, 0) * textureSize(in_, 0).z); }""")
    texels, out = picture((2, 3, 5), "i2"), np.zeros((2, 3, 5), "i4")
    kernel(yoke.out(out), texels, size=(5, 3, 2))
    np.testing.assert_array_equal(out, 2 * texels.astype("i4"))
    with pytest.raises(yoke.ArgumentError, match="cannot filter integers"):
        kernel(out, texels, yoke.sampler("linear", normalized=True), size=(5, 3, 2))


def test_a_side_past_the_limit_is_refused(shader):
    places = np.zeros((1, 4), "f4")
    with pytest.raises(yoke.Error, match=r"has a height of 1048576.*work on tiles"):
        shader(sampling(2))(places.copy(), np.zeros((1 << 20, 1), "u1"), places, size=1)
