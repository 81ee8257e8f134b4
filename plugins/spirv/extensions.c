#include "extensions.h"

#include <spirv/unified1/spirv.h>

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define CAN(name) SpvCapability##name
/* A row with what is left out as 0. */
#define ROW(...)                                                                                   \
    { .name = __VA_ARGS__ }

/* Capabilities that Debian 12's headers lack. */
enum {
    FLOAT8 = 4212,
    FLOAT8_MATRIX = 4213,
    QUAD_CONTROL = 5087,
    BFLOAT16 = 5116,
    BFLOAT16_DOT_PRODUCT = 5117,
    BFLOAT16_MATRIX = 5118,
    VECTOR = 5394,
    ATOMIC_HALF_VECTOR = 5404,
    RAW_ACCESS_CHAINS = 5414,
    MATRIX_REDUCTIONS = 5430,
    MATRIX_CONVERSIONS = 5431,
    MATRIX_PER_ELEMENT = 5432,
    MATRIX_TENSORS = 5433,
    MATRIX_BLOCK_LOADS = 5434,
    VECTOR_TRAINING = 5435,
    TENSORS = 5439,
    MATRIX = 6022,
    REPLICATED_COMPOSITES = 6024,
    FLOAT_CONTROLS_2 = 6029,
    FMA = 6030
};

