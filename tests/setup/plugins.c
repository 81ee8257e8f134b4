/* Finding and loading plugins, and the services that they get. */
#include "fixture.h"
#include <pthread.h>
#include <sys/wait.h>
#undef fail /* cmocka's; the host has a service of that name */
#include <yoke/plugin.h>

/* Stops at the first match, so that the real plugins, which come last, are not started. */
static yoke_backend_info backend_at(yoke_context *context, const char *path) {
    yoke_backend_info info = {.struct_size = sizeof info};
    for (size_t i = 0;; i++) {
        assert_ok(yoke_context_backend(context, i, &info));
        if (strcmp(info.path, here(path)) == 0)
            return info;
    }
}

static void expect_skipped(const char *folders, const char *path, const char *reason) {
    yoke_context *context = open_context(text_of("plugin_path=%s:good", folders));
    yoke_backend_info info = backend_at(context, path);
    assert_contains(info.problem, reason);
    assert_int_equal(info.device_count, 0);
    assert_string_equal(device_of(context, NULL), "alpha:0");
    assert_ok(yoke_context_close(context));
}

/* Spoils the last letter of `symbol`, wherever the file names it. */
static void install_misspelt(const char *path, const char *symbol) {
    size_t size = 0, length = strlen(symbol);
    char *bytes = fake_plugin(&size);
    for (char *at; (at = memmem(bytes, size, symbol, length + 1));)
        at[length - 1] = 'X';
    write_bytes(path, bytes, size);
}

static void bad_files_are_skipped_with_their_reason(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"bad/wrongabi.so", "built for plugin ABI 99, and this yoke has ABI 1"},
        {"bad/noflush.so", "lacks the required operation 'flush'"},
        {"bad/null.so", "returned NULL"},
        {"bad/tiny.so", "struct_size is 16"},
        {"bad/baddefault.so", "the default of its key 'level': expected a whole number"},
        {"bad/Upper.so", "lower-case letters and digits"},
        {"bad/yoke.so", "neither 'auto' nor 'yoke'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        install_fake(cases[i][0]);
        expect_skipped("bad", cases[i][0], cases[i][1]);
    }
    install_misspelt("bad/needy.so", "libc.so.6");
    expect_skipped("bad", "bad/needy.so", "libc.so.X: cannot open shared object file");
    install_misspelt("bad/unbound.so", "abort");
    expect_skipped("bad", "bad/unbound.so", "undefined symbol: aborX");
    install_misspelt("bad/library.so", "yoke_plugin_entry");
    expect_skipped("bad", "bad/library.so", "does not export yoke_plugin_entry");
    write_file("bad/text.so", text_of("%0100d", 0));
    expect_skipped("bad", "bad/text.so", "invalid ELF header");
    write_bytes("bad/half.so", fake_plugin(&(size_t){0}), 2000);
    expect_skipped("bad", "bad/half.so", "cut short");
    assert_int_equal(mkfifo("bad/pipe.so", 0644), 0);
    expect_skipped("bad", "bad/pipe.so", "not a regular file");
    assert_int_equal(symlink("nowhere", "bad/link.so"), 0);
    expect_skipped("bad", "bad/link.so", "No such file");
    expect_skipped("absent", "absent", "the plugin folder cannot be read: No such file");
    assert_refused("plugin_path=bad, backend=wrongabi", YOKE_ERROR_NO_DEVICE, "plugin ABI 99");
}

static void what_any_user_can_write_is_skipped(void **state) {
    (void)state;
    install_fake("open/gamma.so");
    assert_string_equal(chosen_by("plugin_path=open, backend=gamma"), "gamma:0");
    assert_int_equal(chmod("open/gamma.so", 0646), 0);
    expect_skipped("open", "open/gamma.so", "any user can write to it; run chmod o-w");
    assert_int_equal(chmod("open/gamma.so", 0644), 0);
    assert_int_equal(chmod("open", 01777), 0);
    expect_skipped("open", "open/gamma.so", "any user can write to its folder");
    assert_int_equal(mkdir("linked", 0755), 0);
    assert_int_equal(symlink("../open/gamma.so", "linked/gamma.so"), 0);
    expect_skipped("linked", "linked/gamma.so", "any user can write to its folder");
}

