/* The base class of yoke.array.Array: its shape and type, and Python's operators.
 *
 * Work on small arrays is bound by the cost of a call, so an operator on Arrays and Python numbers
 * runs no Python code. Other operands go to the subclass's _upload. */
#include "array.h"

static PyTypeObject *array_class; /* the subclass, which every Array belongs to */
static PyObject *dtypes;          /* NumPy's dtypes, by yoke_type */

PyObject *array_result(bool ok, yoke_array *made, PyObject *device) {
    if (ok && !made)
        Py_RETURN_NONE;
    PyObject *self = ok ? array_class->tp_alloc(array_class, 0) : NULL;
    if (self) {
        Py_DECREF(handle_fill((handle *)self, HANDLE_array, made, device));
    } else if (made) {
        call_begin();
        (void)call_return(yoke_array_close(made));
    }
    return self;
}

PyObject *array_view(bool ok, yoke_array *made, PyObject *parent) {
    PyObject *view = array_result(ok, made, array_device(parent));
    if (view)
        ((handle *)view)->kept = Py_XNewRef(((handle *)parent)->kept);
    return view;
}

/* ---- Operands ---- */

/* An integer past 64 bits suits only real and complex arrays. */
static conversion convert_huge(PyObject *value, PyObject *like, yoke_arg *arg) {
    if (like && yoke_array_type(array_pointer(like)) < YOKE_F32) {
        PyErr_Format(PyExc_OverflowError, "the integer %R does not fit in %s", value,
                     yoke_type_name(yoke_array_type(array_pointer(like))));
        return CONVERSION_FAILED;
    }
    arg->kind = YOKE_ARG_FLOAT;
    arg->value.f = PyLong_AsDouble(value);
    return PyErr_Occurred() ? CONVERSION_FAILED : CONVERTED;
}

static conversion convert_known(PyObject *value, PyObject *like, operand *result) {
    yoke_arg *arg = &result->arg;
    result->uploaded = NULL;
    if (PyComplex_CheckExact(value)) {
        result->parts[0] = PyComplex_RealAsDouble(value);
        result->parts[1] = PyComplex_ImagAsDouble(value);
        *arg = yoke_arg_data(YOKE_ARG_VECTOR, result->parts, 2, YOKE_F64);
        return CONVERTED;
    }
    if (!is_array(value) && !PyLong_Check(value) && !PyFloat_CheckExact(value))
        return NEEDS_PYTHON;
    conversion converted = argument_convert(value, arg);
    if (PyBool_Check(value))
        arg->type = YOKE_BOOL;
    return converted == NEEDS_PYTHON ? convert_huge(value, like, arg) : converted;
}

conversion operand_convert(PyObject *value, PyObject *like, operand *result) {
    conversion converted = convert_known(value, like, result);
    if (converted != NEEDS_PYTHON)
        return converted;
    PyObject *uploaded = PyObject_CallMethod(like, "_upload", "(O)", value);
    if (!uploaded)
        return CONVERSION_FAILED;
    converted = convert_known(uploaded, like, result);
    result->uploaded = uploaded;
    return converted;
}

int as_operand(PyObject *value, operand *result) {
    conversion converted = convert_known(value, NULL, result);
    if (converted == NEEDS_PYTHON)
        PyErr_Format(PyExc_TypeError, "expected a number, got %s", Py_TYPE(value)->tp_name);
    return converted == CONVERTED;
}

/* ---- Operators ---- */

static PyObject *unless_converted(conversion converted) {
    return converted == NEEDS_PYTHON ? Py_NewRef(Py_NotImplemented) : NULL;
}

/* Gives NotImplemented if no value is an Array, or one cannot become an operand. */
static PyObject *apply(yoke_op op, PyObject *const *values, size_t count) {
    PyObject *like = NULL;
    for (size_t i = count; i-- > 0;)
        like = is_array(values[i]) ? values[i] : like;
    operand operands[3];
    yoke_arg args[3];
    conversion converted = like && count <= 3 ? CONVERTED : NEEDS_PYTHON;
    size_t done = 0;
    for (; done < count && converted == CONVERTED; done++) {
        converted = operand_convert(values[done], like, &operands[done]);
        args[done] = operands[done].arg;
    }
    yoke_array *made = NULL;
    bool ok = converted == CONVERTED && ARRAY_CALL(yoke_array_apply(op, args, count, 0, &made));
    while (done > 0)
        Py_XDECREF(operands[--done].uploaded);
    return converted == CONVERTED ? array_result(ok, made, array_device(like))
                                  : unless_converted(converted);
}

static PyObject *update(yoke_op op, PyObject *self, PyObject *value) {
    operand other;
    conversion converted = operand_convert(value, self, &other);
    bool ok = converted == CONVERTED &&
              ARRAY_CALL(yoke_array_update(array_pointer(self), op, &other.arg));
    Py_XDECREF(other.uploaded);
    return ok ? Py_NewRef(self) : unless_converted(converted);
}

#define UNARY(name, op)                                                                            \
    static PyObject *array_##name(PyObject *self) {                                                \
        return apply(YOKE_OP_##op, &self, 1);                                                      \
    }
