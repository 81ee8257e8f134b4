/* Counts and weighted sums by bin. */
#include "arrays.h"
#include "task.h"

#include <math.h>

/* Up to this many bins, a pass over the weights for each bin beats sorting them. */
enum { FEW_BINS = 32 };

/* The functions below pass over a bin that is out of range. */

static array *count_bins(call *c, array *bins, int64_t length) {
    plan expression;
    task work;
    target *place = bins->cell->target;
    array *counts = array_zeros(c, place, YOKE_I64, &length, 1);
    if (!bins->count || !length)
        return counts;
    if (!array_evaluate(c, counts) || !plan_make(c, &expression, &bins, 1, NULL))
        return NULL;
    plan_arrange(&expression, NULL, 0);
    int64_t tile = (int64_t)4 * USUAL_PACK * GROUP_ITEMS;
    int64_t span = tile * clamped(bins->count / (16 * place->units * tile), 4, 64);
    task_begin(&work, c, place, kernel_count, "count", bins->type, &expression);
    task_option(&work, "ROUNDS", plan_rounds(&expression));
    task_buffer(&work, counts, YOKE_READ_WRITE);
    task_integer(&work, length);
    task_integer(&work, bins->count);
    task_integer(&work, span);
    task_integer(&work, plan_is_packed(&expression, USUAL_PACK));
    return task_run(&work, divide_up(bins->count, span)) ? counts : NULL;
}

static array *sum_by_masks(call *c, array *bins, array *weights, int64_t length) {
    array *each = array_counter(c, bins->cell->target, 0, &length, NULL, 1);
    array *hit = array_binary(c, YOKE_OP_EQUAL, array_insert_axes(c, each, 1, 1),
                              array_as(c, bins, YOKE_I64));
    array *zero = array_number(c, weights, number_integer(0), weights->type);
    return array_reduce(c, array_where(c, hit, weights, zero), YOKE_REDUCE_SUM, 1U << 1);
}

static array *sum_by_sorting(call *c, array *bins, array *weights, int64_t length) {
    plan expression;
    task work;
    target *place = bins->cell->target;
    /* Narrow keys take fewer passes. */
    yoke_type key = length <= UINT8_MAX    ? YOKE_U8
                    : length <= UINT16_MAX ? YOKE_U16
                    : length >> 32         ? YOKE_U64
                                           : YOKE_U32;
    array *order = NULL, *wide = array_as(c, array_as(c, bins, YOKE_I64), YOKE_U64);
    array *keys = array_as(c, array_with(c, YOKE_OP_MINIMUM, wide, number_integer(length)), key);
    array *sorted = array_sort(c, keys, false, &order);
    array *edges = array_as(c, array_counter(c, place, 0, &(int64_t){length + 1}, NULL, 1), key);
    array *starts = array_evaluate(c, array_search(c, sorted, edges, false));
    array *values = array_take(c, weights, order, 0);
    int64_t lanes = place->serial ? 1 : clamped(bins->count / length / 32, 1, 1024);
    array *parts = array_new(c, place, weights->type, (int64_t[]){length, lanes}, 2);
    if (!plan_make(c, &expression, &values, 1, NULL))
        return NULL;
    plan_arrange(&expression, NULL, 0);
    task_begin(&work, c, place, kernel_segments, "sum by bin", weights->type, &expression);
    work.combine = operation_for(YOKE_OP_ADD);
    work.wide |= length >> 30;
    task_buffer(&work, parts, YOKE_WRITE);
    task_buffer(&work, starts, YOKE_READ);
    task_number(&work, number_integer(0), weights->type);
    task_integer(&work, length);
    task_integer(&work, lanes);
    (void)task_run(&work, divide_up(length * lanes, task_group_items(&work)));
    return array_reduce(c, parts, YOKE_REDUCE_SUM, 1U << 1);
}

/* Atomic additions of reals would round differently from run to run, so there are none. */
static array *tally(call *c, array *bins, array *weights, int64_t length) {
    if (!bins || !weights)
        return bins && !c->status ? count_bins(c, bins, length) : NULL;
    if (!shape_equals(weights, bins->shape, bins->ndim))
        return FAIL(c, YOKE_ERROR_ARGUMENT, "the weights have the shape %s, and the array has %s",
                    SHAPE_OF(weights), SHAPE_OF(bins));
    bins = array_flatten(c, bins);
    weights = array_flatten(c, array_as(c, weights, array_real_type(weights)));
    if (!bins || !weights || shape_count(c, &length, 1) < 0)
        return NULL;
    return length <= FEW_BINS || bins->count <= (1 << 20) / length
               ? sum_by_masks(c, bins, weights, length)
               : sum_by_sorting(c, bins, weights, length);
}

