/* Launches, queues and graphs through the public interface. */
#include "shaders.h"

#include <pthread.h>

#define N 1000

static void views_work_at_any_element_offset(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *y = filled(*state, 200, 1), *x = filled(*state, 200, 2);
    uint32_t expected[200];
    for (size_t i = 0; i < COUNT(expected); i++)
        expected[i] = 1;
    for (uint32_t start = 0; start < 70; start++) {
        assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(65), view_of(y, start, 65),
                              view_of(x, 70 - start, 65), start));
        for (size_t i = start; i < start + 65; i++)
            expected[i] += 2 * start;
    }
    check_holds(y, expected, sizeof expected);
}

static void a_launch_runs_whole_groups(void **state) {
    yoke_kernel *kernel =
        glsl_kernel(*state, GLSL "layout(local_size_x = 8, local_size_y = 2) in;\n"
                                 "layout(binding = 0) buffer Y { uint count; };\n"
                                 "void main() { atomicAdd(count, 1); }");
    yoke_buffer *count = zeros(*state, 1, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(9, 3, 5), count));
    assert_int_equal(word_at(count, 0), 16 * 4 * 5);
}

static void an_empty_buffer_has_no_length(void **state) {
    yoke_kernel *kernel = glsl_kernel(*state, GLSL "layout(binding = 0) buffer Y { uint y[]; };\n"
                                                   "layout(binding = 1) buffer X { uint x[]; };\n"
                                                   "void main() { y[0] = 100 + x.length(); }");
    yoke_buffer *y = zeros(*state, 1, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), y, zeros(*state, 3, YOKE_U32)));
    assert_int_equal(word_at(y, 0), 103);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), y, zeros(*state, 0, YOKE_U32)));
    assert_int_equal(word_at(y, 0), 100);
}

static void too_many_groups_are_refused_with_the_limit(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *y = filled(*state, 4, 1), *x = filled(*state, 4, 2);
    uint64_t most = (uint64_t)attribute(*state, "max_groups_x");
    assert_fails(YOKE_LAUNCH(axpy, YOKE_SIZE(64 * most + 1), y, x, 1), YOKE_ERROR_ARGUMENT,
                 "maxComputeWorkGroupCount");
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), y, x, 1));
    assert_int_equal(word_at(y, 3), 3);
}

static void too_long_a_buffer_is_refused_with_the_limit(void **state) {
    size_t most = (size_t)attribute(*state, "max_storage_buffer_bytes") / 4;
    if (most > 1 << 26) {
        print_message("the device's limit is too high to reach cheaply\n");
        skip();
    }
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *y = filled(*state, 4, 1), *x = filled(*state, most + 1, 2);
    assert_fails(YOKE_LAUNCH(axpy, YOKE_SIZE(4), y, x, 1), YOKE_ERROR_ARGUMENT,
                 "maxStorageBufferRange");
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), y, view_of(x, 0, most), 1));
    assert_int_equal(word_at(y, 3), 3);
}

static void launches_gather_and_start_without_a_flush(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *y = filled(*state, 4, 0), *x = filled(*state, 4, 1);
    assert_ok(yoke_context_finish(*state));
    int64_t before = attribute(*state, "submissions");
    for (int i = 0; i < N; i++)
        assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), y, x, i));
    assert_in_range(attribute(*state, "submissions") - before, 1, N / 100);
    assert_int_equal(word_at(y, 0), N * (N - 1) / 2);
}

static void only_dependent_launches_get_a_barrier(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *x = filled(*state, 4, 1), *ys[10];
    for (size_t i = 0; i < COUNT(ys); i++)
        ys[i] = filled(*state, 4, 0);
    assert_ok(yoke_context_finish(*state));
    int64_t before = attribute(*state, "barriers");
    for (size_t i = 0; i < COUNT(ys); i++)
        assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), ys[i], x, 1));
    assert_int_equal(attribute(*state, "barriers") - before, 1);
    for (size_t i = 1; i < COUNT(ys); i++)
        assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), ys[i], ys[i - 1], 1));
    assert_int_equal(attribute(*state, "barriers") - before, COUNT(ys));
    assert_int_equal(word_at(ys[COUNT(ys) - 1], 0), COUNT(ys));
}

static void queues_that_wait_for_each_other_stay_in_order(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_queue *queues[6];
    for (size_t i = 0; i < COUNT(queues); i++)
        assert_ok(yoke_queue_create(*state, NULL, 0, &queues[i]));
    yoke_buffer *pair[] = {filled(*state, N, 1), filled(*state, N, 1)};
    uint32_t model[] = {1, 1};
    for (uint32_t i = 0; i < 300; i++) {
        assert_ok(YOKE_LAUNCH_ON(queues[i * i % 7 % COUNT(queues)], axpy, YOKE_SIZE(N), pair[i % 2],
                                 pair[!(i % 2)], i));
        model[i % 2] += i * model[!(i % 2)];
    }
    assert_int_equal(word_at(pair[0], N - 1), model[0]);
    assert_int_equal(word_at(pair[1], N - 1), model[1]);
}