#define BINARY(name, op)                                                                           \
    static PyObject *array_##name(PyObject *a, PyObject *b) {                                      \
        return apply(YOKE_OP_##op, (PyObject *[]){a, b}, 2);                                       \
    }                                                                                              \
    static PyObject *array_inplace_##name(PyObject *self, PyObject *value) {                       \
        return update(YOKE_OP_##op, self, value);                                                  \
    }
#define BOTH_SLOTS(name) .nb_##name = array_##name, .nb_inplace_##name = array_inplace_##name

UNARY(negative, NEGATIVE)
UNARY(positive, POSITIVE)
UNARY(absolute, ABS)
UNARY(invert, BITWISE_INVERT)
BINARY(add, ADD)
BINARY(subtract, SUBTRACT)
BINARY(multiply, MULTIPLY)
BINARY(true_divide, DIVIDE)
BINARY(floor_divide, FLOOR_DIVIDE)
BINARY(remainder, REMAINDER)
BINARY(and, BITWISE_AND)
BINARY(or, BITWISE_OR)
BINARY(xor, BITWISE_XOR)
BINARY(lshift, BITWISE_LEFT_SHIFT)
BINARY(rshift, BITWISE_RIGHT_SHIFT)
BINARY(pow, POW)

static PyObject *array_power(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? array_pow(a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *array_inplace_power(PyObject *self, PyObject *value, PyObject *modulus) {
    return modulus == Py_None ? array_inplace_pow(self, value) : Py_NewRef(Py_NotImplemented);
}

static PyObject *array_compare(PyObject *self, PyObject *other, int which) {
    static const yoke_op ops[] = {
        [Py_LT] = YOKE_OP_LESS,      [Py_LE] = YOKE_OP_LESS_EQUAL, [Py_EQ] = YOKE_OP_EQUAL,
        [Py_NE] = YOKE_OP_NOT_EQUAL, [Py_GT] = YOKE_OP_GREATER,    [Py_GE] = YOKE_OP_GREATER_EQUAL};
    return apply(ops[which], (PyObject *[]){self, other}, 2);
}

/* ---- Attributes ---- */

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    const yoke_array *array = array_pointer(self);
    return tuple_of(yoke_array_shape(array), yoke_array_ndim(array));
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure)) {
    const yoke_array *array = array_pointer(self);
    return tuple_of(yoke_array_strides(array), yoke_array_ndim(array));
}

static PyObject *get_ndim(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSize_t(yoke_array_ndim(array_pointer(self)));
}

static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(yoke_array_count(array_pointer(self)));
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return Py_XNewRef(PyTuple_GetItem(dtypes, yoke_array_type(array_pointer(self))));
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(array_device(self));
}

static PyObject *get_base(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *buffer = ((handle *)self)->kept;
    return Py_NewRef(buffer ? buffer : Py_None);
}

PyTypeObject array_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "yoke._yoke.Array",
    .tp_base = &handle_type,
    .tp_basicsize = sizeof(handle),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_richcompare = array_compare,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = array_get, .mp_ass_subscript = array_set},
    .tp_as_number = &(PyNumberMethods){.nb_negative = array_negative,
                                       .nb_positive = array_positive,
                                       .nb_absolute = array_absolute,
                                       .nb_invert = array_invert,
                                       BOTH_SLOTS(add),
                                       BOTH_SLOTS(subtract),
                                       BOTH_SLOTS(multiply),
                                       BOTH_SLOTS(true_divide),
                                       BOTH_SLOTS(floor_divide),
                                       BOTH_SLOTS(remainder),
                                       BOTH_SLOTS(power),
                                       BOTH_SLOTS(and),
                                       BOTH_SLOTS(or),
                                       BOTH_SLOTS(xor),
                                       BOTH_SLOTS(lshift),
                                       BOTH_SLOTS(rshift)},
    .tp_getset = (PyGetSetDef[]){{.name = "shape", .get = get_shape},
                                 {.name = "ndim", .get = get_ndim},
                                 {.name = "size", .get = get_size},
                                 {.name = "dtype", .get = get_dtype},
                                 {.name = "device", .get = get_device},
                                 {.name = "_strides", .get = get_strides},
                                 {.name = "_base", .get = get_base},
                                 {0}},
};

/* ---- The module's functions ---- */

/* (the subclass, the dtypes by type code) */
FUNCTION(array_setup) {
    PyObject *class, *known;
    if (!PyArg_ParseTuple(args, "O!O!", &PyType_Type, &class, &PyTuple_Type, &known))
        return NULL;
    Py_XSETREF(array_class, (PyTypeObject *)Py_NewRef(class));
    Py_XSETREF(dtypes, Py_NewRef(known));
    Py_RETURN_NONE;
}

/* (op, operands...) */
static PyObject *array_apply(PyObject *Py_UNUSED(module), PyObject *const *values,
                             Py_ssize_t count) {
    long op = count > 0 ? PyLong_AsLong(values[0]) : 0;
    return PyErr_Occurred() ? NULL : apply((yoke_op)op, values + 1, (size_t)Py_MAX(count - 1, 0));
}

PyMethodDef array_functions[] = {
    ENTRY(array_setup),
    {"array_apply", (PyCFunction)(void (*)(void))array_apply, METH_FASTCALL, NULL},
    {0}};
