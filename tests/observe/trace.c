/* The log, the trace, `info` and the compute model. */
#include "scene.h"
#include <fcntl.h>

static void nothing_is_logged_unasked(void **state) {
    scene s;
    open_scene(&s, "info=off");
    assert_ok(yoke_compute_begin(s.context, NULL));
    launch_add(&s);
    assert_ok(yoke_queue_mark(s.queue, "here"));
    assert_ok(yoke_compute_end(s.context));
    assert_int_equal(stats_of(s.context).fences, 1);
    assert_ok(yoke_context_close(s.context));
    assert_string_equal(logged(), "");
}

static void each_copy_made_or_skipped_has_a_line(void **state) {
    scene s;
    open_scene(&s, "trace=copies");
    assert_ok(yoke_buffer_set_label(s.y, "heat\nmap"));
    launch_add(&s);
    launch_add(&s);
    float part[2];
    assert_ok(yoke_buffer_read(s.y, 10, 2, part));
    assert_has(logged(), "yoke: upload x bytes 0..4000 (3.91 KiB) host -> mock:0 for add: ");
    assert_has(logged(), "yoke: skip heat?map bytes 0..4000 (3.91 KiB) on mock:0 for add: ");
    assert_has(logged(), "yoke: download heat?map bytes 40..48 (8 B) mock:0 -> host for ");
    yoke_stats stats = stats_of(s.context);
    assert_int_equal(count_of(logged(), "yoke: upload"), stats.uploads);
    assert_int_equal(count_of(logged(), "yoke: skip"), stats.skipped_copies);
    assert_int_equal(count_of(logged(), "\n"), 5);
    assert_ok(yoke_context_close(s.context));
}

static void a_buffer_keeps_its_parameters_name_between_launches(void **state) {
    scene s;
    open_scene(&s, "trace=copies");
    launch_add(&s);
    float part[2];
    assert_ok(yoke_buffer_read(s.y, 10, 2, part));
    assert_has(logged(), "yoke: download y bytes 40..48");
    assert_ok(yoke_context_close(s.context));
}

static void a_launch_shows_its_geometry_and_arguments(void **state) {
    scene s;
    open_scene(&s, "trace=launches");
    assert_ok(YOKE_LAUNCH(s.add, yoke_with_group(YOKE_SIZE(100, 10), 4, 2, 1), s.y, s.x, 2.5));
    assert_string_equal(logged(), "yoke: launch add on mock:0 queue 0, size 100x10, group 4x2 "
                                  "(float* y: read-write 3.91 KiB, const float* x: read 3.91 KiB, "
                                  "float a = 2.5)\n");
    const int32_t pair[] = {3, -4};
    assert_ok(YOKE_LAUNCH(s.values, YOKE_SIZE(1), -7, UINT64_MAX, -0.375,
                          YOKE_VECTOR(pair, 2, YOKE_I32), YOKE_BYTES(pair), YOKE_LOCAL(64)));
    assert_has(logged(), "(char c = -7, ulong u = 18446744073709551615, half h = -0.375, "
                         "int2 v = (3, -4), struct(8) s: 8 B, local int* l: local 64 B)\n");
    assert_ok(yoke_queue_mark(s.queue, "step 1"));
    assert_has(logged(), "yoke: mark step 1 on mock:0 queue 0\n");
    assert_ok(yoke_context_close(s.context));
}

static void call_back_in(const char *line, void *context) {
    keep_line(line, logged());
    (void)yoke_profile_get(context, 0, NULL);
}

static void a_callback_may_call_yoke_and_spoils_no_error(void **state) {
    yoke_context *context = capture(open_context("backend=mock"));
    assert_ok(yoke_context_set_log(context, call_back_in, context));
    assert_ok(yoke_context_set_mode(context, YOKE_MODE_TRACE_CALLS));
    yoke_program *program;
    assert_fails(yoke_program_load(context, "gone.cl", NULL, &program), YOKE_ERROR_IO, "gone.cl");
    assert_string_equal(logged(), "yoke: call yoke_program_load\n");
    assert_ok(yoke_context_set_mode(context, 0));
    assert_ok(yoke_context_close(context));
}

