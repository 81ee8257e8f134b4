/* Kernel-flavour SPIR-V, which clang and SYCL compilers emit. Drivers crash on invalid modules, so
 * each is validated first. */
#include "il.h"

/* It defines a variable, so only one file of the plugin can include it. */
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>

static uint32_t word_at(const yoke_plugin_source *source, size_t index) {
    uint32_t word = 0;
    if (index < source->size / sizeof word)
        memcpy(&word, (const char *)source->data + index * sizeof word, sizeof word);
    return word;
}

bool il_is_kernel_flavour(const yoke_plugin_source *source) {
    const uint32_t capability = 2U << SpvWordCountShift | SpvOpCapability;
    if (word_at(source, 0) != SpvMagicNumber)
        return false;
    for (size_t at = HEADER_WORDS; word_at(source, at) == capability; at += 2)
        if (word_at(source, at + 1) == SpvCapabilityKernel)
            return true;
    return false;
}

static yoke_status validate(const yoke_host *host, spv_context tools, const char *name,
                            const uint32_t *words, size_t count) {
    spv_diagnostic diagnostic = NULL;
    yoke_status status = YOKE_OK;
    if (spvValidateBinary(tools, words, count, &diagnostic) != SPV_SUCCESS)
        status = yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s is not valid SPIR-V: %s", name,
                                  diagnostic ? diagnostic->error : "it cannot be read");
    spvDiagnosticDestroy(diagnostic);
    return status;
}

static yoke_status emit_assembly(const yoke_plugin_build *build, spv_context tools,
                                 const uint32_t *words, size_t count) {
    const uint32_t style =
        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text assembly = NULL;
    yoke_status status = YOKE_OK;
    if (spvBinaryToText(tools, words, count, style, &assembly, NULL) == SPV_SUCCESS)
        status = build->emit(build, YOKE_OUTPUT_CODE, assembly->str, assembly->length);
    spvTextDestroy(assembly);
    return status;
}

static yoke_status read_module(yoke_plugin_device *device, const yoke_plugin_build *build,
                               const uint32_t *words, size_t count, yoke_plugin_program *program) {
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    yoke_status status = validate(device->host, tools, build->sources[0]->name, words, count);
    if (status == YOKE_OK)
        status = il_signature(device, build, words, count, program);
    if (status == YOKE_OK)
        status = emit_assembly(build, tools, words, count);
    spvContextDestroy(tools);
    return status;
}

yoke_status il_build(yoke_plugin_device *device, const yoke_plugin_build *build,
                     yoke_plugin_program *program) {
    const yoke_plugin_source *source = build->sources[0];
    if (source->size % sizeof(uint32_t) != 0)
        return yoke_plugin_fail(
            device->host, YOKE_ERROR_BUILD, 0,
            "%s is not valid SPIR-V: its %zu bytes are no whole number of words", source->name,
            source->size);
    uint32_t *words = malloc(source->size);
    if (!words)
        return out_of_memory(device->host);
    memcpy(words, source->data, source->size);
    yoke_status status = YOKE_OK;
    if (!program->kernels)
        status = read_module(device, build, words, source->size / sizeof *words, program);
    if (status == YOKE_OK) {
        cl_int code = CL_SUCCESS;
        program->handle =
            device->entry->create_with_il(device->context, words, source->size, &code);
        status = code == CL_SUCCESS
                     ? source_finish(device, build, program->handle)
                     : yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, code,
                                        "%s: %s refuses this SPIR-V %u.%u module: %s (%d)",
                                        source->name, device->info->name, words[1] >> 16 & 0xFF,
                                        words[1] >> 8 & 0xFF, code_name(code), code);
    }
    free(words);
    return status;
}
