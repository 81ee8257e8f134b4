/* The cuda backend: NVIDIA GPUs through the Driver API. */
#include "device.h"

static const yoke_plugin_ops ops = {
    REQUIRED_OPERATIONS,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .copy = queue_copy,
    .fill = queue_fill,
    .queue_wait = queue_wait,
    .peer_copy = memory_peer_copy,
    .fence_time = fence_time,
    .host_pin = host_pin,
    .host_unpin = host_unpin,
    .memory_info = memory_info,
    .graph_create = graph_create,
    .graph_update = graph_update,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .attribute_name = attribute_name,
    .attribute_get = attribute_get,
    .attribute_set = attribute_set,
    .occupancy = kernel_occupancy,
    .memory_wrap = memory_wrap,
    .memory_pointer = memory_pointer,
    .queue_native = queue_native,
    .queue_order = queue_order,
    .device_sync = device_sync,
    .program_global = program_global,
    .extension = device_extension,
    .image_create = image_create,
    .staging_create = memory_create_staging,
    .copy_rect = queue_copy_rect,
    .memory_locate = memory_locate,
    .queue_wrap = queue_wrap,
    .queue_captures = queue_captures,
};

static const yoke_plugin_key keys[] = {
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "transfer_threads",
        .type = YOKE_KEY_INTEGER,
        .default_value = "12",
        .help = "the most threads that work on one large copy, the caller included",
        .min = 1,
        .max = 64,
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "nvrtc",
        .type = YOKE_KEY_PATH,
        .default_value = "",
        .help = "the libnvrtc.so that compiles CUDA C; empty: the newest that suits the driver",
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "toolkit",
        .type = YOKE_KEY_PATH,
        .default_value = "",
        .help = "the CUDA toolkit's folder, for NVRTC and headers; empty: look in the usual places",
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "clang",
        .type = YOKE_KEY_TEXT,
        .default_value = "",
        .help = "clang for OpenCL C: a name on PATH or an absolute path; empty: the newest",
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "libclc",
        .type = YOKE_KEY_PATH,
        .default_value = "",
        .help = "libclc's nvptx64--nvidiacl.bc; empty: look in the usual places",
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "libdevice",
        .type = YOKE_KEY_PATH,
        .default_value = "",
        .help = "CUDA's libdevice.10.bc, or off; empty: look in the usual places",
    },
    {
        .struct_size = sizeof(yoke_plugin_key),
        .name = "compile_seconds",
        .type = YOKE_KEY_INTEGER,
        .default_value = "300",
        .help = "how long clang may take over one program",
        .min = 1,
        .max = 86400,
    },
};

const yoke_plugin *yoke_plugin_entry(void) {
    static const char *const languages[] = {"opencl", "cuda", "ptx", "cubin", NULL};
    static const yoke_plugin plugin = {
        .abi = YOKE_PLUGIN_ABI,
        .struct_size = sizeof plugin,
        .name = "cuda",
        .description = "NVIDIA GPUs, through the CUDA Driver API",
        .priority = 30,
        .languages = languages,
        .keys = keys,
        .key_count = COUNT_OF(keys),
        .ops = &ops,
    };
    return &plugin;
}
