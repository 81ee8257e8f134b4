/* Finds the steady temperature of an evenly heated plate, by conjugate gradients. The matrix is a
 * kernel of our own, and only the convergence test leaves the device. */
#include "example.h"

#include <yoke/array.h>

enum { SIDE = 64 };

static yoke_array *apply(yoke_op op, yoke_array *a, yoke_array *b) {
    yoke_array *result;
    check(YOKE_APPLY(op, &result, a, b));
    return result;
}

/* One kernel: the products are never stored. */
static yoke_array *dot(yoke_array *a, yoke_array *b) {
    yoke_array *products = apply(YOKE_OP_MULTIPLY, a, b), *sum;
    check(yoke_array_reduce(YOKE_REDUCE_SUM, products, NULL, &sum));
    check(yoke_array_close(products));
    return sum;
}

/* to += a * b, or another operation than +=. Closing the product spares it from being kept. */
static void update(yoke_array *to, yoke_op op, yoke_array *a, yoke_array *b) {
    yoke_array *product = apply(YOKE_OP_MULTIPLY, a, b);
    check(yoke_array_update(to, op, YOKE_OPERAND(product)));
    check(yoke_array_close(product));
}

int main(void) {
    yoke_context *ctx;
    yoke_device *device;
    yoke_array *u, *q, *residual, *direction;
    check(yoke_context_open(NULL, &ctx));
    check(yoke_context_device(ctx, NULL, &device));
    yoke_kernel *laplacian = load_kernel(ctx, KERNELS "/conjugate_gradients.cl", "laplacian");
    check(yoke_array_zeros(device, YOKE_F32, YOKE_SHAPE(SIDE, SIDE), &u));
    check(yoke_array_zeros(device, YOKE_F32, YOKE_SHAPE(SIDE, SIDE), &q));
    check(yoke_array_full(device, YOKE_OPERAND(1), YOKE_F32, YOKE_SHAPE(SIDE, SIDE), &residual));
    check(yoke_array_copy(residual, NULL, &direction));
    yoke_array *error = dot(residual, residual);

    int steps = 0;
    for (float remaining = 1; remaining > 1e-6f; steps++) {
        check(yoke_scope_begin(ctx)); /* it closes each step's results */
        check(YOKE_LAUNCH(laplacian, YOKE_SIZE(SIDE, SIDE), q, direction, SIDE, SIDE));
        yoke_array *alpha = apply(YOKE_OP_DIVIDE, error, dot(direction, q));
        update(u, YOKE_OP_ADD, alpha, direction);
        update(residual, YOKE_OP_SUBTRACT, alpha, q);
        yoke_array *next = dot(residual, residual), *beta = apply(YOKE_OP_DIVIDE, next, error);
        check(yoke_array_update(direction, YOKE_OP_MULTIPLY, YOKE_OPERAND(beta)));
        check(yoke_array_update(direction, YOKE_OP_ADD, YOKE_OPERAND(residual)));
        check(yoke_array_read(next, &remaining));
        check(yoke_array_keep(next));
        check(yoke_scope_end(ctx));
        check(yoke_array_close(error));
        error = next;
    }

    static float plate[SIDE][SIDE];
    check(yoke_array_read(u, plate));
    printf("%d steps, centre %.2f\n", steps, plate[SIDE / 2][SIDE / 2]);
    check(yoke_context_close(ctx));

    double worst = 0;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            worst = worse(worst, 4.0 * plate[y][x] - plate[y][x - 1] - plate[y][x + 1] -
                                     plate[y - 1][x] - plate[y + 1][x] - 1);
    return verdict("largest residual", worst, 0.01);
}
