/* Devices, and the attributes of devices and of kernels. */
#include "binding.h"

/* (empty, context, which or None) */
FUNCTION(context_device) {
    handle *self;
    yoke_context *context;
    const char *which;
    yoke_device *device;
    if (!PyArg_ParseTuple(args, "O&O&z", as_empty, &self, as_context, &context, &which) ||
        !CALL(yoke_context_device(context, which, &device)))
        return NULL;
    return handle_fill(self, HANDLE_device, device, ARGUMENT(1));
}

/* (empty, context, a program, buffer or queue) */
FUNCTION(device_of) {
    handle *self, *context, *of;
    yoke_device *device = NULL;
    if (!PyArg_ParseTuple(args, "O&O!O!", as_empty, &self, &handle_type, &context, &handle_type,
                          &of))
        return NULL;
    if (of->kind == HANDLE_program || of->kind == HANDLE_buffer) {
        if (!CALL(of->kind == HANDLE_program ? yoke_program_device(of->pointer, &device)
                                             : yoke_buffer_device(of->pointer, &device)))
            return NULL;
    } else {
        yoke_queue *queue = handle_pointer(ARGUMENT(2), HANDLE_queue);
        if (!queue)
            return NULL;
        device = yoke_queue_device(queue);
    }
    return handle_fill(self, HANDLE_device, device, ARGUMENT(1));
}

#define TEXT(name) #name, text_of(info.name)
#define NUMBER(name) #name, (unsigned long long)info.name

FUNCTION(device_describe) {
    static const char *const kinds[] = {[YOKE_DEVICE_CPU] = "cpu", [YOKE_DEVICE_GPU] = "gpu"};
    yoke_device *device;
    yoke_device_info info = {.struct_size = sizeof info};
    if (!PyArg_ParseTuple(args, "O&", as_device, &device) ||
        !CALL(yoke_device_describe(device, &info)))
        return NULL;
    bool known = info.kind == YOKE_DEVICE_CPU || info.kind == YOKE_DEVICE_GPU;
    return Py_BuildValue(
        "{sNsNsNsN sKsKsKsKsKsK sN ss sN sN s(KKK) s(ii)}", TEXT(backend), TEXT(name), TEXT(vendor),
        TEXT(driver), NUMBER(index), NUMBER(compute_units), NUMBER(memory_bytes),
        NUMBER(max_allocation_bytes), NUMBER(local_bytes), NUMBER(max_group_items), "languages",
        texts_of(info.languages), "kind", known ? kinds[info.kind] : "other", "fp64",
        PyBool_FromLong(info.flags & YOKE_DEVICE_FP64), "shares_host_memory",
        PyBool_FromLong(info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY), "max_group",
        (unsigned long long)info.max_group[0], (unsigned long long)info.max_group[1],
        (unsigned long long)info.max_group[2], "_dlpack", info.dlpack_type, info.dlpack_id);
}

FUNCTION(device_memory) {
    yoke_device *device;
    uint64_t free_bytes, total_bytes;
    if (!PyArg_ParseTuple(args, "O&", as_device, &device) ||
        !CALL(yoke_device_memory(device, &free_bytes, &total_bytes)))
        return NULL;
    return Py_BuildValue("KK", (unsigned long long)free_bytes, (unsigned long long)total_bytes);
}

/* The three below begin with (kernel, device), and mean the device itself if `kernel` is None. */

static int as_subject(PyObject *object, yoke_kernel **kernel) {
    *kernel = NULL;
    return object == Py_None || as_kernel(object, kernel);
}

FUNCTION(attribute_name) {
    yoke_kernel *kernel;
    yoke_device *device;
    size_t index;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_subject, &kernel, as_device, &device, as_size, &index))
        return NULL;
    call_begin();
    yoke_status status =
        call_return(kernel ? yoke_kernel_attribute_name(kernel, device, index, &name)
                           : yoke_device_attribute_name(device, index, &name));
    return name_or_end(status, name);
}

FUNCTION(attribute_get) {
    yoke_kernel *kernel;
    yoke_device *device;
    const char *name;
    int64_t value;
    if (!PyArg_ParseTuple(args, "O&O&s", as_subject, &kernel, as_device, &device, &name) ||
        !CALL(kernel ? yoke_kernel_attribute(kernel, device, name, &value)
                     : yoke_device_attribute(device, name, &value)))
        return NULL;
    return PyLong_FromLongLong(value);
}

FUNCTION(attribute_set) {
    yoke_kernel *kernel;
    yoke_device *device;
    const char *name;
    long long value;
    return none_if(
        PyArg_ParseTuple(args, "O&O&sL", as_subject, &kernel, as_device, &device, &name, &value) &&
        CALL(kernel ? yoke_kernel_set_attribute(kernel, device, name, value)
                    : yoke_device_set_attribute(device, name, value)));
}

PyMethodDef device_functions[] = {
    ENTRY(context_device), ENTRY(device_of),     ENTRY(device_describe), ENTRY(device_memory),
    ENTRY(attribute_name), ENTRY(attribute_get), ENTRY(attribute_set),   {0}};
