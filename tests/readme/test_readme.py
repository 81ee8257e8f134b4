"""The README's programs run as they stand, and every link and path in the manual has a target."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

SOURCE, BUILD = Path(os.environ["TOP_SRCDIR"]), Path(os.environ["TOP_BUILDDIR"])
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", (SOURCE / "README.md").read_text(), re.M | re.S)
FILE_NAME = re.compile(r"(?://|#) (\w+\.\w+)\n")

# What each command prints, by how it starts.
EXPECTED = {
    "cc saxpy.c": r"\A600\n",
    "yoke-info": r"opencl",
    "YOKE_BACKEND=mock YOKE_TRACE": r"(?s)skip.*download",
    "YOKE_BACKEND=mock YOKE_PROFILE": r"relax +\d{4}\b",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command among the README's files, with the build tree standing in for an install."""
    folder = tmp_path_factory.mktemp("readme")
    for _, text in BLOCKS:
        if named := FILE_NAME.match(text):
            (folder / named[1]).write_text(text)
    (folder / "yoke.pc").write_text(
        f"Name: yoke\nDescription: yoke\nVersion: 1\nCflags: -I{SOURCE}/include\n"
        f"Libs: -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lyoke\n"
    )
    environment = os.environ | {
        "PATH": f"{BUILD}/tools:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(folder),
        "PYTHONPATH": str(BUILD / "python"),
        "OCTAVE_PATH": str(BUILD / "octave"),
    }

    def in_folder(*command):
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return in_folder


def blocks(language):
    return [text for found, text in BLOCKS if found == language]


def test_every_block_is_a_file_or_is_run():
    assert all(FILE_NAME.match(text) or kind in ("sh", "octave") for kind, text in BLOCKS)


def test_the_first_commands_are_the_ones_that_ci_runs():
    assert [line.split()[0] for line in blocks("sh")[0].splitlines()] == ["./run", "./check"]


def test_the_wheel_has_the_extras_that_the_readme_names():
    # tests/python installs the wheel, which takes too long for here.
    commands = blocks("sh")[1]
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
    assert os.access(SOURCE / commands.split()[0], os.X_OK)
    assert set(re.findall(r"\[(\w+)\]", commands)) == set(project["optional-dependencies"])


@pytest.mark.parametrize("line", "".join(blocks("sh")[2:]).splitlines())
def test_command(run, line):
    (pattern,) = (pattern for start, pattern in EXPECTED.items() if line.startswith(start))
    assert re.search(pattern, run("bash", "-ec", line))


def test_python(run):
    # By symmetry, each edge gives the centre a quarter of its temperature.
    assert run("python3", "relax.py").split() == ["25.0"]


@pytest.mark.skipif(not (BUILD / "octave").is_dir(), reason="the Octave binding is not built")
def test_octave(run):
    (code,) = blocks("octave")
    assert re.search(r"0 +200 +400 +600", run("octave-cli", "--norc", "--eval", code))


PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
# The folders that the pages' paths start from.
ROOTS = [SOURCE / each for each in (".", "core", "include", "compilers", "compilers/vulkan")]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`(\w[\w/]*/[\w.]+\.(?:c|h|py|sh))`", page.read_text())
    ours = [path for path in paths if any((root / path.split("/")[0]).is_dir() for root in ROOTS)]
    assert [path for path in ours if not any((root / path).exists() for root in ROOTS)] == []


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
