/* Transfers that are queued: one wait for a small result, and none for another device's data. */
#include "kernels.h"

static void a_small_read_after_launches_waits_once(void **state) {
    (void)state;
    fixture f = open_mock("mock.fail=download:2");
    yoke_buffer *y = zeros(&f, 4);
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(4), YOKE_OUT(y), 7));
    uint32_t found = 0;
    assert_fails(yoke_buffer_read(y, 1, 1, &found), YOKE_ERROR_INTERRUPTED, "interrupted");
    /* The download is on the queue already, and goes to memory of yoke's. */
    assert_int_equal(attribute_of(f.ctx, "pending"), 2);
    gate_open = true;
    assert_ok(yoke_context_finish(f.ctx));
    assert_int_equal(found, 0);

    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(4), y, y, 0));
    assert_fails(yoke_buffer_read(y, 1, 1, &found), YOKE_ERROR_DEVICE, "cannot copy 'buffer' from");
    uint64_t fences = stats_of(f.ctx).fences;
    assert_int_equal(element(y, 1), 32);
    assert_int_equal(stats_of(f.ctx).fences, fences + 1);
    close_mock(&f);
}

static void a_call_on_small_plain_arrays_waits_once(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t y[4] = {1, 2, 3, 4}, x[4] = {10, 20, 30, 40};
    for (uint64_t call = 1; call <= 3000; call++) {
        y[3] = 4;
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(4), YOKE_ARRAY(y, 4, YOKE_U32),
                              YOKE_ARRAY(x, 4, YOKE_U32), call));
        assert_int_equal(y[3], 52 + call);
        assert_int_equal(stats_of(f.ctx).fences, call);
    }
    assert_int_equal(attribute_of(f.ctx, "staging"), 1);
    close_mock(&f);
}

static void small_writes_between_launches_do_not_wait(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 1), *x = zeros(&f, 1);
    uint32_t expected = 0;
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, x, 0));
    /* Enough to fill the staging memory, after which one wait frees it. */
    for (uint32_t i = 0; i < 20000; i++) {
        assert_ok(yoke_buffer_write(x, 0, 1, &i));
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, x, 0));
        expected = 3 * expected + i;
    }
    assert_int_equal(stats_of(f.ctx).fences, 1);
    assert_int_equal(attribute_of(f.ctx, "staging"), 4);
    assert_int_equal(element(y, 0), expected);
    close_mock(&f);
}

static void staging_memory_that_was_full_is_used_again(void **state) {
    (void)state;
    enum { SLOTS = 4 * 4096 };
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 2), *x = zeros(&f, 2 * SLOTS + 2);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), x, 0));
    assert_ok(yoke_context_finish(f.ctx));
    /* Each piece takes a slot, and the last finds none. */
    for (uint32_t i = 0; i <= SLOTS; i++)
        assert_ok(yoke_buffer_write(x, 2 * i + 1, 1, &i));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), y, x, 0));
    yoke_device *device;
    yoke_queue *queue;
    assert_ok(yoke_context_device(f.ctx, NULL, &device));
    assert_ok(yoke_device_queue(device, &queue));
    assert_ok(yoke_queue_flush(queue));
    while (attribute_of(f.ctx, "pending"))
        usleep(1000);

    /* An upload that blocked would now wait for the gate, and be interrupted. */
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(2), x, 7));
    assert_ok(yoke_buffer_write(x, 1, 1, &(uint32_t){40}));
    yoke_status status = YOKE_LAUNCH(f.mix, YOKE_SIZE(2), y, x, 0);
    gate_open = true;
    assert_ok(status);
    assert_int_equal(element(y, 0), 7);
    assert_int_equal(element(y, 1), 40);
    close_mock(&f);
}

typedef struct halo {
    fixture f;
    yoke_queue *near, *far;
    yoke_buffer *edge, *y;
} halo;

