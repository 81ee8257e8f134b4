/* The plugin's operations without the core, for what the core never asks or hides. */
#include "../../plugins/spirv/queue.h" /* before cmocka, which has a macro `fail` */

#include "support.h"

#include <dlfcn.h>

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
/* The core is not involved, so a failure's message is in `message`. */
#define assert_done(call) assert_string_equal((call) == YOKE_OK ? "" : message, "")

static char message[2048];
static const yoke_plugin_ops *ops;
static yoke_plugin_backend *backend;
static const yoke_device_info *info;
static yoke_plugin_device *device;
static yoke_plugin_queue *queue;

static yoke_status note_failure(yoke_status status, int64_t native, const char *text) {
    (void)native;
    (void)snprintf(message, sizeof message, "%s", text);
    return status;
}

static int64_t switch_from_environment(const yoke_host *host, const char *key) {
    (void)host;
    bool validate = strcmp(key, "validate") == 0;
    const char *value = getenv(validate ? "YOKE_SPIRV_VALIDATE" : "YOKE_SPIRV_ZERO_COPY");
    return value ? strcmp(value, "on") == 0 : !validate;
}

static void ignore_advice(const yoke_host *host, const char *advice) {
    (void)host, (void)advice;
}

static const yoke_host host = {.struct_size = sizeof host,
                               .fail = note_failure,
                               .setting_number = switch_from_environment,
                               .advise = ignore_advice};

static int open_device(void **state) {
    (void)state;
    size_t count = 0, index = 0;
    assert_done(ops->open(&host, &backend, &info, &count));
    for (size_t i = 0; i < count; i++)
        index = info[i].kind == YOKE_DEVICE_GPU ? i : index;
    info += index;
    assert_done(ops->device_open(backend, index, &device));
    assert_done(ops->queue_create(device, 0, &queue));
    return 0;
}

static int close_device(void **state) {
    (void)state;
    ops->queue_destroy(device, queue);
    ops->device_close(device);
    ops->close(backend);
    return 0;
}

static yoke_status finish(void) {
    yoke_plugin_fence *fence = NULL;
    assert_done(ops->fence_create(queue, 0, &fence));
    yoke_status status = ops->fence_wait(device, fence, YOKE_FOREVER);
    ops->fence_destroy(device, fence);
    return status;
}

static yoke_plugin_memory *allocate(uint64_t bytes) {
    yoke_plugin_memory *memory = NULL;
    assert_done(ops->memory_create(device, bytes, &memory));
    return memory;
}

static int64_t allocations(void) {
    int64_t count = 0;
    assert_done(ops->attribute_get(device, NULL, "allocations", &count));
    return count;
}

static void small_buffers_share_few_allocations(void **state) {
    (void)state;
    enum { BUFFERS = 100000, SAMPLE = 499 };
    static yoke_plugin_memory *all[BUFFERS];
    int64_t before = allocations();
    for (size_t i = 0; i < BUFFERS; i++)
        all[i] = allocate(4 + i % 700);
    assert_in_range(allocations() - before, 1, 20);
    for (uint32_t i = 0; i < BUFFERS; i += SAMPLE)
        assert_done(ops->fill(queue, all[i], 0, 4, &i, sizeof i));
    assert_done(finish());
    for (uint32_t i = 0, found = 0; i < BUFFERS; i += SAMPLE) {
        assert_done(ops->download(device, &found, all[i], 0, sizeof found, 0));
        assert_int_equal(found, i);
    }
    for (size_t i = 0; i < BUFFERS; i++)
        ops->memory_destroy(device, all[i * 7 % BUFFERS]);
    assert_in_range(allocations() - before, 0, 1); /* the downloads' staging stays */
}

static void neighbours_of_any_size_do_not_overlap(void **state) {
    (void)state;
    for (uint64_t bytes = 255; bytes < 5 * MIB; bytes += bytes / 7 + 1) {
        yoke_plugin_memory *pair[] = {allocate(bytes), allocate(bytes)};
        for (uint8_t i = 0; i < 2; i++)
            assert_done(ops->fill(queue, pair[i], 0, bytes, &i, 1));
        assert_done(finish());
        for (uint8_t i = 0, found = 9; i < 2; i++) {
            assert_done(ops->download(device, &found, pair[i], bytes - 1, 1, 0));
            assert_int_equal(found, i);
            ops->memory_destroy(device, pair[i]);
        }
    }
}

