/* Launches, memory, queues and events. */
#include "shared.h"

#include <sys/mman.h>

static const char kernels[] =
    "kernel void add(global int *y, global const int *x, int a) {\n"
    "    y[get_global_id(0)] += a * x[get_global_id(0)];\n"
    "}\n"
    "kernel void mark(global int *y, int a) { y[0] += a; }\n"
    "kernel void look_up(global int *y, constant int *table) { y[0] = table[3]; }\n"
    "kernel void spin(global uint *y, uint rounds) {\n"
    "    uint x = y[0];\n"
    "    for (uint i = 0; i < rounds; i++) x = x * x + i;\n"
    "    y[0] = x;\n"
    "}\n"
    "__attribute__((reqd_work_group_size(4, 1, 1)))\n"
    "kernel void reverse(global int *y) {\n"
    "    local int turned[4];\n"
    "    turned[3 - get_local_id(0)] = y[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    y[get_global_id(0)] = turned[get_local_id(0)];\n"
    "}\n";

static yoke_kernel *kernel_named(yoke_context *context, const char *name) {
    return kernel_of(program_of(context, kernels, NULL), name);
}

static yoke_buffer *zeros(yoke_context *context, size_t count, yoke_type type) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_new(context, count, type, &buffer));
    return buffer;
}

static yoke_buffer *view_of(yoke_buffer *parent, size_t start, size_t count) {
    yoke_buffer *view = NULL;
    assert_ok(yoke_buffer_view(parent, start, count, &view));
    return view;
}

static uint32_t word_at(yoke_buffer *buffer, size_t index) {
    uint32_t word = 0;
    assert_ok(yoke_buffer_read(buffer, index, 1, &word));
    return word;
}

static void a_long_run_of_launches_sees_each_changed_value(void **state) {
    enum { LAUNCHES = 10000 };
    yoke_kernel *mark = kernel_named(*state, "mark");
    yoke_buffer *sums[] = {zeros(*state, 1, YOKE_I32), zeros(*state, 1, YOKE_I32)};
    uint32_t expected[2] = {0};
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        assert_ok(YOKE_LAUNCH(mark, YOKE_SIZE(1), sums[i / 3 % 2], i / 2));
        expected[i / 3 % 2] += i / 2;
    }
    assert_int_equal(word_at(sums[0], 0), expected[0]);
    assert_int_equal(word_at(sums[1], 0), expected[1]);
}

static void a_buffer_made_where_one_was_freed_is_bound_anew(void **state) {
    yoke_kernel *mark = kernel_named(*state, "mark");
    for (size_t round = 1; round <= 20; round++) {
        yoke_buffer *buffer = zeros(*state, round * 5000, YOKE_I32);
        assert_ok(YOKE_LAUNCH(mark, YOKE_SIZE(1), buffer, 9));
        assert_int_equal(word_at(buffer, 0), 9);
        assert_ok(yoke_buffer_close(buffer));
        assert_ok(yoke_context_trim(*state));
    }
}

static void more_views_than_are_kept_each_reach_their_own_part(void **state) {
    enum { VIEWS = 100, STRIDE = 256 };
    yoke_kernel *mark = kernel_named(*state, "mark");
    yoke_buffer *whole = zeros(*state, (size_t)VIEWS * STRIDE, YOKE_I32);
    assert_ok(YOKE_LAUNCH(mark, YOKE_SIZE(1), whole, 0));
    for (size_t i = 0; i < (size_t)2 * VIEWS; i++)
        assert_ok(YOKE_LAUNCH(mark, YOKE_SIZE(1), view_of(whole, i % VIEWS * STRIDE, STRIDE), i));
    for (size_t i = 0; i < VIEWS; i++)
        assert_int_equal(word_at(whole, i * STRIDE), i + i + VIEWS);
}

static void a_small_view_of_a_large_buffer_fits_constant_memory(void **state) {
    yoke_buffer *large = zeros(*state, 4 << 20, YOKE_I32), *y = zeros(*state, 1, YOKE_I32);
    const int value = 11;
    assert_ok(yoke_buffer_fill(large, &value, NULL));
    assert_ok(YOKE_LAUNCH(kernel_named(*state, "look_up"), YOKE_SIZE(1), y, view_of(large, 0, 4)));
    assert_int_equal(word_at(y, 0), value);
}

static void offsets_and_required_groups_are_kept(void **state) {
    int y[8] = {0}, x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    yoke_geometry middle = YOKE_SIZE(3);
    middle.offset[0] = 2;
    assert_ok(YOKE_LAUNCH(kernel_named(*state, "add"), middle, YOKE_ARRAY(y, 8, YOKE_I32),
                          YOKE_ARRAY(x, 8, YOKE_I32), 1));
    assert_ok(
        YOKE_LAUNCH(kernel_named(*state, "reverse"), YOKE_SIZE(8), YOKE_ARRAY(y, 8, YOKE_I32)));
    assert_memory_equal(y, ((int[]){4, 3, 0, 0, 0, 0, 0, 5}), sizeof y);
}

