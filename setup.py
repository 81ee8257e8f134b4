"""Builds the wheel: the usual configure and make, then libyoke and its plugins inside the package.

yoke/_yoke.*.so
yoke/lib/libyoke.so.1, and the four small libraries that it needs
yoke/lib/yoke/*.so      the plugins, where libyoke looks for them
yoke/bin/               yoke-info, yoke-run, and the scripts that make compilers of the extra `cpu`
yoke/include/, yoke/share/clc/      clang's OpenCL C headers and libclc, for those compilers

Parts whose dependencies are missing are left out, unless YOKE_WHOLE_WHEEL is set (scripts/wheel).
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
# Drivers and their loaders (OpenCL, Vulkan, CUDA) must be the system's own.
BUNDLED = ("libltdl", "libiniparser", "libxxhash", "libcjson")
UNWANTED = ("octave", "examples", "tests")
WHOLE = bool(os.environ.get("YOKE_WHOLE_WHEEL"))
WANTED = ("python", "tools", *(("cpu", "cuda", "mock", "opencl", "spirv") if WHOLE else ()))
# The folder in the wheel, and where the file is under /usr.
COMPILERS_FILES = (
    ("include", "lib/llvm-*/lib/clang/*/include/opencl-c.h"),
    ("include", "lib/llvm-*/lib/clang/*/include/opencl-c-base.h"),
    ("share/clc", "lib/clc/nvptx64--nvidiacl.bc"),
    ("share/clc", "lib/clc/spirv64-mesa3d-.spv"),
)
NOT_SOURCE = (".*", "build", "build-*", "dist", "autom4te.cache", "config.status", "*.o", "*.lo")


def run(*command: str | Path, cwd: Path | None = None) -> None:
    if not shutil.which(command[0]):
        raise SystemExit(f"{command[0]} is missing: docs/installing.md lists the packages needed")
    subprocess.run(command, cwd=cwd, check=True)


def install_into(scratch: Path) -> Path:
    """Build a copy of the tree, which may be read-only or configured, and return its lib folder."""
    source = shutil.copytree(ROOT, scratch / "source", ignore=shutil.ignore_patterns(*NOT_SOURCE))
    run("autoreconf", "--install", cwd=source)
    folders = ("--prefix=/usr", "--libdir=/usr/lib", "--sysconfdir=/etc")
    parts = (*(f"--enable-{part}" for part in WANTED), *(f"--disable-{part}" for part in UNWANTED))
    flags = os.environ.get("CFLAGS", "-O2")
    settings = (f"PYTHON={sys.executable}", f"CFLAGS={flags}", "yoke_numpy=later")
    run("sh", "configure", "--disable-dependency-tracking", *folders, *parts, *settings, cwd=source)
    run("make", f"-j{len(os.sched_getaffinity(0))}", cwd=source)
    run("make", "install-strip", f"DESTDIR={scratch}/root", cwd=source)
    return scratch / "root/usr/lib"


def bundle(file: Path, target: Path, search: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, target)
    run("patchelf", "--set-rpath", search, target)


def add_compilers_files(package: Path) -> None:
    for script in (ROOT / "bindings/python/bin").iterdir():
        Path(shutil.copy(script, package / "bin")).chmod(0o755)
    for folder, pattern in COMPILERS_FILES:
        if found := sorted(Path("/usr").glob(pattern)):
            (package / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(found[-1], package / folder)
        elif WHOLE:
            raise SystemExit(f"the wheel needs /usr/{pattern}: install clang and libclc")


class BuildWithMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        module = Path(self.get_ext_fullpath(extension.name))
        lib = module.parent / "lib"
        shutil.rmtree(lib, ignore_errors=True)
        with tempfile.TemporaryDirectory() as scratch:
            installed = install_into(Path(scratch))
            bundle(next(Path(scratch, "root").rglob(module.name)), module, "$ORIGIN/lib")
            bundle(installed / "libyoke.so.1", lib / "libyoke.so.1", "$ORIGIN")
            for plugin in [*installed.glob("yoke/*.so"), *installed.glob("yoke/mock-oclgrind")]:
                bundle(plugin, lib / "yoke" / plugin.name, "$ORIGIN/..")
            for tool in installed.parent.glob("bin/yoke-*"):
                bundle(tool, module.parent / "bin" / tool.name, "$ORIGIN/../lib")
            needed = subprocess.check_output(["ldd", installed / "libyoke.so.1"], text=True)
        for name, path in re.findall(r"(\S+) => (/\S+)", needed):
            if name.startswith(BUNDLED):
                bundle(Path(path), lib / name, "$ORIGIN")
        add_compilers_files(module.parent)


setup(
    version=re.findall(r"AC_INIT\(\[yoke\], \[(.+?)\]", (ROOT / "configure.ac").read_text())[0],
    ext_modules=[Extension("yoke._yoke", sources=[])],
    cmdclass={"build_ext": BuildWithMake},
    options={"build": {"build_base": "build-wheel"}},
)
