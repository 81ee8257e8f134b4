/* Queued copies and fills. */
#ifndef SPIRV_COPY_H
#define SPIRV_COPY_H

#include "loader.h"

yoke_status copy_memory(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                        yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
yoke_status copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect);
yoke_status copy_pattern(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                         uint64_t bytes, const void *pattern, size_t pattern_size);

#endif
