"""What is known about other libraries' tensor classes. The extension asks this module too."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

# These libraries promise that an array never changes, but their capsules may not say so.
_IMMUTABLE_LIBRARIES = frozenset(("jax", "jaxlib", "tensorflow", "pyarrow", "polars"))


class Traits(NamedTuple):
    has_dlpack: bool
    immutable: bool
    exchange_table: object  # DLPack's capsule of C functions, or None


@lru_cache(maxsize=64)
def traits(kind: Any) -> Traits:
    libraries = {base.__module__.partition(".")[0] for base in kind.__mro__}
    table = getattr(kind, "__dlpack_c_exchange_api__", None)
    return Traits(
        hasattr(kind, "__dlpack__"),
        not libraries.isdisjoint(_IMMUTABLE_LIBRARIES),
        table if type(table).__name__ == "PyCapsule" else None,
    )


def says_read_only(value: Any, on_host: bool) -> bool:
    """Ask the other protocols, since a capsule from before DLPack 1 has no read-only flag."""
    with suppress(Exception):  # producers raise what they like for a protocol that they lack
        if on_host:
            return memoryview(value).readonly
    with suppress(Exception):
        interface = value.__array_interface__ if on_host else value.__cuda_array_interface__
        return bool(interface["data"][1])
    return False


def is_producer(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")
