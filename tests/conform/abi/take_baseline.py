#!/usr/bin/env python3
"""Usage: take_baseline.py VERSION

Takes a new release's ABI baseline and frozen headers from include/yoke, into a folder of its own
beside those of the earlier releases. Add that folder to tests/conform/local.mk.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[2] / "include"
# launch.h is all inline code, and no part of the ABI.
HEADERS = sorted(path for path in (INCLUDE / "yoke").glob("*.h") if path.name != "launch.h")
INCLUDES = "".join(f"#include <yoke/{path.name}>\n" for path in HEADERS)

PREAMBLE = """\
/* The ABI, as take_baseline.py found it. This compiles for as long as the headers keep it. */
#define VALUE(name, value) _Static_assert((unsigned long long)(name) == value##ULL, #name);
#define OFFSET(in, name, at) _Static_assert(offsetof(struct in, name) == at, #in "." #name);
#define FIELD(in, name, at, ...) OFFSET(in, name, at) _Static_assert( \\
    __builtin_types_compatible_p(__typeof__(((struct in *)0)->name), __VA_ARGS__), #in "." #name);
"""

# A line of the baseline with %llu for its number, and the C expression that gives the number.
Fact = tuple[str, str]


def declarations() -> str:
    text = "".join(path.read_text() for path in HEADERS)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def one_line(text: str) -> str:
    return " ".join(text.split())


def constants(text: str) -> Iterator[Fact]:
    # The version's numbers change with each release, and a macro that calls another is no number.
    names = re.findall(
        r"^#define (YOKE_(?!VERSION_)\w+) +(?!YOKE_\w+\()[(0-9A-Z]", text, flags=re.MULTILINE
    )
    for body in re.findall(r"\benum\b[^;{]*\{(.*?)\}", text, flags=re.DOTALL):
        names += re.findall(r"(?:^|,)\s*(YOKE_\w+)", body)
    for name in names:
        yield f"VALUE({name}, %llu)", name


def field(struct: str, declaration: str) -> Fact:
    found = re.search(r"\(\*(\w+)\)", declaration) or re.search(r"(\w+)(\[\w+\])?$", declaration)
    if not found:
        raise SystemExit(f"{struct}: cannot find the name in '{declaration}'")
    name = found[1]
    kind = (declaration[: found.start(1)] + declaration[found.end(1) :]).strip()
    offset = f"offsetof(struct {struct}, {name})"
    if kind == "union":
        return f"OFFSET({struct}, {name}, %llu)", offset
    return f"FIELD({struct}, {name}, %llu, {kind})", offset


def one_at_a_time(declaration: str) -> list[str]:
    """Splits "int a, b" into "int a" and "int b"."""
    if "(" in declaration:
        return [declaration]
    first, *others = declaration.split(", ")
    kind = first.rpartition(" ")[0]
    return [first, *(f"{kind} {other}" for other in others)]


def fields(text: str) -> Iterator[Fact]:
    text = re.sub(r"union \{.*?\}", "union", text, flags=re.DOTALL)
    for struct, body in re.findall(r"\bstruct (yoke_\w+) \{(.*?)\}", text, flags=re.DOTALL):
        for declaration in body.split(";")[:-1]:
            yield from (field(struct, each) for each in one_at_a_time(one_line(declaration)))
        if "struct_size" not in body:  # so it can never grow
            yield f"VALUE(sizeof(struct {struct}), %llu)", f"sizeof(struct {struct})"


def measure(facts: list[Fact]) -> str:
    prints = "".join(f'printf("{line}\\n", (unsigned long long)({n}));\n' for line, n in facts)
    source = f"{INCLUDES}int main(void) {{\n{prints}}}\n"
    compiler = shlex.split(os.environ.get("CC", "cc"))
    with tempfile.TemporaryDirectory() as folder:
        probe = f"{folder}/probe"
        command = [*compiler, f"-I{INCLUDE}", "-x", "c", "-o", probe, "-"]
        subprocess.run(command, input=source, text=True, check=True)
        return subprocess.check_output([probe], text=True)


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    release = HERE / sys.argv[1]
    if release.exists():
        raise SystemExit(f"{release} exists, and a release's baseline is never taken again")
    text = declarations()
    functions = [one_line(each) for each in re.findall(r"^YOKE_API ([^;]*;)", text, re.MULTILINE)]
    callbacks = [one_line(each) for each in re.findall(r"^typedef [^;{]*\(\*[^;]*;", text, re.M)]
    layout = measure([*constants(text), *fields(text)])
    prototypes = "".join(f"{each}\n" for each in callbacks + functions)
    (release / "frozen/yoke").mkdir(parents=True)
    (release / "layout.baseline").write_text(PREAMBLE + INCLUDES + layout + prototypes)

    symbols = {re.findall(r"(\w+)\(", each)[0] for each in functions} - {"yoke_plugin_entry"}
    (release / "symbols.baseline").write_text("".join(f"{each}\n" for each in sorted(symbols)))

    for name in ("plugin.h", "types.h"):
        shutil.copyfile(INCLUDE / "yoke" / name, release / "frozen/yoke" / name)


if __name__ == "__main__":
    main()
