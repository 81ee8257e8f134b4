#define I get_global_id(0)

kernel void saxpy(global float *y, global const float *x, float a) { y[I] += a * x[I]; }
kernel void split(global float *low, global const float *x, global float *high) {
    low[I] = floor(x[I]);
    high[I] = ceil(x[I]);
}
kernel void place(global int *at, int rows) {
    at[I + rows * get_global_id(1)] = 10 * I + get_global_id(1);
}
kernel void rotate_by(global float2 *z, global double2 *w, float2 by) {
    z[I] = (float2)(z[I].x * by.x - z[I].y * by.y, z[I].x * by.y + z[I].y * by.x);
    w[I] = w[I].yx;
}
kernel void integers(global char *a, global uchar *b, global short *c, global ushort *d,
                     global int *e, global uint *f, global long *g, global ulong *h, long s,
                     ulong u) {
    --*a, ++*b, --*c, ++*d, --*e, ++*f, *g += s, *h += u;
}
kernel void flag(global uchar *flags) { flags[I] = flags[I] ? 0 : 200; }
kernel void reverse(global float *y, local float *turned) {
    turned[get_local_size(0) - 1 - get_local_id(0)] = y[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[I] = turned[get_local_id(0)];
}
typedef struct { int count; float weight; } pair;
kernel void weigh(global float *y, pair p, float4 v) { y[0] = p.count * p.weight + v.w; }
kernel void spin(global uint *y, uint rounds) {
    for (uint i = 0; i < rounds; i++)
        y[0] = y[0] * y[0] + i;
}
