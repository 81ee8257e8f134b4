/* Several devices, more data than fits, and streaming. */
#include "kernels.h"

static void only_the_stale_part_moves_between_devices(void **state) {
    (void)state;
    for (int direct = 0; direct < 2; direct++) {
        fixture f = open_mock(direct ? "mock.devices=2" : "mock.devices=2, mock.optional=off");
        yoke_buffer *x = zeros(&f, 1000), *y = zeros(&f, 10);
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1000), x, 0));
        assert_ok(
            YOKE_LAUNCH_ON(queue_on(&f, "1"), f.mix, YOKE_SIZE(10), y, view_of(x, 500, 10), 0));
        yoke_stats stats = stats_of(f.ctx);
        assert_int_equal(stats.device_copy_bytes, direct ? 40 : 0);
        assert_int_equal(stats.download_bytes, direct ? 0 : 40);
        assert_int_equal(stats.upload_bytes, direct ? 0 : 40);
        assert_int_equal(element(y, 9), 509);
        close_mock(&f);
    }
}

static void two_devices_work_on_one_buffer_at_the_same_time(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2");
    yoke_queue *first = queue_on(&f, "0"), *second = queue_on(&f, "1");
    yoke_buffer *y = zeros(&f, 8);
    assert_ok(YOKE_LAUNCH_ON(first, f.block, YOKE_SIZE(4), view_of(y, 0, 4), 10));
    assert_ok(yoke_queue_flush(first));
    assert_ok(YOKE_LAUNCH_ON(second, f.count, YOKE_SIZE(4), view_of(y, 4, 4), 20));
    assert_int_equal(element(y, 7), 23);
    gate_open = true;
    assert_int_equal(element(y, 3), 13);
    close_mock(&f);
}

static void a_working_set_of_ten_times_the_memory_gives_the_right_answer(void **state) {
    (void)state;
    const char *const limits[] = {"memory_limit=16K", "mock.memory=16K"};
    for (int which = 0; which < 2; which++) {
        fixture f = open_mock(limits[which]);
        yoke_buffer *whole = ramp(&f, 20 << 10, 0), *separate[20];
        for (int i = 0; i < 20; i++)
            separate[i] = ramp(&f, 1024, i);
        for (int round = 0; round < 2; round++) {
            for (size_t i = 0; i < 20; i++) {
                assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1024), view_of(whole, i << 10, 1024),
                                      separate[i], 0));
                assert_in_range(attribute_of(f.ctx, "bytes"), 8 << 10, 16 << 10);
            }
        }
        for (uint32_t i = 0; i < 20 << 10; i += 97)
            assert_int_equal(element(whole, i), 9 * i + 4 * (i / 1024 + i % 1024));
        assert_true(stats_of(f.ctx).evictions >= 76);
        close_mock(&f);
    }
}

static void the_least_recently_used_goes_first_and_clean_data_is_not_written_back(void **state) {
    (void)state;
    fixture f = open_mock("memory_limit=12K");
    yoke_buffer *y = zeros(&f, 1024), *a = ramp(&f, 1024, 0), *b = ramp(&f, 1024, 0),
                *c = ramp(&f, 1024, 0);
    yoke_buffer *order[] = {a, b, a, c, a};
    for (int i = 0; i < 5; i++)
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1024), y, order[i], 0));
    yoke_stats stats = stats_of(f.ctx);
    assert_int_equal(stats.uploads, 3);
    assert_int_equal(stats.evictions, 1);
    assert_int_equal(stats.downloads, 0);
    close_mock(&f);
}

