/* The opencl plugin's descriptor. */
#include "program.h"

static const yoke_plugin_ops ops = {
    .struct_size = sizeof ops,
    .open = opencl_open,
    .close = opencl_close,
    .device_open = opencl_device_open,
    .device_close = opencl_device_close,
    .load = opencl_load,
    .unload = opencl_unload,
    .memory_create = opencl_memory_create,
    .memory_destroy = opencl_memory_destroy,
    .upload = opencl_upload,
    .download = opencl_download,
    .queue_create = opencl_queue_create,
    .queue_destroy = opencl_queue_destroy,
    .launch = opencl_launch,
    .flush = opencl_flush,
    .fence_create = opencl_fence_create,
    .fence_destroy = opencl_fence_destroy,
    .fence_wait = opencl_fence_wait,
    .compile = opencl_compile,
    .compiler_id = opencl_compiler_id,
    .accepts = opencl_accepts,
    .copy = opencl_copy,
    .staging_create = opencl_staging_create,
    .copy_rect = opencl_copy_rect,
    .fill = opencl_fill,
    .queue_wait = opencl_queue_wait,
    .fence_time = opencl_fence_time,
    .memory_import = opencl_memory_import,
    .attribute_name = opencl_attribute_name,
    .attribute_get = opencl_attribute_get,
    .memory_wrap = opencl_memory_wrap,
    .memory_pointer = opencl_memory_pointer,
    .memory_handle = opencl_memory_handle,
    .queue_native = opencl_queue_native,
    .queue_wrap = opencl_queue_wrap,
    .queue_order = opencl_queue_order,
    .device_sync = opencl_device_sync,
    .image_create = opencl_image_create,
    .extension = opencl_extension,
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
