"""What NVRTC's route tells of CUDA C kernels, and which headers they can include."""

from pathlib import Path

import pytest
from route import BUILD_ERROR, IGNORES_Y, IGNORES_Z, NEEDS_COOPERATIVE, Built

BOOL, I8, I32, U64, F32, F64, BF16, E4M3, E5M2 = 1, 2, 6, 9, 11, 12, 15, 16, 17
STRUCT = 2**31


@pytest.fixture(scope="module", autouse=True)
def nvrtc(tmp_path_factory):
    found = Built(tmp_path_factory.mktemp("nvrtc"), "", name="user.cu").nvrtc
    if found.advice:
        pytest.skip(found.advice)
    return found


def kernels(folder, source, *options, **how):
    built = Built(folder, source, *options, name="user.cu", **how)
    assert (built.status, built.log) == (0, "")
    return built.kernels


@pytest.mark.parametrize("sm", [90, 120])
def test_a_class_has_the_compilers_fields(tmp_path, sm):
    source = """
    struct Base { int id; };
    struct Body : Base {
        char tag; float3 at[2]; unsigned low : 3, high : 9; static int count; Body *next;
        union { double mass; bool fixed; } either;
    };
    __global__ void k(Body *p) {}"""
    # type, offset, size, and then the length and stride of each axis
    assert kernels(tmp_path, source, keys=[f"sm={sm}"])["k"].fields == {
        "p.id": (I32, 0, 4),
        "p.tag": (I8, 4, 1),
        "p.at": (F32, 8, 24, 2, 12, 3, 4),
        "p.low": (STRUCT | 2, 32, 2),
        "p.next": (U64, 40, 8),
        "p.either": (STRUCT | 8, 48, 8),
        "p.either.mass": (F64, 0, 8),
        "p.either.fixed": (BOOL, 0, 1),
    }


def test_library_classes_are_the_numbers_that_they_hold(tmp_path):
    source = """
    #include <cuda/atomic>
    #include <cuda/std/complex>
    #include <cuda_bf16.h>
    #include <cuda_fp8.h>
    #include <thrust/complex.h>
    __global__ void k(thrust::complex<float> *a, cuda::std::complex<double> *b,
                      cuda::atomic<int> *n, __nv_bfloat162 *pair, __nv_fp8_e4m3 *small,
                      __nv_fp8x4_e5m2 four) {
        *a = thrust::exp(*a) / thrust::sqrt(*a); *b += 1.0; n->fetch_add(1);
    }"""
    params = kernels(tmp_path, source)["k"].params.values()
    want = [(F32, 2), (F64, 2), (I32, 1), (BF16, 2), (E4M3, 1), (E5M2, 4)]
    assert [(param.type, param.width) for param in params] == want


def test_the_standard_headers_and_cub_can_be_included(tmp_path):
    names = [
        "stdio.h",
        "stdint.h",
        "float.h",
        "limits.h",
        "math.h",
        "cmath",
        "limits",
        "utility",
        "cub/cub.cuh",
    ]
    source = "".join(f"#include <{name}>\n" for name in names)
    source += """
    static_assert(FLT_MAX == std::numeric_limits<float>::max() && INT_MAX == 2147483647, "");
    static_assert(DBL_EPSILON == std::numeric_limits<double>::epsilon(), "");
    __global__ void k(uint32_t *x) { *x = cub::BlockReduce<int, 32>().Sum(std::sqrt(M_PI * *x)); }
    """
    assert kernels(tmp_path, source)["k"].params["x"].type_name == "unsigned int*"


def test_the_users_header_comes_before_a_stand_in(tmp_path):
    (tmp_path / "stdint.h").write_text("typedef float mine;")
    source = "#include <stdint.h>\n__global__ void k(mine x) {}"
    assert kernels(tmp_path, source, f"-I{tmp_path}")["k"].params["x"].type == F32


@pytest.mark.parametrize("options", [[], ["-G"]])
def test_flags_follow_the_calls_of_each_kernel(tmp_path, options):
    source = """
    #include <cooperative_groups.h>
    __noinline__ __device__ void wait() { cooperative_groups::this_grid().sync(); }
    __noinline__ __device__ int row() { return blockIdx.y; }
    __global__ void waits(int *x) { wait(); }
    __global__ void ranks(int *x) { x[cooperative_groups::this_grid().thread_rank()] = 1; }
    __global__ void line(int *x) { atomicAdd(x + threadIdx.x, blockDim.y); }
    __global__ void plane(int *x) { x[threadIdx.x] = row(); }"""
    flags = {name: each.flags for name, each in kernels(tmp_path, source, *options).items()}
    assert flags.pop("waits") & NEEDS_COOPERATIVE
    assert flags == {"ranks": 0, "line": IGNORES_Y | IGNORES_Z, "plane": IGNORES_Z}


def test_a_texture_or_surface_is_what_the_kernel_uses_it_as(tmp_path):
    is_2d, is_3d, sampled, floats, uints = 1 << 2, 1 << 3, 1 << 4, 1 << 6, 1 << 8
    source = """
    __noinline__ __device__ float corner(cudaTextureObject_t of) { return tex2D<float>(of, 0, 0); }
    __global__ void k(cudaTextureObject_t a, cudaTextureObject_t b, cudaSurfaceObject_t out,
                      cudaTextureObject_t line, unsigned long long n) {
        float sum = tex2D<float>(a, 1, n) + tex3D<uchar4>(b, 1, 2, 3).y + tex1Dfetch<int>(line, 0);
        surf2Dwrite(sum, out, 0, 0);
    }
    __global__ void passes(float *out, cudaTextureObject_t on) { *out = corner(on); }"""
    found = kernels(tmp_path, source)
    want = [is_2d | sampled | floats, is_3d | sampled | uints, is_2d, 0, 0]
    assert [param.flags for param in found["k"].params.values()] == want
    assert found["passes"].params["on"].flags == want[0]


def test_a_gpu_that_nvrtc_has_dropped_is_named_with_the_cure(tmp_path):
    built = Built(tmp_path, "__global__ void k() {}", name="user.cu", keys=["sm=30"])
    assert built.status == BUILD_ERROR
    assert "cannot compile CUDA C for this GPU (sm_30): install libnvrtc12" in built.log


def test_headers_of_another_version_are_passed_over(tmp_path, nvrtc):
    include = tmp_path / "include"
    include.mkdir()
    (include / "cuda_fp16.h").write_text("")
    for version, chosen in ((nvrtc.version, include), (11080, Path(nvrtc.include))):
        as_large_as_nvidias = f"#define CUDART_VERSION  {version}\n" + "\n" * 700_000
        (include / "cuda_runtime_api.h").write_text(as_large_as_nvidias)
        built = Built(tmp_path, "", name="user.cu", keys=[f"toolkit={tmp_path}"])
        assert built.nvrtc.include == str(chosen)
