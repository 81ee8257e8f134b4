/* The launches of kernels/map.cl. */
#include "arrays.h"
#include "task.h"

/* Rows that are shorter than this waste work-items, or a CPU's vectors. */
enum { LONG_ROW = 32 };
/* A serial target transposes in squares of this side, which its cache holds. */
enum { SQUARE = 128 };

static void arrange(plan *expression, const target *place) {
    size_t order[YOKE_MAX_NDIM];
    for (size_t i = 0; i < expression->ndim; i++)
        order[i] = i;
    plan_sort_axes(expression->store, order, expression->ndim);
    plan_arrange(expression, order, 0);
    if (place->serial || expression->shape[expression->ndim - 1] >= LONG_ROW)
        plan_keep_one_column_axis(expression);
}

/* Whether some leaf's neighbours in memory are in the next row, not the next column. */
static bool transposes(const plan *expression) {
    size_t axis = expression->row_axes;
    for (size_t i = 0; axis && i < expression->leaf_count; i++)
        if (expression->leaves[i].pace == PACE_STRIDED &&
            expression->leaves[i].strides[axis - 1] == 1)
            return true;
    return false;
}

/* As many elements as make 16 bytes of the widest type. */
static int choose_pack(const plan *expression) {
    int widest = 2;
    for (size_t i = 0; i < expression->leaf_count; i++) {
        const leaf *each = &expression->leaves[i];
        if (each->role != ROLE_COUNT && element_of(each->cell->type)->size > widest)
            widest = element_of(each->cell->type)->size;
    }
    return (int)clamped(16 / widest, 2, expression->step_count > 24 ? 4 : 8);
}

/* Adds the arguments that share the work out, and returns the number of groups. */
static int64_t add_tiling(task *work) {
    const plan *expression = work->plan;
    int64_t rows = expression->rows, columns = expression->columns;
    task_integer(work, rows);
    task_integer(work, columns);
    if (work->target->serial) {
        int64_t span = clamped(columns, 1, transposes(expression) ? SQUARE : SERIAL_SPAN);
        int64_t depth = SERIAL_SPAN / span, tiles = divide_up(columns, span);
        task_integer(work, tiles);
        task_integer(work, span);
        task_integer(work, depth);
        return tiles * divide_up(rows, depth);
    }
    work->pack = work->target->cuda ? choose_pack(expression) : USUAL_PACK;
    int shift = expression->row_axes ? task_lanes_shift(columns, work->pack) : GROUP_SHIFT;
    if (transposes(expression) && shift > 3)
        shift = 3;
    int64_t tiles = divide_up(columns, (int64_t)work->pack << shift);
    task_integer(work, tiles);
    task_integer(work, shift);
    task_integer(work, work->target->cuda && plan_is_packed(expression, work->pack));
    return tiles * divide_up(rows, GROUP_ITEMS >> shift);
}

bool array_store(call *c, const array *to, array *value, yoke_access access) {
    plan expression;
    task work;
    if (!value || !plan_make(c, &expression, &value, 1, to ? to : value))
        return false;
    target *place = (to ? to : value)->cell->target;
    arrange(&expression, place);
    task_begin(&work, c, place, kernel_map, "", value->type, &expression);
    task_option(&work, "SCATTER", 0);
    work.store_access = access;
    int64_t groups = add_tiling(&work);
    return task_run(&work, to ? groups : 0);
}

bool array_scatter(call *c, const array *to, array *offsets, array *values, bool keep_greatest) {
    plan expression;
    task work;
    if (!to || !plan_make(c, &expression, (array *[]){values, offsets}, 2, NULL))
        return false;
    arrange(&expression, to->cell->target);
    task_begin(&work, c, to->cell->target, kernel_map, "scatter", to->type, &expression);
    task_option(&work, "SCATTER", keep_greatest ? 2 : 1);
    task_buffer(&work, to, YOKE_READ_WRITE);
    return task_run(&work, add_tiling(&work));
}
