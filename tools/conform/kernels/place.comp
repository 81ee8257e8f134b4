#version 450
layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0) buffer Out { uint result[]; };
layout(push_constant) uniform Values { uint width; uint height; };

void main() {
    uvec3 at = gl_GlobalInvocationID, item = gl_LocalInvocationID;
    uint inner = item.x + 4 * item.y + 16 * item.z;
    result[(at.z * height + at.y) * width + at.x] = at.x | at.y << 8 | at.z << 16 | inner << 24;
}
