/* What is compiled again, and what is not. */
#include "fixture.h"
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Whether a new context has to compile the file. */
static bool compiles_with(const char *settings, const char *path, const char *options) {
    yoke_context *context = capture(open_paper(settings));
    assert_ok(yoke_context_set_mode(context, YOKE_MODE_INFO));
    kernel_of(from_file(context, path, options), "k");
    yoke_stats stats = stats_of(context);
    assert_int_equal(stats.compiles + stats.cache_hits, 1);
    assert_ok(yoke_context_close(context));
    return stats.compiles;
}

static bool compiles(const char *path) {
    return compiles_with("", path, NULL);
}

static bool compiles_once(const char *path, const char *options) {
    return compiles_with("", path, options) && !compiles_with("", path, options);
}

/* Counts the cache's files, and gives the path of the first. */
static size_t entries(char first[PATH_MAX]) {
    glob_t found;
    if (glob("cache/*.yoke*", 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    if (first)
        (void)snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static void one_context_compiles_a_source_once(void **state) {
    yoke_context *context = open_paper("cache_dir=off");
    yoke_program *first = from_text(context, "kernel k"), *second = from_text(context, "kernel k");
    assert_has(code_of(first), "cached: no");
    assert_ptr_equal(code_of(first), code_of(second));
    assert_ok(yoke_program_close(first));
    assert_ok(YOKE_LAUNCH(kernel_of(second, "k"), YOKE_SIZE(1)));
    assert_ok(yoke_program_close(second));
    assert_ok(yoke_program_build(from_text(context, "kernel k"), device_of(context, "2")));
    assert_int_equal(stats_of(context).compiles, 1);
    assert_int_equal(stats_of(context).cache_hits, 3);
    assert_ok(yoke_context_close(context));
    assert_int_equal(access("cache", F_OK), -1);
}

static void the_memory_forgets_the_oldest(void **state) {
    yoke_context *context = open_paper("cache_dir=off");
    char text[32];
    for (int i = 0; i <= 1024; i++) {
        (void)snprintf(text, sizeof text, "%d", i);
        assert_ok(yoke_program_close(from_text(context, text)));
    }
    from_text(context, "1");
    assert_int_equal(stats_of(context).cache_hits, 1);
    from_text(context, "0");
    assert_int_equal(stats_of(context).compiles, 1026);
    assert_ok(yoke_context_close(context));
}

static void a_hit_brings_the_log_and_the_code(void **state) {
    write_text("a.cl", "kernel k\nsay a warning");
    assert_true(compiles("a.cl"));
    yoke_context *context = open_paper("");
    yoke_program *program = from_file(context, "a.cl", NULL);
    const char *log;
    assert_ok(yoke_program_log(program, NULL, &log));
    assert_string_equal(log, "a warning\n");
    assert_has(code_of(program), "cached: yes");
    assert_int_equal(stats_of(context).compiles, 0);
    assert_ok(yoke_context_close(context));
}

static void the_key_covers_the_source_the_options_and_the_compiler(void **state) {
    write_text("a.cl", "kernel k");
    assert_true(compiles_once("a.cl", NULL));
    assert_true(compiles_once("a.cl", "-DA -DB"));
    assert_true(compiles_once("a.cl", "-DA-DB"));
    assert_true(compiles_with("paper.compiler=2", "a.cl", NULL));
    write_text("a.cl", "kernel k\n");
    assert_true(compiles_once("a.cl", NULL));
}

static void the_key_covers_names_constants_and_linking(void **state) {
    const char *const word[] = {"N=1", NULL};
    yoke_source plain = SOURCE(.data = ""), named = SOURCE(.data = "", .kernel_name = "k");
    const yoke_program_params cases[] = {{sizeof *cases, &plain, .source_count = 1},
                                         {sizeof *cases, &named, .source_count = 1},
                                         {sizeof *cases, &plain, 1, .name_expressions = word},
                                         {sizeof *cases, &plain, 1, .constants = word},
                                         {sizeof *cases, &plain, 1, .flags = YOKE_PROGRAM_LINK}};
    yoke_context *context = open_paper("");
    yoke_program *program;
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
        assert_ok(yoke_program_create(context, &cases[i % COUNT_OF(cases)], &program));
    assert_int_equal(stats_of(context).compiles, COUNT_OF(cases));
    assert_ok(yoke_context_close(context));
}

static void every_way_to_write_an_include_is_seen(void **state) {
    static const char *const lines[] = {"#include \"h.h\"",
                                        " \t# include <h.h>\r",
                                        "#include\"h.h\"",
                                        "/* a\n b */ # /* c */ include /* d */ \"h.h\"",
                                        "#inc\\\nlude \\\r\n\"h.h\"",
                                        "int a;\r#include_next <h.h>",
                                        "%:include \"h.h\"",
                                        "#if __has_include ( \"h.h\" )"};
    assert_int_equal(mkdir("src", 0700), 0);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char text[128];
        (void)snprintf(text, sizeof text, "kernel k\n%s\n", lines[i]);
        write_text("src/a.cl", text);
        write_text("src/h.h", "1");
        assert_true(compiles_once("src/a.cl", NULL));
        write_text("src/h.h", "2");
        assert_true(compiles_once("src/a.cl", NULL));
    }
}

static void includes_are_followed_through_every_folder(void **state) {
    assert_int_equal(mkdir("src", 0700) | mkdir("lib", 0700) | mkdir("lib/deep", 0700), 0);
    write_text("src/a.cl", "kernel k\n// #include SOMETHING\n#include <deep/one.h>");
    write_text("lib/deep/one.h", "\xef\xbb\xbf#include \"two.h\"");
    write_text("lib/deep/two.h", "#include \"../deep/one.h\"");
    assert_true(compiles_once("src/a.cl", "-Ilib"));
    write_text("lib/deep/two.h", "#include \"../deep/one.h\"\n");
    assert_true(compiles_once("src/a.cl", "-Ilib"));
    write_text("lib/unrelated.h", "");
    assert_false(compiles_with("", "src/a.cl", "-Ilib"));
    assert_int_equal(mkdir("src/deep", 0700), 0);
    write_text("src/deep/one.h", "");
    assert_true(compiles_once("src/a.cl", "-Ilib"));
}

static void a_changed_file_is_seen_while_the_old_build_is_loaded(void **state) {
    static const char *const texts[] = {"#include \"h.h\"", "depend h.h"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        yoke_context *context = open_paper("cache_dir=off");
        write_text("h.h", "1");
        from_text(context, texts[i]);
        from_text(context, texts[i]);
        assert_int_equal(stats_of(context).compiles, 1);
        write_text("h.h", "2");
        from_text(context, texts[i]);
        assert_int_equal(stats_of(context).compiles, 2);
        assert_ok(yoke_context_close(context));
    }
}

static void the_files_that_the_compiler_reports_are_checked(void **state) {
    write_text("a.cl", "kernel k\ndepend small\ndepend large\ndepend absent");
    write_text("small", "1");
    write_text("large", "");
    assert_int_equal(truncate("large", 1 << 20), 0);
    assert_true(compiles_once("a.cl", NULL));
    write_text("small", "2");
    assert_true(compiles_once("a.cl", NULL));
    assert_int_equal(truncate("large", 2 << 20), 0);
    assert_true(compiles_once("a.cl", NULL));
    write_text("absent", "");
    assert_true(compiles_once("a.cl", NULL));
}

static void unknown_inputs_are_never_cached(void **state) {
    write_text("a.cl", "kernel k\n#include NAME");
    assert_true(compiles("a.cl"));
    assert_has(logged(), "not kept on disk: a macro names a file");
    yoke_context *context = open_paper("");
    assert_string_not_equal(strstr(code_of(from_file(context, "a.cl", NULL)), "fingerprint"),
                            strstr(code_of(from_file(context, "a.cl", NULL)), "fingerprint"));
    assert_ok(yoke_context_close(context));
    write_text("a.cl", "kernel k");
    assert_true(compiles_with("", "a.cl", "-include h.h"));
    write_text("a.cl", "kernel k\n#include \"pipe\"");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_true(compiles("a.cl"));
    assert_int_equal(entries(NULL), 0);
}

static void *edit_during_the_compile(void *unused) {
    await_file("awaiting");
    write_text("h.h", "2");
    write_text("go", "");
    return NULL;
}

static void a_file_edited_during_the_compile_is_not_cached(void **state) {
    write_text("a.cl", "kernel k\n#include \"h.h\"\nawait go");
    write_text("h.h", "1");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, edit_during_the_compile, NULL), 0);
    assert_true(compiles("a.cl"));
    assert_int_equal(pthread_join(thread, NULL), 0);
    write_text("h.h", "1");
    assert_true(compiles_once("a.cl", NULL));
}