static void memory_aligned_as_malloc_s_is_used_in_place(void **state) {
    enum { COUNT = 256, PAGE = 4096 };
    int *x = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    _Alignas(128) int storage[4 + COUNT] = {0}, *y = storage + 4;
    for (int i = 0; i < COUNT; i++)
        x[4 + i] = i;
    assert_int_equal(mprotect(x, PAGE, PROT_READ), 0);
    yoke_buffer *bx = NULL, *by = NULL;
    assert_ok(yoke_buffer_wrap_readonly(*state, x + 4, COUNT, YOKE_I32, &bx));
    assert_ok(yoke_buffer_wrap(*state, y, COUNT, YOKE_I32, &by));
    assert_ok(YOKE_LAUNCH(kernel_named(*state, "add"), YOKE_SIZE(COUNT), by, bx, 3));
    assert_ok(yoke_buffer_close(by));
    assert_ok(yoke_buffer_close(bx));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(y[i], 3 * i);
    bool is_shared = device_info_of(*state).flags & YOKE_DEVICE_SHARES_HOST_MEMORY;
    assert_int_equal(stats_of(*state).uploads, is_shared ? 0 : 2);
    assert_int_equal(stats_of(*state).downloads, is_shared ? 0 : 1);
    munmap(x, PAGE);
}

static void a_kernel_of_wide_vectors_gets_aligned_memory(void **state) {
    const char *text =
        "kernel void f(global int *x) { *(global int16 *)x += (int)((size_t)x % 64) + 1; }";
    _Alignas(128) int storage[4 + 16] = {0};
    assert_ok(YOKE_LAUNCH(kernel_of(program_of(*state, text, NULL), "f"), YOKE_SIZE(1),
                          YOKE_ARRAY(storage + 4, 16, YOKE_I32)));
    assert_int_equal(storage[3], 0);
    assert_int_equal(storage[4], 1);
    assert_int_equal(storage[19], 1);
}

static void fills_and_copies_work_at_any_offset(void **state) {
    yoke_buffer *a = zeros(*state, 9, YOKE_U8), *b = zeros(*state, 9, YOKE_U8);
    const uint8_t seven = 7;
    uint8_t found[9];
    assert_ok(yoke_buffer_prefetch(a, NULL));
    assert_ok(yoke_buffer_fill(view_of(a, 1, 3), &seven, NULL));
    assert_ok(yoke_buffer_copy(view_of(b, 3, 5), view_of(a, 0, 5), NULL));
    assert_ok(yoke_buffer_read(b, 0, 9, found));
    assert_memory_equal(found, ((uint8_t[]){0, 0, 0, 0, 7, 7, 7, 0, 0}), sizeof found);
}

static uint32_t spun(uint32_t x, uint32_t rounds) {
    for (uint32_t i = 0; i < rounds; i++)
        x = x * x + i;
    return x;
}

static void timed_waits_and_other_queues_see_the_work_end(void **state) {
    enum { ROUNDS = 5000000, SHORT_NS = 100000 };
    yoke_kernel *spin = kernel_named(*state, "spin");
    yoke_buffer *y = zeros(*state, 1, YOKE_U32);
    yoke_queue *first = NULL, *second = NULL;
    yoke_event *start = NULL, *end = NULL;
    assert_ok(yoke_queue_create(*state, NULL, 0, &first));
    assert_ok(yoke_queue_create(*state, NULL, 0, &second));
    /* The first timed event comes between two launches that must stay in order. */
    assert_ok(YOKE_LAUNCH_ON(first, spin, YOKE_SIZE(1), y, ROUNDS));
    assert_ok(yoke_queue_record(first, YOKE_EVENT_TIMED, &start));
    assert_ok(YOKE_LAUNCH_ON(first, spin, YOKE_SIZE(1), y, ROUNDS));
    assert_ok(YOKE_LAUNCH_ON(second, spin, YOKE_SIZE(1), y, 3));
    assert_ok(yoke_queue_record(second, YOKE_EVENT_TIMED, &end));
    yoke_status status;
    while ((status = yoke_event_wait(end, SHORT_NS)) == YOKE_ERROR_TIMEOUT)
        continue;
    assert_ok(status);
    assert_ok(yoke_event_wait(start, 0));
    double seconds = 0;
    assert_ok(yoke_event_elapsed(start, end, &seconds));
    assert_true(seconds > 0);
    assert_int_equal(word_at(y, 0), spun(spun(spun(0, ROUNDS), ROUNDS), 3));
}

int main(void) {
    require_device(OPENCL);
    const struct CMUnitTest tests[] = {
        opencl_test(a_long_run_of_launches_sees_each_changed_value),
        opencl_test(a_buffer_made_where_one_was_freed_is_bound_anew),
        opencl_test(more_views_than_are_kept_each_reach_their_own_part),
        opencl_test(a_small_view_of_a_large_buffer_fits_constant_memory),
        opencl_test(offsets_and_required_groups_are_kept),
        opencl_test(memory_aligned_as_malloc_s_is_used_in_place),
        opencl_test(a_kernel_of_wide_vectors_gets_aligned_memory),
        opencl_test(fills_and_copies_work_at_any_offset),
        opencl_test(timed_waits_and_other_queues_see_the_work_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
