#include "plan.h"

#include <stdlib.h>
#include <string.h>

/* OpenCL promises room for 128 parameters, and the templates have some of their own. */
enum { FEW_PARAMS = 110 };
/* Below this many elements, a launch costs more than computing a cell again. */
#define WORTH_KEEPING ((int64_t)1 << 15)
/* From this many on, a cell that is broadcast is evaluated first. */
#define WORTH_SPREADING ((int64_t)1 << 20)
/* One load and a little arithmetic are no dearer than loading the result. */
#define CHEAP_WEIGHT 7
/* Up to this, computing a cell twice is cheaper than storing it once. */
#define LIGHT_WEIGHT 24
/* Leaves a kernel room to step past the end in 32 bits. */
#define NARROW_LIMIT ((int64_t)1 << 30)

static bool is_worth_evaluating(const cell *self, int64_t places) {
    if (places >= WORTH_SPREADING && self->count <= places / 4)
        return self->op != &operation_copy;
    return self->count >= WORTH_KEEPING && self->weight > CHEAP_WEIGHT &&
           self->uses > (self->weight <= LIGHT_WEIGHT) &&
           (self->handles || self->readers.next != self->readers.previous);
}

static array *find_worth_evaluating(array *value, int64_t places, uint64_t visit) {
    cell *self = value->cell;
    if (!cell_is_computed(self) || self->visit == visit)
        return NULL;
    self->visit = visit;
    array *found = is_worth_evaluating(self, places) ? value : NULL;
    for (size_t i = 0; i < self->input_count && !found; i++)
        found = find_worth_evaluating(self->inputs[i].value, places, visit);
    return found;
}

static bool prepare(call *c, array *value) {
    int8_t axes[YOKE_MAX_NDIM];
    if (cell_is_computed(value->cell) && !array_find_cell_axes(value, axes))
        return array_evaluate(c, value) != NULL;
    for (array *found; value->count >= WORTH_KEEPING &&
                       (found = find_worth_evaluating(value, value->count, ++c->engine->visits));)
        if (!array_evaluate(c, found))
            return false;
    return true;
}

/* The functions below return a step's index, or -1 if the plan is full. `axes` has the plan's axis
 * for each axis of the value, or -1 where its index is always 0. */

static int add_step(plan *self, const step *added) {
    if (self->step_count == MAX_STEPS)
        return -1;
    self->steps[self->step_count] = *added;
    return (int)self->step_count++;
}

static leaf *draft_leaf(plan *self, const array *value, const int8_t *axes, role as) {
    leaf *next = &self->leaves[self->leaf_count];
    next->cell = value->cell;
    next->role = as;
    next->offset = value->offset;
    memset(next->strides, 0, self->ndim * sizeof *next->strides);
    for (size_t j = 0; j < value->ndim && as != ROLE_TABLE; j++)
        if (axes[j] >= 0 && value->shape[j] > 1)
            next->strides[axes[j]] = value->strides[j];
    return next;
}

static int add_leaf(plan *self, const array *value, const int8_t *axes, role as) {
    if (self->leaf_count == MAX_LEAVES - 1) /* the last is for the store */
        return -1;
    const leaf *next = draft_leaf(self, value, axes, as);
    for (size_t i = 0; i < self->step_count; i++) {
        if (self->steps[i].cell != next->cell || self->steps[i].leaf == NO_LEAF)
            continue;
        const leaf *known = &self->leaves[self->steps[i].leaf];
        if (known->role == as && known->offset == next->offset &&
            memcmp(known->strides, next->strides, self->ndim * sizeof *next->strides) == 0)
            return (int)i;
    }
    return add_step(self, &(step){.cell = value->cell, .leaf = (uint8_t)self->leaf_count++});
}

static int add_value(plan *self, const array *value, const int8_t *axes) {
    cell *of = value->cell;
    if (!of->op || of->op == &operation_counter)
        return add_leaf(self, value, axes, of->op ? ROLE_COUNT : ROLE_LOAD);
    step next = {.cell = of, .leaf = NO_LEAF};
    if (cell_is_computed(of)) {
        (void)array_find_cell_axes(value, next.axes);
        for (size_t k = 0; k < of->ndim; k++)
            if (next.axes[k] >= 0)
                next.axes[k] = axes[next.axes[k]];
    }
    for (size_t i = 0; i < self->step_count; i++)
        if (self->steps[i].cell == of && memcmp(self->steps[i].axes, next.axes, of->ndim) == 0)
            return (int)i;
    for (size_t i = 0; i < of->input_count; i++) {
        const array *operand = of->inputs[i].value;
        int found = of->op->has_table && i == 0
                        ? add_leaf(self, operand, axes, ROLE_TABLE)
                        : add_value(self, operand, next.axes + (of->ndim - operand->ndim));
        if (found < 0)
            return -1;
        next.inputs[i] = (uint8_t)found;
    }
    return add_step(self, &next);
}

static bool flatten(plan *self, array *const *results, size_t count, const array *to) {
    int8_t axes[YOKE_MAX_NDIM] = {0};
    self->ndim = results[0]->ndim;
    for (size_t i = 0; i < self->ndim; i++) {
        self->shape[i] = results[0]->shape[i];
        axes[i] = (int8_t)i;
    }
    self->leaf_count = self->step_count = 0;
    self->result_count = count;
    for (size_t i = 0; i < count; i++) {
        int found = add_value(self, results[i], axes);
        if (found < 0)
            return false;
        self->results[i] = (uint8_t)found;
    }
    self->store = to ? draft_leaf(self, to, axes, ROLE_STORE) : NULL;
    self->leaf_count += to != NULL;
    return true;
}

