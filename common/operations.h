/* The functions that fill a yoke_plugin_ops, under the names that they have in every plugin here.
 * yoke/plugin.h has their contracts. A plugin defines those that it supports, and lists the
 * optional ones in its plugin.c. */
#ifndef COMMON_OPERATIONS_H
#define COMMON_OPERATIONS_H

#include <yoke/plugin.h>

/* Starts a yoke_plugin_ops with what every plugin must have. */
// clang-format off
#define REQUIRED_OPERATIONS \
    .struct_size = sizeof(yoke_plugin_ops), \
    .open = backend_open, \
    .close = backend_close, \
    .device_open = device_open, \
    .device_close = device_close, \
    .load = program_load, \
    .unload = program_unload, \
    .memory_create = memory_create, \
    .memory_destroy = memory_destroy, \
    .upload = memory_upload, \
    .download = memory_download, \
    .queue_create = queue_create, \
    .queue_destroy = queue_destroy, \
    .launch = queue_launch, \
    .flush = queue_flush, \
    .fence_create = fence_create, \
    .fence_destroy = fence_destroy, \
    .fence_wait = fence_wait
// clang-format on

/* ---- Backends and devices ---- */

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                         const yoke_device_info **infos, size_t *count);
void backend_close(yoke_plugin_backend *backend);
yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **device);
void device_close(yoke_plugin_device *device);
yoke_status device_sync(yoke_plugin_device *device);
const void *device_extension(yoke_plugin_device *device, const char *name);
const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index);
yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value);
yoke_status attribute_set(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t value);

/* ---- Programs ---- */

int program_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);
int program_translates(const yoke_plugin_source *source);
const char *program_compiler_id(yoke_plugin_device *device, const char *language);
yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build);
yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count);
void program_unload(yoke_plugin_device *device, yoke_plugin_program *program);
yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                           const char *name, void **pointer, uint64_t *bytes);
yoke_status kernel_occupancy(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups);
void launch_prepare(yoke_plugin_device *device, const yoke_plugin_launch *launch);

/* ---- Memory ---- */

yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory);
yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host);
yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *image,
                         yoke_plugin_memory **memory);
yoke_status memory_import(yoke_plugin_device *device, void *host, uint64_t bytes,
                          yoke_access access, yoke_plugin_memory **memory);
yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory);
yoke_status memory_locate(yoke_plugin_device *device, const void *pointer, uint64_t bytes,
                          yoke_plugin_memory **memory, uint64_t *offset);
void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory);
void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory);
yoke_status memory_handle(yoke_plugin_device *device, yoke_plugin_memory *memory, uint64_t offset,
                          uint64_t bytes, void **handle);
yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes);
yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags);
yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags);
yoke_status memory_peer_copy(yoke_plugin_device *to_device, yoke_plugin_memory *to,
                             uint64_t to_offset, yoke_plugin_device *from_device,
                             yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
yoke_status host_pin(yoke_plugin_device *device, void *host, uint64_t bytes);
void host_unpin(yoke_plugin_device *device, void *host);

/* ---- Queues and their commands ---- */

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **queue);
yoke_status queue_wrap(yoke_plugin_device *device, intptr_t stream, yoke_plugin_queue **queue);
void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue);
intptr_t queue_native(yoke_plugin_queue *queue);
int queue_captures(yoke_plugin_queue *queue);
yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch);
yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect);
yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size);
yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence);
yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order);
yoke_status queue_flush(yoke_plugin_queue *queue);

/* ---- Fences ---- */

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence);
void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence);
yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns);
yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns);

/* ---- Graphs ---- */

yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **graph);
yoke_status graph_update(yoke_plugin_graph *graph, const yoke_plugin_launch *const *launches,
                         size_t count);
yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph);
void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph);

#endif
