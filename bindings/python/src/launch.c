/* Calls a kernel. A call with numbers, buffers and packed arrays runs no Python code. Any other
 * call goes to the subclass's _prepare_and_launch, which converts the arguments and calls _launch.
 */
#include "binding.h"

/* What a parameter accepts, noted once so that a call need not ask the library. */
enum { TAKES_PLAIN_ARRAY = 1 << 0, NEEDS_LAYOUT = 1 << 1 };

typedef struct kernel {
    handle base;
    vectorcallfunc call;
    uint8_t traits[YOKE_MAX_PARAMS]; /* by position */
    uint8_t named_traits;            /* what is safe to assume of an argument given by name */
    unsigned hidden_keywords;        /* a bit for each that a parameter's name hides */
} kernel;

/* From CLUSTER on, a parameter of the same name hides the keyword. */
enum { SIZE, GROUP, OFFSET, QUEUE, GRID, BLOCK, SHARED, CLUSTER, COOPERATIVE, KEYWORD_COUNT };
static const char *const keyword_names[KEYWORD_COUNT] = {
    "size", "group", "offset", "queue", "grid", "block", "shared", "cluster", "cooperative"};
static PyObject *keywords[KEYWORD_COUNT];

typedef struct launch {
    const kernel *object;
    yoke_kernel *kernel;
    bool has_plain_arrays;
    PyObject *given[KEYWORD_COUNT]; /* NULL for one left out or None */
    size_t count;
    yoke_arg args[YOKE_MAX_PARAMS];
} launch;

/* Names in source code are interned, so that the first loop nearly always ends the search. */
static int keyword_index(PyObject *name) {
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (name == keywords[i])
            return i;
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (PyUnicode_Compare(name, keywords[i]) == 0)
            return i;
    return -1;
}

static conversion too_many(const launch *self) {
    refuse("%s: expected %zu arguments, got more than %d", yoke_kernel_name(self->kernel),
           yoke_kernel_param_count(self->kernel), YOKE_MAX_PARAMS);
    return CONVERSION_FAILED;
}

static bool start_call(launch *self, PyObject *object) {
    self->object = (const kernel *)object;
    self->has_plain_arrays = false;
    self->count = 0;
    memset(self->given, 0, sizeof self->given);
    return as_kernel(object, &self->kernel);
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

/* `name` is NULL for an argument given by position. */
static conversion add_argument(launch *self, PyObject *name, PyObject *value) {
    if (self->count == YOKE_MAX_PARAMS)
        return too_many(self);
    uint8_t traits = name ? self->object->named_traits : self->object->traits[self->count];
    yoke_arg *arg = &self->args[self->count++];
    conversion result = argument_convert(value, arg);
    if (result == NEEDS_PYTHON && traits & TAKES_PLAIN_ARRAY) {
        result = plain_array_convert(argument_unmarked(value), arg);
        self->has_plain_arrays = true;
    } else if (result == CONVERTED && arg->kind == YOKE_ARG_BUFFER && traits & NEEDS_LAYOUT) {
        result = attach_layout((handle *)argument_unmarked(value), arg);
    }
    if (result == CONVERTED && name && !(arg->name = PyUnicode_AsUTF8(name)))
        return CONVERSION_FAILED;
    return result;
}

static conversion read_call(launch *self, PyObject *const *values, size_t count, PyObject *names) {
    conversion result = count > YOKE_MAX_PARAMS ? too_many(self) : CONVERTED;
    for (size_t i = 0; i < count && result == CONVERTED; i++)
        result = add_argument(self, NULL, values[i]);
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names) && result == CONVERTED; i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i), *value = values[count + (size_t)i];
        int keyword = keyword_index(name);
        if (keyword < 0 || self->object->hidden_keywords >> keyword & 1)
            result = add_argument(self, name, value);
        else if (value != Py_None)
            self->given[keyword] = value;
    }
    return result;
}

static bool read_number(PyObject *value, uint64_t *number) {
    size_t size;
    bool valid = as_size(value, &size);
    *number = size;
    return valid;
}

/* Reads a keyword that takes one to three numbers. Returns how many, or 0 with an exception. */
static uint32_t read_triple(const launch *self, int keyword, uint64_t numbers[3]) {
    PyObject *value = self->given[keyword];
    Py_ssize_t dims = 0;
    if (!PyTuple_Check(value) && !PyList_Check(value)) {
        dims = read_number(value, numbers);
    } else {
        PyObject *tuple = PySequence_Tuple(value);
        dims = tuple && PyTuple_GET_SIZE(tuple) <= 3 ? PyTuple_GET_SIZE(tuple) : 0;
        for (Py_ssize_t i = 0; i < dims; i++)
            if (!read_number(PyTuple_GET_ITEM(tuple, i), &numbers[i]))
                dims = 0;
        Py_XDECREF(tuple);
    }
    if (dims == 0)
        refuse("%s: %s= takes a whole number that is not negative, or a tuple of up to three, "
               "got %R",
               yoke_kernel_name(self->kernel), keyword_names[keyword], value);
    return (uint32_t)dims;
}

static bool read_like_size(const launch *self, int keyword, uint32_t dims, uint64_t numbers[3]) {
    uint32_t found = self->given[keyword] ? read_triple(self, keyword, numbers) : dims;
    if (found != 0 && found != dims)
        return refuse("%s: %s= needs as many dimensions as the launch has, %u, got %R",
                      yoke_kernel_name(self->kernel), keyword_names[keyword], dims,
                      self->given[keyword]);
    return found != 0;
}