static void a_damaged_or_unloadable_entry_is_a_miss_and_is_mended(void **state) {
    char path[PATH_MAX];
    write_text("a.cl", "kernel k");
    assert_true(compiles("a.cl"));
    assert_int_equal(entries(path), 1);
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    for (off_t at = 0; at < facts.st_size; at += 7) {
        unsigned char byte = 0;
        int file = open(path, O_RDWR);
        assert_int_equal(pread(file, &byte, 1, at), 1);
        byte ^= 1;
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
        close(file);
        assert_true(compiles("a.cl"));
        assert_int_equal(truncate(path, at), 0);
        assert_true(compiles("a.cl"));
    }
    write_text("refuse", "");
    assert_true(compiles_once("a.cl", NULL));
    assert_int_equal(entries(NULL), 1);
}

static void the_folder_is_private(void **state) {
    char path[PATH_MAX];
    struct stat facts;
    mode_t mask = umask(0);
    write_text("a.cl", "kernel k");
    assert_true(compiles_once("a.cl", NULL));
    umask(mask);
    assert_int_equal(stat("cache", &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0700);
    assert_int_equal(entries(path), 1);
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
    assert_int_equal(chmod("cache", 0770), 0);
    assert_true(compiles("a.cl"));
    assert_has(logged(), "others may write it");
}

static void another_users_folder_is_not_used(void **state) {
    write_text("a.cl", "kernel k");
    assert_true(compiles_once("a.cl", NULL));
    if (chown("cache", geteuid() + 1, (gid_t)-1) != 0) {
        print_message("only root can give a folder away\n");
        skip();
    }
    assert_true(compiles("a.cl"));
}

static void a_cache_that_cannot_be_written_does_no_harm(void **state) {
    write_text("a.cl", "kernel k");
    assert_true(compiles_with("cache_dir=a.cl/cache", "a.cl", NULL));
    assert_has(logged(), "cannot be made");
    struct rlimit before, tiny;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    yoke_context *context = open_paper("");
    yoke_program *program;
    tiny = (struct rlimit){16, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tiny), 0);
    yoke_status status = yoke_program_load(context, "a.cl", NULL, &program);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_ok(status);
    assert_ok(yoke_context_close(context));
    assert_int_equal(entries(NULL), 0);
}

