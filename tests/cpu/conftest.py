"""The tests run with the settings in YOKE_TEST_SETTINGS, as JSON: by default, on the cpu backend.

Those of the language also run on a GPU, which shows that the values they expect are a GPU's.
"""

import json
import os
from pathlib import Path

import pytest

import yoke

SETTINGS = json.loads(os.environ.get("YOKE_TEST_SETTINGS", '{"backend": "cpu"}'))
HERE = Path(__file__).parent
ON_GPU = SETTINGS["backend"] == "cuda"
SANITIZED = SETTINGS.get("mock", {}).get("sanitize", False)


@pytest.fixture(scope="session")
def ctx():
    with yoke.Context(**SETTINGS) as context:
        yield context
