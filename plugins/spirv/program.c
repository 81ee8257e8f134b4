/* Compiles and loads programs. A blob holds a list of signatures, a valid SPIR-V module, and the
 * driver's pipeline cache. The list's `note` is the module's size in bytes. For a shader the list
 * is empty, since `load` reads the module anyway. */
#include "capabilities.h"
#include "common/spirv/tools.h"
#include "device.h"
#include "kernel.h"
#include "source.h"
#include "translated.h"

#include <stdlib.h>
#include <string.h>

struct yoke_plugin_program {
    shader shader;
    signature_list signatures;
    text code; /* what the driver gets */
    const char *main_name;
    yoke_plugin_kernel *kernels;
    yoke_plugin_kernel_info *infos;
    size_t count;
    translated_program translated; /* in place of `shader` and its kernels */
};

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    for (size_t i = 0; i < program->count; i++)
        kernel_deinit(&program->kernels[i]);
    translated_unload(device, &program->translated);
    device->vk.DestroyPipelineCache(device->handle, program->shader.cache, NULL);
    device->vk.DestroyShaderModule(device->handle, program->shader.handle, NULL);
    spirv_free(&program->shader.module);
    arena_free(&program->shader.pool);
    signatures_free(&program->signatures);
    text_free(&program->code);
    free(program);
}

static bool is_compute_entry(const spirv_instruction *at) {
    return at->opcode == SpvOpEntryPoint && at->words[1] == SpvExecutionModelGLCompute;
}

/* `main` takes the source's name, unless another entry point has that. */
static const char *kernel_name(const yoke_plugin_program *self, const spirv_instruction *entry) {
    if (strcmp(spirv_entry_name(entry), "main") != 0)
        return spirv_entry_name(entry);
    SPIRV_EACH_GLOBAL(at, &self->shader.module) {
        if (is_compute_entry(at) && strcmp(spirv_entry_name(at), self->main_name) == 0)
            return "main";
    }
    return self->main_name;
}

static yoke_status read_kernels(yoke_plugin_program *self, const yoke_plugin_source *source) {
    const yoke_host *host = self->shader.device->host;
    size_t entries = 0, computes = 0;
    SPIRV_EACH_GLOBAL(at, &self->shader.module) {
        entries += at->opcode == SpvOpEntryPoint;
        computes += is_compute_entry(at);
    }
    if (computes == 0)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is not a compute shader: it has no GLCompute entry point",
                                source->name);
    arena *pool = &self->shader.pool;
    self->main_name = arena_copy(pool, source->kernel_name ? source->kernel_name : "main");
    self->kernels = arena_array(pool, computes, sizeof *self->kernels);
    self->infos = arena_array(pool, computes, sizeof *self->infos);
    if (!self->main_name || !self->kernels || !self->infos)
        return host_out_of_memory(host);
    SPIRV_EACH_GLOBAL(at, &self->shader.module) {
        if (!is_compute_entry(at))
            continue;
        yoke_plugin_kernel *kernel = &self->kernels[self->count++];
        yoke_status status =
            kernel_read(kernel, &self->shader, at, kernel_name(self, at), entries == 1);
        if (status)
            return status;
        self->infos[self->count - 1] = kernel_info(kernel);
    }
    return YOKE_OK;
}

static yoke_status refuse_blob(const yoke_host *host) {
    return host->fail(YOKE_ERROR_BUILD, 0, "spirv: the compiled program is damaged");
}

/* False without memory. */
static bool patch_module(shader *in, text *code) {
    patch changes = {.in = &in->module};
    const spirv_instruction *all = in->module.instructions;
    for (size_t i = in->module.global_count; i < in->module.instruction_count; i++)
        if (!lengths_patch(&in->lengths, &changes, in->types, &all[i]) &&
            !printer_patch(&in->printer, &changes, &all[i]))
            patch_keep(&changes, &all[i]);
    patch_finish(&changes, code);
    return !code->failed;
}

/* All that needs no driver. With `assembly`, it also checks the module's capabilities. */
static yoke_status read_program(yoke_plugin_program *self, const yoke_plugin_build *build,
                                const void *code, size_t bytes, const char *assembly) {
    shader *in = &self->shader;
    const yoke_host *host = in->device->host;
    const char *file = build->sources[0]->name;
    yoke_status status = spirv_read(code, bytes / sizeof(uint32_t), &in->module);
    if (status)
        return status == YOKE_ERROR_BUILD ? refuse_blob(host) : host_out_of_memory(host);
    if (assembly)
        status = capabilities_check(host, in->device->adapter, &in->module, file, assembly);
    if (!status)
        status = interface_renumber(host, &in->module);
    if (!status)
        status =
            constants_parse(host, &in->module, file, build->constants, &in->pool, &in->constants);
    if (status)
        return status;
    in->values = spirv_fold(&in->module, in->constants.settings, in->constants.count, &in->pool);
    in->types = spirv_lay_out(&in->module, in->values, &in->pool);
    return in->types && patch_module(in, &self->code) ? read_kernels(self, build->sources[0])
                                                      : host_out_of_memory(host);
}

