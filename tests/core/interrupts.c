/* Calls that are interrupted, and calls made from within another. */
#include "kernels.h"

static void an_interrupted_wait_leaves_the_work_running(void **state) {
    (void)state;
    fixture f = open_mock("mock.shared_memory=on");
    yoke_buffer *y = zeros(&f, 1);
    uint32_t array[1] = {0};
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), y, 4));
    assert_fails(yoke_buffer_sync(y), YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), YOKE_ARRAY(array, 1, YOKE_U32), 1),
                 YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(yoke_context_close(f.ctx), YOKE_ERROR_INTERRUPTED, "interrupted");
    gate_open = true;
    assert_int_equal(element(y, 0), 4);
    close_mock(&f);
}

static void an_interrupted_launchs_array_is_not_written_back_later(void **state) {
    (void)state;
    fixture f = open_mock("memory_limit=4");
    uint32_t array[1] = {0};
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_fails(YOKE_LAUNCH(f.block, YOKE_SIZE(1), YOKE_ARRAY(array, 1, YOKE_U32), 7),
                 YOKE_ERROR_INTERRUPTED, "interrupted");
    gate_open = true;
    array[0] = 1;
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), zeros(&f, 1), 0));
    close_mock(&f);
    assert_int_equal(array[0], 1);
}

/* What a callback tries, and what it is told. */
typedef struct visit {
    yoke_context *ctx;
    yoke_buffer *buffer;
    yoke_graph *graph;
    yoke_status closing, reading, releasing, replaying;
    uint32_t value;
} visit;

static int read_and_close(void *user) {
    visit *v = user;
    gate_open = true;
    assert_ok(yoke_context_set_interrupt(v->ctx, NULL, NULL));
    v->reading = yoke_buffer_read(v->buffer, 0, 1, &v->value);
    v->closing = yoke_context_close(v->ctx);
    return 0;
}

static void an_interrupt_check_may_read_but_not_close(void **state) {
    (void)state;
    fixture f = open_mock("");
    visit v = {.ctx = f.ctx, .buffer = zeros(&f, 1)};
    assert_ok(yoke_context_set_interrupt(f.ctx, read_and_close, &v));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), v.buffer, 4));
    assert_int_equal(element(v.buffer, 0), 4);
    assert_int_equal(v.reading, YOKE_OK);
    assert_int_equal(v.value, 4);
    assert_fails(v.closing, YOKE_ERROR_STATE, "from within");
    close_mock(&f);
}

static int read_and_release(void *user) {
    visit *v = user;
    gate_open = true;
    v->reading = yoke_buffer_read(v->buffer, 0, 1, &v->value);
    v->releasing = yoke_buffer_release(v->buffer);
    return 0;
}

static void a_check_is_refused_while_its_own_call_is_moving_data(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t data[1] = {0};
    visit v = {0};
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1, YOKE_U32, &v.buffer));
    assert_ok(yoke_context_set_interrupt(f.ctx, read_and_release, &v));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), v.buffer, 4));
    assert_ok(yoke_buffer_evict(v.buffer));
    assert_fails(v.reading, YOKE_ERROR_STATE, "moving data");
    assert_int_equal(v.releasing, YOKE_ERROR_STATE);
    assert_int_equal(element(v.buffer, 0), 4);
    close_mock(&f);
}

static int replay_and_release(void *user) {
    visit *v = user;
    assert_ok(yoke_context_set_interrupt(v->ctx, NULL, NULL));
    v->replaying = yoke_graph_replay(v->graph, 1);
    v->releasing = yoke_graph_release(v->graph);
    return 0;
}

static void a_check_may_end_the_replay_that_called_it(void **state) {
    (void)state;
    fixture f = open_mock("");
    visit v = {.ctx = f.ctx};
    assert_ok(yoke_record_begin(f.ctx, &v.graph));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), zeros(&f, 1), 4));
    assert_ok(yoke_record_end(v.graph));
    assert_ok(yoke_context_set_interrupt(f.ctx, replay_and_release, &v));
    assert_fails(yoke_graph_replay(v.graph, UINT64_MAX), YOKE_ERROR_RELEASED, "the graph");
    assert_int_equal(v.replaying, YOKE_ERROR_STATE);
    assert_int_equal(v.releasing, YOKE_OK);
    close_mock(&f);
}

static int end_scope_and_close(uint64_t done, uint64_t items, void *user) {
    visit *v = user;
    if (!v->closing && done < items) {
        assert_ok(yoke_scope_end(v->ctx));
        v->closing = yoke_context_close(v->ctx);
    }
    return 0;
}

static void a_streams_progress_cannot_take_its_context_or_queues_away(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t y[20];
    visit v = {.ctx = f.ctx};
    yoke_stream_params params = {sizeof params, 20, 1, NULL, end_scope_and_close, &v};
    yoke_arg args[] = {YOKE_OUT(YOKE_ARRAY(y, 20, YOKE_U32)), YOKE_CHUNK_START};
    assert_ok(yoke_scope_begin(f.ctx));
    assert_ok(yoke_stream(f.count, &params, args, 2));
    assert_int_equal(v.closing, YOKE_ERROR_STATE);
    assert_int_equal(y[19], 19);
    close_mock(&f);
}

static void a_full_profile_makes_a_launch_wait_like_any_other_call(void **state) {
    (void)state;
    fixture f = open_mock("profile=on");
    yoke_buffer *y = ramp(&f, 1, 0);
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    for (int i = 0; i < 1024; i++)
        assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), y, i));
    assert_fails(YOKE_LAUNCH(f.block, YOKE_SIZE(1), y, 0), YOKE_ERROR_INTERRUPTED, "interrupted");
    gate_open = true;
    assert_int_equal(element(y, 0), 1023);
    assert_ok(yoke_profile_clear(f.ctx));
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_wait_leaves_the_work_running),
        cmocka_unit_test(an_interrupted_launchs_array_is_not_written_back_later),
        cmocka_unit_test(an_interrupt_check_may_read_but_not_close),
        cmocka_unit_test(a_check_is_refused_while_its_own_call_is_moving_data),
        cmocka_unit_test(a_check_may_end_the_replay_that_called_it),
        cmocka_unit_test(a_streams_progress_cannot_take_its_context_or_queues_away),
        cmocka_unit_test(a_full_profile_makes_a_launch_wait_like_any_other_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
