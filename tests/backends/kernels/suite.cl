/* A kernel that has a .comp file beside this one does the same there. */

__kernel void affine(__global uint *y, __global const uint *x, uint a, uint n) {
    uint i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i] + 1;
}

__kernel void grid(__global uint *cells, uint width, uint height, uint depth) {
    uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < width && y < height && z < depth)
        cells[(z * height + y) * width + x] += x + 100 * y + 10000 * z + 1;
}

__kernel void totals(__global uint *sums, __global const uint *x) {
    __local uint items[32];
    items[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    uint sum = 0;
    for (uint i = 0; i < 32; i++)
        sum += items[i];
    sums[get_group_id(0)] = sum;
}

typedef struct {
    int id;
    float weight;
} point;

__kernel void values(__global point *points, int i, float4 v, point p, uint u, float f) {
    points[0].id += i;
    points[0].weight += f;
    points[1].id += u >> 16;
    points[1].weight += v.x + 10 * v.y + 100 * v.z + 1000 * v.w;
    points[2] = p;
}

__kernel void widths(__global long *out, char c, ulong ul, uchar uc, short3 s, double d, ushort us,
                     long l) {
    long all[] = {c, ul, uc, s.x, s.y, s.z, (long)d, us, l};
    for (int i = 0; i < 9; i++)
        out[i] = all[i];
}

__kernel void reverse(__global uint *y, __local uint *first, __local uint *second) {
    size_t item = get_local_id(0), other = get_local_size(0) - 1 - item;
    first[item] = y[get_global_id(0)];
    second[item] = item;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = first[other] + second[other];
}

/* It has no bounds of its own, so it shows exactly which items ran. */
__kernel void bump(__global uchar *bytes) {
    bytes[get_global_id(0)] += 1;
}
