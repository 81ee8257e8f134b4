/* A fused expression, flattened for one kernel: the memory that it touches, the steps that compute
 * it, and its axes arranged as the rows and columns of a matrix. */
#ifndef ARRAYS_PLAN_H
#define ARRAYS_PLAN_H

#include "cell.h"

enum { MAX_LEAVES = 2 * MAX_OPERANDS + 2, MAX_STEPS = 240, NO_LEAF = 255 };

typedef enum role {
    ROLE_LOAD,
    ROLE_COUNT, /* a counter: its offset is its value */
    ROLE_TABLE, /* a pointer that a step indexes */
    ROLE_STORE
} role;

/* How a leaf moves along the columns. The kernel's text depends on it. */
typedef enum pace { PACE_UNIT, PACE_STILL, PACE_STRIDED } pace;

typedef struct leaf {
    cell *cell;
    role role;
    pace pace;
    int64_t offset;
    int64_t strides[YOKE_MAX_NDIM];
} leaf;

/* A leaf's value, a number, or the operation of a lazy cell on earlier steps. */
typedef struct step {
    cell *cell;
    uint8_t leaf;
    uint8_t inputs[MAX_OPERANDS];
    int8_t axes[YOKE_MAX_NDIM]; /* for each axis of a lazy cell, the plan's; -1 for none */
} step;

typedef struct plan {
    size_t ndim;
    int64_t shape[YOKE_MAX_NDIM];
    size_t leaf_count, step_count, result_count;
    uint8_t results[2];
    const leaf *store; /* NULL if it has no output array */

    /* From plan_arrange on. The first `row_axes` axes are the rows, and the rest the columns. */
    size_t row_axes;
    int64_t rows, columns;
    bool wide; /* an index needs 64 bits */

    leaf leaves[MAX_LEAVES];
    step steps[MAX_STEPS];
} plan;

/* Flattens one or two results of one shape, which has elements. `to` is NULL, or an evaluated array
 * of that shape. It may first evaluate parts that are not worth computing again. */
bool plan_make(call *c, plan *self, array *const *results, size_t count, const array *to);
/* Takes the axes in this order, or in their own for NULL, and the first `row_axes` of them as rows.
 * Within the rows and the columns, axes that every leaf steps through evenly become one. */
void plan_arrange(plan *self, const size_t *order, size_t row_axes);
/* Makes all but the last axis rows. */
void plan_keep_one_column_axis(plan *self);

/* Sorts axes by the leaf's strides, the longest first. */
void plan_sort_axes(const leaf *by, size_t *axes, size_t count);
/* The leaf that loads the most, or NULL. */
const leaf *plan_largest_load(const plan *self);
/* Whether, in every row, each group of `pack` columns is aligned in every leaf that it spans. */
bool plan_is_packed(const plan *self, int pack);
/* How many packs a work-item should load at once: several, unless the expression is long. */
int plan_rounds(const plan *self);

#endif
