/* The mock's keys, its timing and the faults that it injects. */
#include "bench.h"
#include <stdatomic.h>
#include <unistd.h>

static int count_up(const yoke_call *call) {
    ++*(atomic_int *)call->user;
    return 0;
}

static int increment(const yoke_call *call) {
    ++*(int32_t *)call->args[0];
    return 0;
}

static yoke_queue *new_queue(yoke_context *context) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(context, NULL, 0, &queue));
    return queue;
}

static void the_keys_shape_the_devices(void **state) {
    (void)state;
    yoke_context *context =
        open_mock("mock.devices=3, device=2, mock.memory=1M, mock.max_allocation=64K, "
                  "mock.max_group_items=32, mock.local_bytes=1K, mock.alignment=128");
    yoke_device *device = NULL;
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_context_device(context, NULL, &device));
    assert_ok(yoke_device_describe(device, &info));
    assert_string_equal(info.name, "Mock GPU 2");
    assert_int_equal(info.kind, YOKE_DEVICE_GPU);
    assert_int_equal(info.memory_bytes, 1048576);
    assert_int_equal(info.max_allocation_bytes, 65536);
    assert_int_equal(info.max_group_items, 32);
    assert_int_equal(info.local_bytes, 1024);
    assert_int_equal(info.offset_alignment, 128);
    assert_ok(yoke_context_close(context));
}

static void bad_values_are_refused(void **state) {
    (void)state;
    static const char *const bad[] = {"alloc",
                                      "alloc:0",
                                      "alloc:-1",
                                      "aloc:1",
                                      "alloc:1x",
                                      "alloc:1:2",
                                      "alloc:99999999999999999999",
                                      ":1"};
    const char *keys[] = {"backend", "mock.fail"};
    yoke_context *context = NULL;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_fails(yoke_context_open_with(keys, (const char *[]){"mock", bad[i]}, 2, 0, &context),
                     YOKE_ERROR_CONFIG, "KIND:N");
    assert_fails(yoke_context_open("backend=mock, mock.alignment=48", &context), YOKE_ERROR_CONFIG,
                 "a power of two");
    assert_fails(yoke_context_open("backend=mock, mock.memory=0", &context), YOKE_ERROR_CONFIG,
                 "memory");
    assert_fails(yoke_context_open("backend=mock, mock.devices=0", &context), YOKE_ERROR_NO_DEVICE,
                 "mock.devices is 0");
    assert_ok(yoke_context_close(open_mock("mock.fail='Upload : 1,lost:2  late:3,'")));
}

static void work_runs_only_when_it_is_waited_for(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    atomic_int runs = 0;
    yoke_kernel *kernel = host_kernel(context, "", count_up, &runs);
    yoke_queue *first = new_queue(context), *second = new_queue(context);
    assert_ok(YOKE_LAUNCH_ON(first, kernel, YOKE_SIZE(1)));
    assert_ok(YOKE_LAUNCH_ON(second, kernel, YOKE_SIZE(1)));
    assert_int_equal(attribute(context, "pending"), 2);
    assert_ok(yoke_queue_finish(second));
    assert_int_equal(runs, 1);
    assert_int_equal(attribute(context, "pending"), 1);
    assert_ok(yoke_context_close(context));
    assert_int_equal(runs, 2);
}

static void held_work_is_bounded(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    atomic_int runs = 0;
    yoke_kernel *kernel = host_kernel(context, "", count_up, &runs);
    for (int i = 0; i < 100000; i++)
        assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1)));
    assert_in_range(attribute(context, "pending"), 0, 32768);
    assert_ok(yoke_context_close(context));
    assert_int_equal(runs, 100000);
}

static int hold(const yoke_call *call) {
    while (!*(atomic_int *)call->user)
        usleep(1000);
    return 0;
}

