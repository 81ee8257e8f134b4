/* Calls a kernel. A call with numbers, Buffers, Arrays, packed NumPy arrays and contiguous tensors
 * is converted here. Any other call goes to the subclass's _prepare_and_launch, which converts the
 * arguments in Python and calls _launch. */
#include "keywords.h"

/* What a parameter accepts, noted once so that a call need not ask the library. */
enum { TAKES_PLAIN_ARRAY = 1 << 0, NEEDS_LAYOUT = 1 << 1, MAY_BE_WRITTEN = 1 << 2 };

typedef struct kernel {
    handle base;
    vectorcallfunc call;
    uint8_t traits[YOKE_MAX_PARAMS]; /* by position */
    uint8_t named_traits;            /* what is safe to assume of an argument given by name */
    unsigned hidden_keywords;
} kernel;

typedef struct launch {
    kernel *object;
    yoke_kernel *kernel;
    launch_keywords keywords;
    unsigned hidden_keywords;
    bool borrows; /* an argument is memory that the library does not own */
    size_t count, tensor_count;
    yoke_arg args[YOKE_MAX_PARAMS];
    PyObject *tensors[YOKE_MAX_PARAMS]; /* what keeps each borrowed tensor valid, or NULL */
} launch;

static conversion too_many(const launch *self) {
    refuse("%s: expected %zu arguments, got more than %d", yoke_kernel_name(self->kernel),
           yoke_kernel_param_count(self->kernel), YOKE_MAX_PARAMS);
    return CONVERSION_FAILED;
}

static bool start_call(launch *self, PyObject *object) {
    self->object = (kernel *)object;
    self->hidden_keywords = self->object->hidden_keywords;
    self->borrows = false;
    self->count = self->tensor_count = 0;
    self->kernel = self->object->base.pointer;
    self->keywords = (launch_keywords){.kernel = self->kernel};
    return self->kernel || refuse("expected a yoke.Kernel that came from a program");
}

static void return_tensors(launch *self) {
    while (self->tensor_count)
        Py_XDECREF(self->tensors[--self->tensor_count]);
}

/* The target of the launch's queue or, with none, of the kernel's home device. */
static const tensor_target *find_target(const launch *self) {
    PyObject *queue = self->keywords.given[QUEUE];
    if (queue && !handle_pointer(queue, HANDLE_queue))
        return NULL;
    handle *place = queue ? (handle *)queue : &self->object->base;
    tensor_target *target = &place->target;
    if (!target->stream) {
        PyObject *told = PyObject_CallMethod((PyObject *)place, "_tensor_target", NULL);
        bool ok =
            told && PyArg_ParseTuple(told, "iin", &target->type, &target->id, &target->stream);
        Py_XDECREF(told);
        return ok ? target : NULL;
    }
    return target;
}

static conversion borrow_memory(launch *self, uint8_t traits, PyObject *value, yoke_arg *arg) {
    self->borrows = true;
    conversion result = plain_array_convert(value, arg);
    if (result != NEEDS_PYTHON)
        return result;
    const tensor_target *target = find_target(self);
    if (!target || !target->type)
        return target ? NEEDS_PYTHON : CONVERSION_FAILED;
    result = tensor_convert(value, target, arg, &self->tensors[self->tensor_count++]);
    /* The Python layer gives the kernel a copy of a tensor that it could, but must not, write. */
    bool at_risk = traits & MAY_BE_WRITTEN && arg->marks & YOKE_MARK_CONSTANT &&
                   !(arg->marks & YOKE_MARK_INOUT);
    return result == CONVERTED && at_risk ? NEEDS_PYTHON : result;
}

static conversion attach_layout(handle *buffer, yoke_arg *arg) {
    if (!buffer->layout) {
        PyObject *layout = PyObject_CallMethod((PyObject *)buffer, "_layout", NULL);
        if (buffer->layout) /* another thread was faster, and may be using its own */
            Py_XDECREF(layout);
        else
            buffer->layout = layout;
    }
    arg->layout = PyErr_Occurred() ? NULL : layout_pointer(buffer->layout);
    return arg->layout ? CONVERTED : CONVERSION_FAILED;
}

static inline conversion convert(launch *self, uint8_t traits, PyObject *value, yoke_arg *arg) {
    conversion result = argument_convert(value, arg);
    if (result == NEEDS_PYTHON && traits & TAKES_PLAIN_ARRAY && !arg->kind)
        return borrow_memory(self, traits, argument_unmarked(value), arg);
    if (result == CONVERTED && traits & NEEDS_LAYOUT &&
        (arg->kind == YOKE_ARG_BUFFER || arg->kind == YOKE_ARG_NDARRAY))
        return attach_layout((handle *)argument_unmarked(value), arg);
    return result;
}

