/* DLPack capsules, versioned and not: making them from buffers, and opening those of others. */
#include "binding.h"
#include <dlpack/dlpack.h>

/* Debian 12 and Ubuntu 24.04 ship the header of DLPack 0.6, which lacks version 1's wrapper. */
#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_FLAG_BITMASK_READ_ONLY 1U
typedef struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
} DLManagedTensorVersioned;
#endif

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

/* Gives `tensor` the shape and C-order strides, which live in the result. */
static lent *lent_with_shape(PyObject *shape, DLTensor *tensor) {
    Py_ssize_t dims = PyTuple_GET_SIZE(shape);
    lent *self = calloc(1, sizeof *self + 2 * (size_t)dims * sizeof(int64_t));
    if (!self)
        return (lent *)PyErr_NoMemory();
    tensor->ndim = (int)dims;
    tensor->shape = self->shape_and_strides;
    tensor->strides = self->shape_and_strides + dims;
    uint64_t stride = 1;
    for (Py_ssize_t i = dims - 1; i >= 0; i--) {
        tensor->shape[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(shape, i));
        if (tensor->shape[i] == -1 && PyErr_Occurred()) {
            free(self);
            return NULL;
        }
        tensor->strides[i] = (int64_t)stride;
        stride *= (uint64_t)tensor->shape[i];
    }
    return self;
}

/* (buffer, device or None, stream, (device type, id), (type code, bits), shape, versioned, flags)
 */
FUNCTION(dlpack_export) {
    yoke_buffer *buffer;
    yoke_device *device;
    Py_ssize_t stream;
    int device_type, versioned;
    unsigned flags;
    PyObject *shape;
    DLTensor tensor = {.dtype.lanes = 1};
    if (!PyArg_ParseTuple(args, "O&O&n(ii)(bb)O!pI", as_buffer, &buffer, as_device, &device,
                          &stream, &device_type, &tensor.device.device_id, &tensor.dtype.code,
                          &tensor.dtype.bits, &PyTuple_Type, &shape, &versioned, &flags))
        return NULL;
    tensor.device.device_type = (DLDeviceType)device_type;
    lent *self = lent_with_shape(shape, &tensor);
    if (!self || !CALL(yoke_buffer_lend(buffer, device, stream, &tensor.data, &self->loan))) {
        free(self);
        return NULL;
    }
    self->buffer = Py_NewRef(ARGUMENT(0));
    self->plain = (DLManagedTensor){tensor, self, delete_plain};
    self->versioned = (DLManagedTensorVersioned){{1, 0}, self, delete_versioned, flags, tensor};
    PyObject *capsule = versioned ? PyCapsule_New(&self->versioned, versioned_name, destroy_capsule)
                                  : PyCapsule_New(&self->plain, plain_name, destroy_capsule);
    if (!capsule)
        return_loan(self);
    return capsule;
}

static PyObject *describe(PyObject *owner, const DLTensor *tensor, PyObject *readonly) {
    unsigned long long address = (uintptr_t)tensor->data + tensor->byte_offset;
    return Py_BuildValue("NK(ii)(iii)NNO", owner, address, (int)tensor->device.device_type,
                         tensor->device.device_id, tensor->dtype.code, tensor->dtype.bits,
                         tensor->dtype.lanes, tuple_of(tensor->shape, (size_t)tensor->ndim),
                         tensor->strides ? tuple_of(tensor->strides, (size_t)tensor->ndim)
                                         : Py_NewRef(Py_None),
                         readonly);
}

/* Takes a capsule's tensor, and gives (owner, address, (device type, id), (type code, bits, lanes),
 * shape, strides or None, read-only or None if the capsule cannot tell). */
FUNCTION(dlpack_import) {
    PyObject *capsule;
    if (!PyArg_ParseTuple(args, "O", &capsule))
        return NULL;
    bool versioned = PyCapsule_IsValid(capsule, versioned_name);
    void *pointer = PyCapsule_GetPointer(capsule, versioned ? versioned_name : plain_name);
    if (!pointer)
        return none_if(refuse("expected an unused DLPack capsule, got %R", capsule));
    const DLManagedTensorVersioned *newer = pointer;
    if (versioned && newer->version.major != 1)
        return none_if(
            refuse("expected a tensor of DLPack 1, got version %u", newer->version.major));
    PyObject *owner =
        PyCapsule_New(pointer, versioned ? versioned_taken : plain_taken, destroy_capsule);
    if (!owner)
        return NULL;
    (void)PyCapsule_SetName(capsule, versioned ? "used_dltensor_versioned" : "used_dltensor");
    if (versioned)
        return describe(owner, &newer->dl_tensor,
                        newer->flags & DLPACK_FLAG_BITMASK_READ_ONLY ? Py_True : Py_False);
    return describe(owner, &((const DLManagedTensor *)pointer)->dl_tensor, Py_None);
}

PyMethodDef dlpack_functions[] = {ENTRY(dlpack_export), ENTRY(dlpack_import), {0}};
