/* A matrix product in three steps, each faster on a GPU than the last. Usage: matmul [N] */
#include "example.h"

enum { BLOCK = 128, ITEM = 8, REPEATS = 3 }; /* BLOCK and ITEM are as in matmul.cl */

/* c x = a (b x) for a right product, and for hardly any x otherwise: a check in n^2 steps. All
 * are small whole numbers, so each sum is exact. */
static double largest_error(const float *c, const float *a, const float *b, size_t n) {
    double *bx = calloc(n, sizeof *bx), worst = bx ? 0 : NAN;
    for (size_t i = 0; bx && i < n * n; i++)
        bx[i / n] += b[i] * (double)(1 + i % n);
    for (size_t row = 0; bx && row < n; row++) {
        double difference = 0;
        for (size_t k = 0; k < n; k++)
            difference += c[row * n + k] * (double)(1 + k) - a[row * n + k] * bx[k];
        worst = worse(worst, difference);
    }
    free(bx);
    return worst;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        size_t side; /* of the square of c that one work-item makes */
    } steps[] = {{"naive", 1}, {"tiled", 1}, {"register_tiled", ITEM}};
    size_t n = argc > 1 ? strtoul(argv[1], NULL, 10) : 1024, count = n * n;
    float *numbers = n && n % BLOCK == 0 && n <= 32768 ? calloc(3 * count, sizeof(float)) : NULL;
    if (!numbers) {
        fprintf(stderr, "N must be a multiple of %d up to 32768, and fit in memory\n", BLOCK);
        return 2;
    }
    for (size_t i = 0; i < 2 * count; i++)
        numbers[i] = (float)(i * i % 1009 % 17) - 8;

    yoke_context *ctx;
    yoke_buffer *a, *b, *c;
    check(yoke_context_open(NULL, &ctx));
    check(yoke_buffer_from(ctx, numbers, count, YOKE_F32, &a));
    check(yoke_buffer_from(ctx, numbers + count, count, YOKE_F32, &b));

    double worst = 0;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        yoke_kernel *product = load_kernel(ctx, KERNELS "/matmul.cl", steps[i].name);
        check(yoke_buffer_new(ctx, count, YOKE_F32, &c));
        double best = INFINITY; /* the first launch also uploads */
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            double start = seconds();
            check(
                YOKE_LAUNCH(product, YOKE_SIZE(n / steps[i].side, n / steps[i].side), c, a, b, n));
            check(yoke_context_finish(ctx));
            best = fmin(best, seconds() - start);
        }
        printf("%-15s %9.3f ms %9.1f GFLOP/s\n", steps[i].name, 1e3 * best,
               2e-9 * (double)(n * count) / best);
        check(yoke_buffer_read(c, 0, count, numbers + 2 * count));
        check(yoke_buffer_release(c));
        worst = worse(worst, largest_error(numbers + 2 * count, numbers, numbers + count, n));
    }
    check(yoke_context_close(ctx));
    free(numbers);
    return verdict("largest error in a weighted row sum", worst, 0);
}
