/* Rotates and blurs a chessboard: images from plain arrays, and a linear sampler. */
#include "example.h"

enum { WIDTH = 640, HEIGHT = 400, POINTS = WIDTH * HEIGHT, SQUARE = 40 };
static const float ANGLE = 0.4F, RADIUS = 0.8F;

static float board_at(int x, int y) {
    if (x < 0 || y < 0 || x >= WIDTH || y >= HEIGHT)
        return 0;
    return (x / SQUARE + y / SQUARE) % 2 ? 0.9F : 0.3F;
}

/* What a linear sampler gives. A texel's centre is at a half. */
static double sample(double x, double y) {
    int left = (int)floor(x - 0.5), top = (int)floor(y - 0.5);
    double a = x - 0.5 - left, b = y - 0.5 - top;
    return (1 - b) * ((1 - a) * board_at(left, top) + a * board_at(left + 1, top)) +
           b * ((1 - a) * board_at(left, top + 1) + a * board_at(left + 1, top + 1));
}

static double expected_at(int column, int row) {
    double dx = column + 0.5 - WIDTH / 2.0, dy = row + 0.5 - HEIGHT / 2.0, sum = 0;
    double x = WIDTH / 2.0 + cosf(ANGLE) * dx - sinf(ANGLE) * dy;
    double y = HEIGHT / 2.0 + cosf(ANGLE) * dy + sinf(ANGLE) * dx;
    for (int i = 0; i < 4; i++)
        sum += sample(x + (i % 2 ? RADIUS : -RADIUS), y + (i / 2 ? RADIUS : -RADIUS));
    return sum / 4;
}

int main(void) {
    static float board[POINTS], turned[POINTS];
    for (int i = 0; i < POINTS; i++)
        board[i] = board_at(i % WIDTH, i / WIDTH);
    yoke_context *ctx;
    check(yoke_context_open(NULL, &ctx));
    yoke_kernel *rotate = load_kernel(ctx, KERNELS "/rotate.cl", "rotate_and_blur");
    yoke_layout shape = yoke_image_layout(YOKE_F32, HEIGHT, WIDTH, 1);
    check(YOKE_LAUNCH(rotate, YOKE_SIZE(WIDTH, HEIGHT),
                      YOKE_OUT(YOKE_WITH_LAYOUT(YOKE_ARRAY(turned, POINTS, YOKE_F32), &shape)),
                      YOKE_WITH_LAYOUT(YOKE_ARRAY(board, POINTS, YOKE_F32), &shape),
                      YOKE_SAMPLER(YOKE_SAMPLER_LINEAR | YOKE_SAMPLER_BORDER), ANGLE, RADIUS));
    check(yoke_context_close(ctx));
    save_picture("rotate.png", turned, WIDTH, HEIGHT, 1);

    /* A GPU's texture units keep 8 bits of each weight. */
    double worst = 0;
    for (int i = 0; i < POINTS; i++)
        worst = worse(worst, turned[i] - expected_at(i % WIDTH, i / WIDTH));
    return verdict("largest error", worst, 1.0 / 256);
}