static void a_long_kernel_holds_up_only_its_own_queue(void **state) {
    (void)state;
    yoke_context *context = open_mock("");
    atomic_int open = 0;
    yoke_queue *slow = new_queue(context);
    yoke_event *event = NULL;
    assert_ok(YOKE_LAUNCH_ON(slow, host_kernel(context, "", hold, &open), YOKE_SIZE(1)));
    assert_ok(yoke_queue_record(slow, 0, &event));
    assert_int_equal(yoke_event_wait(event, 1000000), YOKE_ERROR_TIMEOUT);
    int32_t value = 41;
    assert_ok(YOKE_LAUNCH(host_kernel(context, "int *y", increment, NULL), YOKE_SIZE(1),
                          YOKE_ARRAY(&value, 1, YOKE_I32)));
    assert_int_equal(value, 42);
    open = 1;
    assert_ok(yoke_context_close(context));
}

static int sign(const yoke_call *call) {
    _Atomic uint32_t *order = call->user;
    *order = *order * 4 + *(const uint32_t *)call->args[0];
    return 0;
}

/* The queues that ran, as digits. */
static uint32_t order_with_seed(int seed) {
    char options[32];
    (void)snprintf(options, sizeof options, "mock.seed=%d", seed);
    yoke_context *context = open_mock(options);
    _Atomic uint32_t order = 0;
    yoke_kernel *kernel = host_kernel(context, "uint digit", sign, &order);
    yoke_queue *queues[] = {new_queue(context), new_queue(context), new_queue(context)};
    for (int i = 0; i < 3; i++)
        assert_ok(YOKE_LAUNCH_ON(queues[i], kernel, YOKE_SIZE(1), i + 1));
    for (int i = 0; i < 3; i++)
        assert_ok(yoke_queue_finish(queues[i]));
    assert_ok(yoke_context_close(context));
    return order;
}

static void the_seed_picks_the_order_of_independent_work(void **state) {
    (void)state;
    assert_int_equal(order_with_seed(0), 1 * 16 + 2 * 4 + 3);
    int first[4] = {0};
    for (int seed = 1; seed <= 30; seed++)
        first[order_with_seed(seed) / 16 % 4]++;
    assert_true(first[1] && first[2] && first[3]);
}

typedef struct workload {
    yoke_context *context;
    yoke_kernel *kernel;
    yoke_buffer *y;
} workload;

static workload start(const char *options) {
    workload self = {.context = open_mock(options)};
    self.kernel = host_kernel(self.context, "int *y", increment, NULL);
    assert_ok(yoke_buffer_from(self.context, &(int32_t){10}, 1, YOKE_I32, &self.y));
    return self;
}

static yoke_status step(workload *self) {
    return YOKE_LAUNCH(self->kernel, YOKE_SIZE(1), self->y);
}

static void end(workload *self, int32_t result, int64_t faults) {
    assert_int_equal(int_at(self->y, 0), result);
    assert_int_equal(attribute(self->context, "faults"), faults);
    assert_ok(yoke_context_close(self->context));
}

static void the_nth_call_fails_once(void **state) {
    (void)state;
    workload self = start("mock.fail='upload:1, launch:2, download:1'");
    int32_t value = 0;
    assert_fails(step(&self), YOKE_ERROR_DEVICE, "injected failure of an upload");
    assert_ok(step(&self));
    assert_fails(step(&self), YOKE_ERROR_DEVICE, "injected failure of launch");
    assert_ok(step(&self));
    assert_fails(yoke_buffer_read(self.y, 0, 1, &value), YOKE_ERROR_DEVICE, "of a download");
    end(&self, 12, 3);
}

static void an_allocation_fails_as_a_full_device_does(void **state) {
    (void)state;
    workload self = start("mock.fail=alloc:1");
    assert_fails(step(&self), YOKE_ERROR_DEVICE_MEMORY, "injected failure of an allocation");
    assert_ok(step(&self));
    end(&self, 11, 1);
}

