/* The plugin's copies and fills, called as the core calls them, on a GPU. */
#include "native.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

enum { MIB = 1 << 20, CALLERS = 4, CALLER_BYTES = 40 * MIB, GUARD = 64 };

static const yoke_plugin_ops *ops;
static yoke_plugin_backend *backend;
static yoke_plugin_device *device;
static yoke_plugin_memory *memory;

static const char *no_setting(const yoke_host *host, const char *key) {
    (void)host, (void)key;
    return "";
}

static int64_t eight(const yoke_host *host, const char *key) {
    (void)host, (void)key;
    return 8;
}

static void no_advice(const yoke_host *host, const char *advice) {
    (void)host, (void)advice;
}

static int open_device(void **state) {
    (void)state;
    static const yoke_host host = {.struct_size = sizeof host,
                                   .fail = keep_message,
                                   .setting = no_setting,
                                   .setting_number = eight,
                                   .advise = no_advice};
    const yoke_plugin *(*entry)(void) = NULL;
    const yoke_device_info *infos = NULL;
    size_t count = 0;
    *(void **)&entry = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "yoke_plugin_entry");
    if (!entry)
        return -1;
    ops = entry()->ops;
    return ops->open(&host, &backend, &infos, &count) || ops->device_open(backend, 0, &device) ||
           ops->memory_create(device, (uint64_t)CALLERS * CALLER_BYTES, &memory);
}

static int close_device(void **state) {
    (void)state;
    ops->memory_destroy(device, memory);
    ops->device_close(device);
    ops->close(backend);
    return 0;
}

/* No two nearby chunks look alike. */
static void scramble(uint8_t *bytes, size_t size, uint32_t seed) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(((uint32_t)i + seed) * 2654435761U >> 24);
}

/* Sends bytes up and down again, from and to odd addresses, and checks them and their neighbours.
 */
static bool round_trip(uint64_t offset, size_t size, size_t skew) {
    uint8_t *sent = malloc(size + GUARD);
    uint8_t *back = calloc(size + (size_t)2 * GUARD, 1);
    static const uint8_t untouched[GUARD];
    bool right = sent && back;
    if (right) {
        scramble(sent + skew, size, (uint32_t)(offset + size));
        right = ops->upload(device, memory, offset, sent + skew, size, 0) == YOKE_OK &&
                ops->download(device, back + skew, memory, offset, size, 0) == YOKE_OK &&
                memcmp(sent + skew, back + skew, size) == 0 && memcmp(back, untouched, skew) == 0 &&
                memcmp(back + skew + size, untouched, GUARD) == 0;
    }
    free(back);
    free(sent);
    return right;
}

static int count_helpers(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (struct dirent *task; (task = readdir(tasks));) {
        char line[300];
        (void)snprintf(line, sizeof line, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(line, "r");
        count += file && fgets(line, sizeof line, file) && strcmp(line, "yoke-transfer\n") == 0;
        assert_true(!file || fclose(file) == 0);
    }
    assert_int_equal(closedir(tasks), 0);
    return count;
}

static void helpers_start_only_for_large_copies_and_allowed_processors(void **state) {
    (void)state;
    cpu_set_t all;
    cpu_set_t one;
    assert_true(round_trip(0, MIB, 0));
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_true(round_trip(0, (size_t)32 * MIB, 0));
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(count_helpers(), 0);
    assert_true(round_trip(0, (size_t)32 * MIB, 0));
    assert_int_equal(count_helpers(), (CPU_COUNT(&all) < 8 ? CPU_COUNT(&all) : 8) - 1);
}

static void copies_of_any_size_and_alignment_are_exact(void **state) {
    (void)state;
    for (size_t size = 1; size <= (size_t)64 * MIB; size *= 4) {
        assert_true(round_trip(0, size, 0));
        assert_true(round_trip(3, size + 1, 5));
        assert_true(round_trip(4093, 2 * size - 1, 63));
    }
}

static void *call_repeatedly(void *argument) {
    const size_t *caller = argument;
    for (size_t size = CALLER_BYTES - *caller; size > 1000; size /= 3)
        if (!round_trip(*caller * CALLER_BYTES, size, *caller))
            return NULL;
    return argument;
}

static void concurrent_callers_keep_their_own_bytes(void **state) {
    (void)state;
    pthread_t threads[CALLERS];
    size_t callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        callers[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, call_repeatedly, &callers[i]), 0);
    }
    size_t right = 0;
    for (size_t i = 0; i < CALLERS; i++) {
        void *result = NULL;
        right += pthread_join(threads[i], &result) == 0 && result;
    }
    assert_int_equal(right, CALLERS);
}

