/* Queued copies and fills. */
#include "device.h"
#include "image.h"
#include "queue.h"
#include "rows.h"

#include <string.h>

#define WORD 4
#define LONGEST_PATTERN 16
#define SEED_BYTES 4096
#define REGIONS_AT_ONCE 1024

static void record_copy(recorder *into, const yoke_plugin_memory *to, uint64_t to_offset,
                        const yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    const span spans[] = {span_of(to, to_offset, bytes, true),
                          span_of(from, from_offset, bytes, false)};
    recorder_order(into, VK_PIPELINE_STAGE_TRANSFER_BIT, spans, COUNT_OF(spans));
    VkBufferCopy region = {from->offset + from_offset, to->offset + to_offset, bytes};
    into->device->vk.CmdCopyBuffer(into->commands, from->block.buffer, to->block.buffer, 1,
                                   &region);
}

yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    yoke_status status = queue_begin(queue);
    if (status)
        return status;
    if (to->image || from->image)
        image_copy(&queue->open->recorder, to, to_offset, from, from_offset, bytes);
    else
        record_copy(&queue->open->recorder, to, to_offset, from, from_offset, bytes);
    return queue_added(queue, weight_of(bytes / WORD));
}

static span span_of_end(const yoke_plugin_rect *rect, const yoke_plugin_rect_end *end,
                        bool written) {
    uint64_t last_row = (rect->slices - 1) * end->slice_pitch + (rect->rows - 1) * end->row_pitch;
    return span_of(end->memory, end->offset, last_row + rect->row_bytes, written);
}

static uint64_t row_offset(const yoke_plugin_rect_end *end, uint64_t row, uint64_t rows) {
    return end->memory->offset + end->offset + row % rows * end->row_pitch +
           row / rows * end->slice_pitch;
}

/* Vulkan copies no rectangles between buffers, so each row is a region. */
static void record_regions(recorder *into, const yoke_plugin_rect *rect) {
    uint64_t rows = rect->rows * rect->slices;
    for (uint64_t row = 0; row < rows;) {
        VkBufferCopy regions[REGIONS_AT_ONCE];
        uint32_t count = 0;
        for (; row < rows && count < REGIONS_AT_ONCE; row++)
            regions[count++] =
                (VkBufferCopy){row_offset(&rect->from, row, rect->rows),
                               row_offset(&rect->to, row, rect->rows), rect->row_bytes};
        into->device->vk.CmdCopyBuffer(into->commands, rect->from.memory->block.buffer,
                                       rect->to.memory->block.buffer, count, regions);
    }
}

yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    VkPipeline copier = VK_NULL_HANDLE;
    yoke_status status =
        rows_suit(queue->device->adapter, rect) ? rows_pipeline(queue->device, &copier) : YOKE_OK;
    if (!status)
        status = queue_begin(queue);
    if (status)
        return status;
    recorder *into = &queue->open->recorder;
    VkPipelineStageFlags stage =
        copier ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT : VK_PIPELINE_STAGE_TRANSFER_BIT;
    const span spans[] = {span_of_end(rect, &rect->to, true),
                          span_of_end(rect, &rect->from, false)};
    recorder_order(into, stage, spans, COUNT_OF(spans));
    if (copier)
        rows_record(into, copier, rect);
    else
        record_regions(into, rect);
    if (rect->to.memory->block.kind == BLOCK_STAGING)
        recorder_show_host(into, stage);
    uint64_t rows = rect->rows * rect->slices;
    return queue_added(queue, weight_of(rows * rect->row_bytes / WORD) + rows / REGIONS_AT_ONCE);
}

/* vkCmdFillBuffer writes whole words, so the bytes around them are copied from the byte table. */
static void fill_words(recorder *into, const yoke_plugin_memory *to, uint64_t begin, uint64_t end,
                       const unsigned char *pattern) {
    const yoke_plugin_device *device = into->device;
    uint64_t first = smaller(round_up(begin, WORD), end), last = larger(end / WORD * WORD, first);
    VkBufferCopy ends[2 * (WORD - 1)];
    uint32_t count = 0, word = 0;
    for (uint64_t at = begin; at < first; at++)
        ends[count++] = (VkBufferCopy){pattern[at % WORD], to->offset + at, 1};
    for (uint64_t at = last; at < end; at++)
        ends[count++] = (VkBufferCopy){pattern[at % WORD], to->offset + at, 1};
    if (count)
        device->vk.CmdCopyBuffer(into->commands, device->byte_table.buffer, to->block.buffer, count,
                                 ends);
    memcpy(&word, pattern, WORD);
    if (first < last)
        device->vk.CmdFillBuffer(into->commands, to->block.buffer, to->offset + first, last - first,
                                 word);
}

/* A pattern longer than a word is written once from the command buffer, and then doubled. */
static void fill_by_doubling(recorder *into, const yoke_plugin_memory *to, uint64_t offset,
                             uint64_t bytes, const unsigned char *pattern) {
    unsigned char seed[SEED_BYTES];
    uint64_t done = smaller(bytes, SEED_BYTES);
    for (uint64_t at = 0; at < SEED_BYTES; at += LONGEST_PATTERN)
        memcpy(seed + at, pattern, LONGEST_PATTERN);
    into->device->vk.CmdUpdateBuffer(into->commands, to->block.buffer, to->offset + offset, done,
                                     seed);
    for (; done < bytes; done *= 2)
        record_copy(into, to, offset + done, to, offset, smaller(done, bytes - done));
}

yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size) {
    yoke_status status = queue_begin(queue);
    if (status)
        return status;
    unsigned char repeated[LONGEST_PATTERN];
    for (size_t at = 0; at < LONGEST_PATTERN; at += pattern_size)
        memcpy(repeated + at, pattern, pattern_size);
    recorder *into = &queue->open->recorder;
    span all = span_of(to, offset, bytes, true);
    recorder_order(into, VK_PIPELINE_STAGE_TRANSFER_BIT, &all, 1);
    if (memcmp(repeated, repeated + WORD, LONGEST_PATTERN - WORD) == 0)
        fill_words(into, to, offset, offset + bytes, repeated);
    else
        fill_by_doubling(into, to, offset, bytes, repeated);
    return queue_added(queue, weight_of(bytes / WORD));
}
