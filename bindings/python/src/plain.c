/* Turns a NumPy array into a kernel's argument without running Python.
 *
 * Only the common case is handled here: numbers in C order, native byte order and aligned.
 * _arguments.py handles every other array. */
#include "binding.h"

/* What NumPy's __array_struct__ capsule holds. Declaring it here lets one build of the extension
 * serve NumPy 1 and 2. */
typedef struct array_interface {
    int two, nd;
    char typekind;
    int itemsize, flags;
    const Py_intptr_t *shape, *strides;
    void *data;
} array_interface;

enum { CONTIGUOUS = 0x1, ALIGNED = 0x100, NOT_SWAPPED = 0x200, WRITEABLE = 0x400 };

static PyTypeObject *ndarray_type, *slice_copy_type;
static PyObject *struct_name, *base_name;

yoke_type type_of_kind(char kind, size_t bytes) {
    static const struct {
        char kind;
        yoke_type type;
    } types[] = {{'f', YOKE_F32}, {'f', YOKE_F64}, {'i', YOKE_I32}, {'i', YOKE_I64},
                 {'u', YOKE_U8},  {'u', YOKE_U32}, {'u', YOKE_U64}, {'b', YOKE_BOOL},
                 {'i', YOKE_I8},  {'i', YOKE_I16}, {'u', YOKE_U16}, {'f', YOKE_F16},
                 {'c', YOKE_C64}, {'c', YOKE_C128}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].kind == kind && yoke_type_size(types[i].type) == bytes)
            return types[i].type;
    return YOKE_UNKNOWN;
}

/* A slice that was read from a Buffer goes through Python, which warns if a write to it is lost. */
static bool is_slice_copy(PyObject *array) {
    PyObject *owner = Py_NewRef(array);
    while (owner && Py_IS_TYPE(owner, ndarray_type))
        Py_SETREF(owner, PyObject_GetAttr(owner, base_name));
    bool found = !owner || PyObject_TypeCheck(owner, slice_copy_type);
    Py_XDECREF(owner);
    return found;
}

conversion plain_array_convert(PyObject *value, yoke_arg *arg) {
    if (!Py_IS_TYPE(value, ndarray_type))
        return NEEDS_PYTHON;
    PyObject *capsule = is_slice_copy(value) ? NULL : PyObject_GetAttr(value, struct_name);
    const array_interface *array = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    const int packed = CONTIGUOUS | ALIGNED | NOT_SWAPPED;
    yoke_type type = array && (array->flags & packed) == packed
                         ? type_of_kind(array->typekind, (size_t)array->itemsize)
                         : YOKE_UNKNOWN;
    if (type) {
        arg->kind = YOKE_ARG_ARRAY;
        arg->type = type;
        arg->marks |= array->flags & WRITEABLE ? 0 : YOKE_MARK_CONSTANT;
        arg->value.data = array->data;
        arg->count = 1;
        for (int i = 0; i < array->nd; i++)
            arg->count *= (size_t)array->shape[i];
    }
    Py_XDECREF(capsule);
    return type ? CONVERTED : PyErr_Occurred() ? CONVERSION_FAILED : NEEDS_PYTHON;
}

int plain_init(void) {
    bool ok = (ndarray_type = (PyTypeObject *)imported("numpy", "ndarray")) &&
              (slice_copy_type = (PyTypeObject *)imported("yoke._copies", "SliceCopy")) &&
              (struct_name = PyUnicode_InternFromString("__array_struct__")) &&
              (base_name = PyUnicode_InternFromString("base"));
    return ok ? 0 : -1;
}
