/* A recorder writes one command buffer. It allocates the descriptor sets of its commands, and adds
 * a barrier between commands that touch the same bytes. One thread uses it at a time. */
#ifndef SPIRV_RECORDER_H
#define SPIRV_RECORDER_H

#include "block.h"
#include "lane.h"

#define MAX_SPANS 64
#define MAX_REMEMBERED_BUFFERS 8

/* Bytes that a command touches. */
typedef struct span {
    VkBuffer buffer; /* null for imported memory and images, whose bounds are host addresses */
    uint64_t begin, end;
    bool written;
} span;

typedef enum recorder_kind {
    RECORD_ONCE,    /* submitted once after each recorder_begin */
    RECORD_REUSABLE /* run from other command buffers, any number at a time */
} recorder_kind;

typedef struct recorder {
    yoke_plugin_device *device;
    recorder_kind kind;
    VkCommandPool pool;
    VkCommandBuffer commands;

    VkDescriptorPool *set_pools;
    size_t set_pool_count, set_pools_used;
    uint32_t sets_left, descriptors_left; /* in the last pool used */

    block *scratch; /* mapped memory that the commands read */
    size_t scratch_count;
    uint64_t scratch_used; /* of the last block */

    VkPipelineStageFlags stage; /* of the commands since the last barrier; 0 if not known */
    span spans[MAX_SPANS];      /* and what they touch */
    size_t span_count;

    /* What is bound, so that a repeated launch need not bind it again. */
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorBufferInfo buffers[MAX_REMEMBERED_BUFFERS];
} recorder;

/* Both take a zeroed recorder. Call recorder_deinit also after a failure. */
VkResult recorder_init(recorder *self, const lane *on, recorder_kind kind);
void recorder_deinit(recorder *self);

/* Drops the earlier commands, which must have ended. */
VkResult recorder_begin(recorder *self);
VkResult recorder_end(recorder *self);

/* A set of `count` buffers that lasts until the next recorder_begin. */
VkResult recorder_new_set(recorder *self, VkDescriptorSetLayout layout, uint32_t count,
                          VkDescriptorSet *set);

/* Memory for the host to fill and a command to read, which lasts as long. */
yoke_status recorder_scratch(recorder *self, uint64_t bytes, unsigned char **mapped,
                             uint64_t *address);
void recorder_bind(recorder *self, VkPipeline pipeline);

span span_of(const yoke_plugin_memory *memory, uint64_t offset, uint64_t bytes, bool written);
/* Call before each command: adds a barrier if it conflicts with one since the last. The first
 * command always gets one, which orders it after all that its lane was given before. */
void recorder_order(recorder *self, VkPipelineStageFlags stage, const span *spans, size_t count);
/* Lets the host read what `stages` wrote, once the submission has ended. */
void recorder_show_host(recorder *self, VkPipelineStageFlags stages);
/* Runs the commands of a reusable recorder. */
void recorder_call(recorder *self, const recorder *callee);

#endif
