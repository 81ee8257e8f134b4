/* Other shapes and strides over the same cell. None of this touches a device. */
#include "arrays.h"

#include <string.h>

yoke_status call_return_view(call *c, const array *parent, array *made, yoke_array **result) {
    if (parent && made && made->cell == parent->cell)
        made->readonly = parent->readonly || array_may_repeat(parent);
    return call_return(c, made, result);
}

/* Strides for the new shape, if it only splits axes and joins those that follow on evenly. */
static bool find_strides(const array *self, const int64_t *shape, size_t ndim, int64_t *strides) {
    size_t old = self->ndim;
    int64_t left = 1, stride = 1; /* of the run of old axes that is being split */
    for (size_t i = ndim; i--;) {
        while (left % shape[i]) {
            do
                old--;
            while (self->shape[old] == 1);
            if (left == 1)
                stride = self->strides[old];
            else if (self->strides[old] != stride * left)
                return false;
            left *= self->shape[old];
        }
        strides[i] = stride;
        stride *= shape[i];
        left /= shape[i];
    }
    return true;
}

static array *reshape(call *c, array *self, const int64_t *shape, size_t ndim, bool may_copy) {
    int64_t strides[YOKE_MAX_NDIM];
    if (!self || shape_count(c, shape, ndim) < 0)
        return NULL;
    if (array_is_contiguous(self))
        return array_view(c, self->cell, self->offset, shape, NULL, ndim);
    if (find_strides(self, shape, ndim, strides))
        return array_view(c, self->cell, self->offset, shape, strides, ndim);
    if (!may_copy)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "this view of shape %s cannot take the shape %s without a copy", SHAPE_OF(self),
                    shape_spell(shape, ndim).text);
    const array *copy = array_copy(c, self);
    return copy ? array_view(c, copy->cell, 0, shape, NULL, ndim) : NULL;
}

array *array_reshape(call *c, array *self, const int64_t *shape, size_t ndim) {
    return reshape(c, self, shape, ndim, true);
}

array *array_flatten(call *c, array *self) {
    return self ? reshape(c, self, &self->count, 1, true) : NULL;
}

/* Works out a length of -1. */
static bool complete_shape(call *c, const array *self, const int64_t *given, size_t ndim,
                           int64_t *shape) {
    size_t open = ndim;
    for (size_t i = 0; given && i < ndim && ndim <= YOKE_MAX_NDIM; i++) {
        open = given[i] == -1 && open == ndim ? i : open;
        shape[i] = open == i ? 1 : given[i];
    }
    int64_t count = shape_count(c, given ? shape : NULL, ndim);
    if (count < 0)
        return false;
    if (open < ndim && count && self->count % count == 0)
        shape[open] = self->count / count;
    else if (open < ndim || count != self->count)
        call_fail(c, YOKE_ERROR_ARGUMENT,
                  "an array of shape %s, with %" PRId64 " elements, cannot take the shape %s",
                  SHAPE_OF(self), self->count, shape_spell(given, ndim).text);
    return !c->status;
}

yoke_status yoke_array_reshape(yoke_array *handle, const int64_t *shape, size_t ndim,
                               uint32_t flags, yoke_array **result) {
    call c;
    int64_t whole[YOKE_MAX_NDIM];
    array *self = call_begin(&c, handle, __func__), *made = NULL;
    if (self && call_ok(&c, abi_check_flags(flags, YOKE_RESHAPE_VIEW)) &&
        complete_shape(&c, self, shape, ndim, whole))
        made = reshape(&c, self, whole, ndim, !(flags & YOKE_RESHAPE_VIEW));
    return call_return_view(&c, self, made, result);
}

static array *permute(call *c, const array *self, const int64_t *axes, size_t count) {
    int64_t shape[YOKE_MAX_NDIM], strides[YOKE_MAX_NDIM];
    uint32_t seen = 0;
    if (axes && count != self->ndim)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "an array of shape %s has %zu axes to order, got %zu",
                    SHAPE_OF(self), self->ndim, count);
    for (size_t i = 0, axis; i < self->ndim; i++) {
        if (!shape_new_axis(c, self->ndim, axes ? axes[i] : -1 - (int64_t)i, &seen, &axis))
            return NULL;
        shape[i] = self->shape[axis];
        strides[i] = self->strides[axis];
    }
    return array_view(c, self->cell, self->offset, shape, strides, self->ndim);
}

yoke_status yoke_array_permute(yoke_array *handle, const int64_t *axes, size_t count,
                               yoke_array **result) {
    call c;
    const array *self = call_begin(&c, handle, __func__);
    return call_return_view(&c, self, self ? permute(&c, self, axes, count) : NULL, result);
}

