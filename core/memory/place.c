#include "memory/place.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "queue/queue.h"

#include <inttypes.h>

/* A view gets room for its whole buffer while that is at most this part of the device's memory. */
#define WHOLE_BUFFER_SHARE 4
/* And always up to this size, where parts would save nothing. */
#define SMALL_BUFFER_BYTES ((uint64_t)64 << 10)
/* Of one storage on one device; it bounds the work that each write does. */
#define MOST_REPLICAS 32

/* Bindings of one storage that overlap, and so should be the same memory to the kernel. */
typedef struct cluster {
    storage *storage;
    range hull;
    uint64_t alignment; /* the greatest */
    operand *members[YOKE_MAX_PARAMS];
    size_t count;
} cluster;

static uint64_t offset_alignment(const operand *use, const yoke_device *device) {
    uint64_t rule = device->info.offset_alignment;
    uint64_t larger = rule > use->alignment ? rule : use->alignment;
    return use->alignment && larger > 1 ? larger : 1;
}

static bool fits(const replica *where, const operand *use, const yoke_device *device) {
    if (!range_contains(where->span, use->span))
        return false;
    uint64_t offset = use->span.begin - where->span.begin;
    if (offset && offset % offset_alignment(use, device))
        return false;
    return !use->alignment || !(where->address & (use->alignment - 1));
}

static bool place_one_if_ready(const yoke_queue *queue, operand *use) {
    const storage *self = use->storage;
    if (!storage_is_free(self) || master_applies(self))
        return false;
    for (use->replica = self->replicas; use->replica; use->replica = use->replica->next) {
        use->memory = replica_memory_on(use->replica, queue->device);
        if (use->memory && fits(use->replica, use, queue->device) &&
            (!(use->access & YOKE_READ) || ranges_cover(&use->replica->valid, use->span)))
            return hazards_only_own(use->replica, queue) || !hazards_need_host(queue, use);
    }
    return false;
}

static bool aliases(const operand *a, const operand *b) {
    return a->storage == b->storage && range_overlaps(a->span, b->span);
}

bool place_if_ready(const yoke_queue *queue, operand *operands, size_t count) {
    for (operand *use = operands; use < operands + count; use++) {
        use->fetched = false;
        if (!place_one_if_ready(queue, use))
            return false;
        for (const operand *earlier = operands; earlier < use; earlier++)
            if (earlier->replica != use->replica && aliases(earlier, use) &&
                ((earlier->access | use->access) & YOKE_WRITE))
                return false;
    }
    return true;
}

/* Adds the operand if one replica that starts at the hull's start would suit them all. */
static bool join(cluster *group, operand *use, const yoke_device *device) {
    uint64_t alignment = offset_alignment(use, device);
    uint64_t begin = use->span.begin < group->hull.begin ? use->span.begin : group->hull.begin;
    if ((group->hull.begin - begin) % group->alignment || (use->span.begin - begin) % alignment)
        return false;
    group->hull.begin = begin;
    group->hull.end = use->span.end > group->hull.end ? use->span.end : group->hull.end;
    group->alignment = alignment > group->alignment ? alignment : group->alignment;
    group->members[group->count++] = use;
    return true;
}

static void gather(cluster *group, operand *first, operand *operands, size_t count,
                   const yoke_device *device) {
    bool joined[YOKE_MAX_PARAMS] = {false};
    group->storage = first->storage;
    group->hull = first->span;
    group->alignment = 1;
    group->count = 0;
    joined[first - operands] = join(group, first, device);
    for (size_t before = 0; before != group->count;) {
        before = group->count;
        for (size_t i = 0; i < count; i++)
            if (!joined[i] && !operands[i].replica && operands[i].storage == first->storage &&
                range_overlaps(operands[i].span, group->hull))
                joined[i] = join(group, &operands[i], device);
    }
}

static bool suits(const replica *where, const cluster *group, const yoke_device *device) {
    for (size_t i = 0; i < group->count; i++)
        if (!fits(where, group->members[i], device))
            return false;
    return true;
}

static yoke_status share_host(job *work, const cluster *group, yoke_device *device,
                              replica **found) {
    storage *self = group->storage;
    uint64_t most = device->info.max_allocation_bytes;
    if (!(device->info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY) || !device->ops->memory_import ||
        self->image || (most && self->bytes > most) || (self->master && self->master->device))
        return YOKE_OK;
    TRY(heap_ensure_host(work, self));
    if (!suits(self->host, group, device))
        return YOKE_OK;
    TRY(replica_import(self->host, device));
    *found = replica_memory_on(self->host, device) ? self->host : NULL;
    return YOKE_OK;
}

/* The master, or else one that is current, or else the largest. */
static replica *best_existing(const job *work, const cluster *group, const yoke_device *device) {
    replica *best = NULL;
    bool best_current = false;
    for (replica *each = group->storage->replicas; each; each = each->next) {
        if (each->device != device || !suits(each, group, device))
            continue;
        if (each == group->storage->master)
            return each;
        if (work->exact_size && !each->needed && !group->storage->image &&
            each->capacity != range_size(group->hull))
            continue;
        bool current = ranges_cover(&each->valid, group->hull);
        if (!best || current > best_current ||
            (current == best_current && each->capacity > best->capacity)) {
            best = each;
            best_current = current;
        }
    }
    return best;
}

