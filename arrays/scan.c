/* The launches of kernels/scan.cl and chain.cl: running totals, and selection by a mask. */
#include "arrays.h"
#include "task.h"

#include <string.h>

/* A group is wasted on a row that is shorter than this. */
enum { LONG_ROW = 128 };
/* Of a work-item that scans alone on a GPU, or across rows on a CPU. */
enum { SHORT_SPAN = 128 };

/* How the rows are cut. Both passes must agree on it. */
typedef struct cutting {
    bool alone;
    int64_t span, chunks, depth;
} cutting;

static cutting cut(const plan *expression, const target *place, bool across) {
    int64_t rows = expression->rows, columns = expression->columns;
    cutting made = {.alone = place->serial || across || (rows > 1 && columns < LONG_ROW),
                    .depth = 1};
    if (place->serial) {
        made.span = across ? SHORT_SPAN : 4 * SERIAL_SPAN;
        made.depth = clamped(SERIAL_SPAN / clamped(columns, 1, made.span), 1, rows);
    } else if (made.alone) {
        made.span = SHORT_SPAN;
    } else {
        int64_t tile = (int64_t)4 * USUAL_PACK * GROUP_ITEMS;
        made.span =
            tile * clamped(divide_up(rows * columns, tile * tile), columns > 2 * tile ? 1 : 2, 16);
    }
    made.chunks = divide_up(columns, made.span);
    return made;
}

static void begin(task *work, call *c, const plan *expression, const array *values,
                  const combiner *how, const cutting *parts, bool totals) {
    task_begin(work, c, values->cell->target, kernel_scan, how->title, values->type, expression);
    work->combine = how->op;
    task_option(work, "TOTALS", totals);
    task_option(work, "SELECT", !totals && expression->result_count == 2);
    task_option(work, "ALONE", parts->alone);
    task_option(work, "COMMUTES", how->commutes);
    task_option(work, "ROUNDS", parts->alone ? 1 : plan_rounds(expression));
}

static bool run(task *work, const combiner *how, const cutting *parts) {
    const plan *expression = work->plan;
    task_number(work, how->identity, work->type);
    task_integer(work, expression->rows);
    task_integer(work, expression->columns);
    task_integer(work, parts->chunks);
    task_integer(work, parts->span);
    task_integer(work, parts->alone ? parts->depth : plan_is_packed(expression, USUAL_PACK));
    int64_t takers = divide_up(expression->rows, parts->depth) * parts->chunks;
    return task_run(work, parts->alone ? divide_up(takers, task_group_items(work)) : takers);
}

/* The running totals of the chunks, one row for each of the plan's. */
static array *scan_chunks(call *c, const plan *expression, const array *values, const combiner *how,
                          const cutting *parts) {
    task work;
    begin(&work, c, expression, values, how, parts, true);
    array *totals =
        array_new(c, work.target, values->type, (int64_t[]){expression->rows, parts->chunks}, 2);
    task_buffer(&work, totals, YOKE_WRITE);
    if (!run(&work, how, parts))
        return NULL;
    return parts->chunks > 1 ? array_scan(c, totals, 1, how, false) : totals;
}

static bool plan_rows(call *c, plan *expression, array *self, size_t axis, const array *to) {
    size_t order[YOKE_MAX_NDIM];
    if (!plan_make(c, expression, &self, 1, to))
        return false;
    for (size_t i = 0; i + 1 < self->ndim; i++)
        order[i] = i + (i >= axis);
    order[self->ndim - 1] = axis;
    plan_arrange(expression, order, self->ndim - 1);
    return true;
}

static bool scan_in_one_pass(call *c, const plan *expression, const array *to,
                             const combiner *how) {
    task work;
    int rounds = element_of(to->type)->size > 8 ? 1 : plan_rounds(expression);
    if (rounds == 4 && element_of(to->type)->size <= 4) /* long tiles wait less often */
        rounds = 8;
    int64_t tiles = divide_up(expression->columns, (int64_t)rounds * USUAL_PACK * GROUP_ITEMS);
    int64_t words =
        expression->rows * (tiles + tiles / GROUP_ITEMS) * divide_up(element_of(to->type)->size, 4);
    task_begin(&work, c, to->cell->target, kernel_chain, how->title, to->type, expression);
    work.combine = how->op;
    work.store_access = to->count == to->cell->count ? YOKE_WRITE : YOKE_READ_WRITE;
    task_option(&work, "ROUNDS", rounds);
    task_buffer(&work, array_evaluate(c, array_zeros(c, work.target, YOKE_U64, &words, 1)),
                YOKE_READ_WRITE);
    task_number(&work, how->identity, to->type);
    task_integer(&work, expression->columns);
    task_integer(&work, tiles);
    task_integer(&work, plan_is_packed(expression, USUAL_PACK));
    return task_run(&work, expression->rows * tiles);
}

