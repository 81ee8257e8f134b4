/* Buffers. Host data arrives as an ARRAY Argument, which has its address, count and type. */
#include "binding.h"

/* (empty, context, count, type) */
FUNCTION(buffer_new) {
    handle *self;
    yoke_context *context;
    size_t count;
    yoke_type type;
    yoke_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&O&O&I", as_empty, &self, as_context, &context, as_size, &count,
                          &type) ||
        !CALL(yoke_buffer_new(context, count, type, &buffer)))
        return NULL;
    return handle_fill(self, HANDLE_buffer, buffer, ARGUMENT(1));
}

/* (empty, context, array) */
FUNCTION(buffer_from) {
    handle *self;
    yoke_context *context;
    yoke_arg array;
    yoke_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_empty, &self, as_context, &context, as_plain_array,
                          &array) ||
        !CALL(yoke_buffer_from(context, array.value.data, array.count, array.type, &buffer)))
        return NULL;
    return handle_fill(self, HANDLE_buffer, buffer, ARGUMENT(1));
}

static yoke_status wrap_array(yoke_context *context, const yoke_arg *array, yoke_buffer **buffer) {
    const void *data = array->value.data;
    if (array->marks & YOKE_MARK_CONSTANT)
        return yoke_buffer_wrap_readonly(context, data, array->count, array->type, buffer);
    return yoke_buffer_wrap(context, (void *)data, array->count, array->type, buffer);
}

/* (empty, context, array) */
FUNCTION(buffer_wrap) {
    handle *self;
    yoke_context *context;
    yoke_arg array;
    yoke_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_empty, &self, as_context, &context, as_plain_array,
                          &array) ||
        !CALL(wrap_array(context, &array, &buffer)))
        return NULL;
    self->kept = Py_NewRef(ARGUMENT(2));
    return handle_fill(self, HANDLE_buffer, buffer, ARGUMENT(1));
}

/* (empty, device, address, count, type, what owns the memory) */
FUNCTION(buffer_wrap_native) {
    handle *self;
    yoke_device *device;
    PyObject *address, *memory;
    size_t count;
    yoke_type type;
    if (!PyArg_ParseTuple(args, "O&O&OO&IO", as_empty, &self, as_device, &device, &address, as_size,
                          &count, &type, &memory))
        return NULL;
    void *pointer = PyLong_AsVoidPtr(address);
    yoke_buffer *buffer;
    if (PyErr_Occurred() || !CALL(yoke_buffer_wrap_native(device, pointer, count, type, &buffer)))
        return NULL;
    self->kept = Py_NewRef(memory);
    return handle_fill(self, HANDLE_buffer, buffer, ARGUMENT(1));
}

/* (empty, parent, start, count) */
FUNCTION(buffer_view) {
    handle *self;
    yoke_buffer *parent, *view;
    size_t start, count;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_empty, &self, as_buffer, &parent, as_size, &start,
                          as_size, &count) ||
        !CALL(yoke_buffer_view(parent, start, count, &view)))
        return NULL;
    Py_DECREF(handle_fill(self, HANDLE_buffer, view, ARGUMENT(1)));
    return PyLong_FromSize_t(yoke_buffer_count(view));
}

FUNCTION(buffer_set_label) {
    yoke_buffer *buffer;
    const char *label;
    return none_if(PyArg_ParseTuple(args, "O&s", as_buffer, &buffer, &label) &&
                   CALL(yoke_buffer_set_label(buffer, label)));
}

/* A tuple of (length, stride) pairs. */
static int as_axes(PyObject *axes, yoke_block *block) {
    if (!PyTuple_Check(axes) || PyTuple_GET_SIZE(axes) > YOKE_MAX_AXES)
        return refuse("expected a tuple of up to %d axes, got %R", YOKE_MAX_AXES, axes);
    block->axes = (uint64_t)PyTuple_GET_SIZE(axes);
    for (uint64_t i = 0; i < block->axes; i++)
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(axes, i), "KL", &block->shape[i],
                              &block->strides[i]))
            return false;
    return true;
}

