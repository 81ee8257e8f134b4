/* The optional operations. */
#include "cases.h"

#include <stdlib.h>

static void queue_copy(block *to, uint64_t to_offset, block *from, uint64_t from_offset,
                       uint64_t bytes) {
    MUST(ops->copy(rig.queue, to->memory, to_offset, from->memory, from_offset, bytes));
    memcpy(to->model + to_offset, from->model + from_offset, bytes);
}

static void queue_fill(block *to, uint64_t offset, uint64_t bytes, size_t pattern_size) {
    unsigned char pattern[16];
    rig_randomize(pattern, sizeof pattern);
    MUST(ops->fill(rig.queue, to->memory, offset, bytes, pattern, pattern_size));
    for (uint64_t i = 0; i < bytes; i++)
        to->model[offset + i] = pattern[i % pattern_size];
    explicit_bzero(pattern, sizeof pattern);
}

static void copy(void) {
    NEED(copy);
    static const uint64_t shapes[][3] = {{0, 0, 1}, {1, 2, 3}, {7, 64, 1001}, {128, 256, 2048}};
    block *to = block_new(5000), *from = block_new(5000);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        queue_copy(to, shapes[i][0], from, shapes[i][1], shapes[i][2]);
        queue_copy(to, 2500 + shapes[i][1], to, shapes[i][0], shapes[i][2]);
        finish_and_check(rig.queue, to, "a copy");
    }
    block_check(from, "a copy from it");
}

static void fill(void) {
    NEED(fill);
    static const uint64_t counts[] = {1, 2, 5, 1003};
    block *to = block_new(20001);
    for (size_t size = 1; size <= 16; size *= 2)
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            queue_fill(to, i * size, counts[i] * size, size);
            finish_and_check(rig.queue, to, "a fill");
        }
}

static void mixed_order(void) {
    if (!ops->copy && !ops->fill)
        conclude(UNSUPPORTED, "the plugin has no copy or fill");
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES), *z = block_new(ALL_BYTES);
    churn_slowly(rig.queue, y, x);
    if (ops->copy)
        queue_copy(z, 0, y, 0, ALL_BYTES);
    if (ops->fill)
        queue_fill(z, 6, 102, 2);
    churn_queue(rig.queue, (churn){.y = x, .x = z, .n = WORDS, .rounds = 1});
    finish_and_check(rig.queue, x, "a kernel, a copy, a fill and a kernel on one queue");
}

static void queue_wait(void) {
    NEED(queue_wait);
    yoke_plugin_queue *other = rig_queue(0);
    block *y = block_new(ALL_BYTES), *z = block_new(ALL_BYTES);
    churn_slowly(rig.queue, y, block_new(ALL_BYTES));
    yoke_plugin_fence *fence = rig_fence(rig.queue, 0);
    MUST(ops->queue_wait(other, fence));
    churn_queue(other, (churn){.y = z, .x = y, .n = WORDS, .rounds = 1});
    finish_and_check(other, z, "a launch that waits for another queue");
    /* This time the fence goes before the waiting queue has been flushed. */
    MUST(ops->queue_wait(other, fence));
    MUST(ops->fence_wait(rig.device, fence, YOKE_FOREVER));
    ops->fence_destroy(rig.device, fence);
    churn_queue(other, (churn){.y = y, .x = z, .n = WORDS, .rounds = 1});
    finish_and_check(other, y, "a launch that waits for a fence which is gone");
}

static void peer_copy(void) {
    NEED(peer_copy);
    if (rig.instance.count < 2)
        conclude(UNSUPPORTED, "there is only one device");
    yoke_plugin_device *peer = NULL;
    MUST(ops->device_open(rig.instance.backend, *rig.device_index ? 0 : 1, &peer));
    block *here = block_new(5000), *there = block_new_on(peer, 5000);
    MAY(ops->peer_copy(peer, there->memory, 3, rig.device, here->memory, 10, 4001));
    memcpy(there->model + 3, here->model + 10, 4001);
    block_check(there, "a copy between devices");
    ops->memory_destroy(peer, there->memory);
    there->memory = NULL;
    ops->device_close(peer);
}

