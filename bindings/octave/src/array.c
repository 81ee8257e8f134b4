/* gpuArray: making one, reading it, and the calls that only rearrange it. */
#include "binding.h"

/* A call may be given any number of arrays, so they are kept in a list of blocks that never move.
 */
typedef struct held {
    yoke_array *array;
    struct held *below;
} held;

held *temporaries;
/* The slot of the object that this call last looked up, and its device. */
static size_t home_slot;
static yoke_device *home;

yoke_array **temporary(void) {
    held *top = calloc(1, sizeof *top);
    if (!top)
        raise_error(YOKE_ERROR_HOST_MEMORY, "out of memory for yoke's objects");
    top->below = temporaries;
    temporaries = top;
    return &top->array;
}

void temporaries_close(held *const *last_kept) {
    while (temporaries != *last_kept) {
        held *top = temporaries;
        temporaries = top->below;
        (void)yoke_array_close(top->array);
        free(top);
    }
}

yoke_array *array_find(const mxArray *value, bool *is_nonnegative) {
    home_slot = slot_of(value, ARRAY);
    yoke_array *array = slot_object(home_slot);
    home = yoke_array_device(array);
    if (is_nonnegative)
        *is_nonnegative = *slot_is_nonnegative(home_slot);
    return array;
}

void array_find_first(const call *with) {
    for (size_t i = 0; i < with->count; i++)
        if (is_handle(with->in[i], ARRAY)) {
            array_find(with->in[i], NULL);
            return;
        }
    refuse("one of the arguments must be a gpuArray");
}

static void check_rank(size_t rank) {
    if (rank > YOKE_MAX_NDIM)
        refuse("a gpuArray has at most %d dimensions, got %zu", YOKE_MAX_NDIM, rank);
}

yoke_array *array_of(const mxArray *value) {
    if (is_handle(value, ARRAY))
        return array_find(value, NULL);
    yoke_type type = type_of(value, "a gpuArray's data");
    size_t rank = mxGetNumberOfDimensions(value);
    check_rank(rank);
    int64_t shape[YOKE_MAX_NDIM];
    for (size_t i = 0; i < rank; i++)
        shape[rank - 1 - i] = mxGetDimensions(value)[i];
    yoke_array **array = temporary();
    check(yoke_array_from(home, data_of(value), type, shape, rank, array));
    return *array;
}

yoke_array *array_converted(yoke_array *array, yoke_type type) {
    if (yoke_array_type(array) == type)
        return array;
    yoke_array **converted = temporary();
    check(yoke_array_convert(array, type, YOKE_SATURATE, converted));
    return *converted;
}

static yoke_array *reshaped(yoke_array *array, const int64_t *shape, size_t rank) {
    yoke_array **result = temporary();
    check(yoke_array_reshape(array, shape, rank, 0, result));
    return *result;
}

yoke_array *array_flat(yoke_array *array) {
    return reshaped(array, YOKE_SHAPE(yoke_array_count(array)));
}

size_t shape_of(const mxArray *dims, int64_t shape[YOKE_MAX_NDIM]) {
    size_t rank = mxGetNumberOfElements(dims);
    check_rank(rank);
    for (size_t i = 0; i < rank; i++) {
        uint64_t extent = whole_at(dims, i, "a dimension");
        if (extent > INT64_MAX)
            refuse("the dimensions make more elements than can be counted");
        shape[rank - 1 - i] = (int64_t)extent;
    }
    return rank;
}

/* Octave has at least two dimensions, and none of length 1 after the second. */
static yoke_array *with_octave_rank(yoke_array *array) {
    size_t ndim = yoke_array_ndim(array), skipped = 0;
    const int64_t *shape = yoke_array_shape(array);
    if (ndim < 2)
        return reshaped(array, YOKE_SHAPE(1, yoke_array_count(array)));
    while (ndim - skipped > 2 && shape[skipped] == 1)
        skipped++;
    return skipped ? reshaped(array, shape + skipped, ndim - skipped) : array;
}

