/* Queues, events and graphs. */
#include "binding.h"

/* (empty, context, device, priority) */
FUNCTION(queue_create) {
    handle *self;
    yoke_context *context;
    yoke_device *device;
    int priority;
    yoke_queue *queue;
    if (!PyArg_ParseTuple(args, "O&O&O&i", as_empty, &self, as_context, &context, as_device,
                          &device, &priority) ||
        !CALL(yoke_queue_create(context, device, priority, &queue)))
        return NULL;
    return handle_fill(self, HANDLE_queue, queue, ARGUMENT(1));
}

/* (empty, device, stream) */
FUNCTION(queue_wrap_native) {
    handle *self;
    yoke_device *device;
    size_t stream;
    yoke_queue *queue;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_empty, &self, as_device, &device, as_size, &stream) ||
        !CALL(yoke_queue_wrap_native(device, (intptr_t)stream, &queue)))
        return NULL;
    return handle_fill(self, HANDLE_queue, queue, ARGUMENT(1));
}

/* (empty, device) */
FUNCTION(device_queue) {
    handle *self;
    yoke_device *device;
    yoke_queue *queue;
    if (!PyArg_ParseTuple(args, "O&O&", as_empty, &self, as_device, &device) ||
        !CALL(yoke_device_queue(device, &queue)))
        return NULL;
    return handle_fill(self, HANDLE_queue, queue, ARGUMENT(1));
}

DEFINE_ACTION(queue, flush)
DEFINE_ACTION(queue, finish)

static void report_done(yoke_status status, void *function) {
    python_visit state;
    if (!visit_begin(&state))
        return;
    notify(function, status == YOKE_OK ? Py_NewRef(Py_None) : exception_for(status, "make_error"));
    Py_DECREF((PyObject *)function);
    visit_end(&state);
}

FUNCTION(queue_callback) {
    yoke_queue *queue;
    PyObject *function;
    if (!PyArg_ParseTuple(args, "O&O", as_queue, &queue, &function))
        return NULL;
    Py_INCREF(function);
    call_begin();
    yoke_status status = call_return(yoke_queue_callback(queue, report_done, function));
    if (status != YOKE_OK)
        Py_DECREF(function);
    return none_if(succeeded(status));
}

FUNCTION(queue_mark) {
    yoke_queue *queue;
    const char *name;
    return none_if(PyArg_ParseTuple(args, "O&s", as_queue, &queue, &name) &&
                   CALL(yoke_queue_mark(queue, name)));
}

FUNCTION(queue_native) {
    yoke_queue *queue;
    intptr_t stream;
    if (!PyArg_ParseTuple(args, "O&", as_queue, &queue) || !CALL(yoke_queue_native(queue, &stream)))
        return NULL;
    return PyLong_FromSsize_t(stream);
}

/* (empty, queue, timed) */
FUNCTION(queue_record) {
    handle *self;
    yoke_queue *queue;
    int timed;
    yoke_event *event;
    if (!PyArg_ParseTuple(args, "O&O&p", as_empty, &self, as_queue, &queue, &timed) ||
        !CALL(yoke_queue_record(queue, timed ? YOKE_EVENT_TIMED : 0, &event)))
        return NULL;
    return handle_fill(self, HANDLE_event, event, ARGUMENT(1));
}

FUNCTION(queue_wait) {
    yoke_queue *queue;
    yoke_event *event;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_queue, &queue, as_event, &event) &&
                   CALL(yoke_queue_wait(queue, event)));
}

/* (event, nanoseconds) tells whether it has happened. */
FUNCTION(event_wait) {
    yoke_event *event;
    size_t timeout;
    if (!PyArg_ParseTuple(args, "O&O&", as_event, &event, as_size, &timeout))
        return NULL;
    call_begin();
    yoke_status status = call_return(yoke_event_wait(event, timeout));
    bool late = status == YOKE_ERROR_TIMEOUT;
    return succeeded(late ? YOKE_OK : status) ? PyBool_FromLong(!late) : NULL;
}

FUNCTION(event_elapsed) {
    yoke_event *start, *end;
    double seconds;
    if (!PyArg_ParseTuple(args, "O&O&", as_event, &start, as_event, &end) ||
        !CALL(yoke_event_elapsed(start, end, &seconds)))
        return NULL;
    return PyFloat_FromDouble(seconds);
}

FUNCTION(graph_replay) {
    yoke_graph *graph;
    size_t times;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_graph, &graph, as_size, &times) &&
                   CALL(yoke_graph_replay(graph, times)));
}

/* (graph, launch, name, value) */
FUNCTION(graph_set) {
    yoke_graph *graph;
    size_t launch;
    const char *name;
    PyObject *value;
    yoke_arg arg;
    if (!PyArg_ParseTuple(args, "O&O&sO", as_graph, &graph, as_size, &launch, &name, &value) ||
        !argument_converted(argument_convert(value, &arg)))
        return NULL;
    arg.name = name;
    return none_if(CALL(yoke_graph_set(graph, launch, &arg)));
}

PyMethodDef queue_functions[] = {
    ENTRY(queue_create),       ENTRY(device_queue),        ENTRY(queue_wrap_native),
    ACTION_ENTRY(queue_flush), ACTION_ENTRY(queue_finish), ENTRY(queue_callback),
    ENTRY(queue_mark),         ENTRY(queue_native),        ENTRY(queue_record),
    ENTRY(queue_wait),         ENTRY(event_wait),          ENTRY(event_elapsed),
    ENTRY(graph_replay),       ENTRY(graph_set),           {0}};
