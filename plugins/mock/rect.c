/* Staging memory, and rectangular copies: the queued transfers. */
#include "mock.h"

yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host) {
    TRY(device_enter_optional(device, "staging_create"));
    yoke_plugin_memory *made = malloc(sizeof *made);
    *host = malloc(bytes);
    if (!made || !*host) {
        free(made);
        free(*host);
        return NO_MEMORY(device);
    }
    *made = (yoke_plugin_memory){.device = device,
                                 .data = *host,
                                 .bytes = bytes,
                                 .block = *host,
                                 .staging = true,
                                 .references = 1};
    device->counts[COUNT_STAGING]++;
    *memory = made;
    return YOKE_OK;
}

static yoke_status check_end(yoke_plugin_device *device, const yoke_plugin_rect *rect,
                             const yoke_plugin_rect_end *end, yoke_access access,
                             yoke_plugin_arg *bounds) {
    if (end->row_pitch < rect->row_bytes || end->slice_pitch % end->row_pitch ||
        end->slice_pitch / end->row_pitch < rect->rows)
        return violation(device,
                         "copy_rect of %" PRIu64 " rows of %" PRIu64
                         " bytes with the pitches %" PRIu64 " and %" PRIu64,
                         rect->rows, rect->row_bytes, end->row_pitch, end->slice_pitch);
    uint64_t bytes =
        (rect->slices - 1) * end->slice_pitch + (rect->rows - 1) * end->row_pitch + rect->row_bytes;
    *bounds = memory_range(end->memory, end->offset, bytes, access);
    return memory_check(device, bounds, "copy_rect");
}

yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    yoke_plugin_device *device = queue->device;
    yoke_plugin_arg args[3] = {
        [2] = {.kind = YOKE_PARAM_VALUE, .length = sizeof *rect, .value = rect}};
    if (!(device->info->flags & YOKE_DEVICE_QUEUED_TRANSFERS))
        return violation(device, "copy_rect, though mock.optional is off");
    if (!rect->row_bytes || !rect->rows || !rect->slices || rect->to.memory == rect->from.memory)
        return violation(device, "copy_rect of nothing, or within one memory");
    TRY(check_end(device, rect, &rect->to, YOKE_WRITE, &args[0]));
    TRY(check_end(device, rect, &rect->from, YOKE_READ, &args[1]));
    bool upload = rect->from.memory->staging, download = rect->to.memory->staging;
    TRY(upload     ? faults_enter(device, FAULT_UPLOAD, "an upload")
        : download ? faults_enter(device, FAULT_DOWNLOAD, "a download")
                   : faults_enter(device, FAULT_CALL, "copy_rect"));
    yoke_plugin_launch launch = {.struct_size = sizeof launch, .arg_count = 3, .args = args};
    TRY(queue_submit(queue, command_new(COMMAND_RECT, &launch)));
    if (upload || download)
        device->counts[COUNT_MOVED_BYTES] += (int64_t)(rect->row_bytes * rect->rows * rect->slices);
    return YOKE_OK;
}

static unsigned char *row_of(const yoke_plugin_rect_end *end, uint64_t row, uint64_t slice) {
    return end->memory->data + end->offset + row * end->row_pitch + slice * end->slice_pitch;
}

void rect_run(const yoke_plugin_rect *rect) {
    for (uint64_t slice = 0; slice < rect->slices; slice++)
        for (uint64_t row = 0; row < rect->rows; row++)
            memcpy(row_of(&rect->to, row, slice), row_of(&rect->from, row, slice), rect->row_bytes);
}
