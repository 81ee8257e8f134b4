/* On mock: whichever call of the driver fails, the answer is right or there is an error. */
#include "suite.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        yoke_status status = (call);                                                               \
        if (status)                                                                                \
            return status;                                                                         \
    } while (0)

/* x + 10 from before x changes, and then x. It takes one kernel, as each context builds anew. */
static yoke_status run_program(yoke_device *place, float *results) {
    yoke_array *x, *lazy;
    TRY(yoke_array_from(place, (float[]){1, 2}, YOKE_F32, YOKE_SHAPE(2), &x));
    TRY(YOKE_APPLY(YOKE_OP_ADD, &lazy, x, 10));
    TRY(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1)));
    TRY(yoke_array_read(lazy, results));
    return yoke_array_read(x, results + 2);
}

static void every_call_may_fail(void **state) {
    (void)state;
    int errors = 0;
    for (int64_t nth = 1, faults = 1; faults; nth++) {
        char failing[256];
        (void)snprintf(failing, sizeof failing, "%s, mock.fail=call:%lld", options, (long long)nth);
        yoke_context *own;
        yoke_device *place;
        if (yoke_context_open(failing, &own))
            continue;
        assert_ok(yoke_context_device(own, NULL, &place));
        float results[4] = {0};
        if (run_program(place, results)) {
            errors++;
            (void)yoke_context_finish(own);
            assert_ok(run_program(place, results));
        }
        assert_memory_equal(results, ((float[]){11, 12, 2, 3}), sizeof results);
        assert_ok(yoke_device_attribute(place, "faults", &faults));
        assert_ok(yoke_context_close(own));
    }
    assert_true(errors > 5);
}

int test_faults(void) {
    RUN("faults", SCOPED(every_call_may_fail));
}
