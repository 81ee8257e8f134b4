/* Strided reads, writes and copies: what they cost, and what is refused. property.c checks their
 * results at random. */
#include "kernels.h"

#include <pthread.h>

enum { SIDE = 512, CELLS = SIDE * SIDE, COLUMN_BYTES = 4 * SIDE };

static yoke_block column(uint64_t index) {
    return (yoke_block){sizeof(yoke_block), index, 1, {SIDE}, {SIDE}};
}

/* first, first + 1, ... on the queue's device alone. */
static yoke_buffer *grid_on(const fixture *f, yoke_queue *queue, uint32_t first) {
    yoke_buffer *grid = zeros(f, CELLS);
    assert_ok(YOKE_LAUNCH_ON(queue, f->count, YOKE_SIZE(CELLS), YOKE_OUT(grid), first));
    return grid;
}

static void assert_column(yoke_buffer *grid, uint64_t index, uint32_t first, uint32_t step) {
    uint32_t found[SIDE];
    yoke_block block = column(index);
    assert_ok(yoke_buffer_read_block(grid, &block, found));
    for (uint32_t i = 0; i < SIDE; i++)
        assert_int_equal(found[i], first + i * step);
}

static void set_column(yoke_buffer *grid, uint64_t index, uint32_t value, yoke_status *status) {
    uint32_t values[SIDE];
    for (size_t i = 0; i < SIDE; i++)
        values[i] = value;
    yoke_block block = column(index);
    *status = yoke_buffer_write_block(grid, &block, values);
}

static void a_column_costs_its_own_bytes(void **state) {
    (void)state;
    static const char *const options[] = {"", "mock.optional=off", "profile=on"};
    for (size_t i = 0; i < 3; i++) {
        fixture f = open_mock(options[i]);
        yoke_status status;
        yoke_buffer *grid = grid_on(&f, NULL, 0);
        assert_column(grid, 5, 5, SIDE);
        set_column(grid, 6, 9, &status);
        assert_ok(status);
        yoke_stats stats = stats_of(f.ctx);
        assert_true(stats.downloads == 1 && stats.download_bytes == COLUMN_BYTES);
        assert_true(stats.uploads == 1 && stats.upload_bytes == COLUMN_BYTES);
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(CELLS), grid, grid, 0));
        assert_column(grid, 6, 36, 0);
        assert_column(grid, 7, 28, 4 * SIDE);
        assert_int_equal(attribute_of(f.ctx, "moved_bytes"), 4 * COLUMN_BYTES);
        assert_ok(yoke_profile_clear(f.ctx));
        close_mock(&f);
    }
}

static void a_column_written_where_host_and_device_agree_leaves_both_current(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_status status;
    yoke_buffer *grid = grid_on(&f, NULL, 0), *other = zeros(&f, CELLS);
    assert_ok(yoke_buffer_sync(grid));
    int64_t before = attribute_of(f.ctx, "moved_bytes");
    set_column(grid, 0, 7, &status);
    assert_ok(status);
    assert_ok(yoke_buffer_sync(grid));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(CELLS), other, grid, 0));
    assert_int_equal(attribute_of(f.ctx, "moved_bytes") - before, COLUMN_BYTES);
    assert_column(grid, 0, 7, 0);
    assert_column(other, 0, 7, 0);
    close_mock(&f);
}

static void a_boundary_set_in_a_new_grid_costs_its_own_bytes(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_status status;
    yoke_buffer *grid = zeros(&f, CELLS);
    assert_column(grid, 1, 0, 0);
    set_column(grid, 0, 1, &status);
    assert_ok(status);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(CELLS), grid, grid, 1));
    assert_int_equal(attribute_of(f.ctx, "moved_bytes"), COLUMN_BYTES);
    assert_column(grid, 0, 5, 0);
    assert_column(grid, 1, 1, 0);
    close_mock(&f);
}

static void a_column_is_copied_within_a_device_and_between_two(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2");
    yoke_buffer *left = grid_on(&f, NULL, 0), *near = grid_on(&f, NULL, 0);
    yoke_buffer *right = grid_on(&f, queue_on(&f, "1"), 1000000);
    yoke_block first = column(0), last = column(SIDE - 1);
    assert_ok(yoke_buffer_copy_block(near, &first, left, &last, NULL));
    assert_ok(yoke_buffer_copy_block(left, &first, left, &last, NULL));
    assert_int_equal(attribute_of(f.ctx, "moved_bytes"), 0);
    assert_ok(yoke_buffer_copy_block(left, &last, right, &first, NULL));
    assert_ok(yoke_context_finish(f.ctx));
    yoke_stats stats = stats_of(f.ctx);
    assert_true(stats.download_bytes == COLUMN_BYTES && stats.upload_bytes == COLUMN_BYTES);
    assert_column(near, 0, SIDE - 1, SIDE);
    assert_column(left, 0, SIDE - 1, SIDE);
    assert_column(left, SIDE - 1, 1000000, SIDE);
    close_mock(&f);
}

