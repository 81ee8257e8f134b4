/* Turns another library's device tensor into a kernel's argument, without making a buffer for it.
 *
 * It tries DLPack's C exchange table, then __dlpack__, then __cuda_array_interface__. Only a
 * contiguous tensor on the launch's device is taken here. Anything else, and any failure, is left
 * to _arguments.py, which either handles it or says what is wrong. */
#include "tensor.h"

static PyObject *producer_traits, *says_read_only;
static PyObject *dlpack_name, *device_name, *interface_name, *grad_name;
static PyObject *both_keywords, *stream_keyword, *wanted_version;

static bool is_contiguous(const DLTensor *tensor, size_t *count) {
    bool contiguous = true;
    *count = 1;
    for (int i = tensor->ndim; i-- > 0; *count *= (size_t)tensor->shape[i])
        contiguous &=
            !tensor->strides || tensor->shape[i] == 1 || tensor->strides[i] == (int64_t)*count;
    return contiguous;
}

static bool fill_argument(const DLTensor *tensor, const tensor_target *target, yoke_arg *arg) {
    arg->kind = YOKE_ARG_NATIVE;
    arg->type = type_of_dlpack(tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
    arg->value.data = (const char *)tensor->data + tensor->byte_offset;
    return (int)tensor->device.device_type == target->type &&
           tensor->device.device_id == target->id && arg->type &&
           is_contiguous(tensor, &arg->count) && arg->count;
}

/* The table orders no streams, and skips the checks that PyTorch's __dlpack__ makes for gradients
 * and lazy conjugates. So it serves only where neither matters. */
static bool by_table(PyObject *value, PyObject *capsule, const tensor_target *target,
                     borrowed *found) {
    const exchange_table *table = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    while (table && table->major != 1)
        table = table->older;
    PyObject *tracked = table ? PyObject_GetAttr(value, grad_name) : NULL;
    bool needs_gradient = tracked == Py_True;
    Py_XDECREF(tracked);
    if (!table || needs_gradient || (!tracked && !PyErr_ExceptionMatches(PyExc_AttributeError)))
        return false;
    PyErr_Clear();
    DLManagedTensorVersioned *tensor;
    if (table->export_tensor(value, &tensor) != 0 || !borrow_versioned(tensor, found))
        return false;
    const DLTensor *described = found->tensor;
    void *stream = NULL;
    if (described->dtype.code != kDLComplex && (int)described->device.device_type == target->type &&
        table->current_stream(described->device.device_type, target->id, &stream) == 0 &&
        (stream ? (intptr_t)stream : YOKE_STREAM_DEFAULT) == target->stream)
        return true;
    Py_CLEAR(found->owner);
    return false;
}

/* A producer on another sort of device would not understand the stream. */
static bool is_on_target(PyObject *value, const tensor_target *target) {
    PyObject *where = PyObject_CallMethodNoArgs(value, device_name);
    bool same = where && PyTuple_Check(where) && PyTuple_GET_SIZE(where) == 2 &&
                PyLong_AsLong(PyTuple_GET_ITEM(where, 0)) == target->type;
    Py_XDECREF(where);
    return same;
}

/* The producer makes the target's stream wait for its own work. */
static bool by_capsule(PyObject *value, const tensor_target *target, borrowed *found) {
    PyObject *stream = is_on_target(value, target) ? PyLong_FromSsize_t(target->stream) : NULL;
    if (!stream)
        return false;
    PyObject *call[] = {value, stream, wanted_version};
    PyObject *capsule = PyObject_VectorcallMethod(dlpack_name, call, 1, both_keywords);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { /* from before DLPack 1 */
        PyErr_Clear();
        capsule = PyObject_VectorcallMethod(dlpack_name, call, 1, stream_keyword);
    }
    bool taken = capsule && borrow_capsule(capsule, found);
    Py_XDECREF(capsule);
    Py_DECREF(stream);
    if (taken && found->readonly < 0) {
        PyObject *answer = PyObject_CallFunctionObjArgs(says_read_only, value, Py_False, NULL);
        found->readonly = answer != Py_False;
        Py_XDECREF(answer);
    }
    return taken;
}

static bool is_absent(PyObject *interface, const char *key) {
    PyObject *item = PyDict_GetItemString(interface, key);
    return !item || item == Py_None;
}

/* The interface names no device, and leaves it to the consumer to follow its stream. */
static bool read_interface(PyObject *interface, const tensor_target *target, yoke_arg *arg) {
    PyObject *shape = PyDict_GetItemString(interface, "shape");
    PyObject *type = PyDict_GetItemString(interface, "typestr");
    PyObject *data = PyDict_GetItemString(interface, "data");
    PyObject *stream = PyDict_GetItemString(interface, "stream");
    const char *text = type ? PyUnicode_AsUTF8(type) : NULL;
    unsigned long long address;
    int readonly;
    if (!text || strlen(text) < 3 || text[0] == '>' || !shape || !PyTuple_Check(shape) || !data ||
        !PyArg_ParseTuple(data, "Kp", &address, &readonly) || !is_absent(interface, "strides") ||
        !is_absent(interface, "mask") ||
        (!is_absent(interface, "stream") && PyLong_AsSsize_t(stream) != target->stream))
        return false;
    arg->kind = YOKE_ARG_NATIVE;
    arg->type = type_of_kind(text[1], strtoul(text + 2, NULL, 10));
    arg->marks |= readonly ? YOKE_MARK_CONSTANT : 0;
    arg->value.u = address;
    arg->count = 1;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(shape) && !PyErr_Occurred(); i++)
        arg->count *= PyLong_AsSize_t(PyTuple_GET_ITEM(shape, i));
    return arg->type && arg->count;
}

