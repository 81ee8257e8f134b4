/* The launches of kernels/reduce.cl. One launch reduces chunks, and the next reduces their totals,
 * so the order of a sum depends on nothing but the layout and the device. */
#include "arrays.h"
#include "task.h"

#include <stdlib.h>

/* Up to this many groups finish a whole array's reduction in one launch, where groups can signal.
 */
enum { MOST_CHUNKS = 4096 };
/* The most rows that one work-item adds up, and the most columns that it takes in a GPU's group. */
enum { MOST_DEPTH = 128, MOST_COLUMNS = 256 };
/* As many groups as a compute unit runs at once. More would only add totals to merge. */
enum { GROUPS_PER_UNIT = 8 };

/* A value, and perhaps its place. */
typedef struct pair {
    array *items[2];
    size_t count;
} pair;

static void begin(task *work, call *c, const plan *expression, const pair *from,
                  const combiner *how, bool down) {
    const array *values = from->items[0];
    task_begin(work, c, values->cell->target, kernel_reduce, how->title, values->type, expression);
    work->combine = how->op;
    task_option(work, "PLACES", from->count == 2);
    task_option(work, "DOWN", down);
    task_option(work, "ROUNDS", work->target->serial ? 1 : plan_rounds(expression));
}

/* The totals have the shape (results before, chunks, results after). */
static pair add_totals(task *work, const pair *from, const combiner *how, const int64_t *shape) {
    pair made = {.count = from->count};
    for (size_t i = 0; i < from->count; i++) {
        made.items[i] = array_new(work->call, work->target, i ? YOKE_I64 : work->type, shape, 3);
        task_buffer(work, made.items[i], YOKE_WRITE);
    }
    task_number(work, how->identity, work->type);
    return made;
}

static pair reduce_along(call *c, const plan *expression, const pair *from, const combiner *how,
                         int64_t results) {
    task work;
    begin(&work, c, expression, from, how, false);
    int64_t rows = expression->rows, columns = expression->columns, span = SERIAL_SPAN;
    int64_t round = (int64_t)plan_rounds(expression) * USUAL_PACK, tile = round * GROUP_ITEMS;
    if (!work.target->serial) {
        int64_t share = rows * columns / (GROUPS_PER_UNIT * work.target->units);
        span = divide_up(clamped(share, SERIAL_SPAN, (int64_t)MOST_COLUMNS * GROUP_ITEMS), tile) *
               tile;
    }
    int64_t chunks = divide_up(columns, span);
    bool finishes = work.target->signals && rows == 1 && chunks <= MOST_CHUNKS;
    task_option(&work, "MOST_CHUNKS", finishes ? MOST_CHUNKS : 0);
    if (finishes)
        task_kept_buffer(&work, &work.target->totals, 2 + 2 * MOST_CHUNKS, YOKE_READ_WRITE);
    int64_t totals = finishes ? 1 : rows / results * chunks;
    pair made = add_totals(&work, from, how, (int64_t[]){results, totals, 1});
    task_integer(&work, rows);
    task_integer(&work, columns);
    task_integer(&work, chunks);
    task_integer(&work, span);
    int64_t depth = clamped(SERIAL_SPAN / columns, 1, rows);
    if (work.target->serial) {
        task_integer(&work, depth);
    } else {
        /* With rows enough to fill the device, a work-item can take more of one. */
        bool plenty = rows * columns >= work.target->units * SERIAL_SPAN * 4;
        int shift = task_lanes_shift(columns, plenty && columns > 64 ? 64 : 8);
        task_integer(&work, shift);
        task_integer(&work, plan_is_packed(expression, USUAL_PACK));
        depth = GROUP_ITEMS >> shift;
    }
    (void)task_run(&work, divide_up(rows, depth) * chunks);
    return made;
}

