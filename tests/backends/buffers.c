/* Views, fills, copies, maps, and moving data. */
#include "suite.h"

static void views_work_at_any_offset(void **state) {
    (void)state;
    tracked y = track(300), x = track(300);
    static const size_t starts[] = {0, 1, 3, 17, 64, 199};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        affine(NULL, part_of(y, starts[i], 101), part_of(x, 199 - starts[i], 101), 3);
    check(y);
    check(x);
}

static void arguments_may_alias(void **state) {
    (void)state;
    tracked y = track(300), odd = part_of(y, 5, 77);
    affine(NULL, y, y, 2);
    affine(NULL, odd, odd, 4);
    affine(NULL, odd, part_of(y, 5, 77), 6);
    affine(NULL, odd, part_of(y, 82, 77), 8);
    check(y);
}

static void a_read_behind_a_launch_is_right_at_any_size(void **state) {
    (void)state;
    static const size_t counts[] = {1, 1023, 1024, 1025, 4096, 32767, 32768};
    static uint32_t found[32768];
    tracked y = track(32771), x = track(32771);
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        size_t start = i % 2 * 3, count = counts[i / 2];
        for (int with_upload = 0; with_upload < 2; with_upload++) {
            if (with_upload)
                assert_ok(yoke_buffer_write(x.buffer, 0, 8192, x.model));
            affine(NULL, y, x, 3);
            assert_ok(yoke_buffer_read(y.buffer, start, count, found));
            assert_memory_equal(found, y.model + start, count * sizeof *found);
        }
    }
    check(y);
}

static void fills_mix_with_launches(void **state) {
    (void)state;
    tracked y = track(500), part = part_of(y, 7, 301);
    affine(NULL, y, y, 2);
    assert_ok(yoke_buffer_fill(part.buffer, &(uint32_t){0x01020304}, NULL));
    for (size_t i = 0; i < part.count; i++)
        part.model[i] = 0x01020304;
    affine(NULL, y, y, 4);
    check(y);
}

static void fills_take_elements_of_any_size(void **state) {
    (void)state;
    static const unsigned char element[] = "abcdefghijklmnopqrstuvwx";
    static const size_t sizes[] = {1, 2, 3, 8, 12, 16, 24};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t size = sizes[s];
        unsigned char found[24 * 40];
        yoke_buffer *all = NULL, *part = NULL;
        assert_ok(yoke_buffer_new(context, 40, YOKE_STRUCT(size), &all));
        assert_ok(yoke_buffer_prefetch(all, NULL));
        assert_ok(yoke_buffer_view(all, 1, 37, &part));
        assert_ok(yoke_buffer_fill(part, element, NULL));
        assert_ok(yoke_buffer_read(all, 0, 40, found));
        for (size_t i = 0; i < 40 * size; i++)
            assert_int_equal(found[i], i >= size && i < 38 * size ? element[i % size] : 0);
    }
}

static void copy(tracked to, tracked from) {
    assert_ok(yoke_buffer_copy(to.buffer, from.buffer, NULL));
    memmove(to.model, from.model, to.count * sizeof *to.model);
}

static void copies_may_overlap(void **state) {
    (void)state;
    tracked y = track(400), x = track(400);
    affine(NULL, x, y, 3);
    copy(part_of(y, 9, 333), part_of(x, 2, 333));
    affine(NULL, y, x, 5);
    copy(part_of(y, 1, 390), part_of(y, 0, 390));
    copy(part_of(y, 3, 200), part_of(y, 50, 200));
    check(y);
    check(x);
}

static void maps_see_kernels_and_kernels_see_maps(void **state) {
    (void)state;
    tracked y = track(200), x = track(200);
    uint32_t *data = NULL;
    affine(NULL, y, x, 3);
    assert_ok(yoke_buffer_map(y.buffer, 11, 5, YOKE_READ_WRITE, (void **)&data));
    assert_memory_equal(data, y.model + 11, 5 * sizeof *data);
    data[2] = y.model[13] = 42;
    assert_ok(yoke_buffer_unmap(y.buffer, data));
    affine(NULL, x, y, 5);
    assert_ok(yoke_buffer_map(y.buffer, 199, 1, YOKE_WRITE, (void **)&data));
    *data = y.model[199] = 43;
    assert_ok(yoke_buffer_unmap(y.buffer, data));
    x.model[0] = 44;
    assert_ok(yoke_buffer_write(x.buffer, 0, 1, x.model));
    affine(NULL, x, y, 7);
    check(x);
    check(y);
}

