/* The profile's records, and its report in the terminal. */
#include "scene.h"
#include <pthread.h>

#define RING 131072

static size_t kept_by(yoke_context *context) {
    size_t kept;
    assert_ok(yoke_profile_count(context, &kept, NULL));
    return kept;
}

static yoke_profile_record record_at(yoke_context *context, size_t index) {
    yoke_profile_record record = {.struct_size = sizeof record};
    assert_ok(yoke_profile_get(context, index, &record));
    return record;
}

/* The count in the row of the totals that has this name. */
static unsigned long total_of(const char *name) {
    char start[64];
    (void)snprintf(start, sizeof start, "\n  %s ", name);
    assert_has(logged(), start);
    return strtoul(strstr(logged(), start) + strlen(start), NULL, 10);
}

static void every_kind_of_work_is_recorded_in_order(void **state) {
    static const struct {
        yoke_record_kind kind;
        const char *name, *lane;
        uint64_t bytes;
    } expected[] = {{YOKE_RECORD_UPLOAD, "Y", "host -> mock:0", 4000},
                    {YOKE_RECORD_KERNEL, "twice", "mock:0 queue 0", 0},
                    {YOKE_RECORD_MARKER, "here", "mock:0 queue 0", 0},
                    {YOKE_RECORD_FILL, "X", "mock:0 queue 0", 4000},
                    {YOKE_RECORD_COPY, "Y", "mock:0 queue 0", 4000},
                    {YOKE_RECORD_DOWNLOAD, "Y", "mock:0 -> host", 4000},
                    {YOKE_RECORD_BRACKET, "all", "brackets", 0}};
    scene s;
    uint64_t before = now_ns();
    open_scene(&s, "profile=on");
    assert_ok(yoke_buffer_set_label(s.x, "X"));
    assert_ok(yoke_buffer_set_label(s.y, "Y"));
    assert_ok(yoke_compute_begin(s.context, "all"));
    launch_twice(&s, s.y);
    assert_ok(yoke_queue_mark(s.queue, "here"));
    assert_ok(yoke_buffer_fill(s.x, &(float){1}, s.queue));
    assert_ok(yoke_buffer_copy(s.y, s.x, s.queue));
    assert_ok(yoke_buffer_sync(s.y));
    assert_ok(yoke_compute_end(s.context));
    assert_int_equal(kept_by(s.context), COUNT_OF(expected));
    yoke_profile_record whole = record_at(s.context, COUNT_OF(expected) - 1);
    assert_true(whole.ended <= now_ns() - before);
    uint64_t reached = whole.started;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        yoke_profile_record found = record_at(s.context, i);
        assert_int_equal(found.kind, expected[i].kind);
        assert_string_equal(found.name, expected[i].name);
        assert_string_equal(found.lane, expected[i].lane);
        assert_int_equal(found.bytes, expected[i].bytes);
        assert_true(found.queued <= found.submitted && found.submitted <= found.started);
        assert_true(found.started <= found.ended && found.ended <= whole.ended);
        assert_true(found.kind == YOKE_RECORD_BRACKET || found.started >= reached);
        reached = found.ended;
    }
    assert_ok(yoke_profile_clear(s.context));
    assert_fails(yoke_profile_get(s.context, 0, &whole), YOKE_ERROR_NOT_FOUND, "0 records");
    assert_ok(yoke_context_close(s.context));
}

/* However busy the machine, it lies between the kernel's own time and the time of the wait. */
static void a_kernel_is_timed_when_it_runs_and_not_when_it_is_queued(void **state) {
    scene s;
    open_scene(&s, "profile=on");
    uint64_t before = now_ns();
    assert_ok(YOKE_LAUNCH(s.nap, YOKE_SIZE(30)));
    assert_ok(YOKE_LAUNCH(s.nap, YOKE_SIZE(100)));
    assert_ok(yoke_context_finish(s.context));
    uint64_t waited = now_ns() - before;
    usleep(30000);
    yoke_profile_record first = record_at(s.context, 0), second = record_at(s.context, 1);
    assert_in_range(second.ended - second.started, s.napped_ns, waited - 30000000);
    assert_in_range(first.ended - first.started, 30000000, waited - s.napped_ns);
    assert_true(second.started >= first.ended);
    assert_ok(yoke_context_close(s.context));
}

static void a_device_without_a_clock_is_timed_by_the_hosts(void **state) {
    yoke_context *context = capture(open_paper("profile=on"));
    yoke_kernel *kernel = kernel_of(from_text(context, "kernel k"), "k");
    uint64_t before = now_ns();
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(20)));
    yoke_profile_record found = record_at(context, 0);
    assert_in_range(found.ended - found.started, 20000000, now_ns() - before);
    assert_ok(yoke_context_close(context));
}