/* A driver ignores cache data that another wrote. */
static yoke_status build_program(yoke_plugin_program *self, const void *cached, size_t bytes) {
    shader *in = &self->shader;
    yoke_plugin_device *device = in->device;
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = bytes,
                                       .pInitialData = cached};
    VkResult result =
        pipelines_create_module(device, self->code.data, self->code.size, &in->handle);
    if (!result)
        result = device->vk.CreatePipelineCache(device->handle, &cache, NULL, &in->cache);
    yoke_status status = vulkan_status(device->host, result, "load a shader");
    for (size_t i = 0; i < self->count && !status; i++)
        status = kernel_build(&self->kernels[i]);
    return status ? status : backend_verdict(device->backend);
}

static yoke_status add_pipelines(yoke_plugin_program *self, text *blob) {
    const yoke_plugin_device *device = self->shader.device;
    yoke_status status = build_program(self, NULL, 0);
    if (status)
        return status;
    size_t bytes = 0;
    VkResult result =
        device->vk.GetPipelineCacheData(device->handle, self->shader.cache, &bytes, NULL);
    void *data = arena_array(&self->shader.pool, bytes, 1);
    if (!data)
        return host_out_of_memory(device->host);
    if (!result)
        result = device->vk.GetPipelineCacheData(device->handle, self->shader.cache, &bytes, data);
    if (!result)
        text_append(blob, data, bytes);
    return vulkan_status(device->host, result, "read the pipeline cache");
}

static yoke_plugin_program *program_new(yoke_plugin_device *device) {
    yoke_plugin_program *self = calloc(1, sizeof *self);
    if (self)
        self->shader.device = device;
    return self;
}

/* Checks the shader in output->code, and appends its pipelines. */
static yoke_status compile_shader(yoke_plugin_device *device, const yoke_plugin_build *build,
                                  compiler_output *output) {
    yoke_plugin_program *self = program_new(device);
    if (!self)
        return host_out_of_memory(device->host);
    spirv_disassemble((const uint32_t *)(void *)output->code.data,
                      output->code.size / sizeof(uint32_t), &output->listing);
    yoke_status status = read_program(self, build, output->code.data, output->code.size,
                                      text_string(&output->listing));
    if (!status && (build->flags & YOKE_BUILD_CACHED))
        status = add_pipelines(self, &output->code);
    program_unload(device, self);
    return status;
}

/* The signatures' note is the size of a shader's module, or 0 for a translated program. */
yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    compiler_output output = {0};
    yoke_status status = strcmp(build->sources[0]->language, "opencl") == 0
                             ? YOKE_OK
                             : source_read(device->host, device->adapter, build, &output);
    size_t shader_bytes =
        spirv_is_kernel_flavour(output.code.data, output.code.size) ? 0 : output.code.size;
    if (!status)
        status = shader_bytes ? compile_shader(device, build, &output)
                              : translated_compile(device, build, &output);
    output.kernels.note = shader_bytes;
    return compiler_output_emit(device->host, build, &output, status);
}

static yoke_status load_shader(yoke_plugin_program *self, const yoke_plugin_build *build,
                               const char *code, size_t bytes) {
    size_t module_bytes = self->signatures.note;
    if (module_bytes > bytes)
        return refuse_blob(self->shader.device->host);
    yoke_status status = read_program(self, build, code, module_bytes, NULL);
    return status ? status : build_program(self, code + module_bytes, bytes - module_bytes);
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_plugin_program *self = program_new(device);
    if (!self)
        return host_out_of_memory(device->host);
    yoke_status status = signatures_read(device->host, &self->signatures, &blob, &blob_size);
    if (!status && self->signatures.note)
        status = load_shader(self, build, blob, blob_size);
    else if (!status)
        status = translated_load(device, &self->signatures, (blob_reader){blob, blob_size, false},
                                 &self->translated, &self->infos);
    if (status) {
        program_unload(device, self);
        return status;
    }
    *program = self;
    *kernels = self->infos;
    *count = self->count + self->translated.count;
    return YOKE_OK;
}
