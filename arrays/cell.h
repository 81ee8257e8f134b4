/* Arrays and their cells.
 *
 * A cell is a run of elements. It either has them in a buffer, or is lazy: it knows an operation
 * and its input arrays, and gets a buffer when it is evaluated. An array is an unchanging
 * view of a cell. Before a cell's buffer is written, the lazy cells that read it are evaluated.
 *
 * Unless it says otherwise, a function returns an array that the call owns. */
#ifndef ARRAYS_CELL_H
#define ARRAYS_CELL_H

#include "call.h"
#include "operation.h"

typedef struct cell cell;

typedef struct input {
    list link; /* in the `readers` of the value's cell */
    cell *reader;
    array *value;
} input;

struct cell {
    size_t references; /* by arrays */
    size_t handles;    /* of the user's, on those arrays */
    target *target;
    yoke_type type;
    int64_t count;
    list readers;
    list link; /* in the engine's `lazy` or `watched` */
    uint64_t visit;

    /* What is known of an integer cell's values, while `bounds_era` is the engine's era. */
    uint64_t bounds_era;
    int64_t least, most;

    yoke_buffer *buffer; /* NULL while it is lazy */
    bool shared;         /* the user has, or had, a buffer on its storage */
    buffer_facts facts;  /* of an unshared buffer, only `aligned` is set */

    const operation *op; /* NULL unless it is lazy */
    number value;        /* for operation_number */
    int weight;          /* roughly, the size of the kernel that evaluates it */
    int uses;            /* by kernels that computed it without keeping it; it stops at 2 */
    bool recorded;       /* it was made in a recording, by the thread `recorder` */
    pthread_t recorder;
    size_t ndim;
    int64_t *shape;
    size_t input_count;
    input inputs[];
};

struct array {
    size_t references;
    cell *cell;
    yoke_type type;
    bool readonly; /* it is a view of one that repeats elements */
    int64_t offset, count;
    size_t ndim;
    int64_t *strides; /* they follow the shape */
    int64_t shape[];
};

enum { MAX_OPERANDS = 23 };

/* ---- cell.c ---- */

static inline array *array_hold(array *self) {
    self->references++;
    return self;
}

/* Takes NULL. */
void array_drop(array *self);

/* NULL `strides` are row-major. The caller has checked that it stays within the cell. */
array *array_view(call *c, cell *of, int64_t offset, const int64_t *shape, const int64_t *strides,
                  size_t ndim);
/* Takes over the buffer, also if it fails. */
array *array_over(call *c, target *place, yoke_buffer *buffer, const int64_t *shape, size_t ndim);
/* In a new buffer, for a kernel to write. */
array *array_new(call *c, target *place, yoke_type type, const int64_t *shape, size_t ndim);
/* Lazy arrays: every element is the number, or 0; element i of a counter is i. */
array *array_full(call *c, target *place, number value, yoke_type type, const int64_t *shape,
                  size_t ndim);
array *array_zeros(call *c, target *place, yoke_type type, const int64_t *shape, size_t ndim);
array *array_counter(call *c, target *place, int64_t offset, const int64_t *shape,
                     const int64_t *strides, size_t ndim);
/* The operation, on inputs that have the types that it takes. They are broadcast. */
array *array_lazy(call *c, const operation *op, yoke_type type, array *const *inputs, size_t count);

/* Makes a lazy cell into a copy of `value`, which has its type and shape. It had an input before.
 */
void cell_redefine(call *c, cell *self, array *value);
/* For a lazy cell whose inputs are lost: using it is an error from now on. */
void cell_give_up(cell *self);
/* Gives a lazy cell its buffer. */
void cell_settle(cell *self, yoke_buffer *buffer);

/* Whether it is lazy and has inputs, so that a kernel must compute it. */
static inline bool cell_is_computed(const cell *self) {
    return self->input_count > 0;
}

/* For each axis of a lazy cell, the axis of the view that runs along it, or -1 if its length is 1.
 * False unless the view shows all of the cell, with axes only added, dropped or reordered. */
bool array_find_cell_axes(const array *view, int8_t *axes);

/* ---- evaluate.c ---- */

/* Gives its cell a buffer, and returns it again. */
array *array_evaluate(call *c, array *self);
/* The same elements in row-major order, in a buffer: itself, or a copy. */
array *array_contiguous(call *c, array *self);
/* Notes that the user can now reach the cell's buffer. */
bool cell_share(call *c, cell *self);
/* Asks to hear of writes to a shared cell. False if there may be some that nobody hears of. */
bool cell_watch(call *c, cell *self);
bool cells_share_memory(const cell *a, const cell *b);
/* Evaluates the lazy cells that read this one's memory, but for `spared`, which may be NULL, and
 * what only that needs. */
bool cell_before_write(call *c, cell *self, const cell *spared);
bool storage_evaluate_readers(call *c, uint64_t storage_id, const cell *spared);
/* Evaluates the lazy cells that the user can see: all, or those of this thread's recording. */
bool cells_evaluate_all(call *c, bool recorded);

/* ---- shape.c ---- */

typedef struct shape_text {
    char text[YOKE_MAX_NDIM * 22 + 4];
} shape_text;
/* "(3, 4)". */
shape_text shape_spell(const int64_t *shape, size_t ndim);
#define SHAPE_OF(array) (shape_spell((array)->shape, (array)->ndim).text)

/* The number of elements, or -1 for a shape that no array can have. */
int64_t shape_count(call *c, const int64_t *shape, size_t ndim);
bool shape_equals(const array *self, const int64_t *shape, size_t ndim);
/* Widens `shape` so that the array broadcasts to it. If none would do, it is left as it was. */
bool shape_broadcast(int64_t *shape, size_t *ndim, const array *with);
/* Brings a negative axis into range. */
bool shape_axis(call *c, size_t ndim, int64_t given, size_t *axis);
/* The same for an axis of a list. `seen` has a bit for each earlier one, and none may come twice.
 */
bool shape_new_axis(call *c, size_t ndim, int64_t given, uint32_t *seen, size_t *axis);
/* Whether the two show the same elements in the same places. */
bool array_is_same_view(const array *a, const array *b);
bool array_is_contiguous(const array *self);
/* Whether two places of it may be one element. */
bool array_may_repeat(const array *self);
/* The lowest and the highest element of its cell that an array with elements shows. */
void array_extent(const array *self, int64_t *low, int64_t *high);

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t clamped(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

#endif
