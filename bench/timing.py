"""The profile's time for a kernel of about 100 ms, over the wall clock's, on every device."""

import statistics
import time

import numpy as np

import yoke
from harness import context

ROUNDS, SECONDS, ITEMS = 7, 0.1, 64
TURNS = 1 << 15  # lavapipe ends any loop after 65,535
OPENCL = """
kernel void churn(global uint *x, int turns) {
    uint v = get_global_id(0) % 64;
    for (int i = 0; i < turns; i++) v = (v ^ v >> 7) * 1664525u + 1013904223u;
    x[get_global_id(0)] = v;
}"""
GLSL = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer X { uint x[]; };
layout(push_constant) uniform Values { int turns; };
void main() {
    uint v = gl_GlobalInvocationID.x % 64;
    for (int i = 0; i < turns; i++) v = (v ^ v >> 7) * 1664525u + 1013904223u;
    x[gl_GlobalInvocationID.x] = v;
}"""


def compare(ctx: yoke.Context) -> None:
    sources = yoke.Source(text=OPENCL), yoke.Source(text=GLSL, language="glsl", kernel_name="churn")
    try:
        churn = ctx.program(*sources).churn
    except yoke.DeviceError as error:  # mock, with no CPU device to run OpenCL C on
        print(f"passed over: {str(error).splitlines()[0]}")
        return

    def run(x: yoke.Buffer) -> float:
        x.fill(0)
        ctx.finish()
        start = time.perf_counter()
        churn(x, TURNS, size=x.size, group=ITEMS)
        ctx.finish()
        return time.perf_counter() - start

    x = ctx.zeros(ITEMS, np.uint32)
    run(x)
    while (seconds := run(x)) < SECONDS / 4:
        x = ctx.zeros(x.size * 4, np.uint32)
    x = ctx.zeros(int(x.size * SECONDS / seconds) // ITEMS * ITEMS, np.uint32)

    walls, ratios = [], []
    for _ in range(ROUNDS):
        walls.append(run(x))
        last = [record for record in ctx.profile.records() if record.kind == "kernel"][-1]
        ratios.append((last.ended - last.started) / 1e9 / walls[-1])

    expected = np.arange(ITEMS, dtype=np.uint32)
    for _ in range(TURNS):
        expected = (expected ^ expected >> 7) * np.uint32(1664525) + np.uint32(1013904223)
    if not (x.numpy().reshape(-1, ITEMS) == expected).all():
        raise SystemExit("the kernel gave a wrong result")
    ctx.profile.clear()  # or closing would print it
    print(
        f"a kernel of {statistics.median(walls) * 1e3:.0f} ms, profile over wall clock: "
        f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"
    )


if __name__ == "__main__":
    kinds = [(backend, kind) for backend in ("opencl", "spirv") for kind in ("gpu", "cpu")]
    for backend, kind in [("cuda", "auto"), *kinds, ("mock", "auto")]:
        if opened := context(backend, device=kind, profile=True):
            compare(opened)
