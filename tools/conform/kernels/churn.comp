#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(binding = 1) readonly buffer X { uint x[]; };
layout(push_constant) uniform Values { uint n; uint rounds; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n)
        return;
    uint value = x[i];
    for (uint r = 0; r < rounds; r++)
        value = value * 1664525u + 1013904223u;
    y[i] = value + i;
}
