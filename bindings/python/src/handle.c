/* Handle: the base class of every Python object that wraps one of the library's.
 *
 * A Handle retains its pointer, so the pointer stays valid even after a scope or context has closed
 * the object. The garbage collector closes a Handle in its finalizer, which in a reference cycle
 * runs before any wrapped memory can be freed. */
#include "binding.h"
#include <yoke/array.h>

typedef struct handle_class {
    const char *name;
    void (*retain)(void *pointer);
    yoke_status (*close)(void *pointer);
    yoke_status (*release)(void *pointer);
} handle_class;

#define DEFINE_LIFETIME(kind)                                                                      \
    static void retain_##kind(void *pointer) {                                                     \
        yoke_##kind##_retain(pointer);                                                             \
    }                                                                                              \
    static yoke_status close_##kind(void *pointer) {                                               \
        return yoke_##kind##_close(pointer);                                                       \
    }                                                                                              \
    static yoke_status release_##kind(void *pointer) {                                             \
        return yoke_##kind##_release(pointer);                                                     \
    }
#define LIFETIME(kind) retain_##kind, close_##kind, release_##kind

DEFINE_LIFETIME(context)
DEFINE_LIFETIME(program)
DEFINE_LIFETIME(buffer)
DEFINE_LIFETIME(queue)
DEFINE_LIFETIME(event)
DEFINE_LIFETIME(graph)
DEFINE_LIFETIME(array)

static PyObject *unclosed;

static const handle_class classes[] = {
    [HANDLE_EMPTY] = {.name = "an empty handle"},
    [HANDLE_context] = {"a yoke.Context", LIFETIME(context)},
    [HANDLE_device] = {.name = "a yoke.Device"},
    [HANDLE_program] = {"a yoke.Program", LIFETIME(program)},
    [HANDLE_kernel] = {.name = "a yoke.Kernel"},
    [HANDLE_buffer] = {"a yoke.Buffer", LIFETIME(buffer)},
    [HANDLE_queue] = {"a yoke.Queue", LIFETIME(queue)},
    [HANDLE_event] = {"a yoke.Event", LIFETIME(event)},
    [HANDLE_graph] = {"a yoke.Graph", LIFETIME(graph)},
    [HANDLE_array] = {"a yoke.array.Array", LIFETIME(array)},
};

PyObject *handle_fill(handle *self, handle_kind kind, void *pointer, PyObject *owner) {
    self->kind = kind;
    self->pointer = pointer;
    self->owner = Py_XNewRef(owner);
    if (classes[kind].retain)
        classes[kind].retain(pointer);
    Py_RETURN_NONE;
}

static handle *handle_of(PyObject *object, handle_kind kind) {
    if (PyObject_TypeCheck(object, &handle_type) && ((handle *)object)->kind == kind)
        return (handle *)object;
    refuse("expected %s, got %s", classes[kind].name, Py_TYPE(object)->tp_name);
    return NULL;
}

void *handle_pointer(PyObject *object, handle_kind kind) {
    handle *self = handle_of(object, kind);
    return self ? self->pointer : NULL;
}

int as_empty(PyObject *object, handle **result) {
    *result = handle_of(object, HANDLE_EMPTY);
    return *result != NULL;
}

#define DEFINE_CONVERTER(kind, takes_none)                                                         \
    int as_##kind(PyObject *object, yoke_##kind **result) {                                        \
        bool is_none = (takes_none) && object == Py_None;                                          \
        *result = is_none ? NULL : handle_pointer(object, HANDLE_##kind);                          \
        return is_none || *result;                                                                 \
    }
DEFINE_CONVERTER(context, false)
DEFINE_CONVERTER(device, true)
DEFINE_CONVERTER(program, false)
DEFINE_CONVERTER(kernel, false)
DEFINE_CONVERTER(buffer, false)
DEFINE_CONVERTER(queue, true)
DEFINE_CONVERTER(event, false)
DEFINE_CONVERTER(graph, false)

int as_size(PyObject *object, size_t *result) {
    PyObject *index = PyNumber_Index(object);
    *result = index ? PyLong_AsSize_t(index) : SIZE_MAX;
    Py_XDECREF(index);
    if (*result == SIZE_MAX && PyErr_Occurred())
        return refuse("expected a whole number from 0 to 2**64 - 1, got %R", object);
    return true;
}

