/* The plugin's descriptor and keys, and its one device: all of the machine's processors. */
#include "program.h"

#include "common/wheel.h"
#include <sched.h>
#include <unistd.h>

static const char *const languages[] = {"cuda", NULL};

/* The value on the first line of /proc/cpuinfo that starts with `key`; empty if there is none. */
static span describe_processor(const text *about, const char *key) {
    const char *line = strstr(text_string(about), key);
    const char *value = line ? strstr(line, ": ") : NULL;
    return value ? span_between(value + 2, strchrnul(value, '\n')) : (span){"", 0};
}

/* Modules use every instruction that this processor has, so its features go into the cache's key.
 */
static void identify_processor(yoke_plugin_backend *backend) {
    text about = {0};
    (void)text_load(&about, "/proc/cpuinfo", 1 << 14); /* the start is enough */
    span model = describe_processor(&about, "\nmodel name");
    (void)snprintf(backend->name, sizeof backend->name, "%.*s%s", SPAN(model),
                   model.length ? "" : "CPU");
    phrase_add(&backend->target.id, ", %.*s", SPAN(describe_processor(&about, "\nflags")));
    text_free(&about);
}

static uint32_t count_threads(const yoke_host *host) {
    cpu_set_t allowed;
    int64_t threads = host->setting_number(host, "threads");
    if (threads == 0)
        threads = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                 : CPU_COUNT(&allowed);
    return (uint32_t)threads;
}

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **opened,
                         const yoke_device_info **infos, size_t *count) {
    yoke_plugin_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return host_out_of_memory(host);
    const char *compiler = host->setting(host, "compiler");
    if (!host_find_compiler(&backend->target, compiler)) {
        free(backend);
        if (wheel_site() && !*compiler)
            return host->fail(YOKE_ERROR_NO_DEVICE, 0,
                              "found no C++ compiler: " WHEEL_EXTRA("cpu"));
        return yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 0,
                                "found no C++ compiler%s%s; " HOST_ADVICE, *compiler ? " " : "",
                                compiler);
    }
    backend->host = host;
    backend->target.seconds = (int)host->setting_number(host, "compile_seconds");
    identify_processor(backend);
    (void)snprintf(backend->driver, sizeof backend->driver, "yoke %s, %s", PACKAGE_VERSION,
                   strrchr(backend->target.compiler, '/') + 1);
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    backend->info = (yoke_device_info){.struct_size = sizeof backend->info,
                                       .name = backend->name,
                                       .vendor = "yoke",
                                       .driver = backend->driver,
                                       .languages = languages,
                                       .kind = YOKE_DEVICE_CPU,
                                       .flags = YOKE_DEVICE_FP64 | YOKE_DEVICE_SHARES_HOST_MEMORY |
                                                YOKE_DEVICE_QUEUED_TRANSFERS,
                                       .compute_units = count_threads(host),
                                       .memory_bytes = memory,
                                       .max_allocation_bytes = memory,
                                       .local_bytes = SHARED_BYTES,
                                       .max_group_items = BLOCK_MAX_THREADS,
                                       .max_group = {BLOCK_MAX_THREADS, BLOCK_MAX_THREADS, 64}};
    *opened = backend;
    *infos = &backend->info;
    *count = 1;
    return YOKE_OK;
}

void backend_close(yoke_plugin_backend *backend) {
    free(backend);
}

yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **opened) {
    (void)index;
    *opened = malloc(sizeof **opened);
    if (!*opened)
        return host_out_of_memory(backend->host);
    **opened = (yoke_plugin_device){.host = backend->host,
                                    .backend = backend,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .work = PTHREAD_COND_INITIALIZER,
                                    .progress = PTHREAD_COND_INITIALIZER};
    return YOKE_OK;
}

void device_close(yoke_plugin_device *device) {
    pool_stop(device);
    pthread_cond_destroy(&device->progress);
    pthread_cond_destroy(&device->work);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static const yoke_plugin_key keys[] = {
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "compiler",
     .type = YOKE_KEY_TEXT,
     .default_value = "",
     .help = "the C++ compiler, by name or full path; empty: g++, or else clang++"},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "compile_seconds",
     .type = YOKE_KEY_INTEGER,
     .default_value = "300",
     .help = "how long one build may take",
     .min = 1,
     .max = 86400},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "threads",
     .type = YOKE_KEY_INTEGER,
     .default_value = "0",
     .help = "how many blocks run at once; 0: one for each processor that the process may use",
     .max = 1024}};

static const yoke_plugin_ops ops = {
    REQUIRED_OPERATIONS,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .copy = queue_copy,
    .fill = queue_fill,
    .queue_wait = queue_wait,
    .fence_time = fence_time,
    .memory_import = memory_import,
    .memory_info = memory_info,
    .memory_wrap = memory_wrap,
    .memory_pointer = memory_pointer,
    .queue_native = queue_native,
    .queue_order = queue_order,
    .device_sync = device_sync,
    .program_global = program_global,
    .staging_create = memory_create_staging,
    .copy_rect = queue_copy_rect,
};

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin plugin = {
        .abi = YOKE_PLUGIN_ABI,
        .flags = YOKE_PLUGIN_FORK_SAFE,
        .struct_size = sizeof plugin,
        .name = "cpu",
        .description = "CUDA C on this machine's processors, through its C++ compiler",
        .priority = -1000, /* below every other plugin, a vendor's too */
        .languages = languages,
        .keys = keys,
        .key_count = COUNT_OF(keys),
        .ops = &ops};
    return &plugin;
}
