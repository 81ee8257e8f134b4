/* The optional operations for queued transfers, and for other libraries' memory and streams. */
#include "cases.h"

enum { STAGING_BYTES = 8192 };

static void need_queued_transfers(void) {
    if (!(rig.info.flags & YOKE_DEVICE_QUEUED_TRANSFERS))
        conclude(UNSUPPORTED, "the device has no YOKE_DEVICE_QUEUED_TRANSFERS");
    EXPECT(
        ops->staging_create && ops->copy_rect,
        "the device has YOKE_DEVICE_QUEUED_TRANSFERS, but not both staging_create and copy_rect");
}

/* Staging memory with random contents, which the host finds at `host`. */
static block staging_new(unsigned char **host) {
    block made = {
        .device = rig.device, .model = rig_allocate(STAGING_BYTES), .bytes = STAGING_BYTES};
    MUST(ops->staging_create(rig.device, STAGING_BYTES, &made.memory, (void **)host));
    rig_randomize(made.model, STAGING_BYTES);
    memcpy(*host, made.model, STAGING_BYTES);
    return made;
}

static uint64_t row_at(const yoke_plugin_rect_end *end, uint64_t row, uint64_t slice) {
    return end->offset + row * end->row_pitch + slice * end->slice_pitch;
}

static void queue_rect(block *to, const block *from, yoke_plugin_rect rect) {
    rect.struct_size = sizeof rect;
    rect.to.memory = to->memory;
    rect.from.memory = from->memory;
    MUST(ops->copy_rect(rig.queue, &rect));
    for (uint64_t slice = 0; slice < rect.slices; slice++)
        for (uint64_t row = 0; row < rect.rows; row++)
            memcpy(to->model + row_at(&rect.to, row, slice),
                   from->model + row_at(&rect.from, row, slice), rect.row_bytes);
}

static void copy_rect(void) {
    /* Rows of odd and of round widths, rows that start late in their pitch, and one that ends with
     * the memory. */
    static const yoke_plugin_rect rects[] = {
        {0, 1, 1, 1, {NULL, 3, 1, 1}, {NULL, 5, 1, 1}},
        {0, 1001, 1, 1, {NULL, 7, 1001, 1001}, {NULL, 64, 1001, 1001}},
        {0, 4, 100, 1, {NULL, 20, 64, 6400}, {NULL, 0, 4, 400}},
        {0, 3, 5, 4, {NULL, 9, 10, 70}, {NULL, 1, 3, 15}},
        {0, 32, 6, 3, {NULL, 256, 32, 192}, {NULL, 48, 64, 1024}},
        {0, 8, 8, 1, {NULL, 1016, 1024, 8192}, {NULL, 1016, 1024, 8192}}};
    need_queued_transfers();
    unsigned char *host;
    block staging = staging_new(&host), *a = block_new(STAGING_BYTES),
          *b = block_new(STAGING_BYTES);
    for (size_t i = 0; i < COUNT_OF(rects); i++) {
        queue_rect(a, &staging, rects[i]);
        queue_rect(b, a, rects[i]);
        queue_rect(&staging, b, rects[i]);
        finish_and_check(rig.queue, a, "a rectangle from staging memory");
        block_check(b, "a rectangle within the device");
        expect_bytes(host, staging.model, STAGING_BYTES, "a rectangle to staging memory");
    }
    ops->memory_destroy(rig.device, staging.memory);
}

static void transfer_order(void) {
    need_queued_transfers();
    unsigned char *host;
    block staging = staging_new(&host), *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    const yoke_plugin_rect_end start = {NULL, 0, ALL_BYTES, ALL_BYTES},
                               next = {NULL, ALL_BYTES, ALL_BYTES, ALL_BYTES};
    churn_slowly(rig.queue, y, x);
    queue_rect(x, &staging, (yoke_plugin_rect){0, ALL_BYTES, 1, 1, start, start});
    churn_slowly(rig.queue, x, x);
    queue_rect(&staging, x, (yoke_plugin_rect){0, ALL_BYTES, 1, 1, next, start});
    finish_and_check(rig.queue, y, "a launch whose input a later upload replaces");
    expect_bytes(host, staging.model, STAGING_BYTES,
                 "an upload, a launch and a download on one queue");
    ops->memory_destroy(rig.device, staging.memory);
}

