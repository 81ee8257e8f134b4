// yoke-conform's kernels; kernels.h says what each does.
extern "C" __global__ void churn(unsigned *y, const unsigned *x, unsigned n, unsigned rounds) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned value = x[i];
    for (unsigned r = 0; r < rounds; r++)
        value = value * 1664525u + 1013904223u;
    y[i] = value + i;
}

extern "C" __global__ void place(unsigned *out, unsigned width, unsigned height) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    unsigned inner = threadIdx.x + 4 * threadIdx.y + 16 * threadIdx.z;
    out[(z * height + y) * width + x] = x | y << 8 | z << 16 | inner << 24;
}

extern "C" __global__ void turn(unsigned *y) {
    extern __shared__ unsigned scratch[];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    scratch[threadIdx.x] = y[i];
    __syncthreads();
    y[i] = scratch[blockDim.x - 1 - threadIdx.x];
}
