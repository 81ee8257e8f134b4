/* Record and replay, and the batching of loops in a compute bracket. */
#include "kernels.h"

typedef struct pair {
    yoke_buffer *u, *v;
    uint32_t model_u, model_v;
} pair;

static pair make_pair(const fixture *f) {
    return (pair){ramp(f, 1, 1), ramp(f, 1, 2), 1, 2};
}

static void launch_pair(const fixture *f, const pair *p, uint32_t a) {
    assert_ok(YOKE_LAUNCH(f->mix, YOKE_SIZE(1), p->v, p->u, a));
    assert_ok(YOKE_LAUNCH(f->mix, YOKE_SIZE(1), p->u, p->v, a));
}

static void model_pair(pair *p, uint32_t a, int times) {
    for (int i = 0; i < times; i++) {
        p->model_v = 3 * p->model_v + p->model_u + a;
        p->model_u = 3 * p->model_u + p->model_v + a;
    }
}

static void check_pair(const pair *p) {
    assert_int_equal(element(p->u, 0), p->model_u);
    assert_int_equal(element(p->v, 0), p->model_v);
}

static yoke_graph *record_pair(const fixture *f, const pair *p, uint32_t a) {
    yoke_graph *graph;
    assert_ok(yoke_record_begin(f->ctx, &graph));
    launch_pair(f, p, a);
    assert_ok(yoke_record_end(graph));
    return graph;
}

static void recording_runs_nothing_and_refuses_the_host(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    yoke_graph *graph, *second;
    uint32_t array[1] = {0};
    assert_ok(yoke_record_begin(f.ctx, &graph));
    launch_pair(&f, &p, 0);
    assert_fails(yoke_buffer_map(p.u, 0, 1, YOKE_READ, &(void *){0}), YOKE_ERROR_STATE,
                 "while recording");
    assert_fails(yoke_buffer_sync(p.u), YOKE_ERROR_STATE, "while recording");
    assert_fails(yoke_context_finish(f.ctx), YOKE_ERROR_STATE, "while recording");
    assert_fails(yoke_record_begin(f.ctx, &second), YOKE_ERROR_STATE, "while recording");
    assert_fails(yoke_graph_replay(graph, 1), YOKE_ERROR_STATE, "while recording");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), YOKE_ARRAY(array, 1, YOKE_U32), 1),
                 YOKE_ERROR_STATE, "plain array");
    assert_ok(yoke_record_end(graph));
    assert_int_equal(stats_of(f.ctx).launches, 0);
    check_pair(&p);
    close_mock(&f);
}

static void replays_are_native_graphs_that_see_what_changed_between_them(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    yoke_graph *graph = record_pair(&f, &p, 1);
    assert_ok(yoke_graph_replay(graph, 1000));
    model_pair(&p, 1, 1000);
    assert_int_equal(stats_of(f.ctx).batched_launches, 2000);

    p.model_u = 42;
    assert_ok(yoke_buffer_write(p.u, 0, 1, &p.model_u));
    assert_ok(yoke_graph_replay(graph, 70));
    model_pair(&p, 1, 70);
    check_pair(&p);

    assert_ok(yoke_buffer_evict(p.v));
    assert_ok(yoke_buffer_prefetch(zeros(&f, 1), NULL));
    yoke_arg a = YOKE_NAMED("a", 9);
    assert_ok(yoke_graph_replay(graph, 70));
    assert_ok(yoke_graph_set(graph, YOKE_ALL, &a));
    assert_ok(yoke_graph_replay(graph, 70));
    model_pair(&p, 1, 70);
    model_pair(&p, 9, 70);
    check_pair(&p);
    close_mock(&f);
}

static void one_launchs_value_can_be_changed_and_bad_ones_change_nothing(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    yoke_graph *graph = record_pair(&f, &p, 0);
    const yoke_arg values[] = {YOKE_NAMED("a", 100), YOKE_NAMED("a", -1), YOKE_NAMED("b", 1),
                               YOKE_NAMED("x", p.u)};
    assert_ok(yoke_graph_set(graph, 1, &values[0]));
    assert_fails(yoke_graph_set(graph, 2, &values[0]), YOKE_ERROR_ARGUMENT, "no launch 2");
    assert_fails(yoke_graph_set(graph, 0, &values[1]), YOKE_ERROR_ARGUMENT, "does not fit");
    assert_fails(yoke_graph_set(graph, YOKE_ALL, &values[2]), YOKE_ERROR_ARGUMENT, "'b'");
    assert_fails(yoke_graph_set(graph, 0, &values[3]), YOKE_ERROR_ARGUMENT, "by-value");
    assert_ok(yoke_graph_replay(graph, 1));
    assert_int_equal(element(p.v, 0), 7);
    assert_int_equal(element(p.u, 0), 110);
    close_mock(&f);
}

static void a_graph_keeps_its_buffers_and_program_and_may_span_devices(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2"), inner = f;
    yoke_buffer *result = zeros(&f, 1);
    yoke_queue *other = queue_on(&f, "1");
    yoke_graph *graph;
    uint32_t five = 5;
    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_ok(yoke_scope_begin(f.ctx));
    assert_ok(load_kernels(&inner));
    yoke_buffer *scratch = zeros(&f, 1);
    assert_ok(yoke_buffer_fill(scratch, &five, NULL));
    assert_ok(YOKE_LAUNCH_ON(other, inner.mix, YOKE_SIZE(1), scratch, result, 0));
    assert_ok(yoke_buffer_copy(result, scratch, NULL));
    assert_ok(yoke_scope_end(f.ctx));
    assert_ok(yoke_record_end(graph));
    five = 0;
    assert_ok(yoke_graph_replay(graph, 3));
    assert_int_equal(element(result, 0), 45);
    close_mock(&f);
}

