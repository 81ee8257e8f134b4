#version 450
// The GLSL variant of heat_rows.cl, for the spirv backend.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer U { float u[]; };
layout(binding = 1) buffer V { float v[]; };
layout(push_constant) uniform Values { int width; int rows; float rate; };

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y), i = (y + 1) * width + x;
    if (x >= width || y >= rows)
        return;
    bool edge = x == 0 || x == width - 1;
    v[i - width] = edge ? u[i] : u[i] + rate * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}
