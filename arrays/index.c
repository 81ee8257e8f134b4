/* Indexing, as in NumPy. Slices give a view. Index arrays and masks become a lazy array of offsets
 * into the cell, so what is read through them fuses with whatever follows. */
#include "arrays.h"

#include <string.h>

enum { MOST_INDICES = 2 * YOKE_MAX_NDIM + 1 };
/* Up to this many indices are compared pairwise, to find those that repeat. */
enum { FEW_INDICES = 2048 };

/* What a list of indices picks: a view and, put in at one of its axes, an array of offsets. */
typedef struct selection {
    array *from;
    int64_t offset, shape[MOST_INDICES], strides[MOST_INDICES];
    size_t ndim;
    array *offsets;
    size_t offsets_axis;
    bool may_repeat;
} selection;

static array *offsets_along(call *c, array *indices, int64_t length, int64_t stride) {
    array *inputs[] = {indices, array_integer(c, indices, length),
                       array_integer(c, indices, stride)};
    return array_lazy(c, &operation_offset, YOKE_I64, inputs, 3);
}

array *array_gather(call *c, array *from, array *offsets) {
    if (!from || !offsets)
        return NULL;
    array *table = array_view(c, from->cell, 0, &from->cell->count, NULL, 1);
    return array_lazy(c, &operation_gather, from->type, (array *[]){table, offsets}, 2);
}

static void keep_axis(selection *self, int64_t length, int64_t stride) {
    self->shape[self->ndim] = length;
    self->strides[self->ndim++] = stride;
}

static void add_offsets(call *c, selection *self, array *more) {
    int64_t shape[YOKE_MAX_NDIM];
    size_t ndim = 0;
    if (more && self->offsets && shape_broadcast(shape, &ndim, self->offsets) &&
        !shape_broadcast(shape, &ndim, more))
        call_fail(c, YOKE_ERROR_INDEX, "index arrays of the shapes %s and %s do not broadcast",
                  SHAPE_OF(self->offsets), SHAPE_OF(more));
    self->may_repeat |= self->offsets != NULL;
    self->offsets = self->offsets ? array_binary(c, YOKE_OP_ADD, self->offsets, more) : more;
}

static int64_t slice_bound(int64_t given, int64_t length, bool backwards, bool is_start) {
    int64_t least = backwards ? -1 : 0, most = backwards ? length - 1 : length;
    if (given == YOKE_OMITTED)
        return is_start == backwards ? most : least;
    return clamped(given < 0 ? given + length : given, least, most);
}

static void take_slice(call *c, selection *self, const yoke_index *index, size_t axis) {
    int64_t length = self->from->shape[axis], stride = self->from->strides[axis];
    int64_t step = index->step == YOKE_OMITTED ? 1 : clamped(index->step, -length - 1, length + 1);
    if (!step) {
        call_fail(c, YOKE_ERROR_ARGUMENT, "a slice's step cannot be 0");
        return;
    }
    int64_t start = slice_bound(index->start, length, step < 0, true);
    int64_t stop = slice_bound(index->stop, length, step < 0, false);
    int64_t count = step > 0 ? divide_up(stop - start, step) : divide_up(start - stop, -step);
    self->offset += count > 0 ? start * stride : 0;
    keep_axis(self, count > 0 ? count : 0, count > 1 ? stride * step : stride);
}

static void take_one(call *c, selection *self, int64_t index, size_t axis) {
    int64_t length = self->from->shape[axis];
    if (index < -length || index >= length)
        call_refuse_index(c, index, length, axis, false);
    else
        self->offset += (index < 0 ? index + length : index) * self->from->strides[axis];
}

static bool check_mask(call *c, const array *from, const array *mask, size_t axis) {
    bool fits = axis + mask->ndim <= from->ndim;
    for (size_t i = 0; i < mask->ndim && fits; i++)
        fits = mask->shape[i] == from->shape[axis + i] || mask->shape[i] == 0;
    if (!fits)
        call_fail(c, YOKE_ERROR_INDEX, "a mask of shape %s does not fit the shape %s from axis %zu",
                  SHAPE_OF(mask), SHAPE_OF(from), axis);
    return fits;
}

