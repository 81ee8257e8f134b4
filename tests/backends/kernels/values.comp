#version 450
layout(local_size_x = 1) in;
struct point { int id; float weight; };
layout(binding = 0) buffer Points { point points[]; };
layout(push_constant) uniform Values { int i; vec4 v; point p; uint u; float f; };

void main() {
    points[0].id += i;
    points[0].weight += f;
    points[1].id += int(u >> 16);
    points[1].weight += v.x + 10 * v.y + 100 * v.z + 1000 * v.w;
    points[2] = p;
}
