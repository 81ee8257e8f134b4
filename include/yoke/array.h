/* n-dimensional arrays on a device, with arithmetic. docs/arrays.md is the guide.
 *
 *     YOKE_APPLY(YOKE_OP_SUBTRACT, &difference, x, y);
 *     YOKE_APPLY(YOKE_OP_MULTIPLY, &scaled, difference, 0.5);
 *     yoke_array_reduce(YOKE_REDUCE_SUM, scaled, NULL, &total);     // all three in one pass
 *     yoke_array_read(total, &number);
 *
 * An array is a type, a shape and strides over a buffer. Shapes are row-major: the last axis varies
 * fastest. Strides and offsets count elements. A negative axis or index counts from the end. The
 * types are YOKE_BOOL to YOKE_C128, without YOKE_F16. Broadcasting, promotion of types and special
 * values follow the Python array API standard, and NumPy where that is silent.
 *
 * Element-wise results are lazy: a chain of them becomes one kernel, which runs when its result is
 * needed. Results are always as if each call had run at once.
 *
 * Operands. Where a call takes a yoke_arg, it is an array (YOKE_ARG_NDARRAY) or a number: INT,
 * UINT or FLOAT; a bool, which is an INT with `type` YOKE_BOOL; or a complex number, which is a
 * VECTOR of two YOKE_F64. A number takes the type of the other operands, unless it is of a higher
 * kind (the kinds rise from bool to integer, real and complex). For a number with a type of its
 * own, use yoke_array_full with no axes, which costs no device work.
 *
 * Errors. YOKE_ERROR_TYPE is a type that does not suit, YOKE_ERROR_INDEX a bad index or axis,
 * YOKE_ERROR_RANGE a number that does not fit its type, and YOKE_ERROR_ARGUMENT a bad shape.
 *
 * Lifetime and threads are as for buffers (see yoke.h). Every call makes a new handle for each
 * result, and sets it to NULL if it fails. An array may be closed while its views and the results
 * made from it live on. Work goes to the default queue of the first array's device. */
#ifndef YOKE_ARRAY_H
#define YOKE_ARRAY_H

#include <yoke/yoke.h>

