/* The device's memory, which starts as garbage; transfers; and the list of pinned host ranges. */
#include "mock.h"

#include "common/images.h"

typedef struct pin {
    struct pin *next;
    uintptr_t start;
    uint64_t bytes;
} pin;

/* No byte is 0, 0xff or a small number, which kernels often write. Read as floats or doubles, the
 * values are of moderate size, so that adding to one changes it. Each word of 8 bytes differs from
 * the next three in every byte, so neighbouring varieties never agree. */
void garbage_init(yoke_plugin_backend *backend) {
    static const unsigned char exponents[] = {0xc0, 0x41, 0xc1, 0x40};
    for (size_t i = 0; i < GARBAGE_BYTES; i++)
        backend->garbage[i] = i % 4 == 3 ? exponents[i / 8 % 4]
                                         : (unsigned char)(0x81 + (i / 8 * 37 + i % 8 * 11) % 126);
}

/* The garbage for address `at`, and how much of `bytes` it covers. */
static const unsigned char *garbage_at(const yoke_plugin_backend *backend, const void *at,
                                       size_t variety, uint64_t *bytes) {
    size_t start = garbage_index(at, variety);
    if (*bytes > GARBAGE_BYTES - start)
        *bytes = GARBAGE_BYTES - start;
    return backend->garbage + start;
}

void garbage_fill(const yoke_plugin_backend *backend, void *to, uint64_t bytes, size_t variety) {
    for (uint64_t done = 0, step = 0; done < bytes; done += step) {
        step = bytes - done;
        const unsigned char *garbage = garbage_at(backend, (char *)to + done, variety, &step);
        memcpy((char *)to + done, garbage, step);
    }
}

bool garbage_intact(const yoke_plugin_backend *backend, const void *at, uint64_t bytes,
                    size_t variety) {
    for (uint64_t done = 0, step = 0; done < bytes; done += step) {
        step = bytes - done;
        const unsigned char *garbage = garbage_at(backend, (const char *)at + done, variety, &step);
        if (memcmp((const char *)at + done, garbage, step) != 0)
            return false;
    }
    return true;
}

static yoke_status memory_new(yoke_plugin_device *device, void *data, uint64_t bytes,
                              yoke_plugin_memory **made) {
    if (bytes == 0)
        return violation(device, "memory of 0 bytes");
    yoke_plugin_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return NO_MEMORY(device);
    memory->device = device;
    memory->data = data;
    memory->bytes = bytes;
    memory->references = 1;
    device->counts[COUNT_ALLOCATIONS]++;
    *made = memory;
    return YOKE_OK;
}

static yoke_status reserve(yoke_plugin_device *device, uint64_t bytes) {
    const yoke_device_info *info = device->info;
    pthread_mutex_lock(&device->lock);
    uint64_t room = info->memory_bytes - (uint64_t)device->counts[COUNT_BYTES];
    bool fits = bytes <= room && bytes <= info->max_allocation_bytes;
    if (fits)
        device->counts[COUNT_BYTES] += (int64_t)bytes;
    pthread_mutex_unlock(&device->lock);
    if (fits)
        return YOKE_OK;
    return FAIL(device, YOKE_ERROR_DEVICE_MEMORY,
                "%s cannot allocate %" PRIu64 " bytes: %" PRIu64 " of %" PRIu64
                " are free (mock.memory), and the largest allocation is %" PRIu64,
                info->name, bytes, room, info->memory_bytes, info->max_allocation_bytes);
}

yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory) {
    TRY(faults_enter(device, FAULT_ALLOC, "an allocation"));
    TRY(reserve(device, bytes));
    void *block = NULL;
    uint64_t total = GUARD_BYTES + bytes + GUARD_BYTES; /* `bytes` is below 2^63 */
    yoke_status status = posix_memalign(&block, BASE_ALIGNMENT, total)
                             ? NO_MEMORY(device)
                             : memory_new(device, (char *)block + GUARD_BYTES, bytes, memory);
    if (status != YOKE_OK) {
        free(block);
        device->counts[COUNT_BYTES] -= (int64_t)bytes;
        return status;
    }
    garbage_fill(device->backend, block, total, 0);
    (*memory)->block = block;
    return YOKE_OK;
}