static yoke_status limit_replicas(job *work, storage *self, const yoke_device *device) {
    size_t count = 0;
    replica *oldest = NULL;
    for (replica *each = self->replicas; each; each = each->next) {
        count += each->device == device;
        if (each->device == device && !each->needed && range_size(each->span) < self->bytes)
            oldest = each;
    }
    if (count < MOST_REPLICAS || !oldest)
        return YOKE_OK;
    return coherence_evict(work, oldest, "its part of the buffer makes way for another");
}

/* A kernel's view is often followed by others, so it gets room for its whole buffer. A copy takes
 * no more than it needs of its source, or of a destination that lives on another device. */
static bool wants_whole(const cluster *group, const yoke_device *device) {
    const operand *use = group->members[0];
    if (use->alignment || group->storage->bytes <= SMALL_BUFFER_BYTES)
        return true;
    for (const replica *each = group->storage->replicas; each; each = each->next)
        if (each->device && each->device != device)
            return false;
    return use->access & YOKE_WRITE;
}

static yoke_status make_replica(job *work, const cluster *group, yoke_device *device,
                                replica **made) {
    storage *self = group->storage;
    const replica whole = {.span = {0, self->bytes}};
    if (self->image)
        return heap_allocate(work, self, device, whole.span, false, made);
    if (!work->exact_size && wants_whole(group, device) && range_size(group->hull) < self->bytes &&
        self->bytes <= device->heap->limit / WHOLE_BUFFER_SHARE && suits(&whole, group, device)) {
        yoke_status status = heap_allocate(work, self, device, whole.span, true, made);
        if (status != YOKE_ERROR_DEVICE_MEMORY)
            return status;
    }
    TRY(limit_replicas(work, self, device));
    return heap_allocate(work, self, device, group->hull, false, made);
}

static yoke_status place_cluster(job *work, const cluster *group, yoke_device *device) {
    replica *chosen = NULL;
    TRY(share_host(work, group, device, &chosen));
    if (!chosen)
        chosen = best_existing(work, group, device);
    if (!chosen)
        TRY(make_replica(work, group, device, &chosen));
    chosen->needed = true;
    for (size_t i = 0; i < group->count; i++) {
        group->members[i]->replica = chosen;
        group->members[i]->memory = replica_memory_on(chosen, device);
    }
    return YOKE_OK;
}

/* An argument that is only read can make do with a copy; two that are written cannot. */
static yoke_status check_written_aliases(const operand *operands, size_t count,
                                         const yoke_device *device) {
    for (const operand *use = operands; use < operands + count; use++)
        for (const operand *earlier = operands; earlier < use; earlier++)
            if (earlier->replica != use->replica && aliases(earlier, use) &&
                (earlier->access & use->access & YOKE_WRITE))
                return error_set(YOKE_ERROR_ARGUMENT,
                                 "'%s' and '%s' overlap and are both written, so on %s they must "
                                 "start a multiple of %" PRIu64 " bytes apart",
                                 earlier->name, use->name, device->label,
                                 offset_alignment(use, device));
    return YOKE_OK;
}

static yoke_status attempt(job *work, yoke_device *device, operand *operands, size_t count) {
    job_lock_operands(work, operands, count);
    for (operand *use = operands; use < operands + count; use++) {
        use->replica = NULL;
        use->fetched = false;
        TRY(storage_check(use->storage, use->span, use->access, use->name));
    }
    cluster group;
    /* Those that are written go first, so that they find each other. */
    for (int written = 1; written >= 0; written--) {
        for (operand *use = operands; use < operands + count; use++) {
            if (use->replica || (written && !(use->access & YOKE_WRITE)))
                continue;
            gather(&group, use, operands, count, device);
            TRY(place_cluster(work, &group, device));
        }
    }
    return check_written_aliases(operands, count, device);
}

/* Whether the first attempt can have failed for more than the size of the operands themselves. */
static bool crowded(const job *work, const operand *operands, size_t count) {
    for (const operand *use = operands; use < operands + count; use++)
        if (use->replica && use->replica->device && use->replica->capacity > range_size(use->span))
            return true;
    return work->context->memory->jobs > 1;
}

/* Bytes that several operands share count once. */
static uint64_t bytes_needed(const operand *operands, size_t count) {
    uint64_t needed = 0;
    for (const operand *use = operands; use < operands + count; use++) {
        range rest = use->span;
        for (const operand *other = operands; other < operands + count; other++) {
            bool is_before = other->span.begin < use->span.begin ||
                             (other->span.begin == use->span.begin && other < use);
            if (other->storage == use->storage && is_before && other->span.end > rest.begin)
                rest.begin = other->span.end;
        }
        needed += rest.begin < rest.end ? range_size(rest) : 0;
    }
    return needed;
}

yoke_status place_operands(job *work, yoke_device *device, operand *operands, size_t count) {
    yoke_status status = attempt(work, device, operands, count);
    if (status == YOKE_ERROR_DEVICE_MEMORY && crowded(work, operands, count)) {
        job_end(work);
        job_run_alone(work);
        work->exact_size = true;
        status = attempt(work, device, operands, count);
    }
    if (status != YOKE_ERROR_DEVICE_MEMORY)
        return status;
    return error_wrap(status,
                      "its buffers need %" PRIu64 " bytes at once, and %s may use %" PRIu64
                      " (%s); work on views, or stream the data",
                      bytes_needed(operands, count), device->label, device->heap->limit,
                      yoke_last_error());
}
