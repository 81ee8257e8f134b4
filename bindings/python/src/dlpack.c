/* DLPack capsules, versioned and not: making them from buffers, and opening those of others. */
#include "tensor.h"

static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";
/* What an opened capsule's tensor is kept in. Other names keep a consumer from taking it again. */
static const char plain_taken[] = "yoke.dltensor", versioned_taken[] = "yoke.dltensor_versioned";

/* A consumer renames the capsule that it takes, and then frees the tensor itself. */
static void destroy_capsule(PyObject *capsule) {
    const char *name = PyCapsule_GetName(capsule);
    void *pointer = PyCapsule_GetPointer(capsule, name);
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (name == plain_name || name == plain_taken) {
        DLManagedTensor *tensor = pointer;
        if (tensor->deleter)
            tensor->deleter(tensor);
    } else if (name == versioned_name || name == versioned_taken) {
        DLManagedTensorVersioned *tensor = pointer;
        if (tensor->deleter)
            tensor->deleter(tensor);
    }
    PyErr_Restore(type, value, traceback);
}

typedef struct lent {
    DLManagedTensor plain;
    DLManagedTensorVersioned versioned;
    yoke_loan *loan;
    PyObject *buffer; /* it may wrap memory that Python owns */
    int64_t shape_and_strides[];
} lent;

/* Any thread may do this, with the GIL or without. Once the interpreter is exiting, the memory is
 * left to the end of the process. */
static void return_loan(lent *self) {
    python_visit state;
    if (!abandoning() && visit_begin(&state)) {
        wait_mode old = set_wait_mode(WAIT_TO_THE_END);
        call_begin();
        (void)call_return(yoke_loan_return(self->loan));
        set_wait_mode(old);
        Py_DECREF(self->buffer);
        visit_end(&state);
    }
    free(self);
}

static void delete_plain(DLManagedTensor *tensor) {
    return_loan(tensor->manager_ctx);
}

static void delete_versioned(DLManagedTensorVersioned *tensor) {
    return_loan(tensor->manager_ctx);
}

/* Gives `tensor` this shape and these strides, which live in the result. */
static lent *lent_with_shape(PyObject *shape, PyObject *strides, DLTensor *tensor) {
    Py_ssize_t dims = PyTuple_GET_SIZE(shape);
    lent *self = calloc(1, sizeof *self + 2 * (size_t)dims * sizeof(int64_t));
    if (!self)
        return (lent *)PyErr_NoMemory();
    tensor->ndim = (int)dims;
    tensor->shape = self->shape_and_strides;
    tensor->strides = self->shape_and_strides + dims;
    for (Py_ssize_t i = 0; i < dims; i++)
        if (!PyArg_Parse(PyTuple_GET_ITEM(shape, i), "L", &tensor->shape[i]) ||
            !PyArg_Parse(PyTuple_GetItem(strides, i), "L", &tensor->strides[i])) {
            free(self);
            return NULL;
        }
    return self;
}

/* (buffer, device or None, stream, (device type, id), (type code, bits),
 * (shape, strides, the first element's place), versioned, flags) */
FUNCTION(dlpack_export) {
    yoke_buffer *buffer;
    yoke_device *device;
    Py_ssize_t stream;
    int device_type, versioned;
    unsigned flags;
    PyObject *shape, *strides;
    Py_ssize_t first;
    DLTensor tensor = {.dtype.lanes = 1};
    if (!PyArg_ParseTuple(args, "O&O&n(ii)(bb)(O!O!n)pI", as_buffer, &buffer, as_device, &device,
                          &stream, &device_type, &tensor.device.device_id, &tensor.dtype.code,
                          &tensor.dtype.bits, &PyTuple_Type, &shape, &PyTuple_Type, &strides,
                          &first, &versioned, &flags))
        return NULL;
    tensor.device.device_type = (DLDeviceType)device_type;
    lent *self = lent_with_shape(shape, strides, &tensor);
    if (!self || !CALL(yoke_buffer_lend(buffer, device, stream, &tensor.data, &self->loan))) {
        free(self);
        return NULL;
    }
    if (first) /* not in byte_offset, which several consumers ignore */
        tensor.data = (char *)tensor.data + first * (tensor.dtype.bits / 8);
    self->buffer = Py_NewRef(ARGUMENT(0));
    self->plain = (DLManagedTensor){tensor, self, delete_plain};
    self->versioned = (DLManagedTensorVersioned){{1, 0}, self, delete_versioned, flags, tensor};
    PyObject *capsule = versioned ? PyCapsule_New(&self->versioned, versioned_name, destroy_capsule)
                                  : PyCapsule_New(&self->plain, plain_name, destroy_capsule);
    if (!capsule)
        return_loan(self);
    return capsule;
}

