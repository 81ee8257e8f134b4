"""Program: source code, built for each device that runs it, and its kernels by name."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypedDict

from numpy.typing import DTypeLike

from . import _process, _yoke
from ._arrays import element
from ._base import Made, listed
from ._buffer import Buffer
from ._device import Device, DeviceLike, resolve
from ._errors import ArgumentError
from ._kernel import Kernel
from ._layouts import DType, Layout, dtype_of

if TYPE_CHECKING:
    from ._context import Context

PathLike = str | os.PathLike[str]
Options = str | Sequence[PathLike] | None
SourceFields = tuple[bytes | None, bytes | None, str | None, str | None, str | None]
BuildStatus = Literal["none", "running", "done", "failed"]
_STATUSES: tuple[BuildStatus, ...] = ("none", "running", "done", "failed")


def _joined(options: Options) -> str | None:
    """Each item of a list is one word, whatever spaces and quotes it holds."""
    if isinstance(options, str | None):
        return options
    if isinstance(options, list | tuple) and all(isinstance(w, str | os.PathLike) for w in options):
        return shlex.join(map(os.fspath, options))
    raise ArgumentError(
        f'options= takes one string, or a list such as ["-DN=4", "-w"], got {options!r}'
    )


def _contents(path: Path) -> bytes | None:
    """Read a source file, but never much more than the library would accept."""
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > _yoke.MAX_SOURCE_BYTES:
            return None
        data = bytearray()
        while len(data) <= _yoke.MAX_SOURCE_BYTES and (block := file.read(1 << 20)):
            data += block  # a pipe or a device has no size, and may have no end
        return bytes(data)


@dataclass(frozen=True)
class Source:
    """One source with settings of its own.

    The file at `path` is read unless there is `text`; `kernel_name` names a shader's `main`.
    """

    path: PathLike | None = None
    _: KW_ONLY
    text: str | bytes | None = None
    language: str | None = None
    options: Options = None
    kernel_name: str | None = None

    def _fields(self, language: str | None) -> SourceFields:
        path = None if self.path is None else Path(self.path).absolute()
        data = None
        if isinstance(self.text, str):
            data = self.text.encode()
        elif self.text is not None:
            data = bytes(memoryview(self.text))
        elif path is not None:
            # A pickle needs the contents. Without them, the library says what is wrong.
            with suppress(OSError):
                data = _contents(path)
        else:
            raise ArgumentError("a yoke.Source needs a path or text=")
        name = None if path is None else os.fsencode(path)
        return name, data, self.language or language, _joined(self.options), self.kernel_name


class BuildOptions(TypedDict, total=False):
    language: str | None
    options: Options
    name_expressions: Sequence[str]
    constants: Mapping[str, object] | Mapping[int, object] | None
    link: bool
    defer: bool


class Recipe(NamedTuple):
    """All that a build needs, in the order that the extension takes it; a program's pickle."""

    sources: tuple[SourceFields, ...]
    options: str | None
    name_expressions: tuple[str, ...]
    constants: tuple[str, ...]
    flags: int


def _names(names: Sequence[str], what: str) -> tuple[str, ...]:
    if isinstance(names, str):
        raise ArgumentError(f"{what}= takes a list of names, got the one string {names!r}")
    return tuple(names)


def make_recipe(
    sources: Sequence[Source],
    *,
    language: str | None = None,
    options: Options = None,
    name_expressions: Sequence[str] = (),
    constants: Mapping[str, object] | Mapping[int, object] | None = None,
    link: bool = False,
    defer: bool = False,
) -> Recipe:
    return Recipe(
        tuple(source._fields(language) for source in sources),
        _joined(options),
        _names(name_expressions, "name_expressions"),
        tuple(f"{k}={int(v) if isinstance(v, bool) else v}" for k, v in (constants or {}).items()),
        (_yoke.PROGRAM_LINK if link else 0) | (_yoke.PROGRAM_DEFER if defer else 0),
    )


