/* Geometry and arguments. */
#include "suite.h"

static void every_item_runs_once_in_one_to_three_dimensions(void **state) {
    (void)state;
    yoke_kernel *grid = kernel_named("grid");
    const yoke_geometry shapes[] = {YOKE_SIZE(97), YOKE_SIZE(13, 7), YOKE_SIZE(5, 3, 11),
                                    yoke_with_group(YOKE_SIZE(8, 6, 4), 4, 2, 2)};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        const uint64_t *size = shapes[s].size;
        tracked cells = track(size[0] * size[1] * size[2]);
        assert_ok(YOKE_LAUNCH(grid, shapes[s], cells.buffer, size[0], size[1], size[2]));
        uint32_t *cell = cells.model;
        for (uint32_t z = 0; z < size[2]; z++)
            for (uint32_t y = 0; y < size[1]; y++)
                for (uint32_t x = 0; x < size[0]; x++)
                    *cell++ += x + 100 * y + 10000 * z + 1;
        check(cells);
    }
}

static void a_group_shares_memory_across_a_barrier(void **state) {
    (void)state;
    tracked sums = track(5), x = track((size_t)5 * 32);
    yoke_geometry groups = yoke_with_group(YOKE_SIZE(5), 32, 1, 1);
    groups.flags = YOKE_GEOMETRY_GRID;
    assert_ok(YOKE_LAUNCH(kernel_named("totals"), groups, YOKE_OUT(sums.buffer), x.buffer));
    memset(sums.model, 0, 5 * sizeof *sums.model);
    for (size_t i = 0; i < x.count; i++)
        sums.model[i / 32] += x.model[i];
    check(sums);
}

static void a_group_past_the_limit_is_refused(void **state) {
    (void)state;
    tracked cells = track(8);
    assert_fails(YOKE_LAUNCH(kernel_named("grid"),
                             yoke_with_group(YOKE_SIZE(1 << 20), 1 << 20, 1, 1), cells.buffer, 8, 1,
                             1),
                 YOKE_ERROR_ARGUMENT, "1048576");
    check(cells);
}

static void scalars_vectors_and_structs_arrive(void **state) {
    (void)state;
    struct point {
        int32_t id;
        float weight;
    } points[4] = {{1, 0.5F}, {2, 0.25F}, {3, 3}, {4, 4}}, p = {-77, 1.5F};
    const int v[] = {1, 2, 3, 4};
    assert_ok(YOKE_LAUNCH(kernel_named("values"), YOKE_SIZE(1),
                          YOKE_ARRAY(points, 4, YOKE_STRUCT(sizeof p)), -5,
                          YOKE_VECTOR(v, 4, YOKE_I32), YOKE_BYTES(p), 0xfffe0000U, 2.0));
    const struct point expected[] = {{-4, 2.5F}, {65536, 4321.25F}, {-77, 1.5F}, {4, 4}};
    assert_memory_equal(points, expected, sizeof points);
}

static void numbers_of_every_width_arrive(void **state) {
    (void)state;
    int64_t found[9] = {0};
    const int s[] = {-32768, 2, 32767};
    assert_ok(YOKE_LAUNCH(kernel_named("widths"), YOKE_SIZE(1),
                          YOKE_OUT(YOKE_ARRAY(found, 9, YOKE_I64)), -128, UINT64_MAX, 255,
                          YOKE_VECTOR(s, 3, YOKE_I32), 9007199254740991.0, 65535, INT64_MIN));
    const int64_t expected[] = {-128,  -1,       255, -32768, 2, 32767, 9007199254740991,
                                65535, INT64_MIN};
    assert_memory_equal(found, expected, sizeof found);
}

static void local_arguments_do_not_overlap(void **state) {
    (void)state;
    yoke_kernel *reverse = kernel_named("reverse");
    tracked y = track(24);
    assert_ok(YOKE_LAUNCH(reverse, yoke_with_group(YOKE_SIZE(24), 6, 1, 1), y.buffer,
                          YOKE_LOCAL(24), YOKE_LOCAL(24)));
    uint32_t before[24];
    memcpy(before, y.model, sizeof before);
    for (uint32_t i = 0; i < 24; i++)
        y.model[i] = before[i / 6 * 6 + 5 - i % 6] + 5 - i % 6;
    check(y);
}

static void opencl_c_runs_exactly_the_items_asked_for(void **state) {
    (void)state;
    yoke_kernel *bump = kernel_named("bump");
    unsigned char bytes[3000] = {0};
    yoke_buffer *all = NULL, *odd = NULL;
    assert_ok(yoke_buffer_wrap(context, bytes, sizeof bytes, YOKE_U8, &all));
    assert_ok(yoke_buffer_view(all, 3, 2900, &odd));
    yoke_geometry shifted = YOKE_SIZE(1009);
    shifted.offset[0] = 500;
    assert_ok(YOKE_LAUNCH(bump, YOKE_SIZE(1009), all));
    assert_ok(YOKE_LAUNCH(bump, shifted, odd));
    assert_ok(yoke_buffer_close(all));
    for (size_t i = 0; i < sizeof bytes; i++)
        assert_int_equal(bytes[i], (i < 1009) + (i >= 503 && i < 1512));
}

static void plain_arrays_are_right_on_return(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_named("affine");
    uint32_t y[] = {9, 10, 20, 30, 9};
    static const uint32_t x[] = {1, 2, 3};
    for (int round = 0; round < 2; round++)
        assert_ok(YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(32), 32, 1, 1),
                              YOKE_ARRAY(y + 1, 3, YOKE_U32), YOKE_ARRAY(x, 3, YOKE_U32), 100, 3));
    assert_memory_equal(y, ((uint32_t[]){9, 212, 422, 632, 9}), sizeof y);
}

static void empty_buffers_and_launches_do_nothing(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_named("affine");
    tracked y = track(10), none = part_of(y, 4, 0);
    yoke_buffer *empty = NULL;
    assert_ok(yoke_buffer_new(context, 0, YOKE_U32, &empty));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(0), y.buffer, y.buffer, 3, 10));
    assert_ok(
        YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(32), 32, 1, 1), none.buffer, empty, 3, 0));
    assert_ok(yoke_buffer_fill(none.buffer, &(uint32_t){1}, NULL));
    assert_ok(yoke_buffer_copy(none.buffer, empty, NULL));
    check(y);
}

int run_launch_tests(void) {
    const struct CMUnitTest launches[] = {TEST(every_item_runs_once_in_one_to_three_dimensions),
                                          TEST(a_group_shares_memory_across_a_barrier),
                                          TEST(a_group_past_the_limit_is_refused),
                                          TEST(scalars_vectors_and_structs_arrive),
                                          TEST(numbers_of_every_width_arrive),
                                          TEST(local_arguments_do_not_overlap),
                                          TEST(opencl_c_runs_exactly_the_items_asked_for),
                                          TEST(plain_arrays_are_right_on_return),
                                          TEST(empty_buffers_and_launches_do_nothing)};
    return cmocka_run_group_tests(launches, NULL, NULL);
}
