/* The Mandelbrot set as a picture: a vector argument, and a plain array that is only written. */
#include "example.h"

enum { WIDTH = 900, HEIGHT = 600, POINTS = WIDTH * HEIGHT, MOST = 200 };
static const float CORNER[] = {-2.1F, -1.0F}, PITCH = 1.0F / 300;

static int steps_at(int x, int y) {
    double cx = CORNER[0] + (double)PITCH * x, cy = CORNER[1] + (double)PITCH * y, zx = 0, zy = 0;
    int n = 0;
    for (; n < MOST && zx * zx + zy * zy <= 4; n++) {
        double next = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy;
        zx = next;
    }
    return n < MOST ? n : 0;
}

int main(void) {
    static float steps[POINTS];
    yoke_context *ctx;
    check(yoke_context_open(NULL, &ctx));
    yoke_kernel *mandelbrot = load_kernel(ctx, KERNELS "/mandelbrot.cl", "mandelbrot");
    check(YOKE_LAUNCH(mandelbrot, YOKE_SIZE(WIDTH, HEIGHT),
                      YOKE_OUT(YOKE_ARRAY(steps, POINTS, YOKE_F32)),
                      YOKE_VECTOR(CORNER, 2, YOKE_F32), PITCH, MOST));
    check(yoke_context_close(ctx));
    save_picture("mandelbrot.png", steps, WIDTH, HEIGHT, 50);

    /* Rounding decides the fate of a few points at the set's edge. */
    int different = 0;
    for (int i = 0; i < POINTS; i++)
        different += steps[i] != (float)steps_at(i % WIDTH, i / WIDTH);
    return verdict("share of points unlike double precision's", (double)different / POINTS, 0.005);
}
