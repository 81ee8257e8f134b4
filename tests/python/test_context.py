"""Settings, devices, programs, the log and the profile."""

import json
import pickle

import numpy as np
import pytest

import yoke
from conftest import BACKEND, KERNELS, ROOT


def test_keywords_are_config_keys(tmp_path):
    config = tmp_path / "my, own.conf"
    config.write_text("[mock]\ndevices = 3\n[yoke]\nsynchronous = on\n")
    ctx = yoke.Context(
        backend=["mock"], config=config, minimize_copies=False, device=None, mock={"devices": 2}
    )
    assert ctx.settings["mock.devices"][:2] == ("2", "option")
    assert ctx.settings["synchronous"][:2] == ("on", str(config))
    assert yoke.Mode.SYNCHRONOUS in ctx.mode
    assert yoke.Mode.MINIMIZE_COPIES not in ctx.mode
    assert [d.index for d in ctx.devices() if d.backend == "mock"] == [0, 1]
    assert ctx.queue(device=1).device == ctx.find_device("mock:1") != ctx.device


def test_the_modes_are_the_headers():
    header = (ROOT / "include/yoke/types.h").read_text()
    single = [mode for mode in yoke.Mode if mode.bit_count() == 1]
    assert len(single) == sum("YOKE_MODE_" in ln and "<<" in ln for ln in header.splitlines())
    for mode in single:
        assert f"YOKE_MODE_{mode.name} = 1 << {mode.bit_length() - 1}" in header


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"bakend": "mock"}, "backend"), ({"profile": "tomato"}, "tomato"), ({"info": {1}}, "info")],
)
def test_bad_settings(settings, message):
    with pytest.raises(yoke.ConfigError, match=message):
        yoke.Context(**settings)


def test_backends_are_listed_without_a_device():
    mock = next(backend for backend in yoke.backends(mock={"devices": 3}) if backend.name == "mock")
    assert (mock.problem, mock.explicit_only, mock.device_count) == (None, True, 3)


def test_a_device_describes_itself():
    device = yoke.Context(backend="mock", mock={"memory": "64M", "max_group_items": 128}).device
    assert (device.backend, device.index, device.max_group_items) == ("mock", 0, 128)
    assert device.memory()[1] == device.memory_bytes == 64 << 20
    assert dict(device.attributes)["violations"] == 0
    assert device.attributes.get("colour") is None


@pytest.mark.parametrize("name", ["Buffer", "Device", "Event", "Graph", "Kernel", "Program"])
def test_objects_come_from_a_context(name):
    with pytest.raises(TypeError, match="comes from"):
        getattr(yoke, name)()


def test_a_mistyped_kernel_name_lists_the_real_ones(prog):
    for look_up in (lambda: prog.saxpi, lambda: prog["saxpi"]):
        with pytest.raises(yoke.NotFoundError, match="saxpy"):
            look_up()
    assert not hasattr(prog, "saxpi")
    assert {"saxpy", "look_up"} <= set(prog) & set(dir(prog))
    assert prog.saxpy is prog["saxpy"]


def test_a_kernel_in_another_order(prog):
    y = np.ones(2, "f4")
    prog.kernel("saxpy", order=["a", "x", "y"])(3, np.ones(4, "f4")[::2], y, size=2)
    assert y.tolist() == [4, 4]


def test_kernel_attributes(ctx, prog):
    attributes = prog.saxpy.attributes
    assert 1 <= attributes["max_group_items"] <= ctx.device.max_group_items
    assert dict(prog.saxpy.attributes_on(ctx.device)) == dict(attributes)


def test_variants_options_and_a_kernel_that_outlives_its_program(ctx):
    shader = yoke.Source(text="#version 450\nvoid main() {}", language="glsl", kernel_name="code")
    text = "kernel void code(global int *x) { *x = N; }"
    program = ctx.program(shader, text, options="-DN=41", defer=True)
    assert program.build_status() == "none"
    program.build()
    assert (program.build_status(), program.device) == ("done", ctx.device)
    kernel, x = program["code"], np.zeros(1, "i4")
    del program
    kernel(x, size=1)
    assert x[0] == 41


def test_a_failed_build_gives_the_log(ctx):
    program = ctx.program("kernel void k() { mistake; }", defer=True)
    with pytest.raises(yoke.BuildError, match="mistake") as caught:
        program.build()
    assert (program.build_status(), "mistake" in program.build_log()) == ("failed", True)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.status) == (yoke.BuildError, "YOKE_ERROR_BUILD")


def test_bad_sources(ctx):
    with pytest.raises(yoke.Error, match=r"absent\.cl"):
        ctx.load("absent.cl")
    with pytest.raises(yoke.ArgumentError, match=r"load\(\)"):
        ctx.program(KERNELS)
    with pytest.raises(yoke.ArgumentError, match="one string"):
        ctx.load(KERNELS, options=[4])


def test_the_trace_goes_to_the_log_function(capfd):
    ctx, lines = yoke.Context(backend=BACKEND), []
    ctx.set_log(lines.append)
    ctx.mode |= yoke.Mode.TRACE_COPIES
    for label in ("première", "second"):
        buffer = ctx.buffer([1, 2])
        buffer.set_label(label)
        buffer.prefetch()
        ctx.set_log(None)
    assert ["première" in line for line in lines] == [True]
    assert "second" in capfd.readouterr().err


def test_profile_records(tmp_path):
    ctx, report = yoke.Context(backend=BACKEND, profile=True), []
    ctx.set_log(report.append)
    add_index = ctx.load(KERNELS).add_index
    with ctx.compute("work"):
        add_index(np.zeros(4, "f4"), size=4)
        ctx.device.queue.mark("here")
    records = ctx.profile.records()
    named = {(r.kind, r.name) for r in records}
    assert {("kernel", "add_index"), ("bracket", "work"), ("marker", "here")} <= named
    assert [r.bytes for r in records if r.kind in ("upload", "download")] == [16, 16]
    assert all(r.started <= r.ended for r in records)
    assert "add_index" in "\n".join(report)
    ctx.profile.save(tmp_path / "profile.json")
    assert "add_index" in json.dumps(json.loads((tmp_path / "profile.json").read_text()))
    ctx.profile.clear()
    assert (ctx.profile.records(), ctx.profile.dropped) == ([], 0)
