"""What a build says of a bad source, and what its options do."""

import os
import re

import pytest
from route import BUILD_ERROR, IO_ERROR, Built

pytestmark = pytest.mark.usefixtures("tools")


def failure(*args, **how):
    built = Built(*args, **how)
    assert built.status == BUILD_ERROR, built.log
    return built.log


def test_an_error_has_the_users_file_line_and_text(tmp_path):
    log = failure(tmp_path, "kernel void k(void) {\n  missing = 1;\n}", name='my "é.cl')
    assert "my \"é.cl:2:3: error: use of undeclared identifier 'missing'" in log
    assert "missing = 1;" in log


def test_a_warning_is_logged_silenced_or_made_an_error(tmp_path):
    source = "kernel void k(global int *out) { *out = 1 / 0; }"
    assert "user.cl:1:43: warning: division by zero" in Built(tmp_path, source).assembled().log
    assert Built(tmp_path, source, "-w").assembled().log == ""
    assert "error: division by zero" in failure(tmp_path, source, "-Werror")


def test_a_pointer_of_another_type_is_a_warning_in_every_version(tmp_path):
    source = "kernel void k(global float *x) { global float2 *pair = x; *pair = 1; }"
    assert "warning: incompatible pointer types" in Built(tmp_path, source).assembled().log
    assert "error: incompatible pointer types" in failure(tmp_path, source, "-Werror")


def test_what_is_never_defined_is_named_with_its_line(tmp_path):
    source = """int helper(int);
        extern constant int table[];
        kernel void k(global int *out) { out[0] = helper(1);
            out[1] = table[1]; }"""
    log = failure(tmp_path, source)
    assert "user.cl:3: error: 'helper' is used but not defined" in log
    assert "user.cl:4: error: 'table' is used but not defined" in log


def test_each_bad_printf_is_named_with_its_line(tmp_path):
    source = """kernel void k(int n) { printf("%d %d", n);
        printf("%v4hlf", (float2)0);
        printf("%s", n);
        printf("%n", n); }"""
    assert failure(tmp_path, source).splitlines()[:4] == [
        "user.cl:1: error: printf has fewer arguments than its format has conversions",
        "user.cl:2: error: printf has an argument that does not suit its conversion",
        "user.cl:3: error: printf has an argument that does not suit its conversion",
        "user.cl:4: error: printf's format has a conversion that OpenCL C does not know",
    ]


@pytest.mark.parametrize("option", ["-o/tmp/x", "-load", "@file", "-Wl,-x", "-D", "-cl-made-up"])
def test_an_option_that_opencl_lacks_is_refused(tmp_path, option):
    assert f"but not '{option}'" in failure(tmp_path, "kernel void k(void) {}", option)


def test_the_standard_options_and_macros(tmp_path):
    source = """
    #if N != 4 || defined GONE || __OPENCL_C_VERSION__ != 110 || __OPENCL_VERSION__ != 120
    #error an option was lost
    #elif !__FAST_RELAXED_MATH__ || !__ENDIAN_LITTLE__ || !cl_khr_fp64 || !__IMAGE_SUPPORT__
    #error a macro is wrong
    #endif
    kernel void k(global float *x) { *x = sin(*x) * 0.1; }"""
    options = """-DN=4 -DGONE -UGONE -cl-std=CL1.1 -cl-single-precision-constant -cl-mad-enable
        -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable
        -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only
        -cl-fast-relaxed-math -cl-kernel-arg-info -cl-strict-aliasing -O3 -maxrregcount=32
        -cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level=3"""
    ptx = Built(tmp_path, source, *options.split()).assembled().ptx
    assert "sin.approx" in ptx and ".f64" not in ptx


def test_a_chained_comparison_is_no_error(tmp_path):
    source = "kernel void k(global int *x) { *x = 0 < *x <= 9; }"
    assert "error" not in Built(tmp_path, source).assembled().log