mxArray *gpu_array_new(yoke_array *array, bool is_nonnegative) {
    array = with_octave_rank(array);
    size_t rank = yoke_array_ndim(array);
    mxArray *dims = matrix_new(YOKE_F64, 2, (const mwSize[]){1, (mwSize)rank});
    for (size_t i = 0; i < rank; i++)
        ((double *)mxGetData(dims))[i] = (double)yoke_array_shape(array)[rank - 1 - i];
    /* The slot takes over a temporary, and needs a handle of its own on anything else. */
    if (!temporaries || temporaries->array != array)
        array = reshaped(array, yoke_array_shape(array), rank);
    temporaries->array = NULL;
    const mxArray *id = handle_add_under(ARRAY, array, home_slot);
    *slot_is_nonnegative(slot_with_id(mxGetScalar(id))) =
        is_nonnegative || yoke_array_type(array) == YOKE_BOOL;
    const mxArray *args[] = {mxCreateCellMatrix(0, 0), id, dims};
    return call_octave("gpuArray", COUNT_OF(args), args);
}

static void give(const call *with, yoke_array *const *result) {
    with->out[0] = gpu_array_new(*result, false);
}

/* (data, context, device). The data is a matrix or a gpuArray; the device may be left out. */
static void run_from(const call *with) {
    size_t slot = slot_of(with->in[1], CONTEXT);
    yoke_device *device = device_of(slot_object(slot), with->count > 2 ? with->in[2] : NULL);
    home_slot = slot;
    home = device;
    yoke_array *array = array_of(with->in[0]), **copy = temporary();
    check(yoke_array_copy(array, device, copy));
    give(with, copy);
}

/* (buffer, its size) */
static void run_from_buffer(const call *with) {
    int64_t shape[YOKE_MAX_NDIM];
    size_t rank = shape_of(with->in[1], shape);
    home_slot = slot_of(with->in[0], BUFFER);
    yoke_array **shared = temporary(), **copy = temporary();
    check(yoke_array_from_buffer(NULL, slot_object(home_slot), 0, shape, NULL, rank, shared));
    check(yoke_array_copy(*shared, NULL, copy));
    give(with, copy);
}

/* (a gpuArray for its device, size, an element) */
static void run_full(const call *with) {
    array_find(with->in[0], NULL);
    int64_t shape[YOKE_MAX_NDIM];
    size_t rank = shape_of(with->in[1], shape);
    const mxArray *element = with->in[2];
    if (mxIsComplex(element)) {
        element = call_octave("double", 1, &element);
        element = call_octave("complex", 1, &element);
    }
    yoke_arg value = value_arg(element, "an element");
    yoke_array **result = temporary();
    check(yoke_array_full(home, &value, type_of(with->in[2], "an element"), shape, rank, result));
    give(with, result);
}

/* (a gpuArray for its device, size, an element for its class, "rand" or "randn", seed) */
static void run_random(const call *with) {
    array_find(with->in[0], NULL);
    int64_t shape[YOKE_MAX_NDIM];
    size_t rank = shape_of(with->in[1], shape);
    yoke_type type = type_of(with->in[2], "an element");
    bool is_uniform = strcmp(text_of(with->in[3], "a name"), "rand") == 0;
    yoke_random state = {.struct_size = sizeof state, .seed = whole_of(with->in[4], "a seed")};
    yoke_array **result = temporary();
    check((is_uniform ? yoke_array_uniform : yoke_array_normal)(home, &state, type, shape, rank,
                                                                result));
    with->out[0] = gpu_array_new(*result, is_uniform);
}

static void run_read(const call *with) {
    yoke_array *array = array_find(with->in[0], NULL);
    size_t rank = yoke_array_ndim(array);
    mwSize dims[YOKE_MAX_NDIM];
    for (size_t i = 0; i < rank; i++)
        dims[i] = (mwSize)yoke_array_shape(array)[rank - 1 - i];
    with->out[0] = matrix_new(yoke_array_type(array), rank, dims);
    check(yoke_array_read(array, mxGetData(with->out[0])));
    matrix_settle(with->out[0]);
}

static void run_evaluate(const call *with) {
    yoke_array **arrays = mxCalloc(with->count, sizeof *arrays);
    for (size_t i = 0; i < with->count; i++)
        arrays[i] = array_find(with->in[i], NULL);
    check(yoke_array_evaluate(arrays, with->count));
}