/* `edge` is being written on the other device until the gate opens, and `y` then needs it. */
static halo start_halo(const char *more) {
    char options[256];
    snprintf(options, sizeof options, "mock.devices=2%s", more);
    halo h = {.f = open_mock(options)};
    h.near = queue_on(&h.f, "0");
    h.far = queue_on(&h.f, "1");
    h.edge = zeros(&h.f, 4);
    h.y = zeros(&h.f, 4);
    assert_ok(YOKE_LAUNCH_ON(h.far, h.f.block, YOKE_SIZE(4), YOKE_OUT(h.edge), 10));
    assert_ok(YOKE_LAUNCH_ON(h.near, h.f.count, YOKE_SIZE(4), YOKE_OUT(h.y), 1));
    assert_ok(yoke_queue_finish(h.near));
    assert_ok(YOKE_LAUNCH_ON(h.near, h.f.mix, YOKE_SIZE(4), h.y, h.edge, 0));
    return h;
}

static void a_launch_does_not_wait_for_another_devices_data(void **state) {
    (void)state;
    static const char *const options[] = {"", ", mock.shared_memory=on"};
    for (size_t i = 0; i < 2; i++) {
        halo h = start_halo(options[i]);
        yoke_event *done;
        /* What overwrites the source must not overtake the transfer. */
        assert_ok(YOKE_LAUNCH_ON(h.far, h.f.count, YOKE_SIZE(4), YOKE_OUT(h.edge), 500));
        assert_ok(YOKE_LAUNCH_ON(h.near, h.f.mix, YOKE_SIZE(4), h.y, h.edge, 0));
        assert_ok(yoke_queue_record(h.near, YOKE_EVENT_TIMED, &done));
        assert_ok(yoke_queue_wait(h.far, done));
        assert_ok(yoke_queue_flush(h.near));
        assert_fails(yoke_event_wait(done, 0), YOKE_ERROR_TIMEOUT, "not happened");
        assert_fails(yoke_event_wait(done, 1000000), YOKE_ERROR_TIMEOUT, "not happened");
        assert_ok(yoke_context_set_interrupt(h.f.ctx, stop_at_once, NULL));
        assert_fails(yoke_queue_finish(h.near), YOKE_ERROR_INTERRUPTED, "interrupted");
        gate_open = true;
        assert_int_equal(element(h.y, 1), 3 * (3 * 2 + 11) + 501);
        close_mock(&h.f);
    }
}

static void earlier_launches_run_while_a_later_one_waits_for_its_halo(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2");
    yoke_queue *near = queue_on(&f, "0"), *far = queue_on(&f, "1");
    yoke_buffer *edge = zeros(&f, 4), *interior = zeros(&f, 4), *border = zeros(&f, 4);
    assert_ok(YOKE_LAUNCH_ON(far, f.block, YOKE_SIZE(4), YOKE_OUT(edge), 10));
    assert_ok(YOKE_LAUNCH_ON(near, f.count, YOKE_SIZE(4), YOKE_OUT(interior), 1));
    assert_int_equal(attribute_of(f.ctx, "pending"), 1);
    assert_ok(YOKE_LAUNCH_ON(near, f.mix, YOKE_SIZE(4), border, edge, 0));
    for (int polls = 0; polls < 30000 && attribute_of(f.ctx, "pending"); polls++)
        usleep(1000);
    int64_t pending = attribute_of(f.ctx, "pending");
    gate_open = true;
    assert_int_equal(pending, 0);
    assert_int_equal(element(border, 1), 11);
    close_mock(&f);
}

static void the_relay_goes_on_with_no_further_call(void **state) {
    (void)state;
    halo h = start_halo("");
    gate_open = true;
    while (attribute_of(h.f.ctx, "moved_bytes") < 16 || attribute_of(h.f.ctx, "pending"))
        usleep(1000);
    assert_int_equal(element(h.y, 0), 13);
    close_mock(&h.f);
}

