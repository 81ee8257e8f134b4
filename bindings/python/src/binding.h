/* Declarations that the files of the extension module yoke._yoke share.
 *
 * The module is a thin, private layer over yoke.h. The Python files in ../yoke build the public
 * classes on it. A function that makes a handle takes an empty Handle as its first argument and
 * fills it. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <yoke/yoke.h>

/* ---- call.c: the GIL, errors, Ctrl-C and callbacks ---- */

/* Calls the library with the GIL released. False means that an exception is set. */
#define CALL(call) (call_begin(), call_end(call))
void call_begin(void);
bool call_end(yoke_status status);
/* Takes the GIL back, and leaves `status` to the caller. */
yoke_status call_return(yoke_status status);
/* Raises the exception for a failure, unless a callback or a signal has raised one already. */
bool succeeded(yoke_status status);
/* The same, with the exception made by this function of yoke._errors. */
bool succeeded_with(yoke_status status, const char *maker);
/* The exception for this thread's last failure. */
PyObject *exception_for(yoke_status status, const char *maker);
/* Whether the exception that is set is a yoke.Error, as opposed to a signal's. */
bool raised_by_yoke(void);
/* Raises yoke.ArgumentError and returns false. The format is PyUnicode_FromFormat's. */
bool refuse(const char *format, ...);
/* Turns the library's last warning, if there is one, into Python's. False if that raised. */
bool pass_on_warning(int stack_level);
/* A new reference to an attribute of a module, or NULL. */
PyObject *imported(const char *module, const char *name);

typedef enum wait_mode { WAIT_UNTIL_SIGNAL, WAIT_TO_THE_END, WAIT_NOT } wait_mode;
/* Sets how this thread's waits end, and returns the old setting. */
wait_mode set_wait_mode(wait_mode wanted);
int check_interrupt(void *user);

/* Brackets a callback's use of Python, on any thread. Entering fails once the interpreter is
 * exiting, since a thread that asks for the GIL then never comes back. */
typedef struct python_visit {
    PyGILState_STATE gil;
    PyObject *type, *value, *traceback;
} python_visit;
bool visit_begin(python_visit *state);
void visit_end(python_visit *state);
/* Calls `function` with `value`, whose reference it takes, where nobody can catch an exception. */
void notify(PyObject *function, PyObject *value);

/* True when the process is ending on Ctrl-C, and so must not wait for the device. */
bool abandoning(void);
int call_init(void);

