/* Converts strings and lists of numbers between the library and Python. */
#include "binding.h"

PyObject *text_of(const char *text) {
    if (!text)
        Py_RETURN_NONE;
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

PyObject *tuple_with(PyObject *tuple, size_t index, PyObject *item) {
    if (!item)
        Py_CLEAR(tuple);
    if (tuple)
        PyTuple_SET_ITEM(tuple, index, item);
    return tuple;
}

PyObject *texts_of(const char *const *texts) {
    size_t count = 0;
    while (texts && texts[count])
        count++;
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple = tuple_with(tuple, i, text_of(texts[i]));
    return tuple;
}

PyObject *tuple_of(const int64_t *numbers, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple = tuple_with(tuple, i, PyLong_FromLongLong(numbers[i]));
    return tuple;
}

PyObject *name_or_end(yoke_status status, const char *name) {
    if (status == YOKE_ERROR_NOT_FOUND)
        Py_RETURN_NONE;
    return succeeded(status) ? text_of(name) : NULL;
}

const char **strings_from(PyObject *tuple) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        return NULL;
    const char **strings = PyMem_Calloc((size_t)count + 1, sizeof *strings);
    if (!strings)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; strings && i < count; i++) {
        PyObject *item = PyTuple_GET_ITEM(tuple, i);
        if (!PyArg_Parse(item, PyBytes_Check(item) ? "y" : "s", &strings[i])) {
            PyMem_Free(strings);
            return NULL;
        }
    }
    return strings;
}