static void age(const char *pattern, time_t seconds) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat facts;
        assert_int_equal(stat(found.gl_pathv[i], &facts), 0);
        facts.st_mtim.tv_sec -= seconds;
        const struct timespec times[] = {facts.st_mtim, facts.st_mtim};
        assert_int_equal(utimensat(AT_FDCWD, found.gl_pathv[i], times, 0), 0);
    }
    globfree(&found);
}

static void a_full_cache_stays_within_its_size_and_makes_room_for_many(void **state) {
    char path[PATH_MAX], limit[64], option[32];
    struct stat facts;
    write_text("a.cl", "kernel k");
    assert_true(compiles_with("", "a.cl", "-DN=100"));
    assert_int_equal(entries(path), 1);
    assert_int_equal(stat(path, &facts), 0);
    (void)snprintf(limit, sizeof limit, "cache_size=%ld", 32 * (long)facts.st_size);
    size_t trims = 0, before = 1;
    for (int i = 101; i < 164; i++) {
        (void)snprintf(option, sizeof option, "-DN=%d", i);
        assert_true(compiles_with(limit, "a.cl", option));
        trims += entries(NULL) <= before;
        before = entries(NULL);
        assert_in_range(before, 2, 32);
    }
    assert_int_equal(trims, 8);
}

static void the_entry_used_longest_ago_goes_first(void **state) {
    char path[PATH_MAX], limit[64];
    struct stat facts;
    write_text("a.cl", "kernel k");
    assert_true(compiles_with("", "a.cl", "-DA"));
    assert_int_equal(entries(path), 1);
    assert_int_equal(stat(path, &facts), 0);
    (void)snprintf(limit, sizeof limit, "cache_size=%ld", 2 * (long)facts.st_size);
    write_text("cache/notes.txt", "the user's own");
    write_text("cache/0123456789abcdef0123456789abcdef.yoke.1.2", "abandoned");
    age("cache/*", 7200);
    assert_true(compiles_with(limit, "a.cl", "-DB"));
    age("cache/*", 10);
    assert_false(compiles_with(limit, "a.cl", "-DA"));
    assert_true(compiles_with(limit, "a.cl", "-DC"));
    assert_int_equal(entries(NULL), 2);
    assert_false(compiles_with(limit, "a.cl", "-DA"));
    assert_true(compiles_with("cache_size=16", "a.cl", "-DB"));
    assert_int_equal(entries(NULL), 2);
    assert_int_equal(access("cache/notes.txt", F_OK), 0);
}

static void processes_may_fill_one_entry_at_once(void **state) {
    enum { PROCESSES = 6 };
    write_text("a.cl", "kernel k\nawait go");
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            yoke_program *program;
            _exit((int)yoke_program_load(open_paper(""), "a.cl", NULL, &program));
        }
    }
    await_file("awaiting");
    write_text("go", "");
    for (int i = 0, status = 0; i < PROCESSES; i++)
        assert_true(wait(&status) > 0 && status == 0);
    assert_int_equal(entries(NULL), 1);
    assert_false(compiles("a.cl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_context_compiles_a_source_once),
        TEST(the_memory_forgets_the_oldest),
        TEST(a_hit_brings_the_log_and_the_code),
        TEST(the_key_covers_the_source_the_options_and_the_compiler),
        TEST(the_key_covers_names_constants_and_linking),
        TEST(every_way_to_write_an_include_is_seen),
        TEST(includes_are_followed_through_every_folder),
        TEST(a_changed_file_is_seen_while_the_old_build_is_loaded),
        TEST(the_files_that_the_compiler_reports_are_checked),
        TEST(unknown_inputs_are_never_cached),
        TEST(a_file_edited_during_the_compile_is_not_cached),
        TEST(a_damaged_or_unloadable_entry_is_a_miss_and_is_mended),
        TEST(the_folder_is_private),
        TEST(another_users_folder_is_not_used),
        TEST(a_cache_that_cannot_be_written_does_no_harm),
        TEST(the_entry_used_longest_ago_goes_first),
        TEST(a_full_cache_stays_within_its_size_and_makes_room_for_many),
        TEST(processes_may_fill_one_entry_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
