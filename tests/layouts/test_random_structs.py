"""Random structs go through a backend's compiler, and a kernel reads every field back.

The values are stored by the dtype that the program gives, and read by the field's name in the
source, so a wrong offset, stride or type shows. TARGET is "BACKEND LANGUAGE", and SEEDS the number
of programs.
"""

import itertools
import os
import random
from dataclasses import dataclass

import numpy as np
import pytest

import yoke

BACKEND, LANGUAGE = os.environ.get("TARGET", "mock opencl").split()
STRUCTS = 6

C_NUMBERS = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "float": "f4", "double": "f8"}
C_NUMBERS |= {"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"}
GLSL_NUMBERS = {"int": "i4", "uint": "u4", "float": "f4", "double": "f8"}
GLSL_VECTORS = {"int": "ivec", "uint": "uvec", "float": "vec", "double": "dvec"}
CUDA_SCALARS = {"char": "signed char"} | {n: f"unsigned {n[1:]}" for n in C_NUMBERS if n[0] == "u"}


@dataclass
class Field:
    name: str
    type: "str | Struct"
    width: int
    lengths: tuple


@dataclass
class Struct:
    name: str
    fields: list


def random_structs(rng):
    """Each may hold those before it, if they are small."""
    numbers = list(GLSL_NUMBERS if LANGUAGE == "glsl" else C_NUMBERS)
    widths = [1, 1, 1, 2, 3, 3, 4] + [8] * (LANGUAGE == "opencl")
    structs = []
    for index in range(STRUCTS):
        fields = []
        for name in "abcde"[: rng.randint(1, 5)]:
            small = [each for each in structs if len(list(leaves(each))) < 16]
            lengths = rng.choice([(), (), (), (2,), (3,), (2, 2)])
            if small and rng.random() < 0.3:
                fields.append(Field(name, rng.choice(small), 1, lengths[:1]))
            else:
                fields.append(Field(name, rng.choice(numbers), rng.choice(widths), lengths))
        structs.append(Struct(f"S{index}", fields))
    return structs


def leaves(struct):
    """Yield each number as (its spelling in the source, its steps in an array, its type)."""
    for field in struct.fields:
        for index in itertools.product(*map(range, field.lengths)):
            spelling = f".{field.name}" + "".join(f"[{i}]" for i in index)
            if isinstance(field.type, Struct):
                for rest, steps, number in leaves(field.type):
                    yield spelling + rest, [(field.name, index), *steps], number
            elif field.width == 1:
                yield spelling, [(field.name, index)], field.type
            else:
                for i in range(field.width):
                    part = f".s{i}" if LANGUAGE == "opencl" else "." + "xyzw"[i]
                    yield spelling + part, [(field.name, (*index, i))], field.type


def type_name(field):
    if isinstance(field.type, Struct):
        return field.type.name
    if field.width == 1:
        return CUDA_SCALARS.get(field.type, field.type) if LANGUAGE == "cuda" else field.type
    return f"{GLSL_VECTORS[field.type] if LANGUAGE == 'glsl' else field.type}{field.width}"


def declaration(struct):
    fields = "".join(
        f"{type_name(f)} {f.name}{''.join(f'[{n}]' for n in f.lengths)}; " for f in struct.fields
    )
    if LANGUAGE == "opencl":
        return f"typedef struct {{ {fields}}} {struct.name};\n"
    return f"struct {struct.name} {{ {fields}}};\n"


def kernel(struct):
    """It reads the second struct of an array, and in C also one that is passed by value."""
    name, spellings = struct.name, [spelling for spelling, _, _ in leaves(struct)]
    places = [
        f"{of}{each}" for of in ("p[1]", "v")[: 2 - (LANGUAGE == "glsl")] for each in spellings
    ]
    cast = "float" if LANGUAGE == "glsl" else "(float)"
    body = "".join(f"o[{i}] = {cast}({place});\n" for i, place in enumerate(places))
    if LANGUAGE == "glsl":
        return f"""layout(local_size_x = 1) in;
            layout(std430, binding = 0) buffer O {{ float o[]; }};
            layout(std430, binding = 1) readonly buffer P {{ {name} p[]; }};
            void main() {{ {body} }}"""
    head, space = ("kernel", "global") if LANGUAGE == "opencl" else ("__global__", "")
    return (
        f"{head} void read_{name}({space} float *o, {space} const {name} *p, {name} v) {{{body}}}"
    )


def programs(ctx, structs):
    declarations = "".join(map(declaration, structs))
    if LANGUAGE != "glsl":
        source = declarations + "\n".join(map(kernel, structs))
        return [ctx.program(source, language=LANGUAGE)] * len(structs)
    texts = {s.name: f"#version 450\n{declarations}{kernel(s)}" for s in structs}
    return [ctx.program(yoke.Source(f"read_{name}.comp", text=texts[name])) for name in texts]


def store(array, position, steps, value):
    """Return the dtype of the number that was stored."""
    index = (position,)
    for name, more in steps:
        array, index = array[name], index + more
    array[index] = value
    return array.dtype


@pytest.fixture(scope="module")
def ctx():
    return yoke.Context(backend=BACKEND)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
def test_every_field_is_read_back(ctx, seed):
    rng = random.Random(f"{LANGUAGE} {seed}")
    structs = random_structs(rng)
    for struct, program in zip(structs, programs(ctx, structs), strict=True):
        array, want = np.zeros(2, program.dtype(struct.name)), []
        array.view("u1")[:] = 0x7B  # so that a read of padding shows
        for position in (1, 0):
            for _, steps, number in leaves(struct):
                want.append(rng.randint(0 if number[0] == "u" else -100, 100))
                assert store(array, position, steps, want[-1]) == C_NUMBERS[number]
        by_value = [] if LANGUAGE == "glsl" else [array[0]]
        out = np.zeros(len(want) // 2 * (1 + len(by_value)), "f4")
        program[f"read_{struct.name}"](out, array, *by_value, size=1, group=1)
        assert out.tolist() == want[: out.size], declaration(struct)