def test_an_overload_leaves_the_built_ins_of_its_name(tmp_path):
    source = """__attribute__((overloadable)) int sqrt(int x) { return x / 2; }
    kernel void k(global float *x, int n) { *x = sqrt(*x) + sqrt(n); }"""
    assert "sqrt.rn.f32" in Built(tmp_path, source).assembled().ptx


def test_maths_is_exact_unless_relaxed(tmp_path):
    source = (
        """kernel void k(global float *x) { x[0] = sqrt(x[0]) / x[1]; x[2] = x[3] * x[4] + 1; }"""
    )
    ptx = Built(tmp_path, source).assembled().ptx
    assert "sqrt.rn.f32" in ptx and "div.rn.f32" in ptx and "fma.rn.f32" in ptx
    assert (
        "fma." not in Built(tmp_path, "#pragma OPENCL FP_CONTRACT OFF\n" + source).assembled().ptx
    )


def test_relaxed_maths_approximates_floats_and_fuses(tmp_path):
    source = """kernel void k(global float *x) {
        x += get_global_id(0);
        float product = x[3] * x[4];
        x[0] = sqrt(x[0]) + 1; x[1] /= x[2]; x[5] += product;
    }"""
    ptx = Built(tmp_path, source, "-cl-fast-relaxed-math").assembled().ptx
    assert "sqrt.approx" in ptx and "div.approx" in ptx and "fma.rn.f32" in ptx


def test_denormal_floats_are_flushed_on_request(tmp_path):
    source = "kernel void k(global float *x) { x[0] += x[1]; }"
    assert "add.rn.f32" in Built(tmp_path, source).assembled().ptx
    assert "add.rn.ftz.f32" in Built(tmp_path, source, "-cl-denorms-are-zero").assembled().ptx


def test_a_64_bit_rotation_masks_its_count(tmp_path):
    source = "kernel void k(global ulong *x, uint n) { *x = *x >> (n & 63) | *x << (-n & 63); }"
    assert re.search(r"and\.b32\s.*, 63;", Built(tmp_path, source).assembled().ptx)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("kill -SEGV $$", "failed to make source.ll"),
        ('case "$*" in *program.bc*) echo bad IR; exit 1; esac', "failed to make program.bc"),
        ('case "$*" in *program.ptx*) set -- "$@" -Dglobal=device; esac', "left out a kernel"),
    ],
)
def test_a_clang_that_cannot_work_is_named_as_the_cause(tmp_path, tools, fault, said):
    clang = tmp_path / f"clang-{tools.version}"
    clang.write_text(f'#!/bin/sh\n{fault}\nexec "{tools.clang}" "$@"\n')
    clang.chmod(0o755)
    log = failure(tmp_path, "kernel void k(void) {}", keys=[f"clang={clang}"])
    assert f"{clang} {said}; it is clang {tools.version}, and yoke is tested with 14 to 23" in log


def test_a_header_is_not_taken_from_the_current_folder(tmp_path):
    (tmp_path / "here.h").write_text("")
    assert "'here.h' file not found" in failure(tmp_path, '#include "here.h"')


def test_a_build_that_never_ends_is_stopped(tmp_path):
    os.mkfifo(tmp_path / "pipe.h")
    log = failure(tmp_path, '#include "pipe.h"', f"-I{tmp_path}", keys=["compile_seconds=1"])
    assert "stopped after 1 s; [cuda] compile_seconds" in log


@pytest.mark.parametrize(("source", "status"), [("kernel void k(void) {}", 0), ("?", BUILD_ERROR)])
def test_a_build_leaves_no_file(tmp_path, source, status):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    assert Built(tmp_path, source, env=os.environ | {"TMPDIR": str(scratch)}).status == status
    assert not list(scratch.iterdir())


def test_a_missing_temporary_folder_is_named(tmp_path):
    built = Built(tmp_path, "", env=os.environ | {"TMPDIR": str(tmp_path / "absent")})
    assert built.status == IO_ERROR
    assert f"(see TMPDIR) in {tmp_path}/absent" in built.log