/* (buffer, start, contiguous memory, axes): a block with these axes or, without them, as many whole
 * elements as the memory holds. */
static PyObject *transfer(PyObject *args, bool reading) {
    yoke_buffer *buffer;
    yoke_block block = {.struct_size = sizeof block, .axes = 1, .strides = {1}};
    size_t start;
    PyObject *object;
    Py_buffer memory;
    if (!PyArg_ParseTuple(args, "O&O&O|O&", as_buffer, &buffer, as_size, &start, &object, as_axes,
                          &block) ||
        PyObject_GetBuffer(object, &memory, reading ? PyBUF_WRITABLE : PyBUF_SIMPLE) < 0)
        return NULL;
    block.start = start;
    size_t count = (size_t)memory.len / yoke_type_size(yoke_buffer_type(buffer));
    bool ok = block.axes == 0 || (block.axes == 1 && block.strides[0] == 1)
                  ? CALL(reading ? yoke_buffer_read(buffer, start, count, memory.buf)
                                 : yoke_buffer_write(buffer, start, count, memory.buf))
                  : CALL(reading ? yoke_buffer_read_block(buffer, &block, memory.buf)
                                 : yoke_buffer_write_block(buffer, &block, memory.buf));
    PyBuffer_Release(&memory);
    return none_if(ok);
}

FUNCTION(buffer_read) {
    return transfer(args, true);
}

FUNCTION(buffer_write) {
    return transfer(args, false);
}

/* (to, start, axes, from): all of `from`, in the block's shape. */
FUNCTION(buffer_copy_block) {
    yoke_buffer *to, *from;
    yoke_block block = {.struct_size = sizeof block};
    return none_if(PyArg_ParseTuple(args, "O&KO&O&", as_buffer, &to, &block.start, as_axes, &block,
                                    as_buffer, &from) &&
                   CALL(yoke_buffer_copy_block(to, &block, from, NULL, NULL)));
}

/* (buffer, the bytes of one element, queue) */
FUNCTION(buffer_fill) {
    yoke_buffer *buffer;
    const char *element;
    Py_ssize_t size;
    yoke_queue *queue;
    if (!PyArg_ParseTuple(args, "O&y#O&", as_buffer, &buffer, &element, &size, as_queue, &queue))
        return NULL;
    size_t expected = yoke_type_size(yoke_buffer_type(buffer));
    if ((size_t)size != expected)
        return none_if(refuse("fill takes one element of %zu bytes, got %zd", expected, size));
    return none_if(CALL(yoke_buffer_fill(buffer, element, queue)));
}

FUNCTION(buffer_copy) {
    yoke_buffer *to, *from;
    yoke_queue *queue;
    return none_if(
        PyArg_ParseTuple(args, "O&O&O&", as_buffer, &to, as_buffer, &from, as_queue, &queue) &&
        CALL(yoke_buffer_copy(to, from, queue)));
}

FUNCTION(buffer_prefetch) {
    yoke_buffer *buffer;
    yoke_device *device;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_buffer, &buffer, as_device, &device) &&
                   CALL(yoke_buffer_prefetch(buffer, device)));
}

DEFINE_ACTION(buffer, set_readonly)
DEFINE_ACTION(buffer, sync)
DEFINE_ACTION(buffer, evict)
DEFINE_ACTION(buffer, export)

PyMethodDef buffer_functions[] = {ENTRY(buffer_new),
                                  ENTRY(buffer_from),
                                  ENTRY(buffer_wrap),
                                  ENTRY(buffer_wrap_native),
                                  ENTRY(buffer_view),
                                  ENTRY(buffer_set_label),

                                  ENTRY(buffer_read),
                                  ENTRY(buffer_write),
                                  ENTRY(buffer_copy_block),
                                  ENTRY(buffer_fill),
                                  ENTRY(buffer_copy),
                                  ENTRY(buffer_prefetch),
                                  ACTION_ENTRY(buffer_set_readonly),
                                  ACTION_ENTRY(buffer_sync),
                                  ACTION_ENTRY(buffer_evict),
                                  ACTION_ENTRY(buffer_export),
                                  {0}};