static yoke_status close_with(handle *self, wait_mode wanted) {
    if (self->closed || !classes[self->kind].close)
        return YOKE_OK;
    wait_mode old = set_wait_mode(wanted);
    call_begin();
    yoke_status status = call_return(classes[self->kind].close(self->pointer));
    set_wait_mode(old);
    self->closed = status != YOKE_ERROR_INTERRUPTED && status != YOKE_ERROR_STATE;
    return status;
}

/* Ctrl-C ended a finalizer's wait. The handle, and with it any memory that the device still uses,
 * goes to a list that Context.finish() empties. The interrupt is raised again in the caller. */
static void postpone_close(PyObject *object) {
    bool by_ctrl_c = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    if (!by_ctrl_c && PyErr_Occurred())
        PyErr_WriteUnraisable((PyObject *)Py_TYPE(object));
    PyErr_Clear();
    if (PyList_Append(unclosed, object) < 0)
        Py_INCREF(object);
    if (by_ctrl_c)
        PyErr_SetInterrupt();
}

static void handle_finalize(PyObject *object) {
    if (abandoning()) {
        Py_INCREF(object); /* lives on, with the memory that the device may still be using */
        return;
    }
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    bool interrupted = type && PyErr_GivenExceptionMatches(type, PyExc_KeyboardInterrupt);
    yoke_status status = close_with((handle *)object, interrupted ? WAIT_NOT : WAIT_UNTIL_SIGNAL);
    if (status == YOKE_ERROR_INTERRUPTED || PyErr_Occurred())
        postpone_close(object);
    else if (status != YOKE_ERROR_FORKED && status != YOKE_ERROR_RELEASED && !succeeded(status))
        PyErr_WriteUnraisable((PyObject *)Py_TYPE(object));
    PyErr_Restore(type, value, traceback);
}

static int handle_traverse(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT(((handle *)object)->owner);
    Py_VISIT(((handle *)object)->kept);
    return 0;
}

/* Owners alone form no cycle, so they stay until the handle goes. */
static int handle_clear(PyObject *object) {
    Py_CLEAR(((handle *)object)->kept);
    return 0;
}

static void handle_dealloc(PyObject *object) {
    handle *self = (handle *)object;
    if (PyObject_CallFinalizerFromDealloc(object) < 0)
        return;
    PyObject_GC_UnTrack(object);
    if (classes[self->kind].release) {
        call_begin();
        (void)call_return(classes[self->kind].release(self->pointer));
    }
    Py_XDECREF(self->layout);
    Py_XDECREF(self->kept);
    Py_XDECREF(self->owner);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *handle_address(PyObject *object, void *Py_UNUSED(closure)) {
    return PyLong_FromVoidPtr(((handle *)object)->pointer);
}

static PyObject *handle_closed(PyObject *object, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(((handle *)object)->closed);
}

PyTypeObject handle_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "yoke._yoke.Handle",
    .tp_basicsize = sizeof(handle),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew,
    .tp_finalize = handle_finalize,
    .tp_traverse = handle_traverse,
    .tp_clear = handle_clear,
    .tp_dealloc = handle_dealloc,
    .tp_getset = (PyGetSetDef[]){{.name = "_address", .get = handle_address},
                                 {.name = "_closed", .get = handle_closed},
                                 {0}},
};

/* (handle, wait) tells whether it is closed. It stays open if Ctrl-C ends the wait or, without
 * `wait`, if its work is still running. */
FUNCTION(handle_close) {
    handle *self;
    int wait = true;
    if (!PyArg_ParseTuple(args, "O!|p", &handle_type, &self, &wait))
        return NULL;
    yoke_status status = close_with(self, wait ? WAIT_UNTIL_SIGNAL : WAIT_NOT);
    bool busy = !wait && status == YOKE_ERROR_INTERRUPTED;
    return succeeded(busy ? YOKE_OK : status) ? PyBool_FromLong(!busy) : NULL;
}

int handle_init(PyObject *module) {
    unclosed = PyList_New(0);
    return PyModule_AddObjectRef(module, "unclosed", unclosed);
}

DEFINE_ACTION(program, keep)
DEFINE_ACTION(buffer, keep)
DEFINE_ACTION(queue, keep)
DEFINE_ACTION(event, keep)
DEFINE_ACTION(graph, keep)
DEFINE_ACTION(array, keep)

PyMethodDef handle_functions[] = {ENTRY(handle_close),       ACTION_ENTRY(program_keep),
                                  ACTION_ENTRY(buffer_keep), ACTION_ENTRY(queue_keep),
                                  ACTION_ENTRY(event_keep),  ACTION_ENTRY(graph_keep),
                                  ACTION_ENTRY(array_keep),  {0}};
