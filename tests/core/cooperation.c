/* Cooperative launches and clusters, on mock: 8 compute units, each of 2,048 work-items. */
#include "kernels.h"

static yoke_geometry groups_of_256(uint64_t count, uint32_t flags, uint64_t cluster) {
    return (yoke_geometry){.struct_size = sizeof(yoke_geometry),
                           .dims = 1,
                           .flags = YOKE_GEOMETRY_GRID | flags,
                           .size = {count},
                           .group = {256},
                           .cluster = {cluster}};
}

static void a_cooperative_launch_is_refused_with_the_most_groups_that_fit(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, (size_t)65 * 256);
    assert_ok(YOKE_LAUNCH(f.count, groups_of_256(64, YOKE_GEOMETRY_COOPERATIVE, 0), y, 1));
    assert_fails(YOKE_LAUNCH(f.count, groups_of_256(65, YOKE_GEOMETRY_COOPERATIVE, 0), y, 2),
                 YOKE_ERROR_ARGUMENT, "of the 65 groups of 256 items at most 64 fit");
    assert_int_equal(element(y, 16383), 16384);
    assert_int_equal(element(y, 16384), 0);
    assert_ok(YOKE_LAUNCH(f.count, groups_of_256(65, 0, 0), y, 2));
    assert_int_equal(element(y, 16384), 16386);
    close_mock(&f);
}

static void a_cluster_divides_the_groups(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, (size_t)6 * 256);
    assert_ok(YOKE_LAUNCH(f.count, groups_of_256(6, 0, 2), y, 1));
    assert_int_equal(element(y, 1535), 1536);
    assert_fails(YOKE_LAUNCH(f.count, groups_of_256(6, 0, 4), y, 1), YOKE_ERROR_ARGUMENT,
                 "6 x 1 x 1 groups, which is no multiple of the cluster 4 x 1 x 1");
    yoke_geometry deep = groups_of_256(6, 0, 2);
    deep.cluster[2] = 2;
    assert_fails(YOKE_LAUNCH(f.count, deep, y, 1), YOKE_ERROR_ARGUMENT, "cluster 2 x 1 x 2");
    close_mock(&f);
}

static void a_backend_without_them_takes_only_one_group(void **state) {
    (void)state;
    fixture f = open_mock("mock.optional=off");
    yoke_buffer *y = zeros(&f, 512);
    assert_ok(YOKE_LAUNCH(f.count, groups_of_256(1, YOKE_GEOMETRY_COOPERATIVE, 1), y, 1));
    assert_int_equal(element(y, 255), 256);
    assert_fails(YOKE_LAUNCH(f.count, groups_of_256(2, YOKE_GEOMETRY_COOPERATIVE, 0), y, 1),
                 YOKE_ERROR_UNSUPPORTED, "cannot promise to run its groups at the same time");
    assert_fails(YOKE_LAUNCH(f.count, groups_of_256(2, 0, 2), y, 1), YOKE_ERROR_UNSUPPORTED,
                 "cannot run in clusters");
    close_mock(&f);
}

static void a_geometry_from_before_clusters_has_none(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 768);
    yoke_geometry shorter = groups_of_256(3, 0, 2);
    shorter.struct_size = offsetof(yoke_geometry, cluster);
    for (int i = 0; i < 4; i++)
        assert_ok(yoke_launch(f.count, NULL, &shorter, (yoke_arg[]){YOKE_ARG(y), YOKE_ARG(i)}, 2));
    assert_int_equal(element(y, 767), 770);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cooperative_launch_is_refused_with_the_most_groups_that_fit),
        cmocka_unit_test(a_cluster_divides_the_groups),
        cmocka_unit_test(a_backend_without_them_takes_only_one_group),
        cmocka_unit_test(a_geometry_from_before_clusters_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
