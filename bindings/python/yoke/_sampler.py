"""Samplers, which say how a kernel reads an image between and beyond its texels."""

from dataclasses import dataclass
from typing import Literal

from . import _yoke
from ._errors import ArgumentError

Filter = Literal["nearest", "linear"]
Address = Literal["edge", "border", "repeat", "mirror"]

_FILTERS = {"nearest": 0, "linear": _yoke.SAMPLER_LINEAR}
_ADDRESSES = {
    "edge": _yoke.SAMPLER_EDGE,
    "border": _yoke.SAMPLER_BORDER,
    "repeat": _yoke.SAMPLER_REPEAT,
    "mirror": _yoke.SAMPLER_MIRROR,
}


@dataclass(frozen=True)
class Sampler:
    """What yoke.sampler() returns."""

    filter: Filter
    address: Address
    normalized: bool

    @property
    def _marks(self) -> int:
        flags = _FILTERS[self.filter] | _ADDRESSES[self.address]
        return (flags | _yoke.SAMPLER_NORMALIZED * self.normalized) * _yoke.MARK_SAMPLER


def sampler(
    filter: Filter = "nearest", address: Address = "edge", normalized: bool = False
) -> Sampler:
    """Return the argument for a `sampler_t`, or one to follow a GLSL sampler or a CUDA texture.

    Outside the image, `address` gives the nearest texel ("edge"), zeros ("border"), or a tiling
    ("repeat", "mirror"). With `normalized`, which a tiling needs, coordinates run from 0 to 1.
    """
    for what, value, known in ("filter", filter, _FILTERS), ("address", address, _ADDRESSES):
        if not isinstance(value, str) or value not in known:
            raise ArgumentError(
                f"expected {' or '.join(map(repr, known))} as {what}, got {value!r}"
            )
    return Sampler(filter, address, bool(normalized))
