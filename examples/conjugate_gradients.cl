// Minus the Laplacian of u, on a plate that is held at zero just outside its edge.
kernel void laplacian(global float *out, global const float *u, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    float left = x > 0 ? u[i - 1] : 0, right = x < width - 1 ? u[i + 1] : 0;
    float above = y > 0 ? u[i - width] : 0, below = y < height - 1 ? u[i + width] : 0;
    out[i] = 4 * u[i] - left - right - above - below;
}