yoke_status memory_import(yoke_plugin_device *device, void *host, uint64_t bytes,
                          yoke_access access, yoke_plugin_memory **memory) {
    if (!(device->info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY))
        return FAIL(device, YOKE_ERROR_UNSUPPORTED, "mock.shared_memory is off");
    TRY(device_enter_optional(device, "memory_import"));
    TRY(memory_new(device, host, bytes, memory));
    (*memory)->imported = true;
    (*memory)->readonly = access == YOKE_READ;
    return YOKE_OK;
}

yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory) {
    TRY(faults_enter(device, FAULT_CALL, "memory_wrap"));
    return memory_new(device, pointer, bytes, memory);
}

void memory_drop(yoke_plugin_memory *memory) {
    if (--memory->references)
        return;
    free(memory->block);
    free(memory);
}

static bool in_use(yoke_plugin_device *device, const yoke_plugin_arg *range) {
    if (range->memory->references == 1)
        return false;
    pthread_mutex_lock(&device->lock);
    bool conflict = schedule_conflicts(device, range);
    pthread_mutex_unlock(&device->lock);
    return conflict;
}

void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    yoke_plugin_arg all = memory_range(memory, 0, memory->bytes, YOKE_WRITE);
    if (in_use(device, &all))
        (void)violation(device, "memory_destroy of memory that an unfinished command uses");
    memory->destroyed = true;
    device->counts[memory->staging ? COUNT_STAGING : COUNT_ALLOCATIONS]--;
    if (memory->block && !memory->staging)
        device->counts[COUNT_BYTES] -= (int64_t)memory->bytes;
    memory_drop(memory);
}

/* Its native pointers are the host's. No memory lies in the first page, where offsets start. */
yoke_status memory_locate(yoke_plugin_device *device, const void *pointer, uint64_t bytes,
                          yoke_plugin_memory **memory, uint64_t *offset) {
    enum { FIRST_PAGE = 4096 };
    TRY(faults_enter(device, FAULT_CALL, "memory_locate"));
    if ((uintptr_t)pointer < FIRST_PAGE)
        return FAIL(device, YOKE_ERROR_ARGUMENT, "the %" PRIu64 " bytes at %p are no memory of %s",
                    bytes, pointer, device->info->name);
    if (!device->addresses) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        TRY(memory_new(device, (void *)(uintptr_t)FIRST_PAGE, INT64_MAX, &device->addresses));
        device->counts[COUNT_ALLOCATIONS]--;
    }
    *memory = device->addresses;
    *offset = (uintptr_t)pointer - FIRST_PAGE;
    return YOKE_OK;
}

void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    (void)device;
    return memory->data;
}

/* A kernel gets one of the delegate's, so what the delegate would refuse is refused now. */
yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *image,
                         yoke_plugin_memory **memory) {
    static const uint64_t most[3] = {1 << 16, 1 << 16, 1 << 14};
    TRY(image_check_size(device->backend->host, "the mock device", image, most));
    const delegate *to = &device->backend->delegates[DELEGATE_OPENCL];
    if (to->ops.image_create) {
        yoke_plugin_memory *trial = NULL;
        TRY(to->ops.image_create(to->device, image, &trial));
        to->ops.memory_destroy(to->device, trial);
    }
    TRY(memory_create(device, image_bytes(image), memory));
    (*memory)->image = *image;
    return YOKE_OK;
}

yoke_status memory_handle(yoke_plugin_device *device, yoke_plugin_memory *memory, uint64_t offset,
                          uint64_t bytes, void **handle) {
    const yoke_plugin_arg range = memory_range(memory, offset, bytes, YOKE_READ);
    TRY(memory_check(device, &range, "memory_handle"));
    *handle = memory->data + offset;
    return YOKE_OK;
}

yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes) {
    TRY(faults_enter(device, FAULT_CALL, "memory_info"));
    *total_bytes = device->info->memory_bytes;
    *free_bytes = *total_bytes - (uint64_t)device->counts[COUNT_BYTES];
    return YOKE_OK;
}

yoke_status memory_check(yoke_plugin_device *device, const yoke_plugin_arg *range,
                         const char *operation) {
    const yoke_plugin_memory *memory = range->memory;
    if (!memory || memory->device != device || memory->destroyed)
        return violation(device, "%s on memory that this device does not hold", operation);
    if (range->offset > memory->bytes || range->length > memory->bytes - range->offset)
        return violation(device, "%s on %" PRIu64 " bytes at offset %" PRIu64 " of %" PRIu64,
                         operation, range->length, range->offset, memory->bytes);
    if (memory->staging && strcmp(operation, "copy_rect") != 0)
        return violation(device, "%s on staging memory", operation);
    if (memory->readonly && (range->access & YOKE_WRITE))
        return violation(device, "%s writes memory that was imported for reading", operation);
    return YOKE_OK;
}

