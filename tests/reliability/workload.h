/* A realistic workload that goes on after any failure, and then judges each buffer: it must hold
 * what the calls that succeeded put there, or be reported lost. */
#ifndef TESTS_RELIABILITY_WORKLOAD_H
#define TESTS_RELIABILITY_WORKLOAD_H

#include "../core/kernels.h"

enum { COUNT = 64, BUFFERS = 4 };

typedef struct workload {
    fixture f;
    yoke_queue *queues[3];
    yoke_buffer *buffers[BUFFERS];
    uint32_t wrapped[COUNT];
    uint32_t model[BUFFERS][COUNT];
    bool unknown[BUFFERS]; /* a call that is several commands failed part of the way */
    int errors;
} workload;

static bool works(workload *w, yoke_status status) {
    if (status == YOKE_OK)
        return true;
    w->errors++;
    assert_in_range(strlen(yoke_last_error()), 12, 1000);
    assert_true(status != YOKE_ERROR_ARGUMENT && status != YOKE_ERROR_STATE);
    return false;
}

static void model_mix(workload *w, int y, int x, size_t start, size_t count) {
    for (size_t i = start; i < start + count; i++)
        w->model[y][i] = 3 * w->model[y][i] + w->model[x][i] + 1;
    w->unknown[y] |= w->unknown[x];
}

static void mix(workload *w, int queue, int y, int x, size_t start, size_t count) {
    yoke_buffer *to = NULL, *from = NULL;
    if (works(w, yoke_buffer_view(w->buffers[y], start, count, &to)) &&
        works(w, yoke_buffer_view(w->buffers[x], start, count, &from)) &&
        works(w, YOKE_LAUNCH_ON(w->queues[queue], w->f.mix, YOKE_SIZE(count), to, from, 1)))
        model_mix(w, y, x, start, count);
    works(w, yoke_buffer_release(to));
    works(w, yoke_buffer_release(from));
}

static bool set_up(workload *w, const char *options) {
    if (!works(w, yoke_context_open(options, &w->f.ctx)) || !works(w, load_kernels(&w->f)))
        return false;
    for (int i = 0; i < 3; i++) {
        yoke_device *device;
        if (!works(w, yoke_context_device(w->f.ctx, i == 2 ? "1" : "0", &device)) ||
            !works(w, yoke_queue_create(w->f.ctx, device, 0, &w->queues[i])))
            return false;
    }
    for (uint32_t i = 0; i < COUNT; i++)
        w->wrapped[i] = w->model[0][i] = w->model[1][i] = i;
    return works(w, yoke_buffer_wrap(w->f.ctx, w->wrapped, COUNT, YOKE_U32, &w->buffers[0])) &&
           works(w, yoke_buffer_from(w->f.ctx, w->wrapped, COUNT, YOKE_U32, &w->buffers[1])) &&
           works(w, yoke_buffer_new(w->f.ctx, COUNT, YOKE_U32, &w->buffers[2])) &&
           works(w, yoke_buffer_new(w->f.ctx, COUNT, YOKE_U32, &w->buffers[3]));
}

static void single_commands(workload *w) {
    const uint32_t seven = 7;
    mix(w, 0, 2, 0, 0, COUNT);
    mix(w, 1, 1, 2, 3, 20);
    mix(w, 2, 0, 1, 0, COUNT);
    if (works(w, yoke_buffer_fill(w->buffers[3], &seven, w->queues[0])))
        for (int i = 0; i < COUNT; i++)
            w->model[3][i] = seven;
    if (works(w, yoke_buffer_write(w->buffers[1], 10, 1, &seven)))
        w->model[1][10] = seven;
    mix(w, 1, 3, 1, 8, 40);
    if (works(w, yoke_buffer_copy(w->buffers[2], w->buffers[0], w->queues[0])))
        memcpy(w->model[2], w->model[0], sizeof w->model[2]);
    works(w, yoke_buffer_evict(w->buffers[3]));
    mix(w, 0, 0, 3, 0, COUNT);
}

static void loops(workload *w) {
    yoke_graph *graph;
    if (works(w, yoke_record_begin(w->f.ctx, &graph))) {
        bool whole =
            works(w, YOKE_LAUNCH(w->f.mix, YOKE_SIZE(COUNT), w->buffers[3], w->buffers[2], 1));
        assert_ok(yoke_record_end(graph));
        w->unknown[3] |= whole && !works(w, yoke_graph_replay(graph, 130));
        for (int i = 0; whole && i < 130; i++)
            model_mix(w, 3, 2, 0, COUNT);
    }
    if (!works(w, yoke_compute_begin(w->f.ctx, "loop")))
        return;
    for (int i = 0; i < 200; i++)
        if (works(w, YOKE_LAUNCH(w->f.mix, YOKE_SIZE(COUNT), w->buffers[1], w->buffers[2], 1)))
            model_mix(w, 1, 2, 0, COUNT);
    works(w, yoke_compute_end(w->f.ctx));
}

static void ignore(yoke_status status, void *user) {
    (void)status;
    (void)user;
}

static void arrays_and_events(workload *w) {
    uint32_t array[COUNT] = {0};
    yoke_event *event;
    if (works(w, YOKE_LAUNCH(w->f.mix, YOKE_SIZE(COUNT), YOKE_ARRAY(array, COUNT, YOKE_U32),
                             w->buffers[2], 0)))
        assert_memory_equal(array, w->model[2], sizeof array);
    yoke_stream_params params = {
        .struct_size = sizeof params, .items = COUNT, .chunk_items = COUNT};
    yoke_arg args[] = {YOKE_OUT(YOKE_ARRAY(array, COUNT, YOKE_U32)), YOKE_ARG(5)};
    if (works(w, yoke_stream(w->f.count, &params, args, 2)))
        assert_int_equal(array[COUNT - 1], COUNT + 4);
    if (works(w, yoke_queue_record(w->queues[0], 0, &event)))
        works(w, yoke_queue_wait(w->queues[1], event));
    works(w, yoke_queue_callback(w->queues[1], ignore, NULL));
}

/* A fault strikes once, so a second read gets the data unless that is lost. Counts the lost. */
static int judge(workload *w) {
    int lost = 0;
    for (int b = 0; b < BUFFERS; b++) {
        uint32_t found[COUNT];
        yoke_status status = yoke_buffer_read(w->buffers[b], 0, COUNT, found);
        if (!works(w, status))
            status = yoke_buffer_read(w->buffers[b], 0, COUNT, found);
        if (status == YOKE_ERROR_DATA_LOST) {
            w->unknown[b] = true;
            lost++;
            continue;
        }
        assert_ok(status);
        if (!w->unknown[b])
            assert_memory_equal(found, w->model[b], sizeof found);
    }
    return lost;
}

typedef struct outcome {
    int errors, lost;
    int64_t calls; /* that the mock counted, if nothing failed */
} outcome;

static outcome run_workload(const char *more) {
    char options[256];
    snprintf(options, sizeof options,
             "backend=mock, mock.devices=2, mock.alignment=16, memory_limit=800, %s", more);
    workload w = {0};
    outcome result = {0};
    bool ready = set_up(&w, options);
    if (ready) {
        single_commands(&w);
        loops(&w);
        arrays_and_events(&w);
        result.lost = judge(&w);
        yoke_device *device = yoke_queue_device(w.queues[0]);
        works(&w, yoke_device_attribute(device, "calls", &result.calls));
    }
    if (works(&w, yoke_context_close(w.f.ctx)) && ready && !w.unknown[0])
        assert_memory_equal(w.wrapped, w.model[0], sizeof w.wrapped);
    result.errors = w.errors;
    return result;
}

#endif