static void without_a_callback_lines_go_to_stderr(void **state) {
    int saved = dup(STDERR_FILENO), file = open("stderr", O_RDWR | O_CREAT, 0600);
    assert_int_equal(dup2(file, STDERR_FILENO), STDERR_FILENO);
    yoke_context *context = capture(open_context("backend=mock, info=on, trace=calls"));
    (void)yoke_context_trim(context);
    (void)yoke_context_set_log(context, NULL, NULL);
    (void)yoke_context_finish(context);
    (void)yoke_context_close(context);
    assert_int_equal(dup2(saved, STDERR_FILENO), STDERR_FILENO);
    char lines[1024] = "";
    assert_true(pread(file, lines, sizeof lines - 1, 0) > 0);
    close(file);
    close(saved);
    assert_has(lines, "yoke: device mock:0, Mock GPU 0 (GPU, 8 compute units, 4.00 GiB, driver ");
    assert_has(lines, "\nyoke: reason: ");
    assert_has(lines, "yoke: call yoke_context_finish\n");
    assert_lacks(lines, "yoke_context_trim");
    assert_has(logged(), "yoke: call yoke_context_trim\n");
}

static void the_model_has_an_edge_for_each_hazard_and_no_other(void **state) {
    scene s;
    open_scene(&s, "show_compute_model=on");
    yoke_buffer *low, *high;
    assert_ok(yoke_buffer_view(s.y, 0, ITEMS / 2, &low));
    assert_ok(yoke_buffer_view(s.y, ITEMS / 2, ITEMS / 2, &high));
    assert_ok(yoke_buffer_set_label(s.x, "a\"b\\&"));
    assert_ok(yoke_buffer_prefetch(s.y, NULL));
    assert_ok(yoke_compute_begin(s.context, "outer"));
    launch_twice(&s, low);
    assert_ok(yoke_compute_begin(s.context, "inner"));
    launch_twice(&s, high);
    assert_ok(yoke_compute_end(s.context));
    launch_add(&s);
    launch_add(&s);
    assert_ok(yoke_buffer_fill(s.x, &(float){1}, NULL));
    assert_string_equal(logged(), "");
    assert_ok(yoke_compute_end(s.context));
    assert_has(logged(), "digraph compute {\n  labelloc=t;\n  label=\"outer\";\n"
                         "  n0 [shape=box, label=\"twice\\nmock:0 queue 0\"];\n  n1 [");
    assert_has(logged(),
               "n2 [shape=ellipse, label=\"a\\\"b\\\\&amp;, 3.91 KiB\\nhost -> mock:0\"]");
    static const char *const edges[] = {"n0 -> n3 [label=\"y\"]",
                                        "n1 -> n3 [label=\"y\"]",
                                        "n2 -> n3",
                                        "n2 -> n4",
                                        "n3 -> n4 [label=\"y\"]",
                                        "n2 -> n5",
                                        "n3 -> n5",
                                        "n4 -> n5"};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        assert_has(logged(), edges[i]);
    assert_int_equal(count_of(logged(), " -> n"), COUNT_OF(edges));
    assert_int_equal(count_of(logged(), "dashed"), 3);
    assert_ok(yoke_context_close(s.context));
}

static void a_long_model_is_cut_short(void **state) {
    scene s;
    open_scene(&s, "show_compute_model=on");
    assert_ok(yoke_compute_begin(s.context, NULL));
    for (int i = 0; i < 1000; i++)
        launch_twice(&s, s.y);
    assert_ok(yoke_compute_end(s.context));
    assert_int_equal(count_of(logged(), " -> n"), 255);
    assert_has(logged(), "label=\"745 more commands\"];\n}\n");
    assert_ok(yoke_context_close(s.context));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nothing_is_logged_unasked),
        TEST(each_copy_made_or_skipped_has_a_line),
        TEST(a_buffer_keeps_its_parameters_name_between_launches),
        TEST(a_launch_shows_its_geometry_and_arguments),
        TEST(a_callback_may_call_yoke_and_spoils_no_error),
        TEST(without_a_callback_lines_go_to_stderr),
        TEST(the_model_has_an_edge_for_each_hazard_and_no_other),
        TEST(a_long_model_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