static void the_first_of_a_name_wins_and_only_so_files_count(void **state) {
    (void)state;
    install_fake("first/alpha.so");
    install_fake("first/README");
    install_fake("first/beta.so.bak");
    expect_skipped("first", "good/alpha.so", text_of("taken by %s", here("first/alpha.so")));
    yoke_context *context = open_context("plugin_path=first:first:good");
    yoke_backend_info info = {.struct_size = sizeof info};
    assert_ok(yoke_context_backend(context, 0, &info));
    assert_string_equal(info.name, "alpha");
    assert_null(info.problem);
    assert_string_equal(info.advice, "first advice; second advice");
    assert_int_equal(info.priority, 300);
    assert_ok(yoke_context_backend(context, 1, &info));
    assert_string_equal(info.path, here("good/alpha.so"));
    assert_fails(yoke_context_backend(context, 1000, &info), YOKE_ERROR_NOT_FOUND, "1000");
    assert_ok(yoke_context_close(context));
}

static yoke_device_info second_device(yoke_context *context, yoke_device **device) {
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_context_device(context, "1", device));
    assert_ok(yoke_device_describe(*device, &info));
    assert_string_equal(info.name, "Fake Model 9");
    assert_string_equal(info.vendor, "");
    assert_string_equal(info.languages[1], "fake");
    assert_int_equal(info.kind, YOKE_DEVICE_CPU);
    return info;
}

static void plugins_of_other_releases_load(void **state) {
    (void)state;
    yoke_device *device = NULL;
    const void *table = NULL;
    void *native = NULL;
    install_fake("releases/older.so");
    install_fake("releases/newer.so");
    yoke_context *context =
        open_context("plugin_path=releases, backend=older, older.devices=g1,c9, older.even=odd");
    assert_string_equal(setting_of(context, "older.heap_size").value, "1M");
    yoke_device_info info = second_device(context, &device);
    assert_int_equal(info.local_bytes, 0);
    assert_int_equal(info.max_group[2], 256);
    assert_int_not_equal(yoke_device_extension(device, "host", &table, &native), YOKE_OK);
    assert_ok(yoke_context_close(context));

    context = open_context("plugin_path=releases, backend=newer, newer.devices=g1,c9");
    assert_string_equal(setting_of(context, "newer.style").value, "plain");
    info = second_device(context, &device);
    assert_int_equal(info.max_allocation_bytes, 1 << 20);
    assert_int_equal(info.max_group[2], 64);
    assert_ok(yoke_device_extension(device, "host", &table, &native));
    assert_ok(yoke_context_close(context));
}

static const yoke_host *host_of(yoke_context *context) {
    const struct {
        size_t struct_size;
        const yoke_host *host;
    } *table = NULL;
    yoke_device *device = NULL;
    void *native = NULL;
    assert_ok(yoke_context_device(context, NULL, &device));
    assert_ok(yoke_device_extension(device, "host", (const void **)&table, &native));
    return table->host;
}

static void a_plugin_reads_its_own_keys_and_the_mode(void **state) {
    (void)state;
    yoke_context *context = open_context("alpha.style=fancy, alpha.level=-2, beta.level=9");
    const yoke_host *host = host_of(context);
    assert_string_equal(host->setting(host, "fast"), "on");
    assert_string_equal(host->setting(host, "backend"), "");
    assert_int_equal(host->setting_number(host, "fast"), 1);
    assert_int_equal(host->setting_number(host, "level"), -2);
    assert_int_equal(host->setting_number(host, "heap_size"), 1 << 20);
    assert_int_equal(host->setting_number(host, "style"), 1);
    assert_ok(yoke_context_set_mode(context, YOKE_MODE_SYNCHRONOUS));
    assert_int_equal(host->mode(host), YOKE_MODE_SYNCHRONOUS | YOKE_MODE_GPU);
    assert_fails(host->fail(YOKE_ERROR_DEVICE, -5, "broken"), YOKE_ERROR_DEVICE, "broken");
    assert_string_equal(host->last_error(), "broken");
    assert_ok(yoke_context_close(context));
}

