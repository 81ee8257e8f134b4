import pytest
from route import Built


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    found = Built(tmp_path_factory.mktemp("tools"), "").tools
    if not found.usable:
        pytest.skip(found.advice)
    return found
