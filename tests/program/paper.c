/* A backend whose compiler only reads instructions, so that the tests decide what a build does.
 *
 * Devices 0 and 2 are alike and take "opencl" and "spirv"; device 1 takes "glsl". The code that it
 * makes lists all that it was given. A source's lines may say:
 *
 *     kernel NAME TYPE:NAME ...   with the types in the table below
 *     say TEXT                    into the log
 *     fail                        the compile does
 *     depend PATH                 on a file that no #include names
 *     await PATH                  makes the file "awaiting", then waits until PATH exists
 *
 * The next load fails if the file "refuse" exists. A launch sleeps a millisecond for each item.
 * There are no timed fences. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/plugin.h>

#define MAX_KERNELS 4
#define MAX_PARAMS (YOKE_MAX_PARAMS + 1)

struct yoke_plugin_device {
    const yoke_host *host;
};

struct yoke_plugin_program {
    char *text;
    yoke_plugin_kernel_info kernels[MAX_KERNELS];
    yoke_param params[MAX_KERNELS][MAX_PARAMS];
};

#define TYPE(spelling, ...)                                                                        \
    { .struct_size = sizeof(yoke_param), .type_name = (spelling), .kind = __VA_ARGS__ }

static const yoke_param types[] = {
    TYPE("float", YOKE_PARAM_VALUE, 0, YOKE_F32, 1, 4),
    TYPE("float4", YOKE_PARAM_VALUE, 0, YOKE_F32, 4, 16),
    TYPE("int", YOKE_PARAM_VALUE, 0, YOKE_I32, 1, 4),
    TYPE("b32", YOKE_PARAM_VALUE, 0, YOKE_U32, 1, 4, YOKE_PARAM_SIGNLESS),
    TYPE("b64", YOKE_PARAM_WORD, 0, YOKE_U64, 1, 8, YOKE_PARAM_SIGNLESS),
    TYPE("page", YOKE_PARAM_VALUE, 0, YOKE_STRUCT(4096), 1, 4096),
    TYPE("float*", YOKE_PARAM_BUFFER, YOKE_READ_WRITE, YOKE_F32, 1, 4),
    TYPE("readonly*", YOKE_PARAM_BUFFER, YOKE_READ, YOKE_F32, 1, 4),
    TYPE("image", YOKE_PARAM_BUFFER, YOKE_READ, YOKE_UNKNOWN, 1, 0),
};

static const char *const languages[] = {"glsl", "opencl", "spirv", NULL};
static const char *const shaders[] = {"glsl", NULL};

#define DEVICE(title, takes)                                                                       \
    {                                                                                              \
        .struct_size = sizeof(yoke_device_info), .name = (title), .vendor = "yoke", .driver = "1", \
        .languages = (takes), .memory_bytes = 1 << 20, .max_allocation_bytes = 1 << 20,            \
        .max_group_items = 64, .max_group = {64, 64, 64},                                          \
    }

static yoke_status open_backend(const yoke_host *host, yoke_plugin_backend **backend,
                                const yoke_device_info **infos, size_t *count) {
    static const yoke_device_info devices[] = {
        DEVICE("Paper", languages + 1), DEVICE("Card", shaders), DEVICE("Paper", languages + 1)};
    *backend = (yoke_plugin_backend *)host;
    *infos = devices;
    *count = sizeof devices / sizeof *devices;
    return YOKE_OK;
}

static void close_backend(yoke_plugin_backend *backend) {
    (void)backend;
}

static yoke_status device_open(yoke_plugin_backend *backend, size_t index,
                               yoke_plugin_device **device) {
    (void)index;
    *device = malloc(sizeof **device);
    if (!*device)
        return YOKE_ERROR_HOST_MEMORY;
    (*device)->host = (const yoke_host *)backend;
    return YOKE_OK;
}

static void device_close(yoke_plugin_device *device) {
    free(device);
}

static void emit_line(const yoke_plugin_build *build, yoke_output_kind kind, const char *title,
                      const char *value) {
    (void)build->emit(build, kind, title, strlen(title));
    (void)build->emit(build, kind, value, strlen(value));
    (void)build->emit(build, kind, "\n", 1);
}

static void emit_words(const yoke_plugin_build *build, const char *title,
                       const char *const *words) {
    for (; *words; words++)
        emit_line(build, YOKE_OUTPUT_CODE, title, *words);
}

static void await_file(const char *path) {
    FILE *sign = fopen("awaiting", "w");
    if (sign)
        (void)fclose(sign);
    while (access(path, F_OK) != 0)
        usleep(1000);
}

static bool obey(const yoke_plugin_build *build, const char *source) {
    char *copy = strdup(source);
    bool good = copy;
    for (char *rest = copy; rest;) {
        const char *line = strsep(&rest, "\n");
        if (strncmp(line, "say ", 4) == 0)
            emit_line(build, YOKE_OUTPUT_LOG, "", line + 4);
        if (strncmp(line, "depend ", 7) == 0)
            (void)build->emit(build, YOKE_OUTPUT_DEPENDENCY, line + 7, strlen(line + 7));
        if (strncmp(line, "await ", 6) == 0)
            await_file(line + 6);
        good &= strcmp(line, "fail") != 0;
    }
    free(copy);
    return good;
}

static yoke_status compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    for (size_t i = 0; i < build->source_count; i++) {
        const yoke_plugin_source *source = build->sources[i];
        emit_line(build, YOKE_OUTPUT_CODE, "name: ", source->name);
        emit_line(build, YOKE_OUTPUT_CODE, "language: ", source->language);
        emit_line(build, YOKE_OUTPUT_CODE, "main: ", source->kernel_name);
        emit_words(build, "option: ", source->options);
        emit_line(build, YOKE_OUTPUT_CODE, "text: ", source->data);
        emit_line(build, YOKE_OUTPUT_BLOB, "", source->data);
        if (!obey(build, source->data))
            return device->host->fail(YOKE_ERROR_BUILD, -11, "the compiler gave up");
    }
    emit_words(build, "expression: ", build->name_expressions);
    emit_words(build, "constant: ", build->constants);
    emit_line(build, YOKE_OUTPUT_CODE, "link: ", build->flags & YOKE_BUILD_LINK ? "yes" : "no");
    emit_line(build, YOKE_OUTPUT_CODE, "cached: ", build->flags & YOKE_BUILD_CACHED ? "yes" : "no");
    emit_line(build, YOKE_OUTPUT_CODE, "fingerprint: ", build->fingerprint);
    return YOKE_OK;
}

static const char *compiler_id(yoke_plugin_device *device, const char *language) {
    (void)language;
    return device->host->setting(device->host, "compiler");
}

static void read_kernel(char *words, yoke_plugin_kernel_info *kernel, yoke_param *params) {
    *kernel = (yoke_plugin_kernel_info){.struct_size = sizeof *kernel,
                                        .name = strsep(&words, " "),
                                        .kernel = (yoke_plugin_kernel *)kernel,
                                        .params = params,
                                        .local_bytes = 48};
    while (words && kernel->param_count < MAX_PARAMS) {
        char *name = strsep(&words, " ");
        const char *type = strsep(&name, ":");
        yoke_param *param = &params[kernel->param_count++];
        for (size_t i = 0; i < sizeof types / sizeof *types; i++)
            if (strcmp(type, types[i].type_name) == 0)
                *param = types[i];
        param->name = name;
        if (strcmp(type, "image") == 0)
            kernel->problem = "paper has no images";
    }
}

static yoke_status load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t blob_size, yoke_plugin_program **loaded,
                        const yoke_plugin_kernel_info **kernels, size_t *count) {
    (void)build;
    if (unlink("refuse") == 0)
        return device->host->fail(YOKE_ERROR_BUILD, 0, "the driver refuses this blob");
    yoke_plugin_program *program = calloc(1, sizeof *program);
    if (!program)
        return YOKE_ERROR_HOST_MEMORY;
    program->text = strndup(blob, blob_size);
    *count = 0;
    for (char *rest = program->text; rest && *count < MAX_KERNELS;) {
        char *line = strsep(&rest, "\n");
        if (strncmp(line, "kernel ", 7) != 0)
            continue;
        read_kernel(line + 7, &program->kernels[*count], program->params[*count]);
        ++*count;
    }
    *loaded = program;
    *kernels = program->kernels;
    return YOKE_OK;
}

static void unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    free(program->text);
    free(program);
}

/* What follows is the least that a backend must have. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes,
                                 yoke_plugin_memory **memory) {
    *memory = malloc(bytes);
    return *memory ? YOKE_OK : YOKE_ERROR_DEVICE_MEMORY;
}

static void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    free(memory);
}

static yoke_status upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    memcpy((char *)to + offset, from, bytes);
    return YOKE_OK;
}

static yoke_status download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    memcpy(to, (char *)from + offset, bytes);
    return YOKE_OK;
}

static yoke_status queue_create(yoke_plugin_device *device, int priority,
                                yoke_plugin_queue **queue) {
    *queue = (yoke_plugin_queue *)device;
    return YOKE_OK;
}

static void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
}

static yoke_status launch(yoke_plugin_queue *queue, const yoke_plugin_launch *what) {
    usleep((useconds_t)what->size[0] * 1000);
    return YOKE_OK;
}

static yoke_status flush(yoke_plugin_queue *queue) {
    return YOKE_OK;
}

static yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags,
                                yoke_plugin_fence **fence) {
    *fence = (yoke_plugin_fence *)queue;
    return YOKE_OK;
}

static void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
}

static yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence,
                              uint64_t timeout_ns) {
    return YOKE_OK;
}

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin_ops ops = {
        sizeof ops,   open_backend,  close_backend, device_open,    device_close,
        load,         unload,        memory_create, memory_destroy, upload,
        download,     queue_create,  queue_destroy, launch,         flush,
        fence_create, fence_destroy, fence_wait,    compile,        .compiler_id = compiler_id};
    static const yoke_plugin_key key = {sizeof key, "compiler", YOKE_KEY_TEXT, "1",
                                        .help = "The compiler's version"};
    static const yoke_plugin plugin = {.abi = YOKE_PLUGIN_ABI,
                                       .flags = YOKE_PLUGIN_EXPLICIT_ONLY | YOKE_PLUGIN_FORK_SAFE,
                                       .struct_size = sizeof plugin,
                                       .name = "paper",
                                       .description = "A compiler for the tests of programs",
                                       .languages = languages,
                                       .keys = &key,
                                       .key_count = 1,
                                       .ops = &ops};
    return &plugin;
}
