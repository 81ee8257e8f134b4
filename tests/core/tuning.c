/* The tuner. The host functions here sleep for a time that depends on their group, so the best one
 * is known; the margins are wide enough for a busy machine. */
#include "kernels.h"

static fixture f;
static uint64_t last_group[3];
static size_t runs, rejected;

static void note(const yoke_call *call, bool is_best) {
    memcpy(last_group, call->group, sizeof last_group);
    runs++;
    if (!is_best)
        usleep(10000);
}

/* y += x. Groups of 8 x 4 are fast, and those of 16 x 2 faster but wrong. */
static int run_add(const yoke_call *call) {
    float *y = call->args[0];
    const float *x = call->args[1];
    bool is_wrong = call->group[0] == 16 && call->group[1] == 2;
    bool is_best = call->group[0] == 8 && call->group[1] == 4;
    for (size_t i = 0; i < call->lengths[0] / sizeof *y; i++)
        y[i] += x[i] * (is_best ? 1.000001F : is_wrong ? 1.01F : 1);
    note(call, is_best || is_wrong);
    return call->group[0] == 4 && call->group[1] == 8;
}

/* Writes one number for each group. */
static int run_partial(const yoke_call *call) {
    assert_true(call->size[0] / call->group[0] <= call->lengths[0] / sizeof(float));
    note(call, true);
    return 0;
}

static int set_up(void **state) {
    (void)state;
    f = open_mock("mock.max_group_items=64");
    runs = rejected = 0;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    close_mock(&f);
    return 0;
}

static yoke_kernel *kernel_of(const char *signature, yoke_host_function run) {
    yoke_function function = {sizeof function, "k", signature, run, NULL};
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "k", &kernel));
    return kernel;
}

static int count_rejected(const yoke_trial *trial, size_t done, size_t total, void *user) {
    assert_in_range(done, 1, total);
    rejected += trial->problem != NULL;
    if (trial->group[0] == 16 && trial->group[1] == 2)
        assert_string_equal(trial->problem, "its results in 'y' differ");
    return user && done == 2;
}

static void assert_group(const uint64_t group[3], uint64_t x, uint64_t y) {
    assert_ok(yoke_context_finish(f.ctx));
    assert_memory_equal(group, ((uint64_t[]){x, y, 1}), 3 * sizeof *group);
}

static void the_fastest_right_group_wins_and_the_data_stays(void **state) {
    (void)state;
    yoke_kernel *add = kernel_of("float *y, const float *x", run_add);
    float y[4] = {1, 2, 3, 4}, x[4] = {10, 20, 30, 40}, found[4];
    yoke_buffer *buffer;
    assert_ok(yoke_buffer_from(f.ctx, y, 4, YOKE_F32, &buffer));
    const yoke_arg args[] = {YOKE_ARG(buffer), YOKE_ARRAY(x, 4, YOKE_F32)};
    yoke_tune_params params = {
        .struct_size = sizeof params, .seconds = 60, .progress = count_rejected};
    yoke_geometry geometry = YOKE_SIZE(64, 64);
    yoke_trial best = {.struct_size = sizeof best};
    uint64_t held = stats_of(f.ctx).device_bytes;
    assert_ok(yoke_kernel_tune(add, &params, &geometry, args, 2, &best));
    assert_group(best.group, 8, 4);
    assert_true(best.kernel == add && !best.program && !*best.defines &&
                best.seconds < best.untuned_seconds);
    assert_int_equal(rejected, 2);
    assert_ok(yoke_buffer_read(buffer, 0, YOKE_ALL, found));
    assert_memory_equal(found, y, sizeof y);
    assert_ok(yoke_buffer_evict(buffer));
    assert_int_equal(stats_of(f.ctx).device_bytes, held);

    assert_ok(yoke_launch(add, NULL, &geometry, args, 2));
    assert_group(last_group, 8, 4);
    assert_ok(YOKE_LAUNCH(add, YOKE_SIZE(98, 128), args[0], args[1]));
    assert_group(last_group, 7, 4);
    assert_ok(YOKE_LAUNCH(add, YOKE_SIZE(1024, 1024), args[0], args[1]));
    assert_group(last_group, 32, 2);
    assert_ok(YOKE_LAUNCH(add, yoke_with_group(geometry, 2, 2, 1), args[0], args[1]));
    assert_group(last_group, 2, 2);
}

