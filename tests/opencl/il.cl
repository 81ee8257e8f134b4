typedef struct {
    char tag;
    float4 scale;
    short shift[3];
} transform;

kernel void apply(global float *y, global const float *x, transform t, uint last,
                  local float *scratch, constant float2 *extra) {
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = x[i] * t.scale.y + t.shift[2];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = scratch[last - get_local_id(0)] + extra[0].y;
}

#ifdef WIDE
kernel void wide(global float *y) {
    *(global float8 *)y *= 2;
}
#endif
