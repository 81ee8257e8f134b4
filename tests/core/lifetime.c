/* Buffers' and handles' lives: wraps, maps, scopes, closing and forking. */
#include "kernels.h"
#include <sys/wait.h>

static void a_loop_makes_two_uploads_and_one_download(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t x[] = {5}, y[] = {1}, expected = 1;
    yoke_buffer *bx, *by;
    assert_ok(yoke_buffer_wrap(f.ctx, x, 1, YOKE_U32, &bx));
    assert_ok(yoke_buffer_wrap(f.ctx, y, 1, YOKE_U32, &by));
    for (int i = 0; i < 1000; i++, expected = 3 * expected + 7)
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), by, bx, 2));
    assert_int_equal(stats_of(f.ctx).fences, 0);
    assert_ok(yoke_buffer_sync(by));
    assert_int_equal(y[0], expected);
    yoke_stats stats = stats_of(f.ctx);
    assert_int_equal(stats.uploads, 2);
    assert_int_equal(stats.downloads, 1);
    assert_int_equal(stats.skipped_copies, 1998);
    close_mock(&f);
}

static void wraps_do_not_overlap_and_are_written_back_when_closed(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t data[4] = {0}, value;
    yoke_buffer *front, *back;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 2, YOKE_U32, &front));
    assert_fails(yoke_buffer_wrap(f.ctx, data + 1, 2, YOKE_U32, &back), YOKE_ERROR_ARGUMENT,
                 "overlaps");
    assert_ok(yoke_buffer_wrap(f.ctx, data + 2, 2, YOKE_U32, &back));
    yoke_buffer *view = view_of(front, 1, 1);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), view, 7));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(2), back, 8));
    assert_ok(yoke_buffer_release(front));
    assert_int_equal(data[1], 7);
    assert_fails(yoke_buffer_read(view, 0, 1, &value), YOKE_ERROR_RELEASED, "wrapped memory");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), view, 7), YOKE_ERROR_RELEASED,
                 "wrapped memory");
    assert_ok(yoke_buffer_wrap(f.ctx, data, 2, YOKE_U32, &front));
    close_mock(&f);
    assert_int_equal(data[3], 9);
}

static void ranges_and_sizes_are_checked(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *buffer = zeros(&f, 10), *other;
    assert_fails(yoke_buffer_view(buffer, 8, 3, &other), YOKE_ERROR_ARGUMENT,
                 "3 elements from index 8 lie outside 'buffer', which has 10");
    assert_fails(yoke_buffer_view(buffer, SIZE_MAX - 1, 3, &other), YOKE_ERROR_ARGUMENT, "outside");
    assert_fails(yoke_buffer_new(f.ctx, SIZE_MAX / 4, YOKE_F64, &other), YOKE_ERROR_ARGUMENT,
                 "more than memory");
    assert_fails(yoke_buffer_new(f.ctx, 1, 99, &other), YOKE_ERROR_ARGUMENT, "no element type");
    assert_fails(yoke_buffer_copy(buffer, zeros(&f, 9), NULL), YOKE_ERROR_ARGUMENT,
                 "9 elements of uint32 to 10");
    assert_fails(yoke_buffer_unmap(buffer, &other), YOKE_ERROR_ARGUMENT, "no mapping");
    assert_fails(yoke_buffer_sync(NULL), YOKE_ERROR_ARGUMENT, "the buffer is NULL");
    close_mock(&f);
}

static void a_mapped_range_is_kept_from_commands(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *buffer = ramp(&f, 8, 0), *y = zeros(&f, 8);
    void *data;
    assert_ok(yoke_buffer_set_label(buffer, "plate"));
    assert_ok(yoke_buffer_map(buffer, 2, 2, YOKE_READ, &data));
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(8), buffer, 0), YOKE_ERROR_STATE,
                 "bytes 8 to 16 of 'plate' are mapped for reading");
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(8), y, buffer, 0));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(4), view_of(buffer, 4, 4), 40));
    assert_ok(yoke_buffer_unmap(buffer, data));
    assert_ok(yoke_buffer_map(buffer, 2, 2, YOKE_WRITE, &data));
    assert_fails(YOKE_LAUNCH(f.mix, YOKE_SIZE(8), y, buffer, 0), YOKE_ERROR_STATE, "for writing");
    assert_int_equal(element(buffer, 5), 41);
    close_mock(&f);
}

static void scopes_free_what_is_not_kept(void **state) {
    (void)state;
    fixture f = open_mock("");
    assert_ok(yoke_scope_begin(f.ctx));
    assert_ok(yoke_scope_begin(f.ctx));
    yoke_buffer *dropped = zeros(&f, 100), *kept = zeros(&f, 10), *exported = zeros(&f, 1000);
    yoke_buffer_retain(dropped);
    yoke_buffer_retain(kept);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(100), dropped, 1));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(10), kept, 2));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1000), exported, 3));
    assert_ok(yoke_buffer_keep(kept));
    assert_ok(yoke_buffer_export(exported));
    assert_ok(yoke_scope_end(f.ctx));
    assert_int_equal(stats_of(f.ctx).device_bytes, 40);
    assert_fails(yoke_buffer_sync(dropped), YOKE_ERROR_RELEASED, "end of its scope");
    assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(1), dropped, 1), YOKE_ERROR_RELEASED, "'y'");
    assert_int_equal(element(kept, 9), 11);
    assert_int_equal(element(exported, 999), 1002);
    assert_ok(yoke_scope_end(f.ctx));
    assert_fails(yoke_buffer_sync(kept), YOKE_ERROR_RELEASED, "released");
    assert_fails(yoke_scope_end(f.ctx), YOKE_ERROR_STATE, "no scope");
    assert_ok(yoke_buffer_release(kept));
    assert_ok(yoke_buffer_release(dropped));
    assert_ok(yoke_context_trim(f.ctx));
    assert_int_equal(attribute_of(f.ctx, "bytes"), 0);
    close_mock(&f);
}

