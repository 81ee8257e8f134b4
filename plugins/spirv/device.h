/* An open Vulkan device, and what all of its queues share. */
#ifndef SPIRV_DEVICE_H
#define SPIRV_DEVICE_H

#include "alarm.h"
#include "backend.h"
#include "common/images.h"
#include "lane.h"
#include "memory.h"
#include "pipelines.h"

#include <stdatomic.h>

struct yoke_plugin_device {
    const yoke_host *host;
    yoke_plugin_backend *backend;
    const adapter *adapter;
    const VkPhysicalDeviceLimits *limits;
    VkDevice handle;
    device_functions vk;

    lane lanes[MAX_COMPUTE_LANES + MAX_TRANSFER_LANES]; /* the compute ones come first */
    uint32_t compute_lanes, lane_count;
    lane *upload_lane, *download_lane;
    struct staging *staging;
    VkSampler samplers[2][SAMPLER_LIMIT]; /* for integers and for floats, by their flags */

    /* Byte i holds i, for the ends of fills. Its next byte stands in for an empty buffer. */
    block byte_table;

    pthread_mutex_t lock; /* guards the fields down to the next blank line */
    size_class classes[SIZE_CLASSES];
    struct stamp_pool *stamp_pools;
    struct stamp *idle_stamps;
    uint64_t last_stamp_ticks, last_stamp_ns; /* the last timestamp read, and the host's time */
    loop_alarm alarm;
    pipelines row_copier; /* see rows.h */

    _Atomic uint64_t allocations, heap_bytes, submissions, barriers;
};

/* What a shader is given for an empty buffer. */
VkDescriptorBufferInfo device_empty_buffer(const yoke_plugin_device *device);

#endif
