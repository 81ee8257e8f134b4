#include "source.h"

#include "common/spirv/module.h"
#include "common/spirv/tools.h"
#include "compilers/glsl/glsl.h"
#include "device.h"
#include "target.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

#define SPIRV_VERSION(minor) (0x10000U | (uint32_t)(minor) << 8)

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    if (strcmp(language, "glsl") != 0)
        return device->backend->tools.id.text;
    return SIGNATURE_FORMAT ", " GLSL_COMPILER_ID ", SPIRV-Tools " SPIRV_TOOLS_VERSION;
}

/* Whether it is OpenCL C or Kernel SPIR-V. */
int program_translates(const yoke_plugin_source *source) {
    if (strcmp(source->language, "opencl") == 0)
        return true;
    if (strcmp(source->language, "spirv-asm") != 0)
        return strcmp(source->language, "spirv") == 0 &&
               spirv_is_kernel_flavour(source->data, source->size);
    text code = {0};
    (void)spirv_assemble(source->data, source->size, &code, &(phrase){0});
    bool is_kernel = spirv_is_kernel_flavour(code.data, code.size);
    text_free(&code);
    return is_kernel;
}

/* Turns down only the Kernel flavour of SPIR-V, for a device that no translated kernel can run on.
 * Whatever else is wrong with a source is better told by the build. */
int program_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    return !target_lack(&backend->adapters[index]) || !program_translates(source);
}

static uint32_t *words_of(const text *code) {
    return (uint32_t *)(void *)code->data;
}

static size_t count_of(const text *code) {
    return code->size / sizeof(uint32_t);
}

static uint32_t newest_minor(const adapter *device) {
    return adapter_has_vulkan_1_3(device) ? 6 : 5;
}

static bool is_valid(const adapter *device, const text *code, phrase *reason) {
    const feature_set *has = &device->features;
    spirv_rules rules = {.vulkan_minor = adapter_has_vulkan_1_3(device) ? 3 : 2,
                         .scalar_block_layout = has->v12.scalarBlockLayout,
                         .uniform_buffer_standard_layout = has->v12.uniformBufferStandardLayout,
                         .workgroup_scalar_block_layout = device->has_workgroup_scalar_layout,
                         .local_size_id = has->v13.maintenance4};
    if (spirv_is_kernel_flavour(code->data, code->size))
        rules = (spirv_rules){0};
    return spirv_is_valid(&rules, words_of(code), count_of(code), reason);
}

/* The last instruction of a whole module is an OpFunctionEnd. */
static bool is_truncated(const text *code) {
    size_t at = SPIRV_HEADER_WORDS, last = 0;
    for (; at < count_of(code); at += words_of(code)[at] >> 16) {
        if (words_of(code)[at] >> 16 == 0)
            return false;
        last = at;
    }
    return at > count_of(code) || !last || (words_of(code)[last] & 0xffff) != SpvOpFunctionEnd;
}

static yoke_status validate(const yoke_host *host, const adapter *device, const char *file,
                            const text *code) {
    phrase reason = {0};
    if (is_valid(device, code, &reason))
        return YOKE_OK;
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s is %s SPIR-V for Vulkan: %s", file,
                            is_truncated(code) ? "truncated, and so not valid" : "not valid",
                            reason.text);
}

static yoke_status read_binary(const yoke_host *host, const yoke_plugin_source *source,
                               text *code) {
    uint32_t magic = SpvMagicNumber;
    if (source->size >= sizeof magic)
        memcpy(&magic, source->data, sizeof magic);
    bool swapped = magic == bswap_32(SpvMagicNumber);
    if (!swapped && magic != SpvMagicNumber)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is not a SPIR-V binary: it starts with 0x%08x, not 0x%08x; for "
                                "text, use the language glsl or spirv-asm",
                                source->name, magic, SpvMagicNumber);
    if (source->size % sizeof magic || source->size < SPIRV_HEADER_WORDS * sizeof magic)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is truncated: it has %zu bytes, and SPIR-V is a header of 20 "
                                "and then whole words of 4",
                                source->name, source->size);
    text_append(code, source->data, source->size);
    for (size_t i = 0; swapped && i < count_of(code); i++)
        words_of(code)[i] = bswap_32(words_of(code)[i]);
    return code->failed ? host_out_of_memory(host) : YOKE_OK;
}

/* Assembly has no version but the comment that the disassembler leaves. Without one it may follow
 * the rules up to 1.3, or those from 1.4 on, and few modules meet both. */
static yoke_status validate_assembly(const yoke_host *host, const adapter *device,
                                     const yoke_plugin_source *source, text *code) {
    static const char comment[] = "; Version: 1.";
    const char *stated = strstr(source->data, comment);
    if (stated) {
        words_of(code)[1] = SPIRV_VERSION(strtoul(stated + strlen(comment), NULL, 10) & 0xff);
        return validate(host, device, source->name, code);
    }
    phrase as_old = {0}, as_new = {0};
    words_of(code)[1] = SPIRV_VERSION(3);
    if (is_valid(device, code, &as_old))
        return YOKE_OK;
    words_of(code)[1] = SPIRV_VERSION(newest_minor(device));
    if (is_valid(device, code, &as_new) || strcmp(as_old.text, as_new.text) == 0)
        return validate(host, device, source->name, code);
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s is not valid SPIR-V for Vulkan.\nAs version 1.3: %s\nAs version "
                            "1.%u: %s",
                            source->name, as_old.text, newest_minor(device), as_new.text);
}

static yoke_status assemble(const yoke_host *host, const adapter *device,
                            const yoke_plugin_source *source, text *code) {
    phrase reason = {0};
    if (!spirv_assemble(source->data, source->size, code, &reason))
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s:%s", source->name, reason.text);
    return code->failed ? host_out_of_memory(host) : validate_assembly(host, device, source, code);
}

yoke_status source_read(const yoke_host *host, const adapter *device,
                        const yoke_plugin_build *build, compiler_output *output) {
    const yoke_plugin_source *source = build->sources[0];
    if (build->source_count > 1)
        return host->fail(YOKE_ERROR_BUILD, 0,
                          "spirv: shaders cannot be linked: use #include, or spirv-link");
    if (strcmp(source->language, "spirv-asm") == 0)
        return assemble(host, device, source, &output->code);
    yoke_status status = strcmp(source->language, "glsl") == 0
                             ? glsl_compile(host, build, output)
                             : read_binary(host, source, &output->code);
    return status ? status : validate(host, device, source->name, &output->code);
}