#ifdef __cplusplus
extern "C" {
#endif

#define YOKE_MAX_NDIM 32

/* ---- Handles ---- */

YOKE_API yoke_status yoke_array_close(yoke_array *array);
YOKE_API void yoke_array_retain(yoke_array *array);
YOKE_API yoke_status yoke_array_release(yoke_array *array);
YOKE_API yoke_status yoke_array_keep(yoke_array *array);

/* An array's properties never change, so these calls take no lock. They work for as long as the
 * handle is valid, and the shape and the strides that they return last as long. */
YOKE_API yoke_type yoke_array_type(const yoke_array *array);
YOKE_API size_t yoke_array_ndim(const yoke_array *array);
YOKE_API const int64_t *yoke_array_shape(const yoke_array *array);
YOKE_API const int64_t *yoke_array_strides(const yoke_array *array);
/* The number of elements. */
YOKE_API int64_t yoke_array_count(const yoke_array *array);
YOKE_API yoke_device *yoke_array_device(const yoke_array *array);

/* ---- Making arrays ----
 * A type of YOKE_UNKNOWN is taken from the numbers: bool, int64, or the device's widest real or
 * complex type. */

/* Takes a copy of `data`, which is in row-major order. yoke_context_device gives a `device`. */
YOKE_API yoke_status yoke_array_from(yoke_device *device, const void *data, yoke_type type,
                                     const int64_t *shape, size_t ndim, yoke_array **array);
/* Shares the buffer's memory; the buffer may be closed afterwards, unless it wraps memory. `offset`
 * is the index of the first element. NULL `strides` are row-major. A NULL `device` is the one that
 * yoke_buffer_device gives. */
YOKE_API yoke_status yoke_array_from_buffer(yoke_device *device, yoke_buffer *buffer,
                                            int64_t offset, const int64_t *shape,
                                            const int64_t *strides, size_t ndim,
                                            yoke_array **array);
/* Every element is `value`, which is a number. */
YOKE_API yoke_status yoke_array_full(yoke_device *device, const yoke_arg *value, yoke_type type,
                                     const int64_t *shape, size_t ndim, yoke_array **array);
YOKE_API yoke_status yoke_array_zeros(yoke_device *device, yoke_type type, const int64_t *shape,
                                      size_t ndim, yoke_array **array);
/* start, start + step, ...: `count` elements. For an integer type, all must fit. */
YOKE_API yoke_status yoke_array_sequence(yoke_device *device, const yoke_arg *start,
                                         const yoke_arg *step, int64_t count, yoke_type type,
                                         yoke_array **array);
/* `count` evenly spaced numbers. With `endpoint`, the last is exactly `stop`. */
YOKE_API yoke_status yoke_array_linspace(yoke_device *device, const yoke_arg *start,
                                         const yoke_arg *stop, int64_t count, int endpoint,
                                         yoke_type type, yoke_array **array);
/* Ones where column - row == `diagonal`. */
YOKE_API yoke_status yoke_array_eye(yoke_device *device, int64_t rows, int64_t columns,
                                    int64_t diagonal, yoke_type type, yoke_array **array);

/* The state of a stream of random numbers (Philox4x32-10). Set `struct_size` and `seed`, and start
 * `counter` at 0. Each call advances the counter, so give each thread a state of its own. The same
 * state gives the same bits on every device. */
typedef struct yoke_random {
    size_t struct_size;
    uint64_t seed;
    uint64_t counter;
} yoke_random;
/* Uniform in [0, 1); normal with mean 0 and variance 1. `type` is YOKE_F32 or YOKE_F64. */
YOKE_API yoke_status yoke_array_uniform(yoke_device *device, yoke_random *state, yoke_type type,
                                        const int64_t *shape, size_t ndim, yoke_array **array);
YOKE_API yoke_status yoke_array_normal(yoke_device *device, yoke_random *state, yoke_type type,
                                       const int64_t *shape, size_t ndim, yoke_array **array);
/* Uniform integers from `least` to `most`, both included. */
YOKE_API yoke_status yoke_array_integers(yoke_device *device, yoke_random *state,
                                         const yoke_arg *least, const yoke_arg *most,
                                         yoke_type type, const int64_t *shape, size_t ndim,
                                         yoke_array **array);

/* ---- Getting at the data ----
 * An array is also an argument of any kernel: pass it to YOKE_LAUNCH, or as YOKE_ARG_NDARRAY. The
 * kernel sees its elements in row-major order. A strided view is copied for the launch, and copied
 * back if it is written. A by-value parameter takes an array of one element, and waits for it. */

/* Queues whatever is still lazy in these arrays, without waiting. */
YOKE_API yoke_status yoke_array_evaluate(yoke_array *const *arrays, size_t count);
/* Waits, and copies all elements to `data` in row-major order. */
YOKE_API yoke_status yoke_array_read(yoke_array *array, void *data);
/* A new buffer over the array's own memory, from its lowest address to its highest. `offset` gets
 * the index of the array's first element in it. A NULL `offset` requires a contiguous array. */
YOKE_API yoke_status yoke_array_buffer(yoke_array *array, yoke_buffer **buffer, int64_t *offset);

/* ---- Views ----
 * A view shares memory with its array. One that repeats elements, by broadcasting, is read-only. */

enum {
    YOKE_RESHAPE_VIEW = 1 << 0 /* fail where the strides would need a copy */
};
/* One length may be -1. It gives a view if the strides allow one, and else a copy. */
YOKE_API yoke_status yoke_array_reshape(yoke_array *array, const int64_t *shape, size_t ndim,
                                        uint32_t flags, yoke_array **result);
/* Axis i of the result is `axes[i]` of the array. NULL reverses the axes. */
YOKE_API yoke_status yoke_array_permute(yoke_array *array, const int64_t *axes, size_t count,
                                        yoke_array **result);
/* Repeats the array along new axes, and along those of length 1, to give it this shape. */
YOKE_API yoke_status yoke_array_broadcast(yoke_array *array, const int64_t *shape, size_t ndim,
                                          yoke_array **result);
/* A view with any shape and strides, which starts `offset` elements past the array's first. */
YOKE_API yoke_status yoke_array_strided(yoke_array *array, int64_t offset, const int64_t *shape,
                                        const int64_t *strides, size_t ndim, yoke_array **result);

/* ---- Indexing and assignment, as in NumPy ---- */

typedef enum yoke_index_kind {
    YOKE_INDEX_AT = 1,       /* the position `start`; the result drops this axis */
    YOKE_INDEX_SLICE = 2,    /* `start`, `stop` and `step`, clipped as in Python */
    YOKE_INDEX_NEW_AXIS = 3, /* an axis of length 1 */
    YOKE_INDEX_ELLIPSIS = 4, /* the whole of each axis that no other index covers */
    YOKE_INDEX_ARRAY = 5     /* `array`: integers, or a mask of bools over as many axes as it has */
} yoke_index_kind;

/* A slice's start, stop or step that is left out. */
#define YOKE_OMITTED INT64_MIN

enum {
    /* For YOKE_INDEX_ARRAY, as in Octave: the indices count from 1, may not be negative, and may
     * be whole numbers of a real type. */
    YOKE_INDEX_FROM_ONE = 1 << 0
};

typedef struct yoke_index {
    size_t struct_size;
    yoke_index_kind kind;
    uint32_t flags;
    int64_t start;
    int64_t stop;
    int64_t step;
    yoke_array *array;
} yoke_index;

/* Gives a view or, if an index is an array, a copy. An index out of range is YOKE_ERROR_INDEX. The
 * call waits for a mask, to count it, and for an index array whose range yoke does not know, to
 * check it. A recording cannot wait, so a bad index in a replay is reported by the next
 * yoke_array_read. */
YOKE_API yoke_status yoke_array_index(yoke_array *array, const yoke_index *indices, size_t count,
                                      yoke_array **result);
/* array[indices] = value; with no indices, all of it. The value is broadcast and converted, and may
 * overlap the array. Where indices repeat, the last wins. A value of a higher kind (bool, integer,
 * real, complex) than the array is refused. */
YOKE_API yoke_status yoke_array_assign(yoke_array *array, const yoke_index *indices, size_t count,
                                       const yoke_arg *value);
/* NumPy's take_along_axis. `indices` has as many axes as the array, and broadcasts with it along
 * all but `axis`. */
YOKE_API yoke_status yoke_array_take_along(yoke_array *array, yoke_array *indices, int64_t axis,
                                           yoke_array **result);

/* ---- Element-wise operations ----
 * Each is the function of that name in the Python array API standard, or else in NumPy or C. */

typedef enum yoke_op {
    /* One operand. */
    YOKE_OP_ABS = 1,
    YOKE_OP_ACOS = 2,
    YOKE_OP_ACOSH = 3,
    YOKE_OP_ASIN = 4,
    YOKE_OP_ASINH = 5,
    YOKE_OP_ATAN = 6,
    YOKE_OP_ATANH = 7,
    YOKE_OP_BITWISE_INVERT = 8,
    YOKE_OP_CEIL = 9,
    YOKE_OP_CONJ = 10,
    YOKE_OP_COS = 11,
    YOKE_OP_COSH = 12,
    YOKE_OP_EXP = 13,
    YOKE_OP_EXPM1 = 14,
    YOKE_OP_FLOOR = 15,
    YOKE_OP_IMAG = 16,
    YOKE_OP_ISFINITE = 17,
    YOKE_OP_ISINF = 18,
    YOKE_OP_ISNAN = 19,
    YOKE_OP_LOG = 20,
    YOKE_OP_LOG10 = 21,
    YOKE_OP_LOG1P = 22,
    YOKE_OP_LOG2 = 23,
    YOKE_OP_LOGICAL_NOT = 24,
    YOKE_OP_NEGATIVE = 25,
    YOKE_OP_POSITIVE = 26,
    YOKE_OP_REAL = 27,
    YOKE_OP_RECIPROCAL = 28,
    YOKE_OP_ROUND = 29, /* halves to even */
    YOKE_OP_SIGN = 30,
    YOKE_OP_SIGNBIT = 31,
    YOKE_OP_SIN = 32,
    YOKE_OP_SINH = 33,
    YOKE_OP_SQRT = 34,
    YOKE_OP_SQUARE = 35,
    YOKE_OP_TAN = 36,
    YOKE_OP_TANH = 37,
    YOKE_OP_TRUNC = 38,
    /* Two operands. */
    YOKE_OP_ADD = 39,
    YOKE_OP_ATAN2 = 40,
    YOKE_OP_BITWISE_AND = 41,
    YOKE_OP_BITWISE_LEFT_SHIFT = 42,
    YOKE_OP_BITWISE_OR = 43,
    YOKE_OP_BITWISE_RIGHT_SHIFT = 44,
    YOKE_OP_BITWISE_XOR = 45,
    YOKE_OP_COPYSIGN = 46,
    YOKE_OP_DIVIDE = 47,
    YOKE_OP_EQUAL = 48,
    YOKE_OP_FLOOR_DIVIDE = 49, /* an integer over 0 gives 0 */
    YOKE_OP_GREATER = 50,
    YOKE_OP_GREATER_EQUAL = 51,
    YOKE_OP_HYPOT = 52,
    YOKE_OP_LESS = 53,
    YOKE_OP_LESS_EQUAL = 54,
    YOKE_OP_LOGADDEXP = 55,
    YOKE_OP_LOGICAL_AND = 56,
    YOKE_OP_LOGICAL_OR = 57,
    YOKE_OP_LOGICAL_XOR = 58,
    YOKE_OP_MAXIMUM = 59,
    YOKE_OP_MINIMUM = 60,
    YOKE_OP_MULTIPLY = 61,
    YOKE_OP_NEXTAFTER = 62,
    YOKE_OP_NOT_EQUAL = 63,
    YOKE_OP_POW = 64,
    YOKE_OP_REMAINDER = 65, /* with the divisor's sign */
    YOKE_OP_SUBTRACT = 66,
    /* Three operands. */
    YOKE_OP_CLIP = 67,  /* x, least, most; the result has the type of x */
    YOKE_OP_WHERE = 68, /* condition, if true, if false */
    /* Beyond the standard. */
    YOKE_OP_ANGLE = 69,
    YOKE_OP_CBRT = 70,
    YOKE_OP_ERF = 71,
    YOKE_OP_ERFC = 72,
    YOKE_OP_EXP2 = 73,
    YOKE_OP_GAMMA = 74,
    YOKE_OP_LGAMMA = 75,
    YOKE_OP_ROUND_AWAY = 76, /* halves away from zero */
    YOKE_OP_COMPLEX = 77,    /* from a real and an imaginary part */
    YOKE_OP_FMAX = 78,       /* FMAX and FMIN ignore a NaN */
    YOKE_OP_FMIN = 79,
    YOKE_OP_FMOD = 80 /* with the dividend's sign */
} yoke_op;

/* Its name, such as "floor_divide", and its number of operands; NULL and 0 for an unknown `op`. */
YOKE_API const char *yoke_op_name(yoke_op op);
YOKE_API size_t yoke_op_arity(yoke_op op);

enum {
    /* Integers behave as in Octave. A conversion rounds halves away from zero, saturates at the
     * type's limits, and makes NaN 0. Arithmetic with an integer array gives that array's type, as
     * if it were computed exactly and then converted. If the other operand is a real array or a
     * fraction, it is computed in float64. */
    YOKE_SATURATE = 1 << 0
};
/* Applies `op` to each element, lazily. At least one operand must be an array. */
YOKE_API yoke_status yoke_array_apply(yoke_op op, const yoke_arg *operands, size_t count,
                                      uint32_t flags, yoke_array **result);
/* array = op(array, operand), in place. The result must have the array's shape and kind. */
YOKE_API yoke_status yoke_array_update(yoke_array *array, yoke_op op, const yoke_arg *operand);
/* A contiguous copy, of this type or, with YOKE_UNKNOWN, of its own. A real number becomes an
 * integer by dropping its fraction, and stops at the type's limits. Complex to real is refused. */
YOKE_API yoke_status yoke_array_convert(yoke_array *array, yoke_type type, uint32_t flags,
                                        yoke_array **result);
/* A contiguous copy on a device of the same context; NULL is the array's own. */
YOKE_API yoke_status yoke_array_copy(yoke_array *array, yoke_device *device, yoke_array **result);
/* The type of the result of combining two arrays, or YOKE_UNKNOWN if there is none. */
YOKE_API yoke_type yoke_type_promote(yoke_type a, yoke_type b);

/* ---- Reductions and scans ---- */

typedef enum yoke_reduction {
    YOKE_REDUCE_SUM = 1,
    YOKE_REDUCE_PROD = 2,
    YOKE_REDUCE_MIN = 3,
    YOKE_REDUCE_MAX = 4,
    YOKE_REDUCE_ALL = 5,
    YOKE_REDUCE_ANY = 6,
    YOKE_REDUCE_ARGMIN = 7, /* the first minimum's int64 index, row-major over the reduced axes */
    YOKE_REDUCE_ARGMAX = 8,
    YOKE_REDUCE_COUNT_NONZERO = 9,
    YOKE_REDUCE_MEAN = 10,
    YOKE_REDUCE_VAR = 11,
    YOKE_REDUCE_STD = 12
} yoke_reduction;

enum {
    YOKE_KEEP_AXES = 1 << 1,      /* reduced axes stay, with length 1 */
    YOKE_SKIP_NAN = 1 << 2,       /* MIN, MAX, ARGMIN and ARGMAX ignore NaN, unless all are NaN */
    YOKE_INCLUDE_INITIAL = 1 << 3 /* a scan starts with the identity, and is one longer */
};

/* The calls also accept NULL for this, which means all axes and the defaults. */
typedef struct yoke_reduce_params {
    size_t struct_size;
    const int64_t *axes; /* NULL: all. A scan needs exactly one axis */
    size_t axis_count;
    yoke_type type; /* to convert to first. By default integers are summed in 64 bits */
    uint32_t flags;
    double correction; /* VAR and STD divide by the count minus this */
} yoke_reduce_params;

/* Reduces along axes. Real sums are added pairwise, in an order that depends only on the layout and
 * the device. */
YOKE_API yoke_status yoke_array_reduce(yoke_reduction reduction, yoke_array *array,
                                       const yoke_reduce_params *params, yoke_array **result);
/* The running sum, product, minimum or maximum. */
YOKE_API yoke_status yoke_array_scan(yoke_reduction reduction, yoke_array *array,
                                     const yoke_reduce_params *params, yoke_array **result);
/* The vector norm of this order, which may be 0, negative or infinite. */
YOKE_API yoke_status yoke_array_norm(yoke_array *array, double order,
                                     const yoke_reduce_params *params, yoke_array **result);

/* ---- Your own C ----
 * `code` is a C expression, or statements that end in `return`. It may use C's maths functions,
 * min, max and abs. It is compiled by the call, and a mistake is reported against its own lines. */

/* Element-wise and lazy, over named operands. A `type` of YOKE_UNKNOWN is the promoted one. */
YOKE_API yoke_status yoke_array_map(const char *code, const yoke_arg *operands, size_t count,
                                    yoke_type type, yoke_array **result);
/* `code` combines `a` and `b`, and must be associative; for a reduction, commutative too.
 * `identity` is a number that changes nothing when it is combined with another. */
YOKE_API yoke_status yoke_array_reduce_with(const char *code, const yoke_arg *identity,
                                            yoke_array *array, const yoke_reduce_params *params,
                                            yoke_array **result);
YOKE_API yoke_status yoke_array_scan_with(const char *code, const yoke_arg *identity,
                                          yoke_array *array, const yoke_reduce_params *params,
                                          yoke_array **result);

/* ---- Sorting, searching and counting ---- */

enum {
    YOKE_DESCENDING = 1 << 4,
    YOKE_SEARCH_RIGHT = 1 << 5 /* insert after equal elements, not before them */
};
/* A stable sort. NaN counts as the greatest, and -0 equals 0. Either result may be NULL. */
YOKE_API yoke_status yoke_array_sort(yoke_array *array, int64_t axis, uint32_t flags,
                                     yoke_array **sorted, yoke_array **indices);
/* NumPy's searchsorted: where each of `values` would go in `sorted`, which has one axis. */
YOKE_API yoke_status yoke_array_search(yoke_array *sorted, yoke_array *values, uint32_t flags,
                                       yoke_array **places);
/* `values` gets the distinct values in order, `firsts` the flat index of each one's first
 * occurrence, `inverse` each element's index in `values`, and `counts` how often each occurs. Any
 * of these may be NULL. Each NaN is distinct. */
YOKE_API yoke_status yoke_array_unique(yoke_array *array, yoke_array **values, yoke_array **firsts,
                                       yoke_array **inverse, yoke_array **counts);
/* The indices of the elements that are not zero, as one array for each axis. `indices` must have
 * room for yoke_array_ndim(array) handles. */
YOKE_API yoke_status yoke_array_nonzero(yoke_array *array, yoke_array **indices);
/* How often each of 0, 1, 2, ... occurs or, if `weights` is not NULL, the sum of its weights. The
 * result has at least `least_length` elements. */
YOKE_API yoke_status yoke_array_bincount(yoke_array *array, yoke_array *weights,
                                         int64_t least_length, yoke_array **counts);
/* `bins` + 1 evenly spaced edges from range[0] to range[1]. A NULL `range` is the array's own. */
YOKE_API yoke_status yoke_array_bin_edges(yoke_array *array, int64_t bins, const double *range,
                                          yoke_array **edges);
/* Counts the elements between increasing `edges`. `weights` may be NULL. A bin includes its left
 * edge, and the last bin its right edge too. */
YOKE_API yoke_status yoke_array_histogram(yoke_array *array, yoke_array *edges, yoke_array *weights,
                                          yoke_array **counts);

/* ---- Joining and rearranging ---- */

/* Joins arrays along an axis that they already have. */
YOKE_API yoke_status yoke_array_concat(yoke_array *const *arrays, size_t count, int64_t axis,
                                       yoke_array **result);
/* Repeats each element along `axis`. `repeats` is a number, or an array with one for each. */
YOKE_API yoke_status yoke_array_repeat(yoke_array *array, const yoke_arg *repeats, int64_t axis,
                                       yoke_array **result);
/* Repeats the whole array, `times[i]` times along each of the last `count` axes. */
YOKE_API yoke_status yoke_array_tile(yoke_array *array, const int64_t *times, size_t count,
                                     yoke_array **result);
/* Moves the elements `shift` places along `axis`. Those that pass the end wrap round. */
YOKE_API yoke_status yoke_array_roll(yoke_array *array, int64_t shift, int64_t axis,
                                     yoke_array **result);
/* Over the last two axes: keeps where `least` <= column - row <= `most`, and zeros the rest. */
YOKE_API yoke_status yoke_array_band(yoke_array *array, int64_t least, int64_t most,
                                     yoke_array **result);

/* ---- Products ---- */

/* The matrix product over the last two axes, broadcast over the others. An array of one axis counts
 * as a vector. */
YOKE_API yoke_status yoke_array_matmul(yoke_array *a, yoke_array *b, yoke_array **result);

#ifdef __cplusplus
}
#else

