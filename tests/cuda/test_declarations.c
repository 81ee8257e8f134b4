/* The plugin's own declarations against NVIDIA's headers. Most of it is checked by compiling. */
#include "support.h"

#ifndef CUDA_INCLUDE

int main(void) {
    printf("skipped: configure found no CUDA toolkit; name one with CUDA_HOME\n");
    return EXIT_SKIPPED;
}

#else

#include <ctype.h>
#include <cuda.h>
#include <nvrtc.h>
#include <yoke/cuda.h>

#include "api.h"
#include "attribute_names.h"
#include "compilers/nvrtc/api.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define SAME_CONSTANT(name, value) _Static_assert((name) == (value), #name);
DRIVER_CONSTANTS(SAME_CONSTANT)
NVRTC_CONSTANTS(SAME_CONSTANT)
_Static_assert((int)YOKE_CUDA_PREFER_NONE == CU_FUNC_CACHE_PREFER_NONE &&
                   (int)YOKE_CUDA_PREFER_SHARED == CU_FUNC_CACHE_PREFER_SHARED &&
                   (int)YOKE_CUDA_PREFER_L1 == CU_FUNC_CACHE_PREFER_L1 &&
                   (int)YOKE_CUDA_PREFER_EQUAL == CU_FUNC_CACHE_PREFER_EQUAL,
               "cache preferences");

/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters are a declarator's. */
#define SAME_TYPE(a, b) _Static_assert(__builtin_types_compatible_p(a, b), #a);
#define SAME_DRIVER_FUNCTION(name, version, parameters)                                            \
    SAME_TYPE(__typeof__(&cu##name), CUresult(*) parameters)
#define SAME_NVRTC_FUNCTION(name, parameters)                                                      \
    SAME_TYPE(__typeof__(&nvrtc##name), nvrtcResult(*) parameters)
/* NOLINTEND(bugprone-macro-parentheses) */
DRIVER_FUNCTIONS(SAME_DRIVER_FUNCTION)
DRIVER_BANK_FUNCTIONS(SAME_DRIVER_FUNCTION)
#if CUDA_VERSION >= 12040
DRIVER_REFLECTION_FUNCTIONS(SAME_DRIVER_FUNCTION)
#endif
NVRTC_FUNCTIONS(SAME_NVRTC_FUNCTION)

SAME_TYPE(CUdevice, int)
SAME_TYPE(CUdeviceptr, unsigned long long)
SAME_TYPE(CUresult, unsigned)
SAME_TYPE(CUjit_option, unsigned)
SAME_TYPE(CUfunc_cache, unsigned)
SAME_TYPE(CUsharedconfig, unsigned)

#define SAME_PLACE(ours, theirs)                                                                   \
    _Static_assert(                                                                                \
        offsetof(kernel_node_params, ours) == offsetof(CUDA_KERNEL_NODE_PARAMS, theirs), #ours);
SAME_PLACE(function, func)
SAME_PLACE(grid, gridDimX)
SAME_PLACE(block, blockDimX)
SAME_PLACE(shared_bytes, sharedMemBytes)
SAME_PLACE(params, kernelParams)
SAME_PLACE(extra, extra)
SAME_PLACE(kernel, kern)
SAME_PLACE(context, ctx)
_Static_assert(sizeof(kernel_node_params) == sizeof(CUDA_KERNEL_NODE_PARAMS), "node parameters");

#define SAME_IN_CONFIG(ours, theirs)                                                               \
    _Static_assert(offsetof(launch_config, ours) == offsetof(CUlaunchConfig, theirs), #ours);
SAME_IN_CONFIG(block, blockDimX)
SAME_IN_CONFIG(shared_bytes, sharedMemBytes)
SAME_IN_CONFIG(stream, hStream)
SAME_IN_CONFIG(attributes, attrs)
SAME_IN_CONFIG(attribute_count, numAttrs)
_Static_assert(sizeof(launch_config) == sizeof(CUlaunchConfig) &&
                   sizeof(launch_attribute) == sizeof(CUlaunchAttribute) &&
                   offsetof(launch_attribute, value) == offsetof(CUlaunchAttribute, value),
               "launch attributes");

#define SAME_FIELD(our_type, ours, their_type, theirs)                                             \
    _Static_assert(sizeof(our_type) == sizeof(their_type) &&                                       \
                       offsetof(our_type, ours) == offsetof(their_type, theirs),                   \
                   #ours);
SAME_FIELD(copy_3d, from.memory_type, CUDA_MEMCPY3D, srcMemoryType)
SAME_FIELD(copy_3d, from.device, CUDA_MEMCPY3D, srcDevice)
SAME_FIELD(copy_3d, to.array, CUDA_MEMCPY3D, dstArray)
SAME_FIELD(copy_3d, to.pitch, CUDA_MEMCPY3D, dstPitch)
SAME_FIELD(copy_3d, row_bytes, CUDA_MEMCPY3D, WidthInBytes)
SAME_FIELD(array_description, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags)
SAME_FIELD(resource_description, array, CUDA_RESOURCE_DESC, res.array.hArray)
SAME_FIELD(resource_description, flags, CUDA_RESOURCE_DESC, flags)
SAME_FIELD(texture_description, flags, CUDA_TEXTURE_DESC, flags)

#define TEXT(word) #word
#define EXPANDED(word) TEXT(word)

static void symbols_have_the_versions_that_the_header_picks(void **state) {
    (void)state;
#define SYMBOLS(name, version, parameters) {"cu" #name #version, EXPANDED(cu##name)},
    static const char *const symbols[][2] = {DRIVER_FUNCTIONS(SYMBOLS) DRIVER_BANK_FUNCTIONS(
        SYMBOLS) DRIVER_REFLECTION_FUNCTIONS(SYMBOLS)};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        /* Its _v2, with the same parameters, would ask for a driver of CUDA 12.8. */
        if (strcmp(symbols[i][0], "cuEventElapsedTime") != 0)
            assert_string_equal(symbols[i][0], symbols[i][1]);
}

static void device_attributes_have_nvidias_names_and_numbers(void **state) {
    (void)state;
    static const char prefix[] = "CU_DEVICE_ATTRIBUTE_";
    int seen[DEVICE_ATTRIBUTE_COUNT] = {0};
    char line[2048];
    FILE *header = fopen(CUDA_INCLUDE "/cuda.h", "r");
    assert_non_null(header);
    while (fgets(line, sizeof line, header)) {
        char *name = line + strspn(line, " \t");
        char *equals = strchr(name, '=');
        if (strncmp(name, prefix, strlen(prefix)) != 0 || !equals)
            continue;
        unsigned long number = strtoul(equals + 1, NULL, 10);
        name += strlen(prefix);
        name[strcspn(name, " =")] = '\0';
        for (char *c = name; *c; c++)
            *c = (char)tolower(*c);
        if (number > 0 && number < DEVICE_ATTRIBUTE_COUNT)
            seen[number] |= strcmp(name, device_attribute_names[number]) == 0;
    }
    assert_int_equal(fclose(header), 0);
    for (size_t i = 1; i < DEVICE_ATTRIBUTE_COUNT && i < CU_DEVICE_ATTRIBUTE_MAX; i++)
        if (!seen[i])
            fail_msg("cuda.h has no attribute %s = %zu", device_attribute_names[i], i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_have_the_versions_that_the_header_picks),
        cmocka_unit_test(device_attributes_have_nvidias_names_and_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