static size_t most_params(const plan *self) {
    size_t count = self->ndim + self->leaf_count * (2 + self->ndim);
    for (size_t i = 0; i < self->step_count; i++)
        if (self->steps[i].cell->op == &operation_number)
            count += kind_of(self->steps[i].cell->type) == KIND_COMPLEX ? 2 : 1;
    return count;
}

static array *heaviest_input(array *const *results, size_t count) {
    array *found = NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < results[i]->cell->input_count; k++) {
            array *each = results[i]->cell->inputs[k].value;
            if (cell_is_computed(each->cell) &&
                (!found || each->cell->weight > found->cell->weight))
                found = each;
        }
    }
    return found;
}

bool plan_make(call *c, plan *self, array *const *results, size_t count, const array *to) {
    for (size_t i = 0; i < count; i++)
        if (!results[i] || c->status || !prepare(c, results[i]))
            return false;
    /* Once no input is lazy, there is room for all of them. */
    while (!flatten(self, results, count, to) || most_params(self) > FEW_PARAMS) {
        array *part = heaviest_input(results, count);
        if (!part)
            break;
        if (!array_evaluate(c, part))
            return false;
    }
    for (size_t i = 0; i < self->step_count; i++)
        if (self->steps[i].cell->op == &operation_lost)
            call_fail(c, YOKE_ERROR_DATA_LOST,
                      "the array was to be computed from data that failed work had lost; compute "
                      "it again");
    return !c->status;
}

static bool continues(const plan *self, size_t outer, size_t inner) {
    for (const leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++)
        if (each->strides[outer] != each->strides[inner] * self->shape[inner])
            return false;
    return true;
}

static void measure(plan *self) {
    self->rows = self->columns = 1;
    for (size_t i = 0; i < self->ndim; i++)
        *(i < self->row_axes ? &self->rows : &self->columns) *= self->shape[i];
    self->wide = self->rows * self->columns >= NARROW_LIMIT;
    for (leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++) {
        int64_t stride = each->strides[self->ndim - 1];
        each->pace = each->role == ROLE_TABLE                          ? PACE_STILL
                     : self->ndim - self->row_axes > 1                 ? PACE_STRIDED
                     : stride == 1 || self->shape[self->ndim - 1] == 1 ? PACE_UNIT
                     : stride == 0                                     ? PACE_STILL
                                                                       : PACE_STRIDED;
        self->wide |= each->cell->count >= NARROW_LIMIT;
    }
}

void plan_arrange(plan *self, const size_t *order, size_t row_axes) {
    size_t innermost[YOKE_MAX_NDIM], count = 0, rows = 0; /* of each run of merged axes */
    int64_t shape[YOKE_MAX_NDIM], strides[YOKE_MAX_NDIM];
    for (size_t i = 0; i < self->ndim; i++) {
        size_t axis = order ? order[i] : i;
        if (self->shape[axis] == 1)
            continue;
        if (count == (i < row_axes ? 0 : rows) || !continues(self, innermost[count - 1], axis))
            shape[count++] = 1;
        shape[count - 1] *= self->shape[axis];
        innermost[count - 1] = axis;
        rows = i < row_axes ? count : rows;
    }
    bool no_columns = count == rows;
    for (leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++) {
        for (size_t i = 0; i < count; i++)
            strides[i] = each->strides[innermost[i]];
        memcpy(each->strides, strides, count * sizeof *strides);
        if (no_columns)
            each->strides[count] = 1;
    }
    memcpy(self->shape, shape, count * sizeof *shape);
    if (no_columns)
        self->shape[count++] = 1;
    self->ndim = count;
    self->row_axes = rows;
    measure(self);
}

void plan_keep_one_column_axis(plan *self) {
    self->row_axes = self->ndim - 1;
    measure(self);
}

void plan_sort_axes(const leaf *by, size_t *axes, size_t count) {
    for (size_t i = 1; by && i < count; i++) {
        size_t moved = axes[i], at = i;
        for (; at && llabs(by->strides[axes[at - 1]]) < llabs(by->strides[moved]); at--)
            axes[at] = axes[at - 1];
        axes[at] = moved;
    }
}

const leaf *plan_largest_load(const plan *self) {
    const leaf *found = NULL;
    int64_t most = 0;
    for (const leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++) {
        int64_t bytes = each->role == ROLE_LOAD ? element_of(each->cell->type)->size : 0;
        for (size_t i = 0; i < self->ndim; i++)
            bytes *= each->strides[i] ? self->shape[i] : 1;
        if (bytes > most) {
            most = bytes;
            found = each;
        }
    }
    return found;
}

bool plan_is_packed(const plan *self, int pack) {
    for (const leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++) {
        if (each->pace == PACE_STILL || each->role == ROLE_COUNT)
            continue;
        int64_t starts = each->offset;
        for (size_t i = 0; i < self->row_axes; i++)
            starts |= each->strides[i];
        if (each->pace == PACE_STRIDED || !each->cell->facts.aligned || starts & (pack - 1))
            return false;
    }
    return true;
}

int plan_rounds(const plan *self) {
    int bytes = 0;
    for (const leaf *each = self->leaves; each < self->leaves + self->leaf_count; each++)
        if (each->role == ROLE_LOAD && each->pace != PACE_STILL)
            bytes += element_of(each->cell->type)->size;
    if (self->step_count > 12 || self->ndim - self->row_axes > 1)
        return 1;
    return bytes <= 8 ? 4 : bytes <= 16 ? 2 : 1;
}
