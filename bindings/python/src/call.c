/* Calls from Python into the library and back: releasing the GIL, raising errors, letting Ctrl-C
 * end a wait, and running Python callbacks on the library's threads. */
#include "binding.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static _Thread_local struct {
    PyThreadState *state;
    unsigned calls; /* a callback may call yoke again */
    wait_mode wait_mode;
} this_thread;

static PyObject *errors, *error_class;
static atomic_bool exiting;
static atomic_uint visitors;
static bool abandoned;

void call_begin(void) {
    this_thread.calls++;
    this_thread.state = PyEval_SaveThread();
}

yoke_status call_return(yoke_status status) {
    PyEval_RestoreThread(this_thread.state);
    this_thread.calls--;
    return status;
}

bool call_end(yoke_status status) {
    return succeeded(call_return(status));
}

PyObject *exception_for(yoke_status status, const char *maker) {
    long long native = yoke_last_native_error();
    return PyObject_CallMethod(errors, maker, "sNL", yoke_status_name(status),
                               text_of(yoke_last_error()), native);
}

static bool raise_error(PyObject *error) {
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return false;
}

bool succeeded_with(yoke_status status, const char *maker) {
    if (PyErr_Occurred())
        return false;
    return status == YOKE_OK || raise_error(exception_for(status, maker));
}

bool succeeded(yoke_status status) {
    return succeeded_with(status, "make_error");
}

bool raised_by_yoke(void) {
    return PyErr_ExceptionMatches(error_class);
}

bool refuse(const char *format, ...) {
    PyErr_Clear();
    va_list values;
    va_start(values, format);
    PyObject *message = PyUnicode_FromFormatV(format, values);
    va_end(values);
    return raise_error(PyObject_CallMethod(errors, "make_error", "sNi",
                                           yoke_status_name(YOKE_ERROR_ARGUMENT), message, 0));
}

bool pass_on_warning(int stack_level) {
    const char *warning = yoke_take_warning();
    return !warning || PyErr_WarnEx(PyExc_RuntimeWarning, warning, stack_level) == 0;
}

PyObject *imported(const char *module, const char *name) {
    PyObject *found = PyImport_ImportModule(module);
    PyObject *attribute = found ? PyObject_GetAttrString(found, name) : NULL;
    Py_XDECREF(found);
    return attribute;
}

wait_mode set_wait_mode(wait_mode wanted) {
    wait_mode old = this_thread.wait_mode;
    this_thread.wait_mode = wanted;
    return old;
}

/* Python runs signal handlers on the main thread alone, which is also the one that finalizes. */
static bool main_thread_is_calling(void) {
    return this_thread.calls > 0 && gettid() == getpid();
}

int check_interrupt(void *Py_UNUSED(user)) {
    if (this_thread.wait_mode != WAIT_UNTIL_SIGNAL)
        return this_thread.wait_mode == WAIT_NOT;
    if (!main_thread_is_calling())
        return 0;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    PyGILState_Release(gil);
    return raised;
}

bool visit_begin(python_visit *state) {
    visitors++;
    if (exiting && !main_thread_is_calling()) {
        visitors--;
        return false;
    }
    state->gil = PyGILState_Ensure();
    PyErr_Fetch(&state->type, &state->value, &state->traceback);
    return true;
}

void visit_end(python_visit *state) {
    PyErr_Restore(state->type, state->value, state->traceback);
    PyGILState_Release(state->gil);
    visitors--;
}

void notify(PyObject *function, PyObject *value) {
    PyObject *result = value ? PyObject_CallOneArg(function, value) : NULL;
    if (!result && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) {
        /* Ctrl-C happened to land here; it is meant for the code that called yoke. */
        PyErr_Clear();
        PyErr_SetInterrupt();
    } else if (!result) {
        PyErr_WriteUnraisable(function);
    }
    Py_XDECREF(result);
    Py_XDECREF(value);
}

bool abandoning(void) {
    return abandoned;
}

/* Lets the callbacks that are running end, and keeps later ones out of the interpreter. */
FUNCTION(prepare_exit) {
    int abandon;
    if (!PyArg_ParseTuple(args, "p", &abandon))
        return NULL;
    abandoned = abandon;
    exiting = true;
    call_begin();
    while (visitors > 0 && !abandon)
        usleep(1000);
    return none_if(call_end(YOKE_OK));
}

static void forget_visitors(void) {
    visitors = 0;
}

int call_init(void) {
    if (pthread_atfork(NULL, NULL, forget_visitors) != 0) {
        PyErr_NoMemory();
        return -1;
    }
    errors = PyImport_ImportModule("yoke._errors");
    error_class = errors ? PyObject_GetAttrString(errors, "Error") : NULL;
    return error_class ? 0 : -1;
}

PyMethodDef call_functions[] = {ENTRY(prepare_exit), {0}};
