/* Random numbers and sequences. */
#include "suite.h"

/* The first of the known answers that the authors of Philox publish: zeros in, and this out. */
static void the_stream_is_philox(void **state) {
    (void)state;
    yoke_random stream = {sizeof stream, 0, 0};
    yoke_array *x;
    assert_ok(yoke_array_uniform(device, &stream, YOKE_F32, YOKE_SHAPE(5), &x));
    assert_holds(PART(x, UP_TO(4)), 0x6627e8p-24, 0xe169c5p-24, 0xbc57acp-24, 0x9b00dbp-24);
    assert_int_equal(stream.counter, 2);
}

/* The bits are those of the first device that ran this test. */
static void check_normals(yoke_type type, uint64_t expected_digest) {
    enum { COUNT = 100001 };
    yoke_random stream = {sizeof stream, 42, 0};
    yoke_array *array;
    assert_ok(yoke_array_normal(device, &stream, type, YOKE_SHAPE(COUNT), &array));
    const double *x = download(array);
    uint64_t digest = 0, bits;
    for (int step = -6; step <= 6; step++) {
        double below = 0, share = erfc(-step / 2.0 / sqrt(2)) / 2;
        for (int64_t i = 0; i < COUNT; i++)
            below += x[i] < step / 2.0;
        assert_true(fabs(below - COUNT * share) < 4 * sqrt(COUNT * share * (1 - share)));
    }
    for (int64_t i = 0; i < COUNT; i++) {
        memcpy(&bits, &x[i], sizeof bits);
        digest = (digest ^ bits ^ bits >> 32) * 0x100000001b3U;
    }
    assert_int_equal(digest, expected_digest);
}

static void normals_have_their_distribution_and_the_same_bits_everywhere(void **state) {
    (void)state;
    check_normals(YOKE_F32, 0xba630d54dcef640eU);
    check_normals(YOKE_F64, 0x49713352c159fd37U);
}

static void integers_include_both_limits(void **state) {
    (void)state;
    yoke_random stream = {sizeof stream, 1, 0};
    yoke_array *array;
    assert_ok(yoke_array_integers(device, &stream, YOKE_OPERAND(-2), YOKE_OPERAND(1), YOKE_I8,
                                  YOKE_SHAPE(4000), &array));
    const double *x = download(array);
    int counts[4] = {0};
    for (int i = 0; i < 4000; i++) {
        assert_true(x[i] >= -2 && x[i] <= 1);
        counts[(int)x[i] + 2]++;
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(counts[i], 880, 1120);
}

static void each_replay_draws_new_numbers(void **state) {
    (void)state;
    yoke_random stream = {sizeof stream, 0, 0};
    yoke_graph *graph;
    yoke_array *x;
    assert_ok(yoke_record_begin(context, &graph));
    assert_ok(yoke_array_uniform(device, &stream, YOKE_F32, YOKE_SHAPE(1), &x));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 1));
    assert_holds(x, 0x6627e8p-24);
    assert_ok(yoke_graph_replay(graph, 1));
    assert_true(download(x)[0] != 0x6627e8p-24);
}

static void sequences_step_evenly(void **state) {
    (void)state;
    yoke_array *x;
    assert_ok(yoke_array_sequence(device, YOKE_OPERAND(250), YOKE_OPERAND(-100), 3, YOKE_U8, &x));
    assert_holds(x, 250, 150, 50);
    assert_ok(yoke_array_eye(device, 2, 3, 1, YOKE_F32, &x));
    assert_holds(x, 0, 1, 0, 0, 0, 1);
}

int test_generators(void) {
    RUN("generators", SCOPED(the_stream_is_philox),
        SCOPED(normals_have_their_distribution_and_the_same_bits_everywhere),
        SCOPED(integers_include_both_limits), SCOPED(each_replay_draws_new_numbers),
        SCOPED(sequences_step_evenly));
}
