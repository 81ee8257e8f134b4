/* The library as a guest: it keeps the program's floating-point mode and its handlers of faults,
 * hears Ctrl-C while it closes things, and waits for no more than it must. */
#include "kernels.h"

#include <fenv.h>
#include <signal.h>

static int run_report_mode(const yoke_call *call) {
    uint32_t *y = call->args[0];
    y[0] = fegetexcept() == 0 && fegetround() == FE_TONEAREST;
    return 0;
}

static int mode_in_callback, faults_blocked_in_lane = -1;

static int note_mode(uint64_t done, uint64_t items, void *user) {
    (void)done, (void)items, (void)user;
    mode_in_callback = fegetround();
    return 0;
}

static yoke_kernel *kernel_of(const fixture *f, const char *signature, yoke_host_function run) {
    yoke_function function = {sizeof function, "own", signature, run, NULL};
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f->ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "own", &kernel));
    return kernel;
}

static void drivers_run_in_the_default_floating_point_mode(void **state) {
    (void)state;
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    int traps = fegetexcept(); /* some processors have none */
    fixture f = open_mock("");
    yoke_kernel *report = kernel_of(&f, "uint *y", run_report_mode);
    uint32_t is_default[2] = {0};
    yoke_arg streamed = YOKE_ARRAY(is_default + 1, 1, YOKE_U32);
    yoke_stream_params params = {.struct_size = sizeof params, .items = 1, .progress = note_mode};
    assert_ok(YOKE_LAUNCH(report, YOKE_SIZE(1), YOKE_ARRAY(is_default, 1, YOKE_U32)));
    assert_ok(yoke_stream(report, &params, &streamed, 1));
    close_mock(&f);
    yoke_context *refused;
    assert_fails(yoke_context_open("backend=none", &refused), YOKE_ERROR_CONFIG, "none");
    bool kept = fegetexcept() == traps && fegetround() == FE_UPWARD;
    fesetenv(FE_DFL_ENV);
    assert_true(kept && is_default[0] && is_default[1]);
    assert_int_equal(mode_in_callback, FE_UPWARD);
}

static void note_mask(const char *line, void *user) {
    (void)user;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (strstr(line, "launch") && sigismember(&blocked, SIGINT))
        faults_blocked_in_lane = sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGBUS);
}

static void a_streams_threads_take_their_own_faults(void **state) {
    (void)state;
    fixture f = open_mock("trace=launches");
    uint32_t y[4];
    yoke_arg args[] = {YOKE_OUT(YOKE_ARRAY(y, 4, YOKE_U32)), YOKE_CHUNK_START};
    assert_ok(yoke_context_set_log(f.ctx, note_mask, NULL));
    assert_ok(yoke_stream(
        f.count, &(yoke_stream_params){.struct_size = sizeof(yoke_stream_params), .items = 4}, args,
        2));
    assert_int_equal(faults_blocked_in_lane, 0);
    close_mock(&f);
}

static void an_interrupted_close_leaves_the_queue_or_the_wrap_open(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t y[2] = {0};
    yoke_buffer *wrap;
    assert_ok(yoke_context_set_interrupt(f.ctx, stop_at_once, NULL));
    assert_ok(yoke_scope_begin(f.ctx));
    yoke_queue *queue = queue_on(&f, NULL);
    assert_ok(yoke_buffer_wrap(f.ctx, y, 2, YOKE_U32, &wrap));
    assert_ok(YOKE_LAUNCH_ON(queue, f.block, YOKE_SIZE(2), wrap, 4));
    assert_fails(yoke_queue_close(queue), YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(yoke_buffer_close(wrap), YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(yoke_scope_end(f.ctx), YOKE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(yoke_scope_end(f.ctx), YOKE_ERROR_STATE, "no scope");
    gate_open = true;
    assert_ok(YOKE_LAUNCH_ON(queue, f.mix, YOKE_SIZE(2), wrap, wrap, 0));
    close_mock(&f);
    assert_int_equal(y[1], 20);
}

static int run_set(const yoke_call *call) {
    *(uint32_t *)call->args[0] = 1;
    return 0;
}

static void releasing_a_program_waits_only_for_its_own_launches(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_function function = {sizeof function, "own", "uint *y", run_set, NULL};
    yoke_program *used, *unused;
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &used));
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &unused));
    assert_ok(yoke_program_kernel(used, "own", &kernel));
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), YOKE_OUT(zeros(&f, 1)), 0));
    assert_ok(YOKE_LAUNCH_ON(queue_on(&f, NULL), kernel, YOKE_SIZE(1), YOKE_OUT(zeros(&f, 1))));
    assert_ok(yoke_program_release(unused));
    assert_ok(yoke_program_release(used));
    assert_int_equal(attribute_of(f.ctx, "pending"), 1);
    assert_int_equal(attribute_of(f.ctx, "programs"), 1);
    gate_open = true;
    close_mock(&f);
}

static int run_vectors(const yoke_call *call) {
    uint32_t *y = call->args[0];
    EACH_ITEM (i, call) {
        y[i] = VALUE(uint8_t, call, 1) == call->size[0];
    }
    return 0;
}

static void a_streams_chunks_suit_the_kernels_parameters(void **state) {
    (void)state;
    enum { ITEMS = 3000 };
    static uint32_t y[ITEMS];
    fixture f = open_mock("");
    yoke_arg args[] = {YOKE_ARRAY(y, ITEMS, YOKE_U32), YOKE_CHUNK_SIZE};
    assert_ok(yoke_stream(
        kernel_of(&f, "uint4 *y, uchar n", run_vectors),
        &(yoke_stream_params){.struct_size = sizeof(yoke_stream_params), .items = ITEMS}, args, 2));
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(y[i], 1);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drivers_run_in_the_default_floating_point_mode),
        cmocka_unit_test(a_streams_threads_take_their_own_faults),
        cmocka_unit_test(an_interrupted_close_leaves_the_queue_or_the_wrap_open),
        cmocka_unit_test(releasing_a_program_waits_only_for_its_own_launches),
        cmocka_unit_test(a_streams_chunks_suit_the_kernels_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
