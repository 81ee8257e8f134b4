/* The functions of yoke/array.h, one for one. yoke/_yoke.pyi lists their arguments.
 *
 * A function that makes an array from nothing takes its Device first. Every other result belongs to
 * the Device of the first argument. */
#include "array.h"

/* A shape, strides or axes. `values` is NULL for None. */
typedef struct numbers {
    const int64_t *values;
    size_t count;
    int64_t room[YOKE_MAX_NDIM];
} numbers;

/* Takes None, an integer or a sequence of them. */
static int as_numbers(PyObject *object, numbers *result) {
    result->values = object == Py_None ? NULL : result->room;
    result->count = 0;
    if (object == Py_None)
        return true;
    bool several = PyTuple_Check(object) || PyList_Check(object);
    PyObject *tuple = several ? PySequence_Tuple(object) : PyTuple_Pack(1, object);
    if (tuple && PyTuple_GET_SIZE(tuple) > YOKE_MAX_NDIM)
        PyErr_Format(PyExc_ValueError, "an Array has at most %d axes, got %zd", YOKE_MAX_NDIM,
                     PyTuple_GET_SIZE(tuple));
    for (Py_ssize_t i = 0; tuple && !PyErr_Occurred() && i < PyTuple_GET_SIZE(tuple); i++)
        result->room[result->count++] =
            PyNumber_AsSsize_t(PyTuple_GET_ITEM(tuple, i), PyExc_ValueError);
    Py_XDECREF(tuple);
    return !PyErr_Occurred();
}

static int as_array(PyObject *object, yoke_array **result) {
    *result = handle_pointer(object, HANDLE_array);
    return *result != NULL;
}

static int as_optional(PyObject *object, yoke_array **result) {
    *result = NULL;
    return object == Py_None || as_array(object, result);
}

typedef struct reduce_params {
    yoke_reduce_params params;
    numbers axes;
} reduce_params;

/* (axes, type, flags, correction) */
static int as_params(PyObject *tuple, reduce_params *result) {
    yoke_reduce_params *params = &result->params;
    params->struct_size = sizeof *params;
    if (!PyArg_ParseTuple(tuple, "O&IId", as_numbers, &result->axes, &params->type, &params->flags,
                          &params->correction))
        return false;
    params->axes = result->axes.values;
    params->axis_count = result->axes.count;
    return true;
}

/* Each of these parses `args`, makes a call that sets `made`, and returns that array. */
#define RETURN_AS(wrap, origin, call, ...)                                                         \
    yoke_array *made = NULL;                                                                       \
    if (!PyArg_ParseTuple(args, __VA_ARGS__))                                                      \
        return NULL;                                                                               \
    bool ok = ARRAY_CALL(call);                                                                    \
    return wrap(ok, made, origin)
#define RETURN_NEW(...) RETURN_AS(array_result, ARGUMENT(0), __VA_ARGS__)
#define RETURN_RESULT(...) RETURN_AS(array_result, array_device(ARGUMENT(0)), __VA_ARGS__)
#define RETURN_VIEW(...) RETURN_AS(array_view, ARGUMENT(0), __VA_ARGS__)
#define LISTED(numbers) (numbers).values, (numbers).count

static PyObject *results_of(bool ok, yoke_array **made, size_t count, PyObject *like) {
    PyObject *tuple = ok ? PyTuple_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; i < count; i++)
        tuple = tuple_with(tuple, i, array_result(tuple != NULL, made[i], array_device(like)));
    return tuple;
}

/* The pointers of a tuple of Arrays. Free the list with PyMem_Free. */
static yoke_array **arrays_from(PyObject *tuple) {
    yoke_array **arrays = PyMem_Calloc((size_t)PyTuple_GET_SIZE(tuple) + 1, sizeof *arrays);
    if (!arrays)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; arrays && i < PyTuple_GET_SIZE(tuple); i++)
        if (!as_array(PyTuple_GET_ITEM(tuple, i), &arrays[i])) {
            PyMem_Free(arrays);
            return NULL;
        }
    return arrays;
}

/* ---- Making arrays ---- */

FUNCTION(array_from) {
    yoke_device *device;
    yoke_arg data;
    numbers shape;
    RETURN_NEW(yoke_array_from(device, data.value.data, data.type, LISTED(shape), &made), "O&O&O&",
               as_device, &device, as_plain_array, &data, as_numbers, &shape);
}

static PyObject *over_buffer(bool ok, yoke_array *made, PyObject *args) {
    PyObject *array = array_result(ok, made, ARGUMENT(0));
    if (array)
        ((handle *)array)->kept = Py_NewRef(ARGUMENT(1));
    return array;
}

