/* The rules are those of the Vulkan specification's appendix "Vulkan Environment for SPIR-V", for
 * what a compute shader can use. */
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
    ON(AtomicFloat16AddEXT, FEATURE(atomic2.shaderBufferFloat16AtomicAdd)),
    ON(AtomicFloat16AddEXT, FEATURE(atomic2.shaderSharedFloat16AtomicAdd)),
    ON(AtomicFloat32AddEXT, FEATURE(atomic.shaderBufferFloat32AtomicAdd)),
    ON(AtomicFloat32AddEXT, FEATURE(atomic.shaderSharedFloat32AtomicAdd)),
    ON(AtomicFloat64AddEXT, FEATURE(atomic.shaderBufferFloat64AtomicAdd)),
    ON(AtomicFloat64AddEXT, FEATURE(atomic.shaderSharedFloat64AtomicAdd)),
    ON(AtomicFloat16MinMaxEXT, FEATURE(atomic2.shaderBufferFloat16AtomicMinMax)),
    ON(AtomicFloat16MinMaxEXT, FEATURE(atomic2.shaderSharedFloat16AtomicMinMax)),
    ON(AtomicFloat32MinMaxEXT, FEATURE(atomic2.shaderBufferFloat32AtomicMinMax)),
    ON(AtomicFloat32MinMaxEXT, FEATURE(atomic2.shaderSharedFloat32AtomicMinMax)),
    ON(AtomicFloat64MinMaxEXT, FEATURE(atomic2.shaderBufferFloat64AtomicMinMax)),
    ON(AtomicFloat64MinMaxEXT, FEATURE(atomic2.shaderSharedFloat64AtomicMinMax)),
    ON(DotProductKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInputAllKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInput4x8BitKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(DotProductInput4x8BitPackedKHR, FEATURE(v13.shaderIntegerDotProduct)),
    ON(WorkgroupMemoryExplicitLayoutKHR, FEATURE(layout.workgroupMemoryExplicitLayout)),
    ON(WorkgroupMemoryExplicitLayout8BitAccessKHR,
       FEATURE(layout.workgroupMemoryExplicitLayout8BitAccess)),
    ON(WorkgroupMemoryExplicitLayout16BitAccessKHR,
       FEATURE(layout.workgroupMemoryExplicitLayout16BitAccess)),
    ON(ShaderClockKHR, FEATURE(clock.shaderSubgroupClock)),
    ON(ShaderSMBuiltinsNV, FEATURE(sm.shaderSMBuiltins)),
    ON(CooperativeMatrixNV, FEATURE(matrix_nv.cooperativeMatrix)),
#ifdef VK_KHR_cooperative_matrix
    ON(CooperativeMatrixKHR, FEATURE(matrix.cooperativeMatrix)),
#endif
    /* A valid module declares these with their extensions, which are checked below. */
    ON(SubgroupBallotKHR, ALWAYS),
    ON(SubgroupVoteKHR, ALWAYS),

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

/* Each comes with a Vulkan version, or else with a Vulkan extension. */
static const struct {
    const char *name;
    uint32_t since;
    const char *with;
} extensions[] = {
    {"SPV_KHR_16bit_storage", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_8bit_storage", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_device_group", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_float_controls", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_storage_buffer_storage_class", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_variable_pointers", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_vulkan_memory_model", VK_API_VERSION_1_2, NULL},
    {"SPV_EXT_descriptor_indexing", VK_API_VERSION_1_2, NULL},
    {"SPV_KHR_integer_dot_product", VK_API_VERSION_1_3, NULL},
    {"SPV_KHR_subgroup_uniform_control_flow", VK_API_VERSION_1_3, NULL},
    {"SPV_KHR_non_semantic_info", VK_API_VERSION_1_3, "VK_KHR_shader_non_semantic_info"},
    {"SPV_AMD_gcn_shader", 0, "VK_AMD_gcn_shader"},
    {"SPV_AMD_shader_trinary_minmax", 0, "VK_AMD_shader_trinary_minmax"},
    {"SPV_EXT_shader_atomic_float_add", 0, "VK_EXT_shader_atomic_float"},
    {"SPV_EXT_shader_atomic_float_min_max", 0, "VK_EXT_shader_atomic_float2"},
    {"SPV_EXT_shader_atomic_float16_add", 0, "VK_EXT_shader_atomic_float2"},
    {"SPV_GOOGLE_decorate_string", 0, "VK_GOOGLE_decorate_string"},
    {"SPV_GOOGLE_hlsl_functionality1", 0, "VK_GOOGLE_hlsl_functionality1"},
    {"SPV_GOOGLE_user_type", 0, "VK_GOOGLE_user_type"},
    {"SPV_KHR_cooperative_matrix", 0, "VK_KHR_cooperative_matrix"},
    {"SPV_KHR_shader_ballot", 0, "VK_EXT_shader_subgroup_ballot"},
    {"SPV_KHR_shader_clock", 0, "VK_KHR_shader_clock"},
    {"SPV_KHR_subgroup_vote", 0, "VK_EXT_shader_subgroup_vote"},
    {"SPV_KHR_workgroup_memory_explicit_layout", 0, "VK_KHR_workgroup_memory_explicit_layout"},
    {"SPV_NV_cooperative_matrix", 0, "VK_NV_cooperative_matrix"},
    {"SPV_NV_shader_sm_builtins", 0, "VK_NV_shader_sm_builtins"},
    {"SPV_NV_shader_subgroup_partitioned", 0, "VK_NV_shader_subgroup_partitioned"},
};

static bool has_capability(const adapter *device, uint32_t capability) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        uint32_t bits = ANY_BIT;
        if (rules[i].offset != ALWAYS)
            memcpy(&bits, (const char *)device + rules[i].offset, sizeof bits);
        if (rules[i].capability == capability && (bits & rules[i].mask))
            return true;
    }
    return false;
}

static bool has_extension(const adapter *device, const char *name) {
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcmp(extensions[i].name, name) == 0)
            return (extensions[i].since && device->properties.apiVersion >= extensions[i].since) ||
                   (extensions[i].with && adapter_has(device, extensions[i].with));
    return false;
}

static yoke_status refuse(const yoke_host *host, const adapter *device, const char *file,
                          const char *kind, const char *name) {
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s needs the %s %.*s, which is not available on %s", file, kind,
                            (int)strcspn(name, "\n"), name, device->info.name);
}

yoke_status capabilities_check(const yoke_host *host, const adapter *device, const spirv_module *in,
                               const char *file, const char *assembly) {
    static const char mnemonic[] = "OpCapability ";
    SPIRV_EACH_GLOBAL(at, in) {
        if (at->opcode == SpvOpCapability) {
            const char *line = strstr(assembly, mnemonic);
            assembly = line ? line + strlen(mnemonic) : "";
            if (at->words[1] == SpvCapabilityPhysicalStorageBufferAddresses)
                return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                        "%s uses buffer references, through which yoke cannot see "
                                        "what is read and written: bind each buffer",
                                        file);
            if (!has_capability(device, at->words[1]))
                return refuse(host, device, file, "capability", assembly);
        }
        if (at->opcode == SpvOpExtension && !has_extension(device, (const char *)(at->words + 1)))
            return refuse(host, device, file, "extension", (const char *)(at->words + 1));
        if (at->opcode == SpvOpDecorationGroup)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s uses decoration groups, which SPIR-V has deprecated: pass "
                                    "it through spirv-opt --flatten-decorations",
                                    file);
    }
    return YOKE_OK;
}
