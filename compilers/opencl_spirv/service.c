#include "service.h"

#include "common/failure.h"
#include "opencl_spirv.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 300

typedef struct loaded_module {
    yoke_plugin_spirv shown;
    signature_list signatures;
} loaded_module;

/* Looks for the tools the first time. NULL without memory. */
static const opencl_spirv_tools *tools_of(const yoke_host *host) {
    opencl_host *self = (opencl_host *)host;
    opencl_spirv_tools *known = self->tools;
    if (known)
        return known;
    opencl_spirv_tools *found = malloc(sizeof *found);
    if (!found)
        return NULL;
    int64_t seconds = host->setting_number(host, "compile_seconds");
    (void)opencl_spirv_find_tools(found, host->setting(host, "clang"), self->section,
                                  seconds > 0 && seconds < INT_MAX ? (int)seconds
                                                                   : DEFAULT_SECONDS);
    if (atomic_compare_exchange_strong(&self->tools, &known, found))
        return found;
    free(found);
    return known;
}

static const char *opencl_id(const yoke_host *host) {
    const opencl_spirv_tools *tools = tools_of(host);
    if (tools && !tools->advice.length)
        return tools->id.text;
    (void)(tools ? host->fail(YOKE_ERROR_UNSUPPORTED, 0, tools->advice.text)
                 : host_out_of_memory(host));
    return NULL;
}

static yoke_status opencl_compile(const yoke_host *host, const yoke_plugin_build *build,
                                  uint32_t features) {
    if (!build || !build->source_count || strcmp(build->sources[0]->language, "opencl") != 0)
        return host->fail(YOKE_ERROR_ARGUMENT, 0, "opencl_compile: the build is not of OpenCL C");
    opencl_spirv_target target = {.tools = tools_of(host),
                                  .has_doubles = features & YOKE_OPENCL_DOUBLES,
                                  .has_long_atomics = features & YOKE_OPENCL_LONG_ATOMICS};
    if (!target.tools)
        return host_out_of_memory(host);
    compiler_output output = {0};
    return compiler_output_emit(host, build, &output,
                                opencl_spirv_compile(host, &target, build, &output));
}

static yoke_status read_module(const yoke_host *host, const void *blob, size_t size,
                               loaded_module *self) {
    yoke_status status = signatures_read(host, &self->signatures, &blob, &size);
    if (status)
        return status;
    self->shown =
        (yoke_plugin_spirv){.struct_size = sizeof self->shown,
                            .words = (const void *)arena_bytes(&self->signatures.pool, blob, size),
                            .word_count = size / sizeof(uint32_t),
                            .kernels = signatures_describe(&self->signatures),
                            .kernel_count = self->signatures.count};
    return self->shown.words && self->shown.kernels ? YOKE_OK : host_out_of_memory(host);
}

static void opencl_free(yoke_plugin_spirv *module) {
    if (module)
        signatures_free(&((loaded_module *)module)->signatures);
    free(module);
}

static yoke_status opencl_read(const yoke_host *host, const void *blob, size_t blob_size,
                               yoke_plugin_spirv **module) {
    if (!blob || !module)
        return host->fail(YOKE_ERROR_ARGUMENT, 0, "opencl_read: an argument is NULL");
    loaded_module *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(host);
    yoke_status status = read_module(host, blob, blob_size, self);
    if (status)
        opencl_free(&self->shown);
    *module = status ? NULL : &self->shown;
    return status;
}

void opencl_host_init(opencl_host *self, const char *section) {
    self->host.opencl_id = opencl_id;
    self->host.opencl_compile = opencl_compile;
    self->host.opencl_read = opencl_read;
    self->host.opencl_free = opencl_free;
    self->section = section;
    self->tools = NULL;
}

void opencl_host_deinit(opencl_host *self) {
    free(atomic_exchange(&self->tools, NULL));
}
