typedef struct {
    int count;
    float weight;
} item;

kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void copy(global void *to, global const void *from) {
    size_t i = get_global_id(0);
    ((global uchar *)to)[i] = ((global const uchar *)from)[i];
}

kernel void values(global long *out, global float4 *sum, long whole, ulong2 pair, float4 vector,
                   item record) {
    out[0] = whole;
    out[1] = pair.x - pair.y;
    out[2] = record.count;
    sum[0] = vector + record.weight;
}

kernel void geometry(global int *out, local int *scratch) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    size_t me = get_local_id(0);
    scratch[me] = 100 * get_global_id(1) + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * get_global_size(0) + x] = scratch[get_local_size(0) - 1 - me];
}
