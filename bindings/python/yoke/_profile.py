"""Reads the records of a context whose `profile` setting is on."""

import html
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from . import _yoke
from ._errors import Error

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

    def _count(self) -> int:
        try:
            return _yoke.profile_count(self._context)[0]
        except Error:  # closed, lost or recording; showing an object must not fail
            return 0

    def _repr_html_(self) -> str | None:
        """A notebook shows the timeline. A frame keeps the page's styles and scripts apart."""
        if not self._count():
            return None
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "profile.html"))
            page = html.escape(path.read_text(encoding="utf-8", errors="replace"))
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 32em; border: 0"></iframe>'

    def __repr__(self) -> str:
        kept = self._count()
        return f"<yoke.Profile of {kept} records{'' if kept else '; profile=True turns it on'}>"

    def clear(self) -> None:
        _yoke.profile_clear(self._context)
