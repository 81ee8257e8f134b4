/* Indexing a gpuArray and assigning to it. yoke_internal.subscripts has checked the subscripts and
 * made each one either [first, step, count], counting from 1, or a gpuArray of indices. */
#include "binding.h"

typedef struct selection {
    yoke_array *whole; /* with one axis for each subscript */
    yoke_index indices[YOKE_MAX_NDIM];
    size_t count;
} selection;

static yoke_index by_array(yoke_array *places) {
    yoke_index index = YOKE_BY(places);
    index.flags = yoke_array_type(places) == YOKE_BOOL ? 0 : YOKE_INDEX_FROM_ONE;
    return index;
}

static yoke_index by_slice(const double *range) {
    int64_t first = (int64_t)range[0] - 1, step = (int64_t)range[1], count = (int64_t)range[2];
    int64_t stop = first + step * count;
    return count ? YOKE_SLICE(first, stop < 0 ? YOKE_OMITTED : stop, step) : YOKE_SLICE(0, 0, 1);
}

/* Octave takes every combination of its subscripts. yoke pairs index arrays up instead, so with
 * more than one, each gets an axis of its own. */
static yoke_index by_own_axis(const selection *self, size_t axis, const mxArray *subscript) {
    yoke_array **places = temporary(), **spread = temporary();
    if (is_handle(subscript, ARRAY)) {
        check(yoke_array_reshape(array_find(subscript, NULL), YOKE_SHAPE(-1), 0, places));
    } else {
        const double *range = mxGetData(subscript);
        check(yoke_array_sequence(yoke_array_device(self->whole), YOKE_OPERAND((int64_t)range[0]),
                                  YOKE_OPERAND((int64_t)range[1]), (int64_t)range[2], YOKE_I64,
                                  places));
    }
    int64_t shape[YOKE_MAX_NDIM];
    for (size_t i = 0; i < self->count; i++)
        shape[i] = i == axis ? yoke_array_count(*places) : 1;
    check(yoke_array_reshape(*places, shape, self->count, 0, spread));
    return by_array(*spread);
}

/* `extents` is the size that the cell array `subscripts` sees. */
static void select_in(yoke_array *array, const mxArray *extents, const mxArray *subscripts,
                      selection *self) {
    int64_t shape[YOKE_MAX_NDIM];
    self->count = shape_of(extents, shape);
    if (!mxIsCell(subscripts) || mxGetNumberOfElements(subscripts) != self->count)
        refuse("expected one subscript for each dimension");
    yoke_array **whole = temporary();
    check(yoke_array_reshape(array, shape, self->count, 0, whole));
    self->whole = *whole;
    size_t arrays = 0;
    for (size_t i = 0; i < self->count; i++)
        arrays += is_handle(mxGetCell(subscripts, (mwIndex)i), ARRAY);
    for (size_t axis = 0; axis < self->count; axis++) {
        const mxArray *subscript = mxGetCell(subscripts, (mwIndex)(self->count - 1 - axis));
        bool is_array = is_handle(subscript, ARRAY);
        if (!is_array && (!mxIsDouble(subscript) || mxGetNumberOfElements(subscript) != 3))
            refuse("a subscript must be a gpuArray or [first, step, count]");
        self->indices[axis] = arrays > 1 ? by_own_axis(self, axis, subscript)
                              : is_array ? by_array(array_flat(array_find(subscript, NULL)))
                                         : by_slice(mxGetData(subscript));
    }
}

/* (gpuArray, extents, subscripts) */
static void run_index(const call *with) {
    bool is_nonnegative = false;
    selection part;
    select_in(array_find(with->in[0], &is_nonnegative), with->in[1], with->in[2], &part);
    yoke_array **result = temporary();
    check(yoke_array_index(part.whole, part.indices, part.count, result));
    with->out[0] = gpu_array_new(*result, is_nonnegative);
}

/* (gpuArray, extents, subscripts, a gpuArray that is 1x1 or has the selection's size) gives the
 * changed copy. */
static void run_assign(const call *with) {
    yoke_array *value = array_find(with->in[3], NULL), **copy = temporary();
    check(yoke_array_copy(array_find(with->in[0], NULL), NULL, copy));
    selection part;
    select_in(*copy, with->in[1], with->in[2], &part);
    value = part.count == 1 ? array_flat(value) : value;
    check(yoke_array_assign(part.whole, part.indices, part.count, YOKE_OPERAND(value)));
    with->out[0] = gpu_array_new(*copy, false);
}

/* The places, counting from 0, of the elements that are not zero. */
static void run_find(const call *with) {
    yoke_array *flat = array_flat(array_find(with->in[0], NULL)), **places = temporary();
    check(yoke_array_nonzero(flat, places));
    with->out[0] = gpu_array_new(*places, true);
}

const command indexing_commands[] = {{"array_index", 3, run_index},
                                     {"array_assign", 4, run_assign},
                                     {"array_find", 1, run_find},
                                     {0}};
