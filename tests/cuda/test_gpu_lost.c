/* An illegal access ends the process's use of the GPU, so this test has a process to itself. */
#include "gpu.h"

static void an_illegal_access_is_a_lost_device_and_closing_is_quiet(void **state) {
    open_gpu(state);
    yoke_kernel *stray = kernel_of(
        cuda_program("__global__ void stray(int *y, const int *x, long far) { y[far] = *x; }"),
        "stray");
    yoke_buffer *x = NULL;
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_ok(yoke_buffer_from(ctx, &(int32_t){7}, 1, YOKE_I32, &x));
    assert_int_equal(int_at(x, 0), 7);
    assert_ok(YOKE_LAUNCH(stray, ONE, y, x, 1L << 40));
    assert_fails(yoke_context_finish(ctx), YOKE_ERROR_DEVICE_LOST, "illegal memory access");
    assert_non_null(strstr(yoke_last_error(), "stray"));

    int32_t value = 0;
    assert_int_equal(int_at(x, 0), 7);
    assert_int_not_equal(yoke_buffer_read(y, 0, 1, &value), YOKE_OK);
    assert_fails(YOKE_LAUNCH(stray, ONE, x, x, 0), YOKE_ERROR_DEVICE_LOST, NULL);
    assert_ok(yoke_context_close(ctx));
}

int main(void) {
    require_device("backend=cuda");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_illegal_access_is_a_lost_device_and_closing_is_quiet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
