"""The command-line tools: python -m yoke info, and python -m yoke run."""

import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NoReturn

_USAGE = "usage: python -m yoke [info|run] [ARGUMENT ...]; each of the two has --help"


def _become(name: str, arguments: list[str]) -> NoReturn:
    """A wheel has the programs inside it. After `make install` they are on PATH."""
    program = shutil.which(name, path=Path(__file__).with_name("bin"))
    if not Path(__file__).with_name("lib").is_dir():
        program = shutil.which(name)
    if not program:
        raise SystemExit(f"{name} is not installed: build yoke without --disable-tools")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would pass on
    os.execv(program, [name, *arguments])


def info() -> NoReturn:
    _become("yoke-info", sys.argv[1:])


def run() -> NoReturn:
    _become("yoke-run", sys.argv[1:])


if __name__ == "__main__":
    tool = sys.argv[1].removeprefix("yoke-") if sys.argv[1:] else "info"
    if tool in ("-h", "--help"):
        print(_USAGE)
    elif tool in ("info", "run"):
        _become(f"yoke-{tool}", sys.argv[2:])
    else:
        raise SystemExit(_USAGE)
