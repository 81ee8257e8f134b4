/* The spirv backend: compute shaders on any Vulkan 1.2 device. */
#include "adapter.h"

static const yoke_plugin_ops ops = {
    REQUIRED_OPERATIONS,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .accepts = program_accepts,
    .translates = program_translates,
    .copy = queue_copy,
    .staging_create = memory_create_staging,
    .copy_rect = queue_copy_rect,
    .fill = queue_fill,
    .queue_wait = queue_wait,
    .fence_time = fence_time,
    .memory_import = memory_import,
    .memory_info = memory_info,
    .graph_create = graph_create,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .attribute_name = attribute_name,
    .attribute_get = attribute_get,
    .image_create = image_create,
    .launch_prepare = launch_prepare,
};

static const yoke_plugin_key keys[] = {
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "validate",
     .type = YOKE_KEY_SWITCH,
     .default_value = "off",
     .help = "run under Vulkan's validation layer, and fail on any message from it"},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "zero_copy",
     .type = YOKE_KEY_SWITCH,
     .default_value = "on",
     .help = "work on host memory in place where the device shares it; off copies through staging"},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "clang",
     .type = YOKE_KEY_TEXT,
     .default_value = "",
     .help =
         "clang for OpenCL C: a name on PATH or an absolute path; empty: the newest that suits"},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "libclc",
     .type = YOKE_KEY_PATH,
     .default_value = "",
     .help = "libclc's spirv64-mesa3d-.spv; empty: look in the usual places"},
    {.struct_size = sizeof(yoke_plugin_key),
     .name = "compile_seconds",
     .type = YOKE_KEY_INTEGER,
     .default_value = "300",
     .help = "how long clang may take over one program",
     .min = 1,
     .max = 86400},
};

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin plugin = {.abi = YOKE_PLUGIN_ABI,
                                       .struct_size = sizeof plugin,
                                       .name = "spirv",
                                       .description =
                                           "SPIR-V, GLSL and OpenCL C on Vulkan 1.2 devices",
                                       .priority = 10,
                                       .languages = spirv_languages,
                                       .keys = keys,
                                       .key_count = COUNT_OF(keys),
                                       .ops = &ops};
    return &plugin;
}