static void a_repeating_loop_in_a_bracket_is_batched(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    for (int i = 0; i < 500; i++)
        launch_pair(&f, &p, 1);
    assert_int_equal(stats_of(f.ctx).batched_launches, 0);
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int i = 0; i < 2000; i++) { /* a cycle of four in which no launch is unique to its place */
        launch_pair(&f, &p, 1);
        launch_pair(&f, &p, i % 2);
    }
    assert_ok(yoke_compute_end(f.ctx));
    assert_in_range(stats_of(f.ctx).batched_launches, 7700, 8000);
    model_pair(&p, 1, 500);
    for (int i = 0; i < 2000; i++) {
        model_pair(&p, 1, 1);
        model_pair(&p, i % 2, 1);
    }
    check_pair(&p);
    assert_fails(yoke_compute_end(f.ctx), YOKE_ERROR_STATE, "no compute bracket");
    close_mock(&f);
}

static void a_loop_whose_numbers_change_is_batched(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (uint32_t i = 0; i < 3000; i++) {
        launch_pair(&f, &p, i);
        model_pair(&p, i, 1);
    }
    assert_ok(yoke_compute_end(f.ctx));
    assert_in_range(stats_of(f.ctx).batched_launches, 5700, 6000);
    assert_in_range(attribute_of(f.ctx, "graphs"), 1, 2);
    check_pair(&p);
    close_mock(&f);
}

/* Each temporary starts as zeros, so a fill stands between the launches. */
static void a_loop_with_temporaries_is_batched(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *sum = zeros(&f, 1), *one = ramp(&f, 1, 1);
    uint32_t expected = 0;
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (uint32_t i = 0; i < 1000; i++) {
        yoke_buffer *temporary = zeros(&f, 1);
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), temporary, one, i));
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), sum, temporary, 0));
        assert_ok(yoke_buffer_release(temporary));
        expected = 3 * expected + 1 + i;
    }
    assert_ok(yoke_compute_end(f.ctx));
    assert_in_range(stats_of(f.ctx).batched_launches, 1800, 2000);
    assert_int_equal(element(sum, 0), expected);
    close_mock(&f);
}

static void a_loop_that_does_not_repeat_is_not_batched(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 64);
    uint64_t random = 1;
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (uint32_t i = 0; i < 3000; i++)
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1 + draw(&random, 64)), y, i));
    assert_ok(yoke_compute_end(f.ctx));
    assert_int_equal(stats_of(f.ctx).batched_launches, 0);
    assert_int_equal(element(y, 0), 2999);
    close_mock(&f);
}

static void held_launches_are_sent_before_anything_that_could_miss_them(void **state) {
    (void)state;
    fixture f = open_mock("");
    pair p = make_pair(&f);
    yoke_queue *other = queue_on(&f, NULL);
    uint64_t random = 1;
    uint32_t a = 0;
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int round = 0; round < 60; round++) {
        int times = 200 + (int)draw(&random, 300);
        for (int i = 0; i < times; i++)
            launch_pair(&f, &p, a);
        model_pair(&p, a, times);
        if (round % 5 == 0)
            check_pair(&p);
        if (round % 5 == 1)
            a++;
        if (round % 5 == 2)
            assert_ok(yoke_buffer_evict(p.u));
        if (round % 5 == 3)
            assert_ok(yoke_buffer_fill(p.v, &a, round % 2 ? other : NULL));
        if (round % 5 == 3)
            p.model_v = a;
    }
    assert_ok(yoke_compute_end(f.ctx));
    assert_in_range(stats_of(f.ctx).batched_launches, 20000, stats_of(f.ctx).launches);
    check_pair(&p);
    close_mock(&f);
}

static void a_held_launch_that_is_refused_spoils_the_launch_that_ends_the_loop(void **state) {
    (void)state;
    fixture f = open_mock("mock.fail=launch:90");
    yoke_buffer *y = ramp(&f, 1, 1), *z = ramp(&f, 1, 0);
    assert_ok(yoke_buffer_prefetch(z, NULL));
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int i = 0; i < 100; i++)
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 1));
    assert_fails(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), z, y, 0), YOKE_ERROR_DATA_LOST, "of 'x'");
    assert_fails(yoke_compute_end(f.ctx), YOKE_ERROR_DEVICE, "injected");
    assert_int_equal(element(z, 0), 0);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recording_runs_nothing_and_refuses_the_host),
        cmocka_unit_test(replays_are_native_graphs_that_see_what_changed_between_them),
        cmocka_unit_test(one_launchs_value_can_be_changed_and_bad_ones_change_nothing),
        cmocka_unit_test(a_graph_keeps_its_buffers_and_program_and_may_span_devices),
        cmocka_unit_test(a_repeating_loop_in_a_bracket_is_batched),
        cmocka_unit_test(a_loop_whose_numbers_change_is_batched),
        cmocka_unit_test(a_loop_with_temporaries_is_batched),
        cmocka_unit_test(a_loop_that_does_not_repeat_is_not_batched),
        cmocka_unit_test(held_launches_are_sent_before_anything_that_could_miss_them),
        cmocka_unit_test(a_held_launch_that_is_refused_spoils_the_launch_that_ends_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