FUNCTION(array_from_buffer) {
    yoke_device *device;
    yoke_buffer *buffer;
    long long offset;
    numbers shape, strides;
    RETURN_AS(over_buffer, args,
              yoke_array_from_buffer(device, buffer, offset, shape.values, strides.values,
                                     shape.count, &made),
              "O&O&LO&O&", as_device, &device, as_buffer, &buffer, &offset, as_numbers, &shape,
              as_numbers, &strides);
}

FUNCTION(array_full) {
    yoke_device *device;
    operand value;
    yoke_type type;
    numbers shape;
    RETURN_NEW(yoke_array_full(device, &value.arg, type, LISTED(shape), &made), "O&O&IO&",
               as_device, &device, as_operand, &value, &type, as_numbers, &shape);
}

FUNCTION(array_zeros) {
    yoke_device *device;
    yoke_type type;
    numbers shape;
    RETURN_NEW(yoke_array_zeros(device, type, LISTED(shape), &made), "O&IO&", as_device, &device,
               &type, as_numbers, &shape);
}

FUNCTION(array_sequence) {
    yoke_device *device;
    operand start, step;
    long long count;
    yoke_type type;
    RETURN_NEW(yoke_array_sequence(device, &start.arg, &step.arg, count, type, &made), "O&O&O&LI",
               as_device, &device, as_operand, &start, as_operand, &step, &count, &type);
}

FUNCTION(array_linspace) {
    yoke_device *device;
    operand start, stop;
    long long count;
    int endpoint;
    yoke_type type;
    RETURN_NEW(yoke_array_linspace(device, &start.arg, &stop.arg, count, endpoint, type, &made),
               "O&O&O&LpI", as_device, &device, as_operand, &start, as_operand, &stop, &count,
               &endpoint, &type);
}

FUNCTION(array_eye) {
    yoke_device *device;
    long long rows, columns, diagonal;
    yoke_type type;
    RETURN_NEW(yoke_array_eye(device, rows, columns, diagonal, type, &made), "O&LLLI", as_device,
               &device, &rows, &columns, &diagonal, &type);
}

/* Gives (array, the counter afterwards): integers if there are bounds, else normal or uniform. */
FUNCTION(array_random) {
    yoke_device *device;
    yoke_random state = {.struct_size = sizeof state};
    yoke_type type;
    numbers shape;
    int normal;
    operand least = {.arg.kind = 0}, most = least;
    if (!PyArg_ParseTuple(args, "O&KKIO&p|O&O&", as_device, &device, &state.seed, &state.counter,
                          &type, as_numbers, &shape, &normal, as_operand, &least, as_operand,
                          &most))
        return NULL;
    yoke_array *made = NULL;
    bool ok = ARRAY_CALL(most.arg.kind ? yoke_array_integers(device, &state, &least.arg, &most.arg,
                                                             type, LISTED(shape), &made)
                                       : (normal ? yoke_array_normal : yoke_array_uniform)(
                                             device, &state, type, LISTED(shape), &made));
    return Py_BuildValue("NK", array_result(ok, made, ARGUMENT(0)),
                         (unsigned long long)state.counter);
}

/* ---- The data ---- */

FUNCTION(array_evaluate) {
    yoke_array **arrays = arrays_from(args);
    size_t count = (size_t)PyTuple_GET_SIZE(args);
    bool ok = arrays && ARRAY_CALL(yoke_array_evaluate(arrays, count));
    PyMem_Free(arrays);
    return none_if(ok);
}

FUNCTION(array_read) {
    yoke_array *array;
    Py_buffer memory;
    if (!PyArg_ParseTuple(args, "O&w*", as_array, &array, &memory))
        return NULL;
    size_t bytes = (size_t)yoke_array_count(array) * yoke_type_size(yoke_array_type(array));
    bool ok = (size_t)memory.len == bytes
                  ? ARRAY_CALL(yoke_array_read(array, memory.buf))
                  : refuse("expected room for %zu bytes, got %zd", bytes, memory.len);
    PyBuffer_Release(&memory);
    return none_if(ok);
}

/* Gives (the buffer's count, the place of the array's first element in it). */
FUNCTION(array_buffer) {
    handle *self;
    yoke_array *array;
    int strided;
    int64_t offset = 0;
    yoke_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&O&p", as_empty, &self, as_array, &array, &strided) ||
        !ARRAY_CALL(yoke_array_buffer(array, &buffer, strided ? &offset : NULL)))
        return NULL;
    self->kept = Py_XNewRef(((handle *)ARGUMENT(1))->kept);
    Py_DECREF(handle_fill(self, HANDLE_buffer, buffer, array_device(ARGUMENT(1))));
    return Py_BuildValue("nL", (Py_ssize_t)yoke_buffer_count(buffer), (long long)offset);
}

/* ---- Views and copies ---- */

