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

static void lost_data_can_be_overwritten_while_a_lazy_array_reads_it(void **state) {
    (void)state;
    char failing[256];
    (void)snprintf(failing, sizeof failing, "%s, mock.fail=late:1", options);
    yoke_context *own = open_context(failing);
    yoke_device *place;
    yoke_array *x, *fresh;
    float found[2];
    assert_ok(yoke_context_device(own, NULL, &place));
    assert_ok(yoke_array_from(place, (float[]){1, 2}, YOKE_F32, YOKE_SHAPE(2), &x));
    assert_ok(yoke_array_from(place, (float[]){3, 4}, YOKE_F32, YOKE_SHAPE(2), &fresh));
    assert_ok(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1)));
    yoke_array *lazy = OP(ADD, x, 10);
    assert_int_equal(yoke_context_finish(own), YOKE_ERROR_DEVICE);
    assert_ok(yoke_array_assign(x, NULL, 0, YOKE_OPERAND(OP(ADD, fresh, 1))));
    assert_holds(x, 4, 5);
    assert_fails(yoke_array_read(lazy, found), YOKE_ERROR_DATA_LOST, "compute it again");
    assert_ok(yoke_context_close(own));
}

int test_faults(void) {
    RUN("faults", SCOPED(every_call_may_fail),
        SCOPED(lost_data_can_be_overwritten_while_a_lazy_array_reads_it));
}
