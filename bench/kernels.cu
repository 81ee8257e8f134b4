/* Line for line the kernels of kernels.cl. */

extern "C" __global__ void triad(float *a, const float *b, const float *c, float s) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = b[i] + s * c[i];
}

extern "C" __global__ void stencil(float *next, const float *u, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        next[i] = u[i] + 0.2f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}

__device__ float normal(float x) {
    return 0.5f * erfcf(-0.70710678f * x);
}

extern "C" __global__ void black_scholes(float *call, const float *spot, const float *years,
                                         float strike, float rate, float sigma) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float s = spot[i], t = years[i], spread = sigma * sqrtf(t);
    float d = (logf(s / strike) + (rate + 0.5f * sigma * sigma) * t) / spread;
    call[i] = s * normal(d) - strike * expf(-rate * t) * normal(d - spread);
}

extern "C" __global__ void product(float *c, const float *a, const float *b, int n) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}
