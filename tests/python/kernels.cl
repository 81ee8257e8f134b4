typedef struct { float mass; int id; } particle;

kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

// Adds each element's index, which shows the order that the kernel sees.
kernel void add_index(global float *x) {
    x[get_global_id(0)] += get_global_id(0);
}

kernel void values(global long *ints, global float *floats, int i, ulong u, float f, int4 v,
                   float2 z, particle p) {
    ints[0] = i, ints[1] = u, ints[2] = p.id;
    vstore4(convert_long4(v), 0, ints + 3);
    floats[0] = f, floats[1] = z.x, floats[2] = z.y, floats[3] = p.mass;
}

kernel void weigh(global const particle *p, global half *h) {
    size_t i = get_global_id(0);
    vstore_half(p[i].mass * p[i].id + vload_half(i, h), i, h);
}

// The last item tells the geometry, by way of local memory.
kernel void geometry(global ulong *out, local ulong *scratch) {
    bool last = true;
    for (uint d = 0; d < 3; d++)
        last = last && get_global_id(d) == get_global_offset(d) + get_global_size(d) - 1;
    for (uint d = 0; last && d < 3; d++) {
        scratch[d] = get_global_size(d);
        out[d] = scratch[d], out[3 + d] = get_local_size(d), out[6 + d] = get_global_offset(d);
    }
}

kernel void look_up(global int *x, global const int *table, long first, int count) {
    size_t i = get_global_id(0);
    if (i < count)
        x[i] = table[x[i]] + first + i;
}
