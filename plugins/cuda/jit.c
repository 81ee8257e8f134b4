#include "jit.h"

static void add_message(text *log, const char *message) {
    if (*message)
        text_add(log, "%.*s\n", JIT_LOG_BYTES, message);
}

/* A driver loads whole cubins from a later NVRTC of its own major version, but it neither links
 * them nor compiles that NVRTC's PTX. `linked` is the source that its linker was given, or NULL. */
static void add_cure(phrase *cure, const yoke_plugin_device *device, CUresult result,
                     const yoke_plugin_source *linked) {
    if (result != CUDA_ERROR_NO_BINARY_FOR_GPU && result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        return;
    const yoke_plugin_backend *backend = device->backend;
    int version = backend->nvrtc.version;
    if (linked && is_language(linked, "cuda") && version > backend->version)
        phrase_add(cure,
                   "; NVRTC %d.%d is newer than the driver, which links only code of %s or older: "
                   "update the driver, or set `nvrtc` in [cuda] to an older one",
                   version / 1000, version % 1000 / 10, backend->driver);
    else if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        phrase_add(cure, "; update the driver, or use an older toolkit");
    else
        phrase_add(cure, "; compile it for sm_%d%s", device->sm,
                   linked ? ", with a toolkit no newer than the driver" : "");
}

/* Appends the driver's messages to `log`, and turns the result of building `name` into a status. */
static yoke_status conclude(const yoke_plugin_device *device, const jit_options *options,
                            CUresult result, const char *name, const yoke_plugin_source *linked,
                            text *log) {
    add_message(log, options->errors);
    add_message(log, options->info);
    if (result == CUDA_SUCCESS || driver_status(result, YOKE_ERROR_BUILD) != YOKE_ERROR_BUILD)
        return driver_check(device->host, result, "build a program");

    phrase cure = {0};
    add_cure(&cure, device, result, linked);
    return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, result,
                            "%s: the driver refuses it: %s (%s)%s", name, driver_error_text(result),
                            driver_error_name(result), cure.text);
}

yoke_status jit_link(yoke_plugin_device *device, const yoke_plugin_build *build,
                     const jit_input *inputs, compiler_output *output) {
    jit_options options;
    yoke_status status = jit_options_read(device->host, build, &options);
    if (status != YOKE_OK)
        return status;
    if (output->must_not_be_optimized)
        jit_options_turn_optimizer_off(&options);

    CUcontext previous = device_enter(device);
    CUlinkState linker = NULL;
    size_t blamed = 0;
    CUresult result = cu.LinkCreate(options.count, options.keys, options.values, &linker);
    for (size_t i = 0; i < build->source_count && result == CUDA_SUCCESS; i++) {
        result = cu.LinkAddData(linker, inputs[i].type, (void *)inputs[i].data, inputs[i].size,
                                inputs[i].name, 0, NULL, NULL);
        if (result != CUDA_SUCCESS)
            blamed = i;
    }
    void *cubin = NULL;
    size_t size = 0;
    if (result == CUDA_SUCCESS)
        result = cu.LinkComplete(linker, &cubin, &size);
    status = conclude(device, &options, result, inputs[blamed].name, build->sources[blamed],
                      &output->log);
    if (status == YOKE_OK)
        text_append(&output->code, cubin, size);
    if (linker)
        (void)cu.LinkDestroy(linker);
    device_leave(device, previous);
    return status;
}

yoke_status jit_load(yoke_plugin_device *device, const yoke_plugin_build *build, const void *code,
                     CUmodule *module) {
    jit_options options;
    yoke_status status = jit_options_read(device->host, build, &options);
    if (status != YOKE_OK)
        return status;
    CUmodule loaded = NULL;
    CUresult result =
        cu.ModuleLoadDataEx(&loaded, code, options.count, options.keys, options.values);
    *module = result == CUDA_SUCCESS ? loaded : NULL;
    text log = {0};
    status = conclude(device, &options, result, build->sources[0]->name, NULL, &log);
    yoke_status logged =
        log.size ? build->emit(build, YOKE_OUTPUT_LOG, log.data, log.size) : YOKE_OK;
    text_free(&log);
    return status != YOKE_OK ? status : logged;
}