static void take_array(call *c, selection *self, array *index, uint32_t flags, size_t axis) {
    const array *from = self->from;
    if (index->type != YOKE_BOOL) {
        int64_t length = from->shape[axis];
        array *checked = array_checked_indices(c, index, length, axis, flags & YOKE_INDEX_FROM_ONE);
        add_offsets(c, self, offsets_along(c, checked, length, from->strides[axis]));
        self->may_repeat = true;
    } else if (check_mask(c, from, index, axis)) {
        array *places = array_counter(c, from->cell->target, 0, index->shape, from->strides + axis,
                                      index->ndim);
        add_offsets(c, self, array_select(c, index, places));
    }
}

/* The caller's indices, with their arrays. */
typedef struct index_list {
    size_t count, named_axes;
    yoke_index items[MOST_INDICES];
    array *arrays[MOST_INDICES];
    bool has_arrays;
} index_list;

static size_t axes_named(const index_list *self, size_t i) {
    if (self->arrays[i] && self->arrays[i]->type == YOKE_BOOL)
        return self->arrays[i]->ndim;
    return self->items[i].kind != YOKE_INDEX_NEW_AXIS && self->items[i].kind != YOKE_INDEX_ELLIPSIS;
}

static bool read_indices(call *c, const array *from, const yoke_index *given, size_t count,
                         index_list *self) {
    size_t ellipses = 0, new_axes = 0;
    self->named_axes = self->has_arrays = 0;
    if (!from || (count && !call_ok(c, abi_check(given, "yoke_index"))))
        return false;
    for (self->count = 0; self->count < count && self->count < MOST_INDICES; self->count++) {
        yoke_index *item = &self->items[self->count];
        sized_read(item, sizeof *item, given, self->count);
        if (item->kind < YOKE_INDEX_AT || item->kind > YOKE_INDEX_ARRAY)
            call_fail(c, YOKE_ERROR_ARGUMENT, "%d is no yoke_index_kind", (int)item->kind);
        bool is_array = item->kind == YOKE_INDEX_ARRAY;
        self->arrays[self->count] = is_array ? call_array(c, item->array) : NULL;
        if (c->status ||
            !call_ok(c, abi_check_flags(item->flags, is_array ? YOKE_INDEX_FROM_ONE : 0)))
            return false;
        self->has_arrays |= is_array;
        self->named_axes += axes_named(self, self->count);
        ellipses += item->kind == YOKE_INDEX_ELLIPSIS;
        new_axes += item->kind == YOKE_INDEX_NEW_AXIS;
    }
    if (ellipses > 1)
        call_fail(c, YOKE_ERROR_INDEX, "an index can have one ellipsis, got %zu", ellipses);
    else if (self->named_axes > from->ndim)
        call_fail(c, YOKE_ERROR_INDEX, "too many indices: %zu axes are named, and the shape is %s",
                  self->named_axes, SHAPE_OF(from));
    else if (count > MOST_INDICES || new_axes > YOKE_MAX_NDIM)
        call_fail(c, YOKE_ERROR_INDEX, "too many indices: an array has %d axes at most",
                  YOKE_MAX_NDIM);
    return !c->status;
}

static void keep_whole_axes(selection *self, size_t axis, size_t count) {
    for (size_t i = axis; i < axis + count; i++)
        keep_axis(self, self->from->shape[i], self->from->strides[i]);
}

/* As in NumPy, the axes of the index arrays take the place of those indices if they are adjacent,
 * and otherwise come first. */
