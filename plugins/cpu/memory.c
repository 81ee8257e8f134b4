/* The device's memory, which is the host's: allocated here, or someone else's used in place. */
#include "cpu.h"

/* Kernels read a buffer of floats as float4, which needs this alignment here as on a GPU. */
enum { IMPORT_ALIGNMENT = 16 };

yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory) {
    (void)bytes;
    *memory = malloc(sizeof **memory);
    if (!*memory)
        return host_out_of_memory(device->host);
    **memory = (yoke_plugin_memory){.data = pointer};
    return YOKE_OK;
}

yoke_status memory_import(yoke_plugin_device *device, void *host, uint64_t bytes,
                          yoke_access access, yoke_plugin_memory **memory) {
    (void)access;
    if ((uintptr_t)host % IMPORT_ALIGNMENT)
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, 0,
                                  "cpu works in place only at a multiple of 16 bytes");
    return memory_wrap(device, host, bytes, memory);
}

/* Each allocation has some spare bytes at its end. A GPU rounds allocations up, so kernels that go
 * a little too far work there, and must not damage the heap here. */
yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory) {
    void *data = NULL;
    if (bytes > device->backend->info.memory_bytes ||
        posix_memalign(&data, MEMORY_ALIGNMENT, bytes + MEMORY_ALIGNMENT))
        return yoke_plugin_fail(device->host, YOKE_ERROR_DEVICE_MEMORY, 0,
                                "cpu cannot allocate %" PRIu64 " bytes", bytes);
    yoke_status status = memory_wrap(device, data, bytes, memory);
    if (status != YOKE_OK) {
        free(data);
        return status;
    }
    (*memory)->owned_bytes = bytes;
    device->allocated_bytes += bytes;
    return YOKE_OK;
}

yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host) {
    yoke_status status = memory_create(device, bytes, memory);
    if (status == YOKE_OK)
        *host = (*memory)->data;
    return status;
}

void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    device->allocated_bytes -= memory->owned_bytes;
    if (memory->owned_bytes)
        free(memory->data);
    free(memory);
}

void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    (void)device;
    return memory->data;
}

yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes) {
    uint64_t allocated = device->allocated_bytes;
    *total_bytes = device->backend->info.memory_bytes;
    *free_bytes = allocated < *total_bytes ? *total_bytes - allocated : 0;
    return YOKE_OK;
}

yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    (void)device, (void)flags;
    memcpy(to->data + offset, from, bytes);
    return YOKE_OK;
}

yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    (void)device, (void)flags;
    memcpy(to, from->data + offset, bytes);
    return YOKE_OK;
}

static unsigned char *row_of(const yoke_plugin_rect_end *end, uint64_t row, uint64_t rows) {
    return end->memory->data + end->offset + row % rows * end->row_pitch +
           row / rows * end->slice_pitch;
}

void memory_run_units(const command *self, uint64_t first, uint64_t end) {
    if (self->kind == COMMAND_RECT) {
        const yoke_plugin_rect *rect = &self->rect;
        for (uint64_t row = first; row < end; row++)
            memcpy(row_of(&rect->to, row, rect->rows), row_of(&rect->from, row, rect->rows),
                   rect->row_bytes);
        return;
    }
    uint64_t start = first * UNIT_BYTES;
    uint64_t stop = end == self->units ? self->bytes : end * UNIT_BYTES;
    if (self->kind == COMMAND_COPY) {
        memcpy(self->to + start, self->from + start, stop - start);
        return;
    }
    unsigned char pattern[sizeof self->pattern], *to = self->to;
    memcpy(pattern, self->pattern, sizeof pattern);
    for (; stop - start >= sizeof pattern; start += sizeof pattern)
        memcpy(to + start, pattern, sizeof pattern);
    memcpy(to + start, pattern, stop - start);
}