static void only_a_launch_whose_own_arguments_cannot_fit_fails(void **state) {
    (void)state;
    fixture f = open_mock("memory_limit=4K");
    yoke_buffer *y = zeros(&f, 600), *x = ramp(&f, 600, 0), *large = ramp(&f, 100000, 0);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(600), y, 1));
    assert_fails(YOKE_LAUNCH(f.mix, YOKE_SIZE(600), y, x, 0), YOKE_ERROR_DEVICE_MEMORY,
                 "mix: its buffers need 4800 bytes at once, and mock:0 may use 4096");
    assert_fails(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), large, large, 0), YOKE_ERROR_DEVICE_MEMORY,
                 "need 400000 bytes");
    assert_fails(
        YOKE_LAUNCH(f.mix, YOKE_SIZE(1), view_of(large, 500, 2000), view_of(large, 0, 2000), 0),
        YOKE_ERROR_DEVICE_MEMORY, "need 10000 bytes");
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(512), view_of(y, 0, 512), view_of(x, 0, 512), 0));
    assert_int_equal(element(y, 511), 3 * 512 + 511);
    assert_int_equal(element(y, 599), 600);
    assert_ok(
        YOKE_LAUNCH(f.mix, YOKE_SIZE(512), view_of(large, 0, 512), view_of(large, 99000, 512), 0));
    assert_int_equal(element(large, 1), 3 + 99001);
    uint32_t value = 8;
    assert_ok(yoke_buffer_fill(large, &value, NULL));
    assert_int_equal(element(large, 99999), 8);
    close_mock(&f);
}

static void large_reads_and_writes_go_straight_to_the_device_and_back(void **state) {
    (void)state;
    enum { COUNT = 1 << 19 };
    static uint32_t data[COUNT];
    fixture f = open_mock("mock.fail=upload:2");
    yoke_buffer *y;
    data[COUNT - 1] = 2;
    assert_ok(yoke_buffer_from(f.ctx, data, COUNT, YOKE_U32, &y));
    assert_int_equal(stats_of(f.ctx).uploads, 1);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(COUNT), y, y, 1));
    assert_ok(yoke_buffer_read(y, 0, COUNT, data));
    assert_int_equal(data[COUNT - 1], 9);
    assert_int_equal(stats_of(f.ctx).uploads + stats_of(f.ctx).downloads, 2);
    data[0] = 50;
    assert_fails(yoke_buffer_write(y, 0, COUNT, data), YOKE_ERROR_DEVICE, "cannot copy");
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(COUNT), y, y, 0));
    assert_int_equal(element(y, 0), 200);
    close_mock(&f);
}

static void many_misaligned_views_take_bounded_memory(void **state) {
    (void)state;
    fixture f = open_mock("mock.alignment=256");
    yoke_buffer *y = zeros(&f, 2000);
    for (uint32_t i = 0; i < 1000; i++)
        assert_ok(
            YOKE_LAUNCH(f.count, YOKE_SIZE(2), view_of(y, 2 * (size_t)i, 2), 2 * (uint64_t)i));
    assert_in_range(stats_of(f.ctx).device_bytes, 8000, 8000 + 32 * 8);
    for (uint32_t i = 0; i < 2000; i++)
        assert_int_equal(element(y, i), i);
    assert_fails(
        YOKE_LAUNCH(f.mix, YOKE_SIZE(8), view_of(y, 0, 8), YOKE_INOUT(view_of(y, 1, 8)), 0),
        YOKE_ERROR_ARGUMENT, "a multiple of 256 bytes apart");
    close_mock(&f);
}

enum { ITEMS = 100003 };

typedef struct progress {
    uint64_t last, stop_at;
} progress;

static int note_progress(uint64_t done, uint64_t items, void *user) {
    progress *p = user;
    assert_in_range(done, p->last + 1, items);
    p->last = done;
    return done >= p->stop_at;
}

