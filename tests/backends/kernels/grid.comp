#version 450
layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0) buffer Cells { uint cells[]; };
layout(push_constant) uniform Values { uint width; uint height; uint depth; };

void main() {
    uvec3 at = gl_GlobalInvocationID;
    if (at.x < width && at.y < height && at.z < depth)
        cells[(at.z * height + at.y) * width + at.x] += at.x + 100 * at.y + 10000 * at.z + 1;
}
