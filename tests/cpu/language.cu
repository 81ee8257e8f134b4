// Kernels for test_language.py. None has a race, so they also run under the sanitizer.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

#define ALL 0xffffffffu
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" __global__ void positions(uint4 *out) {
    unsigned x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    unsigned i = (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x;
    out[i] = make_uint4(x, y, z, cg::this_thread_block().thread_rank());
}

// ---- Shared memory and barriers ----

template <class T, int N> __global__ void block_sums(T *sums, const T *x, int n) {
    __shared__ T part[N];
    part[threadIdx.x] = INDEX < n ? x[INDEX] : 0;
    for (int half = N / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = part[0];
}

__global__ void transpose(float *to, const float *from, int n) {
    __shared__ float tile[8][9];
    tile[threadIdx.y][threadIdx.x] = from[(blockIdx.y * 8 + threadIdx.y) * n + INDEX];
    __syncthreads();
    to[(blockIdx.x * 8 + threadIdx.y) * n + blockIdx.y * 8 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}

extern __shared__ __align__(16) unsigned char scratch[];

__device__ int from_the_other_end() {
    __syncthreads();
    return reinterpret_cast<int *>(scratch)[blockDim.x - 1 - threadIdx.x];
}

// The barrier is in another function, and the two names are one memory.
__global__ void reverse(int *x) {
    extern __shared__ int numbers[];
    numbers[threadIdx.x] = x[INDEX];
    x[INDEX] = from_the_other_end();
}

__global__ void reverse_the_middle(int *x, int first, int end) {
    __shared__ int copy[128];
    if (threadIdx.x < first || threadIdx.x >= end)
        return;
    copy[threadIdx.x] = x[threadIdx.x];
    cg::this_thread_block().sync();
    x[threadIdx.x] = copy[first + end - 1 - threadIdx.x];
}

__global__ void block_votes(int *out) {
    int count = __syncthreads_count(threadIdx.x % 3 == 0);
    int all = __syncthreads_and(threadIdx.x < 70), not_all = __syncthreads_and(threadIdx.x != 69);
    int any = __syncthreads_or(threadIdx.x == 69), none = __syncthreads_or(0);
    if (threadIdx.x == 40)
        out[0] = count, out[1] = all, out[2] = not_all, out[3] = any, out[4] = none;
}

__global__ void big_private_array(int *out, int step) {
    int own[20000];
    for (int i = 0; i < 20000; i++)
        own[i] = i + threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = own[step * threadIdx.x];
}

// ---- Warps ----

__global__ void shuffles(int *out) {
    int v = 100 + threadIdx.x, *row = out + 8 * threadIdx.x;
    row[0] = __shfl_sync(ALL, v, 3);
    row[1] = __shfl_sync(ALL, v, 11, 8);
    row[2] = __shfl_up_sync(ALL, v, 2, 16);
    row[3] = __shfl_down_sync(ALL, v, 5);
    row[4] = __shfl_xor_sync(ALL, v + 0.5, 6);
    row[5] = __shfl_xor_sync(ALL, (long long)v << 32, 8, 8) >> 32;
    row[6] = threadIdx.x % 2 ? __shfl_sync(0xaaaaaaaa, v, 1) : __shfl_sync(0x55555555, v, 2);
    row[7] = __reduce_add_sync(ALL, v) + __reduce_min_sync(ALL, -v);
}

__global__ void warp_votes(unsigned *out) {
    unsigned lane = threadIdx.x, *row = out + 5 * lane;
    row[0] = __ballot_sync(ALL, lane % 4 == 0);
    row[1] = __any_sync(ALL, lane == 31) + 2 * __all_sync(ALL, lane < 31);
    row[2] = __match_any_sync(ALL, lane / 8);
    row[3] = 0;
    if (lane < 5)
        row[3] = __activemask();
    __syncwarp();
    row[4] = __activemask();
}

__global__ void tiles(int *out, const int *x) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int v = x[INDEX], *row = out + 6 * INDEX;
    row[0] = cg::reduce(tile, v, cg::plus<int>());
    row[1] = cg::exclusive_scan(tile, v);
    row[2] = tile.shfl_down(make_int3(1, 2, v), 1).z;
    row[3] = tile.ballot(v % 2);
    row[4] = tile.meta_group_rank() * 100 + tile.thread_rank();
    row[5] = -1;
    if (threadIdx.x % 3 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        row[5] = cg::reduce(active, v, cg::greater<int>()) * 100 + active.thread_rank();
    }
}

// ---- Atomics ----

__device__ void add_by_swapping(double *sum, double value) {
    unsigned long long *bits = (unsigned long long *)sum, old = *bits, guess;
    do {
        guess = old;
        old = atomicCAS(bits, guess, __double_as_longlong(value + __longlong_as_double(guess)));
    } while (old != guess);
}

__global__ void atomics(int *ints, unsigned *wrapped, float *floats, double *doubles, __half *h) {
    int i = INDEX;
    atomicAdd(&ints[0], i), atomicSub(&ints[1], 2), atomicMax(&ints[2], i);
    atomicMin(&ints[3], -i), atomicOr(&ints[4], 1 << i % 20), atomicXor(&ints[5], i + 1);
    atomicInc(&wrapped[0], 6), atomicDec(&wrapped[1], 6);
    atomicAdd(floats, 0.5f), atomicAdd(&doubles[0], 0.25), add_by_swapping(&doubles[1], 2);
    if (i < 100)
        atomicAdd(h, __float2half(1));
}

__global__ void histogram(unsigned *counts, const unsigned char *x) {
    __shared__ unsigned own[16];
    if (threadIdx.x < 16)
        own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[x[INDEX] % 16], 1);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

// The block that ends last adds up what the others left.
__global__ void last_block_sums(int *parts, unsigned *tickets) {
    if (threadIdx.x)
        return;
    parts[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicAdd(tickets, 1) != gridDim.x - 1)
        return;
    for (int i = 1; i <= gridDim.x; i++)
        parts[0] += parts[i];
    *tickets = 0;
}

__global__ void wait_for_a_later_thread(int *flag, int *value) {
    if (threadIdx.x == 63) {
        value[0] = 42;
        __threadfence_block();
        atomicExch(flag, 1);
    } else if (threadIdx.x == 0) {
        while (atomicAdd(flag, 0) == 0) {
        }
        __threadfence_block();
        value[1] = value[0];
    }
}

// ---- Values and variables ----

struct Body {
    char tag;
    double mass;
    float3 at;
};

__global__ void values(double *out, Body body, const Body *others, short small, bool flag,
                       float4 v, const int *optional) {
    out[0] = body.tag + body.mass + body.at.z + others[1].mass;
    out[1] = small + flag + v.w + (optional ? *optional : 1000);
}

__constant__ float weights[3] = {1, 2, 3};
namespace counts {
__device__ int calls;
}

__global__ void weigh(float *x) {
    x[threadIdx.x] *= weights[threadIdx.x];
    atomicAdd(&counts::calls, 1);
}

__global__ void halves(__half *y, __half2 *pairs, __half a) {
    y[INDEX] = __hfma(y[INDEX], a, __float2half(1)) / a;
    pairs[INDEX] = __hadd2(pairs[INDEX], __floats2half2_rn(1, 2)) * __half2half2(a);
}

struct Shape {
    __device__ virtual int corners() const {
        return 3;
    }
};
struct Square : Shape {
    __device__ int corners() const override {
        return 4;
    }
};

__device__ int factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
}

__global__ void cpp(int *out) {
    Shape *shape = threadIdx.x ? new Square : new Shape;
    int *heap = (int *)malloc(3 * sizeof(int)), sum = 0;
    memset(heap, 0, 3 * sizeof(int));
#pragma unroll 2
    for (int each : {1, 2, 3})
        sum += each;
    out[threadIdx.x] = [=] { return factorial(shape->corners()) + heap[2] + sum; }();
    free(heap);
    delete shape;
}

// ---- Names ----

__global__ void overloaded(int *x) {
    *x = 1;
}
__global__ void overloaded(float *x) {
    *x = 2;
}
namespace outer {
namespace {
__global__ void hidden(int *x, int unused = 0) {
    *x = 3;
}
} // namespace
} // namespace outer
static __global__ void __launch_bounds__(2 * 32, 1) bounded(unsigned long long *x) {
    x[INDEX] = blockDim.x;
}
template <class T> __global__ void instance(T *x) {
    *x = 4;
}
template __global__ void instance<short>(short *);
