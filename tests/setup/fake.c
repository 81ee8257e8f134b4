/* A plugin that runs nothing. The tests copy it under several names, and each copy takes its name,
 * its priority and its defect from the name of its file. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/plugin.h>

#define MAX_DEVICES 8
#define NEWER_EXTRA 24

struct yoke_plugin_backend {
    const yoke_host *host;
    char names[MAX_DEVICES][48];
    _Alignas(yoke_device_info) char infos[MAX_DEVICES * (sizeof(yoke_device_info) + NEWER_EXTRA)];
    struct {
        size_t struct_size;
        const yoke_host *host;
    } extension;
};

static char name[32];
static const char *const languages[] = {name, "fake", NULL};

static bool is(const char *word) {
    return strcmp(name, word) == 0;
}

/* The size of a struct in the release that this copy pretends to be built against. */
static size_t size_in_release(size_t older, size_t ours) {
    if (is("older"))
        return older;
    return is("newer") ? ours + NEWER_EXTRA : ours;
}

static void note(const char *event) {
    FILE *log = fopen("events", "a");
    if (log) {
        (void)fprintf(log, "%s%s ", event, name);
        (void)fclose(log);
    }
}

/* `devices` is a list such as "g8d,c4": a GPU with 8 units and doubles, and a CPU with 4. */
static size_t list_devices(yoke_plugin_backend *backend, const char *at) {
    size_t count = 0;
    size_t size =
        size_in_release(offsetof(yoke_device_info, memory_bytes), sizeof(yoke_device_info));
    memset(backend->infos, 0x55, sizeof backend->infos);
    for (; *at && count < MAX_DEVICES; count++) {
        char *end = NULL;
        yoke_device_info info = {.struct_size = size,
                                 .name = backend->names[count],
                                 .kind = *at == 'g' ? YOKE_DEVICE_GPU : YOKE_DEVICE_CPU,
                                 .compute_units = (uint32_t)strtoul(at + 1, &end, 10),
                                 .memory_bytes = 1 << 20,
                                 .max_group_items = 64};
        info.flags = *end == 'd' ? YOKE_DEVICE_FP64 : 0;
        (void)snprintf(backend->names[count], sizeof *backend->names, "Fake Model %u",
                       (unsigned)info.compute_units);
        memcpy(backend->infos + count * size, &info, size < sizeof info ? size : sizeof info);
        at = end + strspn(end, "d,");
    }
    return count;
}

static yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                                const yoke_device_info **infos, size_t *count) {
    note("+");
    if (!*host->setting(host, "devices"))
        return yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 7, "install the %s driver", name);
    *backend = calloc(1, sizeof **backend);
    if (!*backend)
        return host->fail(YOKE_ERROR_HOST_MEMORY, 0, NULL);
    (*backend)->extension.struct_size = sizeof(*backend)->extension;
    (*backend)->extension.host = (*backend)->host = host;
    host->advise(host, "first advice");
    host->advise(host, "second advice");
    *count = list_devices(*backend, host->setting(host, "devices"));
    *infos = (const yoke_device_info *)(*backend)->infos;
    return YOKE_OK;
}

static void backend_close(yoke_plugin_backend *backend) {
    note("-");
    free(backend);
}

static yoke_status device_open(yoke_plugin_backend *backend, size_t index,
                               yoke_plugin_device **device) {
    (void)index;
    note("(");
    *device = (yoke_plugin_device *)backend;
    return YOKE_OK;
}

static void device_close(yoke_plugin_device *device) {
    (void)device;
    note(")");
}

static const void *extension(yoke_plugin_device *device, const char *table) {
    (void)table;
    return &((yoke_plugin_backend *)device)->extension;
}

static int accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    (void)backend, (void)index;
    return strcmp(source->data, name) != 0;
}

