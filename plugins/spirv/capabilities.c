/* The rules are those of the Vulkan specification's appendix "Vulkan Environment for SPIR-V", for
 * what a compute shader can use. Those of Vulkan itself are here, and the rest in extensions.c. */
#include "capabilities.h"

#include <string.h>

#define ALWAYS 0
#define AT(field) offsetof(adapter, field)
#define CORE(name) AT(features.base.features.name)
#define FEATURE(field) AT(features.field)
#define ANY_BIT UINT32_MAX
#define ON(capability, where)                                                                      \
    { SpvCapability##capability, ANY_BIT, where }
#define SUBGROUP(capability, bit)                                                                  \
    { SpvCapability##capability, VK_SUBGROUP_FEATURE_##bit, AT(v11.subgroupSupportedOperations) }
#define FLOATS(capability)                                                                         \
    ON(capability, AT(v12.shader##capability##Float16)),                                           \
        ON(capability, AT(v12.shader##capability##Float32)),                                       \
        ON(capability, AT(v12.shader##capability##Float64))

/* A capability is there if one of its rows finds a bit of `mask` in the adapter. */
static const struct {
    uint32_t capability, mask;
    size_t offset;
} rules[] = {
    ON(Matrix, ALWAYS),
    ON(Shader, ALWAYS),
    ON(DeviceGroup, ALWAYS),
    ON(ShaderNonUniform, ALWAYS),
    /* Other entry points of the module may need these. */
    ON(DerivativeControl, ALWAYS),
    ON(Image1D, ALWAYS),
    ON(ImageBuffer, ALWAYS),
    ON(ImageQuery, ALWAYS),
    ON(InputAttachment, ALWAYS),
    ON(Sampled1D, ALWAYS),
    ON(SampledBuffer, ALWAYS),
    ON(StorageImageExtendedFormats, ALWAYS),

    ON(ImageGatherExtended, CORE(shaderImageGatherExtended)),
    ON(StorageImageWriteWithoutFormat, CORE(shaderStorageImageWriteWithoutFormat)),
    ON(StorageImageReadWithoutFormat, CORE(shaderStorageImageReadWithoutFormat)),
    ON(Float64, CORE(shaderFloat64)),
    ON(Int64, CORE(shaderInt64)),
    ON(Int16, CORE(shaderInt16)),
    ON(Float16, FEATURE(v12.shaderFloat16)),
    ON(Int8, FEATURE(v12.shaderInt8)),
    ON(StorageBuffer16BitAccess, FEATURE(v11.storageBuffer16BitAccess)),
    ON(UniformAndStorageBuffer16BitAccess, FEATURE(v11.uniformAndStorageBuffer16BitAccess)),
    ON(StoragePushConstant16, FEATURE(v11.storagePushConstant16)),
    ON(StorageBuffer8BitAccess, FEATURE(v12.storageBuffer8BitAccess)),
    ON(UniformAndStorageBuffer8BitAccess, FEATURE(v12.uniformAndStorageBuffer8BitAccess)),
    ON(StoragePushConstant8, FEATURE(v12.storagePushConstant8)),
    ON(VariablePointersStorageBuffer, FEATURE(v11.variablePointersStorageBuffer)),
    ON(VariablePointers, FEATURE(v11.variablePointers)),
    ON(VulkanMemoryModel, FEATURE(v12.vulkanMemoryModel)),
    ON(VulkanMemoryModelDeviceScope, FEATURE(v12.vulkanMemoryModelDeviceScope)),
    ON(Int64Atomics, FEATURE(v12.shaderBufferInt64Atomics)),
    ON(Int64Atomics, FEATURE(v12.shaderSharedInt64Atomics)),
    ON(DotProductKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInputAllKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInput4x8BitKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInput4x8BitPackedKHR, FEATURE(v13.shaderIntegerDotProduct)),

    SUBGROUP(GroupNonUniform, BASIC_BIT),
    SUBGROUP(GroupNonUniformVote, VOTE_BIT),
    SUBGROUP(GroupNonUniformArithmetic, ARITHMETIC_BIT),
    SUBGROUP(GroupNonUniformBallot, BALLOT_BIT),
    SUBGROUP(GroupNonUniformShuffle, SHUFFLE_BIT),
    SUBGROUP(GroupNonUniformShuffleRelative, SHUFFLE_RELATIVE_BIT),
    SUBGROUP(GroupNonUniformClustered, CLUSTERED_BIT),
    SUBGROUP(GroupNonUniformQuad, QUAD_BIT),
    SUBGROUP(GroupNonUniformPartitionedNV, PARTITIONED_BIT_NV),

    FLOATS(DenormPreserve),
    FLOATS(DenormFlushToZero),
    FLOATS(SignedZeroInfNanPreserve),
    FLOATS(RoundingModeRTE),
    FLOATS(RoundingModeRTZ),
};

/* The SPIR-V extensions that come with a version of Vulkan. */
static const struct {
    const char *name;
    uint32_t since;
} built_in[] = {
    {"SPV_KHR_16bit_storage", VK_API_VERSION_1_2},
    {"SPV_KHR_8bit_storage", VK_API_VERSION_1_2},
    {"SPV_KHR_device_group", VK_API_VERSION_1_2},
    {"SPV_KHR_float_controls", VK_API_VERSION_1_2},
    {"SPV_KHR_storage_buffer_storage_class", VK_API_VERSION_1_2},
    {"SPV_KHR_variable_pointers", VK_API_VERSION_1_2},
    {"SPV_KHR_vulkan_memory_model", VK_API_VERSION_1_2},
    {"SPV_EXT_descriptor_indexing", VK_API_VERSION_1_2},
    {"SPV_KHR_integer_dot_product", VK_API_VERSION_1_3},
    {"SPV_KHR_subgroup_uniform_control_flow", VK_API_VERSION_1_3},
    {"SPV_KHR_non_semantic_info", VK_API_VERSION_1_3},
};

/* In rising order, so that the best answer of several rows wins. */
typedef enum support { UNKNOWN_TO_YOKE, ABSENT, PRESENT } support;

static void hear_row(support *answer, bool applies, bool is_present) {
    if (applies && *answer != PRESENT)
        *answer = is_present ? PRESENT : ABSENT;
}

static support capability_support(const adapter *device, uint32_t capability) {
    support answer = UNKNOWN_TO_YOKE;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        uint32_t bits = ANY_BIT;
        if (rules[i].offset != ALWAYS)
            memcpy(&bits, (const char *)device + rules[i].offset, sizeof bits);
        hear_row(&answer, rules[i].capability == capability, bits & rules[i].mask);
    }
    for (size_t i = 0; i < extension_count; i++) {
        bool is_enabled = adapter_has(device, extensions[i].name);
        for (size_t feature = 0; feature < MAX_EXTENSION_FEATURES; feature++)
            hear_row(&answer, extensions[i].capabilities[feature] == capability,
                     extensions[i].features_type ? device->features.of_extension[i].has[feature]
                                                 : is_enabled);
    }
    return answer;
}

static support extension_support(const adapter *device, const char *name) {
    support answer = UNKNOWN_TO_YOKE;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        hear_row(&answer, strcmp(built_in[i].name, name) == 0,
                 device->properties.apiVersion >= built_in[i].since);
    for (const extension *row = extensions; row < extensions + extension_count; row++)
        for (size_t i = 0; i < COUNT_OF(row->spirv_names) && row->spirv_names[i]; i++)
            hear_row(&answer, strcmp(row->spirv_names[i], name) == 0,
                     adapter_has(device, row->name));
    return answer;
}

/* `name` ends at a NUL or a newline. */
static yoke_status require(const yoke_host *host, const adapter *device, const char *file,
                           const char *kind, const char *name, support answer) {
    int length = (int)strcspn(name, "\n");
    if (answer == UNKNOWN_TO_YOKE)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s needs the %s %.*s, which is not available: yoke does not "
                                "enable it on any device",
                                file, kind, length, name);
    if (answer == ABSENT)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s needs the %s %.*s, which is not available on %s", file, kind,
                                length, name, device->info.name);
    return YOKE_OK;
}

yoke_status capabilities_check(const yoke_host *host, const adapter *device, const spirv_module *in,
                               const char *file, const char *assembly) {
    static const char mnemonic[] = "OpCapability ";
    SPIRV_EACH_GLOBAL(at, in) {
        yoke_status status = YOKE_OK;
        if (at->opcode == SpvOpCapability) {
            const char *line = strstr(assembly, mnemonic);
            assembly = line ? line + strlen(mnemonic) : "";
            if (at->words[1] == SpvCapabilityPhysicalStorageBufferAddresses)
                return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                        "%s uses buffer references, through which yoke cannot see "
                                        "what is read and written: bind each buffer",
                                        file);
            status = require(host, device, file, "capability", assembly,
                             capability_support(device, at->words[1]));
        }
        const char *name = (const char *)(at->words + 1);
        if (at->opcode == SpvOpExtension)
            status =
                require(host, device, file, "extension", name, extension_support(device, name));
        if (status)
            return status;
        if (at->opcode == SpvOpDecorationGroup)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s uses decoration groups, which SPIR-V has deprecated: pass "
                                    "it through spirv-opt --flatten-decorations",
                                    file);
    }
    return YOKE_OK;
}
