/* Contexts: settings, counters, the log and the profile. */
#include "binding.h"

/* (empty, keys, values, flags) */
FUNCTION(context_open) {
    handle *self;
    PyObject *key_tuple, *value_tuple;
    unsigned flags;
    if (!PyArg_ParseTuple(args, "O&O!O!I", as_empty, &self, &PyTuple_Type, &key_tuple,
                          &PyTuple_Type, &value_tuple, &flags))
        return NULL;
    size_t count = (size_t)Py_MIN(PyTuple_GET_SIZE(key_tuple), PyTuple_GET_SIZE(value_tuple));
    const char **keys = strings_from(key_tuple);
    const char **values = keys ? strings_from(value_tuple) : NULL;
    yoke_context *context;
    bool ok = values && CALL(yoke_context_open_with(keys, values, count, flags, &context));
    PyMem_Free(keys);
    PyMem_Free(values);
    if (!ok)
        return NULL;
    Py_DECREF(handle_fill(self, HANDLE_context, context, NULL));
    return none_if(CALL(yoke_context_set_interrupt(context, check_interrupt, NULL)));
}

DEFINE_ACTION(context, finish)
DEFINE_ACTION(context, trim)

FUNCTION(context_mode) {
    yoke_context *context;
    if (!PyArg_ParseTuple(args, "O&", as_context, &context))
        return NULL;
    return PyLong_FromUnsignedLongLong(yoke_context_mode(context));
}

FUNCTION(context_set_mode) {
    yoke_context *context;
    size_t mode;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_context, &context, as_size, &mode) &&
                   CALL(yoke_context_set_mode(context, mode)));
}

static void write_log(const char *line, void *context) {
    python_visit state;
    if (!visit_begin(&state))
        return;
    PyObject *function = Py_XNewRef(((handle *)context)->kept);
    if (function)
        notify(function, text_of(line));
    Py_XDECREF(function);
    visit_end(&state);
}

FUNCTION(context_set_log) {
    yoke_context *context;
    PyObject *function;
    if (!PyArg_ParseTuple(args, "O&O", as_context, &context, &function))
        return NULL;
    handle *self = (handle *)ARGUMENT(0);
    bool wanted = function != Py_None;
    Py_XSETREF(self->kept, wanted ? Py_NewRef(function) : NULL);
    return none_if(CALL(yoke_context_set_log(context, wanted ? write_log : NULL, self)));
}

#define COUNTER(name) #name, (unsigned long long)stats.name

FUNCTION(context_stats) {
    yoke_context *context;
    yoke_stats stats = {.struct_size = sizeof stats};
    if (!PyArg_ParseTuple(args, "O&", as_context, &context) ||
        !CALL(yoke_context_stats(context, &stats)))
        return NULL;
    return Py_BuildValue("{sKsKsKsKsKsKsKsKsKsKsKsKsKsKsK}", COUNTER(launches), COUNTER(uploads),
                         COUNTER(upload_bytes), COUNTER(downloads), COUNTER(download_bytes),
                         COUNTER(skipped_copies), COUNTER(compiles), COUNTER(cache_hits),
                         COUNTER(evictions), COUNTER(device_copies), COUNTER(device_copy_bytes),
                         COUNTER(allocations), COUNTER(fences), COUNTER(batched_launches),
                         COUNTER(device_bytes));
}

FUNCTION(context_setting) {
    yoke_context *context;
    size_t index;
    yoke_setting setting = {.struct_size = sizeof setting};
    if (!PyArg_ParseTuple(args, "O&O&", as_context, &context, as_size, &index))
        return NULL;
    call_begin();
    yoke_status status = call_return(yoke_context_setting(context, index, &setting));
    if (status != YOKE_OK)
        return name_or_end(status, NULL);
    return Py_BuildValue("NNNNN", text_of(setting.section), text_of(setting.key),
                         text_of(setting.value), text_of(setting.origin), text_of(setting.help));
}

FUNCTION(context_backend) {
    yoke_context *context;
    size_t index;
    yoke_backend_info info = {.struct_size = sizeof info};
    if (!PyArg_ParseTuple(args, "O&O&", as_context, &context, as_size, &index))
        return NULL;
    call_begin();
    yoke_status status = call_return(yoke_context_backend(context, index, &info));
    if (status != YOKE_OK)
        return name_or_end(status, NULL);
    return Py_BuildValue("NNNNNNiNI", text_of(info.name), text_of(info.path),
                         text_of(info.description), text_of(info.problem), text_of(info.advice),
                         texts_of(info.languages), info.priority,
                         PyBool_FromLong(info.explicit_only), info.device_count);
}

FUNCTION(profile_count) {
    yoke_context *context;
    size_t kept;
    uint64_t dropped;
    if (!PyArg_ParseTuple(args, "O&", as_context, &context) ||
        !CALL(yoke_profile_count(context, &kept, &dropped)))
        return NULL;
    return Py_BuildValue("KK", (unsigned long long)kept, (unsigned long long)dropped);
}

FUNCTION(profile_get) {
    yoke_context *context;
    size_t index;
    yoke_profile_record record = {.struct_size = sizeof record};
    if (!PyArg_ParseTuple(args, "O&O&", as_context, &context, as_size, &index) ||
        !CALL(yoke_profile_get(context, index, &record)))
        return NULL;
    return Py_BuildValue("iNNKKKKK", (int)record.kind, text_of(record.name), text_of(record.lane),
                         (unsigned long long)record.bytes, (unsigned long long)record.queued,
                         (unsigned long long)record.submitted, (unsigned long long)record.started,
                         (unsigned long long)record.ended);
}

FUNCTION(profile_save) {
    yoke_context *context;
    const char *path;
    return none_if(PyArg_ParseTuple(args, "O&y", as_context, &context, &path) &&
                   CALL(yoke_profile_save(context, path)));
}

FUNCTION(profile_clear) {
    yoke_context *context;
    return none_if(PyArg_ParseTuple(args, "O&", as_context, &context) &&
                   CALL(yoke_profile_clear(context)));
}

PyMethodDef context_functions[] = {ENTRY(context_open),
                                   ACTION_ENTRY(context_finish),
                                   ACTION_ENTRY(context_trim),
                                   ENTRY(context_mode),
                                   ENTRY(context_set_mode),
                                   ENTRY(context_set_log),
                                   ENTRY(context_stats),
                                   ENTRY(context_setting),
                                   ENTRY(context_backend),

                                   ENTRY(profile_count),
                                   ENTRY(profile_get),
                                   ENTRY(profile_save),
                                   ENTRY(profile_clear),
                                   {0}};
