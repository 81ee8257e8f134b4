import resource
from pathlib import Path

import numpy as np
import pytest

SAXPY = "yoke-run KERNELS saxpy --size 4"
ITEM = np.dtype([("count", "i4"), ("weight", "f4")])


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    np.save("x.npy", np.arange(4, dtype="f4"))
    np.save("y.npy", np.ones((2, 2), "f4"))


@pytest.mark.parametrize("backend", ["opencl", "mock"])
def test_saxpy_keeps_its_shape_and_its_input(tool, backend):
    env = {"YOKE_BACKEND": backend}
    assert tool(f"{SAXPY} a=2 x=x.npy y=y.npy --save y=out.npy", env=env) == ""
    assert np.load("out.npy").tolist() == [[1, 3], [5, 7]]
    assert np.load("y.npy").tolist() == [[1, 1], [1, 1]]


def test_what_is_not_saved_is_printed(tool):
    assert (
        tool(f"{SAXPY} y=zeros:3x3 x=x.npy a=-.5") == "y: float32[3,3] 0 -0.5 -1 -1.5 0 0 0 0 ...\n"
    )
    np.save("h.npy", np.array([1.5, -6e-8, np.inf], "f2"))
    line = "yoke-run KERNELS copy --size 6 to=zeros:3:float16 from=h.npy"
    assert tool(line) == "to: float16[3] 1.5 -5.96046e-08 inf\n"


def test_numbers_vectors_and_structs_arrive_exactly(tool):
    np.save("record.npy", np.array((7, 0.5), ITEM))
    tool(
        f"yoke-run KERNELS values --size 1 out=zeros:3 sum=zeros:1 whole={-(2**63) + 1} "
        f"pair={2**64 - 1},0xfffffffffffffff0 vector=010,-2,1e2,true record=record.npy "
        "--save out=out.npy --save sum=sum.npy"
    )
    assert np.load("out.npy").tolist() == [-(2**63) + 1, 15, 7]
    assert np.load("sum.npy").tolist() == [[10.5, -1.5, 100.5, 1.5]]


def test_geometry_and_local_memory(tool):
    tool(
        "yoke-run KERNELS geometry --size 4,2 --group 2x1 --offset 10,3 out=zeros:2x4 "
        "scratch=local:8 --save out=out.npy"
    )
    assert np.load("out.npy").tolist() == [[311, 310, 313, 312], [411, 410, 413, 412]]


def test_build_options_arrive_as_typed(tool):
    Path("parts").mkdir()
    Path("parts/base.h").write_text("#define BASE 1000\n")
    Path("one.cl").write_text(
        '#include "base.h"\nkernel void one(global int *out) { *out = BASE + LETTER; }\n'
    )
    output = tool("yoke-run one.cl --size 1 out=zeros:1 -I parts", "-DLETTER='A'")
    assert output == "out: int32[1] 1065\n"


GRID = np.arange(24).reshape(2, 3, 4)
RECORDS = np.dtype([("a", "u1"), ("\u03b1", "f8", (2,)), ("n", [("b", "i2")])], align=True)


@pytest.mark.parametrize(
    ("array", "version"),
    [
        (GRID.astype("?"), (1, 0)),
        (GRID.astype(">i2"), (2, 0)),
        (np.asfortranarray(GRID.astype("u8")), (3, 0)),
        (np.asfortranarray((GRID + 0.5j).astype(">c8")), (1, 0)),
        (np.array(2.5), (1, 0)),
        (np.zeros((3, 0), "i1"), (1, 0)),
        (np.array([(1, 2.5), (3, 4.5)], ITEM), (1, 0)),
        (np.ones(2, RECORDS), (3, 0)),
    ],
)
def test_a_kernel_sees_c_order_and_native_bytes(tool, array, version):
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    tool(
        f"yoke-run KERNELS copy --size {array.nbytes} to=zeros:{array.nbytes}:uint8 from=in.npy "
        "--save to=bytes.npy --save from=out.npy"
    )
    native = array.dtype.newbyteorder("=")
    assert np.array_equal(np.load("bytes.npy").view(native), array.ravel())
    assert np.load("out.npy").dtype == native
    assert np.array_equal(np.load("out.npy"), array)


