/* Line for line the kernels of kernels.cu. */

kernel void triad(global float *a, global const float *b, global const float *c, float s) {
    size_t i = get_global_id(0);
    a[i] = b[i] + s * c[i];
}

kernel void stencil(global float *next, global const float *u, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        next[i] = u[i] + 0.2f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}

float normal(float x) {
    return 0.5f * erfc(-0.70710678f * x);
}

kernel void black_scholes(global float *call, global const float *spot, global const float *years,
                          float strike, float rate, float sigma) {
    size_t i = get_global_id(0);
    float s = spot[i], t = years[i], spread = sigma * sqrt(t);
    float d = (log(s / strike) + (rate + 0.5f * sigma * sigma) * t) / spread;
    call[i] = s * normal(d) - strike * exp(-rate * t) * normal(d - spread);
}

kernel void product(global float *c, global const float *a, global const float *b, int n) {
    local float a_tile[16][16], b_tile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
