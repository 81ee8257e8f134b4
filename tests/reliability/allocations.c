/* Each host allocation of a workload fails in turn. The run under AddressSanitizer finds leaks. */
#include "workload.h"
#include <dlfcn.h>
#include <errno.h>

/* These run before the sanitizers have started. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))
#define EXPORTED __attribute__((visibility("default"))) UNCHECKED

/* Of the test's thread alone. At 1, the next allocation fails. */
static _Thread_local long countdown;
static bool core_only;

/* The loader and the libraries that yoke calls are not the ones under test. */
static bool is_ours(void *caller) {
    Dl_info found;
    return dladdr(caller, &found) && (strstr(found.dli_fname, "/libyoke.so") ||
                                      (!core_only && strstr(found.dli_fname, "/mock.so")));
}

UNCHECKED static bool fails(void *caller) {
    if (!countdown || !is_ours(caller) || --countdown)
        return false;
    errno = ENOMEM;
    return true;
}

#define INTERPOSE(result, name, parameters, ...)                                                   \
    EXPORTED result name parameters {                                                              \
        static __typeof__(name) *next;                                                             \
        if (!next)                                                                                 \
            *(void **)&next = dlsym(RTLD_NEXT, #name);                                             \
        return fails(__builtin_return_address(0)) ? NULL : next(__VA_ARGS__);                      \
    }

INTERPOSE(void *, malloc, (size_t size), size)
INTERPOSE(void *, calloc, (size_t count, size_t size), count, size)
INTERPOSE(void *, realloc, (void *old, size_t size), old, size)
INTERPOSE(void *, reallocarray, (void *old, size_t count, size_t size), old, count, size)
INTERPOSE(void *, aligned_alloc, (size_t alignment, size_t size), alignment, size)
INTERPOSE(char *, strdup, (const char *text), text)
INTERPOSE(char *, strndup, (const char *text, size_t size), text, size)

static void drop_line(const char *line, void *user) {
    (void)line;
    (void)user;
}

static void each_allocation_fails_in_turn(void **state) {
    (void)state;
    long reported = 0;
    for (long n = 1;; n++) {
        countdown = n;
        outcome one = run_workload("mock.checks=off");
        bool struck = countdown == 0;
        countdown = 0;
        assert_no_violations();
        reported += one.errors > 0;
        if (!struck)
            break;
    }
    assert_true(reported > 100);
}

static void each_allocation_of_the_trace_and_profile_fails_in_turn(void **state) {
    (void)state;
    long n = 0;
    for (bool struck = true; struck;) {
        fixture f = open_mock("trace=on, profile=on, show_compute_model=on");
        yoke_buffer *y = ramp(&f, 1, 1);
        assert_ok(yoke_context_set_log(f.ctx, drop_line, NULL));
        assert_ok(yoke_compute_begin(f.ctx, "outer"));
        countdown = ++n;
        bool launched = YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, y, 1) == YOKE_OK;
        (void)yoke_buffer_sync(y);
        (void)yoke_compute_end(f.ctx);
        struck = countdown == 0;
        countdown = 0;
        assert_int_equal(element(y, 0), launched ? 5 : 1);
        close_mock(&f);
    }
    assert_true(n > 20);
}

static void a_launch_whose_buffers_are_current_allocates_only_in_the_mock(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = ramp(&f, 4, 1), *x = ramp(&f, 4, 1);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(4), y, x, 1));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(4), y, x, 1));
    core_only = true;
    countdown = 1;
    for (int i = 0; i < 100; i++)
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(4), y, x, i));
    assert_int_equal(countdown, 1);
    countdown = 0;
    core_only = false;
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(each_allocation_of_the_trace_and_profile_fails_in_turn),
        cmocka_unit_test(a_launch_whose_buffers_are_current_allocates_only_in_the_mock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