static conversion add_named(launch *self, PyObject *name, PyObject *value) {
    if (self->count == YOKE_MAX_PARAMS)
        return too_many(self);
    yoke_arg *arg = &self->args[self->count++];
    conversion result = convert(self, self->object->named_traits, value, arg);
    if (result == CONVERTED && !(arg->name = PyUnicode_AsUTF8(name)))
        return CONVERSION_FAILED;
    return result;
}

/* The keywords are read first, since the queue decides how tensors are taken. */
static conversion read_call(launch *self, PyObject *const *values, size_t count, PyObject *names) {
    size_t named = names ? (size_t)PyTuple_GET_SIZE(names) : 0, keywords = 0;
    for (size_t i = 0; i < named; i++) {
        int keyword = keyword_index(PyTuple_GET_ITEM(names, i), self->hidden_keywords);
        keywords += keyword >= 0;
        if (keyword >= 0 && values[count + i] != Py_None)
            self->keywords.given[keyword] = values[count + i];
    }
    conversion result = count > YOKE_MAX_PARAMS ? too_many(self) : CONVERTED;
    self->count = count;
    for (size_t i = 0; i < count && result == CONVERTED; i++)
        result = convert(self, self->object->traits[i], values[i], &self->args[i]);
    for (size_t i = 0; keywords < named && i < named && result == CONVERTED; i++)
        if (keyword_index(PyTuple_GET_ITEM(names, i), self->hidden_keywords) < 0)
            result = add_named(self, PyTuple_GET_ITEM(names, i), values[count + i]);
    return result;
}

/* NEEDS_PYTHON means that the backend cannot take a tensor as it is, and nothing has run. */
static conversion send_launch(const launch *self, int stack_level) {
    yoke_geometry geometry = {.struct_size = sizeof geometry, .size = {1, 1, 1}};
    PyObject *chosen = self->keywords.given[QUEUE];
    yoke_queue *queue = NULL;
    if (!read_geometry(&self->keywords, &geometry) || (chosen && !as_queue(chosen, &queue)))
        return CONVERSION_FAILED;
    call_begin();
    yoke_status status =
        call_return(yoke_launch(self->kernel, queue, &geometry, self->args, self->count));
    if (status == YOKE_ERROR_UNSUPPORTED && self->tensor_count && !PyErr_Occurred())
        return NEEDS_PYTHON;
    bool ok = succeeded(status) && (geometry.dims == 1 || pass_on_warning(stack_level));
    return ok ? CONVERTED : CONVERSION_FAILED;
}

static PyObject *kernel_launch(PyObject *self, PyObject *const *values, Py_ssize_t count,
                               PyObject *names) {
    launch call;
    bool ok = start_call(&call, self) &&
              argument_converted(read_call(&call, values, (size_t)count, names)) &&
              argument_converted(send_launch(&call, 3));
    return_tensors(&call);
    return none_if(ok);
}

/* _tune(settings, *arguments, **keywords) */
static PyObject *kernel_tune(PyObject *self, PyObject *const *values, Py_ssize_t count,
                             PyObject *names) {
    launch call;
    yoke_geometry geometry = {.struct_size = sizeof geometry, .size = {1, 1, 1}};
    yoke_queue *queue = NULL;
    bool ok = start_call(&call, self) && (count > 0 || refuse("expected the tuning's settings")) &&
              argument_converted(read_call(&call, values + 1, (size_t)count - 1, names)) &&
              read_geometry(&call.keywords, &geometry) &&
              (!call.keywords.given[QUEUE] || as_queue(call.keywords.given[QUEUE], &queue));
    PyObject *result =
        ok ? tune_kernel(call.kernel, values[0], queue, &geometry, call.args, call.count) : NULL;
    return_tensors(&call);
    return result;
}

/* An exception stays set on the thread, for the call of yoke_stream to raise. */
static int report_progress(uint64_t done, uint64_t items, void *function) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallFunction(function, "KK", (unsigned long long)done,
                                         (unsigned long long)items));
    bool raised = PyErr_Occurred() != NULL;
    PyGILState_Release(gil);
    return raised;
}

/* _stream((items, chunk_items, device, progress), *arguments, **named) */
static PyObject *kernel_stream(PyObject *self, PyObject *const *values, Py_ssize_t count,
                               PyObject *names) {
    launch call;
    yoke_stream_params params = {.struct_size = sizeof params, .progress = report_progress};
    bool ok = start_call(&call, self) && (count > 0 || refuse("expected the stream's settings")) &&
              PyArg_ParseTuple(values[0], "O&O&O&O", as_size, &params.items, as_size,
                               &params.chunk_items, as_device, &params.device, &params.user);
    call.hidden_keywords = UINT_MAX;
    ok = ok && argument_converted(read_call(&call, values + 1, (size_t)count - 1, names)) &&
         CALL(yoke_stream(call.kernel, &params, call.args, call.count));
    return_tensors(&call);
    return none_if(ok);
}

