/* Converts Python values to kernel arguments. Numbers, None, Buffers and Arrays are converted here.
 * For anything else, the Python layer builds an Argument(kind, value, marks, type, layout):
 *
 *   0                     `value` with marks; anything but a handle goes on to the Python layer
 *   ARRAY, VECTOR, BYTES  the contiguous memory of `value`, held for as long as the Argument is
 *   LOCAL                 `value` bytes of local memory
 *   NATIVE                device memory, from (address, count, what keeps it allocated)
 *   FIELDS                a struct, from a tuple of (name or None, value) pairs */
#include "binding.h"
#include <structmember.h>

typedef struct argument {
    PyObject ob_base;
    PyObject *value;
    PyObject *layout;
    Py_buffer memory;
    yoke_arg *fields;
    yoke_arg arg;
} argument;

/* The element type of each of NumPy's scalar classes, which _values.py fills in. */
static PyObject *scalar_types;

static conversion convert_integer(PyObject *value, yoke_arg *arg) {
    int overflow;
    arg->kind = YOKE_ARG_INT;
    arg->value.i = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow > 0) {
        PyObject *index = PyNumber_Index(value);
        arg->kind = YOKE_ARG_UINT;
        arg->value.u = index ? PyLong_AsUnsignedLongLong(index) : UINT64_MAX;
        Py_XDECREF(index);
    }
    if (overflow < 0 || (arg->value.i == -1 && PyErr_Occurred())) {
        PyErr_Clear();
        return NEEDS_PYTHON;
    }
    return CONVERTED;
}

static conversion convert_float(PyObject *value, yoke_arg *arg) {
    arg->kind = YOKE_ARG_FLOAT;
    arg->value.f = PyFloat_AsDouble(value);
    return arg->value.f == -1 && PyErr_Occurred() ? CONVERSION_FAILED : CONVERTED;
}

/* The type matters where the kernel's format has none: it then tells how to encode the number. */
static conversion convert_scalar(PyObject *value, yoke_type type, yoke_arg *arg) {
    arg->type = type;
    if (type == YOKE_F16 || type == YOKE_F32 || type == YOKE_F64)
        return convert_float(value, arg);
    if (type == YOKE_BOOL)
        value = PyObject_IsTrue(value) ? Py_True : Py_False;
    return convert_integer(value, arg);
}

static inline conversion convert_handle(PyObject *value, yoke_arg *arg) {
    handle_kind kind = PyObject_TypeCheck(value, &handle_type) ? ((handle *)value)->kind : 0;
    if (kind == HANDLE_buffer) {
        arg->kind = YOKE_ARG_BUFFER;
        arg->value.buffer = ((handle *)value)->pointer;
    } else if (kind == HANDLE_array) {
        arg->kind = YOKE_ARG_NDARRAY;
        arg->value.array = ((handle *)value)->pointer;
    }
    return kind == HANDLE_buffer || kind == HANDLE_array ? CONVERTED : NEEDS_PYTHON;
}

conversion argument_convert(PyObject *value, yoke_arg *arg) {
    if (Py_IS_TYPE(value, &argument_type)) {
        *arg = ((argument *)value)->arg;
        return arg->kind ? CONVERTED : convert_handle(((argument *)value)->value, arg);
    }
    *arg = (yoke_arg){.struct_size = sizeof *arg};
    if (PyLong_Check(value))
        return convert_integer(value, arg);
    if (PyFloat_CheckExact(value))
        return convert_float(value, arg);
    if (convert_handle(value, arg) == CONVERTED)
        return CONVERTED;
    if (value == Py_None) {
        arg->kind = YOKE_ARG_NULL;
        return CONVERTED;
    }
    PyObject *type = PyDict_GetItemWithError(scalar_types, (PyObject *)Py_TYPE(value));
    if (!type)
        return PyErr_Occurred() ? CONVERSION_FAILED : NEEDS_PYTHON;
    return convert_scalar(value, (yoke_type)PyLong_AsLong(type), arg);
}

PyObject *argument_unmarked(PyObject *value) {
    bool marked = Py_IS_TYPE(value, &argument_type) && !((argument *)value)->arg.kind;
    return marked ? ((argument *)value)->value : value;
}

