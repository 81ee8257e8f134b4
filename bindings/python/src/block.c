/* Block: the begin and the end of a mapping, scope, compute bracket or recording, for `with`.
 *
 * Python can raise KeyboardInterrupt between any two lines. Both halves are therefore in C, where
 * nothing comes between the library's call and the note that it was made: whatever began, ends. */
#include "binding.h"

typedef struct block {
    PyObject ob_base;
    block_kind kind;
    bool open;
    PyObject *subject; /* the buffer of a mapping; else the context */
    PyObject *detail;  /* a mapping's access, a bracket's name, a recording's empty graph */
    void *made;        /* a mapping's address, a recording's graph */
} block;

static Py_ssize_t recordings;

bool any_thread_records(void) {
    return recordings > 0;
}

static yoke_status begin(block *self, unsigned access, const char *name) {
    void *subject = ((handle *)self->subject)->pointer;
    switch (self->kind) {
    case BLOCK_MAP:
        return yoke_buffer_map(subject, 0, YOKE_ALL, access, &self->made);
    case BLOCK_SCOPE:
        return yoke_scope_begin(subject);
    case BLOCK_COMPUTE:
        return yoke_compute_begin(subject, name);
    default:
        return yoke_record_begin(subject, (yoke_graph **)&self->made);
    }
}

static yoke_status end(block *self) {
    void *subject = ((handle *)self->subject)->pointer;
    switch (self->kind) {
    case BLOCK_MAP:
        return yoke_buffer_unmap(subject, self->made);
    case BLOCK_SCOPE:
        return yoke_scope_end(subject);
    case BLOCK_COMPUTE:
        return yoke_compute_end(subject);
    default:
        return yoke_record_end(self->made);
    }
}

/* A block that Ctrl-C is leaving does not wait for its work. */
static yoke_status leave(block *self, bool interrupted) {
    self->open = false;
    recordings -= self->kind == BLOCK_RECORD;
    wait_mode old = set_wait_mode(interrupted ? WAIT_NOT : WAIT_UNTIL_SIGNAL);
    call_begin();
    yoke_status status = call_return(end(self));
    set_wait_mode(old);
    return interrupted && status == YOKE_ERROR_INTERRUPTED ? YOKE_OK : status;
}

/* Gives a mapping's address. */
static PyObject *block_enter(PyObject *object, PyObject *Py_UNUSED(nothing)) {
    block *self = (block *)object;
    unsigned access = 0;
    const char *name = NULL;
    handle *graph = NULL;
    if ((self->kind == BLOCK_MAP && !PyArg_Parse(self->detail, "I", &access)) ||
        (self->kind == BLOCK_COMPUTE && !PyArg_Parse(self->detail, "z", &name)) ||
        (self->kind == BLOCK_RECORD && !as_empty(self->detail, &graph)))
        return NULL;
    call_begin();
    yoke_status status = call_return(begin(self, access, name));
    self->open = status == YOKE_OK;
    if (self->open && graph) {
        recordings++;
        Py_DECREF(handle_fill(graph, HANDLE_graph, self->made, self->subject));
    }
    return succeeded(status) ? PyLong_FromVoidPtr(self->made) : NULL;
}

static PyObject *block_exit(PyObject *object, PyObject *args) {
    block *self = (block *)object;
    bool interrupted =
        PyTuple_GET_SIZE(args) && PyErr_GivenExceptionMatches(ARGUMENT(0), PyExc_KeyboardInterrupt);
    return none_if(!self->open || succeeded(leave(self, interrupted)));
}

/* (kind, subject, detail) */
static PyObject *block_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    int kind;
    PyObject *subject, *detail = Py_None;
    if (!PyArg_ParseTuple(args, "iO|O", &kind, &subject, &detail) ||
        !handle_pointer(subject, kind == BLOCK_MAP ? HANDLE_buffer : HANDLE_context))
        return NULL;
    block *self = (block *)type->tp_alloc(type, 0);
    if (self) {
        self->kind = (block_kind)kind;
        self->subject = Py_NewRef(subject);
        self->detail = Py_NewRef(detail);
    }
    return (PyObject *)self;
}

/* It is still open if a signal's exception came out of __enter__ after the begin. */
static void block_dealloc(PyObject *object) {
    block *self = (block *)object;
    if (self->open && !abandoning())
        (void)leave(self, true);
    Py_DECREF(self->subject);
    Py_DECREF(self->detail);
    Py_TYPE(object)->tp_free(object);
}

PyTypeObject block_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "yoke._yoke.Block",
    .tp_basicsize = sizeof(block),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = block_new,
    .tp_dealloc = block_dealloc,
    .tp_methods = (PyMethodDef[]){{"__enter__", block_enter, METH_NOARGS, NULL},
                                  {"__exit__", block_exit, METH_VARARGS, NULL},
                                  {0}},
};