/* Ctrl-C ends the wait and not the kernel, which goes on using the arrays. */
static void keep_in_flight(PyObject *self, PyObject *const *values, size_t count) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *context = PyObject_GetAttrString(self, "context");
    PyObject *held = context ? PyObject_GetAttrString(context, "_in_flight") : NULL;
    for (size_t i = 0; i < count; i++)
        if (!held || PyList_Append(held, values[i]) < 0)
            Py_INCREF(values[i]);
    Py_XDECREF(held);
    Py_XDECREF(context);
    PyErr_Restore(type, value, traceback);
}

static PyObject *kernel_call(PyObject *self, PyObject *const *values, size_t count,
                             PyObject *names) {
    launch call;
    if (!start_call(&call, self))
        return NULL;
    /* While a graph is recorded, the Python layer keeps each launch's buffers alive. */
    conversion result = any_thread_records()
                            ? NEEDS_PYTHON
                            : read_call(&call, values, PyVectorcall_NARGS(count), names);
    /* One named argument too many is often a mistyped keyword, which the Python layer names. */
    if (result == CONVERTED && call.count > (size_t)PyVectorcall_NARGS(count) &&
        call.count > yoke_kernel_param_count(call.kernel))
        result = NEEDS_PYTHON;
    if (result == CONVERTED) {
        result = send_launch(&call, 1);
        if (result == CONVERSION_FAILED && call.borrows && !raised_by_yoke())
            keep_in_flight(self, values, PyVectorcall_NARGS(count));
    }
    return_tensors(&call);
    if (result != NEEDS_PYTHON)
        return none_if(result == CONVERTED);
    PyObject *method = PyObject_GetAttrString(self, "_prepare_and_launch");
    PyObject *returned = method ? PyObject_Vectorcall(method, values, count, names) : NULL;
    Py_XDECREF(method);
    return returned;
}

PyTypeObject kernel_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "yoke._yoke.Kernel",
    .tp_base = &handle_type,
    .tp_basicsize = sizeof(kernel),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(kernel, call),
    .tp_call = PyVectorcall_Call,
    .tp_methods = (PyMethodDef[]){{"_launch", (PyCFunction)(void (*)(void))kernel_launch,
                                   METH_FASTCALL | METH_KEYWORDS, NULL},
                                  {"_stream", (PyCFunction)(void (*)(void))kernel_stream,
                                   METH_FASTCALL | METH_KEYWORDS, NULL},
                                  {"_tune", (PyCFunction)(void (*)(void))kernel_tune,
                                   METH_FASTCALL | METH_KEYWORDS, NULL},
                                  {0}},
};

static yoke_status note_traits(kernel *self, const yoke_kernel *found) {
    for (size_t i = 0; i < yoke_kernel_param_count(found); i++) {
        yoke_param param = {.struct_size = sizeof param};
        yoke_status status = yoke_kernel_param(found, i, &param);
        if (status != YOKE_OK)
            return status;
        self->hidden_keywords |= keyword_hidden_by(param.name);
        bool takes_image = param.flags & (YOKE_PARAM_2D | YOKE_PARAM_3D);
        if (param.kind != YOKE_PARAM_BUFFER && param.kind != YOKE_PARAM_WORD && !takes_image)
            continue;
        bool plain = !param.layout && param.kind == YOKE_PARAM_BUFFER;
        self->traits[i] = plain ? TAKES_PLAIN_ARRAY : NEEDS_LAYOUT;
        self->traits[i] |= param.access == YOKE_READ ? 0 : MAY_BE_WRITTEN;
        self->named_traits |= self->traits[i] & NEEDS_LAYOUT;
    }
    return YOKE_OK;
}

FUNCTION(program_kernel) {
    handle *self;
    yoke_program *program;
    const char *name, **order = NULL;
    PyObject *names;
    if (!PyArg_ParseTuple(args, "O!O&sO", &kernel_type, &self, as_program, &program, &name,
                          &names) ||
        !as_empty(ARGUMENT(0), &self) || (names != Py_None && !(order = strings_from(names))))
        return NULL;
    yoke_kernel *found;
    size_t count = order ? (size_t)PyTuple_GET_SIZE(names) : 0;
    bool ok = CALL(order ? yoke_program_kernel_ordered(program, name, order, count, &found)
                         : yoke_program_kernel(program, name, &found));
    PyMem_Free(order);
    if (!ok || !CALL(note_traits((kernel *)self, found)))
        return NULL;
    ((kernel *)self)->call = kernel_call;
    /* Before Python 3.12, a class written in Python does not inherit this flag. */
    Py_TYPE(self)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    return handle_fill(self, HANDLE_kernel, found, ARGUMENT(1));
}

PyMethodDef launch_functions[] = {ENTRY(program_kernel), {0}};