static void graph_fills(void) {
    if (!(rig.info.flags & YOKE_DEVICE_GRAPH_FILLS))
        conclude(UNSUPPORTED, "the device has no YOKE_DEVICE_GRAPH_FILLS");
    EXPECT(ops->graph_create && ops->fill,
           "the device has YOKE_DEVICE_GRAPH_FILLS, but not both graph_create and fill");
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    uint32_t word = 0x01020304;
    yoke_plugin_arg args[] = {arg_buffer(x, 4, 100, YOKE_WRITE), arg_word(&word)};
    yoke_plugin_launch fill = {.struct_size = sizeof fill, .arg_count = 2, .args = args};
    churn work = {.y = y, .x = x, .n = WORDS, .rounds = 1};
    const yoke_plugin_launch *launches[] = {&fill, churn_prepare(&work)};
    yoke_plugin_graph *graph = NULL;
    MAY(ops->graph_create(rig.queue, launches, 2, &graph));
    for (int round = 0; round < (ops->graph_update ? 2 : 1);
         round++, word++, args[0].offset += 400) {
        if (round)
            MAY(ops->graph_update(graph, launches, 2));
        MUST(ops->graph_launch(rig.queue, graph));
        for (uint64_t at = 0; at < args[0].length; at += sizeof word)
            memcpy(x->model + args[0].offset + at, &word, sizeof word);
        churn_model(&work);
        finish_and_check(rig.queue, x, "a fill in a graph");
        block_check(y, "a launch after a fill in a graph");
    }
    ops->graph_destroy(rig.device, graph);
}

static void memory_locate(void) {
    NEED(memory_locate);
    NEED(memory_pointer);
    churn work = {.y = block_new(ALL_BYTES), .x = block_new(ALL_BYTES), .n = WORDS, .rounds = 1};
    const yoke_plugin_launch *launch = churn_prepare(&work);
    for (yoke_plugin_arg *arg = work.args; arg < work.args + COUNT_OF(work.args); arg++)
        if (arg->kind == YOKE_PARAM_BUFFER)
            MAY(ops->memory_locate(rig.device, ops->memory_pointer(rig.device, arg->memory),
                                   arg->length, &arg->memory, &arg->offset));
    MUST(ops->launch(rig.queue, launch));
    churn_model(&work);
    finish_and_check(rig.queue, work.y, "a launch on memory found by its address");
}

static void queue_wrap(void) {
    NEED(queue_wrap);
    NEED(queue_native);
    block *y = block_new(ALL_BYTES), *x = block_new(ALL_BYTES);
    yoke_plugin_queue *wrapped = NULL;
    MAY(ops->queue_wrap(rig.device, ops->queue_native(rig.queue), &wrapped));
    EXPECT(!ops->queue_captures || !ops->queue_captures(wrapped),
           "a stream that nobody captures is said to be captured");
    churn_slowly(rig.queue, y, x);
    churn_queue(wrapped, (churn){.y = x, .x = y, .n = WORDS, .rounds = 1});
    finish_and_check(wrapped, x, "launches on a stream and on a wrap of it");
    ops->queue_destroy(rig.device, wrapped);
    churn_queue(rig.queue, (churn){.y = y, .x = x, .n = WORDS, .rounds = 1});
    finish_and_check(rig.queue, y, "a launch on a stream whose wrap has ended");
}

const conform_case transfer_cases[] = {{"optional/rectangles", NEEDS_DEVICE, copy_rect},
                                       {"optional/transfer-order", NEEDS_KERNELS, transfer_order},
                                       {"optional/graph-fills", NEEDS_KERNELS, graph_fills},
                                       {"optional/memory-locate", NEEDS_KERNELS, memory_locate},
                                       {"optional/queue-wrap", NEEDS_KERNELS, queue_wrap},
                                       {0}};
