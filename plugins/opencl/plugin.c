/* The opencl plugin's descriptor. */
#include "program.h"

static const yoke_plugin_ops ops = {
    REQUIRED_OPERATIONS,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .accepts = program_accepts,
    .copy = queue_copy,
    .staging_create = memory_create_staging,
    .copy_rect = queue_copy_rect,
    .fill = queue_fill,
    .queue_wait = queue_wait,
    .fence_time = fence_time,
    .memory_import = memory_import,
    .attribute_name = attribute_name,
    .attribute_get = attribute_get,
    .memory_wrap = memory_wrap,
    .memory_pointer = memory_pointer,
    .memory_handle = memory_handle,
    .queue_native = queue_native,
    .queue_wrap = queue_wrap,
    .queue_order = queue_order,
    .device_sync = device_sync,
    .image_create = image_create,
    .extension = device_extension,
};

static const yoke_plugin_key keys[] = {
    {.struct_size = sizeof *keys,
     .name = "platform",
     .type = YOKE_KEY_TEXT,
     .default_value = "all",
     .help = "the OpenCL platforms to use: all, an index, or part of a name"},
    {.struct_size = sizeof *keys,
     .name = "zero_copy",
     .type = YOKE_KEY_SWITCH,
     .default_value = "on",
     .help = "let a CPU device work on the host's memory in place"},
    {.struct_size = sizeof *keys,
     .name = "clblast",
     .type = YOKE_KEY_CHOICE,
     .default_value = "auto",
     .help = "multiply large arrays with CLBlast, if it is installed; auto: not on a CPU",
     .choices = (const char *const[]){"auto", "on", "off", NULL}},
};

static const char *const languages[] = {"opencl",
#ifdef HAVE_SPIRV_TOOLS
                                        "spirv",
#endif
                                        NULL};

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin plugin = {
        .abi = YOKE_PLUGIN_ABI,
        .struct_size = sizeof plugin,
        .name = "opencl",
        .description = "any OpenCL 1.2 device, through the ICD loader",
        .priority = 20,
        .languages = languages,
        .keys = keys,
        .key_count = COUNT_OF(keys),
        .ops = &ops,
    };
    return &plugin;
}
