/* Matrix products: a fused sum for thin ones, and else a library or kernels/matmul.cl. */
#include "arrays.h"
#include "task.h"

#include <string.h>

/* A result with fewer rows or columns than this would leave most of a tile empty. */
enum { THIN = 4, SMALL_RESULT = 256 };

/* `a` and `b` have the same axes before their last two. */
static array *multiply_by_sum(call *c, array *a, array *b) {
    size_t ndim = a->ndim;
    array *products = array_binary(c, YOKE_OP_MULTIPLY, array_insert_axes(c, a, ndim, 1),
                                   array_insert_axes(c, b, ndim - 2, 1));
    return array_reduce(c, products, YOKE_REDUCE_SUM, 1U << (ndim - 1));
}

/* In a buffer, with one axis for the batch. */
static array *as_batch(call *c, array *self, int64_t batch) {
    const int64_t *last = self->shape + self->ndim - 2;
    if (!self->cell->buffer && !cell_is_computed(self->cell))
        self = array_copy(c, self);
    return array_evaluate(c, array_reshape(c, self, (int64_t[]){batch, last[0], last[1]}, 3));
}

static void add_matrix(task *work, const array *self) {
    task_buffer(work, self, YOKE_READ);
    task_integer(work, self->offset);
    for (size_t i = 0; i < 3; i++)
        task_integer(work, self->strides[i]);
    work->wide |= self->cell->count >> 30;
}

static bool multiply_in_tiles(call *c, const array *made, array *a, array *b) {
    task work;
    target *place = made->cell->target;
    if (place->serial && b->strides[2] != 1 && !(b = array_contiguous(c, b)))
        return false;
    int size = element_of(made->type)->size;
    int64_t m = a->shape[1], k = a->shape[2], n = b->shape[2];
    bool large = size <= 4 && made->count >= place->units * 128 * 128;
    int64_t width = place->serial ? clamped(128 / size, 8, 32) : large ? 128 : 64;
    int64_t height = place->serial ? 256 : width;
    task_begin(&work, c, place, kernel_matmul, "matmul", made->type, NULL);
    work.combine = operation_for(YOKE_OP_ADD);
    work.wide = made->count >> 30;
    task_option(&work, "WIDTH", width);
    task_option(&work, "HEIGHT", height);
    task_buffer(&work, made, YOKE_WRITE);
    add_matrix(&work, a);
    add_matrix(&work, b);
    task_number(&work, number_integer(0), made->type);
    task_integer(&work, m);
    task_integer(&work, n);
    task_integer(&work, k);
    return task_run(&work, a->shape[0] * divide_up(m, height) * divide_up(n, width));
}

static array *spread(call *c, array *self, int64_t *shape, size_t batch_axes) {
    memcpy(shape + batch_axes, self->shape + self->ndim - 2, 2 * sizeof *shape);
    return array_broadcast(c, self, shape, batch_axes + 2);
}

/* Both have two axes or more, and one type. `shape` starts with the batch's. */
static array *multiply(call *c, array *a, array *b, int64_t *shape, size_t axes) {
    if (!(a = spread(c, a, shape, axes)) || !(b = spread(c, b, shape, axes)))
        return NULL;
    int64_t m = a->shape[axes], k = a->shape[axes + 1], n = b->shape[axes + 1];
    if (m < THIN || n < THIN || m * n < SMALL_RESULT || !a->count || !b->count)
        return multiply_by_sum(c, a, b);
    shape[axes] = m;
    int64_t batch = a->count / m / k;
    array *made = array_new(c, a->cell->target, a->type, shape, axes + 2);
    a = as_batch(c, a, batch);
    b = as_batch(c, b, batch);
    if (!made || !a || !b)
        return NULL;
    return array_multiply_by_library(c, made, a, b) || multiply_in_tiles(c, made, a, b) ? made
                                                                                        : NULL;
}

static array *matmul(call *c, array *a, array *b) {
    if (!a || !b)
        return NULL;
    yoke_type type = terms_promote(c, a->cell->target, (term[]){{.array = a}, {.array = b}}, 2);
    if (!type)
        return NULL;
    array *left = array_insert_axes(c, array_as(c, a, type), 0, a->ndim == 1);
    array *right = array_insert_axes(c, array_as(c, b, type), 1, b->ndim == 1);
    if (!left || !right)
        return NULL;
    int64_t shape[YOKE_MAX_NDIM];
    size_t axes = a->ndim && b->ndim ? left->ndim - 2 : 0;
    memcpy(shape, left->shape, axes * sizeof *shape);
    if (!a->ndim || !b->ndim || left->shape[left->ndim - 1] != right->shape[right->ndim - 2])
        return FAIL(
            c, YOKE_ERROR_ARGUMENT,
            "matmul: the shapes %s and %s do not fit; the first needs as many columns as the "
            "second has rows",
            SHAPE_OF(a), SHAPE_OF(b));
    const array *batch =
        array_view(c, right->cell, 0, right->shape, right->strides, right->ndim - 2);
    if (!batch || !shape_broadcast(shape, &axes, batch))
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "matmul: the shapes %s and %s do not broadcast before their last two axes",
                    SHAPE_OF(a), SHAPE_OF(b));
    uint32_t added = (a->ndim == 1 ? 1U << axes : 0) | (b->ndim == 1 ? 2U << axes : 0);
    return array_drop_axes(c, multiply(c, left, right, shape, axes), added);
}

yoke_status yoke_array_matmul(yoke_array *a, yoke_array *b, yoke_array **result) {
    call c;
    array *left = call_begin(&c, a, __func__);
    return call_return(&c, matmul(&c, left, call_array(&c, b)), result);
}