static void the_outermost_bracket_reports_with_repeats_folded(void **state) {
    scene s;
    open_scene(&s, "profile=on");
    assert_ok(yoke_compute_begin(s.context, "loop"));
    for (int i = 0; i < 50; i++) {
        char step[32];
        (void)snprintf(step, sizeof step, "step %d", i);
        launch_add(&s);
        for (int inner = 0; inner < 100; inner++)
            launch_twice(&s, s.y);
        assert_ok(yoke_queue_mark(s.queue, step));
    }
    assert_ok(yoke_compute_begin(s.context, "inner"));
    assert_ok(yoke_compute_end(s.context));
    assert_string_equal(logged(), "");
    assert_ok(yoke_compute_end(s.context));
    assert_has(logged(), "yoke: profile of 'loop', ");
    assert_has(logged(), "\n  / 50 x add ");
    assert_has(logged(), "\n  | 5000 x twice ");
    assert_has(logged(), "\n  \\ 50 x marker step 0 |");
    assert_int_equal(total_of("add"), 50);
    assert_int_equal(total_of("upload"), 2);
    assert_has(logged(), " 7.81 KiB ");
    assert_int_equal(count_of(logged(), "\n"), 12);

    capture(s.context);
    assert_ok(yoke_context_close(s.context));
    assert_string_equal(logged(), "");
}

static void closing_reports_what_no_bracket_did(void **state) {
    scene s;
    open_scene(&s, "profile=on");
    launch_twice(&s, s.y);
    assert_ok(yoke_compute_begin(s.context, NULL));
    launch_add(&s);
    assert_ok(yoke_compute_end(s.context));
    assert_lacks(logged(), "twice");
    capture(s.context);
    launch_twice(&s, s.y);
    assert_ok(yoke_compute_begin(s.context, "never ended"));
    assert_ok(YOKE_LAUNCH(s.nap, YOKE_SIZE(1)));
    assert_ok(yoke_context_close(s.context));
    assert_int_equal(total_of("twice"), 2);
    assert_int_equal(total_of("nap"), 1);
    assert_lacks(logged(), "add");
}

