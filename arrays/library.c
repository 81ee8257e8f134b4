/* Hands a matrix product to the device's own library: cuBLAS, CLBlast or a vendor's. */
#include "arrays.h"

/* Below this many multiplications, our own kernel is done before a library has loaded. */
#define WORTH_LOADING ((double)(1 << 21))

static const yoke_matmul_extension *find_library(call *c, target *place) {
    const void *table;
    void *native;
    if (place->library_sought)
        return place->library;
    yoke_status status =
        yoke_device_extension(place->device, YOKE_MATMUL_EXTENSION, &table, &native);
    if (!status)
        status = ((const yoke_matmul_extension *)table)->prepare(native);
    if (status != YOKE_ERROR_UNSUPPORTED && !call_ok(c, status))
        return NULL;
    place->library_sought = true;
    return place->library = status ? NULL : table;
}

/* False unless its rows or its columns are contiguous, and do not overlap. */
static bool describe(const array *self, yoke_plugin_matrix *matrix) {
    int64_t rows = self->shape[1], columns = self->shape[2];
    bool transposed = self->strides[2] != 1;
    int64_t leading = self->strides[transposed ? 2 : 1];
    *matrix =
        (yoke_plugin_matrix){.offset = (uint64_t)(self->offset * element_of(self->type)->size),
                             .stride = self->shape[0] > 1 ? self->strides[0] : rows * columns,
                             .leading = (int32_t)leading,
                             .transposed = transposed};
    return self->strides[transposed ? 1 : 2] == 1 && leading >= (transposed ? rows : columns) &&
           leading <= INT32_MAX && matrix->stride >= 0;
}

static array *suit(call *c, array *self, yoke_plugin_matrix *matrix) {
    if (!describe(self, matrix) && (self = array_evaluate(c, array_copy(c, self))))
        (void)describe(self, matrix);
    return self;
}

bool array_multiply_by_library(call *c, const array *made, array *a, array *b) {
    target *place = made->cell->target;
    int64_t count = a->shape[0], m = a->shape[1], k = a->shape[2], n = b->shape[2];
    if (kind_of(made->type) < KIND_REAL || (double)made->count * (double)k < WORTH_LOADING ||
        (count | m | n | k) > INT32_MAX || !find_library(c, place))
        return false;
    yoke_plugin_matmul work = {.struct_size = sizeof work,
                               .type = made->type,
                               .count = (int32_t)count,
                               .m = (int32_t)m,
                               .n = (int32_t)n,
                               .k = (int32_t)k,
                               .c = {.stride = m * n, .leading = (int32_t)n}};
    if (!(a = suit(c, a, &work.a)) || !(b = suit(c, b, &work.b)))
        return false;
    yoke_buffer *const buffers[] = {a->cell->buffer, b->cell->buffer, made->cell->buffer};
    return call_ok(c, service_matmul(place->queue, place->library, &work, buffers));
}