static bool resolve(call *c, array *from, const index_list *indices, selection *self) {
    size_t axis = 0, runs = 0;
    bool in_run = false;
    self->from = from;
    self->offset = from->offset;
    self->ndim = self->offsets_axis = 0;
    self->offsets = NULL;
    self->may_repeat = false;
    for (size_t i = 0; i < indices->count && !c->status; i++) {
        const yoke_index *item = &indices->items[i];
        bool picks = item->kind == YOKE_INDEX_AT || item->kind == YOKE_INDEX_ARRAY;
        if (picks && !in_run)
            self->offsets_axis = runs++ ? 0 : self->ndim;
        in_run = picks;
        if (item->kind == YOKE_INDEX_AT) {
            take_one(c, self, item->start, axis);
        } else if (item->kind == YOKE_INDEX_SLICE) {
            take_slice(c, self, item, axis);
        } else if (item->kind == YOKE_INDEX_NEW_AXIS) {
            keep_axis(self, 1, 0);
        } else if (indices->arrays[i]) {
            take_array(c, self, indices->arrays[i], item->flags, axis);
        } else {
            keep_whole_axes(self, axis, from->ndim - indices->named_axes);
            axis += from->ndim - indices->named_axes;
        }
        axis += axes_named(indices, i);
    }
    if (!c->status)
        keep_whole_axes(self, axis, from->ndim - axis);
    return !c->status;
}

static array *view_of(call *c, const selection *self) {
    return array_view(c, self->from->cell, self->offset, self->shape, self->strides, self->ndim);
}

/* For every element of the result, its offset in the cell. */
static array *all_offsets(call *c, const selection *self) {
    if (!self->offsets)
        return NULL;
    size_t ndim = self->offsets->ndim;
    array *rest = array_counter(c, self->from->cell->target, self->offset, self->shape,
                                self->strides, self->ndim);
    rest = array_insert_axes(c, rest, self->offsets_axis, ndim);
    if (!rest)
        return NULL;
    array *picked = array_insert_axes(c, self->offsets, ndim, self->ndim - self->offsets_axis);
    return array_binary(c, YOKE_OP_ADD, rest, picked);
}

static array *lone_mask(const index_list *indices) {
    return indices->count == 1 && indices->arrays[0] && indices->arrays[0]->type == YOKE_BOOL
               ? indices->arrays[0]
               : NULL;
}

static array *pick(call *c, array *from, const index_list *indices) {
    selection found;
    array *mask = lone_mask(indices);
    if (mask && shape_equals(mask, from->shape, from->ndim))
        return array_select(c, mask, from);
    if (!resolve(c, from, indices, &found))
        return NULL;
    return found.offsets ? array_gather(c, from, all_offsets(c, &found)) : view_of(c, &found);
}

yoke_status yoke_array_index(yoke_array *handle, const yoke_index *indices, size_t count,
                             yoke_array **result) {
    call c;
    index_list ours;
    array *self = call_begin(&c, handle, __func__);
    array *made = read_indices(&c, self, indices, count, &ours) ? pick(&c, self, &ours) : NULL;
    return call_return_view(&c, self, made, result);
}

array *array_take(call *c, array *from, array *indices, size_t axis) {
    if (!from || !indices)
        return NULL;
    selection found = {.from = from, .offset = from->offset, .offsets_axis = axis};
    keep_whole_axes(&found, 0, axis);
    keep_whole_axes(&found, axis + 1, from->ndim - axis - 1);
    found.offsets =
        offsets_along(c, array_as(c, indices, YOKE_I64), from->shape[axis], from->strides[axis]);
    return array_gather(c, from, all_offsets(c, &found));
}

array *array_take_along(call *c, array *from, array *indices, size_t axis) {
    int64_t shape[YOKE_MAX_NDIM];
    if (!from)
        return NULL;
    memcpy(shape, from->shape, from->ndim * sizeof *shape);
    shape[axis] = 1;
    array *starts =
        array_counter(c, from->cell->target, from->offset, shape, from->strides, from->ndim);
    array *along = offsets_along(c, indices, from->shape[axis], from->strides[axis]);
    return array_gather(c, from, array_binary(c, YOKE_OP_ADD, starts, along));
}

static array *take_along(call *c, array *from, array *indices, int64_t given) {
    size_t axis;
    if (!from || !indices || !shape_axis(c, from->ndim, given, &axis))
        return NULL;
    bool fits = indices->ndim == from->ndim;
    for (size_t i = 0; i < from->ndim && fits; i++)
        fits = i == axis || indices->shape[i] == from->shape[i] || indices->shape[i] == 1 ||
               from->shape[i] == 1;
    if (!fits)
        return FAIL(
            c, YOKE_ERROR_ARGUMENT,
            "indices of shape %s do not fit the shape %s; they may differ only along axis %zu",
            SHAPE_OF(indices), SHAPE_OF(from), axis);
    return array_take_along(
        c, from, array_checked_indices(c, indices, from->shape[axis], axis, false), axis);
}

