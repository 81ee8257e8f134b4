"""Reads the records of a context whose `profile` setting is on."""

import os
from typing import NamedTuple

from . import _yoke

_KINDS = dict(enumerate(("kernel", "upload", "download", "copy", "fill", "bracket", "marker"), 1))


class Record(NamedTuple):
    """One command, bracket or marker. Times are nanoseconds since the context was opened."""

    kind: str
    name: str
    lane: str
    bytes: int
    queued: int
    submitted: int
    started: int
    ended: int


class Profile:
    """A context's profile. Reading it waits for the work that is queued."""

    def __init__(self, context: _yoke.Handle) -> None:
        self._context = context

    def records(self) -> list[Record]:
        """Return the records that are kept, oldest first."""
        kept, _ = _yoke.profile_count(self._context)
        found = (_yoke.profile_get(self._context, index) for index in range(kept))
        return [Record(_KINDS.get(fields[0], "other"), *fields[1:]) for fields in found]

    @property
    def dropped(self) -> int:
        """How many older records were dropped to bound memory."""
        return _yoke.profile_count(self._context)[1]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write Chrome trace JSON or one HTML page, by the ending of `path`."""
        _yoke.profile_save(self._context, os.fsencode(path))

    def clear(self) -> None:
        _yoke.profile_clear(self._context)
