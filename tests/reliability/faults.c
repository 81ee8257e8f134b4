/* Each backend call of a workload fails in turn. */
#include "workload.h"

/* Returns what the runs had in all. */
static outcome sweep(const char *kind, int64_t count, const char *more) {
    outcome total = {0};
    for (int n = 1; n <= count; n++) {
        char options[128];
        snprintf(options, sizeof options, "mock.seed=%d, mock.fail=%s:%d%s", n % 3, kind, n, more);
        outcome one = run_workload(options);
        assert_no_violations();
        total.errors += one.errors > 0;
        total.lost += one.lost > 0;
    }
    return total;
}

static void each_call_fails_in_turn(void **state) {
    (void)state;
    outcome clean = run_workload("mock.seed=0");
    assert_int_equal(clean.errors + clean.lost, 0);
    assert_true(sweep("call", clean.calls, "").errors > 50);
    assert_true(sweep("call", clean.calls, ", mock.shared_memory=on").errors > 50);
}

static void a_failed_transfer_or_allocation_loses_nothing(void **state) {
    (void)state;
    const char *const kinds[] = {"upload", "download", "alloc"};
    for (int i = 0; i < 3; i++) {
        outcome total = sweep(kinds[i], 20, "");
        assert_true(total.errors > 0);
        assert_int_equal(total.lost, 0);
    }
}

static void each_launch_fails_late_in_turn(void **state) {
    (void)state;
    assert_int_equal(sweep("late", 335, "").errors, 335);
    assert_true(sweep("late", 8, ", mock.shared_memory=on").lost > 0);
}

static void the_device_is_lost_at_each_launch_in_turn(void **state) {
    (void)state;
    assert_int_equal(sweep("lost", 335, "").errors, 335);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_fails_in_turn),
        cmocka_unit_test(a_failed_transfer_or_allocation_loses_nothing),
        cmocka_unit_test(each_launch_fails_late_in_turn),
        cmocka_unit_test(the_device_is_lost_at_each_launch_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
