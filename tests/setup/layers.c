/* The order of the layers. It is built from the config's own sources with "etc" as the system's
 * folder, since a test cannot write to the real one. */
#include "fixture.h"
#undef fail /* cmocka's; a plugin's host has a service of that name */
#include "setup/config.h"

static void expect_size(const char *const *keys, const char *const *values, size_t count,
                        int64_t size, const char *origin) {
    config layers;
    assert_ok(config_read(&layers, keys, values, count));
    const config_setting *setting = config_find(&layers.main, "cache_size");
    assert_int_equal(setting->value.number, size);
    assert_string_equal(setting->origin, origin);
    config_free(&layers);
}

static void expect_file_to_win(const char *path, int size) {
    write_file(path, text_of("[yoke]\ncache_size = %d\n", size));
    expect_size(NULL, NULL, 0, size, here(path));
}

static void each_layer_beats_those_before(void **state) {
    (void)state;
    expect_size(NULL, NULL, 0, 512 << 20, "default");
    expect_file_to_win("etc/yoke/yoke.conf", 1);
    expect_file_to_win("etc/yoke/conf.d/10-site.conf", 2);
    write_file("etc/yoke/conf.d/05-early.conf", "cache_size = 99\n");
    write_file("etc/yoke/conf.d/99-old.conf.bak", "cache_size = 99\n");
    write_file("etc/yoke/conf.d/.hidden.conf", "not a config\n");
    write_file("yoke.conf", "cache_size = 99\n");
    expect_file_to_win("etc/yoke/conf.d/20-node.conf", 3);
    expect_file_to_win("config/yoke/yoke.conf", 4);
    setenv("YOKE_CONFIG", "named.conf", 1);
    expect_file_to_win("named.conf", 5);
    setenv("YOKE_CACHE_SIZE", "6", 1);
    expect_size(NULL, NULL, 0, 6, "YOKE_CACHE_SIZE");

    write_file("call.conf", "cache_size = 7\n");
    const char *keys[] = {"cache_size", "config"}, *values[] = {"8", "call.conf"};
    expect_size(keys + 1, values + 1, 1, 7, here("call.conf"));
    expect_size(keys, values, 2, 8, "option");

    setenv("YOKE_CACHE_SIZE", "", 1);
    setenv("YOKE_CONFIG", "", 1);
    expect_size(NULL, NULL, 0, 4, here("config/yoke/yoke.conf"));
    setenv("HOME", here("home"), 1);
    setenv("XDG_CONFIG_HOME", "config", 1); /* a relative one does not count */
    expect_file_to_win("home/.config/yoke/yoke.conf", 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_layer_beats_those_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