int as_plain_array(PyObject *object, yoke_arg *array) {
    if (argument_convert(object, array) != CONVERTED || array->kind != YOKE_ARG_ARRAY)
        return refuse("expected an array, got %s", Py_TYPE(object)->tp_name);
    return true;
}

bool argument_converted(conversion result) {
    if (result == NEEDS_PYTHON)
        return refuse("expected a number, a yoke.Buffer or an array as a kernel's argument");
    return result == CONVERTED;
}

static bool hold_memory(argument *self) {
    size_t element = yoke_type_size(self->arg.type);
    if (element == 0)
        return refuse("expected an element type, got the code %u", self->arg.type);
    if (PyObject_GetBuffer(self->value, &self->memory, PyBUF_SIMPLE) < 0)
        return false;
    self->arg.value.data = self->memory.buf;
    self->arg.count = (size_t)self->memory.len / element;
    return true;
}

static bool hold_native(argument *self) {
    PyObject *owner;
    return PyArg_ParseTuple(self->value, "KO&O", &self->arg.value.u, as_size, &self->arg.count,
                            &owner);
}

static bool hold_fields(argument *self) {
    Py_ssize_t count = PyTuple_Size(self->value);
    if (count < 0)
        return false;
    self->arg.value.data = self->fields = PyMem_Calloc((size_t)count + 1, sizeof *self->fields);
    self->arg.count = (size_t)count;
    if (!self->fields)
        return PyErr_NoMemory() != NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name;
        PyObject *value;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(self->value, i), "zO", &name, &value) ||
            !argument_converted(argument_convert(value, &self->fields[i])))
            return false;
        self->fields[i].name = name;
    }
    return true;
}

static PyObject *argument_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    unsigned kind, marks = 0, element = YOKE_UNKNOWN;
    PyObject *value, *layout = NULL;
    if (!PyArg_ParseTuple(args, "IO|IIO", &kind, &value, &marks, &element, &layout))
        return NULL;
    argument *self = (argument *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->value = Py_NewRef(value);
    self->layout = layout == Py_None ? NULL : Py_XNewRef(layout);
    self->arg =
        (yoke_arg){.struct_size = sizeof self->arg, .kind = kind, .marks = marks, .type = element};
    bool has_memory = kind == YOKE_ARG_ARRAY || kind == YOKE_ARG_VECTOR || kind == YOKE_ARG_BYTES;
    if ((has_memory && !hold_memory(self)) || (kind == YOKE_ARG_FIELDS && !hold_fields(self)) ||
        (kind == YOKE_ARG_NATIVE && !hold_native(self)) ||
        (self->layout && !(self->arg.layout = layout_pointer(layout))) ||
        (kind == YOKE_ARG_LOCAL && !as_size(value, &self->arg.count)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int argument_traverse(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT(((argument *)object)->value);
    return 0;
}

static void argument_dealloc(PyObject *object) {
    PyObject_GC_UnTrack(object);
    PyBuffer_Release(&((argument *)object)->memory);
    PyMem_Free(((argument *)object)->fields);
    Py_XDECREF(((argument *)object)->layout);
    Py_XDECREF(((argument *)object)->value);
    Py_TYPE(object)->tp_free(object);
}

PyTypeObject argument_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "yoke._yoke.Argument",
    .tp_doc = "A kernel's argument with a marker, such as yoke.out(x) gives.",
    .tp_basicsize = sizeof(argument),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = argument_new,
    .tp_traverse = argument_traverse,
    .tp_dealloc = argument_dealloc,
    .tp_members = (PyMemberDef[]){{"value", T_OBJECT, offsetof(argument, value), READONLY, NULL},
                                  {"kind", T_UINT, offsetof(argument, arg.kind), READONLY, NULL},
                                  {"marks", T_UINT, offsetof(argument, arg.marks), READONLY, NULL},
                                  {0}},
};

int argument_init(PyObject *module) {
    scalar_types = PyDict_New();
    return PyModule_AddObjectRef(module, "scalar_types", scalar_types);
}
