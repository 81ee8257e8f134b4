/* Memory and transfers. */
#include "cases.h"

static void round_trips(void) {
    static const uint64_t sizes[] = {1, 2, 3, 5, 255, 4096, 4097, 65537};
    block *made[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        made[i] = block_new(sizes[i]);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        block_check(made[i], "an upload and a download");
}

static void ranges(void) {
    static const uint64_t offsets[] = {0, 1, 2, 3, 127, 4093}, lengths[] = {1, 2, 7, 64, 1001};
    block *memory = block_new(4093 + 1001);
    for (size_t o = 0; o < COUNT_OF(offsets); o++)
        for (size_t l = 0; l < COUNT_OF(lengths); l++) {
            block_scramble(memory, offsets[o], lengths[l]);
            block_check(memory, "an upload of a part");
            block_check_range(memory, offsets[o], lengths[l], "a download of a part");
        }
}

/* Past the size at which plugins split a transfer or change its route. */
static void large(void) {
    block *memory = block_new((36 << 20) + 5);
    block_scramble(memory, 3, memory->bytes - 4);
    block_check(memory, "a large upload and download");
}

static void no_room(void) {
    block *kept = block_new(1000);
    yoke_plugin_memory *memory = NULL;
    MUST_FAIL(ops->memory_create(rig.device, (uint64_t)1 << 60, &memory), YOKE_ERROR_DEVICE_MEMORY);
    MUST_FAIL(ops->memory_create(rig.device, UINT64_MAX, &memory), YOKE_ERROR_DEVICE_MEMORY);
    block_check(kept, "a refused allocation");
    block_check(block_new(1000), "a refused allocation");
}

enum { SHARE = 10001 };

static void transfer_share(size_t index, void *shared) {
    for (int round = 0; round < 20; round++) {
        yoke_plugin_memory *own = NULL;
        MUST(ops->memory_create(rig.device, SHARE, &own));
        block_scramble(shared, index * SHARE, SHARE);
        block_check_range(shared, index * SHARE, SHARE, "transfers on several threads");
        ops->memory_destroy(rig.device, own);
    }
}

static void threads(void) {
    block *shared = block_new((uint64_t)THREADS * SHARE);
    rig_threads(transfer_share, shared);
    block_check(shared, "transfers on several threads");
}

/* A plugin that moves whole allocations, or whole words, spoils one side or the other. */
static void beside_kernel(void) {
    block *y = block_new(ALL_BYTES + 99), *x = block_new(ALL_BYTES + 99);
    churn_slowly(rig.queue, y, x);
    MUST(ops->flush(rig.queue));
    for (int round = 0; round < 10; round++) {
        block_scramble(y, ALL_BYTES, 99);
        block_check_range(x, ALL_BYTES, 99, "a download beside a running kernel");
    }
    finish_and_check(rig.queue, y, "an upload beside a running kernel");
}

const conform_case memory_cases[] = {{"memory/round-trip", NEEDS_DEVICE, round_trips},
                                     {"memory/ranges", NEEDS_DEVICE, ranges},
                                     {"memory/large", NEEDS_DEVICE, large},
                                     {"memory/no-room", NEEDS_DEVICE, no_room},
                                     {"memory/threads", NEEDS_DEVICE, threads},
                                     {"memory/beside-kernel", NEEDS_KERNELS, beside_kernel},
                                     {0}};
