/* Contexts, devices, statistics and the profile. */
#include "binding.h"

#include <stdio.h>

static yoke_context *context_of(const call *with) {
    return handle_of(with->in[0], CONTEXT);
}

static const char *setting_of(const mxArray *value, const char *key) {
    if (mxIsChar(value))
        return text_of(value, key);
    double number = real_of(value, key);
    if (mxIsLogical(value))
        return number ? "on" : "off";
    enum { ROOM = 32 };
    char *text = mxMalloc(ROOM);
    (void)snprintf(text, ROOM, "%.17g", number);
    return text;
}

static void run_open(const call *with) {
    size_t count = with->count / 2;
    if (with->count % 2 != 0)
        refuse(
            "yoke.context takes pairs of a setting and its value, as in (\"backend\", \"cuda\")");
    const char **keys = mxCalloc(count + 1, sizeof *keys);
    const char **values = mxCalloc(count + 1, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const mxArray *value = with->in[2 * i + 1];
        keys[i] = text_of(with->in[2 * i], "a setting's name");
        values[i] = strcmp(keys[i], "config") == 0 ? path_of(value) : setting_of(value, keys[i]);
    }
    yoke_context *context = NULL;
    check(yoke_context_open_with(keys, values, count, 0, &context));
    yoke_status status = attach_context(context);
    if (status != YOKE_OK)
        yoke_context_close(context);
    check(status);
    with->out[0] = handle_add(CONTEXT, context, NULL);
}

static yoke_device *numbered_device(yoke_context *context, const char *backend, uint64_t index) {
    char which[128];
    yoke_device *device = NULL;
    (void)snprintf(which, sizeof which, "%s:%llu", backend, (unsigned long long)index);
    check(yoke_context_device(context, which, &device));
    return device;
}

yoke_device *device_of(yoke_context *context, const mxArray *which) {
    if (which && mxIsStruct(which) && mxGetNumberOfElements(which) == 1) {
        const mxArray *backend = mxGetField(which, 0, "backend");
        const mxArray *index = mxGetField(which, 0, "index");
        if (backend && index)
            return numbered_device(context, text_of(backend, "backend"), whole_of(index, "index"));
    }
    yoke_device *device = NULL;
    check(yoke_context_device(context, which ? setting_of(which, "a device") : NULL, &device));
    return device;
}

static mxArray *list_of(const char *const *texts) {
    mwSize count = 0;
    while (texts[count])
        count++;
    mxArray *list = mxCreateCellMatrix(1, count);
    for (mwSize i = 0; i < count; i++)
        mxSetCell(list, i, mxCreateString(texts[i]));
    return list;
}

static void put_device(mxArray *to, size_t at, yoke_device *device) {
    yoke_device_info info = {.struct_size = sizeof info};
    check(yoke_device_describe(device, &info));
    put_text(to, at, "backend", info.backend);
    put_number(to, at, "index", info.index);
    put_text(to, at, "name", info.name);
    put_text(to, at, "vendor", info.vendor);
    put_text(to, at, "driver", info.driver);
    put_text(to, at, "kind",
             info.kind == YOKE_DEVICE_GPU   ? "gpu"
             : info.kind == YOKE_DEVICE_CPU ? "cpu"
                                            : "other");
    put(to, at, "languages", list_of(info.languages));
    put(to, at, "fp64", mxCreateLogicalScalar((info.flags & YOKE_DEVICE_FP64) != 0));
    put(to, at, "shares_host_memory",
        mxCreateLogicalScalar((info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY) != 0));
    put_number(to, at, "compute_units", info.compute_units);
    put_number(to, at, "memory_bytes", (double)info.memory_bytes);
    put_number(to, at, "max_allocation_bytes", (double)info.max_allocation_bytes);
    put_number(to, at, "local_bytes", (double)info.local_bytes);
    put_number(to, at, "max_group_items", (double)info.max_group_items);
}

mxArray *describe_device(yoke_device *device) {
    mxArray *described = mxCreateStructMatrix(1, 1, 0, NULL);
    put_device(described, 0, device);
    return described;
}

static void run_device(const call *with) {
    with->out[0] =
        describe_device(device_of(context_of(with), with->count > 1 ? with->in[1] : NULL));
}

static bool backend_at(yoke_context *context, size_t index, yoke_backend_info *info) {
    *info = (yoke_backend_info){.struct_size = sizeof *info};
    yoke_status status = yoke_context_backend(context, index, info);
    check(status == YOKE_ERROR_NOT_FOUND ? YOKE_OK : status);
    return status == YOKE_OK;
}

