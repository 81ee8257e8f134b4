/* Queues, events, callbacks, and failures that arrive late. */
#include "kernels.h"

static void a_fence_is_made_only_when_a_hazard_crosses_queues(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *first = queue_on(&f, NULL), *second = queue_on(&f, NULL);
    yoke_buffer *x = ramp(&f, 4, 0), *y = ramp(&f, 8, 0);
    yoke_buffer *front = view_of(y, 0, 4), *back = view_of(y, 4, 4);
    assert_ok(yoke_buffer_prefetch(y, NULL));
    assert_ok(YOKE_LAUNCH_ON(first, f.mix, YOKE_SIZE(4), front, x, 0));
    assert_ok(YOKE_LAUNCH_ON(second, f.mix, YOKE_SIZE(4), back, x, 0));
    assert_int_equal(stats_of(f.ctx).fences, 0);
    assert_ok(YOKE_LAUNCH_ON(second, f.mix, YOKE_SIZE(4), back, front, 0));
    assert_in_range(stats_of(f.ctx).fences, 1, 2);
    assert_int_equal(element(y, 5), 3 * (3 * 5 + 1) + (3 * 1 + 1));
    close_mock(&f);
}

static void fences_between_busy_queues_do_not_pile_up(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *queues[] = {queue_on(&f, NULL), queue_on(&f, NULL)};
    yoke_buffer *y = zeros(&f, 1);
    uint32_t expected = 0;
    for (int i = 0; i < 20000; i++, expected = 4 * expected + 1)
        assert_ok(YOKE_LAUNCH_ON(queues[i % 2], f.mix, YOKE_SIZE(1), y, y, 1));
    assert_in_range(attribute_of(f.ctx, "fences"), 1, 10000);
    assert_int_equal(element(y, 0), expected);
    close_mock(&f);
}

static void events_time_out_and_order_queues(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *first = queue_on(&f, NULL), *second = queue_on(&f, NULL);
    yoke_event *start, *end, *after;
    double seconds;
    assert_ok(yoke_queue_record(first, YOKE_EVENT_TIMED, &start));
    assert_ok(YOKE_LAUNCH_ON(first, f.block, YOKE_SIZE(1), zeros(&f, 1), 0));
    assert_ok(yoke_queue_record(first, YOKE_EVENT_TIMED, &end));
    assert_ok(yoke_queue_wait(second, end));
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_fails(yoke_queue_finish(second), YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_ok(yoke_queue_record(second, 0, &after));
    assert_fails(yoke_event_wait(after, 0), YOKE_ERROR_TIMEOUT, "not happened");
    assert_fails(yoke_event_wait(after, 2000000), YOKE_ERROR_TIMEOUT, "not happened");
    gate_open = true;
    assert_ok(yoke_event_wait(after, YOKE_FOREVER));
    assert_ok(yoke_event_wait(end, 0));
    assert_ok(yoke_event_elapsed(start, end, &seconds));
    assert_true(seconds > 0);
    assert_fails(yoke_event_elapsed(start, after, &seconds), YOKE_ERROR_ARGUMENT, "not timed");
    close_mock(&f);
}

typedef struct witness {
    yoke_buffer *buffer;
    uint32_t found[2];
    yoke_status statuses[2];
    int calls;
} witness;

static void look(yoke_status status, void *user) {
    witness *w = user;
    w->statuses[w->calls] = status;
    yoke_buffer_read(w->buffer, 0, 1, &w->found[w->calls++]);
}

static void callbacks_run_in_order_with_the_works_status_and_may_call_yoke(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *queue = queue_on(&f, NULL);
    witness w = {.buffer = zeros(&f, 1)};
    assert_ok(YOKE_LAUNCH_ON(queue, f.count, YOKE_SIZE(1), w.buffer, 5));
    assert_ok(yoke_queue_callback(queue, look, &w));
    assert_ok(yoke_queue_finish(queue));
    assert_int_equal(w.calls, 1);
    assert_ok(YOKE_LAUNCH_ON(queue, f.fail, YOKE_SIZE(1), zeros(&f, 1)));
    assert_ok(yoke_queue_callback(queue, look, &w));
    assert_fails(yoke_queue_finish(queue), YOKE_ERROR_DEVICE, "fail");
    assert_memory_equal(w.statuses, ((yoke_status[]){YOKE_OK, YOKE_ERROR_DEVICE}),
                        sizeof w.statuses);
    assert_memory_equal(w.found, ((uint32_t[]){5, 5}), sizeof w.found);
    close_mock(&f);
}

static void a_late_failure_stays_on_its_queue_and_loses_what_it_wrote(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *bad = queue_on(&f, NULL), *reader = queue_on(&f, NULL), *good = queue_on(&f, NULL);
    yoke_buffer *y = ramp(&f, 8, 0), *derived = zeros(&f, 4), *apart = zeros(&f, 1);
    yoke_buffer *spoilt = view_of(y, 4, 4);
    uint32_t value = 3;
    assert_ok(YOKE_LAUNCH_ON(bad, f.fail, YOKE_SIZE(4), spoilt));
    assert_ok(YOKE_LAUNCH_ON(reader, f.mix, YOKE_SIZE(4), derived, spoilt, 0));
    assert_ok(YOKE_LAUNCH_ON(good, f.count, YOKE_SIZE(1), apart, 9));
    assert_fails(yoke_buffer_read(derived, 0, 1, &value), YOKE_ERROR_DATA_LOST, "fail");
    assert_fails(yoke_buffer_sync(y), YOKE_ERROR_DATA_LOST, "bytes 16 to 32 of 'buffer' are lost");
    assert_fails(YOKE_LAUNCH(f.mix, YOKE_SIZE(8), y, y, 0), YOKE_ERROR_DATA_LOST, "of 'y'");
    assert_ok(yoke_queue_finish(good));
    assert_int_equal(element(apart, 0), 9);
    assert_int_equal(element(y, 3), 3);
    assert_fails(yoke_queue_finish(bad), YOKE_ERROR_DEVICE, "mock:0 queue 1");
    assert_ok(yoke_queue_finish(bad));
    assert_ok(yoke_buffer_fill(spoilt, &value, bad));
    assert_int_equal(element(y, 7), 3);
    close_mock(&f);
}

static void closing_reports_a_failure_that_nothing_else_has(void **state) {
    (void)state;
    fixture f = open_mock("");
    assert_ok(YOKE_LAUNCH(f.fail, YOKE_SIZE(1), zeros(&f, 1)));
    assert_fails(yoke_context_close(f.ctx), YOKE_ERROR_DEVICE, "in flight: fail");
    assert_no_violations();
}

static void synchronous_mode_reports_at_the_launch(void **state) {
    (void)state;
    fixture f = open_mock("synchronous=on");
    assert_fails(YOKE_LAUNCH(f.fail, YOKE_SIZE(1), zeros(&f, 1)), YOKE_ERROR_DEVICE, "fail: ");
    close_mock(&f);
}

static void a_lost_device_is_reported_once_and_host_copies_stay(void **state) {
    (void)state;
    fixture f = open_mock("mock.fail=lost:2");
    uint32_t data[1] = {0}, value;
    yoke_buffer *x = ramp(&f, 1, 5), *y;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1, YOKE_U32, &y));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, x, 0));
    yoke_status status = YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, x, 0);
    assert_fails(status ? status : yoke_context_finish(f.ctx), YOKE_ERROR_DEVICE_LOST,
                 "in flight: mix");
    assert_int_equal(element(x, 0), 5);
    assert_fails(yoke_buffer_read(y, 0, 1, &value), YOKE_ERROR_DATA_LOST, "mock:0 is lost");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), x, 0), YOKE_ERROR_DEVICE_LOST, "is lost");
    assert_int_equal(element(x, 0), 5);
    close_mock(&f);
}