static void fence_time(void) {
    NEED(fence_time);
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    yoke_plugin_fence *fences[2];
    uint64_t times[2] = {0};
    fences[0] = rig_fence(rig.queue, YOKE_FENCE_TIMED);
    churn_slowly(rig.queue, y, x);
    fences[1] = rig_fence(rig.queue, YOKE_FENCE_TIMED);
    for (size_t i = 0; i < 2; i++) {
        MUST(ops->fence_wait(rig.device, fences[i], YOKE_FOREVER));
        MAY(ops->fence_time(rig.device, fences[i], &times[i]));
        ops->fence_destroy(rig.device, fences[i]);
    }
    EXPECT(times[1] > times[0], "slow work began at %" PRIu64 " ns and ended at %" PRIu64, times[0],
           times[1]);
}

static void memory_import(void) {
    NEED(memory_import);
    if (!(rig.info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY))
        conclude(UNSUPPORTED, "the device does not share the host's memory");
    /* As malloc gives it: aligned for the elements, and not to a page. */
    enum { START = 48 };
    unsigned char *host = rig_allocate(START + ALL_BYTES + START);
    block in_place = {.model = rig_allocate(START + ALL_BYTES + START)};
    in_place.model += START;
    MAY(ops->memory_import(rig.device, host + START, ALL_BYTES, YOKE_READ_WRITE, &in_place.memory));
    block *other = block_new(ALL_BYTES);
    for (int round = 0; round < 2; round++) {
        rig_randomize(host + START, ALL_BYTES);
        memcpy(in_place.model, host + START, ALL_BYTES);
        churn_queue(rig.queue, (churn){.y = other, .x = &in_place, .n = WORDS, .rounds = 1});
        churn_queue(rig.queue, (churn){.y = &in_place, .x = other, .n = WORDS, .rounds = 2});
        rig_finish(rig.queue);
        expect_bytes(host, in_place.model - START, START + ALL_BYTES + START,
                     "kernels on imported memory");
    }
    ops->memory_destroy(rig.device, in_place.memory);
    free(in_place.model - START);
    free(host);
}

static void host_pin(void) {
    NEED(host_pin);
    enum { BYTES = 1 << 20, PART = 300001 };
    unsigned char *host = rig_allocate(BYTES);
    block *memory = block_new(PART + 9);
    MAY(ops->host_pin(rig.device, host, BYTES));
    rig_randomize(host + 7, PART);
    memcpy(memory->model + 5, host + 7, PART);
    MUST(ops->upload(rig.device, memory->memory, 5, host + 7, PART, YOKE_TRANSFER_PINNED));
    memset(host, 0, BYTES);
    MUST(ops->download(rig.device, host + 1, memory->memory, 0, PART + 9, YOKE_TRANSFER_PINNED));
    expect_bytes(host + 1, memory->model, PART + 9, "transfers of pinned memory");
    ops->host_unpin(rig.device, host);
    free(host);
}

static void memory_info(void) {
    NEED(memory_info);
    uint64_t free_bytes = 0, total = 0;
    MAY(ops->memory_info(rig.device, &free_bytes, &total));
    EXPECT(total && free_bytes <= total, "%" PRIu64 " of %" PRIu64 " bytes are free", free_bytes,
           total);
}

static void replay(yoke_plugin_graph *graph, const churn jobs[2]) {
    for (int times = 0; times < 3; times++) {
        MUST(ops->graph_launch(rig.queue, graph));
        churn_model(&jobs[0]);
        churn_model(&jobs[1]);
    }
}

static void graphs(void) {
    NEED(graph_create);
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES), *z = block_new(ALL_BYTES);
    churn jobs[2] = {{.y = y, .x = x, .n = WORDS, .rounds = SLOW_ROUNDS},
                     {.y = x, .x = y, .n = WORDS, .rounds = 2}};
    const yoke_plugin_launch *launches[] = {churn_prepare(&jobs[0]), churn_prepare(&jobs[1])};
    yoke_plugin_graph *graph = NULL;
    MAY(ops->graph_create(rig.queue, launches, 2, &graph));
    churn_queue(rig.queue, (churn){.y = x, .x = z, .n = WORDS, .rounds = 1});
    replay(graph, jobs);
    jobs[0].y = jobs[1].x = z;
    jobs[1].rounds = 9;
    churn_prepare(&jobs[0]);
    churn_prepare(&jobs[1]);
    yoke_status status =
        ops->graph_update ? ops->graph_update(graph, launches, 2) : YOKE_ERROR_UNSUPPORTED;
    if (status != YOKE_ERROR_UNSUPPORTED) {
        expect_status(status, YOKE_OK, "graph_update");
        replay(graph, jobs);
    }
    finish_and_check(rig.queue, x, "launches of a graph");
    block_check(y, "launches of a graph");
    ops->memory_destroy(rig.device, y->memory);
    y->memory = NULL;
    kernels_unload();
    ops->graph_destroy(rig.device, graph);
}

