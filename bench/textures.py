"""Rotates a picture with bilinear filtering, by yoke's images and by CuPy's texture objects."""

from functools import partial
from typing import Any

import numpy as np

import yoke
from harness import Way, measure, report

SIDE, LAUNCHES = 4096, 20
ROTATE = """
    int x = COLUMN, y = ROW;
    float u = x - 2047.5f, v = y - 2047.5f;
    out[y * 4096 + x] = SAMPLE(0.8f * u - 0.6f * v + 2048, 0.6f * u + 0.8f * v + 2048);
"""
CUDA = f"""
#define COLUMN blockIdx.x * blockDim.x + threadIdx.x
#define ROW blockIdx.y * blockDim.y + threadIdx.y
#define SAMPLE(u, v) tex2D<float>(in, u, v)
extern "C" __global__ void rotate(float *out, cudaTextureObject_t in) {{ {ROTATE} }}"""
OPENCL = f"""
#define COLUMN get_global_id(0)
#define ROW get_global_id(1)
#define SAMPLE(u, v) read_imagef(in, how, (float2)(u, v)).x
kernel void turn(global float *out, image2d_t in, sampler_t how) {{ {ROTATE} }}"""


def cupy_texture(cp: Any, picture: Any) -> Any:
    texture, runtime = cp.cuda.texture, cp.cuda.runtime
    channel = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
    array = texture.CUDAarray(channel, SIDE, SIDE)
    array.copy_from(picture)
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array)
    edges = (runtime.cudaAddressModeClamp,) * 2
    how = texture.TextureDescriptor(
        edges, runtime.cudaFilterModeLinear, runtime.cudaReadModeElementType
    )
    return texture.TextureObject(resource, how)


def main() -> None:
    try:
        import cupy as cp

        ctx = yoke.Context(backend="cuda")
    except (ImportError, yoke.Error) as error:
        print(f"skipped: {error}")
        return
    picture = np.random.default_rng(1).random((SIDE, SIDE), np.float32)
    grid, block = (SIDE // 16, SIDE // 16), (16, 16)
    theirs, texture = cp.zeros((SIDE, SIDE), np.float32), cupy_texture(cp, picture)
    raw = cp.RawKernel(CUDA, "rotate")
    ours, image = ctx.zeros((SIDE, SIDE), np.float32), ctx.buffer(picture)

    def by_cupy() -> None:
        for _ in range(LAUNCHES):
            raw(grid, block, (theirs, texture))
        cp.cuda.Device().synchronize()

    def by_yoke(kernel: yoke.Kernel) -> None:
        for _ in range(LAUNCHES):
            kernel(ours, image, yoke.sampler("linear"), grid=grid, block=block)
        ctx.finish()

    def agrees(_: object) -> bool:
        return bool(np.allclose(ours.numpy(), theirs.get(), atol=1 / 64))

    ways = {"CuPy": Way(by_cupy, lambda _: abs(float(theirs.mean()) - 0.5) < 0.01)}
    kernels = {"CUDA C": ctx.program(CUDA, language="cuda").rotate}
    kernels["OpenCL C"] = ctx.program(OPENCL).turn
    for name, kernel in kernels.items():
        ways[f"yoke, {name}"] = Way(partial(by_yoke, kernel), agrees, partial(ours.fill, 0))
    report("rotate 4096 x 4096 floats", measure(ways, 7), per=LAUNCHES)


if __name__ == "__main__":
    main()