/* A misaligned view has a replica of its own, and a small write leaves one element on the host. */
static void a_column_of_a_grid_in_several_replicas_is_copied_without_a_wait(void **state) {
    (void)state;
    fixture f = open_mock("mock.devices=2, mock.alignment=64");
    yoke_queue *far = queue_on(&f, "1");
    yoke_buffer *left = grid_on(&f, NULL, 0), *right = grid_on(&f, far, 0);
    yoke_block second = column(1);
    assert_ok(yoke_buffer_write(left, 2, 1, &(uint32_t){7}));
    assert_ok(YOKE_LAUNCH_ON(far, f.block, YOKE_SIZE(CELLS - 1),
                             YOKE_OUT(view_of(right, 1, CELLS - 1)), 50));
    assert_ok(yoke_buffer_copy_block(left, &second, right, &second, NULL));
    gate_open = true;
    assert_column(left, 1, 50, SIDE);
    assert_int_equal(stats_of(f.ctx).upload_bytes, COLUMN_BYTES + 4);
    assert_int_equal(element(left, 2), 7);
    close_mock(&f);
}

static void a_block_larger_than_the_staging_memory_arrives_whole(void **state) {
    (void)state;
    enum { COUNT = 600000 };
    static uint32_t found[COUNT];
    fixture f = open_mock("mock.checks=off");
    yoke_buffer *all = zeros(&f, 2 * (size_t)COUNT);
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(2 * (size_t)COUNT), YOKE_OUT(all), 0));
    yoke_block odd_backwards = {sizeof odd_backwards, 2 * COUNT - 1, 1, {COUNT}, {-2}};
    yoke_block even = {sizeof even, 0, 1, {COUNT}, {2}};
    assert_ok(yoke_buffer_read_block(all, &odd_backwards, found));
    assert_ok(yoke_buffer_write_block(all, &even, found));
    assert_ok(yoke_buffer_read(all, 0, COUNT, found));
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(found[i], i % 2 ? i : 2 * COUNT - 1 - i);
    close_mock(&f);
}

static void a_fine_block_goes_as_its_whole_range_where_each_run_would_take_a_call(void **state) {
    (void)state;
    static uint32_t found[CELLS / 2];
    fixture f = open_mock("mock.optional=off");
    yoke_buffer *grid = grid_on(&f, NULL, 0);
    yoke_block even = {sizeof even, 0, 1, {CELLS / 2}, {2}},
               odd = {sizeof odd, 1, 1, {CELLS / 2}, {2}};
    assert_ok(yoke_buffer_read_block(grid, &odd, found));
    assert_int_equal(found[100], 201);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(CELLS), grid, grid, 0));
    assert_ok(yoke_buffer_write_block(grid, &even, found));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(CELLS), grid, grid, 0));
    assert_column(grid, 0, 4, 4 * SIDE);
    assert_column(grid, 1, 16, 16 * SIDE);
    assert_in_range(attribute_of(f.ctx, "calls"), 1, 2 * SIDE + 50);
    close_mock(&f);
}

static void a_recorded_copy_of_a_block_is_replayed(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *grid = grid_on(&f, NULL, 0);
    yoke_block from = {sizeof from, 1, 2, {SIDE, 4}, {SIDE, 1}}, to = from;
    to.start = 0;
    yoke_graph *graph;
    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_ok(yoke_buffer_copy_block(grid, &to, grid, &from, NULL));
    assert_fails(yoke_buffer_read_block(grid, &to, &to), YOKE_ERROR_STATE, "while recording");
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 3));
    assert_column(grid, 0, 3, SIDE);
    close_mock(&f);
}

static void a_failed_write_of_a_column_loses_nothing(void **state) {
    (void)state;
    fixture f = open_mock("mock.fail=upload:1");
    yoke_status status;
    yoke_buffer *grid = grid_on(&f, NULL, 0);
    assert_ok(yoke_context_finish(f.ctx));
    set_column(grid, 3, 9, &status);
    assert_fails(status, YOKE_ERROR_DEVICE, "injected failure of an upload");
    assert_column(grid, 3, 9, 0);
    assert_column(grid, 4, 4, SIDE);
    close_mock(&f);
}