static void reused_memory_reads_as_zeros(void **state) {
    (void)state;
    for (int round = 0; round < 3; round++) {
        tracked fresh = {.count = 1000};
        uint32_t found[1000];
        assert_ok(yoke_buffer_new(context, 1000, YOKE_U32, &fresh.buffer));
        launch_affine(NULL, fresh, fresh, 9);
        assert_ok(yoke_buffer_read(fresh.buffer, 0, 1000, found));
        for (size_t i = 0; i < 1000; i++)
            assert_int_equal(found[i], 1);
        assert_ok(yoke_buffer_close(fresh.buffer));
    }
}

static tracked wrap(uint32_t *data, size_t count) {
    tracked self = {.count = count};
    assert_ok(yoke_buffer_wrap(context, data, count, YOKE_U32, &self.buffer));
    return self;
}

static void a_loop_copies_wrapped_memory_at_most_once_each_way(void **state) {
    (void)state;
    uint32_t y[] = {7, 0, 0, 7}, x[] = {1, 2};
    tracked to = wrap(y + 1, 2), from = wrap(x, 2);
    for (int i = 0; i < 100; i++)
        launch_affine(NULL, to, from, 2);
    assert_ok(yoke_buffer_sync(to.buffer));
    assert_memory_equal(y, ((uint32_t[]){7, 300, 500, 7}), sizeof y);
    assert_in_range(stats_of(context).uploads, 0, 2);
    assert_in_range(stats_of(context).downloads, 0, 1);
    assert_ok(yoke_buffer_close(to.buffer));
    assert_ok(yoke_buffer_close(from.buffer));
}

static void without_minimized_copies_wrapped_memory_needs_no_map(void **state) {
    reopen("minimize_copies=off");
    uint32_t y[] = {0, 0}, x[] = {1, 2};
    tracked to = wrap(y, 2), from = wrap(x, 2);
    launch_affine(NULL, to, from, 2);
    assert_memory_equal(y, ((uint32_t[]){3, 5}), sizeof y);
    x[0] = 10;
    y[1] = 0;
    launch_affine(NULL, to, from, 2);
    assert_memory_equal(y, ((uint32_t[]){24, 5}), sizeof y);
    assert_ok(yoke_buffer_close(to.buffer));
    assert_ok(yoke_buffer_close(from.buffer));
    views_work_at_any_offset(state);
    copies_may_overlap(state);
    maps_see_kernels_and_kernels_see_maps(state);
}

static void ten_times_the_memory_limit_gives_the_right_answer(void **state) {
    (void)state;
    reopen("memory_limit=256K");
    tracked all[40];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = track(16000);
    for (size_t i = 0; i < 2 * COUNT_OF(all); i++) {
        affine(NULL, all[i % 40], all[(i * 7 + 1) % 40], 3);
        assert_in_range(stats_of(context).device_bytes, 0, 256 * 1024);
    }
    for (size_t i = 0; i < COUNT_OF(all); i++)
        check(all[i]);
}

int run_buffer_tests(void) {
    const struct CMUnitTest buffers[] = {TEST(views_work_at_any_offset),
                                         TEST(arguments_may_alias),
                                         TEST(a_read_behind_a_launch_is_right_at_any_size),
                                         TEST(fills_mix_with_launches),
                                         TEST(fills_take_elements_of_any_size),
                                         TEST(copies_may_overlap),
                                         TEST(maps_see_kernels_and_kernels_see_maps),
                                         TEST(reused_memory_reads_as_zeros),
                                         TEST(a_loop_copies_wrapped_memory_at_most_once_each_way),
                                         TEST(without_minimized_copies_wrapped_memory_needs_no_map),
                                         TEST(ten_times_the_memory_limit_gives_the_right_answer)};
    return cmocka_run_group_tests(buffers, NULL, NULL);
}