array *array_move_axis(call *c, array *self, size_t from, size_t to) {
    int64_t axes[YOKE_MAX_NDIM], next = 0;
    if (!self || from == to)
        return self;
    for (size_t i = 0; i < self->ndim; i++) {
        next += next == (int64_t)from;
        axes[i] = i == to ? (int64_t)from : next++;
    }
    return permute(c, self, axes, self->ndim);
}

array *array_broadcast(call *c, array *self, const int64_t *shape, size_t ndim) {
    int64_t strides[YOKE_MAX_NDIM] = {0};
    if (!self || shape_count(c, shape, ndim) < 0)
        return NULL;
    if (shape_equals(self, shape, ndim))
        return self;
    bool fits = self->ndim <= ndim;
    for (size_t i = 0; i < self->ndim && fits; i++) {
        size_t axis = i + ndim - self->ndim;
        fits = self->shape[i] == shape[axis] || self->shape[i] == 1;
        strides[axis] = self->shape[i] == 1 ? 0 : self->strides[i];
    }
    if (!fits)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "the shape %s does not broadcast to %s", SHAPE_OF(self),
                    shape_spell(shape, ndim).text);
    return array_view(c, self->cell, self->offset, shape, strides, ndim);
}

yoke_status yoke_array_broadcast(yoke_array *handle, const int64_t *shape, size_t ndim,
                                 yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    return call_return_view(&c, self, array_broadcast(&c, self, shape, ndim), result);
}

array *array_insert_axes(call *c, array *self, size_t axis, size_t count) {
    int64_t shape[2 * YOKE_MAX_NDIM], strides[2 * YOKE_MAX_NDIM];
    if (!self || !count)
        return self;
    for (size_t i = 0, old = 0; i < self->ndim + count; i++) {
        bool added = i >= axis && i < axis + count;
        shape[i] = added ? 1 : self->shape[old];
        strides[i] = added ? 0 : self->strides[old++];
    }
    return array_view(c, self->cell, self->offset, shape, strides, self->ndim + count);
}

array *array_slice(call *c, array *self, size_t axis, int64_t start, int64_t count) {
    int64_t shape[YOKE_MAX_NDIM];
    if (!self)
        return NULL;
    memcpy(shape, self->shape, self->ndim * sizeof *shape);
    shape[axis] = count;
    return array_view(c, self->cell, self->offset + start * self->strides[axis], shape,
                      self->strides, self->ndim);
}

array *array_indices(call *c, const array *like, size_t axis) {
    if (!like)
        return NULL;
    array *along = array_counter(c, like->cell->target, 0, &like->shape[axis], NULL, 1);
    return array_insert_axes(c, along, 1, like->ndim - 1 - axis);
}

array *array_checked_view(call *c, cell *of, int64_t offset, const int64_t *shape,
                          const int64_t *strides, size_t ndim) {
    int64_t count = shape_count(c, shape, ndim), low = offset, high = offset, kept[YOKE_MAX_NDIM];
    if (count < 0)
        return NULL;
    bool outside = !strides && count && __builtin_add_overflow(offset, count - 1, &high);
    for (size_t i = 0; strides && i < ndim; i++) {
        int64_t reach, *end = strides[i] < 0 ? &low : &high;
        /* A stride that is never taken may be anything, and is kept only if it is harmless. */
        kept[i] = strides[i] >= -of->count && strides[i] <= of->count ? strides[i] : 0;
        outside |= __builtin_mul_overflow(strides[i], shape[i] - 1, &reach) ||
                   __builtin_add_overflow(*end, reach, end);
    }
    if (count && (outside || low < 0 || high >= of->count))
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "the shape %s with %s%s from element %" PRId64
                    " reaches outside its memory, which has %" PRId64 " elements",
                    shape_spell(shape, ndim).text, strides ? "the strides " : "no gaps",
                    strides ? shape_spell(strides, ndim).text : "", offset, of->count);
    return array_view(c, of, offset, shape, strides ? kept : NULL, ndim);
}

yoke_status yoke_array_strided(yoke_array *handle, int64_t offset, const int64_t *shape,
                               const int64_t *strides, size_t ndim, yoke_array **result) {
    call c;
    const array *self = call_begin(&c, handle, __func__);
    array *made = NULL;
    if (self)
        made = array_checked_view(&c, self->cell, clamped(offset, NOWHERE, -NOWHERE) + self->offset,
                                  shape, strides, ndim);
    return call_return_view(&c, self, made, result);
}
