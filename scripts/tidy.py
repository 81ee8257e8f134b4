"""Run clang-tidy on every C file of the tree: tidy.py CLANG-TIDY BUILD-FOLDER [FILE...]."""

import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
PREPROCESSOR_FLAG = re.compile(r"-(D|I|isystem|std=)")


def flags_by_file(build: Path) -> dict[Path, list[str]]:
    """Return the preprocessor flags with which the Makefile compiles each file."""
    # Every source counts as new, and nothing is run.
    newer = [f"--what-if={TOP / name}" for name in tracked()]
    command = ["make", "-n", "V=1", *newer, "all-am", "check-programs", "bench-programs"]
    plan = subprocess.run(command, cwd=build, check=True, capture_output=True, text=True).stdout
    found: dict[Path, list[str]] = {}
    for line in plan.replace("\\\n", " ").replace("-isystem ", "-isystem").splitlines():
        words = shlex.split(line.replace("`", " ")) if " -c " in line or " -o " in line else []
        flags = [word for word in words if PREPROCESSOR_FLAG.match(word)]
        for word in words:
            if word.endswith(".c") and flags:
                found.setdefault(TOP / word, flags)
    return found


def tracked() -> list[str]:
    return subprocess.check_output(["git", "ls-files", "*.c"], cwd=TOP, text=True).split()


def main() -> int:
    tidy, build = sys.argv[1], Path(sys.argv[2]).resolve()
    flags = flags_by_file(build)
    # For what the Makefile does not compile itself, such as the fuzz targets.
    folders = ("", "include", "core", "tools", "plugins/cuda", "tests/support")
    usual = ["-std=c11", "-D_GNU_SOURCE", *(f"-I{TOP / folder}" for folder in folders)]

    def check(name: str) -> str:
        command = [tidy, "--quiet", str(TOP / name), "--", *flags.get(TOP / name, usual)]
        done = subprocess.run(command, cwd=build, check=False, capture_output=True, text=True)
        return done.stdout + done.stderr if done.returncode else ""

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(check, sys.argv[3:] or tracked()))
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