/* clang-format off */
const extension extensions[] = {
    ROW("VK_AMD_gcn_shader", {"SPV_AMD_gcn_shader"}),
    ROW("VK_AMD_gpu_shader_half_float", {"SPV_AMD_gpu_shader_half_float"}),
    ROW("VK_AMD_gpu_shader_int16", {"SPV_AMD_gpu_shader_int16"}),
    ROW("VK_AMD_shader_ballot", {"SPV_AMD_shader_ballot"}, 0, {CAN(Groups)}),
    ROW("VK_AMD_shader_core_properties"),
    ROW("VK_AMD_shader_trinary_minmax", {"SPV_AMD_shader_trinary_minmax"}),
    ROW("VK_EXT_external_memory_host"),
    ROW("VK_EXT_memory_budget"),
    ROW("VK_EXT_robustness2", {NULL}, TYPE(ROBUSTNESS_2_FEATURES_EXT)),
    ROW("VK_EXT_shader_atomic_float", {"SPV_EXT_shader_atomic_float_add"},
        TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
        {0, CAN(AtomicFloat32AddEXT), 0, CAN(AtomicFloat64AddEXT),   /* in buffers */
         0, CAN(AtomicFloat32AddEXT), 0, CAN(AtomicFloat64AddEXT)}), /* in shared memory */
    ROW("VK_EXT_shader_atomic_float2",
        {"SPV_EXT_shader_atomic_float_min_max", "SPV_EXT_shader_atomic_float16_add"},
        TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT),
        {0, CAN(AtomicFloat16AddEXT), CAN(AtomicFloat16MinMaxEXT), CAN(AtomicFloat32MinMaxEXT),
         CAN(AtomicFloat64MinMaxEXT),
         0, CAN(AtomicFloat16AddEXT), CAN(AtomicFloat16MinMaxEXT), CAN(AtomicFloat32MinMaxEXT),
         CAN(AtomicFloat64MinMaxEXT)}),
    ROW("VK_EXT_shader_subgroup_ballot", {"SPV_KHR_shader_ballot"}, 0, {CAN(SubgroupBallotKHR)}),
    ROW("VK_EXT_shader_subgroup_vote", {"SPV_KHR_subgroup_vote"}, 0, {CAN(SubgroupVoteKHR)}),
    ROW("VK_GOOGLE_decorate_string", {"SPV_GOOGLE_decorate_string"}),
    ROW("VK_GOOGLE_hlsl_functionality1", {"SPV_GOOGLE_hlsl_functionality1"}),
    ROW("VK_GOOGLE_user_type", {"SPV_GOOGLE_user_type"}),
    ROW("VK_INTEL_shader_integer_functions2", {"SPV_INTEL_shader_integer_functions2"},
        TYPE(SHADER_INTEGER_FUNCTIONS_2_FEATURES_INTEL), {CAN(IntegerFunctions2INTEL)}),
    ROW("VK_KHR_shader_clock", {"SPV_KHR_shader_clock"}, TYPE(SHADER_CLOCK_FEATURES_KHR),
        {CAN(ShaderClockKHR)}),
    ROW("VK_KHR_shader_non_semantic_info", {"SPV_KHR_non_semantic_info"}),
    ROW("VK_KHR_shader_subgroup_uniform_control_flow", {"SPV_KHR_subgroup_uniform_control_flow"},
        TYPE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)),
    ROW("VK_KHR_workgroup_memory_explicit_layout", {"SPV_KHR_workgroup_memory_explicit_layout"},
        TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
        {CAN(WorkgroupMemoryExplicitLayoutKHR), 0, CAN(WorkgroupMemoryExplicitLayout8BitAccessKHR),
         CAN(WorkgroupMemoryExplicitLayout16BitAccessKHR)}),
    ROW("VK_NV_cooperative_matrix", {"SPV_NV_cooperative_matrix"},
        TYPE(COOPERATIVE_MATRIX_FEATURES_NV), {CAN(CooperativeMatrixNV)}),
    ROW("VK_NV_shader_sm_builtins", {"SPV_NV_shader_sm_builtins"},
        TYPE(SHADER_SM_BUILTINS_FEATURES_NV), {CAN(ShaderSMBuiltinsNV)}),
    ROW("VK_NV_shader_subgroup_partitioned", {"SPV_NV_shader_subgroup_partitioned"}),

    /* These go by number, so that a plugin built with old headers serves a new driver. */
    ROW("VK_EXT_shader_float8", {"SPV_EXT_float8"}, 1000567000, {FLOAT8, FLOAT8_MATRIX}, true),
    ROW("VK_EXT_shader_replicated_composites", {"SPV_EXT_replicated_composites"}, 1000564000,
        {REPLICATED_COMPOSITES}, true),
    ROW("VK_KHR_compute_shader_derivatives",
        {"SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives"}, 1000201000,
        {CAN(ComputeDerivativeGroupQuadsNV), CAN(ComputeDerivativeGroupLinearNV)}, true),
    ROW("VK_KHR_cooperative_matrix", {"SPV_KHR_cooperative_matrix"}, 1000506000, {MATRIX}, true),
    ROW("VK_KHR_shader_bfloat16", {"SPV_KHR_bfloat16"}, 1000141000,
        {BFLOAT16, BFLOAT16_DOT_PRODUCT, BFLOAT16_MATRIX}, true),
    ROW("VK_KHR_shader_expect_assume", {"SPV_KHR_expect_assume"}, 1000544000,
        {CAN(ExpectAssumeKHR)}, true),
    ROW("VK_KHR_shader_float_controls2", {"SPV_KHR_float_controls2"}, 1000528000,
        {FLOAT_CONTROLS_2}, true),
    ROW("VK_KHR_shader_fma", {"SPV_KHR_fma"}, 1000579000, {FMA, FMA, FMA}, true),
    ROW("VK_KHR_shader_maximal_reconvergence", {"SPV_KHR_maximal_reconvergence"}, 1000434000, {0},
        true),
    ROW("VK_KHR_shader_quad_control", {"SPV_KHR_quad_control"}, 1000235000, {QUAD_CONTROL}, true),
    ROW("VK_KHR_shader_relaxed_extended_instruction", {"SPV_KHR_relaxed_extended_instruction"},
        1000558000, {0}, true),
    ROW("VK_KHR_shader_subgroup_rotate", {"SPV_KHR_subgroup_rotate"}, 1000416000,
        {CAN(GroupNonUniformRotateKHR)}, true),
    /* Its first two features bring no capability, and its sixth brings two. */
    ROW("VK_NV_cooperative_matrix2", {"SPV_NV_cooperative_matrix2", "SPV_NV_tensor_addressing"},
        1000593000,
        {TENSORS, 0, MATRIX_REDUCTIONS, MATRIX_CONVERSIONS, MATRIX_PER_ELEMENT, MATRIX_TENSORS,
         MATRIX_BLOCK_LOADS}, true),
    ROW("VK_NV_cooperative_vector", {"SPV_NV_cooperative_vector"}, 1000491000,
        {VECTOR, VECTOR_TRAINING}, true),
    ROW("VK_NV_raw_access_chains", {"SPV_NV_raw_access_chains"}, 1000555000, {RAW_ACCESS_CHAINS},
        true),
    ROW("VK_NV_shader_atomic_float16_vector", {"SPV_NV_shader_atomic_fp16_vector"}, 1000563000,
        {ATOMIC_HALF_VECTOR}, true),
};
/* clang-format on */

const size_t extension_count = COUNT_OF(extensions);
_Static_assert(COUNT_OF(extensions) <= MAX_EXTENSIONS, "MAX_EXTENSIONS is too small");
