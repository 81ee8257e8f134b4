"""What a sampler reads, worked out in NumPy from the definitions in OpenCL's specification."""

import itertools

import numpy as np

import yoke

SAMPLERS = [
    yoke.sampler(filter, address, normalized)
    for filter in ("nearest", "linear")
    for address in ("edge", "border", "repeat", "mirror")
    for normalized in (False, True)
    if normalized or address in ("edge", "border")
]
TYPES = ["f4", "f2", "u1", "i1", "u2", "i2"]


def picture(shape, dtype="f4"):
    """Return random texels. Floats lie between 0 and 1, and integers anywhere."""
    rng = np.random.default_rng(len(shape) + sum(shape))
    if np.dtype(dtype).kind == "f":
        return rng.random(shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def as_floats(texels):
    if texels.dtype.kind == "f":
        return texels.astype("f8")
    return np.maximum(texels / np.iinfo(texels.dtype).max, -1)


def points(sides, sampler):
    """Return places, x first, up to an image and a half outside and never on a texel's edge."""
    rng = np.random.default_rng(5)
    sides = np.array(sides)
    places = rng.integers(-3 * sides // 2, 5 * sides // 2, (256, len(sides)))
    places[:128] %= sides
    places = places + rng.integers(1, 8, places.shape) / 8
    padded = np.zeros((len(places), 4), "f4")
    padded[:, : len(sides)] = places / sides if sampler.normalized else places
    return padded


def _texels(texels, index, address):
    sides = np.array(texels.shape[-2::-1])
    inside = ((index >= 0) & (index < sides)).all(axis=1, keepdims=True)
    if address == "repeat":
        index = index % sides
    elif address == "mirror":
        index = np.minimum(index % (2 * sides), 2 * sides - 1 - index % (2 * sides))
    found = texels[tuple(np.clip(index, 0, sides - 1).T[::-1])]
    return found * inside if address == "border" else found


def sample(texels, places, sampler):
    """Read `texels`, whose last axis is the channels, at each of the places."""
    sides = np.array(texels.shape[-2::-1])
    at = places[:, : len(sides)].astype("f8") * (sides if sampler.normalized else 1)
    if sampler.filter == "nearest":
        return _texels(texels, np.floor(at).astype(int), sampler.address)
    low = np.floor(at - 0.5).astype(int)
    part = at - 0.5 - low
    return sum(
        np.where(corner, part, 1 - part).prod(axis=1, keepdims=True)
        * _texels(texels, low + corner, sampler.address)
        for corner in itertools.product((0, 1), repeat=len(sides))
    )


def check_samples(found, texels, places, sampler):
    """Texture units weigh with 8 bits, so linear filtering is that close and no closer."""
    expected = sample(as_floats(texels), places, sampler)
    within = 1 / 128 if sampler.filter == "linear" else 1e-6
    np.testing.assert_allclose(found[:, : texels.shape[-1]], expected, atol=within, rtol=0)
