/* The named reductions, with their types and their checks. */
#include "arrays.h"

#include <math.h>

static const char *const names[] = {NULL,   "sum", "prod",   "min",    "max",
                                    "all",  "any", "argmin", "argmax", "count_nonzero",
                                    "mean", "var", "std"};

static bool picks_greatest(yoke_reduction reduction) {
    return reduction == YOKE_REDUCE_MAX || reduction == YOKE_REDUCE_ARGMAX ||
           reduction == YOKE_REDUCE_ANY;
}

static bool picks_an_element(yoke_reduction reduction) {
    return reduction == YOKE_REDUCE_MIN || reduction == YOKE_REDUCE_MAX ||
           reduction == YOKE_REDUCE_ARGMIN || reduction == YOKE_REDUCE_ARGMAX;
}

combiner combiner_for(yoke_reduction reduction, yoke_type type, bool skip_nan) {
    combiner made = {.title = names[reduction], .commutes = true};
    bool greatest = picks_greatest(reduction);
    skip_nan &= kind_of(type) == KIND_REAL;
    if (reduction <= YOKE_REDUCE_PROD) {
        made.op = operation_for(reduction == YOKE_REDUCE_SUM ? YOKE_OP_ADD : YOKE_OP_MULTIPLY);
        made.identity = number_integer(reduction == YOKE_REDUCE_PROD);
    } else if (skip_nan) {
        made.op = operation_for(greatest ? YOKE_OP_FMAX : YOKE_OP_FMIN);
        made.identity = number_real(NAN);
    } else {
        made.op = operation_for(greatest ? YOKE_OP_MAXIMUM : YOKE_OP_MINIMUM);
        made.identity = number_limit(type, !greatest);
    }
    return made;
}

array *array_drop_axes(call *c, array *self, uint32_t axes) {
    int64_t shape[YOKE_MAX_NDIM];
    size_t ndim = 0;
    for (size_t i = 0; self && i < self->ndim; i++)
        if (!(axes >> i & 1))
            shape[ndim++] = self->shape[i];
    return array_reshape(c, self, shape, ndim);
}

static array *fold(call *c, array *self, yoke_reduction reduction, uint32_t axes) {
    if (!self)
        return NULL;
    combiner how = combiner_for(reduction, self->type, false);
    return array_fold(c, self, axes, &how, false);
}

array *array_reduce(call *c, array *self, yoke_reduction reduction, uint32_t axes) {
    return array_drop_axes(c, fold(c, self, reduction, axes), axes);
}

array *reduce_begin(call *c, const yoke_array *handle, const char *name,
                    const yoke_reduce_params *given, uint32_t known_flags, reduce_request *asked) {
    yoke_reduce_params params = {0};
    *asked = (reduce_request){0};
    array *self = call_begin(c, handle, name);
    if (!self || (given && !call_ok(c, ABI_READ(yoke_reduce_params, &params, given))) ||
        !call_ok(c, abi_check_flags(params.flags, known_flags)))
        return NULL;
    *asked = (reduce_request){params.axes ? 0 : ALL_AXES(self), params.flags, params.type,
                              params.correction};
    for (size_t i = 0, axis; params.axes && i < params.axis_count; i++)
        if (!shape_new_axis(c, self->ndim, params.axes[i], &asked->axes, &axis))
            return NULL;
    return params.type ? array_as(c, self, params.type) : self;
}

yoke_status reduce_return(call *c, array *made, const reduce_request *asked, yoke_array **result) {
    return call_return(
        c, asked->flags & YOKE_KEEP_AXES ? made : array_drop_axes(c, made, asked->axes), result);
}

static int64_t reduced_count(const array *self, uint32_t axes) {
    int64_t count = 1;
    for (size_t i = 0; i < self->ndim; i++)
        count *= axes >> i & 1 ? self->shape[i] : 1;
    return count;
}

/* Checks the request, and returns the array in the type that the reduction works in. */
static array *prepare(call *c, array *self, yoke_reduction reduction, const reduce_request *asked) {
    if (!self)
        return NULL;
    if (asked->flags & YOKE_SKIP_NAN && !picks_an_element(reduction))
        return FAIL(c, YOKE_ERROR_ARGUMENT, "%s: only min, max and their places can skip NaN",
                    c->name);
    if (reduction < YOKE_REDUCE_SUM || reduction > YOKE_REDUCE_STD)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "%s: %d is no yoke_reduction", c->name, (int)reduction);
    const element *facts = element_of(self->type);
    if (picks_an_element(reduction) && facts->kind == KIND_COMPLEX)
        return FAIL(c, YOKE_ERROR_TYPE, "%s needs an order, and %s has none; take abs() or real()",
                    names[reduction], yoke_type_name(self->type));
    if (reduction == YOKE_REDUCE_ALL || reduction == YOKE_REDUCE_ANY)
        return array_as(c, self, YOKE_BOOL);
    if (reduction == YOKE_REDUCE_COUNT_NONZERO)
        return array_as(c, array_as(c, self, YOKE_BOOL), YOKE_I64);
    if (reduction >= YOKE_REDUCE_MEAN)
        return array_as(c, self, array_real_type(self));
    if (reduction <= YOKE_REDUCE_PROD && !asked->type && facts->kind <= KIND_INTEGER)
        return array_as(c, self,
                        facts->kind == KIND_BOOL || facts->least < 0 ? YOKE_I64 : YOKE_U64);
    return self;
}

