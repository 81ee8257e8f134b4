/* The example plugin, with a queued copy added and one fault that the key `fault` picks. */
#undef yoke_plugin_entry /* which renames the example's */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/plugin.h>

const yoke_plugin *example_entry(void);

static const char *const faults[] = {
    "none",       "short-upload",   "short-download", "long-download",
    "short-copy", "early-wait",     "no-timeout",     "swallowed-error",
    "no-message", "ignored-offset", "crash",          "exit",
    "no-device",  "chatter",        "misaligned",     "late-translates",
    NULL};

static const yoke_plugin_ops *sound;
static const char *fault;
static yoke_plugin_device *the_device;

static int has(const char *name) {
    return strcmp(fault, name) == 0;
}

/* Where an allocation starts within the example's. */
static uint64_t shift(void) {
    return has("misaligned") ? 16 : 0;
}

static yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                                const yoke_device_info **infos, size_t *count) {
    fault = faults[host->setting_number(host, "fault")];
    if (has("no-device"))
        return host->fail(YOKE_ERROR_NO_DEVICE, 0, "no card is plugged in");
    return sound->open(host, backend, infos, count);
}

static yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes,
                                 yoke_plugin_memory **memory) {
    if (has("no-message") && bytes > UINT32_MAX)
        return YOKE_ERROR_DEVICE_MEMORY;
    return sound->memory_create(device, bytes + shift(), memory);
}

static yoke_status upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    return sound->upload(device, to, offset + shift(), from, bytes - has("short-upload"), flags);
}

static yoke_status download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    if (has("long-download"))
        ((char *)to)[bytes] = 1;
    return sound->download(device, to, from, offset + shift(), bytes - has("short-download"),
                           flags);
}

static yoke_status launch(yoke_plugin_queue *queue, const yoke_plugin_launch *given) {
    if (has("crash"))
        abort();
    if (has("chatter"))
        puts("launching");
    if (has("exit"))
        _exit(0);
    yoke_plugin_launch changed = *given;
    if (has("ignored-offset"))
        memset(changed.offset, 0, sizeof changed.offset);
    yoke_plugin_arg args[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < given->arg_count; i++) {
        args[i] = given->args[i];
        args[i].offset += shift();
    }
    changed.args = args;
    return sound->launch(queue, &changed);
}

static yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence,
                              uint64_t timeout_ns) {
    if (has("early-wait"))
        return YOKE_OK;
    yoke_status status =
        sound->fence_wait(device, fence, has("no-timeout") ? YOKE_FOREVER : timeout_ns);
    return has("swallowed-error") && status == YOKE_ERROR_DEVICE ? YOKE_OK : status;
}

static yoke_status copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                        yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    yoke_plugin_fence *fence = NULL;
    yoke_status status = sound->fence_create(queue, 0, &fence);
    if (status != YOKE_OK)
        return status;
    status = sound->fence_wait(the_device, fence, YOKE_FOREVER);
    sound->fence_destroy(the_device, fence);
    for (uint64_t i = has("short-copy"); i < bytes && status == YOKE_OK; i++) {
        char byte = 0;
        status = sound->download(the_device, &byte, from, from_offset + i, 1, 0);
        if (status == YOKE_OK)
            status = sound->upload(the_device, to, to_offset + i, &byte, 1, 0);
    }
    return status;
}

static int translates(const yoke_plugin_source *source) {
    (void)source;
    return fault && has("late-translates");
}

static yoke_status device_open(yoke_plugin_backend *backend, size_t index,
                               yoke_plugin_device **device) {
    yoke_status status = sound->device_open(backend, index, device);
    if (status == YOKE_OK)
        the_device = *device;
    return status;
}

/* With TOY set, the plugin takes only the language "toy", whose one program is the word "churn". */
static const char *const toy_languages[] = {"toy", NULL}, *const toy_endings[] = {".toy=toy", NULL};

static yoke_status toy_open(const yoke_host *host, yoke_plugin_backend **backend,
                            const yoke_device_info **infos, size_t *count) {
    static yoke_device_info info;
    yoke_status status = backend_open(host, backend, infos, count);
    if (status == YOKE_OK) {
        info = **infos;
        info.languages = toy_languages;
        *infos = &info;
    }
    return status;
}

static int toy_churn(const yoke_call *call) {
    for (uint32_t i = 0; i < *(const uint32_t *)call->args[2]; i++) {
        uint32_t value = ((const uint32_t *)call->args[1])[i];
        for (uint32_t round = 0; round < *(const uint32_t *)call->args[3]; round++)
            value = value * 1664525U + 1013904223U;
        ((uint32_t *)call->args[0])[i] = value + i;
    }
    return 0;
}

static yoke_status toy_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                            const void *blob, size_t blob_size, yoke_plugin_program **program,
                            const yoke_plugin_kernel_info **kernels, size_t *count) {
#define WORDS(label, sort)                                                                         \
    {                                                                                              \
        .struct_size = sizeof(yoke_param), .name = (label), .type_name = "uint", .kind = (sort),   \
        .type = YOKE_U32, .size = 4                                                                \
    }
    static const yoke_param params[] = {WORDS("y", YOKE_PARAM_BUFFER),
                                        WORDS("x", YOKE_PARAM_BUFFER), WORDS("n", YOKE_PARAM_VALUE),
                                        WORDS("rounds", YOKE_PARAM_VALUE)};
    static const yoke_plugin_function churn = {sizeof churn, "churn", params, 4, toy_churn, NULL};
    yoke_plugin_source source = *build->sources[0];
    if (strcmp(source.language, "toy") != 0 || strcmp(source.data, "churn\n") != 0)
        return YOKE_ERROR_BUILD;
    source.language = "host";
    source.data = &churn;
    source.size = sizeof churn;
    yoke_plugin_build functions = *build;
    functions.sources = &(const yoke_plugin_source *){&source};
    return sound->load(device, &functions, blob, blob_size, program, kernels, count);
}

const yoke_plugin *yoke_plugin_entry(void) {
    static yoke_plugin plugin;
    static yoke_plugin_ops ops;
    static yoke_plugin_key keys[2];
    plugin = *example_entry();
    sound = plugin.ops;
    ops = *sound;
    ops.open = backend_open;
    ops.device_open = device_open;
    ops.memory_create = memory_create;
    ops.upload = upload;
    ops.download = download;
    ops.launch = launch;
    ops.fence_wait = fence_wait;
    ops.copy = copy;
    ops.translates = translates;
    keys[0] = plugin.keys[0];
    keys[1] = (yoke_plugin_key){.struct_size = sizeof *keys,
                                .name = "fault",
                                .type = YOKE_KEY_CHOICE,
                                .default_value = "none",
                                .help = "What is wrong with the plugin",
                                .choices = faults};
    plugin.name = "broken";
    plugin.keys = keys;
    plugin.key_count = 2;
    plugin.ops = &ops;
    if (getenv("TOY")) {
        plugin.languages = toy_languages;
        plugin.endings = toy_endings;
        ops.open = toy_open;
        ops.load = toy_load;
    }
    return &plugin;
}
