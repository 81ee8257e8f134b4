/* Many threads on one context. The run under ThreadSanitizer finds the races. */
#include "../core/kernels.h"
#include <pthread.h>

enum { THREADS = 16, ROUNDS = 60, COUNT = 32 };

static int run_add(const yoke_call *call) {
    uint32_t *y = call->args[0];
    EACH_ITEM (i, call) {
        y[i] += VALUE(uint32_t, call, 1);
    }
    return 0;
}

static fixture f;
static yoke_kernel *add;
static yoke_buffer *total, *slices, *table;
static yoke_graph *add_one;
static atomic_int callbacks;

/* cmocka's assertions belong to the main thread. */
#define MUST(condition)                                                                            \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, yoke_last_error());         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static void count_callback(yoke_status status, void *user) {
    (void)user;
    callbacks += status == YOKE_OK;
}

static void one_round(yoke_queue *queue, yoke_buffer *own, uint32_t round, uint32_t *expected) {
    yoke_buffer *scratch;
    uint32_t found[COUNT];
    MUST(!yoke_buffer_new(f.ctx, COUNT, YOKE_U32, &scratch));
    MUST(!YOKE_LAUNCH_ON(queue, f.mix, YOKE_SIZE(COUNT), scratch, table, round));
    MUST(!YOKE_LAUNCH_ON(round % 2 ? queue : NULL, f.mix, YOKE_SIZE(COUNT), own, scratch, 0));
    MUST(!YOKE_LAUNCH_ON(queue, add, YOKE_SIZE(COUNT), total, 2));
    MUST(!yoke_graph_replay(add_one, 1));
    *expected = 3 * *expected + (COUNT - 1) + round;
    if (round % 7 == 0)
        MUST(!yoke_buffer_evict(round % 2 ? table : total));
    if (round % 10 == 0)
        MUST(!yoke_queue_callback(queue, count_callback, NULL));
    if (round % 3 == 0)
        MUST(!yoke_buffer_read(own, 0, COUNT, found) && found[COUNT - 1] == *expected);
    if (round % 5 == 0)
        MUST(!yoke_buffer_read(total, 0, COUNT, found) && found[0] == found[COUNT - 1]);
}

static void *work(void *data) {
    size_t index = *(const size_t *)data;
    yoke_device *device;
    yoke_queue *queue;
    yoke_buffer *own;
    uint32_t expected = 0;
    MUST(!yoke_scope_begin(f.ctx));
    MUST(!yoke_context_device(f.ctx, index % 2 ? "1" : "0", &device));
    MUST(!yoke_queue_create(f.ctx, device, 0, &queue));
    MUST(!yoke_buffer_view(slices, index * COUNT, COUNT, &own));
    MUST(index % 4 || !yoke_compute_begin(f.ctx, NULL));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        MUST(!yoke_scope_begin(f.ctx));
        one_round(queue, own, round, &expected);
        MUST(!yoke_scope_end(f.ctx));
    }
    MUST(index % 4 || !yoke_compute_end(f.ctx));
    MUST(!yoke_scope_end(f.ctx));
    return NULL;
}

static void drop_line(const char *line, void *user) {
    (void)line;
    (void)user;
}

static void share(const char *options) {
    const yoke_function function = {sizeof function, "add", "uint *y, uint a", run_add, NULL};
    yoke_program *program;
    pthread_t threads[THREADS];
    size_t indices[THREADS];
    f = open_mock(options);
    callbacks = 0;
    assert_ok(yoke_context_set_log(f.ctx, drop_line, NULL));
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "add", &add));
    total = zeros(&f, COUNT);
    slices = zeros(&f, (size_t)COUNT * THREADS);
    table = ramp(&f, COUNT, 0);
    assert_ok(yoke_record_begin(f.ctx, &add_one));
    assert_ok(YOKE_LAUNCH(add, YOKE_SIZE(COUNT), total, 1));
    assert_ok(YOKE_LAUNCH(add, YOKE_SIZE(COUNT), total, 0));
    assert_ok(yoke_record_end(add_one));
    for (size_t i = 0; i < THREADS; i++) {
        indices[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(element(total, COUNT - 1), 3 * THREADS * ROUNDS);
    assert_int_equal(callbacks, THREADS * ROUNDS / 10);
    close_mock(&f);
}

static void sixteen_threads_share_a_context_kernels_and_buffers(void **state) {
    (void)state;
    share("mock.devices=2, mock.seed=1");
    share("mock.devices=2, mock.shared_memory=on, profile=on, trace=on");
    share("mock.devices=2, minimize_copies=off");
}

static void they_also_share_too_little_memory(void **state) {
    (void)state;
    share("mock.devices=2, memory_limit=256");
    share("mock.devices=2, mock.seed=2, mock.memory=1K");
}

static void *read_first(void *buffer) {
    uint32_t value;
    MUST(!yoke_buffer_read(buffer, 0, 1, &value) && value == 4);
    return NULL;
}

static void one_threads_wait_does_not_block_the_others_launches(void **state) {
    (void)state;
    pthread_t waiter;
    f = open_mock("");
    yoke_buffer *slow = zeros(&f, 1), *y = zeros(&f, 1), *later = zeros(&f, 1);
    assert_ok(YOKE_LAUNCH(f.block, YOKE_SIZE(1), slow, 4));
    assert_int_equal(pthread_create(&waiter, NULL, read_first, slow), 0);
    while (!gate_reached) /* the mock starts the kernel only once the waiter waits */
        usleep(100);
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), later, slow, 1));
    assert_ok(YOKE_LAUNCH_ON(queue_on(&f, NULL), f.count, YOKE_SIZE(1), y, 9));
    assert_int_equal(element(y, 0), 9);
    gate_open = true;
    pthread_join(waiter, NULL);
    assert_int_equal(element(later, 0), 5);
    close_mock(&f);
}

static void *launch_until_closed(void *buffer) {
    yoke_status status;
    do {
        status = YOKE_LAUNCH(f.count, YOKE_SIZE(1), (yoke_buffer *)buffer, 1);
        status = status ? status : yoke_buffer_sync(buffer);
        gate_reached = true;
    } while (!status);
    MUST(status == YOKE_ERROR_RELEASED);
    return NULL;
}

static void closing_under_running_threads_gives_them_an_error(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        pthread_t threads[4];
        f = open_mock("");
        yoke_buffer *y = zeros(&f, 1);
        yoke_buffer_retain(y);
        yoke_program_retain(f.program);
        for (int i = 0; i < 4; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, launch_until_closed, y), 0);
        while (!gate_reached)
            usleep(100);
        if (round % 2)
            assert_ok(yoke_program_close(f.program));
        close_mock(&f);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
        assert_ok(yoke_program_release(f.program));
        assert_ok(yoke_buffer_release(y));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_threads_share_a_context_kernels_and_buffers),
        cmocka_unit_test(they_also_share_too_little_memory),
        cmocka_unit_test(one_threads_wait_does_not_block_the_others_launches),
        cmocka_unit_test(closing_under_running_threads_gives_them_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
