/* Arrays made of the elements of others: joined, repeated and rolled. */
#include "arrays.h"

#include <stdlib.h>
#include <string.h>

static bool find_joined_shape(call *c, const term *parts, size_t count, size_t axis,
                              int64_t *shape) {
    const array *first = parts[0].array;
    memcpy(shape, first->shape, first->ndim * sizeof *shape);
    for (size_t i = 1; i < count; i++) {
        const array *each = parts[i].array;
        bool fits = each->ndim == first->ndim;
        for (size_t j = 0; j < first->ndim && fits; j++)
            fits = j == axis || each->shape[j] == first->shape[j];
        if (!fits)
            return FAIL(
                c, YOKE_ERROR_ARGUMENT,
                "the shapes %s and %s cannot be joined: they may differ only along axis %zu",
                SHAPE_OF(first), SHAPE_OF(each), axis);
        shape[axis] = clamped(shape[axis] + each->shape[axis], 0, INT64_MAX / 2);
    }
    return true;
}

static array *join(call *c, const term *parts, size_t count, size_t axis) {
    int64_t shape[YOKE_MAX_NDIM], start = 0;
    target *place = parts[0].array->cell->target;
    yoke_type type = terms_promote(c, place, parts, count);
    if (!type || !find_joined_shape(c, parts, count, axis, shape))
        return NULL;
    array *made = array_new(c, place, type, shape, parts[0].array->ndim);
    for (size_t i = 0; i < count && made; i++) {
        int64_t length = parts[i].array->shape[axis];
        if (!array_assign(c, array_slice(c, made, axis, start, length),
                          array_as(c, parts[i].array, type)))
            return NULL;
        start += length;
    }
    return made;
}

yoke_status yoke_array_concat(yoke_array *const *arrays, size_t count, int64_t given,
                              yoke_array **result) {
    if (!arrays || !count) {
        if (result)
            *result = NULL;
        return error_set(YOKE_ERROR_ARGUMENT, "joining needs at least one array, got none");
    }
    call c;
    size_t axis;
    const array *first = call_begin(&c, arrays[0], __func__);
    term *parts = first ? call_allocate(&c, count, sizeof *parts) : NULL;
    for (size_t i = 0; parts && i < count; i++)
        parts[i].array = call_array(&c, arrays[i]);
    array *made =
        parts && shape_axis(&c, first->ndim, given, &axis) ? join(&c, parts, count, axis) : NULL;
    free(parts);
    return call_return(&c, made, result);
}

static array *refuse_repeats(call *c, int64_t times) {
    return FAIL(c, YOKE_ERROR_ARGUMENT, "a number of repeats cannot be negative, got %" PRId64,
                times);
}

/* Each element `times` times in a row or, with `whole`, the whole axis so. It is a copy of a view
 * that has one more axis. */
static array *repeat_evenly(call *c, array *self, size_t axis, int64_t times, bool whole) {
    int64_t shape[YOKE_MAX_NDIM];
    if (times < 0)
        return refuse_repeats(c, times);
    array *wider = array_insert_axes(c, self, axis + !whole, 1);
    if (!wider)
        return NULL;
    memcpy(shape, wider->shape, wider->ndim * sizeof *shape);
    shape[axis + !whole] = times;
    array *copy = array_copy(c, array_broadcast(c, wider, shape, wider->ndim));
    if (!copy)
        return NULL;
    memcpy(shape, self->shape, self->ndim * sizeof *shape);
    shape[axis] *= times;
    return array_reshape(c, copy, shape, self->ndim);
}

static array *repeat_each(call *c, array *self, size_t axis, array *repeats) {
    int64_t length = self->shape[axis], least = 0, most = 0, total = 0;
    int64_t safe =
        length ? INT64_MAX / length : 0; /* repeats up to this cannot overflow their sum */
    if (kind_of(repeats->type) != KIND_INTEGER)
        return FAIL(c, YOKE_ERROR_TYPE, "repeats are integers, got %s",
                    yoke_type_name(repeats->type));
    repeats = array_broadcast(c, repeats, &length, 1);
    if (!repeats ||
        (!array_is_within(c, repeats, 0, safe) && !array_measure(c, repeats, &least, &most)))
        return NULL;
    if (least < 0)
        return refuse_repeats(c, least);
    combiner sum = combiner_for(YOKE_REDUCE_SUM, YOKE_I64, false);
    sum.title = "cumulative_sum";
    if (most > safe) /* a sum that stops at the limit is refused below, as too large a shape */
        sum.op = operation_saturated(YOKE_OP_ADD);
    array *ends = array_scan(c, array_convert(c, repeats, YOKE_I64, true), 0, &sum, false);
    if (length && !array_read(c, array_slice(c, ends, 0, length - 1, 1), &total))
        return NULL;
    array *places = array_counter(c, self->cell->target, 0, &total, NULL, 1);
    return array_take(c, self, array_search(c, ends, places, true), axis);
}

yoke_status yoke_array_repeat(yoke_array *handle, const yoke_arg *repeats, int64_t given,
                              yoke_array **result) {
    call c;
    term times;
    size_t axis;
    array *self = call_begin(&c, handle, __func__), *made = NULL;
    if (!self || !call_term(&c, repeats, &times) || !shape_axis(&c, self->ndim, given, &axis))
        return call_return(&c, NULL, result);
    if (times.array)
        made = repeat_each(&c, self, axis, times.array);
    else if (times.number.kind <= KIND_INTEGER)
        made = repeat_evenly(&c, self, axis, (int64_t)times.number.bits, false);
    else
        call_fail(&c, YOKE_ERROR_TYPE, "repeats are integers, got %s",
                  number_spell(times.number).text);
    return call_return(&c, made, result);
}

yoke_status yoke_array_tile(yoke_array *handle, const int64_t *times, size_t count,
                            yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__), *made = NULL;
    if (self && shape_count(&c, times, count) >= 0)
        made = array_copy(
            &c, array_insert_axes(&c, self, 0, count > self->ndim ? count - self->ndim : 0));
    for (size_t i = count; made && i--;)
        if (times[i] != 1)
            made = repeat_evenly(&c, made, made->ndim - count + i, times[i], true);
    return call_return(&c, made, result);
}

/* As a lazy lookup it fuses into a stencil. A negative index counts from the end. */
yoke_status yoke_array_roll(yoke_array *handle, int64_t shift, int64_t given, yoke_array **result) {
    call c;
    size_t axis;
    array *self = call_begin(&c, handle, __func__);
    if (!self || !shape_axis(&c, self->ndim, given, &axis))
        return call_return(&c, NULL, result);
    int64_t length = self->shape[axis], back = length ? (shift % length + length) % length : 0;
    array *places = array_counter(&c, self->cell->target, -back, &length, NULL, 1);
    return call_return(&c, array_take(&c, self, places, axis), result);
}
