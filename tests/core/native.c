/* Launches on another library's memory and streams. The mock's device pointers are the host's. */
#include "kernels.h"

static yoke_device *own_device(const fixture *f) {
    yoke_device *device;
    assert_ok(yoke_context_device(f->ctx, NULL, &device));
    return device;
}

static void native_memory_is_right_when_the_launch_returns(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t y[2] = {1, 2};
    yoke_buffer *x = ramp(&f, 2, 10);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), YOKE_NATIVE(y, 2, YOKE_U32), x, 0));
    assert_true(y[0] == 13 && y[1] == 17);
    assert_int_equal(stats_of(f.ctx).allocations, 1);
    assert_fails(YOKE_LAUNCH(f.fail, YOKE_SIZE(2), YOKE_NATIVE(y, 2, YOKE_U32)), YOKE_ERROR_DEVICE,
                 "returned 1");
    close_mock(&f);
}

static void a_launch_on_their_stream_returns_at_once_and_later_ones_follow_it(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *theirs;
    uint32_t y[2] = {0};
    assert_ok(yoke_queue_wrap_native(own_device(&f), 0, &theirs));
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int i = 0; i < 300; i++)
        assert_ok(YOKE_LAUNCH_ON(theirs, f.count, YOKE_SIZE(2), YOKE_NATIVE(y, 2, YOKE_U32), i));
    assert_int_equal(attribute_of(f.ctx, "pending"), 300);
    assert_int_equal(stats_of(f.ctx).fences, 0);
    assert_int_equal(y[1], 0);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), YOKE_NATIVE(y, 2, YOKE_U32),
                          YOKE_NATIVE(y, 2, YOKE_U32), 0));
    assert_int_equal(y[1], 4 * 300);
    assert_ok(yoke_compute_end(f.ctx));
    close_mock(&f);
}

static void closing_a_wrapped_stream_leaves_it_to_its_owner(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_queue *owner = queue_on(&f, NULL), *wrapped;
    yoke_buffer *y = zeros(&f, 1);
    intptr_t stream;
    assert_ok(yoke_queue_native(owner, &stream));
    assert_ok(yoke_queue_wrap_native(own_device(&f), stream, &wrapped));
    assert_ok(YOKE_LAUNCH_ON(wrapped, f.count, YOKE_SIZE(1), y, 2));
    assert_ok(yoke_queue_close(wrapped));
    assert_ok(YOKE_LAUNCH_ON(owner, f.mix, YOKE_SIZE(1), y, y, 0));
    assert_int_equal(element(y, 0), 8);
    close_mock(&f);
}

static void native_memory_is_checked_as_a_buffer_is(void **state) {
    (void)state;
    fixture f = open_mock("mock.alignment=16");
    _Alignas(16) uint32_t y[8] = {0};
    yoke_queue *queue;
    yoke_graph *graph;
    yoke_arg constant = YOKE_NATIVE(y, 8, YOKE_U32);
    constant.marks = YOKE_MARK_CONSTANT;
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(8), YOKE_NATIVE(y, 8, YOKE_F32), 1),
                 YOKE_ERROR_ARGUMENT, "got float32");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(8), constant, 1), YOKE_ERROR_ARGUMENT, "read-only");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(7), YOKE_NATIVE(y + 1, 7, YOKE_U32), 1),
                 YOKE_ERROR_UNSUPPORTED, "multiple of 16 bytes");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), YOKE_NATIVE((void *)16, 1, YOKE_U32), 1),
                 YOKE_ERROR_ARGUMENT, "no memory of");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(8), zeros(&f, 8), YOKE_NATIVE(y, 1, YOKE_U32)),
                 YOKE_ERROR_ARGUMENT, "got device memory");
    assert_fails(yoke_queue_wrap_native(own_device(&f), 12345, &queue), YOKE_ERROR_ARGUMENT,
                 "is no stream");
    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(8), YOKE_NATIVE(y, 8, YOKE_U32), 1),
                 YOKE_ERROR_STATE, "while recording");
    assert_ok(yoke_record_end(graph));
    assert_int_equal(y[0], 0);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_memory_is_right_when_the_launch_returns),
        cmocka_unit_test(a_launch_on_their_stream_returns_at_once_and_later_ones_follow_it),
        cmocka_unit_test(closing_a_wrapped_stream_leaves_it_to_its_owner),
        cmocka_unit_test(native_memory_is_checked_as_a_buffer_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