static bool is_pinned(yoke_plugin_device *device, const void *host, uint64_t bytes) {
    uintptr_t start = (uintptr_t)host;
    pthread_mutex_lock(&device->lock);
    const pin *each = device->pins;
    while (each && (start < each->start || start + bytes > each->start + each->bytes))
        each = each->next;
    pthread_mutex_unlock(&device->lock);
    return each != NULL;
}

static yoke_status check_idle(yoke_plugin_device *device, yoke_plugin_arg range,
                              const char *operation) {
    TRY(memory_check(device, &range, operation));
    if (in_use(device, &range))
        return violation(device, "%s conflicts with an unfinished command", operation);
    return YOKE_OK;
}

static yoke_status check_transfer(yoke_plugin_device *device, yoke_plugin_arg range,
                                  const void *host, uint32_t flags, const char *operation) {
    TRY(check_idle(device, range, operation));
    if (range.memory->imported)
        return violation(device, "%s on imported memory", operation);
    if ((flags & YOKE_TRANSFER_PINNED) && !is_pinned(device, host, range.length))
        return violation(device, "%s calls host memory pinned that is not", operation);
    return YOKE_OK;
}

/* A transfer that fails spoils its destination, as the interface allows. */
static yoke_status transfer(yoke_plugin_device *device, yoke_status status, void *to,
                            const void *from, uint64_t bytes) {
    device->counts[COUNT_MOVED_BYTES] += status == YOKE_OK ? (int64_t)bytes : 0;
    if (status == YOKE_OK)
        memcpy(to, from, bytes);
    else if (status == YOKE_ERROR_DEVICE)
        garbage_fill(device->backend, to, bytes, 0);
    return status;
}

yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    TRY(check_transfer(device, memory_range(to, offset, bytes, YOKE_WRITE), from, flags, "upload"));
    return transfer(device, faults_enter(device, FAULT_UPLOAD, "an upload"), to->data + offset,
                    from, bytes);
}

yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    TRY(check_transfer(device, memory_range(from, offset, bytes, YOKE_READ), to, flags,
                       "download"));
    return transfer(device, faults_enter(device, FAULT_DOWNLOAD, "a download"), to,
                    from->data + offset, bytes);
}

yoke_status memory_peer_copy(yoke_plugin_device *to_device, yoke_plugin_memory *to,
                             uint64_t to_offset, yoke_plugin_device *from_device,
                             yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    /* A status cannot say which of the two is lost; a copy through the host finds out. */
    if (from_device->lost || to_device->lost)
        return FAIL(to_device, YOKE_ERROR_UNSUPPORTED, "mock: no peer_copy with a lost device");
    TRY(check_idle(to_device, memory_range(to, to_offset, bytes, YOKE_WRITE), "peer_copy"));
    TRY(check_idle(from_device, memory_range(from, from_offset, bytes, YOKE_READ), "peer_copy"));
    return transfer(to_device, device_enter_optional(to_device, "peer_copy"), to->data + to_offset,
                    from->data + from_offset, bytes);
}

yoke_status host_pin(yoke_plugin_device *device, void *host, uint64_t bytes) {
    TRY(device_enter_optional(device, "host_pin"));
    pin *made = malloc(sizeof *made);
    if (!made)
        return NO_MEMORY(device);
    pthread_mutex_lock(&device->lock);
    *made = (pin){device->pins, (uintptr_t)host, bytes};
    device->pins = made;
    pthread_mutex_unlock(&device->lock);
    device->counts[COUNT_PINNED]++;
    return YOKE_OK;
}

void host_unpin(yoke_plugin_device *device, void *host) {
    pthread_mutex_lock(&device->lock);
    pin **link = &device->pins;
    while (*link && (*link)->start != (uintptr_t)host)
        link = &(*link)->next;
    pin *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&device->lock);
    if (found)
        device->counts[COUNT_PINNED]--;
    else
        (void)violation(device, "host_unpin of memory that is not pinned");
    free(found);
}
