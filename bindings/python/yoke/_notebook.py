"""The cell magic %%yoke, for IPython and Jupyter."""

import shlex
import sys
from typing import Any

from ._default import default_context
from ._errors import ArgumentError
from ._program import Program


def _language(source: str) -> str:
    if source.lstrip().startswith("#version"):
        return "glsl"
    return "cuda" if "__global__" in source else "opencl"


def build_cell(line: str, cell: str, variables: dict[str, Any]) -> Program | None:
    """%%yoke [NAME] [--language=L] [--context=VARIABLE] [COMPILER OPTION ...]

    Builds the cell. The program becomes the variable NAME. Without one, each kernel becomes a
    variable of its own name.
    """
    words = shlex.split(line)
    name = words.pop(0) if words and words[0].isidentifier() else None
    own: dict[str, str] = {}
    options = []
    while words:
        key, equals, value = (word := words.pop(0)).partition("=")
        if key not in ("--language", "--context"):
            options.append(word)
        elif equals or words:
            own[key] = value if equals else words.pop(0)
        else:
            raise ArgumentError(f"%%yoke: {key} needs a value")
    if "--context" in own and own["--context"] not in variables:
        raise ArgumentError(f"%%yoke: --context names no variable: {own['--context']}")
    context = variables[own["--context"]] if "--context" in own else default_context()
    # The blank line stands for the magic's own, so that the compiler counts lines as the cell does.
    language = own.get("--language") or _language(cell)
    program: Program = context.program(f"\n{cell}", language=language, options=options)
    variables.update({name: program} if name else {k: program[k] for k in program})
    return None if name else program


def load_ipython_extension(shell: Any) -> None:
    """Add %%yoke. Importing yoke in a notebook does so, and so does `%load_ext yoke`."""

    def magic(line: str, cell: str) -> Program | None:
        return build_cell(line, cell, shell.user_ns)

    magic.__doc__ = build_cell.__doc__
    shell.register_magic_function(magic, "cell", "yoke")


def load_if_in_ipython() -> None:
    running = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if running is not None:
        load_ipython_extension(running)
