/* yoke-conform's kernels; kernels.h says what each does. */
__kernel void churn(__global uint *y, __global const uint *x, uint n, uint rounds) {
    uint i = get_global_id(0);
    if (i >= n)
        return;
    uint value = x[i];
    for (uint r = 0; r < rounds; r++)
        value = value * 1664525u + 1013904223u;
    y[i] = value + i;
}

__kernel void place(__global uint *out, uint width, uint height) {
    uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    uint inner = get_local_id(0) + 4 * get_local_id(1) + 16 * get_local_id(2);
    out[(z * height + y) * width + x] = x | y << 8 | z << 16 | inner << 24;
}

__kernel void turn(__global uint *y, __local uint *scratch) {
    scratch[get_local_id(0)] = y[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
