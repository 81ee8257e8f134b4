"""The host services for OpenCL C, and where a program goes that a translating device refuses."""

import os
from pathlib import Path

import numpy as np
import pytest

import yoke

DOUBLES = "kernel void k(global double *p) { *p = 0.1; }"


def context(backend):
    folder = Path(os.environ["TOP_BUILDDIR"], "tests/vulkan/.libs")
    return yoke.Context(backend=backend, device="auto", plugin_path=str(folder))


def test_a_vendor_gets_a_module_with_signatures():
    program = context("auto").program(
        "typedef struct { char a; long b; } pair;"
        "kernel void first(global const float4 *x, pair p) {} kernel void second(uint n) {}"
    )
    assert program.device.backend == "vendor"
    assert [p.type for p in program["first"].parameters] == ["const float4*", "pair"]
    assert [p.name for p in program["second"].parameters] == ["n"]
    assert program.dtype("pair").fields["b"] == (np.dtype("i8"), 8)


def test_auto_takes_a_refused_program_to_another_device(pocl):
    program, out = context("auto").program(DOUBLES), np.zeros(1)
    program["k"](out, size=1)
    assert program.device.backend != "vendor"
    assert out[0] == 0.1


def test_a_named_backend_reports_the_refusal():
    with pytest.raises(yoke.BuildError, match=r"(?s)for vendor:0.*cl_khr_fp64"):
        context("vendor").program(DOUBLES)


def test_what_spirv_lacks_is_named():
    source = """kernel void k(global atomic_float *p) {
        float seen = 0;
        atomic_compare_exchange_weak(p, &seen, 1);
    }"""
    with pytest.raises(yoke.BuildError, match=r"<source>:3: .* atomic_compare_exchange of floats"):
        context("vendor").program(source, options="-cl-std=CL3.0")
