/* Searching: in sorted arrays, for distinct values, and for elements that are not zero. */
#include "arrays.h"

array *array_search(call *c, array *sorted, array *values, bool right) {
    if (!sorted || !values)
        return NULL;
    if (sorted->ndim != 1)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "the array to search has one axis, got the shape %s",
                    SHAPE_OF(sorted));
    target *place = sorted->cell->target;
    yoke_type type = terms_promote(c, place, (term[]){{.array = sorted}, {.array = values}}, 2);
    if (!type || !sorted->count)
        return array_zeros(c, place, YOKE_I64, values->shape, values->ndim);
    array *inputs[] = {array_contiguous(c, array_as(c, sorted, type)),
                       array_integer(c, sorted, sorted->count), array_integer(c, sorted, right),
                       array_as(c, values, type)};
    return array_note_bounds(c, array_lazy(c, &operation_search, YOKE_I64, inputs, 4), 0,
                             sorted->count);
}

yoke_status yoke_array_search(yoke_array *sorted, yoke_array *values, uint32_t flags,
                              yoke_array **places) {
    call c;
    array *table = call_begin(&c, sorted, __func__), *wanted = call_array(&c, values);
    if (wanted && !call_ok(&c, abi_check_flags(flags, YOKE_SEARCH_RIGHT)))
        wanted = NULL;
    return call_return(&c, array_search(&c, table, wanted, flags & YOKE_SEARCH_RIGHT), places);
}

enum { VALUES, FIRSTS, INVERSE, COUNTS, UNIQUE_RESULTS };

/* Puts each of the sorted elements' numbers back where the element came from. */
static array *find_inverse(call *c, const array *like, array *is_first, array *order) {
    array *numbers =
        array_with(c, YOKE_OP_SUBTRACT, array_running_sum(c, array_as(c, is_first, YOKE_I64), 0),
                   number_integer(1));
    array *made = array_new(c, like->cell->target, YOKE_I64, like->shape, like->ndim);
    return !like->count || array_scatter(c, made, order, numbers, false) ? made : NULL;
}

static array *find_counts(call *c, array *starts, int64_t total) {
    array *next = array_with(c, YOKE_OP_ADD, array_indices(c, starts, 0), number_integer(1));
    array *is_last = array_with(c, YOKE_OP_EQUAL, next, number_integer(starts->count));
    array *ends =
        array_where(c, is_last, array_integer(c, starts, total), array_take(c, starts, next, 0));
    return array_binary(c, YOKE_OP_SUBTRACT, ends, starts);
}

static void find_unique(call *c, array *self, yoke_array **const *wanted, array **made) {
    array *order = NULL;
    array *sorted = array_sort(c, array_flatten(c, self), false,
                               wanted[FIRSTS] || wanted[INVERSE] ? &order : NULL);
    array *places = array_indices(c, sorted, 0);
    array *before =
        array_take(c, sorted, array_with(c, YOKE_OP_SUBTRACT, places, number_integer(1)), 0);
    array *is_first =
        array_binary(c, YOKE_OP_LOGICAL_OR, array_binary(c, YOKE_OP_NOT_EQUAL, sorted, before),
                     array_with(c, YOKE_OP_EQUAL, places, number_integer(0)));
    array *starts = array_select(c, is_first, places);
    if (!starts)
        return;
    made[VALUES] = wanted[VALUES] ? array_evaluate(c, array_take(c, sorted, starts, 0)) : NULL;
    made[FIRSTS] = wanted[FIRSTS] ? array_evaluate(c, array_take(c, order, starts, 0)) : NULL;
    made[COUNTS] = wanted[COUNTS] ? find_counts(c, starts, self->count) : NULL;
    if (wanted[INVERSE])
        made[INVERSE] =
            array_note_bounds(c, find_inverse(c, self, is_first, order), 0, starts->count - 1);
}

yoke_status yoke_array_unique(yoke_array *handle, yoke_array **values, yoke_array **firsts,
                              yoke_array **inverse, yoke_array **counts) {
    call c;
    yoke_array **const wanted[] = {values, firsts, inverse, counts};
    array *self = call_begin(&c, handle, __func__), *made[UNIQUE_RESULTS] = {NULL};
    if (self)
        find_unique(&c, self, wanted, made);
    return call_end_with(&c, made, wanted, UNIQUE_RESULTS);
}

yoke_status yoke_array_nonzero(yoke_array *handle, yoke_array **indices) {
    if (!indices)
        return error_null("indices");
    call c;
    array *self = call_begin(&c, handle, __func__), *made[YOKE_MAX_NDIM] = {NULL};
    yoke_array **places[YOKE_MAX_NDIM];
    size_t ndim = self ? self->ndim : 0;
    if (self && !ndim)
        call_fail(&c, YOKE_ERROR_ARGUMENT, "nonzero needs an array with an axis, got the shape ()");
    array *rest =
        ndim ? array_select(&c, self,
                            array_counter(&c, self->cell->target, 0, self->shape, NULL, ndim))
             : NULL;
    for (size_t axis = ndim; axis--;) {
        number length = number_integer(self->shape[axis]);
        made[axis] = axis ? array_with(&c, YOKE_OP_FMOD, rest, length) : rest;
        (void)array_note_bounds(&c, made[axis], 0, self->shape[axis] - 1);
        rest = axis ? array_with(&c, YOKE_OP_FLOOR_DIVIDE, rest, length) : NULL;
        places[axis] = &indices[axis];
    }
    return call_end_with(&c, made, places, ndim);
}