static bool scan_into(call *c, const array *to, array *self, size_t axis, const combiner *how) {
    plan expression;
    task work;
    if (!to || !plan_rows(c, &expression, self, axis, to))
        return false;
    cutting parts = cut(&expression, to->cell->target, to->strides[axis] >= 8);
    if (parts.chunks > 1 && !parts.alone && to->cell->target->signals)
        return scan_in_one_pass(c, &expression, to, how);
    array *carries = NULL;
    if (parts.chunks > 1) {
        /* The first pass has no output array, which is always the last leaf. */
        const leaf *store = expression.store;
        expression.store = NULL;
        expression.leaf_count--;
        carries = scan_chunks(c, &expression, self, how, &parts);
        expression.store = store;
        expression.leaf_count++;
    }
    begin(&work, c, &expression, self, how, &parts, false);
    work.store_access = to->count == to->cell->count ? YOKE_WRITE : YOKE_READ_WRITE;
    task_input(&work, carries);
    return run(&work, how, &parts);
}

array *array_scan(call *c, array *self, size_t axis, const combiner *how, bool initial) {
    int64_t shape[YOKE_MAX_NDIM];
    if (!self)
        return NULL;
    memcpy(shape, self->shape, self->ndim * sizeof *shape);
    shape[axis] += initial;
    target *place = self->cell->target;
    array *made = initial || !self->count
                      ? array_full(c, place, how->identity, self->type, shape, self->ndim)
                      : array_new(c, place, self->type, shape, self->ndim);
    if (!self->count)
        return made;
    array *rest =
        initial ? array_slice(c, array_evaluate(c, made), axis, 1, self->shape[axis]) : made;
    return scan_into(c, rest, self, axis, how) ? made : NULL;
}

array *array_scan_as_asked(call *c, array *self, const combiner *how, const reduce_request *asked) {
    if (__builtin_popcount(asked->axes) != 1)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "%s runs along one axis; name it for the shape %s",
                    how->title, SHAPE_OF(self));
    return array_scan(c, self, (size_t)__builtin_ctz(asked->axes), how,
                      asked->flags & YOKE_INCLUDE_INITIAL);
}

array *array_running_sum(call *c, array *self, size_t axis) {
    if (!self)
        return NULL;
    combiner how = combiner_for(YOKE_REDUCE_SUM, self->type, false);
    how.title = "cumulative_sum";
    return array_scan(c, self, axis, &how, false);
}

array *array_select(call *c, array *mask, array *values) {
    plan expression;
    task work;
    if (!mask || !values)
        return NULL;
    target *place = values->cell->target;
    int64_t count = 0;
    if (!mask->count)
        return array_zeros(c, place, values->type, &count, 1);
    array *ones =
        array_as(c, array_as(c, mask, YOKE_BOOL), mask->count >> 31 ? YOKE_I64 : YOKE_I32);
    /* Both passes use this plan, so that the mask is not kept for the second. The compiler drops
     * the values from the first. */
    if (!plan_make(c, &expression, (array *[]){ones, values}, 2, NULL))
        return NULL;
    plan_arrange(&expression, NULL, 0);
    combiner how = combiner_for(YOKE_REDUCE_SUM, ones->type, false);
    how.title = "select";
    cutting parts = cut(&expression, ones->cell->target, false);
    array *carries = scan_chunks(c, &expression, ones, &how, &parts);
    if (!array_read(c, array_slice(c, carries, 1, parts.chunks - 1, 1), &count))
        return NULL;
    array *made = array_new(c, place, values->type, &count, 1);
    if (!count)
        return made;
    begin(&work, c, &expression, ones, &how, &parts, false);
    task_buffer(&work, carries, YOKE_READ);
    task_buffer(&work, made, YOKE_WRITE);
    task_integer(&work, count);
    return run(&work, &how, &parts) ? made : NULL;
}
