/* The launches of kernels/sort.cl. */
#include "arrays.h"
#include "task.h"

enum { STEP_RANK, STEP_COUNT, STEP_MOVE };
enum { DIGITS = 256 };

/* A matrix of keys on its way through the passes. */
typedef struct sorting {
    array *keys, *places; /* no places before the first pass */
    bool with_places;
    yoke_type place_type; /* also of the counts */
    uint64_t flip;
    int64_t rows, columns;
    int rounds; /* keys for each work-item of a tile */
} sorting;

static void begin(task *work, call *c, const sorting *self, int stage) {
    static const char *const titles[] = {"sort (rank)", "sort (count)", "sort (move)"};
    const array *keys = self->keys;
    task_begin(work, c, keys->cell->target, kernel_sort, titles[stage], self->place_type, NULL);
    work->combine = operation_for(YOKE_OP_ADD);
    work->wide = keys->count >> 30 || self->rows >> 22;
    task_option(work, "STEP", stage);
    task_option(work, "KEY_BYTES", element_of(keys->type)->size);
    task_option(work, "REAL_KEYS", kind_of(keys->type) == KIND_REAL);
    task_option(work, "PLACES", self->with_places && stage != STEP_COUNT);
    task_option(work, "ROUNDS", stage == STEP_RANK ? 0 : self->rounds);
    task_buffer(work, keys, YOKE_READ);
    task_integer(work, keys->offset);
    task_unsigned(work, self->flip);
    task_integer(work, self->columns);
}

/* Gives the pass new arrays to write. */
static sorting add_outputs(task *work, const sorting *self) {
    sorting next = *self;
    const array *like = self->keys;
    next.keys = array_new(work->call, work->target, like->type, like->shape, like->ndim);
    task_buffer(work, next.keys, YOKE_WRITE);
    if (!self->with_places)
        return next;
    next.places = array_new(work->call, work->target, self->place_type, like->shape, like->ndim);
    task_buffer(work, next.places, YOKE_WRITE);
    task_input(work, self->places);
    return next;
}

static bool sort_by_rank(call *c, sorting *self) {
    task work;
    begin(&work, c, self, STEP_RANK);
    int64_t count = self->keys->count, span = work.target->serial ? 256 : 1;
    *self = add_outputs(&work, self);
    task_integer(&work, count);
    task_integer(&work, span);
    return task_run(&work, divide_up(count, span * task_group_items(&work)));
}

static bool sort_by_digit(call *c, sorting *self, int shift) {
    task work;
    target *place = self->keys->cell->target;
    int64_t span = place->serial ? 4 * SERIAL_SPAN : self->rounds * GROUP_ITEMS;
    int64_t chunks = divide_up(self->columns, span), parts = self->rows * chunks;
    array *counts =
        array_new(c, place, self->place_type, (int64_t[]){self->rows, DIGITS * chunks}, 2);
    begin(&work, c, self, STEP_COUNT);
    task_buffer(&work, counts, YOKE_WRITE);
    task_integer(&work, chunks);
    task_integer(&work, span);
    task_integer(&work, shift);
    const array *ends = task_run(&work, parts) ? array_running_sum(c, counts, 1) : NULL;

    begin(&work, c, self, STEP_MOVE);
    *self = add_outputs(&work, self);
    task_buffer(&work, ends, YOKE_READ);
    task_integer(&work, chunks);
    task_integer(&work, span);
    task_integer(&work, shift);
    task_integer(&work, parts);
    return task_run(&work, parts);
}

/* Each pass frees the arrays of the one before, so that their memory serves the next. */
static bool sort_by_digits(call *c, sorting *self) {
    size_t before = c->count;
    int bits = 8 * element_of(self->keys->type)->size;
    for (int shift = 0; shift < bits; shift += 8) {
        if (!sort_by_digit(c, self, shift))
            return false;
        call_keep_only(c, before, (array *[]){self->keys, self->places}, self->with_places ? 2 : 1);
    }
    return true;
}

/* The keys for each work-item of a tile: as many as local memory holds. */
static int choose_rounds(const target *place, int key_bytes, bool with_places) {
    int rounds = !place->signals ? 8 : with_places ? 16 : 24;
    return key_bytes == 8 ? rounds / 2 : rounds;
}

static bool is_short(const sorting *self, const target *place) {
    if (self->columns <= (place->serial ? 64 : 256))
        return true;
    return self->columns <= 4096 &&
           self->keys->count * self->columns <= (place->serial ? 1 << 18 : 1 << 24);
}

/* Complex numbers go by their real parts, and then by their imaginary ones. */
static array *sort_complex(call *c, array *self, bool descending, array **places) {
    array *first, *second;
    if (!array_sort(c, array_unary(c, YOKE_OP_IMAG, self), descending, &first) ||
        !array_sort(c,
                    array_take_along(c, array_unary(c, YOKE_OP_REAL, self), first, self->ndim - 1),
                    descending, &second))
        return NULL;
    array *order = array_evaluate(c, array_take_along(c, first, second, self->ndim - 1));
    if (places)
        *places = order;
    return array_take_along(c, self, order, self->ndim - 1);
}

array *array_sort(call *c, array *self, bool descending, array **places) {
    if (!self)
        return NULL;
    target *place = self->cell->target;
    int64_t columns = self->shape[self->ndim - 1];
    if (!self->count || columns == 1) {
        if (places)
            *places = array_zeros(c, place, YOKE_I64, self->shape, self->ndim);
        return array_copy(c, self);
    }
    const element *facts = element_of(self->type);
    if (facts->kind == KIND_COMPLEX)
        return sort_complex(c, self, descending, places);
    sorting state = {.keys = array_contiguous(c, self),
                     .with_places = places != NULL,
                     .place_type = columns >> 30 ? YOKE_I64 : YOKE_I32,
                     .flip =
                         (facts->least < 0 ? facts->most + 1 : 0) ^ (descending ? UINT64_MAX : 0),
                     .rows = self->count / columns,
                     .columns = columns,
                     .rounds = choose_rounds(place, facts->size, places != NULL)};
    if (!state.keys ||
        !(is_short(&state, place) ? sort_by_rank(c, &state) : sort_by_digits(c, &state)))
        return NULL;
    if (places)
        *places = array_note_bounds(c, array_as(c, state.places, YOKE_I64), 0, columns - 1);
    return c->status ? NULL : state.keys;
}

yoke_status yoke_array_sort(yoke_array *handle, int64_t given, uint32_t flags, yoke_array **sorted,
                            yoke_array **indices) {
    call c;
    size_t axis;
    array *self = call_begin(&c, handle, __func__), *made[2] = {NULL};
    if (self && call_ok(&c, abi_check_flags(flags, YOKE_DESCENDING)) &&
        shape_axis(&c, self->ndim, given, &axis)) {
        size_t last = self->ndim - 1;
        made[0] = array_sort(&c, array_move_axis(&c, self, axis, last), flags & YOKE_DESCENDING,
                             indices ? &made[1] : NULL);
        for (size_t i = 0; i < 2 && axis != last; i++)
            made[i] = array_copy(&c, array_move_axis(&c, made[i], last, axis));
    }
    return call_end_with(&c, made, (yoke_array * *[]){sorted, indices}, 2);
}
