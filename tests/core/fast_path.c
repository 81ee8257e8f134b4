/* A launch that follows many like it is checked, ordered and counted as the first was. */
#include "kernels.h"
#include <pthread.h>

enum { WARM = 4 };

typedef struct loop {
    fixture f;
    yoke_buffer *y, *x;
    uint32_t expected; /* y[0] */
} loop;

static void step(loop *l, uint32_t a) {
    assert_ok(YOKE_LAUNCH(l->f.mix, YOKE_SIZE(4), l->y, l->x, a));
    l->expected = 3 * l->expected + 7 + a;
}

static loop warm_up(const char *options) {
    loop l = {.f = open_mock(options)};
    l.y = ramp(&l.f, 4, 0);
    l.x = ramp(&l.f, 4, 7);
    for (uint32_t i = 0; i < WARM; i++)
        step(&l, i);
    return l;
}

static void finish(loop *l) {
    step(l, 1);
    assert_int_equal(element(l->y, 0), l->expected);
    close_mock(&l->f);
}

static void each_launch_and_skipped_copy_is_counted(void **state) {
    (void)state;
    loop l = warm_up("");
    assert_int_equal(stats_of(l.f.ctx).launches, WARM);
    assert_int_equal(stats_of(l.f.ctx).skipped_copies, 2 * (WARM - 1));
    finish(&l);
}

static void wrong_arguments_are_still_refused(void **state) {
    (void)state;
    loop l = warm_up("");
    assert_ok(YOKE_LAUNCH(l.f.count, YOKE_SIZE(4), l.x, 7.0));
    assert_fails(YOKE_LAUNCH(l.f.count, YOKE_SIZE(4), l.x, 2.5), YOKE_ERROR_ARGUMENT,
                 "count: parameter 'first'");
    assert_ok(yoke_buffer_set_readonly(l.x));
    assert_fails(YOKE_LAUNCH(l.f.mix, YOKE_SIZE(4), l.x, l.y, 1U), YOKE_ERROR_ARGUMENT,
                 "read-only");
    finish(&l);
}

static void a_closed_queue_is_still_refused(void **state) {
    (void)state;
    loop l = warm_up("");
    yoke_queue *queue = queue_on(&l.f, NULL);
    yoke_buffer *z = zeros(&l.f, 4);
    yoke_queue_retain(queue);
    for (int i = 0; i < WARM; i++)
        assert_ok(YOKE_LAUNCH_ON(queue, l.f.count, YOKE_SIZE(4), z, 0));
    assert_ok(yoke_queue_close(queue));
    assert_fails(YOKE_LAUNCH_ON(queue, l.f.count, YOKE_SIZE(4), z, 0), YOKE_ERROR_RELEASED,
                 "queue");
    assert_ok(yoke_queue_release(queue));
    finish(&l);
}

static void a_write_to_part_of_an_input_is_fetched(void **state) {
    (void)state;
    loop l = warm_up("");
    uint32_t before = element(l.y, 3), written = 100;
    step(&l, 0);
    assert_ok(yoke_buffer_write(l.x, 3, 1, &written));
    step(&l, 0);
    assert_int_equal(element(l.y, 3), 3 * (3 * before + 10) + written);
    finish(&l);
}

static void a_refused_launch_names_its_kernel_and_changes_nothing(void **state) {
    (void)state;
    loop l = warm_up("mock.fail=launch:5");
    assert_fails(YOKE_LAUNCH(l.f.mix, YOKE_SIZE(4), l.y, l.x, 9U), YOKE_ERROR_DEVICE, "mix: ");
    finish(&l);
}

static void *step_once(void *user) {
    step(user, 1);
    return NULL;
}

static void another_threads_launch_follows_those_that_a_bracket_holds(void **state) {
    (void)state;
    loop l = warm_up("");
    pthread_t other;
    assert_ok(yoke_compute_begin(l.f.ctx, NULL));
    for (int i = 0; i < 300; i++)
        step(&l, 5);
    assert_int_equal(pthread_create(&other, NULL, step_once, &l), 0);
    assert_int_equal(pthread_join(other, NULL), 0);
    assert_ok(yoke_compute_end(l.f.ctx));
    finish(&l);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launch_and_skipped_copy_is_counted),
        cmocka_unit_test(wrong_arguments_are_still_refused),
        cmocka_unit_test(a_closed_queue_is_still_refused),
        cmocka_unit_test(a_write_to_part_of_an_input_is_fetched),
        cmocka_unit_test(a_refused_launch_names_its_kernel_and_changes_nothing),
        cmocka_unit_test(another_threads_launch_follows_those_that_a_bracket_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
