import pytest
from mapping import BACKEND
from route import Built

import yoke


@pytest.fixture(scope="session")
def ctx():
    return yoke.Context(backend=BACKEND)


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    found = Built(tmp_path_factory.mktemp("tools"), "").tools
    if not found.usable:
        pytest.skip(found.advice)
    return found
