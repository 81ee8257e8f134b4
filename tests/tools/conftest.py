import os
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(os.environ["TOP_BUILDDIR"]) / "tools"
KERNELS = Path(__file__).with_name("kernels.cl")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tool():
    """Runs a command line, checks its exit status, and gives its output or its complaint."""

    def run(line, *words, status=0, env=None, errors_too=False, **options):
        name, *rest = line.split()
        rest = [KERNELS if word == "KERNELS" else word for word in rest]
        done = subprocess.run(
            [TOOLS / name, *rest, *words],
            capture_output=True,
            text=True,
            check=False,
            env={**os.environ, **(env or {})},
            **options,
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout + (done.stderr if errors_too else "")

    return run
