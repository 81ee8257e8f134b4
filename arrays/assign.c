/* Writing an expression into a view, in one pass wherever that gives the right result. */
#include "arrays.h"
#include "plan.h"

#include <string.h>

bool array_check_writable(call *c, const array *self) {
    if (!self)
        return false;
    if (self->cell->facts.readonly)
        call_fail(c, YOKE_ERROR_ARGUMENT, "the array is read-only; write to a copy of it");
    else if (self->readonly || array_may_repeat(self))
        call_fail(
            c, YOKE_ERROR_ARGUMENT,
            "this view of shape %s comes from broadcasting, so it is read-only; write to a copy",
            SHAPE_OF(self));
    return !c->status;
}

array *array_assignable(call *c, const array *to, term value) {
    if (value.array && kind_of(value.array->type) > kind_of(to->type))
        return FAIL(c, YOKE_ERROR_TYPE,
                    "an array of %s cannot take values of %s; convert them first",
                    yoke_type_name(to->type), yoke_type_name(value.array->type));
    return term_as(c, to->cell->target, value, to->type);
}

array *array_broadcast_value(call *c, array *value, const int64_t *shape, size_t ndim) {
    size_t extra = 0;
    while (value && extra + ndim < value->ndim && value->shape[extra] == 1)
        extra++;
    if (extra)
        value = array_view(c, value->cell, value->offset, value->shape + extra,
                           value->strides + extra, value->ndim - extra);
    return array_broadcast(c, value, shape, ndim);
}

typedef enum overlap { OVERLAP_NONE, OVERLAP_IN_PLACE, OVERLAP_CROSSED } overlap;

static void byte_extent(const plan *expression, const leaf *of, int64_t *low, int64_t *high) {
    int64_t size = element_of(of->cell->type)->size;
    *low = *high = (int64_t)of->cell->facts.first_byte + of->offset * size;
    for (size_t i = 0; i < expression->ndim; i++)
        *(of->strides[i] < 0 ? low : high) += of->strides[i] * (expression->shape[i] - 1) * size;
    *high += size;
}

/* In place means that each element is read only by the work-item that writes it. */
static overlap find_overlap(const plan *expression) {
    const leaf *store = expression->store;
    overlap found = OVERLAP_NONE;
    int64_t low, high, other_low, other_high;
    byte_extent(expression, store, &low, &high);
    for (const leaf *each = expression->leaves; each < store; each++) {
        if (!cells_share_memory(each->cell, store->cell))
            continue;
        byte_extent(expression, each, &other_low, &other_high);
        bool same = each->cell->type == store->cell->type && other_low == low &&
                    memcmp(each->strides, store->strides, expression->ndim * sizeof low) == 0;
        if (each->role == ROLE_TABLE || (!same && other_low < high && low < other_high))
            return OVERLAP_CROSSED;
        found = OVERLAP_IN_PLACE;
    }
    return found;
}

static bool is_whole_cell(const array *self) {
    return cell_is_computed(self->cell) && array_is_contiguous(self) &&
           shape_equals(self, self->cell->shape, self->cell->ndim);
}

/* Evaluates the value if it cannot be computed while `to` is written. */
static array *separate(call *c, const array *to, array *value, overlap *found) {
    plan expression;
    *found = OVERLAP_NONE;
    if (list_empty(&to->cell->readers) && !to->cell->shared && value->cell != to->cell)
        return value;
    if (!plan_make(c, &expression, &value, 1, to))
        return NULL;
    *found = find_overlap(&expression);
    if (*found != OVERLAP_CROSSED)
        return value;
    return array_evaluate(c, cell_is_computed(value->cell) ? value : array_copy(c, value));
}

bool array_assign(call *c, array *to, array *value) {
    if (!array_check_writable(c, to))
        return false;
    value = array_broadcast_value(c, value, to->shape, to->ndim);
    if (!value || !to->count || array_is_same_view(to, value) || !array_evaluate(c, to))
        return !c->status;
    overlap found;
    if (!(value = separate(c, to, value, &found)))
        return false;
    /* A value that reads `to` in place is not evaluated first. Afterwards `to` holds it. */
    cell *spared = found == OVERLAP_IN_PLACE && is_whole_cell(value) ? value->cell : NULL;
    if (!cell_before_write(c, to->cell, spared))
        return false;
    bool replaces = to->count == to->cell->count && !to->cell->shared && found != OVERLAP_IN_PLACE;
    c->engine->writing = to->cell->facts.storage_id;
    bool stored = array_store(c, to, value, replaces ? YOKE_WRITE : YOKE_READ_WRITE);
    c->engine->writing = 0;
    if (spared && spared->op && stored)
        cell_redefine(c, spared, to);
    else if (to->cell->shared)
        (void)cell_watch(c, to->cell);
    return stored;
}