static void retained_handles_outlive_the_context_in_any_order(void **state) {
    (void)state;
    for (int first = 0; first < 6; first++) {
        fixture f = open_mock("");
        yoke_buffer *buffer = zeros(&f, 4);
        yoke_queue *queue = queue_on(&f, NULL);
        yoke_event *event;
        yoke_graph *graph;
        uint32_t *mapped;
        assert_ok(YOKE_LAUNCH_ON(queue, f.count, YOKE_SIZE(4), buffer, 5));
        assert_ok(yoke_queue_record(queue, 0, &event));
        assert_ok(yoke_buffer_map(buffer, 0, 4, YOKE_READ, (void **)&mapped));
        assert_ok(yoke_scope_begin(f.ctx));
        assert_ok(yoke_compute_begin(f.ctx, NULL));
        assert_ok(yoke_record_begin(f.ctx, &graph));
        assert_ok(YOKE_LAUNCH_ON(queue, f.count, YOKE_SIZE(4), buffer, 0));
        yoke_context_retain(f.ctx);
        yoke_program_retain(f.program);
        yoke_buffer_retain(buffer);
        yoke_queue_retain(queue);
        yoke_event_retain(event);
        yoke_graph_retain(graph);
        close_mock(&f);
        assert_int_equal(mapped[3], 8);
        assert_fails(YOKE_LAUNCH(f.count, YOKE_SIZE(4), buffer, 0), YOKE_ERROR_RELEASED, "closed");
        assert_fails(yoke_event_wait(event, 0), YOKE_ERROR_RELEASED, "closed");
        assert_ok(yoke_buffer_close(buffer));
        for (int i = 0; i < 6; i++) {
            int which = (first + i) % 6;
            assert_ok(which == 0   ? yoke_context_release(f.ctx)
                      : which == 1 ? yoke_program_release(f.program)
                      : which == 2 ? yoke_buffer_release(buffer)
                      : which == 3 ? yoke_queue_release(queue)
                      : which == 4 ? yoke_event_release(event)
                                   : yoke_graph_release(graph));
        }
    }
}

static void freed_memory_is_used_again_and_reads_as_zeros(void **state) {
    (void)state;
    fixture f = open_mock("");
    for (uint32_t i = 1; i < 50; i++) {
        yoke_buffer *y = zeros(&f, 1000);
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1000), y, y, i));
        assert_int_equal(element(y, 999), i);
        assert_ok(yoke_buffer_release(y));
    }
    assert_int_equal(stats_of(f.ctx).allocations, 1);
    assert_int_equal(stats_of(f.ctx).uploads, 0);
    close_mock(&f);
}

static void memory_that_is_copied_again_and_again_is_pinned(void **state) {
    (void)state;
    fixture f = open_mock("");
    static uint32_t data[1 << 15];
    yoke_buffer *y;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1 << 15, YOKE_U32, &y));
    for (int i = 0; i < 4; i++) {
        assert_int_equal(attribute_of(f.ctx, "pinned"), 0);
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1 << 15), YOKE_OUT(y), i));
        assert_ok(yoke_buffer_sync(y));
    }
    assert_int_equal(attribute_of(f.ctx, "pinned"), 1);
    assert_ok(yoke_buffer_release(y));
    assert_int_equal(attribute_of(f.ctx, "pinned"), 0);
    close_mock(&f);
}

static void turning_minimize_copies_off_makes_wrapped_memory_current(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t data[1] = {0};
    yoke_buffer *y;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1, YOKE_U32, &y));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 4));
    assert_ok(yoke_context_set_mode(f.ctx, 0));
    assert_int_equal(yoke_context_mode(f.ctx), YOKE_MODE_GPU);
    assert_int_equal(data[0]++, 4);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, y, 0));
    assert_int_equal(data[0], 20);
    close_mock(&f);
}

static void a_forked_child_fails_at_once(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 1);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 6));
    pid_t child = fork();
    if (child == 0) {
        bool refused =
            yoke_buffer_sync(y) == YOKE_ERROR_FORKED && strstr(yoke_last_error(), "spawn");
        _exit(refused && !yoke_buffer_release(y) && !yoke_context_close(f.ctx) ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(element(y, 0), 6);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_makes_two_uploads_and_one_download),
        cmocka_unit_test(wraps_do_not_overlap_and_are_written_back_when_closed),
        cmocka_unit_test(ranges_and_sizes_are_checked),
        cmocka_unit_test(a_mapped_range_is_kept_from_commands),
        cmocka_unit_test(scopes_free_what_is_not_kept),
        cmocka_unit_test(retained_handles_outlive_the_context_in_any_order),
        cmocka_unit_test(freed_memory_is_used_again_and_reads_as_zeros),
        cmocka_unit_test(memory_that_is_copied_again_and_again_is_pinned),
        cmocka_unit_test(turning_minimize_copies_off_makes_wrapped_memory_current),
        cmocka_unit_test(a_forked_child_fails_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
