"""Kernel.tune: its settings, and its result."""

from __future__ import annotations

import operator
import shlex
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError
from ._progress import reporter

if TYPE_CHECKING:
    from ._kernel import Kernel

SETTINGS = frozenset(("defines", "groups", "seconds", "tolerance", "progress"))
_Fields = tuple[tuple[int, ...], tuple[str, ...], float, str | None]


@dataclass(frozen=True)
class Trial:
    """One candidate. A `group` of None is yoke's own pick; `problem` says why it was rejected."""

    group: tuple[int, ...] | None
    defines: dict[str, object]
    seconds: float
    problem: str | None = field(repr=False)


@dataclass(frozen=True)
class Tuned(Trial):
    """The fastest candidate. `kernel` is built with `defines`, and uses `group` by itself."""

    untuned_seconds: float
    kernel: Kernel = field(repr=False)
    trials: tuple[Trial, ...] = field(repr=False)


def _spellings(name: str, values: object) -> dict[str, object]:
    """Return a macro's values by their text."""
    many = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    spelt = {str(int(v) if isinstance(v, bool) else v).strip(): v for v in many}
    if not spelt or any("," in text or not text for text in spelt):
        raise ArgumentError(f"defines=: {name} needs values, each without a comma, got {values!r}")
    return spelt


def _packed(groups: Iterable[int | Sequence[int]]) -> bytes:
    numbers = array("Q")
    for group in groups:
        lengths = [*map(operator.index, group if isinstance(group, Iterable) else [group])]
        if not 1 <= len(lengths) <= 3 or min(lengths) < 1:
            raise ArgumentError(f"groups=: expected 1 to 3 positive numbers, got {group!r}")
        numbers.extend([*lengths, 1, 1][:3])
    return numbers.tobytes()


def _redefined(options: str | None, defines: Sequence[str]) -> str:
    """Set the macros as the library does, so that the build has the key that was tuned."""
    words: list[str] = []
    for word in shlex.split(options or ""):
        words.append(words.pop() + word if words and words[-1] == "-D" else word)
    for option in (f"-D{define}" for define in defines):
        earlier = [word.partition("=")[0] == option.partition("=")[0] for word in words]
        words = [option if same else word for word, same in zip(words, earlier, strict=True)]
        words += [] if any(earlier) else [option]
    return shlex.join(words)


def tune(
    kernel: Kernel,
    args: tuple[object, ...],
    keywords: dict[str, object],
    *,
    defines: Mapping[str, object] | None = None,
    groups: Iterable[int | Sequence[int]] = (),
    seconds: float = 0,
    tolerance: float | None = None,
    progress: bool | Callable[[int, int], object] = False,
) -> Tuned:
    values = {name: _spellings(name, given) for name, given in (defines or {}).items()}
    tried: list[_Fields] = []

    def report(fields: _Fields, done: int, total: int) -> None:
        tried.append(fields)
        show(done, total)

    settings = (
        tuple(f"{name}={','.join(spelt)}" for name, spelt in values.items()),
        _packed(groups),
        seconds,
        0 if tolerance is None else tolerance or -1,
        report,
    )
    with reporter(kernel.name, progress) as show:
        method = partial(kernel._tune, settings)
        best, dims, untuned = kernel._call(method, args, keywords, kernel._keywords)

    def unpacked(fields: _Fields) -> tuple[Any, ...]:
        group, words, time, problem = fields
        pairs = (word.split("=", 1) for word in words)
        chosen = {name: values[name][text] for name, text in pairs}
        return group[:dims] if group[0] else None, chosen, time, problem

    if values:
        recipe = kernel._recipe._replace(options=_redefined(kernel._recipe.options, best[1]))
        kernel = kernel.context._reopen_program(recipe).kernel(kernel.name, order=kernel._order)
    group, chosen, time, _ = unpacked(best)
    trials = tuple(Trial(*unpacked(fields)) for fields in tried)
    return Tuned(group, chosen, time, None, untuned, kernel, trials)
