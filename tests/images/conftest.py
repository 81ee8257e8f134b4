"""IMAGES_CONTEXT holds the options of the context to test, such as "backend=spirv device=gpu"."""

import os

import pytest

import yoke

OPTIONS = dict(item.split("=") for item in os.environ.get("IMAGES_CONTEXT", "backend=mock").split())


def open_context(**more):
    try:
        return yoke.Context(**{**OPTIONS, **more})
    except (yoke.DeviceError, yoke.ConfigError) as error:
        pytest.exit(f"skipped: {error}", returncode=77)


@pytest.fixture(scope="session")
def ctx():
    with open_context() as context:
        yield context
