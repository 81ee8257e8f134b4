/* Kernel.tune's call of the library. launch.c has converted the arguments. */
#include "binding.h"

/* (group, defines, seconds, problem) */
static PyObject *trial_tuple(const yoke_trial *trial) {
    const int64_t group[] = {(int64_t)trial->group[0], (int64_t)trial->group[1],
                             (int64_t)trial->group[2]};
    return Py_BuildValue("NNdN", tuple_of(group, 3), texts_of(trial->defines), trial->seconds,
                         text_of(trial->problem));
}

/* An exception stays set on the thread, for the call of yoke_kernel_tune to raise. */
static int report_trial(const yoke_trial *trial, size_t done, size_t total, void *function) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallFunction(function, "Nnn", trial_tuple(trial), (Py_ssize_t)done,
                                         (Py_ssize_t)total));
    bool raised = PyErr_Occurred() != NULL;
    PyGILState_Release(gil);
    return raised;
}

PyObject *tune_kernel(yoke_kernel *kernel, PyObject *settings, yoke_queue *queue,
                      const yoke_geometry *geometry, const yoke_arg *args, size_t count) {
    yoke_tune_params params = {.struct_size = sizeof params,
                               .device = queue ? yoke_queue_device(queue) : NULL,
                               .progress = report_trial};
    PyObject *defines, *report;
    const char *groups;
    Py_ssize_t group_bytes;
    if (!PyArg_ParseTuple(settings, "O!y#ddO", &PyTuple_Type, &defines, &groups, &group_bytes,
                          &params.seconds, &params.tolerance, &report))
        return NULL;
    const char **words = strings_from(defines);
    params.defines = words;
    params.groups = (const void *)groups;
    params.group_count = (size_t)group_bytes / sizeof *params.groups;
    params.user = report;
    yoke_trial best = {.struct_size = sizeof best};
    bool ok = words && CALL(yoke_kernel_tune(kernel, &params, geometry, args, count, &best));
    PyMem_Free(words);
    PyObject *result =
        ok ? Py_BuildValue("Nid", trial_tuple(&best), (int)geometry->dims, best.untuned_seconds)
           : NULL;
    /* Python makes a Program of its own from the winning values, and finds this build in the cache.
     */
    call_begin();
    (void)call_return(yoke_program_close(best.program));
    return result;
}
