#include "suite.h"

static void a_mask_keeps_the_order(void **state) {
    (void)state;
    static const int64_t sizes[] = {2, 1000, 70003};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        double *x = whole_numbers(sizes[k], 100);
        yoke_array *array = upload(x, YOKE_F32, &sizes[k], 1);
        int64_t kept = 0;
        for (int64_t i = 0; i < sizes[k]; i++)
            if (x[i] > 60)
                x[kept++] = x[i];
        assert_values(PART(array, YOKE_BY(OP(GREATER, array, 60))), x, kept);
        assert_values(PART(array, YOKE_BY(OP(GREATER, array, 100))), x, 0);
    }
}

static void index_arrays_mix_with_slices(void **state) {
    (void)state;
    yoke_array *m =
        upload(VALUES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), YOKE_F32, YOKE_SHAPE(3, 4));
    yoke_array *picked = PART(m, FROM(1), YOKE_BY(ROW(YOKE_I32, -1, 0, 0)));
    assert_int_equal(yoke_array_shape(picked)[0], 2);
    assert_holds(picked, 7, 4, 4, 11, 8, 8);
}

static void the_last_of_repeated_indices_wins(void **state) {
    (void)state;
    static const int64_t sizes[] = {300, 5000};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        double *places = whole_numbers(sizes[k], 200), *values = whole_numbers(sizes[k], 1000);
        double *x = whole_numbers(200, 1000);
        yoke_array *array = upload(x, YOKE_F32, YOKE_SHAPE(200));
        assert_ok(yoke_array_assign(array,
                                    YOKE_INDICES(YOKE_BY(upload(places, YOKE_I32, &sizes[k], 1))),
                                    YOKE_OPERAND(upload(values, YOKE_F32, &sizes[k], 1))));
        for (int64_t i = 0; i < sizes[k]; i++)
            x[(int)places[i]] = values[i];
        assert_values(array, x, 200);
    }
}

static void a_bad_index_on_the_device_changes_nothing(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2, 3), *places = ROW(YOKE_I32, 0, 2), *result;
    assert_ok(yoke_array_update(places, YOKE_OP_ADD, YOKE_OPERAND(1)));
    assert_fails(yoke_array_index(x, YOKE_INDICES(YOKE_BY(places)), &result), YOKE_ERROR_INDEX,
                 "index 3 is out of range for axis 0, whose length is 3");
    assert_fails(yoke_array_assign(x, YOKE_INDICES(YOKE_BY(places)), YOKE_OPERAND(9)),
                 YOKE_ERROR_INDEX, "index 3");
    assert_holds(x, 1, 2, 3);
}

static void a_bad_index_in_a_replay_is_reported_by_the_next_read(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2, 3), *places = ROW(YOKE_I32, 0, 1);
    yoke_graph *graph;
    float found[3];
    assert_ok(yoke_record_begin(context, &graph));
    assert_ok(yoke_array_update(places, YOKE_OP_ADD, YOKE_OPERAND(1)));
    assert_ok(yoke_array_assign(x, YOKE_INDICES(YOKE_BY(places)), YOKE_OPERAND(9)));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 1));
    assert_holds(x, 1, 9, 9);
    assert_ok(yoke_graph_replay(graph, 1));
    assert_fails(yoke_array_read(x, found), YOKE_ERROR_INDEX, "replay");
    assert_holds(x, 1, 9, 9);
}

static void an_assignment_may_overlap_its_value(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    double *x = whole_numbers(COUNT, 100);
    yoke_array *array = upload(x, YOKE_F32, YOKE_SHAPE(COUNT));
    assert_ok(
        yoke_array_update(PART(array, FROM(1)), YOKE_OP_ADD, YOKE_OPERAND(PART(array, UP_TO(-1)))));
    for (int64_t i = COUNT - 1; i > 0; i--)
        x[i] += x[i - 1];
    assert_values(array, x, COUNT);
}

static void arrays_join_repeat_and_roll(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2, 3), *result;
    assert_ok(
        yoke_array_concat((yoke_array *[]){x, PART(x, FROM(3)), PART(x, FROM(1))}, 3, 0, &result));
    assert_holds(result, 1, 2, 3, 2, 3);
    assert_ok(yoke_array_repeat(x, YOKE_OPERAND(ROW(YOKE_I64, 2, 0, 3)), 0, &result));
    assert_holds(result, 1, 1, 3, 3, 3);
    assert_ok(yoke_array_roll(x, -4, 0, &result));
    assert_holds(result, 2, 3, 1);
}

static void repeats_whose_sum_overflows_are_refused(void **state) {
    (void)state;
    const int64_t times[] = {INT64_MAX, INT64_MAX, 4};
    yoke_array *repeats, *result;
    assert_ok(yoke_array_from(device, times, YOKE_I64, YOKE_SHAPE(3), &repeats));
    assert_fails(yoke_array_repeat(ROW(YOKE_F32, 1, 2, 3), YOKE_OPERAND(repeats), 0, &result),
                 YOKE_ERROR_ARGUMENT, "more elements");
}

int test_indexing(void) {
    RUN("indexing", SCOPED(a_mask_keeps_the_order), SCOPED(index_arrays_mix_with_slices),
        SCOPED(the_last_of_repeated_indices_wins),
        SCOPED(a_bad_index_on_the_device_changes_nothing),
        SCOPED(a_bad_index_in_a_replay_is_reported_by_the_next_read),
        SCOPED(an_assignment_may_overlap_its_value), SCOPED(arrays_join_repeat_and_roll),
        SCOPED(repeats_whose_sum_overflows_are_refused));
}
