// Ways of writing that NVRTC takes, and that a plain C++ compiler or our rewriting could trip on.
#include <cuda_runtime.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

typedef unsigned int uint;
typedef unsigned long long uint64_t;
__device__ int index, time, random;

template <class T> __device__ T sqrt(T) {
    return 1;
}
inline __host__ __device__ float2 fminf(float2 a, float2 b) {
    return make_float2(fminf(a.x, b.x), fminf(a.y, b.y));
}
__device__ float atomicMax(float *address, float value) {
    return __int_as_float(atomicMax((int *)address, __float_as_int(value)));
}

extern __shared__ int pool[];
extern __shared__ int pool[];

template <class T> struct Dynamic {
    __device__ operator T *() {
        extern __shared__ __align__(8) unsigned char bytes[];
        return (T *)bytes;
    }
};

template <class T, int N> struct Tile {
    T cells[N];
    __device__ Tile() {}
    __device__ ~Tile() {}
};

#define UNROLL 2

extern "C" {
__global__ void __launch_bounds__(UNROLL * 32) idioms(int *__restrict x);
}

extern "C" __global__ void __launch_bounds__(UNROLL * 32) idioms(int *__restrict x) {
    static __shared__ Tile<int, (3 > 2) + (1 << 1)> one, two[2];
    __shared__ union {
        int whole;
        char parts[4];
    };
    int y1 = sqrt(time);
    float2 narrowed = {y1, 2};
    const char *text = "__global__ void asm() { __shared__ ' }";
    int *typed = Dynamic<int>();
    pool[1] = 3, one.cells[0] = two[1].cells[2] = 4, whole = 5;
    x[0] = y1, x[1] = fminf(narrowed, make_float2(9, 9)).y, x[2] = typed[1];
    x[3] = one.cells[0], x[4] = parts[0], x[5] = text[2] == 'g' ? 6 : 0;
#pragma unroll UNROLL
    for (uint i = 0; i < 7'000 / 1000; i++)
        x[6] += pow(1.0f, 2) * min(i + 1, 1) * fmaxf(FLT_MIN, 1);
    asm volatile("" ::: "memory");
    x[7] = sizeof(uint64_t) + index;
}
