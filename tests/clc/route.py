"""Runs to_ptx, and ptxas where there is one.

CLC_KEYS in the environment holds settings for every run, such as "clang=clang-14 libdevice=off".
"""

import os
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

TO_PTX = Path(os.environ["TOP_BUILDDIR"]) / "tests/clc/to_ptx"
PTXAS = shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")
BUILD_ERROR, IO_ERROR = 2, 14

Tools = namedtuple("Tools", "usable version clang libclc libdevice id advice")
Nvrtc = namedtuple("Nvrtc", "version include advice")
Kernel = namedtuple("Kernel", "flags group problem params fields")
MASKS, IGNORES_Y, IGNORES_Z, NEEDS_COOPERATIVE = 1 << 1, 1 << 5, 1 << 6, 1 << 8
Param = namedtuple("Param", "type_name kind access type width size alignment flags")


class Built:
    def __init__(self, folder, source, *options, keys=(), name="user.cl", **how):
        self.folder = folder
        (folder / name).write_bytes(source.encode())
        settings = [*os.environ.get("CLC_KEYS", "").split(), *keys]
        command = [TO_PTX, *settings, name, *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **how)
        self.status, self.log = done.returncode, done.stderr
        head, _, self.ptx = done.stdout.partition("\n\n")
        self.kernels, self.dependencies = {}, []
        for kind, *fields in (line.split("\t") for line in head.splitlines()):
            if kind == "tools":
                self.tools = Tools(fields[0] == "1", int(fields[1]), *fields[2:])
            elif kind == "nvrtc":
                self.nvrtc = Nvrtc(int(fields[0]), *fields[1:])
            elif kind == "dependency":
                self.dependencies.append(fields[0])
            elif kind == "kernel":
                params, members = {}, {}
                self.kernels[fields[0]] = Kernel(int(fields[1]), *fields[2:], params, members)
            elif kind == "field":
                members[fields[0]] = tuple(map(int, fields[1:]))
            else:
                params[fields[0]] = Param(fields[1], *map(int, fields[2:]))

    def assembled(self):
        """Fails unless the source compiled, and ptxas takes the result."""
        assert self.status == 0, self.log
        assert ".const " not in self.ptx
        if PTXAS:
            (self.folder / "user.ptx").write_text(self.ptx)
            command = [PTXAS, "-arch=sm_90", "-O1", "user.ptx", "-o", "user.cubin"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        return self
