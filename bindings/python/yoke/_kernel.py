"""Kernels and their parameters.

The extension launches a call with the common sorts of argument by itself. It hands any other
call to Kernel._prepare_and_launch.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter as Named
from inspect import Signature
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, Literal

from . import _process, _yoke
from ._arguments import IMAGE, Arguments, attach_samplers
from ._base import Made, T, listed
from ._device import Attributes, DeviceLike, resolve
from ._errors import DeviceError
from ._layouts import DType, Layout, dtype_of
from ._progress import reporter
from ._queue import Queue
from ._tune import SETTINGS, Tuned, tune

if TYPE_CHECKING:
    from ._context import Context
    from ._program import Program, Recipe

_LAUNCH_KEYWORDS = ("size", "group", "offset", "queue", "grid", "block", "shared")
_NEWER_KEYWORDS = ("cooperative", "cluster")  # a parameter of that name comes first
_USAGE = """Call it with those arguments, by position or by name, and with:
    size=    work-items, x first: a number, or a tuple of up to three
    group=   items per group (yoke picks one), offset= OpenCL's global offset
    grid=, block=   CUDA's way to say size and group; shared= its dynamic shared bytes
    cooperative=True   all groups run at once; cluster= groups per CUDA thread block cluster
    queue=   where it runs (the default queue of the program's device)"""


@dataclass(frozen=True)
class Parameter:
    """One parameter of a kernel. `access` is None unless it takes a buffer."""

    name: str
    type: str
    access: Literal["read", "read-write"] | None
    _kind: int = field(repr=False)
    _layout: Layout = field(repr=False)
    _flags: int = field(repr=False)

    @property
    def dtype(self) -> DType | None:
        """The value's type or, for a pointer, one element's. None if the compiler does not tell."""
        return dtype_of(self._layout) if self._layout.type else None


def _parameter(
    name: str,
    type_name: str,
    kind: int,
    access: int,
    element: int,
    layout: tuple[Any, ...] | None,
    flags: int,
) -> Parameter:
    described = Layout(*layout) if layout else Layout.of_number(element)
    if kind in (_yoke.PARAM_VALUE, _yoke.PARAM_LOCAL, _yoke.PARAM_SAMPLER) and not flags & IMAGE:
        return Parameter(name, type_name, None, kind, described, flags)
    reads_only = access == _yoke.READ
    return Parameter(
        name, type_name, "read" if reads_only else "read-write", kind, described, flags
    )


def _python_signature(parameters: tuple[Parameter, ...], keywords: frozenset[str]) -> Signature:
    """A parameter whose name is a keyword goes by position, and so do those before it."""
    names = [parameter.name for parameter in parameters]
    unusable = [iskeyword(name) or name in keywords or not name.isidentifier() for name in names]
    found = []
    for index, parameter in enumerate(parameters):
        name = parameter.name if parameter.name.isidentifier() else f"arg{index}"
        while unusable[index] and (name in names or iskeyword(name)):
            name += "_"
        kind = Named.POSITIONAL_ONLY if any(unusable[index:]) else Named.POSITIONAL_OR_KEYWORD
        found.append(Named(name, kind, annotation=parameter.type))
    launch = [name for name in _LAUNCH_KEYWORDS + _NEWER_KEYWORDS if name in keywords]
    return Signature(found + [Named(name, Named.KEYWORD_ONLY, default=None) for name in launch])


class Kernel(Made, _yoke.Kernel):
    """A kernel of a program. Call it as kernel(*arguments, size=...)."""

    context: Context
    name: str
    signature: str
    parameters: tuple[Parameter, ...]
    __signature__: Signature
    _keywords: frozenset[str]
    _program: _yoke.Handle
    _recipe: Recipe
    _order: tuple[str, ...] | None
    _by_key: dict[int | str, Parameter]

    @classmethod
    def _find(cls, program: Program, name: str, order: tuple[str, ...] | None) -> Kernel:
        # It holds the program's handle and not the Program, which holds it: no cycle.
        self = cls.__new__(cls)
        _yoke.program_kernel(self, program._handle, name, order)
        self.context, self._recipe = program._context, program._recipe
        self.name, self._order, self._program = name, order, program._handle
        self.signature = _yoke.kernel_signature(self)
        described = listed(lambda index: _yoke.kernel_param(self, index))
        self.parameters = tuple(_parameter(*fields) for fields in described)
        self._by_key = {key: p for i, p in enumerate(self.parameters) for key in (i, p.name)}
        self._keywords = frozenset((*_LAUNCH_KEYWORDS, *set(_NEWER_KEYWORDS) - self._by_key.keys()))
        self.__signature__ = _python_signature(self.parameters, self._keywords)
        self.__doc__ = f"{self.signature}\n\n{_USAGE}"
        return self

    def _tensor_target(self) -> tuple[int, int, int]:
        """Tell the extension the DLPack device and stream on which launches take tensors."""
        return *self.context._device_of(self._program)._dlpack, _yoke.STREAM_DEFAULT

    def _prepare_and_launch(self, /, *args: object, **keywords: object) -> None:
        queue = keywords.get("queue")
        if isinstance(queue, Queue) and queue._stream and not self.context._recording.graph:
            try:
                return self._call(self._launch, args, keywords, self._keywords, queue)
            except DeviceError as error:  # a tensor may need a buffer after all
                if error.status != "YOKE_ERROR_UNSUPPORTED":
                    raise
        return self._call(self._launch, args, keywords, self._keywords)

    def _call(
        self,
        method: Callable[..., T],
        args: tuple[object, ...],
        keywords: dict[str, object],
        launch_keywords: Container[str] = (),
        native: Queue | None = None,
    ) -> T:
        """Call a method of the extension with all but `launch_keywords` prepared as arguments."""
        args = attach_samplers(self, args)
        named = {name: value for name, value in keywords.items() if name not in launch_keywords}
        with Arguments(self, [*enumerate(args), *named.items()], native) as values:
            prepared = keywords | {name: values[name] for name in named}
            result = method(*map(values.get, range(len(args))), **prepared)
        self.context._keep_if_recording(self, keywords.get("queue"), *values.values())
        return result

    def stream(
        self,
        /,
        *args: object,
        size: int,
        chunk: int | None = None,
        device: DeviceLike = None,
        progress: bool | Callable[[int, int], object] = False,
        **named: object,
    ) -> None:
        """Run `size` independent items over arrays of any size, `chunk` items at a time.

        Each array holds the same number of elements for every item, and the kernel sees one chunk
        of it; see also yoke.whole, yoke.CHUNK_SIZE and yoke.CHUNK_START. `progress` is True for a
        bar, or a function of (items done, size), which can raise to stop the stream.
        """
        with reporter(self.name, progress) as report:
            settings = size, chunk or 0, resolve(self.context, device), report
            self._call(partial(self._stream, settings), args, named)

    def tune(self, /, *args: object, **keywords: Any) -> Tuned:
        """Time this launch with other groups, and return the fastest. No data changes.

        Later launches of about this size that have no group= use the result. It takes the
        arguments of a launch, and these keywords unless a parameter has the name:
            defines={"TILE": [8, 16]}   also try these values of macros
            groups=[(8, 8), (32, 4)]    try these groups, in place of yoke's choice
            seconds=    when to stop trying more
            tolerance=  how far floating-point results may differ, relatively
            progress=   True for a bar, or a function of (candidates done, their number)
        """
        names = SETTINGS.difference(self._by_key) & keywords.keys()
        settings = {name: keywords.pop(name) for name in names}
        return tune(self, args, keywords, **settings)

    @property
    def attributes(self) -> Attributes:
        """Its attributes on the program's device. A few can be assigned."""
        return Attributes(self, None)

    def attributes_on(self, device: DeviceLike) -> Attributes:
        """Return its attributes on another device."""
        return Attributes(self, resolve(self.context, device))

    def occupancy(self, group: int, shared: int = 0, *, device: DeviceLike = None) -> int:
        """Return how many groups of `group` items one compute unit runs at once."""
        return _yoke.kernel_occupancy(self, resolve(self.context, device), group, shared)

    def __repr__(self) -> str:
        return f"<yoke.Kernel {self.signature}>"

    def __reduce__(self) -> tuple[object, ...]:
        return _process.restore, (_restore, self.context, self._recipe, self.name, self._order)


def _restore(context: Context, recipe: Recipe, name: str, order: tuple[str, ...] | None) -> Kernel:
    return context._reopen_program(recipe).kernel(name, order=order)
