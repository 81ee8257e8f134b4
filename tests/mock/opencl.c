/* OpenCL C on the mock, through a delegate that works in place and through one that copies. */
#include "bench.h"

static const char source[] =
    "__kernel void poke(__global int *y, __global const int *x, int at, int liar) {\n"
    "    (liar ? (__global int *)x : y)[at] = x[0] + 7;\n"
    "}\n";

static yoke_kernel *poke_in(yoke_context *context) {
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_from_source(context, source, NULL, NULL, &program));
    assert_ok(yoke_program_kernel(program, "poke", &kernel));
    return kernel;
}

static void check_reports(const char *options) {
    yoke_context *context = open_mock(options);
    yoke_kernel *poke = poke_in(context);
    yoke_buffer *y = zeros(context, 10, YOKE_I32), *x = zeros(context, 10, YOKE_I32);
    assert_ok(YOKE_LAUNCH(poke, YOKE_SIZE(1), y, x, 0, 0));
    assert_ok(YOKE_LAUNCH(poke, YOKE_SIZE(1), view_of(y, 1, 2), view_of(y, 0, 1), 1, 0));
    assert_int_equal(int_at(y, 2), 14);
    assert_ok(YOKE_LAUNCH(poke, YOKE_SIZE(1), view_of(y, 3, 2), x, 2, 0));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE,
                 "poke: parameter 'y' was written past its end");
    assert_int_equal(int_at(y, 5), 0);
    assert_ok(YOKE_LAUNCH(poke, YOKE_SIZE(1), view_of(y, 6, 1), x, 1, 1));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "'x' is read-only");
    assert_ok(YOKE_LAUNCH(poke, YOKE_SIZE(1), YOKE_OUT(view_of(y, 8, 2)), x, 0, 0));
    assert_fails(yoke_context_finish(context), YOKE_ERROR_DEVICE, "not fully written: element 1");
    assert_ok(yoke_context_close(context));
}

static void wrong_writes_are_reported_in_place(void **state) {
    (void)state;
    check_reports("");
}

static void wrong_writes_are_reported_through_copies(void **state) {
    (void)state;
    check_reports("opencl.zero_copy=off");
}

static void unchecked_kernels_work_both_ways(void **state) {
    (void)state;
    for (int copies = 0; copies < 2; copies++) {
        yoke_context *context =
            open_mock(copies ? "mock.checks=off, opencl.zero_copy=off" : "mock.checks=off");
        yoke_buffer *y = zeros(context, 10, YOKE_I32);
        assert_ok(YOKE_LAUNCH(poke_in(context), YOKE_SIZE(1), y, y, 0, 0));
        assert_ok(
            YOKE_LAUNCH(poke_in(context), YOKE_SIZE(1), view_of(y, 3, 2), view_of(y, 0, 1), 1, 0));
        assert_int_equal(int_at(y, 4), 14);
        assert_ok(yoke_context_close(context));
    }
}

static void the_cache_spares_a_compile_but_hides_no_fault(void **state) {
    (void)state;
    for (int round = 0; round < 2; round++) {
        yoke_context *context = open_mock("");
        poke_in(context);
        assert_true(round == 0 || stats_of(context).compiles == 0);
        assert_ok(yoke_context_close(context));
    }
    yoke_context *context = open_mock("mock.fail=compile:1");
    yoke_program *program = NULL;
    assert_fails(yoke_program_from_source(context, source, NULL, NULL, &program), YOKE_ERROR_BUILD,
                 "injected failure of a compile");
    assert_ok(yoke_context_close(context));
}

static void without_a_delegate_the_build_says_so(void **state) {
    (void)state;
    /* A Vulkan driver for the CPU would take OpenCL C too. */
    assert_int_equal(setenv("VK_ICD_FILENAMES", "/nonexistent", 1), 0);
    assert_int_equal(unsetenv("VK_DRIVER_FILES"), 0);
    yoke_context *context = open_mock("opencl.platform=nonesuch");
    yoke_program *program = NULL;
    assert_fails(yoke_program_from_source(context, source, NULL, NULL, &program),
                 YOKE_ERROR_NO_DEVICE, "CPU device that takes opencl");
    assert_ok(yoke_context_close(context));
}

int main(void) {
    require_device("backend=opencl, device=cpu");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_writes_are_reported_in_place),
        cmocka_unit_test(wrong_writes_are_reported_through_copies),
        cmocka_unit_test(unchecked_kernels_work_both_ways),
        cmocka_unit_test(the_cache_spares_a_compile_but_hides_no_fault),
        cmocka_unit_test(without_a_delegate_the_build_says_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
