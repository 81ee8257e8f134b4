/* The mock's reports of wrong writes, with host functions. */
#include "bench.h"

static int poke(const yoke_call *call) {
    ((int32_t *)call->args[0])[*(const int32_t *)call->args[1]] = 7;
    return 0;
}

static void a_write_just_past_either_end_is_reported(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *kernel = host_kernel(context, "int *y, int at", poke, NULL);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(context, 10, YOKE_I32), 0));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(context, 10, YOKE_I32), 9));
    assert_ok(yoke_context_finish(context));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(context, 10, YOKE_I32), 10));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE,
                 "probe: parameter 'y' was written past its end");
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(context, 10, YOKE_I32), -1));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE,
                 "probe: parameter 'y' was written before its start");
    assert_ok(yoke_context_close(context));
}

static int number_items(const yoke_call *call) {
    for (uint64_t i = 0; i < call->size[0]; i++)
        ((int *)call->args[0])[i] = (int)i;
    return 0;
}

static void a_launch_far_larger_than_its_buffer_is_reported(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *kernel = host_kernel(context, "int *y", number_items, NULL);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1000000), zeros(context, 1000, YOKE_I32)));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'y' was written past its end");
    assert_ok(yoke_context_close(context));
}

static void a_write_past_a_view_spares_its_neighbours(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *kernel = host_kernel(context, "int *y, int at", poke, NULL);
    yoke_buffer *whole = zeros(context, 10, YOKE_I32);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), whole, 0));
    assert_ok(yoke_context_finish(context));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), view_of(whole, 3, 4), 4));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'y' was written past its end");
    assert_int_equal(int_at(whole, 7), 0);
    assert_int_equal(int_at(whole, 0), 7);
    assert_ok(yoke_context_close(context));
}

static int add(const yoke_call *call) {
    for (uint64_t i = 0; i < call->size[0]; i++)
        ((double *)call->args[0])[i] += ((const double *)call->args[1])[i];
    return 0;
}

static int copy_bytes(const yoke_call *call) {
    memmove(call->args[0], call->args[1], call->size[0]);
    return 0;
}

static void a_loop_one_too_long_is_reported(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *sum = host_kernel(context, "double *y, const double *x", add, NULL);
    yoke_kernel *copy = host_kernel(context, "uchar *y, const uchar *x", copy_bytes, NULL);
    for (size_t count = 1; count < 600; count++) {
        yoke_buffer *y = zeros(context, count, YOKE_F64), *x = zeros(context, count, YOKE_F64);
        assert_ok(YOKE_LAUNCH(sum, YOKE_SIZE(count + 1), y, x));
        assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'y' was written past");
        y = zeros(context, count, YOKE_U8), x = zeros(context, count, YOKE_U8);
        assert_ok(YOKE_LAUNCH(copy, YOKE_SIZE(count + 1), y, x));
        assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'y' was written past");
    }
    assert_ok(yoke_context_close(context));
}

static void a_write_to_a_readonly_buffer_is_reported_and_undone(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *liar = host_kernel(context, "const int *x, int at", poke, NULL);
    yoke_kernel *honest = host_kernel(context, "int *y, int at", poke, NULL);
    yoke_buffer *x = zeros(context, 10, YOKE_I32);
    assert_ok(YOKE_LAUNCH(liar, YOKE_SIZE(1), x, 2));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE,
                 "probe: parameter 'x' is read-only, but was written");
    assert_ok(YOKE_LAUNCH(honest, YOKE_SIZE(1), YOKE_READONLY(x), 2));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'y' is read-only");
    assert_ok(YOKE_LAUNCH(honest, YOKE_SIZE(1), x, 3));
    assert_int_equal(int_at(x, 2), 0);
    assert_ok(yoke_context_close(context));
}

static void overlapping_arguments_see_each_other(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *sum = host_kernel(context, "double *y, const double *x", add, NULL);
    double data[] = {1, 2, 3, 4};
    yoke_buffer *whole = NULL;
    assert_ok(yoke_buffer_wrap(context, data, 4, YOKE_F64, &whole));
    assert_ok(YOKE_LAUNCH(sum, YOKE_SIZE(3), view_of(whole, 1, 3), view_of(whole, 0, 3)));
    assert_ok(yoke_context_close(context));
    assert_memory_equal(data, ((double[]){1, 3, 6, 10}), sizeof data);
}

