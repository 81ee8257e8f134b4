// One step of heat diffusion on a plate whose edge stays as it is.
kernel void heat(global const float *u, global float *v, int width, int height, float rate) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    bool edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    v[i] = edge ? u[i] : u[i] + rate * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}
