"""A source that jumps into a loop is built without NVIDIA's optimizer, in either language."""

import pytest
from route import Built

WARNING = "warning: a loop has more than one way in"
GOTO = """if (x[0]) goto middle;
    do { x[n] = x[n] * 3 + x[1]; x[2] ^= n * x[3];
    middle: x[n + 4] += x[5] / n; } while (x[--n]);"""
SWITCH = """switch (x[0]) {
    case 0: do { x[n] = x[n] * 3 + x[1]; x[2] ^= n * x[3];
    default: x[n + 4] += x[5] / n; } while (x[--n]); }"""
HARMLESS = "while (n--) if (x[n]) goto end; x[0] = 1; end: x[1] = n;"
HEADS = {
    "user.cl": "kernel void k(global int *x, int n)",
    "user.cu": "__global__ void k(int *x, int n)",
}


@pytest.fixture(params=HEADS)
def log_of(request, tmp_path):
    name = request.param
    if name == "user.cl":
        request.getfixturevalue("tools")
    elif advice := Built(tmp_path, "", name=name).nvrtc.advice:
        pytest.skip(advice)

    def build(body, *options):
        built = Built(tmp_path, f"{HEADS[name]} {{\n{body}\n}}", *options, name=name)
        assert built.status == 0, built.log
        return built.log

    return build


@pytest.mark.parametrize("body", [GOTO, SWITCH], ids=["goto", "switch"])
def test_a_jump_into_a_loop_is_found(log_of, body):
    assert log_of(body).count(WARNING) == 1


def test_it_is_found_in_a_header_and_in_a_macro(log_of, tmp_path):
    (tmp_path / "body.h").write_text(GOTO)
    assert WARNING in log_of('#include "body.h"', f"-I{tmp_path}")
    assert WARNING in log_of(GOTO.replace("goto", "JUMP"), "-DJUMP=goto")


def test_a_jump_out_of_a_loop_keeps_the_optimizer(log_of):
    assert log_of(HARMLESS) == ""


@pytest.mark.parametrize("log_of", ["user.cu"], indirect=True)
def test_nvrtcs_own_ptxas_gets_the_level_after_the_users(log_of):
    assert "redefinition for option 'opt-level'" in log_of(GOTO, "--ptxas-options=-O3")
