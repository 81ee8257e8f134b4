#include "source.h"

#include "glsl.h"
#include "module.h"

#include <byteswap.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#define SPIRV_VERSION(minor) (0x10000U | (uint32_t)(minor) << 8)
#define REASON_BYTES 800

const char *source_compiler_id(yoke_plugin_device *device, const char *language) {
    (void)device;
    static const char glsl[] = "yoke " PACKAGE_VERSION ", shaderc " SHADERC_VERSION;
    return strcmp(language, "glsl") == 0 ? glsl : spvSoftwareVersionDetailsString();
}

static bool is_kernel_flavour(const void *data, size_t bytes) {
    uint32_t magic = 0, words[2];
    if (bytes >= sizeof magic)
        memcpy(&magic, data, sizeof magic);
    bool swapped = magic == bswap_32(SpvMagicNumber);
    if (!swapped && magic != SpvMagicNumber)
        return false;
    /* Capabilities come first, and take two words each. */
    for (size_t at = HEADER_WORDS * sizeof magic; at + sizeof words <= bytes; at += sizeof words) {
        memcpy(words, (const char *)data + at, sizeof words);
        if ((swapped ? bswap_32(words[0]) : words[0]) != (2U << 16 | SpvOpCapability))
            break;
        if ((swapped ? bswap_32(words[1]) : words[1]) == SpvCapabilityKernel)
            return true;
    }
    return false;
}

/* Gives one of `code` and `problem`, which the caller destroys. */
static void run_assembler(const yoke_plugin_source *source, spv_binary *code,
                          spv_diagnostic *problem) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    (void)spvTextToBinary(context, source->data, source->size, code, problem);
    spvContextDestroy(context);
}

int source_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    (void)backend, (void)index;
    if (strcmp(source->language, "spirv") == 0)
        return !is_kernel_flavour(source->data, source->size);
    if (strcmp(source->language, "spirv-asm") != 0)
        return true;
    spv_binary code = NULL;
    spv_diagnostic problem = NULL;
    run_assembler(source, &code, &problem);
    bool kernel = code && is_kernel_flavour(code->code, code->wordCount * sizeof(uint32_t));
    spvBinaryDestroy(code);
    spvDiagnosticDestroy(problem);
    return !kernel;
}

yoke_status binary_copy(const yoke_host *host, const void *data, size_t bytes, binary *out) {
    out->words = malloc(bytes);
    if (!out->words)
        return out_of_memory(host);
    memcpy(out->words, data, bytes);
    out->count = bytes / sizeof(uint32_t);
    return YOKE_OK;
}

static uint32_t newest_minor(const adapter *device) {
    return adapter_has_vulkan_1_3(device) ? 6 : 5;
}

/* Says why not in `reason`, which has REASON_BYTES. */
static bool is_valid(const adapter *device, const binary *code, char *reason) {
    const feature_set *has = &device->features;
    spv_context context =
        spvContextCreate(adapter_has_vulkan_1_3(device) ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, has->v12.scalarBlockLayout);
    spvValidatorOptionsSetUniformBufferStandardLayout(options,
                                                      has->v12.uniformBufferStandardLayout);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(
        options, has->layout.workgroupMemoryExplicitLayoutScalarBlockLayout);
    spvValidatorOptionsSetAllowLocalSizeId(options, has->v13.maintenance4);
    spv_const_binary_t input = {code->words, code->count};
    spv_diagnostic problem = NULL;
    spv_result_t result = spvValidateWithOptions(context, options, &input, &problem);
    (void)snprintf(reason, REASON_BYTES, "%s", problem ? problem->error : "no reason is known");
    for (size_t end = strlen(reason); end > 0 && reason[end - 1] == '\n';)
        reason[--end] = '\0';
    spvDiagnosticDestroy(problem);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

/* The last instruction of a whole module is an OpFunctionEnd. */
static bool is_truncated(const binary *code) {
    size_t at = HEADER_WORDS, last = 0;
    for (; at < code->count; at += code->words[at] >> 16) {
        if (code->words[at] >> 16 == 0)
            return false;
        last = at;
    }
    return at > code->count || !last || (code->words[last] & 0xffff) != SpvOpFunctionEnd;
}

static yoke_status validate(const yoke_host *host, const adapter *device, const char *file,
                            const binary *code) {
    char reason[REASON_BYTES];
    if (is_valid(device, code, reason))
        return YOKE_OK;
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s is %s SPIR-V for Vulkan: %s", file,
                            is_truncated(code) ? "truncated, and so not valid" : "not valid",
                            reason);
}

