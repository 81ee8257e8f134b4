import os

import pytest

import yoke


@pytest.fixture(scope="session")
def ctx():
    return yoke.Context(backend="spirv", device=os.environ.get("YOKE_DEVICE", "cpu"))


@pytest.fixture(scope="session")
def pocl():
    try:
        return yoke.Context(backend="opencl", device="cpu")
    except yoke.Error as error:
        pytest.skip(str(error))