static void read_attributes(yoke_plugin_kernel *kernel) {
    int64_t value = 0;
    const char *name = NULL;
    for (size_t i = 0; (name = ops->attribute_name(rig.device, kernel, i)); i++) {
        EXPECT(i < 10000, "attribute_name never gives NULL");
        yoke_status status = ops->attribute_get(rig.device, kernel, name, &value);
        EXPECT(status == YOKE_OK || status == YOKE_ERROR_UNSUPPORTED,
               "the listed attribute '%s' cannot be read: %s", name, host_message());
    }
    MUST_FAIL(ops->attribute_get(rig.device, kernel, "no_such_name", &value), YOKE_ERROR_NOT_FOUND);
    if (ops->attribute_set)
        MUST_FAIL(ops->attribute_set(rig.device, kernel, "no_such_name", 1), YOKE_ERROR_NOT_FOUND);
}

static void attributes(void) {
    NEED(attribute_name);
    read_attributes(NULL);
    read_attributes(kernel_named("churn").kernel);
}

static void occupancy(void) {
    NEED(occupancy);
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    uint32_t groups = 0;
    MAY(ops->occupancy(rig.device, kernel.kernel, kernel_max_group(&kernel), 0, &groups));
    EXPECT(groups > 0, "no group of a size within the limits fits a compute unit");
}

static void sharing(void) {
    NEED(memory_wrap);
    yoke_plugin_queue *other = rig_queue(0);
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES), *z = block_new(ALL_BYTES);
    block alias = *y;
    MAY(ops->memory_wrap(rig.device, ops->memory_pointer(rig.device, y->memory), ALL_BYTES,
                         &alias.memory));
    churn_slowly(rig.queue, y, x);
    MUST(ops->queue_order(other, ops->queue_native(rig.queue), YOKE_ORDER_QUEUE_WAITS));
    churn_slowly(other, z, &alias);
    MUST(ops->queue_order(other, ops->queue_native(rig.queue), YOKE_ORDER_STREAM_WAITS));
    churn_queue(rig.queue, (churn){.y = x, .x = z, .n = WORDS, .rounds = 1});
    MUST(ops->flush(rig.queue));
    MUST(ops->device_sync(rig.device));
    block_check(x, "work ordered through native streams");
    rig_finish(other);
    ops->memory_destroy(rig.device, alias.memory);
    block_check(y, "the end of a wrap of it");
}

static void memory_handle(void) {
    EXPECT(ops->memory_handle || !(rig.info.flags & YOKE_DEVICE_NATIVE_HANDLES),
           "the device has YOKE_DEVICE_NATIVE_HANDLES, but there is no memory_handle");
    NEED(memory_handle);
    NEED(memory_wrap);
    const uint64_t offset = 4096;
    unsigned char found[ALL_BYTES];
    block *whole = block_new(offset + ALL_BYTES);
    void *handle = NULL;
    yoke_plugin_memory *part = NULL;
    MAY(ops->memory_handle(rig.device, whole->memory, offset, ALL_BYTES, &handle));
    MUST(ops->memory_wrap(rig.device, handle, ALL_BYTES, &part));
    MUST(ops->download(rig.device, found, part, 0, ALL_BYTES, 0));
    ops->memory_destroy(rig.device, part);
    EXPECT(memcmp(found, whole->model + offset, ALL_BYTES) == 0,
           "the handle of a range holds other bytes than the range");
}

static void launch_prepare(void) {
    NEED(launch_prepare);
    churn work = {.y = block_new(ALL_BYTES), .x = block_new(ALL_BYTES), .n = WORDS, .rounds = 1};
    yoke_plugin_launch bare = *churn_prepare(&work);
    bare.args = NULL;
    ops->launch_prepare(rig.device, &bare);
    finish_and_check(rig.queue, work.y, "launch_prepare, which must run nothing");
    churn_queue(rig.queue, work);
    finish_and_check(rig.queue, work.y, "a prepared launch");
}

