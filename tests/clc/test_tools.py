"""Which clang, libclc and libdevice are chosen, and what is advised without them."""

import os
from pathlib import Path

import pytest
from route import BUILD_ERROR, Built


def install(prefix, name, version):
    """The files by which a clang is known. Choosing among them runs none."""
    (prefix / f"lib/clang/{version}").mkdir(parents=True, exist_ok=True)
    program = prefix / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    return str(program)


def found(folder, path, *keys, **variables):
    """A refused option ends the build before clang would run."""
    environment = {"PATH": ":".join(map(str, path)), **variables}
    return Built(folder, "", "-stop", keys=["clang=", *keys], env=environment).tools


def test_the_newest_tested_clang_on_the_path_is_taken(tmp_path):
    install(tmp_path / "a", "clang", 15)
    install(tmp_path / "a", "clang-14", 14)
    newest = install(tmp_path / "b", "clang-18", 18)
    untested = install(tmp_path / "c", "clang", "25.1.0")
    assert found(tmp_path, [tmp_path / each / "bin" for each in "cab"])[1:3] == (18, newest)
    assert found(tmp_path, [tmp_path / "c/bin"])[1:3] == (25, untested)


def test_the_key_names_a_clang_or_gives_its_path(tmp_path):
    older = install(tmp_path, "clang-14", 14)
    install(tmp_path, "clang-19", 19)
    assert found(tmp_path, [tmp_path / "bin"], "clang=clang-14").clang == older
    assert found(tmp_path, [], f"clang={older}").clang == older
    assert "clang = bin/clang-14 is not" in found(tmp_path, [], "clang=bin/clang-14").advice


def test_old_clangs_wrappers_and_the_current_folder_are_passed_over(tmp_path):
    install(tmp_path, "clang-16", 16)
    install(tmp_path / "old", "clang", 13)
    wrapper = Path(install(tmp_path / "cache", "ccache", 16))
    wrapper.with_name("clang-16").symlink_to(wrapper)
    tools = found(tmp_path, ["bin", "", tmp_path / "old/bin", wrapper.parent])
    assert not tools.usable
    assert "install clang-N and libclc-N" in tools.advice


def test_a_build_without_clang_says_what_to_install(tmp_path):
    built = Built(tmp_path, "kernel void k(void) {}", keys=["clang="], env={"PATH": ""})
    assert built.status == BUILD_ERROR
    assert "user.cl: OpenCL C needs clang 14 to 23 and libclc" in built.log


def test_libclc_must_be_bitcode_that_clang_can_read(tmp_path, tools):
    install(tmp_path, "clang-14", 14)
    path, text, head = [tmp_path / "bin"], tmp_path / "text.bc", tmp_path / "head.bc"
    assert "text.bc is no readable file" in found(tmp_path, path, f"libclc={text}").advice
    text.write_text("not bitcode, but long enough to be read as such")
    assert "text.bc is not LLVM bitcode" in found(tmp_path, path, f"libclc={text}").advice
    # The start of a file from LLVM 19, and from no other, has these digits in its writer's name.
    bits = int.from_bytes(Path(tools.libclc).read_bytes()[:24], "little") & ~(0xFFF << 158)
    head.write_bytes((bits | (52 + 1) << 158 | (52 + 9) << 164).to_bytes(24, "little"))
    assert "version 19: install clang-19" in found(tmp_path, path, f"libclc={head}").advice


@pytest.mark.parametrize(
    "place", ["share/clc/nvptx64--nvidiacl.bc", "lib/clang/23/lib/nvptx64-nvidia-cuda/libclc.bc"]
)
def test_libclc_beside_clang_comes_first(tmp_path, tools, place):
    install(tmp_path, "clang-23", 23)
    beside = tmp_path / place
    beside.parent.mkdir(parents=True)
    beside.write_bytes(Path(tools.libclc).read_bytes()[:24])
    chosen = found(tmp_path, [tmp_path / "bin"], "libclc=")
    assert (chosen.usable, chosen.libclc) == (True, str(beside))


@pytest.fixture
def libdevice(tmp_path):
    path = tmp_path / "nvvm/libdevice/libdevice.10.bc"
    path.parent.mkdir(parents=True)
    path.write_text("one")
    return path


def test_libdevice_is_found_given_or_left_out(tmp_path, tools, libdevice):
    def with_key(value):
        keys = f"clang={tools.clang}", f"libdevice={value}"
        return found(tmp_path, [], *keys, CUDA_HOME=str(tmp_path))

    assert with_key("").libdevice == with_key(libdevice).libdevice == str(libdevice)
    assert with_key("off").usable and not with_key("off").libdevice and not with_key("off").advice
    assert not with_key("/absent.bc").usable
    assert "libdevice = /absent.bc is no readable file" in with_key("/absent.bc").advice


def test_the_caches_key_changes_with_a_tool(tmp_path, tools, libdevice):
    keys = f"clang={tools.clang}", f"libdevice={libdevice}"
    before = found(tmp_path, [], *keys).id
    assert found(tmp_path, [], *keys).id == before
    os.utime(libdevice, (1, 1))
    assert found(tmp_path, [], *keys).id != before
