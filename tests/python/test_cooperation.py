"""The launch keywords cooperative= and cluster=, on a backend that has neither for OpenCL C."""

import numpy as np
import pytest

import yoke


@pytest.fixture(scope="module")
def program():
    source = """kernel void plain(global int *x) { x[get_global_id(0)] = 1; }
        kernel void named(global int *x, int cluster, int cooperative) {
            *x = cluster + cooperative; }"""
    return yoke.Context(backend="mock").program(source)


@pytest.mark.parametrize("array", [np.zeros(8, "i4"), np.zeros(16, "i4")[::2]])
def test_the_keywords_reach_the_library(program, array):
    program.plain(array, size=8, group=8, cooperative=True, cluster=(1, 1, 1))
    assert array.tolist() == [1] * 8
    with pytest.raises(yoke.Error, match="cannot promise to run its groups at the same time"):
        program.plain(array, size=8, group=4, cooperative=True)
    with pytest.raises(yoke.Error, match="cannot run in clusters"):
        program.plain(array, size=8, group=4, cluster=2)


@pytest.mark.parametrize("array", [np.zeros(2, "i4"), np.zeros(4, "i4")[::2]])
def test_a_parameter_hides_the_keyword_of_its_name(program, array):
    program.named(array, cluster=40, cooperative=2, size=1)
    assert array[0] == 42
