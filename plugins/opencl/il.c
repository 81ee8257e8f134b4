/* Kernel-flavour SPIR-V, which clang and SYCL compilers emit. Drivers crash on invalid modules, so
 * each is validated first. */
#include "program.h"

#include "common/spirv/kernels.h"
#include "common/spirv/tools.h"

/* What keeps a valid module from running on the device, or NULL. */
static const char *objection(const spirv_module *in, const yoke_plugin_device *device,
                             const yoke_plugin_build *build) {
    cl_uint bits = 0;
    clGetDeviceInfo(device->entry->id, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    bool has_kernel = false, has_constants = false;
    SPIRV_EACH_GLOBAL(at, in) {
        if (at->opcode == SpvOpMemoryModel &&
            (at->words[1] == SpvAddressingModelPhysical32 ? 32 : 64) != bits)
            return bits == 64
                       ? "has 32-bit pointers, and the device 64-bit ones: compile for spir64"
                       : "has 64-bit pointers, and the device 32-bit ones: compile for spir";
        has_kernel |= at->opcode == SpvOpEntryPoint && at->words[1] == SpvExecutionModelKernel;
        has_constants |= at->opcode == SpvOpDecorate && at->words[2] == SpvDecorationSpecId;
    }
    if (!has_kernel)
        return "has no kernel";
    if (has_constants && words_count(build->constants) > 0)
        return "has specialization constants, which opencl cannot set: use spirv-opt "
               "--set-spec-const-default-value";
    return NULL;
}

static yoke_status read_module(yoke_plugin_device *device, const yoke_plugin_build *build,
                               spirv_module *in, compiler_output *output) {
    const yoke_plugin_source *source = build->sources[0];
    phrase reason = {0};
    yoke_status status = spirv_read(source->data, source->size / sizeof(uint32_t), in);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return host_out_of_memory(device->host);
    if (source->size % sizeof(uint32_t) != 0)
        phrase_add(&reason, "its %zu bytes are no whole number of words", source->size);
    if (reason.length || !spirv_is_valid(&(spirv_rules){0}, in->words, in->word_count, &reason) ||
        status != YOKE_OK)
        return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, 0, "%s is not valid SPIR-V: %s",
                                source->name, reason.text);
    const char *problem = objection(in, device, build);
    if (problem)
        return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, 0, "%s %s", source->name, problem);
    spirv_disassemble(in->words, in->word_count, &output->listing);
    return spirv_kernel_signatures(in, &output->kernels) ? YOKE_OK
                                                         : host_out_of_memory(device->host);
}

yoke_status il_read(yoke_plugin_device *device, const yoke_plugin_build *build,
                    compiler_output *output) {
    spirv_module in;
    yoke_status status = read_module(device, build, &in, output);
    spirv_free(&in);
    return status;
}

yoke_status il_build(yoke_plugin_device *device, const yoke_plugin_build *build,
                     cl_program *handle) {
    const yoke_plugin_source *source = build->sources[0];
    uint32_t version = 0;
    memcpy(&version, (const char *)source->data + sizeof version, sizeof version);
    cl_int code = CL_SUCCESS;
    *handle = device->entry->create_with_il(device->context, source->data, source->size, &code);
    if (code == CL_SUCCESS)
        return source_finish(device, build, *handle);
    return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, code,
                            "%s: %s refuses this SPIR-V %u.%u module: %s (%d)", source->name,
                            device->info->name, version >> 16 & 0xFF, version >> 8 & 0xFF,
                            code_name(code), code);
}
