/* The plugin's descriptor and config keys, and the opening of the backend. */
#include "mock.h"
#include <unistd.h>

static const char *const languages[] = {"host", "opencl", "cuda", NULL};

/* The values of the key `language`, and what a device then takes. */
static const char *const language_choices[] = {"any", "opencl", "cuda", NULL};
static const char *const *const languages_taken[] = {languages,
                                                     (const char *const[]){"host", "opencl", NULL},
                                                     (const char *const[]){"host", "cuda", NULL}};

static uint64_t number(const yoke_host *host, const char *key) {
    return (uint64_t)host->setting_number(host, key);
}

static void describe_device(yoke_plugin_backend *backend, size_t index) {
    const yoke_host *host = backend->host;
    uint64_t memory = number(host, "memory");
    uint64_t allocation = number(host, "max_allocation");
    uint64_t items = number(host, "max_group_items");
    (void)snprintf(backend->names[index], sizeof backend->names[index], "Mock GPU %zu", index);
    backend->infos[index] = (yoke_device_info){
        .struct_size = sizeof(yoke_device_info),
        .name = backend->names[index],
        .vendor = "yoke",
        .driver = PACKAGE_VERSION,
        .languages = languages_taken[number(host, "language")],
        .kind = YOKE_DEVICE_GPU,
        .flags = (number(host, "fp64") ? YOKE_DEVICE_FP64 : 0) |
                 (backend->optional ? YOKE_DEVICE_QUEUED_TRANSFERS | YOKE_DEVICE_GRAPH_FILLS : 0) |
                 (number(host, "shared_memory") ? YOKE_DEVICE_SHARES_HOST_MEMORY : 0),
        .compute_units = 8,
        .memory_bytes = memory,
        .max_allocation_bytes = allocation && allocation < memory ? allocation : memory,
        .local_bytes = number(host, "local_bytes"),
        .max_group_items = items,
        .max_group = {items, items, items},
        .offset_alignment = number(host, "alignment")};
}

