/* Starting the driver, choosing a platform, and attributes. */
#include "shared.h"

#include <signal.h>

static const int watched[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGTERM, SIGUSR1, SIGUSR2};
static struct sigaction at_start[sizeof watched / sizeof *watched];
static bool handlers_are_kept;

static void on_interrupt(int number) {
    (void)number;
}

static bool handlers_are_as_at_start(void) {
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        struct sigaction now;
        if (sigaction(watched[i], NULL, &now) != 0 || now.sa_handler != at_start[i].sa_handler)
            return false;
    }
    return true;
}

/* Drivers take the handlers once, and cmocka has its own during a test: so this runs before. */
static int divide_by_zero_in_a_new_driver(void) {
    (void)signal(SIGINT, on_interrupt);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        sigaction(watched[i], NULL, &at_start[i]);
    require_device(OPENCL);
    yoke_context *context = open_context(OPENCL);
    const char *text = "kernel void f(global int *x, int by) { x[0] /= by; x[1] = 7; }";
    int x[2] = {1, 0};
    assert_ok(YOKE_LAUNCH(kernel_of(program_of(context, text, NULL), "f"), YOKE_SIZE(1),
                          YOKE_ARRAY(x, 2, YOKE_I32), 0));
    handlers_are_kept = handlers_are_as_at_start();
    assert_ok(yoke_context_close(context));
    return x[1];
}

static int after_division;

static void signal_handlers_stay_the_process_s(void **state) {
    (void)state;
    assert_true(handlers_are_kept);
}

static void a_kernel_goes_on_after_dividing_by_zero(void **state) {
    (void)state;
    assert_int_equal(after_division, 7);
}

static void a_platform_is_chosen_by_index_or_by_name(void **state) {
    (void)state;
    yoke_context *context = NULL;
    assert_fails(yoke_context_open(OPENCL ", opencl.platform=31", &context), YOKE_ERROR_NO_DEVICE,
                 "platform is '31', but the platforms are 0 (");
    assert_fails(yoke_context_open(OPENCL ", opencl.platform=no such", &context),
                 YOKE_ERROR_NO_DEVICE, "platform is 'no such'");

    /* The middle of the first platform's name, as the message gives it. */
    char options[128];
    const char *name = strstr(yoke_last_error(), "are 0 (") + strlen("are 0 (");
    (void)snprintf(options, sizeof options, OPENCL ", opencl.platform='%.4s'", name + 1);
    yoke_context *by_name = open_context(options);
    yoke_context *by_index = open_context(OPENCL ", opencl.platform=0");
    assert_string_equal(device_info_of(by_name).name, device_info_of(by_index).name);
    assert_ok(yoke_context_close(by_name));
    assert_ok(yoke_context_close(by_index));
}

static void zero_copy_can_be_turned_off(void **state) {
    (void)state;
    yoke_context *context = open_context(OPENCL ", opencl.zero_copy=off");
    assert_false(device_info_of(context).flags & YOKE_DEVICE_SHARES_HOST_MEMORY);
    assert_ok(yoke_context_close(context));
}

static void every_listed_attribute_can_be_read(void **state) {
    yoke_device *device = NULL;
    const char *name = NULL;
    int64_t value = 0;
    assert_ok(yoke_context_device(*state, NULL, &device));
    for (size_t i = 0; yoke_device_attribute_name(device, i, &name) == YOKE_OK; i++)
        assert_ok(yoke_device_attribute(device, name, &value));
    assert_ok(yoke_device_attribute(device, "address_bits", &value));
    assert_true(value == 32 || value == 64);
    assert_fails(yoke_device_attribute(device, "colour", &value), YOKE_ERROR_NOT_FOUND, "colour");

    yoke_kernel *kernel = kernel_of(program_of(*state, "kernel void f(int a) {}", NULL), "f");
    for (size_t i = 0; yoke_kernel_attribute_name(kernel, NULL, i, &name) == YOKE_OK; i++)
        assert_ok(yoke_kernel_attribute(kernel, NULL, name, &value));
    assert_ok(yoke_kernel_attribute(kernel, NULL, "preferred_group_multiple", &value));
    assert_in_range(value, 1, device_info_of(*state).max_group_items);
}

int main(void) {
    after_division = divide_by_zero_in_a_new_driver();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_handlers_stay_the_process_s),
        cmocka_unit_test(a_kernel_goes_on_after_dividing_by_zero),
        cmocka_unit_test(a_platform_is_chosen_by_index_or_by_name),
        cmocka_unit_test(zero_copy_can_be_turned_off),
        opencl_test(every_listed_attribute_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