/* ---- Short forms for C, which are no part of the ABI ---- */

/* Both arguments of a shape: yoke_array_zeros(device, YOKE_F32, YOKE_SHAPE(h, w), &u). */
#define YOKE_SHAPE(...)                                                                            \
    (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)
/* A pointer to one operand: yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1.5)). */
#define YOKE_OPERAND(x) ((const yoke_arg[]){YOKE_ARG(x)})
/* Both arguments of a list of operands. */
#define YOKE_OPERANDS(...) YOKE_OPERANDS_COUNTED(YOKE_COUNT(0, __VA_ARGS__), __VA_ARGS__)
#define YOKE_OPERANDS_COUNTED(n, ...) YOKE_OPERANDS_PASTED(n, __VA_ARGS__)
#define YOKE_OPERANDS_PASTED(n, ...) (const yoke_arg[]){YOKE_ARGS_##n(0, __VA_ARGS__)}, (n)-1
/* YOKE_APPLY(YOKE_OP_ADD, &sum, x, 1.5) */
#define YOKE_APPLY(op, result, ...) yoke_array_apply(op, YOKE_OPERANDS(__VA_ARGS__), 0, result)

/* Both arguments of a list of indices: YOKE_INDICES(YOKE_AT(0), YOKE_SLICE(1, -1, 1)). */
#define YOKE_INDICES(...)                                                                          \
    (const yoke_index[]){__VA_ARGS__},                                                             \
        sizeof((const yoke_index[]){__VA_ARGS__}) / sizeof(yoke_index)
#define YOKE_AT(i) ((yoke_index){sizeof(yoke_index), YOKE_INDEX_AT, 0, i, 0, 0, NULL})
#define YOKE_SLICE(start, stop, step)                                                              \
    ((yoke_index){sizeof(yoke_index), YOKE_INDEX_SLICE, 0, start, stop, step, NULL})
#define YOKE_EVERY YOKE_SLICE(YOKE_OMITTED, YOKE_OMITTED, 1)
#define YOKE_BY(array) ((yoke_index){sizeof(yoke_index), YOKE_INDEX_ARRAY, 0, 0, 0, 0, array})

#endif
#endif
