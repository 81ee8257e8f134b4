/* One launch of a template of kernels/. All that shapes its text is in the task's first fields, and
 * picks the kernel from a cache. Sizes and numbers are arguments. */
#ifndef ARRAYS_TASK_H
#define ARRAYS_TASK_H

#include "common/text.h"
#include "plan.h"

/* What a group has, unless the target is serial. */
enum { GROUP_SHIFT = 8, GROUP_ITEMS = 1 << GROUP_SHIFT, GROUP_LOCAL_BYTES = 32 << 10 };
/* How many elements a serial target's work-item should have, to be worth handing to a thread. */
enum { SERIAL_SPAN = 1 << 14 };
enum { MAX_OPTIONS = 8, USUAL_PACK = 4 };

/* The files of kernels/, as the build embeds them. */
extern const char kernel_chain[], kernel_complex[], kernel_count[], kernel_dialect[],
    kernel_expression[], kernel_group[], kernel_integer[], kernel_map[], kernel_matmul[],
    kernel_random[], kernel_real[], kernel_reduce[], kernel_scan[], kernel_search[],
    kernel_segments[], kernel_sort[], kernel_user[];

typedef struct option {
    const char *macro;
    int64_t value;
} option;

typedef struct task {
    call *call;
    target *target;
    const char *template;
    const char *title;        /* a constant; "" leaves the expression alone as the kernel's name */
    yoke_type type;           /* the template's T */
    const operation *combine; /* the template's combine(), or NULL */
    const plan *plan;         /* arranged, or NULL */
    bool wide;
    int pack;
    size_t option_count;
    option options[MAX_OPTIONS];

    yoke_access store_access; /* of the plan's output array */
    size_t count;
    yoke_arg args[YOKE_MAX_PARAMS];
} task;

/* `plan` may be NULL. */
void task_begin(task *self, call *c, target *place, const char *template, const char *title,
                yoke_type type, const plan *expression);
void task_option(task *self, const char *macro, int64_t value);

/* The template's own arguments, in order. The plan's follow them. */
void task_integer(task *self, int64_t value);
void task_unsigned(task *self, uint64_t value);
/* One argument, or two for a complex type. */
void task_number(task *self, number value, yoke_type type);
/* The whole buffer of an evaluated array. */
void task_buffer(task *self, const array *value, yoke_access access);
/* One of the target's own, which starts as this many 64-bit zeros. */
void task_kept_buffer(task *self, array **kept, int64_t words, yoke_access access);
/* The same as task_buffer for reading, but NULL stands for a few zeros. */
void task_input(task *self, const array *value);

/* With no groups, it only builds the kernel. */
bool task_run(task *self, int64_t groups);

static inline int64_t task_group_items(const task *self) {
    return self->target->serial ? 1 : GROUP_ITEMS;
}

/* The fewest work-items, as a shift, that have `each` of these columns apiece; a group at most. */
static inline int task_lanes_shift(int64_t columns, int64_t each) {
    int shift = 0;
    while (shift < GROUP_SHIFT && each << shift < columns)
        shift++;
    return shift;
}

/* ---- cache.c ---- */

/* Builds it the first time. */
yoke_kernel *task_kernel(const task *self);
void kernel_cache_free(struct kernel_cache *self);

/* ---- source.c ---- */

void task_write_source(const task *self, text *source);

/* ---- inputs.c ---- */

/* The parts of the source that kernels/expression.cl lists. `types` gathers, as bits, the types
 * whose functions it calls. */
void plan_write(const plan *self, text *source, uint32_t *types);
/* The arguments for its INPUT_PARAMS. */
void task_add_inputs(task *self);
/* The C of an operation on these variables. */
void operation_write(const operation *op, yoke_type from, yoke_type to, const char *const *inputs,
                     text *source, uint32_t *types);

/* ---- title.c ---- */

/* "sum(square(x - y))". */
void task_write_title(const task *self, text *title);

#endif