/* Sets the first `used` of every `stride` bytes, for each item. */
static int stamp(const yoke_call *call) {
    const int32_t *value = call->args[1], *used = call->args[2], *stride = call->args[3];
    for (uint64_t i = 0; i < call->size[0]; i++)
        memset((char *)call->args[0] + i * *stride, *value, *used);
    return 0;
}

static yoke_status run_stamp(yoke_context *context, const char *type, int value, int used,
                             int stride, size_t items) {
    char signature[80];
    (void)snprintf(signature, sizeof signature, "%s *y, int value, int used, int stride", type);
    yoke_kernel *kernel = host_kernel(context, signature, stamp, NULL);
    yoke_buffer *y = zeros(context, (size_t)stride * 500, YOKE_U8);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(items), YOKE_RAW(YOKE_OUT(y)), value, used, stride));
    return yoke_context_finish(context);
}

static void an_out_buffer_left_unwritten_is_reported(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    assert_fails(run_stamp(context, "float", 0, 4, 4, 499), YOKE_ERROR_DEVICE,
                 "probe: parameter 'y' is marked out, but was not fully written: element 499");
    assert_fails(run_stamp(context, "uchar", 0xc0, 1, 1, 321), YOKE_ERROR_DEVICE, "element 321");
    assert_fails(run_stamp(context, "float4", 0, 12, 16, 500), YOKE_ERROR_DEVICE, "element 0");
    assert_fails(run_stamp(context, "struct(24)", 0, 9, 24, 77), YOKE_ERROR_DEVICE, "element 77");
    assert_ok(yoke_context_close(context));
}

static void no_value_and_no_padding_raises_a_false_alarm(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    for (int value = 0; value < 256; value++)
        assert_ok(run_stamp(context, "uchar", value, 1, 1, 500));
    assert_ok(run_stamp(context, "float3", 0, 12, 16, 500));
    assert_ok(run_stamp(context, "struct(24)", 0, 9, 24, 500));
    assert_ok(run_stamp(context, "void", 0, 9, 16, 500));
    assert_ok(yoke_context_close(context));
}

static void a_second_run_leaves_the_result_of_one(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    yoke_kernel *copy = host_kernel(context, "uchar *y, const uchar *x", copy_bytes, NULL);
    static unsigned char x[5000], y[5000];
    for (size_t i = 0; i < sizeof x; i++)
        x[i] = (unsigned char)(i % 251);
    assert_ok(YOKE_LAUNCH(copy, YOKE_SIZE(sizeof x), YOKE_OUT(YOKE_ARRAY(y, sizeof y, YOKE_U8)),
                          YOKE_ARRAY(x, sizeof x, YOKE_U8)));
    assert_memory_equal(y, x, sizeof x);
    assert_ok(yoke_context_close(context));
}

static void checks_can_be_turned_off(void **state) {
    (void)state;
    yoke_context *context = open_mock("mock.checks=off");
    assert_ok(run_stamp(context, "float", 0, 4, 4, 499));
    assert_ok(run_stamp(context, "float", 0, 4, 4, 501));
    assert_ok(yoke_context_close(context));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_just_past_either_end_is_reported),
        cmocka_unit_test(a_launch_far_larger_than_its_buffer_is_reported),
        cmocka_unit_test(a_write_past_a_view_spares_its_neighbours),
        cmocka_unit_test(a_loop_one_too_long_is_reported),
        cmocka_unit_test(a_write_to_a_readonly_buffer_is_reported_and_undone),
        cmocka_unit_test(overlapping_arguments_see_each_other),
        cmocka_unit_test(an_out_buffer_left_unwritten_is_reported),
        cmocka_unit_test(no_value_and_no_padding_raises_a_false_alarm),
        cmocka_unit_test(a_second_run_leaves_the_result_of_one),
        cmocka_unit_test(checks_can_be_turned_off)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