yoke_type type_of_dlpack(unsigned code, unsigned bits, unsigned lanes) {
    static const char kinds[] = {
        [kDLInt] = 'i', [kDLUInt] = 'u', [kDLFloat] = 'f', [kDLComplex] = 'c', [DLPACK_BOOL] = 'b'};
    if (lanes == 1 && code == kDLBfloat && bits == 16)
        return YOKE_BF16;
    if (lanes == 1 && (code == DLPACK_FLOAT8_E4M3FN || code == DLPACK_FLOAT8_E5M2))
        return code == DLPACK_FLOAT8_E5M2 ? YOKE_F8_E5M2 : YOKE_F8_E4M3;
    bool known = code < sizeof kinds && lanes == 1 && bits % 8 == 0;
    return known ? type_of_kind(kinds[code], bits / 8) : YOKE_UNKNOWN;
}

bool borrow_versioned(DLManagedTensorVersioned *tensor, borrowed *result) {
    result->owner = PyCapsule_New(tensor, versioned_taken, destroy_capsule);
    result->tensor = &tensor->dl_tensor;
    result->readonly = (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    return result->owner != NULL;
}

bool borrow_capsule(PyObject *capsule, borrowed *result) {
    bool versioned = PyCapsule_IsValid(capsule, versioned_name);
    void *pointer = PyCapsule_GetPointer(capsule, versioned ? versioned_name : plain_name);
    if (!pointer)
        return refuse("expected an unused DLPack capsule, got %R", capsule);
    DLManagedTensorVersioned *newer = pointer;
    if (versioned && newer->version.major != 1)
        return refuse("expected a tensor of DLPack 1, got version %u", newer->version.major);
    if (versioned)
        (void)borrow_versioned(newer, result);
    else
        *result = (borrowed){PyCapsule_New(pointer, plain_taken, destroy_capsule),
                             &((const DLManagedTensor *)pointer)->dl_tensor, -1};
    if (result->owner)
        (void)PyCapsule_SetName(capsule, versioned ? "used_dltensor_versioned" : "used_dltensor");
    return result->owner != NULL;
}

/* Takes a capsule's tensor, and gives (owner, address, (device type, id), (type code, bits, lanes),
 * shape, strides or None, read-only or None if the capsule cannot tell). */
FUNCTION(dlpack_import) {
    PyObject *capsule;
    borrowed found = {NULL};
    if (!PyArg_ParseTuple(args, "O", &capsule) || !borrow_capsule(capsule, &found) || !found.tensor)
        return NULL;
    const DLTensor *tensor = found.tensor;
    unsigned long long address = (uintptr_t)tensor->data + tensor->byte_offset;
    size_t dims = (size_t)tensor->ndim;
    return Py_BuildValue("NK(ii)(iii)NNN", found.owner, address, (int)tensor->device.device_type,
                         tensor->device.device_id, tensor->dtype.code, tensor->dtype.bits,
                         tensor->dtype.lanes, tuple_of(tensor->shape, dims),
                         tensor->strides ? tuple_of(tensor->strides, dims) : Py_NewRef(Py_None),
                         found.readonly < 0 ? Py_NewRef(Py_None) : PyBool_FromLong(found.readonly));
}

PyMethodDef dlpack_functions[] = {ENTRY(dlpack_export), ENTRY(dlpack_import), {0}};
