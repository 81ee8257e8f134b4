"""Each built-in that clang's own header declares for OpenCL C 1.2 compiles, links and assembles.

All of them take minutes, so every name is tried with a sample of its overloads, unless
CLC_ALL_BUILTINS is set.
"""

import os
import re
import subprocess
from itertools import groupby

import pytest
from route import Built

DECLARATION = re.compile(r"(\w+)\s+(\w+)\s*\(([^()]*)\)\s*;")
EXTENSIONS = ["fp64"] + [
    f"{width}_{kind}_atomics"
    for width in ("global_int32", "local_int32", "int64")
    for kind in ("base", "extended")
]
BATCH = 400


def declared(clang):
    extensions = "-cl-ext=-all" + "".join(f",+cl_khr_{name}" for name in EXTENSIONS)
    command = [clang, "-cc1", "-triple", "nvptx64", "-xcl", "-cl-std=CL1.2", extensions, "-E", "-P"]
    header = subprocess.check_output(command, input="#include <opencl-c.h>", text=True)
    header = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", " ", header)
    found = DECLARATION.findall(header)
    return [each for each in found if not re.search("image|printf", each[1])]


def argument(index, parameter):
    words = re.findall(r"\w+|\*", parameter.replace("unsigned ", "u"))
    base = next(
        word for word in words if word not in ("const", "volatile") and not word.startswith("__")
    )
    if base == "event_t":
        return "&event" if "*" in words else "event"
    if "*" not in words:
        return f"((global {base} *)g)[{index}]"
    space = next((word[2:] for word in words if word.startswith("__")), "private")
    return f"({space} {base} *){space[0]}"


def kernel(number, result, name, parameters):
    listed = [] if parameters.strip() in ("", "void") else parameters.split(",")
    call = f"{name}({', '.join(argument(*each) for each in enumerate(listed))})"
    if result not in ("void", "event_t"):
        call = f"*(global __typeof__(({call})) *)g = {call}"
    return (
        f"kernel void k{number}(global char *g, local char *l, constant char *c) {{"
        f" double16 p[1] = {{0}}; event_t event = 0; {call}; }}\n"
    )


def family(overload):
    return re.sub(r"^(convert_|v(?:load|store)[a-z_]*)(?:[a-z]*)\d*", r"\1", overload[1])


def sample(overloads):
    """Two for each name, or for each form of convert, vload and vstore, in changing places."""
    families = groupby(sorted(overloads, key=family), key=family)
    for number, (_, members) in enumerate(families):
        members = [member for member in members if not re.search(r"[a-z](8|16)\b", str(member))]
        yield from {members[0], members[7 * number % len(members)]}


@pytest.mark.parametrize("keys", [[], ["libdevice=off"]], ids=["found", "libclc_alone"])
def test_every_builtin_is_there(tmp_path, tools, keys):
    if keys and not tools.libdevice:
        pytest.skip("there is no libdevice to leave out")
    overloads = declared(tools.clang)
    assert len(overloads) > 7000
    if not os.environ.get("CLC_ALL_BUILTINS"):
        overloads = sorted(sample(overloads))
    kernels = [kernel(number, *overload) for number, overload in enumerate(overloads)]
    failures = []
    for start in range(0, len(kernels), BATCH):
        built = Built(tmp_path, "".join(kernels[start : start + BATCH]), "-w", keys=keys)
        if built.status:
            failures.append(built.log)
        else:
            assert len(built.assembled().kernels) == len(kernels[start : start + BATCH])
    assert not failures, "".join(failures)
