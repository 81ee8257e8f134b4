/* A vendor's plugin that gets OpenCL C from the host services, as docs/plugins.md shows. It claims
 * a GPU without doubles, and borrows all else from the example plugin. Its kernels cannot run. */
#define yoke_plugin_entry example_entry
#include "examples/plugin/example.c" // NOLINT(bugprone-suspicious-include)
#undef yoke_plugin_entry

#define SPIRV_MAGIC 0x07230203

static const yoke_host *vendor_host;
static const char *const vendor_languages[] = {"opencl", NULL};

static yoke_status vendor_open(const yoke_host *host, yoke_plugin_backend **backend,
                               const yoke_device_info **infos, size_t *count) {
    static yoke_device_info info;
    if (host->struct_size <= offsetof(yoke_host, opencl_free) || !host->opencl_id(host))
        return host->fail(YOKE_ERROR_NO_DEVICE, 0, host->last_error());
    yoke_status status = example_entry()->ops->open(host, backend, infos, count);
    if (status)
        return status;
    vendor_host = host;
    info = **infos;
    info.kind = YOKE_DEVICE_GPU;
    info.languages = vendor_languages;
    *infos = &info;
    *count = 1;
    return YOKE_OK;
}

static const char *vendor_id(yoke_plugin_device *device, const char *language) {
    (void)device, (void)language;
    return vendor_host->opencl_id(vendor_host);
}

static yoke_status vendor_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    (void)device;
    return vendor_host->opencl_compile(vendor_host, build, YOKE_OPENCL_LONG_ATOMICS);
}

static yoke_status vendor_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                               const void *blob, size_t size, yoke_plugin_program **program,
                               const yoke_plugin_kernel_info **kernels, size_t *count) {
    (void)device, (void)build;
    yoke_plugin_spirv *module = NULL;
    yoke_status status = vendor_host->opencl_read(vendor_host, blob, size, &module);
    if (status)
        return status;
    for (size_t i = 0; i < module->kernel_count; i++) {
        yoke_plugin_kernel_info *kernel = yoke_plugin_spirv_kernel(module, i);
        kernel->kernel = (yoke_plugin_kernel *)kernel;
        if (module->words[0] != SPIRV_MAGIC ||
            !memmem(module->words, 4 * module->word_count, kernel->name, strlen(kernel->name)))
            kernel->problem = "the module lacks it";
    }
    *program = (yoke_plugin_program *)module;
    *kernels = module->kernels;
    *count = module->kernel_count;
    return YOKE_OK;
}

static void vendor_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    vendor_host->opencl_free((yoke_plugin_spirv *)program);
}

static int vendor_translates(const yoke_plugin_source *source) {
    (void)source;
    return 1;
}

YOKE_API const yoke_plugin *yoke_plugin_entry(void);

const yoke_plugin *yoke_plugin_entry(void) {
    static yoke_plugin plugin;
    static yoke_plugin_ops changed;
    plugin = *example_entry();
    changed = *plugin.ops;
    changed.open = vendor_open;
    changed.compiler_id = vendor_id;
    changed.compile = vendor_compile;
    changed.load = vendor_load;
    changed.unload = vendor_unload;
    changed.translates = vendor_translates;
    plugin.name = "vendor";
    plugin.flags = 0;
    plugin.priority = 99;
    plugin.languages = vendor_languages;
    plugin.ops = &changed;
    return &plugin;
}
