/* Converts yoke_layout, which says where a struct's fields lie, to and from Python's tuples.
 *
 * The tuple is (name, type, flags, shape, strides, offset, size, fields), as _layouts.Layout. */
#include "binding.h"

static const char capsule_name[] = "yoke.layout";

PyObject *layout_tuple(const yoke_layout *layout) {
    if (!layout)
        Py_RETURN_NONE;
    PyObject *fields = PyTuple_New(layout->field_count);
    for (uint32_t i = 0; fields && i < layout->field_count; i++)
        fields = tuple_with(fields, i, layout_tuple(yoke_layout_field(layout, i)));
    return Py_BuildValue("NIINNKKN", text_of(layout->name), layout->type, layout->flags,
                         tuple_of((const int64_t *)layout->shape, layout->axes),
                         tuple_of((const int64_t *)layout->strides, layout->axes),
                         (unsigned long long)layout->offset, (unsigned long long)layout->size,
                         fields);
}

static void free_fields(yoke_layout *layout) {
    yoke_layout *fields = (yoke_layout *)layout->fields;
    for (uint32_t i = 0; i < layout->field_count; i++)
        free_fields(&fields[i]);
    PyMem_Free(fields);
}

/* The names point into `tuple`. Strides are left at 0: NumPy's fields have no gaps inside. */
static bool read_layout(PyObject *tuple, yoke_layout *layout) {
    PyObject *shape, *strides, *fields;
    layout->struct_size = sizeof *layout;
    if (!PyArg_ParseTuple(tuple, "sIIO!OKKO!", &layout->name, &layout->type, &layout->flags,
                          &PyTuple_Type, &shape, &strides, &layout->offset, &layout->size,
                          &PyTuple_Type, &fields))
        return false;
    Py_ssize_t axes = PyTuple_GET_SIZE(shape), count = PyTuple_GET_SIZE(fields);
    for (Py_ssize_t i = Py_MAX(0, axes - YOKE_MAX_AXES); i < axes; i++)
        layout->shape[layout->axes++] = PyLong_AsUnsignedLongLong(PyTuple_GET_ITEM(shape, i));
    if (PyErr_Occurred() || count == 0)
        return !PyErr_Occurred();
    yoke_layout *children = PyMem_Calloc((size_t)count, sizeof *children);
    if (!children)
        return PyErr_NoMemory() != NULL;
    layout->fields = children;
    layout->field_count = (uint32_t)count;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_layout(PyTuple_GET_ITEM(fields, i), &children[i]))
            return false;
    return true;
}

static void destroy_layout(PyObject *capsule) {
    yoke_layout *layout = PyCapsule_GetPointer(capsule, capsule_name);
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
    free_fields(layout);
    PyMem_Free(layout);
}

const yoke_layout *layout_pointer(PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, capsule_name);
}

/* (tuple) gives a capsule that holds the yoke_layout. */
FUNCTION(layout_new) {
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O!", &PyTuple_Type, &tuple))
        return NULL;
    yoke_layout *layout = PyMem_Calloc(1, sizeof *layout);
    if (!layout)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(layout, capsule_name, destroy_layout);
    if (!capsule) {
        PyMem_Free(layout);
        return NULL;
    }
    (void)PyCapsule_SetContext(capsule, Py_NewRef(tuple));
    if (!read_layout(tuple, layout))
        Py_CLEAR(capsule);
    return capsule;
}

/* (program, device, a struct's name) */
FUNCTION(program_layout) {
    yoke_program *program;
    yoke_device *device;
    const char *name;
    const yoke_layout *layout;
    if (!PyArg_ParseTuple(args, "O&O&s", as_program, &program, as_device, &device, &name) ||
        !CALL(yoke_program_layout(program, device, name, &layout)))
        return NULL;
    return layout_tuple(layout);
}

/* (kernel, a parameter's index, value) gives the value's bytes in that parameter's layout. */
FUNCTION(layout_store) {
    yoke_kernel *kernel;
    size_t index;
    PyObject *value;
    yoke_arg arg;
    yoke_param param = {.struct_size = sizeof param};
    if (!PyArg_ParseTuple(args, "O&O&O", as_kernel, &kernel, as_size, &index, &value) ||
        !argument_converted(argument_convert(value, &arg)) ||
        !CALL(yoke_kernel_param(kernel, index, &param)))
        return NULL;
    PyObject *bytes =
        PyBytes_FromStringAndSize(NULL, param.layout ? (Py_ssize_t)param.layout->size : 0);
    if (bytes && !CALL(yoke_layout_store(param.layout, &arg, PyBytes_AS_STRING(bytes))))
        Py_CLEAR(bytes);
    return bytes;
}

PyMethodDef layout_functions[] = {
    ENTRY(layout_new), ENTRY(program_layout), ENTRY(layout_store), {0}};