static bool by_interface(PyObject *value, const tensor_target *target, yoke_arg *arg) {
    PyObject *interface = target->type == kDLCUDA ? PyObject_GetAttr(value, interface_name) : NULL;
    bool taken = interface && PyDict_Check(interface) && read_interface(interface, target, arg);
    Py_XDECREF(interface);
    return taken;
}

static bool by_dlpack(PyObject *value, PyObject *table, const tensor_target *target, yoke_arg *arg,
                      PyObject **held) {
    borrowed found = {NULL};
    bool taken = (table != Py_None && by_table(value, table, target, &found)) ||
                 (!PyErr_Occurred() && by_capsule(value, target, &found));
    *held = found.owner;
    arg->marks |= found.readonly ? YOKE_MARK_CONSTANT : 0;
    return taken && fill_argument(found.tensor, target, arg);
}

conversion tensor_convert(PyObject *value, const tensor_target *target, yoke_arg *arg,
                          PyObject **held) {
    *held = NULL;
    PyObject *traits = PyObject_CallOneArg(producer_traits, (PyObject *)Py_TYPE(value));
    if (!traits)
        return CONVERSION_FAILED;
    bool has_dlpack = PyTuple_GET_ITEM(traits, 0) == Py_True;
    arg->marks |= PyTuple_GET_ITEM(traits, 1) == Py_True ? YOKE_MARK_CONSTANT : 0;
    bool taken = has_dlpack ? by_dlpack(value, PyTuple_GET_ITEM(traits, 2), target, arg, held)
                            : by_interface(value, target, arg);
    Py_DECREF(traits);
    if (!PyErr_Occurred())
        return taken ? CONVERTED : NEEDS_PYTHON;
    if (!PyErr_ExceptionMatches(PyExc_Exception)) /* Ctrl-C */
        return CONVERSION_FAILED;
    PyErr_Clear();
    return NEEDS_PYTHON;
}

int tensor_init(void) {
    bool ok = (producer_traits = imported("yoke._producers", "traits")) &&
              (says_read_only = imported("yoke._producers", "says_read_only")) &&
              (dlpack_name = PyUnicode_InternFromString("__dlpack__")) &&
              (device_name = PyUnicode_InternFromString("__dlpack_device__")) &&
              (interface_name = PyUnicode_InternFromString("__cuda_array_interface__")) &&
              (grad_name = PyUnicode_InternFromString("requires_grad")) &&
              (both_keywords = Py_BuildValue("NN", PyUnicode_InternFromString("stream"),
                                             PyUnicode_InternFromString("max_version"))) &&
              (stream_keyword = PyTuple_GetSlice(both_keywords, 0, 1)) &&
              (wanted_version = Py_BuildValue("ii", 1, 0));
    return ok ? 0 : -1;
}