typedef struct writer {
    pthread_t thread;
    yoke_buffer *grid;
    uint32_t index;
    yoke_status status;
} writer;

static void *write_own_column(void *data) {
    writer *self = data;
    for (uint32_t round = 1; round <= 20 && !self->status; round++)
        set_column(self->grid, self->index, round * self->index, &self->status);
    return NULL;
}

static void threads_write_different_columns_at_once(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *grid = zeros(&f, CELLS);
    writer writers[4];
    for (uint32_t i = 0; i < 4; i++) {
        writers[i] = (writer){.grid = grid, .index = i + 1};
        assert_int_equal(pthread_create(&writers[i].thread, NULL, write_own_column, &writers[i]),
                         0);
    }
    for (uint32_t i = 0; i < 4; i++) {
        pthread_join(writers[i].thread, NULL);
        assert_int_equal(writers[i].status, YOKE_OK);
    }
    for (uint32_t i = 1; i <= 4; i++)
        assert_column(grid, i, 20 * i, 0);
    close_mock(&f);
}

static void bad_blocks_are_refused(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *small = ramp(&f, 12, 0), *other = ramp(&f, 5, 0);
    uint32_t data[16] = {0};
    const size_t size = sizeof(yoke_block);
    const struct {
        yoke_block block;
        const char *message;
    } cases[] = {{{size, 3, 1, {4}, {3}}, "from index 3 to 12, outside 'buffer', which has 12"},
                 {{size, 1, 1, {3}, {-1}}, "from index -1 to 1"},
                 {{size, 0, 1, {3}, {INT64_MIN}}, "outside"},
                 {{size, 0, 9, {1}, {1}}, "9 axes; expected 8 at most"},
                 {{size, 0, 2, {UINT64_MAX, 2}, {0, 0}}, "more elements than 64 bits"},
                 {{size, 0, 1, {2}, {0}}, "repeats or interleaves"},
                 {{size, 0, 2, {2, 3}, {2, 1}}, "repeats or interleaves"},
                 {{0, 0, 1, {2}, {1}}, "struct_size"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(yoke_buffer_write_block(small, &cases[i].block, data), YOKE_ERROR_ARGUMENT,
                     cases[i].message);
    yoke_block four = {size, 0, 1, {4}, {3}}, three = {size, 0, 1, {3}, {1}},
               none = {size, 99, 1, {0}, {1}};
    assert_fails(yoke_buffer_copy_block(small, &four, other, &three, NULL), YOKE_ERROR_ARGUMENT,
                 "3 elements along axis 0 to one with 4");
    assert_fails(yoke_buffer_copy_block(small, &four, other, NULL, NULL), YOKE_ERROR_ARGUMENT,
                 "the other buffer has 5");
    assert_fails(yoke_buffer_read_block(small, &four, NULL), YOKE_ERROR_ARGUMENT, "NULL");
    assert_ok(yoke_buffer_read_block(small, &none, NULL));
    assert_ok(yoke_buffer_copy_block(small, &none, other, &none, NULL));
    assert_ok(yoke_buffer_copy_block(view_of(other, 1, 4), NULL, small, &four, NULL));
    assert_int_equal(element(other, 4), 9);
    assert_ok(yoke_buffer_set_readonly(small));
    assert_fails(yoke_buffer_write_block(small, &four, data), YOKE_ERROR_ARGUMENT, "read-only");
    assert_int_equal(element(small, 3), 3);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_costs_its_own_bytes),
        cmocka_unit_test(a_column_written_where_host_and_device_agree_leaves_both_current),
        cmocka_unit_test(a_boundary_set_in_a_new_grid_costs_its_own_bytes),
        cmocka_unit_test(a_column_is_copied_within_a_device_and_between_two),
        cmocka_unit_test(a_column_of_a_grid_in_several_replicas_is_copied_without_a_wait),
        cmocka_unit_test(a_block_larger_than_the_staging_memory_arrives_whole),
        cmocka_unit_test(a_fine_block_goes_as_its_whole_range_where_each_run_would_take_a_call),
        cmocka_unit_test(a_recorded_copy_of_a_block_is_replayed),
        cmocka_unit_test(a_failed_write_of_a_column_loses_nothing),
        cmocka_unit_test(threads_write_different_columns_at_once),
        cmocka_unit_test(bad_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
