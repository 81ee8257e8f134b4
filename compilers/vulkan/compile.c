/* Translates each kernel of a program. */
#include "vulkan.h"

#include "common/failure.h"
#include "common/opencl_c.h"
#include "common/spirv/kernels.h"
#include "compilers/clang/source.h"

typedef struct compilation {
    const yoke_host *host;
    const vulkan_target *target;
    const char *name;
    compiler_output *output;
    translation request;
} compilation;

static const spirv_module *get_library(void *user, vulkan_library which, text *why) {
    const compilation *work = user;
    const spirv_module *module = NULL;
    yoke_status status = vulkan_load_library(work->host, work->target->tools, which, &module);
    if (status)
        text_add(why, "it calls maths functions: %s", work->host->last_error());
    why->failed |= status == YOKE_ERROR_HOST_MEMORY;
    return module;
}

static const spirv_instruction *entry_named(const spirv_module *module, const char *name) {
    SPIRV_EACH_GLOBAL(at, module) {
        if (at->opcode == SpvOpEntryPoint && strcmp(spirv_entry_name(at), name) == 0)
            return at;
    }
    return NULL;
}

static yoke_status translate_kernel(compilation *work, signature *kernel) {
    text why = {0};
    const char *name = kernel->name ? kernel->name : kernel->entry;
    const spirv_instruction *entry = entry_named(work->request.program, name);
    yoke_status status = YOKE_ERROR_BUILD;
    if (entry)
        status = vulkan_translate(&work->request, entry, kernel, work->output, &why);
    else
        text_put(&why, "the SPIR-V that was made from it has no entry point of that name");
    if (status == YOKE_ERROR_BUILD)
        (void)yoke_plugin_fail(work->host, status, 0, "%s: the kernel %s cannot run on Vulkan: %s",
                               work->name, name, text_string(&why));
    text_free(&why);
    return status == YOKE_ERROR_HOST_MEMORY ? host_out_of_memory(work->host) : status;
}

static yoke_status translate_all(compilation *work, const spirv_module *module) {
    signature_list *kernels = &work->output->kernels;
    vulkan_device device = work->target->device;
    device.floats.keeps_denormals &= !(kernels->note & OPENCL_FLUSHES);
    work->request = (translation){.device = &device,
                                  .flushes = kernels->note & OPENCL_FLUSHES,
                                  .program = module,
                                  .relaxed = kernels->note & OPENCL_FAST_MATHS,
                                  .library = get_library,
                                  .user = work};
    yoke_status status = YOKE_OK;
    for (signature *kernel = kernels->items; !status && kernel < kernels->items + kernels->count;
         kernel++) {
        for (yoke_param *param = kernel->params; param < kernel->params + kernel->param_count;
             param++) {
            param->flags &= ~OPENCL_C_PARAM_CONSTANT;
            param->flags |= param->kind == YOKE_PARAM_IMAGE ? YOKE_PARAM_FLAT : 0;
        }
        status = translate_kernel(work, kernel);
    }
    return status;
}

yoke_status vulkan_compile_module(const yoke_host *host, const vulkan_target *target,
                                  const char *name, const spirv_module *module,
                                  compiler_output *output) {
    if (!spirv_kernel_signatures(module, &output->kernels))
        return host_out_of_memory(host);
    return translate_all(&(compilation){host, target, name, output, {0}}, module);
}

yoke_status vulkan_compile(const yoke_host *host, const vulkan_target *target,
                           const yoke_plugin_build *build, compiler_output *output) {
    const char *name = build->sources[0]->name;
    const bool *has = target->device.has;
    opencl_spirv_target front = {.tools = &target->tools->front,
                                 .has_doubles = has[FEATURE_FLOAT64],
                                 .has_long_atomics = has[FEATURE_GLOBAL_ATOMICS64],
                                 .imports_float_exchanges = true};
    yoke_status status = opencl_spirv_compile(host, &front, build, output);
    if (status)
        return status;
    spirv_module module;
    status = spirv_read(output->code.data, output->code.size / sizeof(uint32_t), &module);
    text_free(&output->code);
    if (status == YOKE_ERROR_BUILD)
        status = yoke_plugin_fail(host, status, 0,
                                  "%s: SPIRV-Tools cannot read the SPIR-V that was made from it "
                                  "with %s; try another version of clang",
                                  name, front.tools->clang.path);
    else if (status)
        status = host_out_of_memory(host);
    else
        status = translate_all(&(compilation){host, target, name, output, {0}}, &module);
    spirv_free(&module);
    return status;
}
