/* Ordering: queues, events, callbacks, brackets and graphs. */
#include "suite.h"

/* Each step reads what one queue wrote, and overwrites what another read. */
static void queues_that_share_data_are_ordered(void **state) {
    (void)state;
    yoke_queue *queues[] = {new_queue(), new_queue(), new_queue(), NULL};
    tracked all[] = {track(5000), track(5000), track(5000)};
    for (uint32_t i = 0; i < 60; i++)
        affine(queues[i % 4], all[i % 3], all[(i + 1 + i / 30) % 3], i);
    for (size_t i = 0; i < 3; i++)
        check(all[i]);
}

static void queues_work_on_neighbouring_views(void **state) {
    (void)state;
    yoke_queue *first = new_queue(), *second = new_queue();
    tracked y = track(1000), left = part_of(y, 0, 501), right = part_of(y, 501, 499);
    for (uint32_t i = 0; i < 20; i++) {
        affine(first, left, left, 2);
        affine(second, right, right, 4);
    }
    check(y);
}

static void events_wait_and_measure(void **state) {
    (void)state;
    yoke_queue *first = new_queue(), *second = new_queue();
    tracked y = track(50000), other = track(1);
    yoke_event *start = NULL, *end = NULL;
    double seconds = -1;
    assert_ok(yoke_queue_record(first, YOKE_EVENT_TIMED, &start));
    for (int i = 0; i < 10; i++)
        affine(first, y, y, 2);
    assert_ok(yoke_queue_record(first, YOKE_EVENT_TIMED, &end));
    assert_ok(yoke_queue_wait(second, end));
    affine(second, other, other, 2);
    assert_ok(yoke_queue_finish(second));
    assert_ok(yoke_event_wait(end, 0));
    assert_ok(yoke_event_elapsed(start, end, &seconds));
    assert_true(seconds > 0);
    check(y);
}

typedef struct sighting {
    yoke_buffer *buffer;
    uint32_t value;
    int calls;
    yoke_status status;
} sighting;

static void look(yoke_status status, void *user) {
    sighting *seen = user;
    seen->calls++;
    seen->status = status ? status : yoke_buffer_read(seen->buffer, 0, 1, &seen->value);
}

static void a_callback_sees_the_work_before_it(void **state) {
    (void)state;
    yoke_queue *queue = new_queue();
    tracked y = track(100);
    sighting seen = {.buffer = y.buffer};
    affine(queue, y, y, 2);
    assert_ok(yoke_queue_callback(queue, look, &seen));
    assert_ok(yoke_queue_finish(queue));
    assert_int_equal(seen.calls, 1);
    assert_ok(seen.status);
    assert_int_equal(seen.value, y.model[0]);
}

/* The loop repeats, changes its arguments, is read in the middle, and ends off its period. */
static void a_long_loop_in_a_bracket_runs_every_launch_in_order(void **state) {
    (void)state;
    tracked pair[] = {track(100), track(100)};
    assert_ok(yoke_compute_begin(context, "loop"));
    for (uint32_t i = 0; i < 3001; i++) {
        affine(NULL, pair[i % 2], pair[1 - i % 2], i < 1000 ? 3 : i < 2500 ? 5 : i);
        if (i == 1777)
            check(pair[0]);
    }
    assert_ok(yoke_compute_end(context));
    check(pair[0]);
    check(pair[1]);
}

static void a_recording_replays_on_current_data(void **state) {
    (void)state;
    tracked y = track(300), x = track(300), head = part_of(x, 1, 10), tail = part_of(y, 290, 10);
    yoke_graph *graph = NULL;
    assert_ok(yoke_record_begin(context, &graph));
    launch_affine(NULL, y, x, 3);
    assert_ok(yoke_buffer_copy(head.buffer, tail.buffer, NULL));
    launch_affine(NULL, x, y, 3);
    launch_affine(NULL, y, y, 3);
    assert_ok(yoke_record_end(graph));
    check(y);
    for (uint32_t a = 3; a < 6; a++) {
        assert_ok(yoke_graph_replay(graph, 25));
        for (int i = 0; i < 25; i++) {
            model_affine(y, x, a);
            memcpy(head.model, tail.model, 10 * sizeof *head.model);
            model_affine(x, y, a);
            model_affine(y, y, a);
        }
        x.model[100] = a;
        assert_ok(yoke_buffer_write(x.buffer, 100, 1, &a));
        if (a == 4)
            assert_ok(yoke_buffer_evict(y.whole));
        yoke_arg next = YOKE_NAMED("a", a + 1);
        assert_ok(yoke_graph_set(graph, YOKE_ALL, &next));
    }
    check(y);
    check(x);
}

int run_queue_tests(void) {
    const struct CMUnitTest queues[] = {TEST(queues_that_share_data_are_ordered),
                                        TEST(queues_work_on_neighbouring_views),
                                        TEST(events_wait_and_measure),
                                        TEST(a_callback_sees_the_work_before_it),
                                        TEST(a_long_loop_in_a_bracket_runs_every_launch_in_order),
                                        TEST(a_recording_replays_on_current_data)};
    return cmocka_run_group_tests(queues, NULL, NULL);
}
