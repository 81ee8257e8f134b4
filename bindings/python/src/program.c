/* Builds programs, and reads their kernels' signatures and parameters. */
#include "binding.h"

/* Each item is (path or None, data, language, options, kernel name). Free it with PyMem_Free. */
static yoke_source *sources_from(PyObject *tuple) {
    yoke_source *sources = PyMem_Calloc((size_t)PyTuple_GET_SIZE(tuple) + 1, sizeof *sources);
    if (!sources)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; sources && i < PyTuple_GET_SIZE(tuple); i++) {
        yoke_source *source = &sources[i];
        PyObject *path;
        Py_ssize_t size;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(tuple, i), "Oz#zzz", &path, &source->data, &size,
                              &source->language, &source->options, &source->kernel_name) ||
            (path != Py_None && !PyArg_Parse(path, "y", &source->path))) {
            PyMem_Free(sources);
            return NULL;
        }
        source->struct_size = sizeof *source;
        source->size = (size_t)size;
    }
    return sources;
}

/* (empty, context, sources, options, name expressions, constants, flags) */
FUNCTION(program_create) {
    handle *self;
    yoke_context *context;
    PyObject *source_tuple, *name_tuple, *constant_tuple;
    yoke_program_params params = {.struct_size = sizeof params};
    if (!PyArg_ParseTuple(args, "O&O&O!zOOI", as_empty, &self, as_context, &context, &PyTuple_Type,
                          &source_tuple, &params.options, &name_tuple, &constant_tuple,
                          &params.flags))
        return NULL;
    yoke_source *sources = sources_from(source_tuple);
    const char **names = sources ? strings_from(name_tuple) : NULL;
    const char **constants = names ? strings_from(constant_tuple) : NULL;
    params.sources = sources;
    params.source_count = (size_t)PyTuple_GET_SIZE(source_tuple);
    params.name_expressions = names;
    params.constants = constants;
    yoke_program *program;
    bool ok = constants && CALL(yoke_program_create(context, &params, &program));
    PyMem_Free(sources);
    PyMem_Free(names);
    PyMem_Free(constants);
    return ok ? handle_fill(self, HANDLE_program, program, ARGUMENT(1)) : NULL;
}

FUNCTION(program_build) {
    yoke_program *program;
    yoke_device *device;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_program, &program, as_device, &device) &&
                   CALL(yoke_program_build(program, device)));
}

FUNCTION(program_status) {
    yoke_program *program;
    yoke_device *device;
    yoke_build_status status;
    if (!PyArg_ParseTuple(args, "O&O&", as_program, &program, as_device, &device) ||
        !CALL(yoke_program_status(program, device, &status)))
        return NULL;
    return PyLong_FromLong(status);
}

static PyObject *program_text(PyObject *args,
                              yoke_status (*get)(yoke_program *, yoke_device *, const char **)) {
    yoke_program *program;
    yoke_device *device;
    const char *text;
    if (!PyArg_ParseTuple(args, "O&O&", as_program, &program, as_device, &device) ||
        !CALL(get(program, device, &text)))
        return NULL;
    return text_of(text);
}

FUNCTION(program_log) {
    return program_text(args, yoke_program_log);
}

FUNCTION(program_code) {
    return program_text(args, yoke_program_code);
}

/* (empty, program, device, name, type) gives the number of elements. */
FUNCTION(program_global) {
    handle *self;
    yoke_program *program;
    yoke_device *device;
    const char *name;
    yoke_type type;
    yoke_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&O&O&sI", as_empty, &self, as_program, &program, as_device,
                          &device, &name, &type) ||
        !CALL(yoke_program_global(program, device, name, type, &buffer)))
        return NULL;
    Py_DECREF(handle_fill(self, HANDLE_buffer, buffer, ARGUMENT(1)));
    return PyLong_FromSize_t(yoke_buffer_count(buffer));
}

FUNCTION(program_kernel_name) {
    yoke_program *program;
    size_t index;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", as_program, &program, as_size, &index))
        return NULL;
    call_begin();
    yoke_status status = call_return(yoke_program_kernel_name(program, index, &name));
    return name_or_end(status, name);
}

FUNCTION(kernel_signature) {
    yoke_kernel *kernel;
    if (!PyArg_ParseTuple(args, "O&", as_kernel, &kernel))
        return NULL;
    return text_of(yoke_kernel_signature(kernel));
}

/* (kernel, index) gives (name, type name, kind, access, type, layout), or None past the last. */
FUNCTION(kernel_param) {
    yoke_kernel *kernel;
    size_t index;
    yoke_param param = {.struct_size = sizeof param};
    if (!PyArg_ParseTuple(args, "O&O&", as_kernel, &kernel, as_size, &index))
        return NULL;
    if (index >= yoke_kernel_param_count(kernel))
        Py_RETURN_NONE;
    if (!CALL(yoke_kernel_param(kernel, index, &param)))
        return NULL;
    return Py_BuildValue("NNiiINI", text_of(param.name), text_of(param.type_name), (int)param.kind,
                         (int)param.access, param.type, layout_tuple(param.layout), param.flags);
}

FUNCTION(kernel_occupancy) {
    yoke_kernel *kernel;
    yoke_device *device;
    size_t items, shared;
    uint32_t groups;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_kernel, &kernel, as_device, &device, as_size, &items,
                          as_size, &shared) ||
        !CALL(yoke_kernel_occupancy(kernel, device, items, shared, &groups)))
        return NULL;
    return PyLong_FromUnsignedLong(groups);
}

PyMethodDef program_functions[] = {ENTRY(program_create),
                                   ENTRY(program_build),
                                   ENTRY(program_status),
                                   ENTRY(program_log),
                                   ENTRY(program_code),
                                   ENTRY(program_global),
                                   ENTRY(program_kernel_name),
                                   ENTRY(kernel_signature),
                                   ENTRY(kernel_param),
                                   ENTRY(kernel_occupancy),
                                   {0}};