static void an_array_given_twice_stays_as_it_was(void **state) {
    (void)state;
    yoke_kernel *add = kernel_of("float *y, const float *x", run_add);
    float y[2] = {1, 2};
    const yoke_arg args[] = {YOKE_OUT(YOKE_ARRAY(y, 2, YOKE_F32)), YOKE_ARRAY(y, 2, YOKE_F32)};
    const uint64_t groups[][3] = {{8, 4}, {5, 5}, {2, 2}};
    yoke_tune_params params = {.struct_size = sizeof params,
                               .groups = groups,
                               .group_count = 3,
                               .tolerance = -1,
                               .progress = count_rejected};
    yoke_geometry geometry = YOKE_SIZE(64, 64);
    yoke_trial best = {.struct_size = sizeof best};
    assert_ok(yoke_kernel_tune(add, &params, &geometry, args, 2, &best));
    assert_group(best.group, 2, 2);
    assert_int_equal(rejected, 2);
    assert_true(y[0] == 1 && y[1] == 2);
    params.group_count = 2;
    assert_fails(yoke_kernel_tune(add, &params, &geometry, args, 2, &best), YOKE_ERROR_ARGUMENT,
                 "no candidate ran");
    params.user = &params;
    assert_fails(yoke_kernel_tune(add, &params, &geometry, args, 2, &best), YOKE_ERROR_INTERRUPTED,
                 "stopped after 2");
    assert_ok(yoke_launch(add, NULL, &geometry, args, 2));
    assert_group(last_group, 2, 2);
}

static void an_output_for_each_group_is_never_overrun(void **state) {
    (void)state;
    float sums[16] = {0};
    yoke_arg arg = YOKE_ARRAY(sums, 16, YOKE_F32);
    yoke_geometry geometry = yoke_with_group(YOKE_SIZE(512), 32, 1, 1);
    yoke_trial best = {.struct_size = sizeof best};
    assert_ok(
        yoke_kernel_tune(kernel_of("float *sums", run_partial), NULL, &geometry, &arg, 1, &best));
    assert_in_range(best.group[0], 32, 64);
}

static void a_bad_request_is_refused_before_anything_runs(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of("float *sums", run_partial);
    double wrong[4];
    yoke_arg arg = YOKE_ARRAY(wrong, 4, YOKE_F64);
    yoke_geometry geometry = YOKE_SIZE(64), empty = YOKE_SIZE(0);
    yoke_trial best = {.struct_size = sizeof best};
    assert_fails(yoke_kernel_tune(kernel, NULL, &geometry, &arg, 1, &best), YOKE_ERROR_ARGUMENT,
                 "got float64");
    assert_fails(yoke_kernel_tune(kernel, NULL, &empty, &arg, 1, &best), YOKE_ERROR_ARGUMENT,
                 "no items");
    arg.marks = YOKE_MARK_RAW;
    yoke_tune_params params = {.struct_size = sizeof params,
                               .defines = (const char *[]){"TILE", NULL}};
    assert_fails(yoke_kernel_tune(kernel, &params, &geometry, &arg, 1, &best), YOKE_ERROR_ARGUMENT,
                 "as in TILE=8,16,32");
    yoke_graph *graph;
    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_fails(yoke_kernel_tune(kernel, NULL, &geometry, &arg, 1, &best), YOKE_ERROR_STATE,
                 "a tuning");
    assert_ok(yoke_record_end(graph));
    assert_int_equal(runs, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(the_fastest_right_group_wins_and_the_data_stays),
        TEST(an_array_given_twice_stays_as_it_was),
        TEST(an_output_for_each_group_is_never_overrun),
        TEST(a_bad_request_is_refused_before_anything_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