static void fills_and_copies_keep_to_their_bytes(void **state) {
    (void)state;
    enum { BYTES = 40000 };
    static uint8_t model[BYTES], found[BYTES];
    static const size_t counts[] = {1, 2, 3, 7, 1100};
    yoke_plugin_memory *memory = allocate(BYTES);
    assert_done(ops->upload(device, memory, 0, model, BYTES, 0));
    uint8_t pattern[16], next = 0;
    for (size_t size = 1; size <= sizeof pattern; size *= 2) {
        for (size_t trial = 0; trial < 5 * COUNT_OF(counts); trial++) {
            size_t offset = trial % 5 * size, bytes = counts[trial / 5] * size;
            for (size_t i = 0; i < size; i++)
                pattern[i] = ++next;
            for (size_t i = 0; i < bytes; i++)
                model[offset + i] = pattern[i % size];
            memcpy(model + BYTES / 2 + trial, model + 1, bytes);
            assert_done(ops->fill(queue, memory, offset, bytes, pattern, size));
            assert_done(ops->copy(queue, memory, BYTES / 2 + trial, memory, 1, bytes));
            assert_done(finish());
            assert_done(ops->download(device, found, memory, 0, BYTES, 0));
            assert_memory_equal(found, model, BYTES);
        }
    }
    ops->memory_destroy(device, memory);
}

static void a_large_transfer_arrives_whole(void **state) {
    (void)state;
    enum { BYTES = 21 * MIB + 5 };
    static uint8_t sent[BYTES], found[BYTES];
    for (size_t i = 0; i < BYTES; i++)
        sent[i] = (uint8_t)(i % 251);
    yoke_plugin_memory *memory = allocate(BYTES + 3);
    assert_done(ops->upload(device, memory, 3, sent, BYTES, 0));
    assert_done(ops->download(device, found, memory, 4, BYTES - 1, 0));
    assert_int_equal(memcmp(found, sent + 1, BYTES - 1), 0);
    ops->memory_destroy(device, memory);
}

static void too_large_an_allocation_names_the_limit(void **state) {
    (void)state;
    yoke_plugin_memory *memory = NULL;
    assert_int_equal(ops->memory_create(device, info->max_allocation_bytes + 1, &memory),
                     YOKE_ERROR_DEVICE_MEMORY);
    assert_non_null(strstr(message, "maxMemoryAllocationSize"));
}

static void memory_is_imported_from_inside_a_page(void **state) {
    (void)state;
    static _Alignas(256) uint8_t bytes[9000];
    const uint8_t seven = 7;
    yoke_plugin_memory *memory = NULL;
    assert_int_equal(ops->memory_import(device, bytes + 1, 10, YOKE_READ_WRITE, &memory),
                     YOKE_ERROR_UNSUPPORTED);
    if (!(info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY))
        return;
    assert_done(ops->memory_import(device, bytes + 256, 5001, YOKE_READ_WRITE, &memory));
    assert_done(ops->fill(queue, memory, 0, 5001, &seven, 1));
    assert_done(finish());
    for (size_t i = 0; i < sizeof bytes; i++)
        assert_int_equal(bytes[i], i >= 256 && i < 5257 ? 7 : 0);
    ops->memory_destroy(device, memory);
}

/* The other tests' silence means something only if this one holds. */
static void validation_fails_on_a_missing_barrier(void **state) {
    (void)state;
    if (!switch_from_environment(&host, "validate")) {
        print_message("YOKE_SPIRV_VALIDATE is not on\n");
        skip();
    }
    const uint32_t word = 1;
    yoke_plugin_memory *memory = allocate(64);
    assert_done(ops->fill(queue, memory, 0, 64, &word, sizeof word));
    queue->open->recorder.span_count = 0;
    assert_done(ops->fill(queue, memory, 0, 64, &word, sizeof word));
    assert_int_equal(finish(), YOKE_ERROR_DEVICE);
    assert_non_null(strstr(message, "WRITE_AFTER_WRITE"));
    ops->memory_destroy(device, memory);
}

int main(int argc, char **argv) {
    require_device(getenv("TEST_NEEDS_GPU") ? "backend=spirv, device=gpu" : "backend=spirv");
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin) {
        (void)fprintf(stderr, "usage: %s PATH/spirv.so\n", argv[0]);
        return EXIT_FAILURE;
    }
    ops = ((const yoke_plugin *(*)(void))dlsym(plugin, "yoke_plugin_entry"))()->ops;
    const struct CMUnitTest tests[] = {
        TEST(small_buffers_share_few_allocations),     TEST(neighbours_of_any_size_do_not_overlap),
        TEST(fills_and_copies_keep_to_their_bytes),    TEST(a_large_transfer_arrives_whole),
        TEST(too_large_an_allocation_names_the_limit), TEST(memory_is_imported_from_inside_a_page),
        TEST(validation_fails_on_a_missing_barrier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
