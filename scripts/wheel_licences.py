"""Adds the licences of all that an unpacked wheel bundles: wheel_licences.py FOLDER.

They are taken from the Debian packages that the files came from.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

# Code that is linked statically or included, so that no file in the wheel stands for it.
COMPILED_IN = (
    "/usr/include/dlpack/dlpack.h",
    "/usr/include/glslang/Public/ShaderLang.h",
    "/usr/include/shaderc/shaderc.h",
    "/usr/include/spirv-tools/libspirv.h",
    "/usr/include/spirv/unified1/spirv.h",
)


def package_of(pattern: str) -> str:
    found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True)
    if found.returncode:
        raise SystemExit(f"no Debian package has {pattern}, so its licence is unknown")
    return found.stdout.partition(":")[0]


def origins(wheel: Path) -> list[str]:
    """Return a dpkg pattern for each foreign file. auditwheel adds a hash to a library's name."""
    libraries = [*wheel.glob("pyyoke.libs/*"), *wheel.glob("yoke/lib/lib*")]
    names = [re.sub(r"-[0-9a-f]{8}(?=\.so)", "", file.name) for file in libraries]
    return [
        *COMPILED_IN,
        *(f"*/{name}" for name in names if not name.startswith("libyoke")),
        *(f"*/clc/{file.name}" for file in wheel.glob("yoke/share/clc/*")),
        *(f"*/clang/*/include/{file.name}" for file in wheel.glob("yoke/include/*")),
    ]


def main(wheel: Path) -> None:
    folder = next(wheel.glob("*.dist-info")) / "licenses/bundled"
    folder.mkdir(parents=True)
    for package in sorted(set(map(package_of, origins(wheel)))):
        terms = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.txt").write_text(terms)
        for common in Path("/usr/share/common-licenses").iterdir():
            if re.search(rf"common-licenses/{re.escape(common.name)}(?![\w-]|\.\d)", terms):
                shutil.copyfile(common, folder / f"{common.name}.txt")


main(Path(sys.argv[1]))
