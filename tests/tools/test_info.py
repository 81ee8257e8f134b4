import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["yoke-info", "yoke-run"])
def test_help_version_and_bad_option(tool, name):
    assert tool(f"{name} --help").startswith(f"Usage: {name}")
    version = json.loads(tool("yoke-info --json"))["version"]
    assert tool(f"{name} --version") == f"{name} {version}\n"
    assert f"Try '{name} --help'" in tool(f"{name} --wrong", status=2)


def test_devices_are_listed_with_their_limits(tool):
    env = {"YOKE_MOCK_DEVICES": "2", "YOKE_MOCK_MEMORY": "5G", "YOKE_DEVICE": "1"}
    report = json.loads(tool("yoke-info --json", env=env))
    (mock,) = [backend for backend in report["backends"] if backend["name"] == "mock"]
    assert mock["explicit_only"]
    assert mock["problem"] is None
    assert [device["id"] for device in mock["devices"]] == ["mock:0", "mock:1"]
    assert report["chosen"] == mock["devices"][1]
    assert report["chosen"]["memory_bytes"] == 5 << 30
    text = tool("yoke-info", env=env)
    assert "memory     5 GiB" in text
    assert "chosen: mock:1" in text


def test_what_is_unusable_is_explained(tool):
    name = 'a "b"\\.so'
    Path(name).write_text("no plugin\n" * 10)
    Path(name).chmod(0o644)
    env = {"YOKE_PLUGIN_PATH": ".", "YOKE_MOCK_DEVICES": "0"}
    report = json.loads(tool("yoke-info --json", env=env))
    assert report["backends"][0]["name"] == name
    assert "invalid ELF header" in report["backends"][0]["problem"]
    assert report["chosen"] is None
    assert "no device for backend = mock" in report["problem"]
    assert "unusable: it does not load" in tool("yoke-info", env=env)


def test_settings_show_their_origins_and_the_profile_is_left_alone(tool):
    Path("my.conf").write_text("[yoke]\nprofile = yes\nprofile_file = old.json\n")
    Path("old.json").write_text("precious")
    env = {"YOKE_CONFIG": "my.conf"}
    report = json.loads(tool("yoke-info --json --config", env=env))
    found = {each["key"]: (each["value"], each["origin"]) for each in report["settings"]}
    assert found["profile"] == ("on", str(Path("my.conf").absolute()))
    assert found["backend"] == ("mock", "YOKE_BACKEND")
    assert found["devices"] == ("1", "default")
    assert "# YOKE_BACKEND\n" in tool("yoke-info --config", env=env)
    assert Path("old.json").read_text() == "precious"


def test_a_misspelt_variable_is_listed(tool):
    text = tool("yoke-info --config", env={"YOKE_BAKEND": "mock", "YOKE_MOCK_SEED": "0"})
    assert "# YOKE_BAKEND is set, but names no key" in text
    assert "YOKE_MOCK_SEED is set" not in text


def test_a_bad_setting_fails(tool):
    assert "YOKE_TRACE" in tool("yoke-info", env={"YOKE_TRACE": "maybe"}, status=1)


def test_kernels_are_described(tool):
    env = {"YOKE_BACKEND": "opencl"}
    report = json.loads(tool("yoke-info --json --kernel KERNELS", env=env))
    kernels = {kernel["name"]: kernel for kernel in report["kernels"]}
    assert [(p["name"], p["kind"], p["access"]) for p in kernels["saxpy"]["params"]] == [
        ("y", "buffer", "read-write"),
        ("x", "buffer", "read"),
        ("a", "value", None),
    ]
    assert [p["size"] for p in kernels["values"]["params"]] == [8, 16, 8, 16, 16, 8]
    assert kernels["saxpy"]["attributes"]["max_group_items"] > 0
    assert "saxpy(float* y, const float* x, float a)" in tool("yoke-info --kernel KERNELS", env=env)
    assert "absent.cl" in tool("yoke-info --kernel absent.cl", env=env, status=1)


def test_a_misspelt_section_is_pointed_out(tool):
    Path("my.conf").write_text("[mokc]\nspeed = 3\n[vendor]\nlevel = 1\n")
    text = tool("yoke-info --config", env={"YOKE_CONFIG": "my.conf"})
    assert "my.conf:2: speed is ignored, since no installed plugin has the section [mokc]; " in text
    assert "did you mean [mock]?" in text
    assert text.count("did you mean") == 1
    assert "my.conf:4: level is ignored" in text
