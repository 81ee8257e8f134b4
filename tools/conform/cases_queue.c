/* Queues, fences, and failures that arrive late. */
#include "cases.h"

static void in_order(void) {
    block *pair[2] = {block_new(ALL_BYTES), block_new(ALL_BYTES)};
    churn_slowly(rig.queue, pair[1], pair[0]);
    for (uint32_t i = 0; i < 1500; i++) {
        churn_queue(rig.queue,
                    (churn){.y = pair[i % 2], .x = pair[1 - i % 2], .n = WORDS, .rounds = i % 7});
        if (i % 401 == 0)
            MUST(ops->flush(rig.queue));
    }
    finish_and_check(rig.queue, pair[0], "launches that each read what the last wrote");
    block_check(pair[1], "launches that each read what the last wrote");
}

/* Uploads come between the launches, as they do when the core reuses memory. */
static void several(void) {
    yoke_plugin_queue *queues[] = {rig.queue, rig_queue(1), rig_queue(-1)};
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    for (size_t i = 0; i < 6; i++) {
        block_scramble(x, 0, ALL_BYTES / 2);
        churn_queue(queues[i % 3], (churn){.y = y, .x = x, .n = WORDS, .rounds = 3});
        churn_queue(queues[i % 3], (churn){.y = x, .x = y, .n = WORDS, .rounds = 5});
        rig_finish(queues[i % 3]);
    }
    block_check(x, "launches on several queues in turn");
}

static void waits(void) {
    block *first = block_new(ALL_BYTES), *second = block_new(ALL_BYTES);
    churn_slowly(rig.queue, first, block_new(ALL_BYTES));
    yoke_plugin_fence *early = rig_fence(rig.queue, 0);
    churn_slowly(rig.queue, second, block_new(ALL_BYTES));
    yoke_plugin_fence *late = rig_fence(rig.queue, 0);
    MUST(ops->fence_wait(rig.device, early, YOKE_FOREVER));
    block_check(first, "a wait for the fence behind a slow kernel");
    /* A timeout this long overflows a careless deadline. */
    MUST(ops->fence_wait(rig.device, late, YOKE_FOREVER - 1));
    block_check(second, "a wait for the fence behind a slow kernel");
    MUST(ops->fence_wait(rig.device, early, 0));
    MUST(ops->fence_wait(rig.device, late, 0));
    ops->fence_destroy(rig.device, early);
    ops->fence_destroy(rig.device, late);
}

/* Nothing but fence_create starts the work here. */
static void polls(void) {
    block *y = block_new(ALL_BYTES);
    churn_slowly(rig.queue, y, block_new(ALL_BYTES));
    yoke_plugin_fence *fence = rig_fence(rig.queue, 0);
    yoke_status status = YOKE_OK;
    while ((status = ops->fence_wait(rig.device, fence, 0)) == YOKE_ERROR_TIMEOUT)
        rig_sleep(MILLISECOND / 20);
    expect_status(status, YOKE_OK, "fence_wait");
    block_check(y, "a fence that was polled until it passed");
    ops->fence_destroy(rig.device, fence);
}

static void outlives_queue(void) {
    yoke_plugin_queue *queue = NULL;
    MUST(ops->queue_create(rig.device, 0, &queue));
    MUST(ops->flush(queue));
    yoke_plugin_fence *fence = rig_fence(queue, 0);
    MUST(ops->fence_wait(rig.device, fence, YOKE_FOREVER));
    ops->queue_destroy(rig.device, queue);
    ops->fence_destroy(rig.device, fence);
}

typedef struct awaited {
    yoke_plugin_fence *fence;
    block *result;
} awaited;

/* The first thread stands for the core's lock holder, which goes on queueing meanwhile. */
static void wait_or_queue(size_t index, void *user) {
    const awaited *shared = user;
    if (index == 0)
        churn_slowly(rig.queue, block_new(ALL_BYTES), block_new(ALL_BYTES));
    MUST(ops->fence_wait(rig.device, shared->fence, YOKE_FOREVER));
    block_check(shared->result, "waits for one fence on several threads");
}

static void threads(void) {
    block *y = block_new(ALL_BYTES);
    churn_slowly(rig.queue, y, block_new(ALL_BYTES));
    awaited shared = {rig_fence(rig.queue, 0), y};
    rig_threads(wait_or_queue, &shared);
    ops->fence_destroy(rig.device, shared.fence);
}

static void launch_bare(const char *name) {
    yoke_plugin_launch launch = launch_of(name, 1, 1, NULL, 0);
    MUST(ops->launch(rig.queue, &launch));
}

/* An operation that waits for the kernel here runs into the case's time limit. */
static void timeout(void) {
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    launch_bare("hold");
    yoke_plugin_fence *fence = rig_fence(rig.queue, 0);
    MUST_FAIL(ops->fence_wait(rig.device, fence, 0), YOKE_ERROR_TIMEOUT);
    MUST_FAIL(ops->fence_wait(rig.device, fence, 20 * MILLISECOND), YOKE_ERROR_TIMEOUT);
    churn_queue(rig.queue, (churn){.y = y, .x = x, .n = WORDS, .rounds = 1});
    MUST(ops->flush(rig.queue));
    block_check(block_new(100), "transfers while a kernel runs");
    gate_open = true;
    MUST(ops->fence_wait(rig.device, fence, YOKE_FOREVER));
    ops->fence_destroy(rig.device, fence);
    finish_and_check(rig.queue, y, "a launch behind a long kernel");
}

static void late_failure(void) {
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    yoke_plugin_fence *before = rig_fence(rig.queue, 0);
    launch_bare("refuse");
    yoke_plugin_fence *behind = rig_fence(rig.queue, 0);
    churn_queue(rig.queue, (churn){.y = y, .x = x, .n = WORDS, .rounds = 1});
    MUST(ops->fence_wait(rig.device, before, YOKE_FOREVER));
    MUST_FAIL(ops->fence_wait(rig.device, behind, YOKE_FOREVER), YOKE_ERROR_DEVICE);
    rig_finish(rig.queue);
    MUST_FAIL(ops->fence_wait(rig.device, behind, 0), YOKE_ERROR_DEVICE);
    MUST(ops->fence_wait(rig.device, before, 0));
    block_check(y, "a launch behind one that failed");
    ops->fence_destroy(rig.device, before);
    ops->fence_destroy(rig.device, behind);
}

const conform_case queue_cases[] = {{"queue/in-order", NEEDS_KERNELS, in_order},
                                    {"queue/several", NEEDS_KERNELS, several},
                                    {"fence/wait", NEEDS_KERNELS, waits},
                                    {"fence/poll", NEEDS_KERNELS, polls},
                                    {"fence/outlives-queue", NEEDS_DEVICE, outlives_queue},
                                    {"fence/threads", NEEDS_KERNELS, threads},
                                    {"fence/timeout", NEEDS_HOST_FUNCTIONS, timeout},
                                    {"fence/late-failure", NEEDS_HOST_FUNCTIONS, late_failure},
                                    {0}};
