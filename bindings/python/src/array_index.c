/* array[key] and array[key] = value: turns Python's keys into a list of yoke_index. */
#include "array.h"

/* Each axis may be indexed and as many added, with one ellipsis among them. */
enum { MAX_INDICES = 2 * YOKE_MAX_NDIM + 1 };

typedef struct key {
    size_t count;
    yoke_index indices[MAX_INDICES];
    PyObject *uploaded[MAX_INDICES]; /* the Arrays made from lists and NumPy arrays, or NULL */
} key;

/* As in Python's own slices, a bound that does not fit is cut to one that does. */
static bool read_bound(PyObject *value, int64_t *bound) {
    *bound = YOKE_OMITTED;
    if (value == Py_None)
        return true;
    Py_ssize_t number = PyNumber_AsSsize_t(value, NULL);
    *bound = Py_MAX(number, YOKE_OMITTED + 1);
    return number != -1 || !PyErr_Occurred();
}

static bool read_index(PyObject *array, PyObject *item, yoke_index *index, PyObject **uploaded) {
    *index = (yoke_index){.struct_size = sizeof *index};
    if (item == Py_None || item == Py_Ellipsis) {
        index->kind = item == Py_None ? YOKE_INDEX_NEW_AXIS : YOKE_INDEX_ELLIPSIS;
        return true;
    }
    if (PySlice_Check(item)) {
        const PySliceObject *slice = (PySliceObject *)item;
        index->kind = YOKE_INDEX_SLICE;
        return read_bound(slice->start, &index->start) && read_bound(slice->stop, &index->stop) &&
               read_bound(slice->step, &index->step);
    }
    if (!PyLong_CheckExact(item) && !is_array(item))
        item = *uploaded = PyObject_CallMethod(array, "_as_index", "(O)", item);
    if (item && is_array(item)) {
        index->kind = YOKE_INDEX_ARRAY;
        index->array = array_pointer(item);
    } else if (item) {
        index->kind = YOKE_INDEX_AT;
        index->start = PyNumber_AsSsize_t(item, PyExc_IndexError);
    }
    return !PyErr_Occurred();
}

/* Call drop_key afterwards, also on failure. */
static bool read_key(PyObject *array, PyObject *given, key *result) {
    bool several = PyTuple_Check(given);
    Py_ssize_t count = several ? PyTuple_GET_SIZE(given) : 1;
    result->count = 0;
    if (count > MAX_INDICES) {
        PyErr_Format(PyExc_IndexError, "too many indices: %zd", count);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = several ? PyTuple_GET_ITEM(given, i) : given;
        result->uploaded[result->count++] = NULL;
        if (!read_index(array, item, &result->indices[i], &result->uploaded[i]))
            return false;
    }
    return true;
}

static void drop_key(key *self) {
    for (size_t i = 0; i < self->count; i++)
        Py_XDECREF(self->uploaded[i]);
}

PyObject *array_get(PyObject *self, PyObject *given) {
    key read;
    yoke_array *made = NULL;
    bool ok = read_key(self, given, &read) &&
              ARRAY_CALL(yoke_array_index(array_pointer(self), read.indices, read.count, &made));
    drop_key(&read);
    return array_view(ok, made, self);
}

int array_set(PyObject *self, PyObject *given, PyObject *value) {
    operand source = {.uploaded = NULL};
    conversion converted = value ? operand_convert(value, self, &source) : NEEDS_PYTHON;
    if (converted == NEEDS_PYTHON)
        PyErr_Format(PyExc_TypeError, "an Array's elements take a number or an array, got %s",
                     value ? Py_TYPE(value)->tp_name : "a deletion");
    key read;
    read.count = 0;
    bool ok =
        converted == CONVERTED && read_key(self, given, &read) &&
        ARRAY_CALL(yoke_array_assign(array_pointer(self), read.indices, read.count, &source.arg));
    drop_key(&read);
    Py_XDECREF(source.uploaded);
    return ok ? 0 : -1;
}
