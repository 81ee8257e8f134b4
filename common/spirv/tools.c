#include "tools.h"

#include "module.h"

/* In C, the header of 2023 defines this variable in each file that includes it. */
#define kDefaultMaxIdBound spirv_tools_max_id_bound

#include <byteswap.h>
#include <spirv-tools/libspirv.h>
#include <string.h>

/* 0 past the end. */
static uint32_t word_at(const void *data, size_t bytes, size_t index, bool swapped) {
    uint32_t word = 0;
    if (index < bytes / sizeof word)
        memcpy(&word, (const char *)data + index * sizeof word, sizeof word);
    return swapped ? bswap_32(word) : word;
}

bool spirv_is_kernel_flavour(const void *data, size_t bytes) {
    /* Capabilities come first, and take two words each. */
    const uint32_t capability = 2U << SpvWordCountShift | SpvOpCapability;
    bool swapped = word_at(data, bytes, 0, false) != SpvMagicNumber;
    if (word_at(data, bytes, 0, swapped) != SpvMagicNumber)
        return false;
    for (size_t at = SPIRV_HEADER_WORDS; word_at(data, bytes, at, swapped) == capability; at += 2)
        if (word_at(data, bytes, at + 1, swapped) == SpvCapabilityKernel)
            return true;
    return false;
}

bool spirv_is_valid(const spirv_rules *rules, const uint32_t *words, size_t count, phrase *reason) {
    spv_target_env vulkan = rules->vulkan_minor >= 3 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2;
    spv_context context = spvContextCreate(rules->vulkan_minor ? vulkan : SPV_ENV_UNIVERSAL_1_6);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, rules->scalar_block_layout);
    spvValidatorOptionsSetUniformBufferStandardLayout(options,
                                                      rules->uniform_buffer_standard_layout);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, rules->workgroup_scalar_block_layout);
    spvValidatorOptionsSetAllowLocalSizeId(options, rules->local_size_id);
    spv_const_binary_t input = {words, count};
    spv_diagnostic problem = NULL;
    bool is_valid = spvValidateWithOptions(context, options, &input, &problem) == SPV_SUCCESS;
    if (!is_valid)
        phrase_add(reason, "%.800s", problem ? text_trim(problem->error) : "it cannot be read");
    spvDiagnosticDestroy(problem);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return is_valid;
}

bool spirv_assemble(const char *source, size_t size, text *code, phrase *reason) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_binary made = NULL;
    spv_diagnostic problem = NULL;
    bool assembles = spvTextToBinary(context, source, size, &made, &problem) == SPV_SUCCESS;
    if (assembles)
        text_append(code, made->code, made->wordCount * sizeof *made->code);
    else if (problem)
        phrase_add(reason, "%zu:%zu: error: %s", problem->position.line + 1,
                   problem->position.column + 1, problem->error);
    else
        phrase_add(reason, "1:1: error: it does not assemble");
    spvBinaryDestroy(made);
    spvDiagnosticDestroy(problem);
    spvContextDestroy(context);
    return assembles;
}

void spirv_disassemble(const uint32_t *words, size_t count, text *listing) {
    const uint32_t style =
        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text assembly = NULL;
    if (spvBinaryToText(context, words, count, style, &assembly, NULL) == SPV_SUCCESS)
        text_append(listing, assembly->str, assembly->length);
    spvTextDestroy(assembly);
    spvContextDestroy(context);
}

const char *spirv_opcode_name(uint32_t opcode) {
    return spvOpcodeString(opcode);
}