static yoke_status read_binary(const yoke_host *host, const yoke_plugin_source *source,
                               binary *out) {
    uint32_t magic = SpvMagicNumber;
    if (source->size >= sizeof magic)
        memcpy(&magic, source->data, sizeof magic);
    bool swapped = magic == bswap_32(SpvMagicNumber);
    if (!swapped && magic != SpvMagicNumber)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is not a SPIR-V binary: it starts with 0x%08x, not 0x%08x; for "
                                "text, use the language glsl or spirv-asm",
                                source->name, magic, SpvMagicNumber);
    if (source->size % sizeof magic || source->size < HEADER_WORDS * sizeof magic)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is truncated: it has %zu bytes, and SPIR-V is a header of 20 "
                                "and then whole words of 4",
                                source->name, source->size);
    yoke_status status = binary_copy(host, source->data, source->size, out);
    for (size_t i = 0; !status && swapped && i < out->count; i++)
        out->words[i] = bswap_32(out->words[i]);
    return status;
}

/* Assembly has no version but the comment that the disassembler leaves. Without one it may follow
 * the rules up to 1.3, or those from 1.4 on, and few modules meet both. */
static yoke_status validate_assembly(const yoke_host *host, const adapter *device,
                                     const yoke_plugin_source *source, binary *code) {
    static const char comment[] = "; Version: 1.";
    const char *stated = strstr(source->data, comment);
    if (stated) {
        code->words[1] = SPIRV_VERSION(strtoul(stated + strlen(comment), NULL, 10) & 0xff);
        return validate(host, device, source->name, code);
    }
    char as_old[REASON_BYTES], as_new[REASON_BYTES];
    code->words[1] = SPIRV_VERSION(3);
    if (is_valid(device, code, as_old))
        return YOKE_OK;
    code->words[1] = SPIRV_VERSION(newest_minor(device));
    if (is_valid(device, code, as_new) || strcmp(as_old, as_new) == 0)
        return validate(host, device, source->name, code);
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s is not valid SPIR-V for Vulkan.\nAs version 1.3: %s\nAs version "
                            "1.%u: %s",
                            source->name, as_old, newest_minor(device), as_new);
}

static yoke_status assemble(const yoke_host *host, const adapter *device,
                            const yoke_plugin_source *source, binary *out) {
    spv_binary code = NULL;
    spv_diagnostic problem = NULL;
    run_assembler(source, &code, &problem);
    yoke_status status = YOKE_ERROR_BUILD;
    if (code)
        status = binary_copy(host, code->code, code->wordCount * sizeof(uint32_t), out);
    else
        (void)yoke_plugin_fail(host, status, 0, "%s:%zu:%zu: error: %s", source->name,
                               problem ? problem->position.line + 1 : 1,
                               problem ? problem->position.column + 1 : 1,
                               problem ? problem->error : "it does not assemble");
    spvBinaryDestroy(code);
    spvDiagnosticDestroy(problem);
    return status ? status : validate_assembly(host, device, source, out);
}

yoke_status source_translate(const yoke_host *host, const adapter *device,
                             const yoke_plugin_build *build, binary *out) {
    const yoke_plugin_source *source = build->sources[0];
    *out = (binary){0};
    if (build->source_count > 1)
        return host->fail(YOKE_ERROR_BUILD, 0,
                          "spirv: shaders cannot be linked: use #include, or spirv-link");
    if (strcmp(source->language, "spirv-asm") == 0)
        return assemble(host, device, source, out);
    yoke_status status = strcmp(source->language, "glsl") == 0 ? glsl_compile(host, build, out)
                                                               : read_binary(host, source, out);
    return status ? status : validate(host, device, source->name, out);
}

char *source_disassemble(const binary *code) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    (void)spvBinaryToText(
        context, code->words, code->count,
        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, NULL);
    char *copy = text ? strndup(text->str, text->length) : NULL;
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}
