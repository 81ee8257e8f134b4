// How many steps each point takes to leave the circle of radius 2.
kernel void mandelbrot(global float *steps, float2 corner, float pitch, int most) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float2 c = corner + pitch * (float2)(x, y), z = 0;
    for (; n < most && dot(z, z) <= 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    steps[y * get_global_size(0) + x] = n < most ? n : 0;
}