static array *squared_size(call *c, array *self) {
    if (!self || kind_of(self->type) != KIND_COMPLEX)
        return array_unary(c, YOKE_OP_SQUARE, self);
    array *real = array_unary(c, YOKE_OP_SQUARE, array_unary(c, YOKE_OP_REAL, self));
    array *imaginary = array_unary(c, YOKE_OP_SQUARE, array_unary(c, YOKE_OP_IMAG, self));
    return array_binary(c, YOKE_OP_ADD, real, imaginary);
}

/* Two passes, since the sum of squares less the squared sum loses the digits that matter. */
static array *statistic(call *c, array *self, yoke_reduction reduction, uint32_t axes,
                        double correction) {
    double count = (double)reduced_count(self, axes);
    array *mean =
        array_with(c, YOKE_OP_DIVIDE, fold(c, self, YOKE_REDUCE_SUM, axes), number_real(count));
    if (reduction == YOKE_REDUCE_MEAN)
        return mean;
    array *squares = squared_size(c, array_binary(c, YOKE_OP_SUBTRACT, self, mean));
    array *variance = array_with(c, YOKE_OP_DIVIDE, fold(c, squares, YOKE_REDUCE_SUM, axes),
                                 number_real(count > correction ? count - correction : NAN));
    return reduction == YOKE_REDUCE_STD ? array_unary(c, YOKE_OP_SQRT, variance) : variance;
}

static array *reduce(call *c, array *self, yoke_reduction reduction, const reduce_request *asked) {
    uint32_t axes = asked->axes;
    if (!(self = prepare(c, self, reduction, asked)))
        return NULL;
    if (reduction >= YOKE_REDUCE_MEAN)
        return statistic(c, self, reduction, axes, asked->correction);
    if (reduction == YOKE_REDUCE_COUNT_NONZERO)
        return fold(c, self, YOKE_REDUCE_SUM, axes);
    if (picks_an_element(reduction) && !reduced_count(self, axes))
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "%s needs an element, and the shape %s has none to pick", names[reduction],
                    SHAPE_OF(self));
    combiner how = combiner_for(reduction, self->type, asked->flags & YOKE_SKIP_NAN);
    return array_fold(c, self, axes, &how, reduction >= YOKE_REDUCE_ARGMIN);
}

yoke_status yoke_array_reduce(yoke_reduction reduction, yoke_array *handle,
                              const yoke_reduce_params *given, yoke_array **result) {
    call c;
    reduce_request asked;
    array *self = reduce_begin(&c, handle, __func__, given, YOKE_KEEP_AXES | YOKE_SKIP_NAN, &asked);
    return reduce_return(&c, reduce(&c, self, reduction, &asked), &asked, result);
}

yoke_status yoke_array_scan(yoke_reduction reduction, yoke_array *handle,
                            const yoke_reduce_params *given, yoke_array **result) {
    static const char *const titles[] = {NULL, "cumulative_sum", "cumulative_prod",
                                         "cumulative_min", "cumulative_max"};
    call c;
    reduce_request asked;
    array *self =
        reduce_begin(&c, handle, __func__, given, YOKE_INCLUDE_INITIAL | YOKE_SKIP_NAN, &asked);
    if (reduction > YOKE_REDUCE_MAX)
        self = FAIL(&c, YOKE_ERROR_ARGUMENT, "%s: a scan is a sum, product, minimum or maximum",
                    c.name);
    if (!(self = prepare(&c, self, reduction, &asked)))
        return call_return(&c, NULL, result);
    combiner how = combiner_for(reduction, self->type, asked.flags & YOKE_SKIP_NAN);
    how.title = titles[reduction];
    return call_return(&c, array_scan_as_asked(&c, self, &how, &asked), result);
}

static array *norm(call *c, array *self, double order, uint32_t axes) {
    if (!(self = array_as(c, self, array_real_type(self))))
        return NULL;
    if (order == 2)
        return array_unary(c, YOKE_OP_SQRT, fold(c, squared_size(c, self), YOKE_REDUCE_SUM, axes));
    yoke_type real = element_of(self->type)->part;
    if (order == 0)
        return array_as(
            c, reduce(c, self, YOKE_REDUCE_COUNT_NONZERO, &(reduce_request){.axes = axes}), real);
    array *sizes = array_unary(c, YOKE_OP_ABS, self);
    if (order == 1 || isinf(order)) {
        combiner how = combiner_for(order == 1  ? YOKE_REDUCE_SUM
                                    : order > 0 ? YOKE_REDUCE_MAX
                                                : YOKE_REDUCE_MIN,
                                    real, false);
        how.identity = order > 0 ? number_real(0) : how.identity;
        return array_fold(c, sizes, axes, &how, false);
    }
    array *powers = array_with(c, YOKE_OP_POW, sizes, number_real(order));
    return array_with(c, YOKE_OP_POW, fold(c, powers, YOKE_REDUCE_SUM, axes),
                      number_real(1 / order));
}

yoke_status yoke_array_norm(yoke_array *handle, double order, const yoke_reduce_params *given,
                            yoke_array **result) {
    call c;
    reduce_request asked;
    array *self = reduce_begin(&c, handle, __func__, given, YOKE_KEEP_AXES, &asked);
    return reduce_return(&c, self ? norm(&c, self, order, asked.axes) : NULL, &asked, result);
}
