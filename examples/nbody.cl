// Bodies are (x, y, z, mass). A group reads them a tile at a time through local memory.
kernel void accelerate(global const float4 *bodies, global float4 *speeds, local float4 *tile, float dt) {
    int i = get_global_id(0), own = get_local_id(0), width = get_local_size(0);
    float3 at = bodies[i].xyz, pull = 0;
    for (int first = 0; first < (int)get_global_size(0); first += width) {
        tile[own] = bodies[first + own];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < width; j++) {
            float3 d = tile[j].xyz - at;
            float nearness = rsqrt(dot(d, d) + 0.01f);
            pull += tile[j].w * nearness * nearness * nearness * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    speeds[i].xyz += dt * pull;
}

kernel void move(global float4 *bodies, global const float4 *speeds, float dt) {
    bodies[get_global_id(0)].xyz += dt * speeds[get_global_id(0)].xyz;
}
