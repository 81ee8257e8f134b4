#include "translated.h"

#include "device.h"
#include "target.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CONSTANTS = FIRST_PARAMETER_CONSTANT + YOKE_MAX_PARAMS };

/* The translator takes a specialization constant's default, so the user's value becomes that. */
static void set_constants(spirv_module *module, const constants *given) {
    SPIRV_EACH_GLOBAL(at, module) {
        const uint32_t *id = constants_spec_id(module, at->result);
        for (uint32_t i = 0; id && i < given->count; i++) {
            const spirv_setting *setting = &given->settings[i];
            if (setting->spec_id != *id)
                continue;
            if (at->opcode == SpvOpSpecConstant)
                memcpy(at->words + 3, &setting->bits, (at->count - 3) * sizeof *at->words);
            else
                module->instructions[at - module->instructions].opcode =
                    setting->bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
        }
    }
}

static yoke_status compile_module(const yoke_host *host, const vulkan_target *target,
                                  const yoke_plugin_build *build, compiler_output *output) {
    const char *name = build->sources[0]->name;
    spirv_module module;
    arena pool = {0};
    constants given = {0};
    /* The code is valid, so only memory can be lacking. */
    yoke_status status =
        spirv_read(output->code.data, output->code.size / sizeof(uint32_t), &module)
            ? host_out_of_memory(host)
            : constants_parse(host, &module, name, build->constants, &pool, &given);
    text_free(&output->code);
    if (!status) {
        set_constants(&module, &given);
        status = vulkan_compile_module(host, target, name, &module, output);
    }
    arena_free(&pool);
    spirv_free(&module);
    return status;
}

yoke_status translated_compile(yoke_plugin_device *device, const yoke_plugin_build *build,
                               compiler_output *output) {
    vulkan_target target = {&device->backend->tools, target_describe(device->adapter)};
    return output->code.size ? compile_module(device->host, &target, build, output)
                             : vulkan_compile(device->host, &target, build, output);
}

static yoke_status load_tables(yoke_plugin_device *device, translated_kernel *self) {
    vulkan_shader *code = &self->shader;
    if (!code->table_bytes)
        return YOKE_OK;
    yoke_status status = memory_create(device, code->table_bytes, &self->tables);
    if (status)
        return status;
    shader_place_tables(code, memory_address(self->tables));
    return memory_upload(device, self->tables, 0, code->tables, code->table_bytes, 0);
}

static yoke_status load_kernel(yoke_plugin_device *device, translated_kernel *self) {
    const vulkan_shader *code = &self->shader;
    VkResult result = pipelines_create_module(
        device, code->words, code->word_count * sizeof *code->words, &self->module);
    if (!result)
        result = pipelines_lay_out(device, &self->handle.pipelines, VK_NULL_HANDLE,
                                   code->facts.push_bytes);
    yoke_status status = vulkan_status(device->host, result, "load a shader");
    return status ? status : load_tables(device, self);
}

yoke_status translated_load(yoke_plugin_device *device, signature_list *signatures,
                            blob_reader code, translated_program *self,
                            yoke_plugin_kernel_info **infos) {
    *infos = signatures_describe(signatures);
    self->kernels = arena_array(&signatures->pool, signatures->count, sizeof *self->kernels);
    if (!*infos || !self->kernels)
        return host_out_of_memory(device->host);
    while (self->count < signatures->count) {
        yoke_plugin_kernel_info *info = &(*infos)[self->count];
        translated_kernel *kernel = &self->kernels[self->count++];
        if (!shader_read(&code, &signatures->pool, &kernel->shader))
            return code.failed ? device->host->fail(YOKE_ERROR_BUILD, 0,
                                                    "spirv: the compiled program is damaged")
                               : host_out_of_memory(device->host);
        kernel->handle.translated = kernel;
        kernel->handle.interface.name = info->name;
        kernel->handle.interface.push_bytes = kernel->shader.facts.push_bytes;
        for (int d = 0; d < 3; d++)
            kernel->handle.group[d] = (uint32_t)info->required_group[d];
        for (size_t i = 0; i < info->param_count; i++)
            kernel->takes_local |= info->params[i].kind == YOKE_PARAM_LOCAL;
        info->kernel = &kernel->handle;
        info->local_bytes = kernel->shader.facts.local_bytes;
        yoke_status status = load_kernel(device, kernel);
        if (status)
            return status;
    }
    return backend_verdict(device->backend);
}

void translated_unload(yoke_plugin_device *device, translated_program *self) {
    for (size_t i = 0; i < self->count; i++) {
        translated_kernel *kernel = &self->kernels[i];
        pipelines_free(device, &kernel->handle.pipelines);
        device->vk.DestroyShaderModule(device->handle, kernel->module, NULL);
        if (kernel->tables)
            memory_destroy(device, kernel->tables);
    }
}

/* `values` are those of the specialization constants, by id. */
static yoke_status add_pipeline(yoke_plugin_device *device, translated_kernel *kernel,
                                const uint32_t *values, uint32_t count, VkPipeline *handle) {
    const char *name = kernel->handle.interface.name;
    spirv_setting settings[MAX_CONSTANTS];
    uint64_t local_bytes = kernel->shader.facts.local_bytes;
    for (uint32_t id = 0; id < count; id++) {
        settings[id] = (spirv_setting){id, sizeof *values, values[id]};
        local_bytes += id < FIRST_PARAMETER_CONSTANT ? 0 : values[id];
    }
    if (local_bytes > device->limits->maxComputeSharedMemorySize)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                "%s needs %" PRIu64 " bytes of local memory with its padding, and "
                                "the device's maxComputeSharedMemorySize is %u",
                                name, local_bytes, device->limits->maxComputeSharedMemorySize);
    recipe from = {name, kernel->module, "main", {settings, count}, VK_NULL_HANDLE};
    return pipelines_add(device, &kernel->handle.pipelines, values, count * sizeof *values, &from,
                         handle);
}

/* See PLAIN_CONSTANT. On a CPU, a second pipeline would cost more than it gains. */
static bool gains_as_plain(const yoke_plugin_device *device, const yoke_plugin_launch *launch) {
    bool is_plain = device->adapter->info.kind != YOKE_DEVICE_CPU;
    for (uint32_t d = 0; is_plain && d < launch->dims; d++)
        is_plain =
            !launch->offset[d] && launch->size[d] <= INT32_MAX &&
            launch->size[d] % launch->group[d] == 0 &&
            launch->size[d] <= launch->group[d] * device->limits->maxComputeWorkGroupCount[d];
    return is_plain;
}

yoke_status translated_pipeline(yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                VkPipeline *handle) {
    translated_kernel *kernel = launch->kernel->translated;
    uint32_t values[MAX_CONSTANTS], count = FIRST_PARAMETER_CONSTANT;
    for (int d = 0; d < 3; d++)
        values[d] = (uint32_t)launch->group[d];
    values[PLAIN_CONSTANT] = gains_as_plain(device, launch);
    for (uint32_t i = 0; kernel->takes_local && i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        uint64_t length = arg->kind == YOKE_PARAM_LOCAL ? larger(arg->length, 1) : 0;
        values[count++] = (uint32_t)round_up(length, LOCAL_ALIGNMENT);
    }
    *handle = pipelines_find(&kernel->handle.pipelines, values, count * sizeof *values);
    return *handle ? YOKE_OK : add_pipeline(device, kernel, values, count, handle);
}