static void pinned_and_partly_pinned_memory_is_copied(void **state) {
    (void)state;
    enum { PINNED = 65536, ALL = 2 * PINNED };
    static _Alignas(4096) uint8_t host[ALL];
    static uint8_t back[ALL];
    assert_int_equal(ops->host_pin(device, host, PINNED), YOKE_OK);
    for (size_t size = PINNED; size <= ALL; size += PINNED) {
        uint32_t flags = size == PINNED ? YOKE_TRANSFER_PINNED : 0;
        scramble(host, size, (uint32_t)size);
        assert_int_equal(ops->upload(device, memory, 0, host, size, flags), YOKE_OK);
        assert_int_equal(ops->download(device, back, memory, 0, size, 0), YOKE_OK);
        assert_memory_equal(host, back, size);
        memset(host, 0, size);
        assert_int_equal(ops->download(device, host, memory, 0, size, flags), YOKE_OK);
        assert_memory_equal(host, back, size);
    }
    ops->host_unpin(device, host);
}

static void finish(yoke_plugin_queue *queue) {
    yoke_plugin_fence *fence = NULL;
    assert_int_equal(ops->fence_create(queue, 0, &fence), YOKE_OK);
    assert_int_equal(ops->fence_wait(device, fence, YOKE_FOREVER), YOKE_OK);
    ops->fence_destroy(device, fence);
}

static void fills_write_every_pattern_size_and_nothing_else(void **state) {
    (void)state;
    enum { COUNT = 1001, BYTES = 16 * (COUNT + 2) };
    static const char *const patterns[] = {"0123456789abcdef", "xyxyxyxyxyxyxyxy"};
    static char found[BYTES];
    yoke_plugin_queue *queue = NULL;
    assert_int_equal(ops->queue_create(device, 0, &queue), YOKE_OK);
    for (size_t p = 0; p < 2; p++) {
        for (size_t size = 1; size <= 16; size *= 2) {
            assert_int_equal(ops->fill(queue, memory, 0, BYTES, "-", 1), YOKE_OK);
            assert_int_equal(ops->fill(queue, memory, size, size * COUNT, patterns[p], size),
                             YOKE_OK);
            finish(queue);
            assert_int_equal(ops->download(device, found, memory, 0, BYTES, 0), YOKE_OK);
            for (size_t i = 0; i < BYTES; i++)
                assert_int_equal(found[i],
                                 i >= size && i < size * (COUNT + 1) ? patterns[p][i % size] : '-');
        }
    }
    ops->queue_destroy(device, queue);
}

/* One GPU opened twice stands in for two. */
static void a_peer_copy_arrives(void **state) {
    (void)state;
    yoke_plugin_device *other = NULL;
    yoke_plugin_memory *theirs = NULL;
    char found[6] = "";
    assert_int_equal(ops->device_open(backend, 0, &other), YOKE_OK);
    assert_int_equal(ops->memory_create(other, 16, &theirs), YOKE_OK);
    assert_int_equal(ops->upload(device, memory, 7, "peers", 6, 0), YOKE_OK);
    assert_int_equal(ops->peer_copy(other, theirs, 3, device, memory, 7, 6), YOKE_OK);
    assert_int_equal(ops->download(other, found, theirs, 3, 6, 0), YOKE_OK);
    assert_string_equal(found, "peers");
    ops->memory_destroy(other, theirs);
    ops->device_close(other);
}

static void too_much_memory_is_refused_and_harms_nothing(void **state) {
    (void)state;
    yoke_plugin_memory *huge = NULL;
    assert_int_equal(ops->memory_create(device, (uint64_t)1 << 42, &huge),
                     YOKE_ERROR_DEVICE_MEMORY);
    assert_true(round_trip(0, 100, 0));
}

int main(void) {
    require_device("backend=cuda");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_start_only_for_large_copies_and_allowed_processors),
        cmocka_unit_test(copies_of_any_size_and_alignment_are_exact),
        cmocka_unit_test(concurrent_callers_keep_their_own_bytes),
        cmocka_unit_test(pinned_and_partly_pinned_memory_is_copied),
        cmocka_unit_test(fills_write_every_pattern_size_and_nothing_else),
        cmocka_unit_test(a_peer_copy_arrives),
        cmocka_unit_test(too_much_memory_is_refused_and_harms_nothing),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
