/* The files in conf/ agree with the keys that the core and the built plugins declare. */
#include "fixture.h"

static const char *in_source(const char *name) {
    return text_of("%s/%s", getenv("TOP_SRCDIR"), name);
}

static void the_installed_file_lists_every_key_with_its_default(void **state) {
    (void)state;
    size_t size = 0;
    char *text = read_file(in_source("conf/yoke.conf"), &size);
    for (char *at = text; (at = strstr(at, "\n#")); at++)
        if (at[2] >= 'a' && at[2] <= 'z')
            at[1] = ' ';
    write_file("uncommented.conf", text);
    yoke_context *shipped = open_without_device("config", in_source("conf/yoke.conf"));
    yoke_context *uncommented = open_without_device("config", "uncommented.conf");
    yoke_setting initial = {.struct_size = sizeof initial}, listed = initial;
    size_t count = 0;
    for (; yoke_context_setting(shipped, count, &initial) == YOKE_OK; count++) {
        assert_ok(yoke_context_setting(uncommented, count, &listed));
        assert_null(strstr(initial.origin, in_source("conf")));
        if (strcmp(listed.origin, here("uncommented.conf")) != 0)
            fail_msg("conf/yoke.conf lacks [%s] %s", listed.section, listed.key);
        if (strcmp(initial.origin, "default") == 0)
            assert_string_equal(listed.value, initial.value);
    }
    assert_true(count >= 16);
    assert_ok(yoke_context_close(shipped));
    assert_ok(yoke_context_close(uncommented));
}

static void the_manuals_name_every_main_key(void **state) {
    (void)state;
    const char *manuals[] = {"conf/yoke.conf.5", "docs/configuration.md"};
    yoke_context *context = open_without_device(NULL, NULL);
    yoke_setting setting = {.struct_size = sizeof setting};
    for (size_t m = 0; m < 2; m++) {
        const char *text = read_file(in_source(manuals[m]), &(size_t){0});
        for (size_t i = 0; yoke_context_setting(context, i, &setting) == YOKE_OK; i++)
            if (strcmp(setting.section, "yoke") == 0)
                assert_contains(text, setting.key);
    }
    assert_ok(yoke_context_close(context));
}

static void the_profiles_load(void **state) {
    (void)state;
    const char *cases[][3] = {{"gpu", "device", "gpu"},
                              {"cpu", "device", "cpu"},
                              {"debug", "synchronous", "on"},
                              {"mock", "backend", "mock"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        yoke_context *context =
            open_without_device("config", in_source(text_of("conf/%s.conf", cases[i][0])));
        assert_string_equal(setting_of(context, cases[i][1]).value, cases[i][2]);
        assert_ok(yoke_context_close(context));
    }
}

int main(void) {
    setenv("HOME", "/home/someone", 1);
    unsetenv("XDG_CACHE_HOME");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_file_lists_every_key_with_its_default),
        cmocka_unit_test(the_manuals_name_every_main_key),
        cmocka_unit_test(the_profiles_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