/* A cache hit skips `compile`, and would shift a planned fault to another call from run to run. */
static void choose_build_id(yoke_plugin_backend *backend) {
    if (faults_planned(&backend->plan, FAULT_COMPILE) || faults_planned(&backend->plan, FAULT_CALL))
        (void)snprintf(backend->build_id, sizeof backend->build_id, "%ld %" PRIu64, (long)getpid(),
                       clock_ns());
}

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **opened,
                         const yoke_device_info **infos, size_t *count) {
    fault_plan plan = {0};
    const char *expected = faults_parse(host->setting(host, "fail"), &plan);
    if (expected)
        return yoke_plugin_fail(host, YOKE_ERROR_CONFIG, 0, "mock.fail: expected %s", expected);
    *count = number(host, "devices");
    if (*count == 0)
        return host->fail(YOKE_ERROR_NO_DEVICE, 0, "mock.devices is 0; set it to 1 or more");
    if (number(host, "memory") == 0)
        return host->fail(YOKE_ERROR_CONFIG, 0, "mock.memory is 0; set it to a size such as 64M");
    yoke_plugin_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return host->fail(YOKE_ERROR_HOST_MEMORY, 0, "mock: the host is out of memory");
    backend->host = host;
    backend->plan = plan;
    backend->seed = number(host, "seed");
    backend->checks = number(host, "checks");
    backend->optional = number(host, "optional");
    backend->sanitize = number(host, "sanitize");
    for (delegate_language i = 0; i < DELEGATES; i++)
        backend->delegates[i] = (delegate){.language = i, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_init(&backend->oclgrind.lock, NULL);
    garbage_init(backend);
    choose_build_id(backend);
    for (size_t i = 0; i < *count; i++)
        describe_device(backend, i);
    *opened = backend;
    *infos = backend->infos;
    return YOKE_OK;
}

void backend_close(yoke_plugin_backend *backend) {
    for (size_t i = 0; i < DELEGATES; i++) {
        pthread_mutex_destroy(&backend->delegates[i].lock);
        text_free(&backend->delegates[i].compiler_id);
    }
    oclgrind_stop(&backend->oclgrind);
    pthread_mutex_destroy(&backend->oclgrind.lock);
    free(backend);
}

static const char *check_fail(const char *value) {
    fault_plan plan;
    return faults_parse(value, &plan);
}

static const char *check_alignment(const char *value) {
    unsigned long bytes = strtoul(value, NULL, 10);
    return bytes & (bytes - 1) ? "a power of two" : NULL;
}

#define KEY(key, kind, value)                                                                      \
    .struct_size = sizeof(yoke_plugin_key), .name = (key), .type = (kind), .default_value = (value)

static const yoke_plugin_key keys[] = {
    {KEY("devices", YOKE_KEY_INTEGER, "1"), .max = MAX_DEVICES, .help = "How many devices"},
    {KEY("memory", YOKE_KEY_SIZE, "4G"), .help = "The memory of each device"},
    {KEY("max_allocation", YOKE_KEY_SIZE, "0"),
     .help = "The largest allocation; 0 allows all of the memory"},
    {KEY("max_group_items", YOKE_KEY_INTEGER, "1024"), .min = 1, .max = 1 << 20,
     .help = "The most work-items in a group"},
    {KEY("local_bytes", YOKE_KEY_SIZE, "64K"), .help = "The most local memory of a group"},
    {KEY("alignment", YOKE_KEY_INTEGER, "1"), .min = 1, .max = 4096, .check = check_alignment,
     .help = "A kernel's buffer starts at a multiple of this many bytes"},
    {KEY("language", YOKE_KEY_CHOICE, "any"), .choices = language_choices,
     .help = "Take only OpenCL C or only CUDA C, beside host functions"},
    {KEY("seed", YOKE_KEY_INTEGER, "0"), .max = INT64_MAX,
     .help = "Picks the order of independent work; with 0, all of it runs as late as it may"},
    {KEY("fail", YOKE_KEY_TEXT, "off"), .check = check_fail,
     .help = "Calls that fail: a list of alloc:N, upload:N, download:N, launch:N, compile:N, "
             "lost:N, late:N and call:N"},
    {KEY("checks", YOKE_KEY_SWITCH, "on"),
     .help = "Report writes past a buffer or to a read-only one, and `out` buffers left unwritten"},
    {KEY("sanitize", YOKE_KEY_SWITCH, "off"),
     .help = "Check every access of a kernel, for bounds, races and unwritten shared memory"},
    {KEY("oclgrind", YOKE_KEY_TEXT, "oclgrind"),
     .help = "The program that `sanitize` needs for OpenCL C, by name or full path"},
    {KEY("optional", YOKE_KEY_SWITCH, "on"),
     .help = "Offer graphs, pinning, imported memory, and queued, strided and direct copies"},
    {KEY("fp64", YOKE_KEY_SWITCH, "on"), .help = "Say that the devices have double precision"},
    {KEY("shared_memory", YOKE_KEY_SWITCH, "off"),
     .help = "Work on host memory in place, as an integrated GPU does"}};

static const yoke_plugin_ops ops = {
    REQUIRED_OPERATIONS,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .accepts = program_accepts,
    .translates = program_translates,
    .copy = queue_copy,
    .fill = queue_fill,
    .queue_wait = queue_wait,
    .peer_copy = memory_peer_copy,
    .fence_time = fence_time,
    .memory_import = memory_import,
    .host_pin = host_pin,
    .host_unpin = host_unpin,
    .memory_info = memory_info,
    .graph_create = graph_create,
    .graph_update = graph_update,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .attribute_name = attribute_name,
    .attribute_get = attribute_get,
    .occupancy = kernel_occupancy,
    .memory_wrap = memory_wrap,
    .memory_pointer = memory_pointer,
    .queue_native = queue_native,
    .queue_order = queue_order,
    .device_sync = device_sync,
    .image_create = image_create,
    .memory_handle = memory_handle,
    .launch_prepare = launch_prepare,
    .staging_create = memory_create_staging,
    .copy_rect = queue_copy_rect,
    .memory_locate = memory_locate,
    .queue_wrap = queue_wrap,
    .program_global = program_global,
};

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin plugin = {.abi = YOKE_PLUGIN_ABI,
                                       .flags = YOKE_PLUGIN_EXPLICIT_ONLY | YOKE_PLUGIN_FORK_SAFE,
                                       .struct_size = sizeof plugin,
                                       .name = "mock",
                                       .description = "A simulated discrete GPU, for tests",
                                       .languages = languages,
                                       .keys = keys,
                                       .key_count = sizeof keys / sizeof *keys,
                                       .ops = &ops};
    return &plugin;
}
