#include "memory.h"

#include "device.h"
#include "image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SLOT_ALIGNMENT 256 /* the most that Vulkan lets a device ask of a buffer's offset */
#define LARGEST_SLOT (4 * MIB)
#define FIRST_SLAB_BYTES (2 * MIB)
#define SLAB_DOUBLINGS 5
#define FEWEST_SLOTS 4

typedef struct slab {
    struct slab *next, **link; /* in `owner->roomy`; `link` points to what points here */
    size_class *owner;
    block block;
    uint64_t slot_bytes;
    uint32_t slot_count, free_count;
    uint32_t free_slots[];
} slab;

static size_t class_of(uint64_t bytes, uint64_t *slot_bytes) {
    uint64_t step = SLOT_ALIGNMENT;
    size_t skipped = 0;
    for (; bytes > 8 * step; step *= 2)
        skipped += 4;
    *slot_bytes = round_up(bytes, step);
    return skipped + *slot_bytes / step - 1;
}

static void link_slab(slab *self) {
    self->link = &self->owner->roomy;
    self->next = *self->link;
    if (self->next)
        self->next->link = &self->next;
    *self->link = self;
}

static void unlink_slab(slab *self) {
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
}

/* A class's slabs grow, so that one buffer wastes little and many need few allocations. */
static VkResult add_slab(yoke_plugin_device *device, size_class *owner, uint64_t slot_bytes) {
    uint64_t bytes = FIRST_SLAB_BYTES << smaller(owner->slab_count, SLAB_DOUBLINGS);
    uint32_t count = (uint32_t)larger(bytes / slot_bytes, FEWEST_SLOTS);
    slab *self = malloc(sizeof *self + count * sizeof self->free_slots[0]);
    if (!self)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = block_create(device, BLOCK_DEVICE, count * slot_bytes, &self->block);
    if (result) {
        free(self);
        return result;
    }
    self->owner = owner;
    self->slot_bytes = slot_bytes;
    self->slot_count = self->free_count = count;
    for (uint32_t i = 0; i < count; i++)
        self->free_slots[i] = count - 1 - i;
    owner->slab_count++;
    link_slab(self);
    return VK_SUCCESS;
}

static VkResult take_slot(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory *memory) {
    uint64_t slot_bytes = 0;
    size_class *owner = &device->classes[class_of(bytes, &slot_bytes)];
    pthread_mutex_lock(&device->lock);
    VkResult result = owner->roomy ? VK_SUCCESS : add_slab(device, owner, slot_bytes);
    if (!result) {
        slab *from = owner->roomy;
        uint32_t slot = from->free_slots[--from->free_count];
        *memory = (yoke_plugin_memory){from->block, slot * slot_bytes, from, NULL};
        if (from->free_count == 0)
            unlink_slab(from);
    }
    pthread_mutex_unlock(&device->lock);
    return result;
}

/* An empty slab goes back at once: the core keeps a pool of its own. */
static void return_slot(yoke_plugin_device *device, const yoke_plugin_memory *memory) {
    slab *to = memory->slab;
    pthread_mutex_lock(&device->lock);
    if (to->free_count == 0)
        link_slab(to);
    to->free_slots[to->free_count++] = (uint32_t)(memory->offset / to->slot_bytes);
    bool empty = to->free_count == to->slot_count;
    if (empty) {
        unlink_slab(to);
        to->owner->slab_count--;
    }
    pthread_mutex_unlock(&device->lock);
    if (empty) {
        block_destroy(device, &to->block);
        free(to);
    }
}

yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory) {
    uint64_t limit = device->adapter->info.max_allocation_bytes;
    if (bytes > limit)
        return yoke_plugin_fail(device->host, YOKE_ERROR_DEVICE_MEMORY, 0,
                                "spirv: cannot allocate %" PRIu64 " bytes: the device's "
                                "maxMemoryAllocationSize is %" PRIu64,
                                bytes, limit);
    yoke_plugin_memory *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(device->host);
    /* A buffer may still fit by itself where a whole slab does not. */
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (bytes <= LARGEST_SLOT)
        result = take_slot(device, bytes, self);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        result = block_create(device, BLOCK_DEVICE, round_up(bytes, 4), &self->block);
    if (result) {
        free(self);
        char action[64];
        (void)snprintf(action, sizeof action, "allocate %" PRIu64 " bytes", bytes);
        return vulkan_status(device->host, result, action);
    }
    *memory = self;
    return YOKE_OK;
}

yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host) {
    yoke_plugin_memory *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(device->host);
    VkResult result = block_create(device, BLOCK_STAGING, bytes, &self->block);
    if (result) {
        free(self);
        return vulkan_status(device->host, result, "allocate staging memory");
    }
    *memory = self;
    *host = self->block.mapped;
    return YOKE_OK;
}

static const char *import_obstacle(const yoke_plugin_device *device, uintptr_t address,
                                   uint64_t bytes) {
    const adapter *from = device->adapter;
    if (!from->import_alignment)
        return "spirv: the device cannot work on host memory in place";
    /* A kernel that overruns a few bytes then hits the rest of a slot, and not the host's heap. */
    if (bytes < SLOT_ALIGNMENT && from->info.kind == YOKE_DEVICE_CPU)
        return "spirv: memory this small is copied";
    if (address % from->info.offset_alignment)
        return "spirv: the address does not meet minStorageBufferOffsetAlignment";
    if (bytes > from->info.max_allocation_bytes - 2 * from->import_alignment)
        return "spirv: the memory is larger than maxMemoryAllocationSize";
    if (device->allocations >= device->limits->maxMemoryAllocationCount / 2)
        return "spirv: importing more memory would use up maxMemoryAllocationCount";
    return NULL;
}

/* A GPU's driver pins imported pages for writing. With read-only ones, Intel's fails only at the
 * first submission, and loses the device. Before Linux 5.14 all pages count as read-only. */
static bool may_pin(const adapter *from, void *pages, uint64_t bytes) {
    enum { POPULATE_WRITE = 23 }; /* MADV_POPULATE_WRITE, which changes no byte */
    return from->info.kind == YOKE_DEVICE_CPU || madvise(pages, bytes, POPULATE_WRITE) == 0;
}

yoke_status memory_import(yoke_plugin_device *device, void *host, uint64_t bytes,
                          yoke_access access, yoke_plugin_memory **memory) {
    const char *obstacle = import_obstacle(device, (uintptr_t)host, bytes);
    uint64_t page = device->adapter->import_alignment;
    uint64_t skipped = obstacle ? 0 : (uintptr_t)host % page;
    if (!obstacle && access == YOKE_READ &&
        !may_pin(device->adapter, (char *)host - skipped, skipped + bytes))
        obstacle = "spirv: a GPU cannot import read-only pages";
    if (obstacle)
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, 0, obstacle);
    yoke_plugin_memory *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(device->host);
    self->offset = skipped;
    VkResult result = block_import(device, (char *)host - self->offset,
                                   round_up(self->offset + bytes, page), &self->block);
    if (result) {
        free(self);
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, result,
                                  "spirv: the driver cannot import this memory");
    }
    *memory = self;
    return YOKE_OK;
}

void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    image_destroy(device, memory->image);
    if (memory->slab)
        return_slot(device, memory);
    else
        block_destroy(device, &memory->block);
    free(memory);
}

yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes) {
    const adapter *from = device->adapter;
    uint64_t total = from->info.memory_bytes, budget = total, used = device->heap_bytes;
    if (adapter_has(from, "VK_EXT_memory_budget")) {
        VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
        VkPhysicalDeviceMemoryProperties2 all = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &heaps};
        device->backend->vk.GetPhysicalDeviceMemoryProperties2(from->handle, &all);
        budget = heaps.heapBudget[from->heap];
        used = heaps.heapUsage[from->heap];
    }
    *free_bytes = budget - smaller(used, budget);
    *total_bytes = total;
    return YOKE_OK;
}