static void run_device(const call *with) {
    with->out[0] = describe_device(yoke_array_device(array_find(with->in[0], NULL)));
}

/* (a gpuArray or a matrix, an element of the new type, a gpuArray for its device) */
static void run_convert(const call *with) {
    array_find_first(with);
    yoke_type type = type_of(with->in[1], "an element");
    with->out[0] = gpu_array_new(array_converted(array_of(with->in[0]), type), false);
}

static void run_reshape(const call *with) {
    bool is_nonnegative = false;
    yoke_array *array = array_find(with->in[0], &is_nonnegative);
    int64_t shape[YOKE_MAX_NDIM];
    size_t rank = shape_of(with->in[1], shape);
    with->out[0] = gpu_array_new(reshaped(array, shape, rank), is_nonnegative);
}

yoke_array *array_with_rank(yoke_array *array, size_t rank) {
    check_rank(rank);
    size_t ndim = yoke_array_ndim(array);
    if (ndim >= rank)
        return array;
    int64_t shape[YOKE_MAX_NDIM];
    for (size_t i = 0; i < rank; i++)
        shape[i] = i < rank - ndim ? 1 : yoke_array_shape(array)[i - (rank - ndim)];
    return reshaped(array, shape, rank);
}

/* (gpuArray, a permutation that counts from 1) */
static void run_permute(const call *with) {
    int64_t axes[YOKE_MAX_NDIM];
    size_t rank = shape_of(with->in[1], axes);
    for (size_t i = 0; i < rank; i++)
        axes[i] = (int64_t)rank - axes[i];
    yoke_array *array = array_with_rank(array_find(with->in[0], NULL), rank);
    yoke_array **result = temporary();
    check(yoke_array_permute(array, axes, rank, result));
    give(with, result);
}

/* (the number of dimensions, the one to join along, gpuArrays of one type...) */
static void run_concat(const call *with) {
    size_t rank = whole_of(with->in[0], "a rank"), count = with->count - 2;
    yoke_array **parts = mxCalloc(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = array_with_rank(array_find(with->in[2 + i], NULL), rank);
    yoke_array **result = temporary();
    check(yoke_array_concat(parts, count, -(int64_t)whole_of(with->in[1], "dim"), result));
    give(with, result);
}

/* (gpuArray, times along each dimension) */
static void run_tile(const call *with) {
    int64_t times[YOKE_MAX_NDIM];
    size_t count = shape_of(with->in[1], times);
    yoke_array *array = array_with_rank(array_find(with->in[0], NULL), count);
    yoke_array **result = temporary();
    check(yoke_array_tile(array, times, count, result));
    give(with, result);
}

/* (matrix, least, most): keeps the diagonals in this range, which are numbered as for tril. */
static void run_band(const call *with) {
    yoke_array *array = array_find(with->in[0], NULL), **result = temporary();
    check(yoke_array_band(array, -(int64_t)real_of(with->in[2], "a diagonal"),
                          -(int64_t)real_of(with->in[1], "a diagonal"), result));
    give(with, result);
}

/* With the axes reversed, each matrix is its own transpose, so the factors change places. */
static void run_product(const call *with) {
    yoke_array *left = array_find(with->in[0], NULL), *right = array_find(with->in[1], NULL);
    yoke_array **result = temporary();
    check(yoke_array_matmul(right, left, result));
    give(with, result);
}

const command array_commands[] = {{"array_from", 2, run_from},
                                  {"array_from_buffer", 2, run_from_buffer},
                                  {"array_full", 3, run_full},
                                  {"array_random", 5, run_random},
                                  {"array_read", 1, run_read},
                                  {"array_evaluate", 1, run_evaluate},
                                  {"array_device", 1, run_device},
                                  {"array_convert", 2, run_convert},
                                  {"array_reshape", 2, run_reshape},
                                  {"array_permute", 2, run_permute},
                                  {"array_concat", 3, run_concat},
                                  {"array_tile", 2, run_tile},
                                  {"array_band", 3, run_band},
                                  {"array_product", 2, run_product},
                                  {0}};
