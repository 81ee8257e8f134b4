/* The cuda backend: NVIDIA GPUs through the Driver API. */
#include "device.h"

static const yoke_plugin_ops ops = {
    .struct_size = sizeof ops,
    .open = backend_open,
    .close = backend_close,
    .device_open = device_open,
    .device_close = device_close,
    .load = program_load,
    .unload = program_unload,
    .memory_create = memory_create,
    .memory_destroy = memory_destroy,
    .upload = transfer_upload,
    .download = transfer_download,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .launch = kernel_launch,
    .flush = queue_flush,
    .fence_create = fence_create,
    .fence_destroy = fence_destroy,
    .fence_wait = fence_wait,
    .compile = program_compile,
    .compiler_id = program_compiler_id,
    .copy = queue_copy,
    .fill = queue_fill,
    .queue_wait = fence_queue_wait,
    .peer_copy = transfer_peer,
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
    CLC_KEYS,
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
        .key_count = sizeof keys / sizeof *keys,
        .ops = &ops,
    };
    return &plugin;
}