def npy(descr="'<f4'", shape="(4,)", data=bytes(16)):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1,2,3,4\n", "not a .npy file"),
        (b"PK\3\4 and so on", ".npz archive"),
        (npy()[:30], "cut short: its header"),
        (npy()[:-1], "its data needs 16 bytes, and has 15"),
        (npy() * 2, "save one array per file"),
        (b"\x93NUMPY\4\0" + bytes(8), "found 4.0"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "the limit is"),
        (npy(shape=(2**62 + 1, 4)), "shape is too large"),
        (npy(shape=(2**64 + 4,)), "shape is too large"),
        (npy(shape=(2**50,)), "cut short"),
        (npy(shape=(-4,)), "expected a length"),
        (npy(descr="'|O'"), "its dtype is '|O'"),
        (npy(descr="[('a', '>f4')]"), "byte-swapped fields"),
        (npy(descr="[('a', " * 99), "nest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tool, content, message):
    Path("bad.npy").write_bytes(content)
    complaint = tool(f"{SAXPY} y=y.npy x=bad.npy a=2", status=1)
    assert "bad.npy: " in complaint
    assert message in complaint


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("saxpy y=y.npy x=x.npy a=2", 2, "--size is missing"),
        ("saxpy --size -1", 2, "expected 1 to 3 whole numbers"),
        ("saxpy --size 1,000", 2, "a comma separates dimensions"),
        ("saxpy --size 0x100", 2, "write '0x100' in decimal"),
        ("saxpy --size 64,1,024", 2, "a comma separates dimensions"),
        ("saxpy --size 2,2 --group 2", 2, "as many numbers as --size"),
        ("saxpy --size 4 y.npy", 2, "expected PARAMETER=VALUE"),
        ("--size 4", 1, "name one after the file"),
        ("saxpy --size 4 y=y.npy x=x.npy", 1, "a=VALUE is missing"),
        ("saxpy --size 4 y=y.npy y=x.npy", 1, "given twice"),
        ("saxpy --size 4 b=2", 1, "no parameter 'b' in saxpy(float* y"),
        ("saxpy --size 4 y=y.npy x=x.npy a=2,5", 1, "expected a number such as 2 or 0.5"),
        ("saxpy --size 4 y=y.npy x=x.npy a=1e999", 1, "expected a number"),
        ("saxpy --size 4 y=y.npy x=3 a=2", 1, "expected a .npy file or zeros:N"),
        ("saxpy --size 4 y=y.npy x=absent.npy a=2", 1, "absent.npy: No such file"),
        ("saxpy --size 4 y=zeros:4:float64 x=x.npy a=2", 1, "got float64"),
        (f"saxpy --size 4 y=zeros:{2**62} x=x.npy a=2", 1, "a size that fits"),
        ("copy --size 4 to=zeros:4 from=x.npy", 1, "as in zeros:1000:float32"),
        ("saxpy --size 4 y=y.npy x=x.npy a=2 --save a=a.npy", 1, "no buffer"),
        ("saxpy --size 4 y=y.npy x=x.npy a=2 --save y=no/y.npy", 1, "cannot write no/y.npy"),
        ("saxpy --size 4 y=y.npy x=x.npy a=2 --save y=o --save x=./o", 1, "name one file"),
    ],
)
def test_a_bad_command_says_why(tool, words, status, message):
    assert message in tool(f"yoke-run KERNELS {words}", status=status)


def test_saving_over_a_file_keeps_its_mode_and_links(tool):
    Path("y.npy").chmod(0o640)
    Path("link.npy").symlink_to("y.npy")
    tool(f"{SAXPY} y=y.npy x=x.npy a=1 --save y=link.npy")
    assert np.load("y.npy").tolist() == [[1, 2], [3, 4]]
    assert Path("y.npy").stat().st_mode & 0o777 == 0o640
    assert Path("link.npy").is_symlink()


