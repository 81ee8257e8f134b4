"""What the route tells the core of each kernel, and what it leaves for the driver."""

import re
from pathlib import Path

import pytest
from route import IGNORES_Y, IGNORES_Z, MASKS, Built

BUFFER, VALUE, LOCAL, IMAGE, SAMPLER = 1, 2, 3, 5, 6
IS_2D, IS_3D, INT_TEXELS, UINT_TEXELS = 1 << 2, 1 << 3, 1 << 7, 1 << 8
READ, READ_WRITE = 1, 3
UNKNOWN, I8, U8, I16, U16, I32, U32, I64, F16, F32, F64 = 0, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12
STRUCT = 2**31
TOP = Path(__file__).parents[2]

SOURCE = """
typedef float real;
typedef const real fixed;
typedef struct { char tag; double weights[3]; } record;
struct __attribute__((packed)) tight { char tag; int count; };
union either { short4 parts; float whole; };
enum colour { RED, GREEN };
constant float table[] = {1, 2, 3};

kernel void kinds(global real *out, global fixed *in, global float *const restrict pinned,
                  constant int *given, volatile global uint *counter, global half *halves,
                  global void *anything, global const double3 *points, global float (*rows)[4],
                  global record *records, local ushort2 *tile, char small, long wide, float3 v,
                  uchar16 bytes, record whole, struct tight packed, union either both,
                  enum colour colour) {
    out[0] = in[0] + table[given[0]] + whole.weights[small] + packed.count + both.whole + v.z;
}

size_t place(void) { return get_local_id(0); }
kernel void alone(global int *out) { out[get_global_id(0)] = get_global_size(0); }
kernel void calls_alone(global int *out) { alone(out); }
kernel void asks(global int *out) { out[place()] = 1; }
kernel void calls_asks(global int *out) { asks(out); }
kernel void counts(global int *out) { *out = get_num_groups(0); }
kernel void waits(global int *out) { barrier(CLK_GLOBAL_MEM_FENCE); }
kernel void shares(global int *out) { local int n; *out = atomic_inc(&n); }
kernel __attribute__((reqd_work_group_size(8, 4, 2))) void fixed_group(void) {}

kernel void casts(global float *out) { *(global float4 *)out = 1; }
kernel void loads(global float *out) { vstore4((float4)1, 0, out); }

kernel void samples(global float4 *out, read_only image2d_t in) {
    *out = read_imagef(in, CLK_FILTER_NEAREST, (int2)0);
}
kernel void stores(write_only image3d_t out, image2d_t in, sampler_t how) {
    write_imageui(out, get_image_dim(out) / 2, as_uint4(read_imagei(in, how, (float2)1)));
}
kernel void takes_a_line(image1d_t line) {}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, tools):
    return Built(tmp_path_factory.mktemp("signatures"), SOURCE).assembled()


def test_parameters_have_their_types_without_typedefs(built):
    assert [(name, *param[:6]) for name, param in built.kernels["kinds"].params.items()] == [
        ("out", "float*", BUFFER, READ_WRITE, F32, 1, 4),
        ("in", "const float*", BUFFER, READ, F32, 1, 4),
        ("pinned", "float*", BUFFER, READ_WRITE, F32, 1, 4),
        ("given", "const int*", BUFFER, READ, I32, 1, 4),
        ("counter", "uint*", BUFFER, READ_WRITE, U32, 1, 4),
        ("halves", "half*", BUFFER, READ_WRITE, F16, 1, 2),
        ("anything", "void*", BUFFER, READ_WRITE, UNKNOWN, 1, 0),
        ("points", "const double3*", BUFFER, READ, F64, 3, 32),
        ("rows", "float*", BUFFER, READ_WRITE, F32, 1, 4),
        ("records", "record*", BUFFER, READ_WRITE, STRUCT | 32, 1, 32),
        ("tile", "local ushort2*", LOCAL, 0, U16, 2, 4),
        ("small", "char", VALUE, 0, I8, 1, 1),
        ("wide", "long", VALUE, 0, I64, 1, 8),
        ("v", "float3", VALUE, 0, F32, 3, 16),
        ("bytes", "uchar16", VALUE, 0, U8, 16, 16),
        ("whole", "record", VALUE, 0, STRUCT | 32, 1, 32),
        ("packed", "struct tight", VALUE, 0, STRUCT | 5, 1, 5),
        ("both", "union either", VALUE, 0, STRUCT | 8, 1, 8),
        ("colour", "uint", VALUE, 0, U32, 1, 4),
    ]


def test_a_struct_has_the_compilers_fields(tmp_path, tools):
    source = """
    typedef struct { char tag; float3 at[2]; } inner;
    struct outer {
        short s; inner nested[3]; enum { ON } state; union { int i; uchar b[4]; } either;
        double grid[2][3]; struct { uint hidden; };
    };
    kernel void k(global struct outer *p, inner v) {}"""
    # type, offset, size, and then the length and stride of each axis
    assert Built(tmp_path, source).assembled().kernels["k"].fields == {
        "p.s": (I16, 0, 2),
        "p.nested": (STRUCT | 48, 16, 144, 3, 48),
        "p.nested.tag": (I8, 0, 1),
        "p.nested.at": (F32, 16, 32, 2, 16, 3, 4),
        "p.state": (I32, 160, 4),
        "p.either": (STRUCT | 4, 164, 4),
        "p.either.i": (I32, 0, 4),
        "p.either.b": (U8, 0, 4, 4, 1),
        "p.grid": (F64, 168, 48, 2, 24, 3, 8),
        "p.hidden": (U32, 216, 4),
        "v.tag": (I8, 0, 1),
        "v.at": (F32, 16, 32, 2, 16, 3, 4),
    }


@pytest.mark.parametrize(("name", "code"), [("uint", U32), ("long", I64)])
def test_an_atomic_pointer_has_its_element_type(tmp_path, tools, name, code):
    source = (Path(__file__).parent / "atomics.cl").read_text()
    built = Built(tmp_path, source, "-cl-std=CL3.0", f"-DT={name}", f"-DA=atomic_{name}")
    assert [p.type for p in built.assembled().kernels["k"].params.values()] == [code, F32, code]


def test_the_dimensions_that_a_kernel_never_asks_for_are_known(tmp_path, tools):
    source = """
    size_t row(void) { return get_group_id(1); }
    kernel void x(global int *out) { out[get_global_id(0)] = get_global_size(1); }
    kernel void xy(global int *out) { out[get_global_id(0)] = row(); }
    kernel void z(global int *out) { out[get_local_id(2)] = 1; }
    kernel void any_of_them(global int *out, int d) { out[get_global_id(d)] = 1; }"""
    kernels = Built(tmp_path, source).assembled().kernels
    both = IGNORES_Y | IGNORES_Z
    assert [kernel.flags & both for kernel in kernels.values()] == [both, IGNORES_Z, IGNORES_Y, 0]


def test_the_entry_takes_as_many_bytes_as_the_signature_tells(built):
    listed = re.search(r"\.entry kinds\((.*?)\)", built.ptx, re.S)[1]
    declared = re.findall(r"\.[busf](\d+) [^,]*?_param_\d+(?:\[(\d+)\])?", listed)
    params = built.kernels["kinds"].params.values()
    want = [{BUFFER: 8, LOCAL: 4, VALUE: param.size}[param.kind] for param in params]
    assert [int(bits) // 8 * int(count or 1) for bits, count in declared[:-1]] == want


@pytest.mark.parametrize(
    ("call", "size"),
    [("get_work_dim()", 32), ("get_global_id(0)", 56), ("get_global_offset(0)", 152)],
)
def test_the_entry_takes_only_the_range_that_is_read(tmp_path, tools, call, size):
    ptx = Built(tmp_path, f"kernel void k(global int *x) {{ *x = {call}; }}").assembled().ptx
    assert f"k_param_1[{size}]" in ptx


def test_only_kernels_that_cannot_see_their_group_are_padded(built):
    padded = {name for name, kernel in built.kernels.items() if kernel.flags & MASKS}
    assert padded >= {"alone", "calls_alone"}
    assert not padded & {"kinds", "asks", "calls_asks", "counts", "waits", "shares", "fixed_group"}


def test_a_required_group_reaches_the_core_and_the_driver(built):
    assert built.kernels["fixed_group"].group == "8,4,2"
    assert built.kernels["alone"].group == "0,0,0"
    assert re.findall(r"\.reqntid (\d+, \d+, \d+)", built.ptx) == ["8, 4, 2"]


def test_a_pointer_must_suit_the_widest_access(built):
    assert built.kernels["casts"].params["out"].alignment == 16
    assert built.kernels["loads"].params["out"].alignment == 4


def test_arrays_can_be_read_as_wider_types(tmp_path, tools):
    source = """constant uchar table[32] = {1, 2, 3};
    kernel void k(global uint4 *out, int i) {
        local uchar shared[32];
        uchar own[256];
        for (int j = 0; j < 256; j++) own[j] = shared[j % 32] = out[j].x;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = ((constant uint4 *)table)[i] + ((local uint4 *)shared)[i] + ((uint4 *)own)[i];
    }"""
    found = re.findall(
        r"\.(?!param)(\w+) \.align (\d+) \.b8\s+\S+\[(?:32|256)\]",
        Built(tmp_path, source).assembled().ptx,
    )
    assert sorted(found) == [("global", "16"), ("local", "16"), ("shared", "16")]


def test_a_private_tile_stays_in_registers_without_a_pragma(tmp_path, tools):
    source = (TOP / "examples/matmul.cl").read_text()
    assert '_Pragma("unroll")' in source
    assert ".local" not in Built(tmp_path, source.replace('_Pragma("unroll")', "")).assembled().ptx


def test_images_have_their_dimensions_and_texel_types(built):
    params = built.kernels["stores"].params.values()
    assert [(p.type_name, p.kind, p.flags) for p in params] == [
        ("write_only image3d_t", IMAGE, IS_3D | UINT_TEXELS),
        ("image2d_t", IMAGE, IS_2D | INT_TEXELS),
        ("sampler_t", SAMPLER, 0),
    ]
    assert "tex.2d.v4.s32.f32" in built.ptx and "sust.b.3d" in built.ptx


def test_a_kernel_with_another_kind_of_image_is_refused_alone(built):
    assert "use image2d_t or image3d_t" in built.kernels["takes_a_line"].problem
    assert ".entry takes_a_line(" not in built.ptx
    assert not built.kernels["samples"].problem


def test_included_files_are_dependencies(tmp_path, tools):
    folder = tmp_path / 'a "b'
    folder.mkdir()
    (folder / "outer.h").write_text('#include "inner.h"\n')
    (folder / "inner.h").write_text("kernel void k(void) {}\n")
    built = Built(tmp_path, '#include "outer.h"\n', f"-I{folder}").assembled()
    assert built.dependencies == [str(folder / "outer.h"), str(folder / "inner.h")]
    assert list(built.kernels) == ["k"]


@pytest.mark.parametrize(("sm", "ptx", "target"), [(75, 80, 75), (89, 80, 86), (120, 70, 80)])
def test_the_target_suits_the_device_and_the_driver(tmp_path, tools, sm, ptx, target):
    built = Built(tmp_path, "kernel void k(void) {}", keys=[f"sm={sm}", f"ptx={ptx}"]).assembled()
    assert f".target sm_{target}\n" in built.ptx


def test_the_examples_and_benchmarks_assemble(tmp_path, tools):
    source = "".join(
        path.read_text() for path in sorted(TOP.glob("examples/*.cl")) if "rows" not in path.name
    )
    assert {"heat", "accelerate", "register_tiled"} <= set(
        Built(tmp_path, source).assembled().kernels
    )
    assert "triad" in Built(tmp_path, (TOP / "bench/kernels.cl").read_text()).assembled().kernels