FUNCTION(array_reshape) {
    yoke_array *array;
    numbers shape;
    int view;
    RETURN_VIEW(yoke_array_reshape(array, LISTED(shape), view ? YOKE_RESHAPE_VIEW : 0, &made),
                "O&O&p", as_array, &array, as_numbers, &shape, &view);
}

/* (array, numbers) */
#define WITH_NUMBERS(name, RETURN)                                                                 \
    FUNCTION(array_##name) {                                                                       \
        yoke_array *array;                                                                         \
        numbers given;                                                                             \
        RETURN(yoke_array_##name(array, LISTED(given), &made), "O&O&", as_array, &array,           \
               as_numbers, &given);                                                                \
    }
WITH_NUMBERS(permute, RETURN_VIEW)
WITH_NUMBERS(broadcast, RETURN_VIEW)
WITH_NUMBERS(tile, RETURN_RESULT)

FUNCTION(array_strided) {
    yoke_array *array;
    long long offset;
    numbers shape, strides;
    RETURN_VIEW(yoke_array_strided(array, offset, shape.values, strides.values, shape.count, &made),
                "O&LO&O&", as_array, &array, &offset, as_numbers, &shape, as_numbers, &strides);
}

FUNCTION(array_convert) {
    yoke_array *array;
    yoke_type type;
    RETURN_RESULT(yoke_array_convert(array, type, 0, &made), "O&I", as_array, &array, &type);
}

FUNCTION(array_copy) {
    yoke_device *device;
    yoke_array *array;
    RETURN_NEW(yoke_array_copy(array, device, &made), "O&O&", as_device, &device, as_array, &array);
}

FUNCTION(type_promote) {
    yoke_type a, b;
    if (!PyArg_ParseTuple(args, "II", &a, &b))
        return NULL;
    return PyLong_FromUnsignedLong(yoke_type_promote(a, b));
}

/* (array, array, number) */
#define WITH_ARRAY(name, number_type)                                                              \
    FUNCTION(array_##name) {                                                                       \
        yoke_array *array, *other;                                                                 \
        long long number;                                                                          \
        RETURN_RESULT(yoke_array_##name(array, other, (number_type)number, &made), "O&O&L",        \
                      as_array, &array, as_optional, &other, &number);                             \
    }
WITH_ARRAY(take_along, int64_t)
WITH_ARRAY(search, uint32_t)
WITH_ARRAY(bincount, int64_t)

/* (array, number, number) */
#define WITH_PAIR(name)                                                                            \
    FUNCTION(array_##name) {                                                                       \
        yoke_array *array;                                                                         \
        long long first, second;                                                                   \
        RETURN_RESULT(yoke_array_##name(array, first, second, &made), "O&LL", as_array, &array,    \
                      &first, &second);                                                            \
    }
WITH_PAIR(roll)
WITH_PAIR(band)

FUNCTION(array_concat) {
    PyObject *tuple;
    long long axis;
    if (!PyArg_ParseTuple(args, "O!L", &PyTuple_Type, &tuple, &axis))
        return NULL;
    yoke_array **arrays = arrays_from(tuple), *made = NULL;
    size_t count = (size_t)PyTuple_GET_SIZE(tuple);
    bool ok = arrays && ARRAY_CALL(yoke_array_concat(arrays, count, axis, &made));
    PyMem_Free(arrays);
    return array_result(ok, made, ok ? array_device(PyTuple_GET_ITEM(tuple, 0)) : NULL);
}

FUNCTION(array_repeat) {
    yoke_array *array;
    operand repeats;
    long long axis;
    RETURN_RESULT(yoke_array_repeat(array, &repeats.arg, axis, &made), "O&O&L", as_array, &array,
                  as_operand, &repeats, &axis);
}

FUNCTION(array_matmul) {
    yoke_array *a, *b;
    RETURN_RESULT(yoke_array_matmul(a, b, &made), "O&O&", as_array, &a, as_array, &b);
}

/* ---- Reductions, scans and the user's own C ---- */

/* (array, params, reduction), and with the user's C, (array, params, code, identity) */
#define COMBINING(name)                                                                            \
    FUNCTION(array_##name) {                                                                       \
        yoke_array *array;                                                                         \
        reduce_params how;                                                                         \
        int reduction;                                                                             \
        RETURN_RESULT(yoke_array_##name((yoke_reduction)reduction, array, &how.params, &made),     \
                      "O&O&i", as_array, &array, as_params, &how, &reduction);                     \
    }                                                                                              \
    FUNCTION(array_##name##_with) {                                                                \
        yoke_array *array;                                                                         \
        reduce_params how;                                                                         \
        const char *code;                                                                          \
        operand identity;                                                                          \
        RETURN_RESULT(yoke_array_##name##_with(code, &identity.arg, array, &how.params, &made),    \
                      "O&O&sO&", as_array, &array, as_params, &how, &code, as_operand, &identity); \
    }