static yoke_status load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t size, yoke_plugin_program **program,
                        const yoke_plugin_kernel_info **kernels, size_t *count) {
    (void)build, (void)blob, (void)size;
    *program = (yoke_plugin_program *)device;
    *kernels = NULL;
    *count = 0;
    return YOKE_OK;
}

static yoke_status queue_create(yoke_plugin_device *device, int priority,
                                yoke_plugin_queue **queue) {
    (void)priority;
    *queue = (yoke_plugin_queue *)device;
    return YOKE_OK;
}

static void unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device, (void)program;
}

static void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    (void)device, (void)queue;
}

static yoke_status flush(yoke_plugin_queue *queue) {
    (void)queue;
    return YOKE_OK;
}

/* No test here queues any work. */
static void never_called(void) {
    abort();
}

#define UNUSED(operation) .operation = (__typeof__(ops.operation))never_called

static yoke_plugin_ops ops = {
    .open = backend_open,
    .close = backend_close,
    .device_open = device_open,
    .device_close = device_close,
    .load = load,
    .unload = unload,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .flush = flush,
    .accepts = accepts,
    .extension = extension,
    UNUSED(memory_create),
    UNUSED(memory_destroy),
    UNUSED(upload),
    UNUSED(download),
    UNUSED(launch),
    UNUSED(fence_create),
    UNUSED(fence_destroy),
    UNUSED(fence_wait),
};

static const char *check_even(const char *value) {
    return strlen(value) % 2 ? "an even number of letters" : NULL;
}

static yoke_plugin_key keys[] = {
    {.name = "devices", .type = YOKE_KEY_TEXT, .default_value = "g1"},
    {.name = "fast", .type = YOKE_KEY_SWITCH, .default_value = "yes", .help = "be quick"},
    {.name = "level", .type = YOKE_KEY_INTEGER, .default_value = "3", .min = -5, .max = 20},
    {.name = "heap_size", .type = YOKE_KEY_SIZE, .default_value = "1024K"},
    {.name = "log", .type = YOKE_KEY_PATH},
    {.name = "even", .type = YOKE_KEY_TEXT, .check = check_even},
    {.name = "style",
     .type = YOKE_KEY_CHOICE,
     .choices = (const char *const[]){"plain", "fancy", NULL}},
};

/* Lays the keys out with another release's stride. The older one knows no choices. */
static void add_keys(yoke_plugin *plugin) {
    static yoke_plugin_key packed[2 * sizeof keys / sizeof *keys];
    size_t size = size_in_release(offsetof(yoke_plugin_key, choices), sizeof *keys);
    plugin->keys = packed;
    plugin->key_count = sizeof keys / sizeof *keys - is("older");
    if (is("baddefault"))
        keys[2].default_value = "high";
    for (size_t i = 0; i < plugin->key_count; i++) {
        keys[i].struct_size = size;
        memcpy((char *)packed + i * size, &keys[i], size < sizeof *keys ? size : sizeof *keys);
    }
}

const yoke_plugin *yoke_plugin_entry(void) {
    static yoke_plugin plugin = {.name = name, .languages = languages, .ops = &ops};
    Dl_info file;
    if (!dladdr(name, &file))
        return NULL;
    const char *stem = strrchr(file.dli_fname, '/') + 1;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(stem, "."), stem);
    plugin.abi = is("wrongabi") ? 99 : YOKE_PLUGIN_ABI;
    plugin.struct_size = is("tiny") ? 16 : size_in_release(sizeof plugin, sizeof plugin);
    /* Above the real plugins, whose drivers then need not start. */
    plugin.priority = is("alpha") || is("hidden") ? 300 : 200 - 100 * is("last");
    plugin.flags = is("hidden") ? YOKE_PLUGIN_EXPLICIT_ONLY | YOKE_PLUGIN_FORK_SAFE : 0;
    ops.struct_size = size_in_release(offsetof(yoke_plugin_ops, compile), sizeof ops);
    if (is("noflush"))
        ops.flush = NULL;
    add_keys(&plugin);
    return is("null") ? NULL : &plugin;
}