static void data_that_is_known_to_be_lost_hides_no_other_failure_of_a_close(void **state) {
    (void)state;
    fixture f = open_mock("mock.fail='download:1, download:2'");
    uint32_t data[2] = {0};
    yoke_buffer *stuck, *lost;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1, YOKE_U32, &stuck));
    assert_ok(yoke_buffer_wrap(f.ctx, data + 1, 1, YOKE_U32, &lost));
    assert_ok(YOKE_LAUNCH(f.fail, YOKE_SIZE(1), lost));
    assert_fails(yoke_context_finish(f.ctx), YOKE_ERROR_DEVICE, "fail");
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), stuck, 4));
    assert_fails(yoke_context_close(f.ctx), YOKE_ERROR_DEVICE, "cannot copy");
    assert_no_violations();
}

static void an_event_of_failed_work_orders_any_queue_alike(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2");
    yoke_queue *bad = queue_on(&f, "0");
    yoke_event *event;
    assert_ok(YOKE_LAUNCH_ON(bad, f.fail, YOKE_SIZE(1), zeros(&f, 1)));
    assert_ok(yoke_queue_record(bad, 0, &event));
    assert_ok(yoke_queue_wait(queue_on(&f, "0"), event));
    assert_ok(yoke_queue_wait(queue_on(&f, "1"), event));
    assert_fails(yoke_context_close(f.ctx), YOKE_ERROR_DEVICE, "in flight: fail");
    assert_no_violations();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fence_is_made_only_when_a_hazard_crosses_queues),
        cmocka_unit_test(fences_between_busy_queues_do_not_pile_up),
        cmocka_unit_test(events_time_out_and_order_queues),
        cmocka_unit_test(callbacks_run_in_order_with_the_works_status_and_may_call_yoke),
        cmocka_unit_test(a_late_failure_stays_on_its_queue_and_loses_what_it_wrote),
        cmocka_unit_test(closing_reports_a_failure_that_nothing_else_has),
        cmocka_unit_test(synchronous_mode_reports_at_the_launch),
        cmocka_unit_test(a_lost_device_is_reported_once_and_host_copies_stay),
        cmocka_unit_test(data_that_is_known_to_be_lost_hides_no_other_failure_of_a_close),
        cmocka_unit_test(an_event_of_failed_work_orders_any_queue_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
