"""Check that includes and symbols point down the layers only: layers.py TOP BUILD-FOLDER.

docs/architecture.md describes the layers. The symbols are read from the objects that have been
built, so a call through a prototype written by hand is found too.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

CORE = ["base", "observe", "setup", "queue", "program", "memory", "run", "context"]
# libyoke from the bottom up. Each layer may use those before it.
LIBRARY = ["common", "compilers", *(f"core/{name}" for name in CORE), "arrays"]
# What the other folders may use, beside themselves and the public headers.
OTHERS = {
    "plugins": ["common", "compilers"],
    "tools": ["common", "compilers"],
    "bindings": ["common"],
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def layer_of(path: Path) -> str:
    """Return the layer of a path within the tree: "core/memory", "plugins"."""
    return "/".join(path.parts[: 2 if path.parts[0] == "core" else 1])


def may_use(user: str, used: str) -> bool:
    below = LIBRARY[: LIBRARY.index(user)] if user in LIBRARY else OTHERS.get(user, [])
    return used in (user, "include", *below)


def sources(top: Path) -> list[Path]:
    folders = ["common", "compilers", "core", "arrays", *OTHERS]
    found = (path for folder in folders for path in (top / folder).rglob("*"))
    return sorted(path.relative_to(top) for path in found if path.suffix in (".c", ".h", ".cc"))


def upward_includes(top: Path, source: Path) -> Iterator[str]:
    for name in INCLUDE.findall((top / source).read_text()):
        places = ((folder / name).resolve() for folder in (top / source.parent, top, top / "core"))
        header = next((path for path in places if path.is_file() and top in path.parents), None)
        if header and not may_use(layer_of(source), layer_of(header.relative_to(top))):
            yield f"{source} includes {header.relative_to(top)}"


def symbols(build: Path, source: Path, which: str) -> set[str]:
    """Return the global symbols of a source's newest object; libtool prefixes their names."""
    folder = build / source.parent / ".libs"
    objects = [*folder.glob(f"{source.stem}.o"), *folder.glob(f"*-{source.stem}.o")]
    if not objects:
        return set()
    newest = max(objects, key=lambda path: path.stat().st_mtime)
    listing = subprocess.check_output(["nm", "-gP", which, newest], text=True)
    return {line.split()[0] for line in listing.splitlines()}


def upward_symbols(build: Path, compiled: list[Path]) -> Iterator[str]:
    library = [source for source in compiled if layer_of(source) in LIBRARY[2:]]
    homes = {name: each for each in library for name in symbols(build, each, "--defined-only")}
    if not homes:
        yield f"{build} has no objects of libyoke; build it first"
    for source in compiled:
        layer = layer_of(source)
        for name in sorted(symbols(build, source, "--undefined-only") & homes.keys()):
            # Of libyoke, a plugin can reach only the public names; its own may equal inner ones.
            reaches = "yoke_" in name if layer in ("plugins", "compilers") else layer in LIBRARY
            if reaches and not may_use(layer, layer_of(homes[name])):
                yield f"{source} uses {name} of {homes[name]}"


def main() -> int:
    top, build = (Path(argument).resolve() for argument in sys.argv[1:])
    files = sources(top)
    known = (*LIBRARY, *OTHERS)
    faults = [f"{source} is in no layer" for source in files if layer_of(source) not in known]
    faults += [fault for source in files for fault in upward_includes(top, source)]
    faults += upward_symbols(build, [source for source in files if source.suffix == ".c"])
    for fault in faults:
        print(f"layers: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