static void a_compile_fails_once(void **state) {
    (void)state;
    workload self = start("mock.fail=compile:2");
    yoke_function function = {sizeof function, "other", "int *y", increment, NULL};
    yoke_program *program = NULL;
    assert_fails(yoke_program_from_functions(self.context, &function, 1, &program),
                 YOKE_ERROR_BUILD, "injected failure of a compile");
    assert_ok(yoke_program_from_functions(self.context, &function, 1, &program));
    end(&self, 10, 1);
}

static void a_late_failure_arrives_at_the_wait(void **state) {
    (void)state;
    workload self = start("mock.fail=late:2");
    assert_ok(step(&self));
    assert_ok(yoke_context_finish(self.context));
    assert_ok(step(&self));
    assert_fails(yoke_context_finish(self.context), YOKE_ERROR_DEVICE, "probe: injected failure");
    assert_ok(yoke_buffer_write(self.y, 0, 1, &(int32_t){20}));
    assert_ok(step(&self));
    end(&self, 21, 1);
}

static void a_lost_device_stays_lost(void **state) {
    (void)state;
    workload self = start("mock.fail=lost:2");
    assert_ok(step(&self));
    assert_fails(step(&self), YOKE_ERROR_DEVICE_LOST, "is lost");
    assert_fails(step(&self), YOKE_ERROR_DEVICE_LOST, "is lost");
    (void)yoke_context_close(self.context); /* it may report the loss again */
}

static void call_counts_as_the_attribute_does(void **state) {
    (void)state;
    workload self = start("");
    assert_ok(step(&self));
    char options[64];
    (void)snprintf(options, sizeof options, "mock.fail=call:%d",
                   (int)attribute(self.context, "calls") + 1);
    end(&self, 11, 0);
    self = start(options);
    assert_ok(step(&self));
    assert_fails(step(&self), YOKE_ERROR_DEVICE, "injected failure of launch");
    end(&self, 11, 1);
}

static void the_counters_follow_what_is_alive(void **state) {
    (void)state;
    workload self = start("");
    assert_ok(step(&self));
    assert_int_equal(attribute(self.context, "programs"), 1);
    assert_int_equal(attribute(self.context, "allocations"), 1);
    assert_true(attribute(self.context, "bytes") >= 4);
    assert_ok(yoke_buffer_evict(self.y));
    assert_ok(yoke_context_trim(self.context));
    assert_int_equal(attribute(self.context, "allocations"), 0);
    assert_int_equal(attribute(self.context, "bytes"), 0);
    assert_int_equal(attribute(self.context, "process_violations"), 0);
    end(&self, 11, 0);
}

static void shared_memory_needs_no_copies_unless_declined(void **state) {
    (void)state;
    for (int optional = 0; optional < 2; optional++) {
        workload self =
            start(optional ? "mock.shared_memory=on" : "mock.shared_memory=on, mock.optional=off");
        assert_ok(step(&self));
        assert_int_equal(stats_of(self.context).uploads, !optional);
        end(&self, 11, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_keys_shape_the_devices),
        cmocka_unit_test(bad_values_are_refused),
        cmocka_unit_test(work_runs_only_when_it_is_waited_for),
        cmocka_unit_test(held_work_is_bounded),
        cmocka_unit_test(a_long_kernel_holds_up_only_its_own_queue),
        cmocka_unit_test(the_seed_picks_the_order_of_independent_work),
        cmocka_unit_test(the_nth_call_fails_once),
        cmocka_unit_test(an_allocation_fails_as_a_full_device_does),
        cmocka_unit_test(a_compile_fails_once),
        cmocka_unit_test(a_late_failure_arrives_at_the_wait),
        cmocka_unit_test(a_lost_device_stays_lost),
        cmocka_unit_test(call_counts_as_the_attribute_does),
        cmocka_unit_test(shared_memory_needs_no_copies_unless_declined),
        cmocka_unit_test(the_counters_follow_what_is_alive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