static void a_stream_runs_arrays_larger_than_the_device(void **state) {
    (void)state;
    static uint32_t x[ITEMS], y[ITEMS];
    fixture f = open_mock("memory_limit=64K");
    progress p = {0, UINT64_MAX};
    yoke_stream_params params = {
        .struct_size = sizeof params, .items = ITEMS, .progress = note_progress, .user = &p};
    yoke_arg counted[] = {YOKE_OUT(YOKE_ARRAY(x, ITEMS, YOKE_U32)), YOKE_CHUNK_START};
    yoke_arg mixed[] = {YOKE_ARRAY(y, ITEMS, YOKE_U32), YOKE_ARRAY(x, ITEMS, YOKE_U32),
                        YOKE_ARG(7)};
    assert_ok(yoke_stream(f.count, &params, counted, 2));
    assert_int_equal(p.last, ITEMS);
    assert_int_equal(stats_of(f.ctx).uploads, 0);
    p.last = 0;
    assert_ok(yoke_stream(f.mix, &params, mixed, 3));
    for (uint32_t i = 0; i < ITEMS; i++)
        assert_int_equal(y[i], i + 7);
    assert_int_equal(stats_of(f.ctx).upload_bytes, 2 * sizeof x);

    p = (progress){0, 1};
    params.chunk_items = 1;
    assert_fails(yoke_stream(f.mix, &params, mixed, 3), YOKE_ERROR_INTERRUPTED, "stopped after");
    assert_int_equal(y[10], 17);
    close_mock(&f);
}

static void a_stream_refuses_arrays_that_it_cannot_split(void **state) {
    (void)state;
    uint32_t x[13] = {0}, y[12] = {0};
    fixture f = open_mock("");
    yoke_stream_params params = {.struct_size = sizeof params, .items = 12, .chunk_items = 4};
    yoke_arg args[] = {YOKE_ARRAY(y, 12, YOKE_U32), YOKE_ARRAY(x, 13, YOKE_U32), YOKE_ARG(1)};
    assert_fails(yoke_stream(f.mix, &params, args, 3), YOKE_ERROR_ARGUMENT,
                 "13 elements, which is no multiple of the 12 items");
    args[0] = YOKE_WHOLE(args[0]);
    assert_fails(yoke_stream(f.mix, &params, args, 3), YOKE_ERROR_ARGUMENT,
                 "every chunk would write");
    args[0] = YOKE_ARRAY(x + 1, 12, YOKE_U32);
    args[1].count = 12;
    assert_fails(yoke_stream(f.mix, &params, args, 3), YOKE_ERROR_ARGUMENT, "overlaps");
    args[1] = YOKE_WHOLE(args[0]);
    assert_fails(yoke_stream(f.mix, &params, args, 3), YOKE_ERROR_ARGUMENT, "other chunks write");
    assert_int_equal(stats_of(f.ctx).launches, 0);
    close_mock(&f);
}

static int run_scatter(const yoke_call *call) {
    ((uint32_t *)call->args[0])[VALUE(uint32_t, call, 1)] = 7;
    return 0;
}

static void a_streams_chunks_keep_each_others_parts_of_an_out_buffer(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_function function = {sizeof function, "scatter", "uint *y, uint at", run_scatter, NULL};
    yoke_program *program;
    yoke_kernel *scatter;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "scatter", &scatter));
    yoke_buffer *y = zeros(&f, 8);
    yoke_stream_params params = {.struct_size = sizeof params, .items = 8, .chunk_items = 1};
    yoke_arg args[] = {YOKE_OUT(y), YOKE_CHUNK_START};
    assert_ok(yoke_stream(scatter, &params, args, 2));
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(element(y, i), 7);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_stale_part_moves_between_devices),
        cmocka_unit_test(two_devices_work_on_one_buffer_at_the_same_time),
        cmocka_unit_test(a_working_set_of_ten_times_the_memory_gives_the_right_answer),
        cmocka_unit_test(the_least_recently_used_goes_first_and_clean_data_is_not_written_back),
        cmocka_unit_test(only_a_launch_whose_own_arguments_cannot_fit_fails),
        cmocka_unit_test(large_reads_and_writes_go_straight_to_the_device_and_back),
        cmocka_unit_test(many_misaligned_views_take_bounded_memory),
        cmocka_unit_test(a_stream_runs_arrays_larger_than_the_device),
        cmocka_unit_test(a_stream_refuses_arrays_that_it_cannot_split),
        cmocka_unit_test(a_streams_chunks_keep_each_others_parts_of_an_out_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