static array *bincount(call *c, array *self, array *weights, int64_t length) {
    int64_t least, most;
    if (kind_of(self->type) > KIND_INTEGER)
        return FAIL(c, YOKE_ERROR_TYPE, "bincount takes integers, got %s",
                    yoke_type_name(self->type));
    if (self->ndim != 1 || length < 0)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "bincount takes an array of one axis and a length from 0, got the shape %s and "
                    "%" PRId64,
                    SHAPE_OF(self), length);
    if (self->type == YOKE_BOOL && !(self = array_as(c, self, YOKE_U8)))
        return NULL;
    if (array_is_within(c, self, 0, length - 1))
        return tally(c, self, weights, length);
    if (c->recording && length) /* the length cannot follow the data, so that must fit it */
        return array_check_later(c, self, 0, length - 1) ? tally(c, self, weights, length) : NULL;
    if (!array_measure(c, self, &least, &most))
        return NULL;
    if (least < 0 || most == INT64_MAX)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "bincount takes numbers from 0 that memory has a bin for, got %" PRId64,
                    least < 0 ? least : most);
    return tally(c, self, weights, most < length ? length : most + 1);
}

yoke_status yoke_array_bincount(yoke_array *handle, yoke_array *weights, int64_t least_length,
                                yoke_array **counts) {
    call c;
    array *self = call_begin(&c, handle, __func__),
          *each = weights ? call_array(&c, weights) : NULL;
    return call_return(&c, self && !c.status ? bincount(&c, self, each, least_length) : NULL,
                       counts);
}

static bool check_ordered(call *c, const array *self) {
    if (self && kind_of(self->type) == KIND_COMPLEX)
        call_fail(c, YOKE_ERROR_TYPE, "a histogram needs an order, and %s has none",
                  yoke_type_name(self->type));
    return self && !c->status;
}

static array *bin_edges(call *c, array *self, int64_t bins, const double *range) {
    number least = number_real(range ? range[0] : 0), most = number_real(range ? range[1] : 1);
    if (bins < 1 || bins == INT64_MAX)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "a histogram has at least one bin, got %" PRId64, bins);
    if (!range && self->count &&
        !(array_read_extreme(c, self, YOKE_REDUCE_MIN, &least) &&
          array_read_extreme(c, self, YOKE_REDUCE_MAX, &most)))
        return NULL;
    double low = least.real, high = most.real;
    if (!isfinite(low) || !isfinite(high) || low > high)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "a histogram's range must be finite and rise, got %g to %g%s", low, high,
                    range ? "" : " from the array; give a range");
    double margin = low == high ? 0.5 : 0;
    array *edges =
        array_linspace(c, self->cell->target, number_real(low - margin), number_real(high + margin),
                       bins + 1, true, array_real_type(self));
    return array_note_rising(c, edges);
}

yoke_status yoke_array_bin_edges(yoke_array *handle, int64_t bins, const double *range,
                                 yoke_array **edges) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    return call_return(&c, check_ordered(&c, self) ? bin_edges(&c, self, bins, range) : NULL,
                       edges);
}

static bool check_edges(call *c, array *edges) {
    bool rises = true;
    if (edges->ndim != 1 || edges->count < 2)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "a histogram needs a row of two edges or more, got the shape %s",
                    SHAPE_OF(edges));
    if (c->recording || array_is_rising(c, edges))
        return true;
    array *steps =
        array_binary(c, YOKE_OP_LESS_EQUAL, array_slice(c, edges, 0, 0, edges->count - 1),
                     array_slice(c, edges, 0, 1, edges->count - 1));
    if (array_read(c, array_reduce(c, steps, YOKE_REDUCE_ALL, 1), &rises) && !rises)
        call_fail(c, YOKE_ERROR_ARGUMENT,
                  "a histogram's edges must rise, and these do not; sort them");
    return !c->status;
}

yoke_status yoke_array_histogram(yoke_array *handle, yoke_array *given, yoke_array *weights,
                                 yoke_array **counts) {
    call c;
    array *self = call_begin(&c, handle, __func__), *edges = call_array(&c, given);
    array *each = weights ? call_array(&c, weights) : NULL;
    if (!check_ordered(&c, self) || !check_ordered(&c, edges) || !check_edges(&c, edges))
        return call_return(&c, NULL, counts);
    int64_t length = edges->count - 1;
    array *bins =
        array_with(&c, YOKE_OP_SUBTRACT, array_search(&c, edges, self, true), number_integer(1));
    array *top = array_reshape(&c, array_slice(&c, edges, 0, length, 1), NULL, 0);
    bins = array_where(&c, array_binary(&c, YOKE_OP_EQUAL, self, top),
                       array_integer(&c, self, length - 1), bins);
    return call_return(&c, tally(&c, bins, each, length), counts);
}