static void run_devices(const call *with) {
    yoke_context *context = context_of(with);
    yoke_backend_info info;
    size_t count = 0, at = 0;
    for (size_t i = 0; backend_at(context, i, &info); i++)
        count += info.device_count;
    with->out[0] = mxCreateStructMatrix((mwSize)count, 1, 0, NULL);
    for (size_t i = 0; backend_at(context, i, &info); i++)
        for (uint32_t index = 0; index < info.device_count; index++)
            put_device(with->out[0], at++, numbered_device(context, info.name, index));
}

static void run_stats(const call *with) {
    yoke_stats stats = {.struct_size = sizeof stats};
    check(yoke_context_stats(context_of(with), &stats));
    with->out[0] = mxCreateStructMatrix(1, 1, 0, NULL);
#define PUT(field) put_number(with->out[0], 0, #field, (double)stats.field)
    PUT(launches);
    PUT(uploads);
    PUT(upload_bytes);
    PUT(downloads);
    PUT(download_bytes);
    PUT(skipped_copies);
    PUT(compiles);
    PUT(cache_hits);
    PUT(evictions);
    PUT(device_copies);
    PUT(device_copy_bytes);
    PUT(allocations);
    PUT(fences);
    PUT(batched_launches);
    PUT(device_bytes);
#undef PUT
}

static void run_profile_records(const call *with) {
    static const char *const kinds[] = {
        [YOKE_RECORD_KERNEL] = "kernel",     [YOKE_RECORD_UPLOAD] = "upload",
        [YOKE_RECORD_DOWNLOAD] = "download", [YOKE_RECORD_COPY] = "copy",
        [YOKE_RECORD_FILL] = "fill",         [YOKE_RECORD_BRACKET] = "bracket",
        [YOKE_RECORD_MARKER] = "marker"};
    const char *fields[] = {"kind",   "name",      "lane",    "bytes",
                            "queued", "submitted", "started", "ended"};
    yoke_context *context = context_of(with);
    size_t count = 0;
    uint64_t dropped = 0;
    check(yoke_profile_count(context, &count, &dropped));
    mxArray *records = mxCreateStructMatrix((mwSize)count, 1, COUNT_OF(fields), fields);
    for (size_t i = 0; i < count; i++) {
        yoke_profile_record record = {.struct_size = sizeof record};
        check(yoke_profile_get(context, i, &record));
        put_text(records, i, "kind", record.kind < COUNT_OF(kinds) ? kinds[record.kind] : "other");
        put_text(records, i, "name", record.name);
        put_text(records, i, "lane", record.lane);
        put_number(records, i, "bytes", (double)record.bytes);
        put_number(records, i, "queued", (double)record.queued / 1e9);
        put_number(records, i, "submitted", (double)record.submitted / 1e9);
        put_number(records, i, "started", (double)record.started / 1e9);
        put_number(records, i, "ended", (double)record.ended / 1e9);
    }
    with->out[0] = records;
    if (with->wanted > 1)
        with->out[1] = mxCreateDoubleScalar((double)dropped);
}

static void run_profile_save(const call *with) {
    check(yoke_profile_save(context_of(with), path_of(with->in[1])));
}

static void run_compute_begin(const call *with) {
    const char *name = with->count > 1 ? text_of(with->in[1], "a bracket's name") : NULL;
    check(yoke_compute_begin(context_of(with), name));
}

#define PLAIN(name)                                                                                \
    static void run_##name(const call *with) {                                                     \
        check(yoke_##name(context_of(with)));                                                      \
    }
PLAIN(context_finish)
PLAIN(context_trim)
PLAIN(scope_begin)
PLAIN(scope_end)
PLAIN(compute_end)
PLAIN(profile_clear)

static void run_version(const call *with) {
    with->out[0] = mxCreateString(yoke_version());
}

const command context_commands[] = {{"context_open", 0, run_open},
                                    {"context_device", 1, run_device},
                                    {"context_devices", 1, run_devices},
                                    {"context_stats", 1, run_stats},
                                    {"context_finish", 1, run_context_finish},
                                    {"context_trim", 1, run_context_trim},
                                    {"scope_begin", 1, run_scope_begin},
                                    {"scope_end", 1, run_scope_end},
                                    {"compute_begin", 1, run_compute_begin},
                                    {"compute_end", 1, run_compute_end},
                                    {"profile_records", 1, run_profile_records},
                                    {"profile_save", 2, run_profile_save},
                                    {"profile_clear", 1, run_profile_clear},
                                    {"version", 0, run_version},
                                    {0}};
