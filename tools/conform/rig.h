/* What a case works with: the opened device, and memory whose right contents are known. Each
 * function ends the case as failed if the plugin fails it. */
#ifndef TOOLS_CONFORM_RIG_H
#define TOOLS_CONFORM_RIG_H

#include "host.h"
#include "verdict.h"
#include <inttypes.h>

#define MILLISECOND ((uint64_t)1000 * 1000)

#define MUST(call) expect_status((*host_message() = 0, (call)), YOKE_OK, #call)
/* The call fails with this status, and with a message. */
#define MUST_FAIL(call, status) expect_status((*host_message() = 0, (call)), status, #call)
/* For the operations that may decline: the case is then unsupported. */
#define MAY(call) expect_support((*host_message() = 0, (call)), #call)
#define NEED(operation)                                                                            \
    (ops->operation ? (void)0 : conclude(UNSUPPORTED, "the plugin has no " #operation))

void expect_status(yoke_status found, yoke_status expected, const char *call);
void expect_support(yoke_status found, const char *call);

typedef struct rig_state {
    const yoke_plugin *plugin;
    const char *device_choice; /* from the command line, or NULL */
    size_t *device_index;      /* shared by all the cases */
    instance instance;
    yoke_device_info info; /* with the defaults that the core would fill in */
    yoke_plugin_device *device;
    yoke_plugin_queue *queue;
} rig_state;

extern rig_state rig;
extern const yoke_plugin_ops *const ops;

/* Opens the device and one queue. */
void rig_open(void);
/* Waits, and destroys all that the rig made. */
void rig_close(void);
yoke_plugin_queue *rig_queue(int priority);
yoke_plugin_fence *rig_fence(yoke_plugin_queue *queue, uint32_t flags);
void rig_finish(yoke_plugin_queue *queue);
/* Runs `work` on several threads at once, each with its index. */
enum { THREADS = 4 };
void rig_threads(void (*work)(size_t index, void *user), void *user);
/* Zeroed, and aligned to a page. */
void *rig_allocate(size_t bytes);
void rig_randomize(void *data, size_t bytes);
void rig_sleep(uint64_t ns);

/* Device memory, and a model on the host of what it should hold. */
typedef struct block {
    yoke_plugin_device *device;
    yoke_plugin_memory *memory;
    unsigned char *model;
    uint64_t bytes;
} block;

/* Starts with random contents. */
block *block_new(uint64_t bytes);
block *block_new_on(yoke_plugin_device *device, uint64_t bytes);
/* Uploads new random contents to a range. */
void block_scramble(block *self, uint64_t offset, uint64_t bytes);
/* Downloads a range, or all of it, and compares; `after` is for the message. */
void block_check_range(const block *self, uint64_t offset, uint64_t bytes, const char *after);
void block_check(const block *self, const char *after);
/* Waits for the queue, and then checks the block. */
void finish_and_check(yoke_plugin_queue *queue, const block *self, const char *after);
void expect_bytes(const void *found, const void *expected, uint64_t bytes, const char *after);

#endif