def test_a_failed_save_leaves_every_file_as_it_was(tool):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))

    before = {path: path.read_bytes() for path in Path().iterdir()}
    line = f"{SAXPY} y=y.npy x=zeros:2000000 a=1 --save y=x.npy --save x=y.npy"
    assert "cannot write y.npy" in tool(line, status=1, preexec_fn=limit_file_size)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_points_of_three_floats_are_padded_and_null_is_null(tool):
    Path("k.cl").write_text(
        "kernel void k(global float3 *p, global const float *bias) {"
        " p[get_global_id(0)] = p[get_global_id(0)].zyx + (bias ? bias[0] : 100); }"
    )
    points = np.arange(12, dtype="f4").reshape(4, 3)
    np.save("p.npy", points)
    tool("yoke-run k.cl --size 4 p=p.npy bias=null --save p=out.npy")
    assert np.load("out.npy").tolist() == (points[:, ::-1] + 100).tolist()


def test_the_variant_that_the_device_takes_is_built(tool):
    Path("k.ptx").write_text("no device here takes this")
    Path("k.cl").write_text("kernel void k(global int *y) { y[0] = 7; }")
    assert tool("yoke-run k.ptx k.cl k --size 1 y=zeros:1") == "y: int32[1] 7\n"


def test_records_with_other_fields_are_refused(tool):
    Path("k.cl").write_text(
        "typedef struct { int count; float weight; } item;"
        "kernel void k(global item *all, item one) { all[0] = one; }"
    )
    np.save("right.npy", np.zeros(1, [("n", "i4"), ("w", "f4")]))
    np.save("wrong.npy", np.zeros(1, [("weight", "f4"), ("count", "i4")]))
    tool("yoke-run k.cl --size 1 all=right.npy one=right.npy")
    for words in ("all=wrong.npy one=right.npy", "all=right.npy one=wrong.npy"):
        assert "differs at the field 'count'" in tool(f"yoke-run k.cl --size 1 {words}", status=1)
    assert "at 4    float32 weight" in tool("yoke-info --kernel k.cl")


def test_tuning_prints_a_table_and_later_runs_use_the_group(tool):
    Path("k.cl").write_text(
        "#ifndef STEP\n#define STEP 1\n#endif\n"
        "kernel void k(global int *y) { y[get_global_id(0)] += STEP == 3 ? 9 : 1; }"
    )
    line = "yoke-run k.cl --size 2 y=zeros:2"
    text = tool(f"{line} --tune --try STEP=2,3")
    assert "-D STEP=3: its results in 'y' differ" in text
    assert text.endswith("y: int32[2] 1 1\n")
    group = text.split("best: --group ")[1].split(" -D STEP=2, ")[0]
    env = {"YOKE_TRACE": "launches"}
    assert f"size 2, group {group} " in tool(f"{line} -D STEP=2", env=env, errors_too=True)


def test_pictures_and_samplers(tool):
    Path("halve.cl").write_text(
        "kernel void halve(write_only image2d_t out, image2d_t in, sampler_t how) {\n"
        "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "    write_imagef(out, at, read_imagef(in, how, convert_float2(2 * at + 1)));\n"
        "}\n"
    )
    colours = 4 * np.arange(64, dtype="u1").reshape(4, 4, 4)
    np.save("in.npy", colours)
    halve = "yoke-run halve.cl how=sampler:border,linear"
    tool(f"{halve} --size 2,2 in=in.npy out=zeros:2x2x4:uint8 --save out=half.png")
    assert Path("half.png").read_bytes().startswith(b"\x89PNG")
    tool(f"{halve} --size 1,1 in=half.png out=zeros:1x1x4:uint8 --save out=mean.npy")
    assert np.load("mean.npy")[0, 0].tolist() == colours.mean((0, 1)).tolist()

    line = "yoke-run halve.cl --size 1,1 out=zeros:1x1:float32"
    assert "needs uint8" in tool(f"{line} in=in.npy how=sampler:edge --save out=o.png", status=1)
    assert "some of nearest" in tool(f"{line} in=in.npy how=sampler:cubic", status=1)
    Path("cut.png").write_bytes(Path("half.png").read_bytes()[:-30])
    assert "cut.png: " in tool(f"{line} in=cut.png how=sampler:edge", status=1)
