/* Declarations that the files which bind yoke/array.h share. */
#ifndef PYTHON_ARRAY_H
#define PYTHON_ARRAY_H

#include "binding.h"
#include <yoke/array.h>

/* An Array is a Handle whose `owner` is its Device. If it is over a Buffer, `kept` is that. */
extern PyTypeObject array_type;

static inline bool is_array(PyObject *object) {
    return PyObject_TypeCheck(object, &array_type);
}

static inline yoke_array *array_pointer(PyObject *array) {
    return ((handle *)array)->pointer;
}

static inline PyObject *array_device(PyObject *array) {
    return ((handle *)array)->owner;
}

/* ---- array.c: the class and its operators ---- */

/* As CALL, but a bad shape is also a ValueError. */
#define ARRAY_CALL(call) (call_begin(), succeeded_with(call_return(call), "make_array_error"))

/* Returns an Array for `made`, or None if that is NULL. If `ok` is false, it closes `made` and
 * returns NULL. */
PyObject *array_result(bool ok, yoke_array *made, PyObject *device);
/* The same for a view, which keeps its parent's Buffer alive. */
PyObject *array_view(bool ok, yoke_array *made, PyObject *parent);

typedef struct operand {
    yoke_arg arg;
    double parts[2];    /* of a complex number */
    PyObject *uploaded; /* the Array made from host data; the caller drops it */
} operand;

/* Converts an Array or a Python number, and uploads host data to the device of the Array `like`.
 * NEEDS_PYTHON means that the value is none of these. */
conversion operand_convert(PyObject *value, PyObject *like, operand *result);
/* A converter for PyArg_ParseTuple that takes an Array or a Python number, and uploads nothing. */
int as_operand(PyObject *value, operand *result);

/* ---- array_index.c ---- */

PyObject *array_get(PyObject *self, PyObject *key);
int array_set(PyObject *self, PyObject *key, PyObject *value);

#endif