class Program(Made):
    """Kernels by name: program.saxpy, or program["saxpy"] for any name. Iterating gives names."""

    _context: Context
    _recipe: Recipe
    _handle: _yoke.Handle
    _kernels: dict[tuple[str, tuple[str, ...] | None], Kernel]

    @classmethod
    def _build(cls, context: Context, recipe: Recipe) -> Program:
        self = cls.__new__(cls)
        self._context, self._recipe, self._kernels = context, recipe, {}
        self._handle = _yoke.Handle()
        _yoke.program_create(self._handle, context, *recipe)
        context._programs[recipe] = self
        return self

    def kernel(self, name: str, *, order: Sequence[str] | None = None) -> Kernel:
        """Return a kernel; with `order`, one that takes its parameters in that order."""
        key = name, None if order is None else _names(order, "order")
        if key not in self._kernels:
            self._kernels[key] = Kernel._find(self, *key)
        return self._kernels[key]

    def __getitem__(self, name: str) -> Kernel:
        return self._kernels.get((name, None)) or self.kernel(name)

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):  # other libraries probe for such names
            raise AttributeError(f"{name!r} is private; program[{name!r}] gives a kernel")
        kernel = self.kernel(name)
        setattr(self, name, kernel)  # so that the next look-up runs no Python
        return kernel

    def __iter__(self) -> Iterator[str]:
        return listed(lambda index: _yoke.program_kernel_name(self._handle, index))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(self if self.build_status() == "done" else ())})

    @property
    def context(self) -> Context:
        return self._context

    @property
    def device(self) -> Device:
        """Its home device, where launches without a queue go."""
        return self._context._device_of(self._handle)

    def build(self, device: DeviceLike = None) -> None:
        """Build it now, ahead of its first use on a device."""
        _yoke.program_build(self._handle, resolve(self._context, device))

    def build_status(self, device: DeviceLike = None) -> BuildStatus:
        return _STATUSES[_yoke.program_status(self._handle, resolve(self._context, device))]

    def build_log(self, device: DeviceLike = None) -> str:
        """Return what the compiler said."""
        return _yoke.program_log(self._handle, resolve(self._context, device))

    def code(self, device: DeviceLike = None) -> str:
        """Return the PTX or SPIR-V assembly that the compiler made, or ""."""
        return _yoke.program_code(self._handle, resolve(self._context, device))

    def global_buffer(self, name: str, dtype: DTypeLike, *, device: DeviceLike = None) -> Buffer:
        """Return a module's global variable as a flat buffer."""
        dtype, code = element(dtype)
        buffer = Buffer._empty(self._context, (), dtype)
        where = resolve(self._context, device)
        buffer._shape = (_yoke.program_global(buffer, self._handle, where, name, code),)
        return buffer

    def _dtype(self, name: str, device: DeviceLike = None) -> DType:
        layout = _yoke.program_layout(self._handle, resolve(self._context, device), name)
        return dtype_of(Layout(*layout))

    @property
    def dtype(self) -> Callable[..., Any]:
        """dtype(name, device=None) returns a struct's layout. A kernel named dtype comes first."""
        return self.kernel("dtype") if "dtype" in self else self._dtype

    def keep(self) -> Self:
        """Let it outlive the scope that it was made in."""
        _yoke.program_keep(self._handle)
        return self

    def close(self) -> None:
        """Free it now, and not when it and its kernels are collected."""
        _yoke.handle_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _yoke.handle_close(self._handle, not isinstance(exception[1], KeyboardInterrupt))

    def __repr__(self) -> str:
        names = (os.fsdecode(path or b"<text>") for path, *_ in self._recipe.sources)
        return f"<yoke.Program {', '.join(names)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return _process.restore, (_restore, self._context, self._recipe)


def _restore(context: Context, recipe: Recipe) -> Program:
    return context._reopen_program(recipe)