/* The core asks before it has opened the backend, and about an empty source of each language. */
static void translates(void) {
    yoke_plugin_ops has;
    sized_read(&has, sizeof has, rig.plugin->ops, 0);
    if (!has.translates)
        conclude(UNSUPPORTED, "the plugin has no translates");
    size_t count = words_count(rig.plugin->languages);
    bool *answers = rig_allocate(count * sizeof *answers);
    instance opened;
    for (int is_open = 0; is_open < 2; is_open++) {
        if (is_open)
            MUST(instance_open(&opened, rig.plugin));
        for (size_t i = 0; i < count; i++) {
            yoke_plugin_source empty = {sizeof empty, rig.plugin->languages[i], "", "", 0, NULL,
                                        NULL};
            bool answer = has.translates(&empty);
            EXPECT(!is_open || answer == answers[i],
                   "translates has another answer for %s once the backend is open", empty.language);
            answers[i] = answer;
        }
    }
    instance_close(&opened);
}

static yoke_plugin_image rgba_image(uint64_t width, uint64_t height) {
    return (yoke_plugin_image){.struct_size = sizeof(yoke_plugin_image),
                               .size = {width, height, 1},
                               .dims = 2,
                               .channels = 4,
                               .type = YOKE_U8,
                               .gives_floats = 1,
                               .access = YOKE_READ_WRITE};
}

/* The rows are 28 bytes long, so that no device stores them without gaps. */
static void images(void) {
    NEED(image_create);
    enum { WIDTH = 7, HEIGHT = 5, BYTES = 4 * WIDTH * HEIGHT };
    yoke_plugin_memory *image = NULL;
    yoke_plugin_image format = rgba_image(WIDTH, HEIGHT);
    MAY(ops->image_create(rig.device, &format, &image));
    block *to = block_new(5000), *from = block_new(5000);
    for (uint64_t offset = 0; offset <= 32; offset += 16) {
        MUST(ops->copy(rig.queue, image, 0, from->memory, offset, BYTES));
        MUST(ops->copy(rig.queue, to->memory, 48 + offset, image, 0, BYTES));
        memcpy(to->model + 48 + offset, from->model + offset, BYTES);
        finish_and_check(rig.queue, to, "a copy through an image");
    }
    ops->memory_destroy(rig.device, image);
    format = rgba_image(INT32_MAX, 1);
    MUST_FAIL(ops->image_create(rig.device, &format, &image), YOKE_ERROR_UNSUPPORTED);
}

static void extension(void) {
    NEED(extension);
    EXPECT(!ops->extension(rig.device, "no_such_name"), "an unknown name gives a table");
}

const conform_case optional_cases[] = {{"optional/copy", NEEDS_DEVICE, copy},
                                       {"optional/fill", NEEDS_DEVICE, fill},
                                       {"optional/mixed-order", NEEDS_KERNELS, mixed_order},
                                       {"optional/queue-wait", NEEDS_KERNELS, queue_wait},
                                       {"optional/peer-copy", NEEDS_DEVICE, peer_copy},
                                       {"optional/fence-time", NEEDS_KERNELS, fence_time},
                                       {"optional/memory-import", NEEDS_KERNELS, memory_import},
                                       {"optional/host-pin", NEEDS_DEVICE, host_pin},
                                       {"optional/memory-info", NEEDS_DEVICE, memory_info},
                                       {"optional/graphs", NEEDS_KERNELS, graphs},
                                       {"optional/memory-handle", NEEDS_DEVICE, memory_handle},
                                       {"optional/launch-prepare", NEEDS_KERNELS, launch_prepare},
                                       {"optional/translates", NEEDS_NOTHING, translates},
                                       {"optional/images", NEEDS_DEVICE, images},
                                       {"optional/attributes", NEEDS_KERNELS, attributes},
                                       {"optional/occupancy", NEEDS_KERNELS, occupancy},
                                       {"optional/sharing", NEEDS_KERNELS, sharing},
                                       {"optional/extension", NEEDS_DEVICE, extension},
                                       {"optional/matmul", NEEDS_DEVICE, matmul_case},
                                       {0}};