COMBINING(reduce)
COMBINING(scan)

FUNCTION(array_norm) {
    yoke_array *array;
    reduce_params how;
    double order;
    RETURN_RESULT(yoke_array_norm(array, order, &how.params, &made), "O&O&d", as_array, &array,
                  as_params, &how, &order);
}

FUNCTION(array_map) {
    PyObject *device, *pairs;
    const char *code;
    yoke_type type;
    if (!PyArg_ParseTuple(args, "OsO!I", &device, &code, &PyTuple_Type, &pairs, &type))
        return NULL;
    size_t count = (size_t)PyTuple_GET_SIZE(pairs);
    operand *operands = PyMem_Calloc(count + 1, sizeof *operands);
    yoke_arg *named = PyMem_Calloc(count + 1, sizeof *named);
    bool ok = (operands && named) || PyErr_NoMemory();
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = NULL;
        ok = PyArg_ParseTuple(PyTuple_GET_ITEM(pairs, i), "sO&", &name, as_operand, &operands[i]);
        named[i] = yoke_arg_named(name, operands[i].arg);
    }
    yoke_array *made = NULL;
    ok = ok && ARRAY_CALL(yoke_array_map(code, named, count, type, &made));
    PyMem_Free(named);
    PyMem_Free(operands);
    return array_result(ok, made, device);
}

/* ---- Sorting, searching and counting ---- */

FUNCTION(array_sort) {
    yoke_array *array;
    long long axis;
    unsigned flags;
    int places;
    RETURN_RESULT(yoke_array_sort(array, axis, flags, places ? NULL : &made, places ? &made : NULL),
                  "O&LIp", as_array, &array, &axis, &flags, &places);
}

/* Gives (values, firsts, inverse, counts), with None for those that are not wanted. */
FUNCTION(array_unique) {
    yoke_array *array, *made[4] = {NULL};
    int firsts, inverse, counts;
    if (!PyArg_ParseTuple(args, "O&ppp", as_array, &array, &firsts, &inverse, &counts))
        return NULL;
    bool ok = ARRAY_CALL(yoke_array_unique(array, &made[0], firsts ? &made[1] : NULL,
                                           inverse ? &made[2] : NULL, counts ? &made[3] : NULL));
    return results_of(ok, made, 4, ARGUMENT(0));
}

FUNCTION(array_nonzero) {
    yoke_array *array, *made[YOKE_MAX_NDIM] = {NULL};
    if (!PyArg_ParseTuple(args, "O&", as_array, &array))
        return NULL;
    bool ok = ARRAY_CALL(yoke_array_nonzero(array, made));
    return results_of(ok, made, yoke_array_ndim(array), ARGUMENT(0));
}

FUNCTION(array_bin_edges) {
    yoke_array *array;
    long long bins;
    double range[2];
    bool ranged = PyTuple_GET_SIZE(args) == 4;
    RETURN_RESULT(yoke_array_bin_edges(array, bins, ranged ? range : NULL, &made), "O&L|dd",
                  as_array, &array, &bins, &range[0], &range[1]);
}

FUNCTION(array_histogram) {
    yoke_array *array, *edges, *weights;
    RETURN_RESULT(yoke_array_histogram(array, edges, weights, &made), "O&O&O&", as_array, &array,
                  as_array, &edges, as_optional, &weights);
}

PyMethodDef array_call_functions[] = {
    ENTRY(array_from),      ENTRY(array_from_buffer), ENTRY(array_full),
    ENTRY(array_zeros),     ENTRY(array_sequence),    ENTRY(array_linspace),
    ENTRY(array_eye),       ENTRY(array_random),      ENTRY(array_evaluate),
    ENTRY(array_read),      ENTRY(array_buffer),      ENTRY(array_reshape),
    ENTRY(array_permute),   ENTRY(array_broadcast),   ENTRY(array_tile),
    ENTRY(array_strided),   ENTRY(array_convert),     ENTRY(array_copy),
    ENTRY(type_promote),    ENTRY(array_take_along),  ENTRY(array_search),
    ENTRY(array_bincount),  ENTRY(array_roll),        ENTRY(array_band),
    ENTRY(array_concat),    ENTRY(array_repeat),      ENTRY(array_matmul),
    ENTRY(array_reduce),    ENTRY(array_reduce_with), ENTRY(array_scan),
    ENTRY(array_scan_with), ENTRY(array_norm),        ENTRY(array_map),
    ENTRY(array_sort),      ENTRY(array_unique),      ENTRY(array_nonzero),
    ENTRY(array_bin_edges), ENTRY(array_histogram),   {0}};
