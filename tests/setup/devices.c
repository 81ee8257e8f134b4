/* The choice of device. By priority the plugins are alpha and hidden, then beta and gamma, then
 * last; each has one GPU unless its `devices` says otherwise. */
#include "fixture.h"

static void the_best_device_that_fits_is_chosen(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"beta.devices=g99", "alpha:0"},
        {"alpha.devices=c64,g2,g8,g8", "alpha:2"},
        {"alpha.devices=c64", "beta:0"},
        {"alpha.devices=, gamma.devices=g1,g2", "gamma:1"},
        {"require_fp64=on, last.devices=c9d,g1d", "last:1"},
        {"device=cpu, beta.devices=g1,c2, last.devices=c99", "beta:1"},
        {"device=gpu, alpha.devices=c1", "beta:0"},
        {"device=1, alpha.devices=g1,c1", "alpha:1"},
        {"device=0, alpha.devices=c1, beta.devices=c1,g1", "beta:0"},
        {"device=last:1, last.devices=g1,c1", "last:1"},
        {"device=hidden:0", "hidden:0"},
        {"device=MODEL 7, gamma.devices=g9,g7", "gamma:1"},
        {"backend=hidden", "hidden:0"},
        {"backend=last,alpha, last.devices=c1", "last:0"},
        {"backend=absent,last,beta,alpha, last.devices=", "beta:0"},
        {"backend=last,beta, device=gpu, last.devices=c1", "beta:0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(chosen_by(cases[i][0]), cases[i][1]);
}

static void what_was_named_is_never_replaced(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"backend=beta, beta.devices=", "beta: install the beta driver"},
        {"backend=beta, device=cpu", "beta:0 (Fake Model 1) is no CPU"},
        {"backend=beta, device=gpu, beta.devices=c1", "is no GPU"},
        {"backend=beta, device=gpuu", "did you mean 'gpu'?"},
        {"backend=beta, device=beta", "did you mean 'beta:0'?"},
        {"backend=beta, require_fp64=on", "lacks double precision, and require_fp64 is on"},
        {"device=beta:0, require_fp64=on", "lacks double precision"},
        {"device=1, beta.devices=g1,g1", "alpha has 1, counted from 0"},
        {"device=beta:4294967296", "beta has 1"},
        {"device=betta:0", "did you mean 'beta'?"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(cases[i][0], YOKE_ERROR_NO_DEVICE, cases[i][1]);
    assert_refused("backend=alpha, device=beta:0", YOKE_ERROR_CONFIG,
                   "device = beta:0 (option) is not a device of backend = alpha (option)");
}

static void only_drivers_that_could_win_are_started(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "+alpha "},
        {"alpha.devices=c1", "+alpha +beta +gamma "},
        {"alpha.devices=c1, device=cpu", "+alpha "},
        {"device=last:0", "+last "},
        {"backend=gamma,alpha", "+gamma "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        take_events();
        yoke_context *context = open_context(cases[i][0]);
        const char *events = take_events();
        assert_string_equal(text_of("%.*s", (int)strcspn(events, "("), events), cases[i][1]);
        assert_ok(yoke_context_close(context));
    }
    take_events();
    yoke_context *context = open_without_device(NULL, NULL);
    assert_string_equal(take_events(), "");
    assert_fails(yoke_context_device(context, NULL, &(yoke_device *){NULL}), YOKE_ERROR_NO_DEVICE,
                 "YOKE_OPEN_NO_DEVICE");
    assert_ok(yoke_context_close(context));
}

static void ranks_take_turns_over_one_backends_gpus(void **state) {
    (void)state;
    const char *weakest_first[] = {"SLURM_LOCALID", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                   "OMPI_COMM_WORLD_LOCAL_RANK", "LOCAL_RANK"};
    const char *expected[] = {"alpha:3", "alpha:4", "alpha:1", "alpha:3", "alpha:4"};
    const char *options = "device=rank, alpha.devices=c8,g1,c8,g9,g1";
    for (int i = 0; i < 5; i++)
        unsetenv(weakest_first[i]);
    assert_string_equal(chosen_by(options), "alpha:1");
    for (int i = 0; i < 5; i++) {
        setenv(weakest_first[i], text_of("%d", i + 1), 1);
        assert_string_equal(chosen_by(options), expected[i]);
    }
    assert_string_equal(chosen_by("device=rank, backend=beta, beta.devices=c1,c1"), "beta:1");
    setenv("LOCAL_RANK", "-1", 1);
    assert_refused(options, YOKE_ERROR_CONFIG, "LOCAL_RANK: expected a rank of 0 or more");
}

static void a_context_finds_further_devices(void **state) {
    (void)state;
    yoke_context *context = open_context("device=beta:0, beta.devices=g1,c2, alpha.devices=g1,g1");
    assert_string_equal(device_of(context, "1"), "beta:1");
    assert_string_equal(device_of(context, "CPU"), "beta:1");
    assert_string_equal(device_of(context, "auto"), "alpha:0");
    assert_string_equal(device_of(context, "hidden:0"), "hidden:0");
    yoke_device *device = NULL;
    assert_fails(yoke_context_device(context, "2", &device), YOKE_ERROR_NO_DEVICE, "beta has 2");
    assert_fails(yoke_context_device(context, "", &device), YOKE_ERROR_ARGUMENT, "expected auto");
    assert_ok(yoke_context_close(context));
}

/* Each fake takes the language of its own name, and "fake" unless the text is its name. */
static const char *home_of(const char *options, const char *language, const char *text) {
    yoke_context *context = open_context(options);
    yoke_program *program = NULL;
    yoke_device *device = NULL;
    yoke_status status = yoke_program_from_source(context, text, language, NULL, &program);
    if (status == YOKE_OK)
        assert_ok(yoke_program_device(program, &device));
    else
        assert_int_equal(status, YOKE_ERROR_BUILD);
    const char *answer = device ? label_of(device) : text_of("%s", yoke_last_error());
    assert_ok(yoke_context_close(context));
    return answer;
}

static void a_program_moves_only_when_nothing_was_named(void **state) {
    (void)state;
    assert_string_equal(home_of("", "fake", "text"), "alpha:0");
    assert_string_equal(home_of("", "fake", "alpha"), "beta:0");
    assert_string_equal(home_of("last.devices=c9,g1", "last", "text"), "last:1");
    assert_string_equal(home_of("device=cpu, alpha.devices=c1, last.devices=g1,c1", "last", "text"),
                        "last:1");
    const char *refusal =
        "alpha:0 (Fake Model 1) cannot run <source> (last): it takes alpha, fake; "
        "try backend = last for last";
    assert_contains(home_of("backend=alpha", "last", "text"), refusal);
    assert_contains(home_of("device=0", "last", "text"), refusal);
    assert_contains(home_of("device=alpha:0", "last", "text"), refusal);
}

int main(void) {
    const char *names[] = {"alpha", "beta", "gamma", "hidden", "last"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        install_fake(text_of("plugins/%s.so", names[i]));
    setenv("YOKE_PLUGIN_PATH", "plugins", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_device_that_fits_is_chosen),
        cmocka_unit_test(what_was_named_is_never_replaced),
        cmocka_unit_test(only_drivers_that_could_win_are_started),
        cmocka_unit_test(ranks_take_turns_over_one_backends_gpus),
        cmocka_unit_test(a_context_finds_further_devices),
        cmocka_unit_test(a_program_moves_only_when_nothing_was_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
