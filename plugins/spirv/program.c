#include "program.h"

#include "capabilities.h"
#include "device.h"
#include "kernel.h"
#include "source.h"

#include <stdlib.h>
#include <string.h>

struct yoke_plugin_program {
    shader shader;
    char *main_name;
    yoke_plugin_kernel *kernels;
    yoke_plugin_kernel_info *infos;
    size_t count;
};

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    for (size_t i = 0; i < program->count; i++)
        kernel_deinit(&program->kernels[i]);
    device->vk.DestroyPipelineCache(device->handle, program->shader.cache, NULL);
    device->vk.DestroyShaderModule(device->handle, program->shader.handle, NULL);
    constants_free(&program->shader.constants);
    module_free(&program->shader.module);
    free(program->main_name);
    free(program->kernels);
    free(program->infos);
    free(program);
}

static bool is_compute_entry(const instruction *at) {
    return at->opcode == SpvOpEntryPoint && at->words[1] == SpvExecutionModelGLCompute;
}

static const char *entry_name(const instruction *entry) {
    return (const char *)(entry->words + 3);
}

/* `main` takes the source's name, unless another entry point has that. */
static const char *kernel_name(const yoke_plugin_program *self, const instruction *entry) {
    if (strcmp(entry_name(entry), "main") != 0)
        return entry_name(entry);
    EACH_GLOBAL(at, &self->shader.module) {
        if (is_compute_entry(at) && strcmp(entry_name(at), self->main_name) == 0)
            return "main";
    }
    return self->main_name;
}

static yoke_status read_kernels(yoke_plugin_program *self, const yoke_plugin_source *source) {
    const yoke_host *host = self->shader.device->host;
    size_t entries = 0, computes = 0;
    EACH_GLOBAL(at, &self->shader.module) {
        entries += at->opcode == SpvOpEntryPoint;
        computes += is_compute_entry(at);
    }
    if (computes == 0)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is not a compute shader: it has no GLCompute entry point",
                                source->name);
    self->main_name = strdup(source->kernel_name ? source->kernel_name : "main");
    self->kernels = calloc(computes, sizeof *self->kernels);
    self->infos = calloc(computes, sizeof *self->infos);
    if (!self->main_name || !self->kernels || !self->infos)
        return out_of_memory(host);
    EACH_GLOBAL(at, &self->shader.module) {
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

/* All that needs no driver. With `assembly`, it also checks the module's capabilities. */
static yoke_status read_program(yoke_plugin_program *self, const yoke_plugin_build *build,
                                const void *words, size_t count, const char *assembly) {
    shader *in = &self->shader;
    const yoke_host *host = in->device->host;
    const char *file = build->sources[0]->name;
    yoke_status status = module_read(host, words, count, &in->module);
    if (!status && assembly)
        status = capabilities_check(host, in->device->adapter, &in->module, file, assembly);
    if (!status)
        status = signature_renumber(host, &in->module);
    if (!status)
        status = constants_parse(host, &in->module, file, build->constants, &in->constants);
    return status ? status : read_kernels(self, build->sources[0]);
}

/* A driver ignores cache data that another wrote. */
static yoke_status build_program(yoke_plugin_program *self, const void *cached, size_t bytes) {
    shader *in = &self->shader;
    yoke_plugin_device *device = in->device;
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = in->module.word_count * sizeof(uint32_t),
                                     .pCode = in->module.words};
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = bytes,
                                       .pInitialData = cached};
    VkResult result = device->vk.CreateShaderModule(device->handle, &code, NULL, &in->handle);
    if (!result)
        result = device->vk.CreatePipelineCache(device->handle, &cache, NULL, &in->cache);
    yoke_status status = vulkan_status(device->host, result, "load a shader");
    for (size_t i = 0; i < self->count && !status; i++)
        status = kernel_build(&self->kernels[i]);
    return status ? status : backend_verdict(device->backend);
}

static yoke_status emit_pipelines(yoke_plugin_program *self, const yoke_plugin_build *build) {
    const yoke_plugin_device *device = self->shader.device;
    yoke_status status = build_program(self, NULL, 0);
    if (status)
        return status;
    size_t bytes = 0;
    VkResult result =
        device->vk.GetPipelineCacheData(device->handle, self->shader.cache, &bytes, NULL);
    void *data = malloc(bytes + 1);
    if (!data)
        return out_of_memory(device->host);
    if (!result)
        result = device->vk.GetPipelineCacheData(device->handle, self->shader.cache, &bytes, data);
    status = result ? vulkan_status(device->host, result, "read the pipeline cache")
                    : build->emit(build, YOKE_OUTPUT_BLOB, data, bytes);
    free(data);
    return status;
}

static yoke_status emit_program(yoke_plugin_device *device, const yoke_plugin_build *build,
                                const binary *code, const char *assembly) {
    yoke_plugin_program *self = calloc(1, sizeof *self);
    if (!self)
        return out_of_memory(device->host);
    self->shader.device = device;
    uint64_t count = code->count;
    yoke_status status = build->emit(build, YOKE_OUTPUT_CODE, assembly, strlen(assembly));
    if (!status)
        status = read_program(self, build, code->words, code->count, assembly);
    if (!status)
        status = build->emit(build, YOKE_OUTPUT_BLOB, &count, sizeof count);
    if (!status)
        status = build->emit(build, YOKE_OUTPUT_BLOB, code->words, count * sizeof(uint32_t));
    if (!status && (build->flags & YOKE_BUILD_CACHED))
        status = emit_pipelines(self, build);
    program_unload(device, self);
    return status;
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    binary code;
    char *assembly = NULL;
    yoke_status status = source_translate(device->host, device->adapter, build, &code);
    if (!status) {
        assembly = source_disassemble(&code);
        status =
            assembly ? emit_program(device, build, &code, assembly) : out_of_memory(device->host);
    }
    free(assembly);
    free(code.words);
    return status;
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    uint64_t words = 0;
    if (blob_size >= sizeof words)
        memcpy(&words, blob, sizeof words);
    if (words <= HEADER_WORDS || words > (blob_size - sizeof words) / sizeof(uint32_t))
        return device->host->fail(YOKE_ERROR_BUILD, 0, "spirv: the compiled program is damaged");
    const char *code = (const char *)blob + sizeof words;
    size_t code_bytes = words * sizeof(uint32_t);
    yoke_plugin_program *self = calloc(1, sizeof *self);
    if (!self)
        return out_of_memory(device->host);
    self->shader.device = device;
    yoke_status status = read_program(self, build, code, words, NULL);
    if (!status)
        status = build_program(self, code + code_bytes, blob_size - sizeof words - code_bytes);
    if (status) {
        program_unload(device, self);
        return status;
    }
    *program = self;
    *kernels = self->infos;
    *count = self->count;
    return YOKE_OK;
}