static inline PyObject *none_if(bool ok) {
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* ---- text.c: strings and tuples ---- */

/* Decodes yoke's UTF-8, whose file names and compiler output may be damaged. NULL gives None. */
PyObject *text_of(const char *text);
/* Gives `item` to a new tuple, and returns that. If `item` is NULL, it drops the tuple instead. */
PyObject *tuple_with(PyObject *tuple, size_t index, PyObject *item);
/* A tuple, from a list that ends with NULL. */
PyObject *texts_of(const char *const *texts);
PyObject *tuple_of(const int64_t *numbers, size_t count);
/* For a call that counts through a list: None past the end, else `name`. */
PyObject *name_or_end(yoke_status status, const char *name);
/* Points into a tuple of str or bytes, and ends with NULL. Free it with PyMem_Free. */
const char **strings_from(PyObject *tuple);

/* ---- handle.c ---- */

typedef enum handle_kind {
    HANDLE_EMPTY,
    HANDLE_context,
    HANDLE_device,
    HANDLE_program,
    HANDLE_kernel,
    HANDLE_buffer,
    HANDLE_queue,
    HANDLE_event,
    HANDLE_graph,
    HANDLE_array
} handle_kind;

/* Where a launch takes other libraries' tensors, in DLPack's numbers. `type` is 0 if nowhere. */
typedef struct tensor_target {
    int32_t type, id;
    intptr_t stream; /* 0 until the target has been looked up */
} tensor_target;

typedef struct handle {
    PyObject ob_base;
    void *pointer;
    handle_kind kind;
    bool closed;
    PyObject *owner;  /* the handle that this one must not outlive */
    PyObject *kept;   /* what yoke points to until the close: wrapped memory, the log function */
    PyObject *layout; /* of a buffer or array, made when a kernel first needs it */
    tensor_target target; /* of a kernel or queue */
} handle;

extern PyTypeObject handle_type;
int handle_init(PyObject *module);

/* Fills an empty handle and retains `pointer`. `owner` may be NULL. Returns None. */
PyObject *handle_fill(handle *self, handle_kind kind, void *pointer, PyObject *owner);
/* The pointer in `object`, or NULL with an exception if it is no handle of this kind. */
void *handle_pointer(PyObject *object, handle_kind kind);

/* Converters for PyArg_ParseTuple's "O&". */
int as_empty(PyObject *object, handle **result);
int as_context(PyObject *object, yoke_context **result);
int as_program(PyObject *object, yoke_program **result);
int as_kernel(PyObject *object, yoke_kernel **result);
int as_buffer(PyObject *object, yoke_buffer **result);
int as_event(PyObject *object, yoke_event **result);
int as_graph(PyObject *object, yoke_graph **result);
/* These two take None for NULL. */
int as_device(PyObject *object, yoke_device **result);
int as_queue(PyObject *object, yoke_queue **result);
int as_size(PyObject *object, size_t *result);

/* Defines the function KIND_VERB(handle), which calls yoke_KIND_VERB. */
#define DEFINE_ACTION(kind, verb)                                                                  \
    static PyObject *kind##_##verb(PyObject *Py_UNUSED(module), PyObject *object) {                \
        void *pointer = handle_pointer(object, HANDLE_##kind);                                     \
        return none_if(pointer && CALL(yoke_##kind##_##verb(pointer)));                            \
    }
/* Begins a function of a tuple `args`, and lists either sort in a table. */
#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define ENTRY(name)                                                                                \
    { #name, name, METH_VARARGS, NULL }
#define ACTION_ENTRY(name)                                                                         \
    { #name, name, METH_O, NULL }
#define ARGUMENT(index) PyTuple_GET_ITEM(args, index)

/* ---- argument.c ---- */

extern PyTypeObject argument_type;

typedef enum conversion { CONVERTED, NEEDS_PYTHON, CONVERSION_FAILED } conversion;
/* Converts a number, None, a Buffer, an Array or an Argument. `arg` borrows from `value`. With
 * NEEDS_PYTHON, `arg` holds only the marks. */
conversion argument_convert(PyObject *value, yoke_arg *arg);
/* The object inside yoke.out(x) and the other markers; else `value` itself. A borrowed reference.
 */
PyObject *argument_unmarked(PyObject *value);
/* A converter for PyArg_ParseTuple that takes an ARRAY Argument. */
int as_plain_array(PyObject *object, yoke_arg *array);
/* Raises for a value that the Python layer should have prepared. */
bool argument_converted(conversion result);
int argument_init(PyObject *module);

/* ---- plain.c ---- */

/* Completes an `arg` that argument_convert left with NEEDS_PYTHON, if `value` is a packed array. */
conversion plain_array_convert(PyObject *value, yoke_arg *arg);
/* The element type for NumPy's kind letter and size, or YOKE_UNKNOWN. */
yoke_type type_of_kind(char kind, size_t bytes);
int plain_init(void);

/* ---- tensor.c and dlpack.c ---- */

/* Completes an `arg` that argument_convert left with NEEDS_PYTHON, if `value` is a contiguous
 * tensor on the target. Drop `held` after the launch, whatever the result. */
conversion tensor_convert(PyObject *value, const tensor_target *target, yoke_arg *arg,
                          PyObject **held);
/* YOKE_UNKNOWN if there is no such element type. */
yoke_type type_of_dlpack(unsigned code, unsigned bits, unsigned lanes);
int tensor_init(void);

/* ---- layout.c ---- */

/* NULL gives None. */
PyObject *layout_tuple(const yoke_layout *layout);
/* The layout in a capsule from layout_new, or NULL with an exception. */
const yoke_layout *layout_pointer(PyObject *capsule);

/* ---- block.c ---- */

typedef enum block_kind { BLOCK_MAP, BLOCK_SCOPE, BLOCK_COMPUTE, BLOCK_RECORD } block_kind;
extern PyTypeObject block_type;
bool any_thread_records(void);

/* ---- launch.c and keywords.c ---- */

extern PyTypeObject kernel_type;
int keywords_init(void);

/* ---- tune.c ---- */

/* `settings` is (defines, groups as bytes, seconds, tolerance, report). Returns (the best trial,
 * dims, the untuned time). */
PyObject *tune_kernel(yoke_kernel *kernel, PyObject *settings, yoke_queue *queue,
                      const yoke_geometry *geometry, const yoke_arg *args, size_t count);

extern PyMethodDef call_functions[], handle_functions[], context_functions[], device_functions[],
    program_functions[], launch_functions[], buffer_functions[], queue_functions[],
    dlpack_functions[], layout_functions[], array_functions[], array_call_functions[];

#endif
