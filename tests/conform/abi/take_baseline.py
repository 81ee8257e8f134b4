#!/usr/bin/env python3
"""Takes the ABI baseline and the frozen headers afresh from include/yoke.

Run it for a release, once check.sh passes against the old baseline, so that what the release
adds is guarded too.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[2] / "include"
# launch.h is all inline code, and no part of the ABI.
HEADERS = sorted(path for path in (INCLUDE / "yoke").glob("*.h") if path.name != "launch.h")
INCLUDES = "".join(f"#include <yoke/{path.name}>\n" for path in HEADERS)
FIXED_STRUCTS = {"yoke_plugin_arg"}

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
    names = re.findall(r"^#define (YOKE_\w+) +[(0-9A-Z]", text, flags=re.MULTILINE)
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


def fields(text: str) -> Iterator[Fact]:
    text = re.sub(r"union \{.*?\}", "union", text, flags=re.DOTALL)
    for struct, body in re.findall(r"\bstruct (yoke_\w+) \{(.*?)\}", text, flags=re.DOTALL):
        for declaration in body.split(";")[:-1]:
            yield field(struct, one_line(declaration))
        if struct in FIXED_STRUCTS:
            yield f"VALUE(sizeof({struct}), %llu)", f"sizeof({struct})"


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
    text = declarations()
    functions = [one_line(each) for each in re.findall(r"^YOKE_API ([^;]*;)", text, re.MULTILINE)]
    callbacks = [one_line(each) for each in re.findall(r"^typedef [^;{]*\(\*[^;]*;", text, re.M)]
    layout = measure([*constants(text), *fields(text)])
    prototypes = "".join(f"{each}\n" for each in callbacks + functions)
    (HERE / "layout.baseline").write_text(PREAMBLE + INCLUDES + layout + prototypes)

    symbols = {re.findall(r"(\w+)\(", each)[0] for each in functions} - {"yoke_plugin_entry"}
    (HERE / "symbols.baseline").write_text("".join(f"{each}\n" for each in sorted(symbols)))

    (HERE / "frozen/yoke").mkdir(parents=True, exist_ok=True)
    for name in ("plugin.h", "types.h"):
        shutil.copyfile(INCLUDE / "yoke" / name, HERE / "frozen/yoke" / name)


if __name__ == "__main__":
    main()
