#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Sums { uint sums[]; };
layout(binding = 1) readonly buffer X { uint x[]; };
shared uint items[32];

void main() {
    items[gl_LocalInvocationID.x] = x[gl_GlobalInvocationID.x];
    barrier();
    if (gl_LocalInvocationID.x != 0)
        return;
    uint sum = 0;
    for (uint i = 0; i < 32; i++)
        sum += items[i];
    sums[gl_WorkGroupID.x] = sum;
}