typedef struct worker {
    yoke_context *context;
    yoke_kernel *axpy;
    uint32_t sum;
    yoke_status status;
} worker;

static void *launch_and_read(void *argument) {
    worker *self = argument;
    yoke_queue *queue = NULL;
    self->status = yoke_queue_create(self->context, NULL, 0, &queue);
    for (uint32_t i = 0; i < 40 && !self->status; i++)
        self->status =
            YOKE_LAUNCH_ON(queue, self->axpy, YOKE_SIZE(1), YOKE_ARRAY(&self->sum, 1, YOKE_U32),
                           YOKE_ARRAY(&i, 1, YOKE_U32), 2);
    return NULL;
}

static void threads_launch_and_transfer_at_once(void **state) {
    worker workers[4];
    pthread_t threads[COUNT(workers)];
    for (size_t i = 0; i < COUNT(workers); i++) {
        workers[i] = (worker){.context = *state, .axpy = glsl_kernel(*state, AXPY)};
        assert_int_equal(pthread_create(&threads[i], NULL, launch_and_read, &workers[i]), 0);
    }
    for (size_t i = 0; i < COUNT(workers); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (size_t i = 0; i < COUNT(workers); i++) {
        assert_int_equal(workers[i].status, YOKE_OK);
        assert_int_equal(workers[i].sum, 40 * 39);
    }
}

static void timed_events_are_in_order(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *y = filled(*state, 100000, 0), *x = filled(*state, 100000, 1);
    yoke_queue *queue = NULL;
    yoke_event *start = NULL, *end = NULL;
    double seconds = 0;
    assert_ok(yoke_device_queue(device_of(*state), &queue));
    assert_ok(yoke_queue_record(queue, YOKE_EVENT_TIMED, &start));
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(100000), y, x, 1));
    assert_ok(yoke_queue_record(queue, YOKE_EVENT_TIMED, &end));
    assert_ok(yoke_event_elapsed(start, end, &seconds));
    assert_true(seconds > 0);
}

static void a_graph_replays_and_sees_changes(void **state) {
    yoke_kernel *axpy = glsl_kernel(*state, AXPY);
    yoke_buffer *u = filled(*state, 4, 0), *v = filled(*state, 4, 0), *x = filled(*state, 4, 1);
    yoke_graph *graph = NULL;
    assert_ok(yoke_record_begin(*state, &graph));
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), u, x, 1));
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), v, u, 1));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 200));
    assert_int_equal(word_at(v, 3), 200 * 201 / 2);
    assert_true(stats_of(*state).batched_launches >= 390);

    const uint32_t ten = 10;
    const yoke_arg twice = YOKE_NAMED("a", 2);
    assert_ok(yoke_buffer_write(x, 3, 1, &ten));
    assert_ok(yoke_graph_set(graph, 0, &twice));
    assert_ok(yoke_graph_replay(graph, 1));
    assert_ok(YOKE_LAUNCH(axpy, YOKE_SIZE(4), u, x, 1));
    assert_int_equal(word_at(u, 3), 230);
    assert_int_equal(word_at(v, 3), 200 * 201 / 2 + 220);
}

static void shared_memory_needs_no_copies(void **state) {
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_device_describe(device_of(*state), &info));
    bool shared = info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY;
    static _Alignas(256) uint32_t words[64 + N] = {[63] = 9, [64] = 1};
    yoke_buffer *y = NULL;
    assert_ok(yoke_buffer_wrap(*state, words + 64, N, YOKE_U32, &y));
    assert_ok(YOKE_LAUNCH(glsl_kernel(*state, AXPY), YOKE_SIZE(N), y, y, 4));
    assert_ok(yoke_buffer_sync(y));
    assert_int_equal(words[63], 9);
    assert_int_equal(words[64], 5);
    assert_int_equal(stats_of(*state).uploads, !shared);
    assert_int_equal(stats_of(*state).downloads, !shared);
}

int main(void) {
    require_spirv();
    const struct CMUnitTest tests[] = {
        TEST(views_work_at_any_element_offset),
        TEST(a_launch_runs_whole_groups),
        TEST(an_empty_buffer_has_no_length),
        TEST(too_many_groups_are_refused_with_the_limit),
        TEST(too_long_a_buffer_is_refused_with_the_limit),
        TEST(launches_gather_and_start_without_a_flush),
        TEST(only_dependent_launches_get_a_barrier),
        TEST(queues_that_wait_for_each_other_stay_in_order),
        TEST(threads_launch_and_transfer_at_once),
        TEST(timed_events_are_in_order),
        TEST(a_graph_replays_and_sees_changes),
        TEST(shared_memory_needs_no_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
