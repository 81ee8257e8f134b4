/* Translates Kernel SPIR-V, which is what OpenCL compilers make, into the SPIR-V that Vulkan takes.
 *
 * Each kernel becomes a compute shader of its own, which needs no descriptors. A global pointer is
 * a buffer device address, and the shader gets every argument as a push constant. shader.h tells a
 * launch what to push. docs/opencl-on-vulkan.md describes the passes. */
#ifndef COMPILERS_VULKAN_TRANSLATE_H
#define COMPILERS_VULKAN_TRANSLATE_H

#include "common/spirv/module.h"
#include "compilers/compiler.h"
#include "shader.h"

/* What a shader may need of a device: the feature's name in Vulkan, the version whose struct has
 * it, and the capability of SPIR-V that it allows. */
#define VULKAN_FEATURES(X)                                                                         \
    X(INT8, shaderInt8, v12, Int8)                                                                 \
    X(INT16, shaderInt16, v10, Int16)                                                              \
    X(INT64, shaderInt64, v10, Int64)                                                              \
    X(FLOAT64, shaderFloat64, v10, Float64)                                                        \
    X(STORAGE8, storageBuffer8BitAccess, v12, StorageBuffer8BitAccess)                             \
    X(STORAGE16, storageBuffer16BitAccess, v11, StorageBuffer16BitAccess)                          \
    X(GLOBAL_ATOMICS64, shaderBufferInt64Atomics, v12, Int64Atomics)                               \
    X(LOCAL_ATOMICS64, shaderSharedInt64Atomics, v12, Int64Atomics)                                \
    X(ADDRESSES, bufferDeviceAddress, v12, PhysicalStorageBufferAddresses)                         \
    X(MEMORY_MODEL, vulkanMemoryModel, v12, VulkanMemoryModel)

typedef enum vulkan_feature {
#define AS_ENUM(name, ...) FEATURE_##name,
    VULKAN_FEATURES(AS_ENUM)
#undef AS_ENUM
        FEATURE_COUNT
} vulkan_feature;

/* What a device does with floating-point numbers of one width. */
typedef struct vulkan_floats {
    bool keeps_specials;  /* shaderSignedZeroInfNanPreserve */
    bool keeps_denormals; /* shaderDenormPreserve */
    bool rounds_to_even;  /* shaderRoundingModeRTE */
    /* Vulkan promises none of these. Without them the shader does more work. */
    bool fuses;           /* Fma rounds once */
    bool divides_exactly; /* division rounds correctly */
    bool roots_exactly;   /* and so does Sqrt */
} vulkan_floats;

typedef struct vulkan_device {
    bool has[FEATURE_COUNT];
    vulkan_floats floats, doubles;
    uint32_t push_bytes;       /* maxPushConstantsSize */
    uint32_t local_bytes;      /* maxComputeSharedMemorySize */
    bool cuts_loops;           /* the driver ends a loop early, in silence, after many iterations */
    bool breaks_byte_swaps;    /* see passes/swaps.c */
    bool loads_for_idle_items; /* see passes/gathers.c */
    /* It gets the comparison of a constant with an int that was extended to a long wrong. */
    bool miscompares_extended;
    /* It takes a fence for the group alone to be a barrier, which only some items may reach. */
    bool waits_at_group_fences;
} vulkan_device;

/* The modules that define the maths functions, in the order in which they are searched. */
typedef enum vulkan_library { LIBRARY_YOKE, LIBRARY_LIBCLC, LIBRARY_COUNT } vulkan_library;

typedef struct translation {
    const vulkan_device *device;
    const spirv_module *program;
    bool relaxed; /* the user gave up accuracy, as by -cl-fast-relaxed-math */
    bool flushes; /* the user asked that denormal floats be taken for 0 */
    /* Called when a kernel first needs a library. Without one, it appends the reason to `why`. */
    const spirv_module *(*library)(void *user, vulkan_library which, text *why);
    void *user;
} translation;

/* Translates the kernel of an OpEntryPoint, and sets its flags. The output's code gets the shader,
 * for shader_read, and its listing the assembly. On YOKE_ERROR_BUILD, `why` gets the construct or
 * the missing feature. */
yoke_status vulkan_translate(const translation *request, const spirv_instruction *entry,
                             signature *kernel, compiler_output *output, text *why);

#endif
