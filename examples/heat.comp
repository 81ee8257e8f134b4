#version 450
// The GLSL variant of heat.cl, for the spirv backend.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer U { float u[]; };
layout(binding = 1) buffer V { float v[]; };
layout(push_constant) uniform Values { int width; int height; float rate; };

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y), i = y * width + x;
    if (x >= width || y >= height)
        return;
    bool edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    v[i] = edge ? u[i] : u[i] + rate * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}
