"""Runs expressions of OpenCL C over arrays.

YOKE_TEST_BACKEND=opencl tries the tests themselves on another compiler.
"""

import os

import numpy as np

BACKEND = os.environ.get("YOKE_TEST_BACKEND", "cuda")
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
CODES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
TYPES = dict(zip([*INTEGERS, "float", "double"], CODES, strict=True))


def mapped(ctx, expressions, result, *inputs, options=None):
    """Each expression of x, y and z, for each element of the inputs."""
    names = {np.dtype(code): name for name, code in TYPES.items()}
    params = "".join(f", global const {names[a.dtype]} *in{i}" for i, a in enumerate(inputs))
    body = "".join(f"{names[a.dtype]} {'xyz'[i]} = in{i}[i];" for i, a in enumerate(inputs))
    body += "".join(f"out[{j} * get_global_size(0) + i] = {e};" for j, e in enumerate(expressions))
    source = f"kernel void k(global {result} *out{params}) {{ int i = get_global_id(0); {body} }}"
    out = np.zeros((len(expressions), inputs[0].size), TYPES[result])
    ctx.program(source, options=options)["k"](out, *inputs, size=inputs[0].size)
    return out