yoke_status yoke_array_take_along(yoke_array *handle, yoke_array *indices, int64_t axis,
                                  yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    return call_return(&c, take_along(&c, self, call_array(&c, indices), axis), result);
}

/* True where no later offset is the same. */
static array *find_last_pairwise(call *c, array *offsets) {
    array *row = array_flatten(c, offsets), *column = array_insert_axes(c, row, 1, 1);
    array *same = array_binary(c, YOKE_OP_EQUAL, column, row);
    array *later =
        array_binary(c, YOKE_OP_LESS, array_indices(c, same, 0), array_indices(c, same, 1));
    array *beaten = array_reduce(c, array_binary(c, YOKE_OP_LOGICAL_AND, same, later),
                                 YOKE_REDUCE_ANY, 1U << 1);
    return array_unary(c, YOKE_OP_LOGICAL_NOT,
                       array_reshape(c, beaten, offsets->shape, offsets->ndim));
}

/* The same, by leaving at each element of the cell the number of the last offset that names it. */
static array *find_last_by_marking(call *c, const selection *self) {
    const array *offsets = self->offsets;
    cell *of = self->from->cell;
    if (offsets->count >> 32)
        return FAIL(c, YOKE_ERROR_UNSUPPORTED,
                    "an assignment takes fewer than 2^32 indices, got %" PRId64 "; assign in parts",
                    offsets->count);
    array *places = array_with(c, YOKE_OP_ADD, self->offsets, number_integer(self->offset));
    array *turns =
        array_as(c, array_counter(c, of->target, 0, offsets->shape, NULL, offsets->ndim), YOKE_U32);
    array *marks = array_evaluate(c, array_zeros(c, of->target, YOKE_U32, &of->count, 1));
    if (!array_scatter(c, marks, places, turns, true))
        return NULL;
    return array_binary(c, YOKE_OP_EQUAL, array_gather(c, marks, places), turns);
}

static bool scatter(call *c, selection *self, array *value) {
    array *to = self->from, *offsets = all_offsets(c, self);
    array *spread = offsets ? array_broadcast_value(c, value, offsets->shape, offsets->ndim) : NULL;
    if (!spread || !offsets->count)
        return !c->status;
    if (self->may_repeat && value->count > 1 && self->offsets->count > 1) {
        array *last = self->offsets->count <= FEW_INDICES ? find_last_pairwise(c, self->offsets)
                                                          : find_last_by_marking(c, self);
        self->offsets = array_where(c, last, self->offsets, array_integer(c, to, NOWHERE));
        offsets = all_offsets(c, self);
    }
    if (cells_share_memory(spread->cell, to->cell))
        spread = array_evaluate(c, array_copy(c, spread));
    return array_evaluate(c, to) && cell_before_write(c, to->cell, NULL) &&
           array_scatter(c, to, offsets, spread, false);
}

static bool put(call *c, array *to, const index_list *indices, array *value) {
    selection found;
    array *mask = lone_mask(indices);
    if (mask && value->count == 1 && value->ndim <= 1 && mask->count &&
        check_mask(c, to, mask, 0)) {
        mask = array_insert_axes(c, mask, mask->ndim, to->ndim - mask->ndim);
        return array_evaluate(c, to) && array_assign(c, to, array_where(c, mask, value, to));
    }
    if (!resolve(c, to, indices, &found))
        return false;
    if (!found.offsets)
        return array_assign(c, view_of(c, &found), value);
    return scatter(c, &found, value);
}

yoke_status yoke_array_assign(yoke_array *handle, const yoke_index *indices, size_t count,
                              const yoke_arg *given) {
    call c;
    index_list ours;
    term operand;
    array *self = call_begin(&c, handle, __func__), *value;
    if (array_check_writable(&c, self) && read_indices(&c, self, indices, count, &ours) &&
        call_term(&c, given, &operand) && (value = array_assignable(&c, self, operand)))
        (void)put(&c, self, &ours, value);
    return call_end(&c);
}
