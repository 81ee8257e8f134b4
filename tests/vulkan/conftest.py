import os

import pytest

import yoke


@pytest.fixture(scope="session")
def ctx():
    backend = os.environ.get("YOKE_TEST_BACKEND", "spirv")
    return yoke.Context(backend=backend, device=os.environ.get("YOKE_DEVICE", "cpu"))


@pytest.fixture(scope="session")
def pocl():
    try:
        return yoke.Context(backend="opencl", device="cpu")
    except yoke.Error as error:
        pytest.skip(str(error))