static bool read_size(const launch *self, yoke_geometry *geometry) {
    geometry->dims = read_triple(self, SIZE, geometry->size);
    return geometry->dims && read_like_size(self, GROUP, geometry->dims, geometry->group);
}

/* As in CUDA, a dimension that the grid or the block leaves out is 1. */
static bool read_grid(const launch *self, yoke_geometry *geometry) {
    geometry->flags = YOKE_GEOMETRY_GRID;
    geometry->group[1] = geometry->group[2] = 1;
    uint32_t grid = read_triple(self, GRID, geometry->size);
    uint32_t block = grid ? read_triple(self, BLOCK, geometry->group) : 0;
    geometry->dims = grid > block ? grid : block;
    return block != 0;
}

static bool read_cooperation(const launch *self, yoke_geometry *geometry) {
    int cooperative = self->given[COOPERATIVE] ? PyObject_IsTrue(self->given[COOPERATIVE]) : 0;
    geometry->flags |= cooperative ? YOKE_GEOMETRY_COOPERATIVE : 0;
    return cooperative >= 0 &&
           (!self->given[CLUSTER] || read_triple(self, CLUSTER, geometry->cluster));
}

static bool read_geometry(const launch *self, yoke_geometry *geometry) {
    PyObject *const *given = self->given;
    bool by_size = given[SIZE] && !given[GRID] && !given[BLOCK];
    bool by_grid = given[GRID] && given[BLOCK] && !given[SIZE] && !given[GROUP];
    if (!by_size && !by_grid)
        return refuse("%s: a launch takes either size= (work-items, with group= if you wish), or "
                      "both grid= and block=",
                      yoke_kernel_name(self->kernel));
    return (by_size ? read_size(self, geometry) : read_grid(self, geometry)) &&
           read_like_size(self, OFFSET, geometry->dims, geometry->offset) &&
           (!given[SHARED] || read_number(given[SHARED], &geometry->shared_bytes)) &&
           read_cooperation(self, geometry);
}

static PyObject *send_launch(const launch *self, int stack_level) {
    yoke_geometry geometry = {.struct_size = sizeof geometry, .size = {1, 1, 1}};
    yoke_queue *queue = NULL;
    return none_if(read_geometry(self, &geometry) &&
                   (!self->given[QUEUE] || as_queue(self->given[QUEUE], &queue)) &&
                   CALL(yoke_launch(self->kernel, queue, &geometry, self->args, self->count)) &&
                   (geometry.dims == 1 || pass_on_warning(stack_level)));
}

static PyObject *kernel_launch(PyObject *self, PyObject *const *values, Py_ssize_t count,
                               PyObject *names) {
    launch call;
    if (!start_call(&call, self) ||
        !argument_converted(read_call(&call, values, (size_t)count, names)))
        return NULL;
    return send_launch(&call, 2);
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
    if (result != NEEDS_PYTHON) {
        PyObject *sent = result == CONVERTED ? send_launch(&call, 1) : NULL;
        if (!sent && call.has_plain_arrays && !raised_by_yoke())
            keep_in_flight(self, values, PyVectorcall_NARGS(count));
        return sent;
    }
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
                                  {0}},
};

static yoke_status note_traits(kernel *self, const yoke_kernel *found) {
    for (size_t i = 0; i < yoke_kernel_param_count(found); i++) {
        yoke_param param = {.struct_size = sizeof param};
        yoke_status status = yoke_kernel_param(found, i, &param);
        if (status != YOKE_OK)
            return status;
        for (unsigned keyword = CLUSTER; keyword < KEYWORD_COUNT; keyword++)
            if (strcmp(param.name, keyword_names[keyword]) == 0)
                self->hidden_keywords |= 1U << keyword;
        if (param.kind == YOKE_PARAM_VALUE || param.kind == YOKE_PARAM_LOCAL)
            continue;
        bool plain = !param.layout && param.kind == YOKE_PARAM_BUFFER;
        self->traits[i] = plain ? TAKES_PLAIN_ARRAY : NEEDS_LAYOUT;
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

static bool read_pairs(launch *self, PyObject *pairs) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pairs); i++) {
        PyObject *name, *value;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(pairs, i), "OO", &name, &value))
            return false;
        if (!argument_converted(add_argument(self, name == Py_None ? NULL : name, value)))
            return false;
    }
    return true;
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

/* (kernel, ((name or None, value), ...), items, chunk_items, device, progress) */
FUNCTION(kernel_stream) {
    launch call;
    PyObject *object, *pairs, *progress;
    size_t items, chunk_items;
    yoke_device *device;
    if (!PyArg_ParseTuple(args, "O!O!O&O&O&O", &kernel_type, &object, &PyTuple_Type, &pairs,
                          as_size, &items, as_size, &chunk_items, as_device, &device, &progress) ||
        !start_call(&call, object) || !read_pairs(&call, pairs))
        return NULL;
    yoke_stream_params params = {.struct_size = sizeof params,
                                 .items = items,
                                 .chunk_items = chunk_items,
                                 .device = device,
                                 .progress = report_progress,
                                 .user = progress};
    return none_if(CALL(yoke_stream(call.kernel, &params, call.args, call.count)));
}

int launch_init(void) {
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (!(keywords[i] = PyUnicode_InternFromString(keyword_names[i])))
            return -1;
    return 0;
}

PyMethodDef launch_functions[] = {ENTRY(program_kernel), ENTRY(kernel_stream), {0}};
