/* Arithmetic on shapes and strides. */
#include "cell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room to count bytes, and to add indices, in 64 bits. */
#define MOST_ELEMENTS ((int64_t)1 << 56)

shape_text shape_spell(const int64_t *shape, size_t ndim) {
    shape_text made;
    char *end = stpcpy(made.text, "(");
    for (size_t i = 0; i < ndim; i++)
        end += sprintf(end, "%s%" PRId64, i ? ", " : "", shape[i]);
    (void)stpcpy(end, ndim == 1 ? ",)" : ")");
    return made;
}

int64_t shape_count(call *c, const int64_t *shape, size_t ndim) {
    if (ndim > YOKE_MAX_NDIM)
        call_fail(c, YOKE_ERROR_ARGUMENT, "an array has %d axes at most, got %zu", YOKE_MAX_NDIM,
                  ndim);
    else if (ndim && !shape)
        call_fail(c, YOKE_ERROR_ARGUMENT, "%s: the shape is NULL", c->name);
    if (c->status || !shape)
        return c->status ? -1 : 1;
    int64_t count = 1;
    bool empty = false;
    for (size_t i = 0; i < ndim; i++) {
        empty |= !shape[i];
        if (shape[i] < 0 || __builtin_mul_overflow(count, shape[i] ? shape[i] : 1, &count) ||
            count > MOST_ELEMENTS) {
            call_fail(c, YOKE_ERROR_ARGUMENT, "the shape %s has %s", shape_spell(shape, ndim).text,
                      shape[i] < 0 ? "a negative length" : "more elements than memory can hold");
            return -1;
        }
    }
    return empty ? 0 : count;
}

bool shape_equals(const array *self, const int64_t *shape, size_t ndim) {
    return self->ndim == ndim && (!ndim || memcmp(self->shape, shape, ndim * sizeof *shape) == 0);
}

bool shape_broadcast(int64_t *shape, size_t *ndim, const array *with) {
    for (size_t back = 1; back <= with->ndim && back <= *ndim; back++) {
        int64_t ours = shape[*ndim - back], theirs = with->shape[with->ndim - back];
        if (ours != theirs && ours != 1 && theirs != 1)
            return false;
    }
    if (with->ndim > *ndim) {
        size_t added = with->ndim - *ndim;
        memmove(shape + added, shape, *ndim * sizeof *shape);
        memcpy(shape, with->shape, added * sizeof *shape);
        *ndim = with->ndim;
    }
    for (size_t back = 1; back <= with->ndim; back++)
        if (shape[*ndim - back] == 1)
            shape[*ndim - back] = with->shape[with->ndim - back];
    return true;
}

bool shape_axis(call *c, size_t ndim, int64_t given, size_t *axis) {
    *axis = 0;
    if (given < -(int64_t)ndim || given >= (int64_t)ndim)
        return FAIL(c, YOKE_ERROR_INDEX,
                    "axis %" PRId64 " is out of range for an array of %zu ax%ss", given, ndim,
                    ndim == 1 ? "i" : "e");
    *axis = (size_t)(given < 0 ? given + (int64_t)ndim : given);
    return !c->status;
}

bool shape_new_axis(call *c, size_t ndim, int64_t given, uint32_t *seen, size_t *axis) {
    if (shape_axis(c, ndim, given, axis) && *seen >> *axis & 1)
        call_fail(c, YOKE_ERROR_ARGUMENT, "axis %zu is named twice", *axis);
    *seen |= 1U << *axis;
    return !c->status;
}

bool array_is_same_view(const array *a, const array *b) {
    bool same = a->cell == b->cell && a->offset == b->offset && shape_equals(a, b->shape, b->ndim);
    for (size_t i = 0; same && i < a->ndim; i++)
        same = a->shape[i] <= 1 || a->strides[i] == b->strides[i];
    return same;
}

bool array_is_contiguous(const array *self) {
    int64_t expected = 1;
    for (size_t i = self->ndim; self->count && i--;) {
        if (self->shape[i] != 1 && self->strides[i] != expected)
            return false;
        expected *= self->shape[i];
    }
    return true;
}

/* No element repeats if each stride is longer than the span of all axes with shorter strides. */
bool array_may_repeat(const array *self) {
    for (size_t i = 0; i < self->ndim && self->count; i++) {
        int64_t step = llabs(self->strides[i]), reach = 0;
        for (size_t j = 0; j < self->ndim; j++)
            if (j != i && llabs(self->strides[j]) <= step)
                reach += llabs(self->strides[j]) * (self->shape[j] - 1);
        if (self->shape[i] > 1 && step <= reach)
            return true;
    }
    return false;
}

void array_extent(const array *self, int64_t *low, int64_t *high) {
    *low = *high = self->offset;
    for (size_t i = 0; i < self->ndim; i++)
        *(self->strides[i] < 0 ? low : high) += self->strides[i] * (self->shape[i] - 1);
}
