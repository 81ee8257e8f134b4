// One step of heat diffusion on some rows of a plate. `u` has one more row above, and one below.
kernel void heat_rows(global const float *u, global float *v, int width, int rows, float rate) {
    int x = get_global_id(0), i = (get_global_id(1) + 1) * width + x;
    bool edge = x == 0 || x == width - 1;
    v[i - width] = edge ? u[i] : u[i] + rate * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}
