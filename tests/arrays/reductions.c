/* Reductions and scans, at sizes on both sides of every tile and chunk. */
#include "suite.h"

static const int64_t shapes[][3] = {{2, 3, 2},   {3, 17, 40},   {2, 300, 18}, {2, 5, 1030},
                                    {500, 7, 2}, {2, 20001, 2}, {2, 2, 70001}};
enum { SHAPES = sizeof shapes / sizeof *shapes };

/* Running sums along the middle axis of (before, length, after). */
static double *running_sums(const double *x, int64_t count, int64_t length, int64_t after) {
    double *sums = scratch((size_t)count, sizeof *sums);
    for (int64_t i = 0; i < count; i++)
        sums[i] = x[i] + (i / after % length ? sums[i - after] : 0);
    return sums;
}

static void along_every_axis(bool scans) {
    for (size_t k = 0; k < SHAPES; k++) {
        const int64_t *shape = shapes[k];
        int64_t count = shape[0] * shape[1] * shape[2], after = count;
        double *x = whole_numbers(count, 10), *totals = scratch((size_t)count, sizeof *totals);
        yoke_array *array = upload(x, YOKE_F32, shape, 3), *found;
        for (int64_t axis = 0; axis < 3; axis++) {
            int64_t length = shape[axis];
            const double *sums = running_sums(x, count, length, after /= length);
            if (scans) {
                yoke_reduce_params params = {
                    .struct_size = sizeof params, .axes = &axis, .axis_count = 1};
                assert_ok(yoke_array_scan(YOKE_REDUCE_SUM, array, &params, &found));
                assert_values(found, sums, count);
                continue;
            }
            for (int64_t i = 0; i < count / length; i++)
                totals[i] = sums[(i / after * length + length - 1) * after + i % after];
            assert_values(reduced(YOKE_REDUCE_SUM, array, axis, 0), totals, count / length);
        }
    }
}

static void sums_along_every_axis(void **state) {
    (void)state;
    along_every_axis(false);
}

static void running_sums_along_every_axis(void **state) {
    (void)state;
    along_every_axis(true);
}

/* One running total would be wrong in the second digit. */
static void a_long_sum_keeps_its_digits(void **state) {
    (void)state;
    enum { COUNT = 3000000 };
    yoke_array *tenths;
    assert_ok(yoke_array_full(device, YOKE_OPERAND(0.1), YOKE_F32, YOKE_SHAPE(COUNT), &tenths));
    assert_ok(yoke_array_evaluate(&tenths, 1));
    assert_near(reduced(YOKE_REDUCE_SUM, tenths, ALL, 0), VALUES(COUNT * (double)0.1f), 1, 6e-7);
}

/* On a GPU it takes more than one block of tiles. */
static void a_long_running_sum_is_exact(void **state) {
    (void)state;
    enum { COUNT = 2500003 };
    double *x = whole_numbers(COUNT, 10);
    yoke_array *sums;
    assert_ok(
        yoke_array_scan(YOKE_REDUCE_SUM, upload(x, YOKE_I32, YOKE_SHAPE(COUNT)), NULL, &sums));
    assert_values(sums, running_sums(x, COUNT, COUNT, 1), COUNT);
}

static void the_first_extreme_wins_and_nan_beats_it(void **state) {
    (void)state;
    enum { COUNT = 50000 };
    double *x = whole_numbers(COUNT, 100);
    x[31000] = x[31001] = x[49999] = 100;
    assert_holds(reduced(YOKE_REDUCE_ARGMAX, upload(x, YOKE_F32, YOKE_SHAPE(COUNT)), ALL, 0),
                 31000);
    x[0] = x[40000] = NAN;
    yoke_array *holed = upload(x, YOKE_F32, YOKE_SHAPE(COUNT));
    assert_holds(reduced(YOKE_REDUCE_ARGMAX, PART(holed, FROM(1)), ALL, 0), 39999);
    assert_holds(reduced(YOKE_REDUCE_ARGMAX, holed, ALL, YOKE_SKIP_NAN), 31000);
    assert_holds(reduced(YOKE_REDUCE_ARGMAX, ROW(YOKE_F32, NAN, NAN), ALL, YOKE_SKIP_NAN), 0);
}

static void variance_survives_a_large_mean(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1e6 + 1, 1e6 + 2, 1e6 + 3, 1e6 + 6);
    assert_near(reduced(YOKE_REDUCE_VAR, x, ALL, 0), VALUES(3.5), 1, 1e-6);
}

static void the_users_scan_keeps_the_order(void **state) {
    (void)state;
    enum { COUNT = 70001 };
    double *x = whole_numbers(COUNT, 20000);
    for (int64_t i = 0; i < COUNT; i++)
        x[i] = x[i] < 5 ? x[i] : 0;
    yoke_array *filled;
    assert_ok(yoke_array_scan_with("b != 0 ? b : a", YOKE_OPERAND(0),
                                   upload(x, YOKE_I16, YOKE_SHAPE(COUNT)), NULL, &filled));
    for (int64_t i = 1; i < COUNT; i++)
        x[i] = x[i] != 0 ? x[i] : x[i - 1];
    assert_values(filled, x, COUNT);
}

int test_reductions(void) {
    RUN("reductions", SCOPED(sums_along_every_axis), SCOPED(running_sums_along_every_axis),
        SCOPED(a_long_sum_keeps_its_digits), SCOPED(a_long_running_sum_is_exact),
        SCOPED(the_first_extreme_wins_and_nan_beats_it), SCOPED(variance_survives_a_large_mean),
        SCOPED(the_users_scan_keeps_the_order));
}