static size_t widest_line(const char *lines) {
    size_t widest = 0, width = 0;
    for (; *lines; lines++) {
        width = *lines == '\n' ? 0 : width + ((*lines & 0xc0) != 0x80);
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void the_report_fits_the_width_and_its_rows_are_few(void **state) {
    static const char *const widths[] = {"52", "80", "133"};
    char label[400] = "";
    for (size_t i = 0; i + 2 < sizeof label; i += 2)
        memcpy(label + i, "\xc3\xa9", 3);
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        scene s;
        setenv("COLUMNS", widths[i], 1);
        open_scene(&s, "profile=on, minimize_copies=off");
        assert_ok(yoke_buffer_set_label(s.y, label));
        assert_ok(yoke_compute_begin(s.context, label));
        for (int step = 0; step < 100; step++) {
            char unique[16];
            (void)snprintf(unique, sizeof unique, "x%d", step);
            assert_ok(yoke_buffer_set_label(s.x, unique));
            launch_add(&s);
        }
        assert_ok(yoke_compute_end(s.context));
        assert_ok(yoke_context_close(s.context));
        assert_int_equal(widest_line(logged()), strtoul(widths[i], NULL, 10));
        assert_in_range(count_of(logged(), "\n"), 10, 55);
        assert_has(logged(), " more ");
    }
    unsetenv("COLUMNS");
}

static void data_that_goes_back_and_forth_is_named(void **state) {
    scene s;
    open_scene(&s, "profile=on");
    assert_ok(yoke_compute_begin(s.context, "reads"));
    for (int i = 0; i < 3; i++) {
        launch_add(&s);
        assert_ok(yoke_buffer_sync(s.y));
    }
    assert_ok(yoke_compute_end(s.context));
    assert_lacks(logged(), "back and forth");

    assert_ok(yoke_buffer_set_label(s.y, "field"));
    assert_ok(yoke_compute_begin(s.context, "maps"));
    for (int i = 0; i < 4; i++) {
        void *data;
        assert_ok(yoke_buffer_map(s.y, 0, 256, YOKE_READ_WRITE, &data));
        assert_ok(yoke_buffer_unmap(s.y, data));
        launch_add(&s);
    }
    assert_ok(yoke_compute_end(s.context));
    assert_has(logged(), "'field' went back and forth 4 times (4.00 KiB each way)");

    static float array[256];
    for (int i = 0; i < 3; i++)
        assert_ok(YOKE_LAUNCH(s.twice, YOKE_SIZE(1), YOKE_ARRAY(array, 256, YOKE_F32)));
    assert_ok(yoke_context_close(s.context));
    assert_has(logged(), "'y' went back and forth 2 times (2.00 KiB each way)");
}

static void old_records_are_dropped_and_the_totals_miss_none(void **state) {
    enum { STEPS = 70000 };
    scene s;
    open_scene(&s, "profile=on");
    int64_t fences;
    for (int i = 0; i < STEPS; i++) {
        char step[32];
        (void)snprintf(step, sizeof step, "%d", i);
        assert_ok(yoke_queue_mark(s.queue, step));
        launch_twice(&s, s.y);
        assert_ok(yoke_device_attribute(yoke_queue_device(s.queue), "fences", &fences));
        assert_in_range(fences, 0, 2050);
    }
    size_t kept;
    uint64_t dropped;
    assert_ok(yoke_profile_count(s.context, &kept, &dropped));
    assert_int_equal(kept, RING);
    assert_int_equal(dropped, 2 * STEPS + 1 - RING);
    assert_string_equal(record_at(s.context, RING - 2).name, "(other)");
    assert_string_equal(record_at(s.context, RING - 1).name, "twice");
    assert_true(record_at(s.context, 0).ended <= record_at(s.context, 1).started);
    assert_ok(yoke_context_close(s.context));
    assert_int_equal(total_of("twice"), STEPS);
    assert_int_equal(total_of("upload"), 1);
    assert_has(logged(), "the totals have all");
}

static void failures_and_closed_queues_leave_it_sound(void **state) {
    scene s;
    open_scene(&s, "profile=on, mock.fail=launch:2");
    yoke_queue *queue;
    assert_ok(yoke_queue_create(s.context, device_of(s.context, "1"), 0, &queue));
    assert_ok(YOKE_LAUNCH_ON(queue, s.nap, YOKE_SIZE(1)));
    assert_ok(yoke_queue_close(queue));
    assert_fails(YOKE_LAUNCH(s.nap, YOKE_SIZE(1)), YOKE_ERROR_DEVICE, "launch");
    assert_int_equal(kept_by(s.context), 1);
    yoke_profile_record found = record_at(s.context, 0);
    assert_string_equal(found.lane, "mock:1 queue 1");
    assert_true(found.ended - found.started >= s.napped_ns);
    assert_ok(yoke_compute_begin(s.context, "cleared"));
    assert_ok(YOKE_LAUNCH(s.nap, YOKE_SIZE(1)));
    assert_ok(yoke_profile_clear(s.context));
    assert_ok(yoke_compute_end(s.context));
    assert_string_equal(record_at(s.context, 0).name, "cleared");
    assert_ok(yoke_context_close(s.context));

    open_scene(&s, "profile=on, mock.fail=lost:2");
    launch_twice(&s, s.y);
    (void)YOKE_LAUNCH(s.twice, YOKE_SIZE(1), s.y);
    assert_fails(yoke_context_finish(s.context), YOKE_ERROR_DEVICE_LOST, NULL);
    assert_ok(yoke_context_close(s.context));
    assert_in_range(total_of("twice"), 1, 2);
}

static void count_launches(const char *line, void *total) {
    if (strncmp(line, "  twice ", 8) == 0)
        __atomic_fetch_add((unsigned long *)total, strtoul(line + 8, NULL, 10), __ATOMIC_RELAXED);
}

static void *run_brackets(void *data) {
    const scene *s = data;
    yoke_queue *queue;
    yoke_buffer *buffer;
    bool failed = yoke_queue_create(s->context, NULL, 0, &queue) ||
                  yoke_buffer_new(s->context, 1, YOKE_F32, &buffer);
    for (int i = 0; i < 20 && !failed; i++) {
        failed |= yoke_compute_begin(s->context, NULL);
        for (int j = 0; j < 50; j++)
            failed |= YOKE_LAUNCH_ON(queue, s->twice, YOKE_SIZE(1), buffer);
        failed |= yoke_compute_end(s->context);
    }
    return failed ? data : NULL;
}

static void the_brackets_of_several_threads_report_each_launch_once(void **state) {
    scene s;
    open_scene(&s, "profile=on, show_compute_model=on, profile_file=threads.json");
    unsigned long total = 0;
    assert_ok(yoke_context_set_log(s.context, count_launches, &total));
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_brackets, &s), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failed;
        assert_int_equal(pthread_join(threads[i], &failed), 0);
        assert_null(failed);
    }
    assert_ok(yoke_context_close(s.context));
    assert_int_equal(total, 4 * 20 * 50);
}

int main(void) {
    unsetenv("COLUMNS");
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_work_is_recorded_in_order),
        TEST(a_kernel_is_timed_when_it_runs_and_not_when_it_is_queued),
        TEST(a_device_without_a_clock_is_timed_by_the_hosts),
        TEST(the_outermost_bracket_reports_with_repeats_folded),
        TEST(closing_reports_what_no_bracket_did),
        TEST(the_report_fits_the_width_and_its_rows_are_few),
        TEST(data_that_goes_back_and_forth_is_named),
        TEST(old_records_are_dropped_and_the_totals_miss_none),
        TEST(failures_and_closed_queues_leave_it_sound),
        TEST(the_brackets_of_several_threads_report_each_launch_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
