/* The range of an integer array, and the check of index arrays. To learn a range takes a reduction
 * and a wait, so a cell remembers what is known of it until it is written. */
#include "arrays.h"

array *array_note_bounds(call *c, array *self, int64_t least, int64_t most) {
    if (self && !self->cell->shared) {
        self->cell->bounds_era = c->engine->era;
        self->cell->least = least;
        self->cell->most = most;
    }
    return self;
}

bool array_is_within(const call *c, const array *self, int64_t least, int64_t most) {
    const cell *of = self->cell;
    const element *facts = element_of(self->type);
    if (!self->count || (facts->least >= least && most >= 0 && facts->most <= (uint64_t)most))
        return true;
    /* A replay reads whatever the array holds by then. */
    return !c->recording && of->bounds_era == c->engine->era && of->least >= least &&
           of->most <= most;
}

/* A cell of reals has no bounds, so a current `bounds_era` there means that it is ascending. */
array *array_note_rising(call *c, array *self) {
    return array_note_bounds(c, self, 0, 0);
}

bool array_is_rising(const call *c, const array *self) {
    return kind_of(self->type) == KIND_REAL && self->cell->bounds_era == c->engine->era &&
           self->strides[0] > 0;
}

bool array_read_extreme(call *c, array *self, yoke_reduction which, number *found) {
    uint64_t bytes = 0;
    if (!self || !array_read(c, array_reduce(c, self, which, ALL_AXES(self)), &bytes))
        return false;
    *found = number_load(&bytes, self->type);
    return true;
}

bool array_measure(call *c, array *self, int64_t *least, int64_t *most) {
    number low = number_integer(0), high;
    /* As unsigned numbers the negative ones are the greatest, so one pass is usually enough. */
    if (!array_read_extreme(c, array_as(c, self, element_unsigned(self->type)), YOKE_REDUCE_MAX,
                            &high))
        return false;
    if (high.bits > element_of(self->type)->most &&
        (!array_read_extreme(c, self, YOKE_REDUCE_MIN, &low) ||
         !array_read_extreme(c, self, YOKE_REDUCE_MAX, &high)))
        return false;
    *least = (int64_t)low.bits;
    *most = !high.negative && high.bits > INT64_MAX ? INT64_MAX : (int64_t)high.bits;
    if (self->count == self->cell->count && !array_may_repeat(self))
        (void)array_note_bounds(c, self, *least, *most);
    return true;
}

bool array_check_later(call *c, array *indices, int64_t least, int64_t most) {
    engine *owner = c->engine;
    if (!owner->bad_index) {
        array *made = array_new(c, indices->cell->target, YOKE_BOOL, NULL, 0);
        if (!made)
            return false;
        owner->bad_index = array_hold(made);
    }
    array *below = array_with(c, YOKE_OP_LESS, indices, number_integer(least));
    array *above = array_with(c, YOKE_OP_GREATER, indices, number_integer(most));
    array *any = array_reduce(c, array_binary(c, YOKE_OP_LOGICAL_OR, below, above), YOKE_REDUCE_ANY,
                              ALL_AXES(indices));
    return array_assign(c, owner->bad_index,
                        array_binary(c, YOKE_OP_LOGICAL_OR, owner->bad_index, any));
}

bool call_check_replays(call *c) {
    const array *flag = c->status ? NULL : c->engine->bad_index;
    bool found = false;
    if (!flag)
        return !c->status;
    /* If a failed replay has lost the flag, it has lost its results too, and those say so. */
    yoke_status status = yoke_buffer_read(flag->cell->buffer, 0, 1, &found);
    if (found || status == YOKE_ERROR_DATA_LOST)
        status = yoke_buffer_write(flag->cell->buffer, 0, 1, &(bool){false});
    if (call_ok(c, status) && found)
        call_fail(
            c, YOKE_ERROR_INDEX,
            "an index array was out of range in a graph's replay; what was read through it is "
            "wrong, and what was to be written there was dropped");
    return !c->status;
}

/* A number that is not whole becomes 0, which is out of range. */
static array *whole_numbers(call *c, array *reals) {
    array *whole = array_binary(c, YOKE_OP_EQUAL, reals, array_unary(c, YOKE_OP_FLOOR, reals));
    return array_where(c, whole, array_as(c, reals, YOKE_I64), array_integer(c, reals, 0));
}

void call_refuse_index(call *c, int64_t index, int64_t length, size_t axis, bool from_one) {
    if (!from_one)
        call_fail(c, YOKE_ERROR_INDEX,
                  "index %" PRId64 " is out of range for axis %zu, whose length is %" PRId64, index,
                  axis, length);
    else if (index > 0)
        call_fail(c, YOKE_ERROR_INDEX, "index %" PRId64 " is out of bound %" PRId64, index, length);
    else
        call_fail(c, YOKE_ERROR_INDEX, "indices must be whole numbers from 1 to %" PRId64, length);
}

static bool check_now(call *c, array *indices, int64_t length, size_t axis, bool from_one) {
    int64_t least, most;
    number lowest;
    if (!array_measure(c, indices, &least, &most))
        return false;
    if (most > length - !from_one)
        call_refuse_index(c, most, length, axis, from_one);
    else if (from_one && array_read_extreme(c, indices, YOKE_REDUCE_MIN, &lowest) &&
             lowest.real < 1)
        call_refuse_index(c, 0, length, axis, true);
    else if (least < -length)
        call_refuse_index(c, least, length, axis, from_one);
    return !c->status;
}

array *array_checked_indices(call *c, array *indices, int64_t length, size_t axis, bool from_one) {
    if (indices && from_one && kind_of(indices->type) == KIND_REAL)
        indices = whole_numbers(c, indices);
    if (!indices)
        return NULL;
    if (kind_of(indices->type) != KIND_INTEGER)
        return FAIL(c, YOKE_ERROR_INDEX, "an index array holds integers or bools, got %s",
                    yoke_type_name(indices->type));
    int64_t least = from_one ? 1 : -length, most = length - !from_one;
    if (!array_is_within(c, indices, least, most) &&
        !(c->recording && length ? array_check_later(c, indices, least, most)
                                 : check_now(c, indices, length, axis, from_one)))
        return NULL;
    array *wide = indices->type == YOKE_U64 ? array_convert(c, indices, YOKE_I64, true)
                                            : array_as(c, indices, YOKE_I64);
    if (!from_one)
        return wide;
    return array_where(c, array_with(c, YOKE_OP_GREATER, wide, number_integer(0)),
                       array_with(c, YOKE_OP_SUBTRACT, wide, number_integer(1)),
                       array_integer(c, wide, length));
}