static void a_delegate_is_another_backends_cpu_and_closes_last(void **state) {
    (void)state;
    const yoke_plugin_ops *ops = NULL;
    yoke_plugin_device *device = NULL;
    const yoke_device_info *info = NULL;
    yoke_context *context = open_context("backend=hidden, hidden.devices=c1, beta.devices=g1,c2");
    const yoke_host *host = host_of(context);
    take_events();
    for (int i = 0; i < 2; i++)
        assert_ok(host->delegate(host, "fake", &ops, &device, &info));
    assert_string_equal(take_events(), "+beta (beta ");
    assert_string_equal(info->name, "Fake Model 2");
    assert_non_null(ops->extension(device, "host"));
    assert_fails(host->delegate(host, "alpha", &ops, &device, &info), YOKE_ERROR_NO_DEVICE,
                 "no other backend has a CPU device that takes alpha");
    take_events();
    assert_ok(yoke_context_close(context));
    assert_string_equal(take_events(), ")hidden -hidden -alpha )beta -beta ");
}

/* The status of opening a context in a forked child. */
static int open_in_child(const char *options) {
    pid_t child = fork();
    if (!child) {
        alarm(60);
        yoke_context *context = NULL;
        yoke_status status = yoke_context_open(options, &context);
        bool explained = status != YOKE_ERROR_FORKED || strstr(yoke_last_error(), "spawn or exec");
        _exit(explained ? (int)status : 100);
    }
    int result = 0;
    assert_int_equal(waitpid(child, &result, 0), child);
    assert_true(WIFEXITED(result));
    return WEXITSTATUS(result);
}

static void a_driver_started_before_a_fork_is_refused_in_the_child(void **state) {
    (void)state;
    install_fake("forks/delta.so");
    setenv("YOKE_PLUGIN_PATH", "forks:good", 1);
    assert_refused("backend=delta, delta.devices=", YOKE_ERROR_NO_DEVICE, "install the delta");
    assert_int_equal(open_in_child("backend=delta"), YOKE_OK);
    assert_string_equal(chosen_by("backend=delta"), "delta:0");
    assert_int_equal(open_in_child("backend=delta"), YOKE_ERROR_FORKED);
    assert_int_equal(open_in_child("backend=delta,hidden"), YOKE_ERROR_FORKED);
    assert_string_equal(chosen_by("backend=hidden"), "hidden:0");
    assert_int_equal(open_in_child("backend=hidden"), YOKE_OK);
    setenv("YOKE_PLUGIN_PATH", "good", 1);
}

static void *find_beta(void *context) {
    yoke_device *device = NULL;
    yoke_context *own = NULL;
    bool good = yoke_context_open(NULL, &own) == YOKE_OK && yoke_context_close(own) == YOKE_OK;
    return good && yoke_context_device(context, "beta:0", &device) == YOKE_OK ? device : NULL;
}

static void threads_that_race_start_a_driver_once(void **state) {
    (void)state;
    yoke_context *context = open_context(NULL);
    pthread_t threads[8];
    void *devices[8];
    take_events();
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, find_beta, context), 0);
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(pthread_join(threads[i], &devices[i]), 0);
        assert_ptr_equal(devices[i], devices[0]);
    }
    assert_string_equal(label_of(devices[0]), "beta:0");
    const char *events = take_events();
    assert_contains(events, "+beta");
    assert_null(strstr(strstr(events, "+beta") + 1, "+beta"));
    assert_ok(yoke_context_close(context));
}

int main(void) {
    install_fake("good/alpha.so");
    install_fake("good/beta.so");
    install_fake("good/hidden.so");
    setenv("YOKE_PLUGIN_PATH", "good", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_files_are_skipped_with_their_reason),
        cmocka_unit_test(what_any_user_can_write_is_skipped),
        cmocka_unit_test(the_first_of_a_name_wins_and_only_so_files_count),
        cmocka_unit_test(plugins_of_other_releases_load),
        cmocka_unit_test(a_plugin_reads_its_own_keys_and_the_mode),
        cmocka_unit_test(a_delegate_is_another_backends_cpu_and_closes_last),
        cmocka_unit_test(a_driver_started_before_a_fork_is_refused_in_the_child),
        cmocka_unit_test(threads_that_race_start_a_driver_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