static pair reduce_down(call *c, const plan *expression, const pair *from, const combiner *how,
                        int64_t results) {
    task work;
    begin(&work, c, expression, from, how, true);
    int64_t columns = expression->columns, matrices = results / columns;
    int64_t depth = expression->rows / matrices, span = MOST_DEPTH;
    int64_t strips = matrices * divide_up(columns, work.target->serial ? 512 : USUAL_PACK);
    while (!work.target->serial && depth > 32 && span > 16 &&
           strips * divide_up(depth, span) < work.target->units * 8 * GROUP_ITEMS)
        span /= 2;
    span = depth <= 32 ? depth : span;
    int64_t chunks = divide_up(depth, span);
    pair made = add_totals(&work, from, how, (int64_t[]){matrices, chunks, columns});
    const int64_t sizes[] = {matrices, depth, columns, chunks, span};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        task_integer(&work, sizes[i]);
    task_integer(&work, plan_is_packed(expression, USUAL_PACK));
    (void)task_run(&work, divide_up(strips * chunks, task_group_items(&work)));
    return made;
}

/* If memory runs along kept axes, the first of those that should be the columns; else ndim. */
static size_t find_columns(const plan *expression, const leaf *largest, uint32_t axes) {
    size_t ndim = expression->ndim, fastest = ndim;
    for (size_t i = 0; largest && i < ndim; i++)
        if (largest->strides[i] &&
            (fastest == ndim || llabs(largest->strides[i]) < llabs(largest->strides[fastest])))
            fastest = i;
    if (fastest == ndim || axes >> fastest & 1)
        return ndim;
    while (fastest && !(axes >> (fastest - 1) & 1))
        fastest--;
    int64_t columns = 1;
    for (size_t i = fastest; i < ndim; i++)
        columns *= axes >> i & 1 ? 1 : expression->shape[i];
    return columns > 1 ? fastest : ndim;
}

static size_t append_axes(size_t *order, size_t count, uint32_t axes, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        if (axes >> i & 1)
            order[count++] = i;
    return count;
}

static pair reduce_chunks(call *c, const pair *from, uint32_t axes, const combiner *how,
                          int64_t results) {
    plan expression;
    if (!plan_make(c, &expression, from->items, from->count, NULL))
        return (pair){0};
    const leaf *largest = plan_largest_load(&expression);
    size_t order[YOKE_MAX_NDIM], ndim = expression.ndim;
    size_t split = find_columns(&expression, largest, axes);
    size_t kept = append_axes(order, 0, ~axes, 0, split);
    size_t rows = append_axes(order, kept, axes, 0, ndim);
    plan_sort_axes(largest, order + kept, rows - kept);
    (void)append_axes(order, rows, ~axes, split, ndim);
    plan_arrange(&expression, order, split < ndim ? rows : kept);
    if (split < ndim)
        return reduce_down(c, &expression, from, how, results);
    if (expression.shape[expression.ndim - 1] >= 64)
        plan_keep_one_column_axis(&expression);
    return reduce_along(c, &expression, from, how, results);
}

/* Each element's place among those that it is reduced with. */
static array *number_places(call *c, const array *self, uint32_t axes) {
    int64_t strides[YOKE_MAX_NDIM], stride = 1;
    for (size_t i = self->ndim; i--;) {
        strides[i] = axes >> i & 1 ? stride : 0;
        stride *= axes >> i & 1 ? self->shape[i] : 1;
    }
    return array_counter(c, self->cell->target, 0, self->shape, strides, self->ndim);
}

array *array_fold(call *c, array *self, uint32_t axes, const combiner *how, bool places) {
    if (!self)
        return NULL;
    int64_t shape[YOKE_MAX_NDIM], results = 1;
    for (size_t i = 0; i < self->ndim; i++)
        results *= shape[i] = axes >> i & 1 ? 1 : self->shape[i];
    if (!self->count || (places && results == self->count))
        return array_full(c, self->cell->target, places ? number_integer(0) : how->identity,
                          places ? YOKE_I64 : self->type, shape, self->ndim);
    pair totals = {{self, places ? number_places(c, self, axes) : NULL}, places ? 2 : 1};
    do {
        if (places && self->count < INT32_MAX) /* they take half the registers */
            totals.items[1] = array_as(c, totals.items[1], YOKE_I32);
        totals = reduce_chunks(c, &totals, axes, how, results);
        axes = 1U << 1;
    } while (!c->status && totals.items[0] && totals.items[0]->count > results);
    array *made = c->status ? NULL : array_reshape(c, totals.items[places], shape, self->ndim);
    return places ? array_note_bounds(c, made, 0, self->count / results - 1) : made;
}
