/* The mock, called directly by a core that breaks the rules. */
#include "host.h"
#include "support.h"

static const yoke_plugin *plugin;
static instance mock;
static const yoke_plugin_ops *const ops = &mock.ops;
static yoke_plugin_device *device;
static yoke_plugin_queue *queue;
static yoke_plugin_memory *memory;

static int64_t attribute(const char *name) {
    int64_t value = -1;
    assert_ok(ops->attribute_get(device, NULL, name, &value));
    return value;
}

static yoke_status finish(void) {
    yoke_plugin_fence *fence = NULL;
    assert_ok(ops->fence_create(queue, 0, &fence));
    yoke_status status = ops->fence_wait(device, fence, YOKE_FOREVER);
    ops->fence_destroy(device, fence);
    return status;
}

#define assert_violation(call, text)                                                               \
    do {                                                                                           \
        assert_int_equal(call, YOKE_ERROR_DEVICE);                                                 \
        assert_non_null(strstr(host_message(), text));                                             \
    } while (0)

static int open_device(void **state) {
    (void)state;
    return instance_open(&mock, plugin) || ops->device_open(mock.backend, 0, &device) ||
           ops->queue_create(device, 0, &queue) || ops->memory_create(device, 64, &memory);
}

static int close_device(void **state) {
    (void)state;
    yoke_status status = finish();
    if (memory)
        ops->memory_destroy(device, memory);
    ops->queue_destroy(device, queue);
    ops->device_close(device);
    instance_close(&mock);
    return (int)status;
}

static void new_memory_holds_garbage(void **state) {
    (void)state;
    char found[64];
    assert_ok(ops->download(device, found, memory, 0, sizeof found, 0));
    assert_null(memchr(found, 0, sizeof found));
}

static void a_transfer_may_not_meet_unfinished_work(void **state) {
    (void)state;
    char bytes[8] = {0};
    assert_ok(ops->copy(queue, memory, 0, memory, 8, 8));
    assert_violation(ops->download(device, bytes, memory, 7, 1, 0), "unfinished command");
    assert_violation(ops->upload(device, memory, 15, bytes, 1, 0), "unfinished command");
    assert_ok(ops->download(device, bytes, memory, 8, 8, 0));
    assert_ok(ops->upload(device, memory, 16, bytes, 8, 0));
    assert_ok(finish());
    assert_ok(ops->upload(device, memory, 0, bytes, 8, 0));
    assert_int_equal(attribute("violations"), 2);
}

static void memory_destroyed_too_early_fails_its_command(void **state) {
    (void)state;
    assert_ok(ops->fill(queue, memory, 0, 64, "x", 1));
    ops->memory_destroy(device, memory);
    memory = NULL;
    assert_int_equal(attribute("violations"), 1);
    assert_violation(finish(), "destroyed before it ran");
}

static void bad_ranges_are_refused(void **state) {
    (void)state;
    char bytes[8] = {0};
    assert_violation(ops->upload(device, memory, 60, bytes, 5, 0), "5 bytes at offset 60 of 64");
    assert_violation(ops->upload(device, memory, UINT64_MAX, bytes, 2, 0), "of 64");
    assert_violation(ops->upload(device, memory, 0, bytes, 8, YOKE_TRANSFER_PINNED), "pinned");
    assert_violation(ops->copy(queue, memory, 0, memory, 7, 8), "overlap");
    assert_violation(ops->fill(queue, memory, 2, 8, bytes, 4), "pattern of 4");
}

static int nothing(const yoke_call *call) {
    (void)call;
    return 0;
}

static void bad_launches_are_refused(void **state) {
    (void)state;
    yoke_param param = {sizeof param, "y", "int*", YOKE_PARAM_BUFFER, .alignment = 4};
    yoke_plugin_function function = {sizeof function, "probe", &param, 1, nothing, NULL};
    const yoke_plugin_source *source = &(yoke_plugin_source){sizeof *source, "host", "<functions>",
                                                             &function, .size = sizeof function};
    yoke_plugin_build build = {sizeof build, &source, .source_count = 1};
    yoke_plugin_program *program = NULL;
    const yoke_plugin_kernel_info *kernel = NULL;
    size_t count = 0;
    assert_ok(ops->load(device, &build, NULL, 0, &program, &kernel, &count));
    yoke_plugin_arg arg = {YOKE_PARAM_BUFFER, YOKE_READ, memory, 2, 8, NULL};
    yoke_plugin_launch launch = {sizeof launch, kernel->kernel, 1,           1,
                                 {6, 1, 1},     {3, 1, 1},      .args = &arg};
    assert_violation(ops->launch(queue, &launch), "'y' gets the misaligned offset 2");
    arg.offset = 4;
    assert_ok(ops->launch(queue, &launch));
    launch.group[0] = 4;
    assert_violation(ops->launch(queue, &launch), "size 6 and group 4 along x");
    ops->unload(device, program);
    assert_violation(finish(), "program of probe was destroyed before it ran");
}

static void what_is_left_at_the_close_is_counted(void **state) {
    (void)state;
    int64_t before = attribute("process_violations");
    yoke_plugin_device *other = NULL;
    yoke_plugin_queue *its_queue = NULL;
    yoke_plugin_fence *fence = NULL;
    assert_ok(ops->device_open(mock.backend, 0, &other));
    assert_ok(ops->queue_create(other, 0, &its_queue));
    assert_ok(ops->fence_create(its_queue, 0, &fence));
    ops->queue_destroy(other, its_queue);
    ops->device_close(other);
    assert_int_equal(attribute("process_violations"), before + 1);
    ops->fence_destroy(device, fence);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

int main(void) {
    plugin = host_load("mock");
    if (!plugin)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {TEST(new_memory_holds_garbage),
                                       TEST(a_transfer_may_not_meet_unfinished_work),
                                       TEST(memory_destroyed_too_early_fails_its_command),
                                       TEST(bad_ranges_are_refused),
                                       TEST(bad_launches_are_refused),
                                       TEST(what_is_left_at_the_close_is_counted)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    host_unload();
    return failed;
}
