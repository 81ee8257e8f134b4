/* The profile as Chrome trace JSON and as a page. */
#include "scene.h"
#include <cjson/cJSON.h>
#include <math.h>

static const char *const rank_variables[] = {"RANK",     "OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                             "PMI_RANK", "MV2_COMM_WORLD_RANK",  "SLURM_PROCID"};

static char *read_text(const char *path) {
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return text;
}

static const char *string_in(const cJSON *object, const char *key) {
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value ? value : "";
}

static uint64_t thousands_in(const cJSON *object, const char *key) {
    return (uint64_t)llround(1000 * cJSON_GetNumberValue(cJSON_GetObjectItem(object, key)));
}

/* The last event whose `key` has this value. */
static const cJSON *find_event(const cJSON *trace, const char *key, const char *value) {
    const cJSON *event, *found = NULL;
    cJSON_ArrayForEach(event, cJSON_GetObjectItem(trace, "traceEvents")) {
        if (strcmp(string_in(event, key), value) == 0)
            found = event;
    }
    assert_non_null(found);
    return found;
}

static void the_json_has_the_records_and_their_lanes(void **state) {
    scene s;
    open_scene(&s, "profile=on");
    launch_twice(&s, s.y);
    assert_ok(yoke_profile_save(s.context, "run.JSON"));
    yoke_profile_record record = {.struct_size = sizeof record};
    assert_ok(yoke_profile_get(s.context, 1, &record));
    cJSON *trace = cJSON_Parse(read_text("run.JSON"));
    const cJSON *kernel = find_event(trace, "cat", "kernel");
    const cJSON *lane = find_event(trace, "name", "thread_name");
    assert_string_equal(string_in(kernel, "name"), "twice");
    assert_string_equal(string_in(kernel, "ph"), "X");
    assert_int_equal(thousands_in(kernel, "ts"), record.started);
    assert_int_equal(thousands_in(kernel, "dur"), record.ended - record.started);
    assert_int_equal(thousands_in(cJSON_GetObjectItem(kernel, "args"), "queued"), record.queued);
    assert_int_equal(thousands_in(kernel, "tid"), thousands_in(lane, "tid"));
    assert_string_equal(string_in(cJSON_GetObjectItem(lane, "args"), "name"), "mock:0 queue 0");
    const cJSON *upload = cJSON_GetObjectItem(find_event(trace, "cat", "upload"), "args");
    assert_int_equal(thousands_in(upload, "bytes"), 4000 * 1000);
    cJSON_Delete(trace);
    assert_ok(yoke_context_close(s.context));
}

static void a_name_stays_text_in_the_page(void **state) {
    static const char opening[] = "type=\"application/json\">";
    scene s;
    open_scene(&s, "profile=on");
    assert_ok(
        yoke_queue_mark(s.queue, "</script><!-- \"\\ %s @TRACE@ \xc3\xa9 \xff\xed\xa0\x80\t"));
    assert_ok(yoke_profile_save(s.context, "run.html"));
    char *page = read_text("run.html");
    assert_lacks(page, "http:");
    assert_lacks(page, "https:");
    assert_int_equal(count_of(page, "</script>"), 2);
    assert_has(page, "</html>");
    char *json = strstr(page, opening) + strlen(opening);
    *strchr(json, '<') = '\0';
    cJSON *trace = cJSON_ParseWithOpts(json, NULL, true);
    assert_string_equal(string_in(find_event(trace, "ph", "i"), "name"),
                        "</script><!-- \"\\ %s @TRACE@ \xc3\xa9 ?????");
    cJSON_Delete(trace);
    assert_ok(yoke_context_close(s.context));
}

static void profile_file_is_written_after_a_bracket_and_at_the_close(void **state) {
    scene s;
    open_scene(&s, "profile_file=run.json");
    assert_ok(yoke_compute_begin(s.context, NULL));
    launch_add(&s);
    assert_ok(yoke_compute_end(s.context));
    assert_has(read_text("run.json"), "\"add\"");
    launch_twice(&s, s.y);
    assert_ok(yoke_context_close(s.context));
    assert_has(read_text("run.json"), "\"add\"");
    assert_has(read_text("run.json"), "\"twice\"");
}

static void a_file_that_cannot_be_written_is_an_error_and_loses_nothing(void **state) {
    scene s;
    open_scene(&s, "profile=on, profile_file=later/run.json");
    assert_ok(yoke_compute_begin(s.context, NULL));
    launch_add(&s);
    assert_fails(yoke_compute_end(s.context), YOKE_ERROR_IO, "later/run.json: No such file");
    assert_fails(yoke_profile_save(s.context, "run.txt"), YOKE_ERROR_ARGUMENT, ".json or .html");
    assert_int_equal(mkdir("later", 0700), 0);
    assert_ok(yoke_context_close(s.context));
    assert_has(read_text("later/run.json"), "\"add\"");
}

static void write_a_profile(void) {
    scene s;
    open_scene(&s, "profile=on, profile_file=my.run.json");
    launch_add(&s);
    assert_ok(yoke_context_close(s.context));
}

static void each_rank_writes_a_file_of_its_own(void **state) {
    setenv("RANK", "7", 1);
    write_a_profile();
    assert_int_equal(unlink("my.run.json"), 0);
    unsetenv("RANK");
    setenv("WORLD_SIZE", "8", 1);
    for (size_t i = COUNT_OF(rank_variables); i-- > 0;) {
        char rank[8], path[32];
        (void)snprintf(rank, sizeof rank, "%zu", i);
        (void)snprintf(path, sizeof path, "my.run.rank%zu.json", i);
        setenv(rank_variables[i], rank, 1);
        write_a_profile();
        assert_has(read_text(path), "yoke, rank ");
    }
    assert_int_equal(access("my.run.json", F_OK), -1);
}

static int outside_any_launcher(void **state) {
    for (size_t i = 0; i < COUNT_OF(rank_variables); i++)
        unsetenv(rank_variables[i]);
    return unsetenv("WORLD_SIZE") | unsetenv("LOCAL_RANK");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_json_has_the_records_and_their_lanes),
        TEST(a_name_stays_text_in_the_page),
        TEST(profile_file_is_written_after_a_bracket_and_at_the_close),
        TEST(a_file_that_cannot_be_written_is_an_error_and_loses_nothing),
        TEST(each_rank_writes_a_file_of_its_own),
    };
    return cmocka_run_group_tests(tests, outside_any_launcher, NULL);
}
