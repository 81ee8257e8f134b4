"""The standard's inspection API: what this namespace can do, and on which devices."""

from .. import _yoke
from .._default import default_context, default_device
from .._device import Device
from .._layouts import DType
from ._convert import Where, device_for
from ._dtypes import CODES, Kind, default_complex, default_real, int64, isdtype


class Info:
    def capabilities(self) -> dict[str, bool | int]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _yoke.MAX_NDIM,
        }

    def default_device(self) -> Device:
        return default_device()

    def devices(self) -> list[Device]:
        return default_context().devices()

    def default_dtypes(self, *, device: Where = None) -> dict[str, DType]:
        where = device_for(device)
        return {
            "real floating": default_real(where),
            "complex floating": default_complex(where),
            "integral": int64,
            "indexing": int64,
        }

    def dtypes(
        self, *, device: Where = None, kind: Kind | tuple[Kind, ...] | None = None
    ) -> dict[str, DType]:
        doubles = device_for(device).fp64
        return {
            dtype.name: dtype
            for dtype in CODES
            if (doubles or dtype.char not in "dD") and (kind is None or isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    """Return an object that tells the capabilities, devices and dtypes."""
    return Info()