static void a_refused_command_in_a_backlog_is_tried_again(void **state) {
    (void)state;
    halo h = start_halo(", mock.fail='launch:3, launch:4'");
    gate_open = true;
    assert_ok(yoke_context_finish(h.f.ctx));
    assert_int_equal(element(h.y, 0), 13);
    close_mock(&h.f);

    h = start_halo(", mock.fail='launch:3, launch:4, launch:5'");
    gate_open = true;
    uint32_t found;
    assert_fails(yoke_context_finish(h.f.ctx), YOKE_ERROR_DEVICE, "injected failure of launch");
    assert_fails(yoke_buffer_read(h.y, 0, 1, &found), YOKE_ERROR_DATA_LOST, "injected");
    assert_int_equal(element(h.edge, 0), 10);
    close_mock(&h.f);
}

static void a_failure_on_the_other_device_reaches_what_read_its_results(void **state) {
    (void)state;
    halo h = start_halo("");
    yoke_buffer *bad = zeros(&h.f, 4);
    uint32_t found;
    gate_open = true;
    assert_ok(yoke_context_finish(h.f.ctx));
    assert_ok(YOKE_LAUNCH_ON(h.far, h.f.fail, YOKE_SIZE(4), bad));
    yoke_status status = YOKE_LAUNCH_ON(h.near, h.f.mix, YOKE_SIZE(4), h.y, bad, 0);
    if (status == YOKE_OK) /* else the failure was known by then */
        assert_fails(yoke_buffer_read(h.y, 0, 1, &found), YOKE_ERROR_DATA_LOST, "returned 1");
    assert_fails(yoke_context_finish(h.f.ctx), YOKE_ERROR_DEVICE, "returned 1");
    assert_int_equal(element(h.edge, 0), 10);
    close_mock(&h.f);
}

static void a_small_copy_between_devices_allocates_little(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2, mock.checks=off");
    yoke_queue *home = queue_on(&f, "1"), *away = queue_on(&f, "0");
    yoke_buffer *large = zeros(&f, 1 << 20), *small = zeros(&f, 2);
    assert_ok(YOKE_LAUNCH_ON(home, f.count, YOKE_SIZE(8), large, 5));
    assert_ok(yoke_buffer_copy(small, view_of(large, 2, 2), away));
    assert_ok(yoke_buffer_copy(view_of(large, 100, 2), small, away));
    assert_int_equal(element(large, 101), 8);
    assert_in_range(attribute_of(f.ctx, "bytes"), 16, 24);
    close_mock(&f);
}

static void fences_that_cannot_be_made_for_a_while_lose_nothing(void **state) {
    (void)state;
    char options[1024] = "mock.optional=off, mock.fail='call:1000'";
    for (int planned = 0; planned < 2; planned++) {
        fixture f = open_mock(options);
        yoke_buffer *y = zeros(&f, 1);
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 5));
        int64_t calls = attribute_of(f.ctx, "calls");
        assert_ok(yoke_context_finish(f.ctx));
        assert_int_equal(attribute_of(f.ctx, "faults"), planned ? 20 : 0);
        assert_int_equal(element(y, 0), 5);
        close_mock(&f);
        size_t used = strlen(options) - 1;
        for (int i = 1; i <= 20; i++)
            used += (size_t)snprintf(options + used, sizeof options - used, ", call:%d'",
                                     (int)calls + i) -
                    1;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_read_after_launches_waits_once),
        cmocka_unit_test(a_call_on_small_plain_arrays_waits_once),
        cmocka_unit_test(small_writes_between_launches_do_not_wait),
        cmocka_unit_test(staging_memory_that_was_full_is_used_again),
        cmocka_unit_test(a_launch_does_not_wait_for_another_devices_data),
        cmocka_unit_test(earlier_launches_run_while_a_later_one_waits_for_its_halo),
        cmocka_unit_test(the_relay_goes_on_with_no_further_call),
        cmocka_unit_test(a_refused_command_in_a_backlog_is_tried_again),
        cmocka_unit_test(a_failure_on_the_other_device_reaches_what_read_its_results),
        cmocka_unit_test(a_small_copy_between_devices_allocates_little),
        cmocka_unit_test(fences_that_cannot_be_made_for_a_while_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
