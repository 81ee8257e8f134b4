/* Plain arrays as arguments: each is a storage for the length of one launch. */
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "run/arguments.h"

yoke_status plain_arrays_bind(arguments *self, yoke_context *context, const yoke_arg *array,
                              operand *use) {
    uint64_t bytes = range_size(use->span);
    range addresses = {(uintptr_t)array->value.data, (uintptr_t)array->value.data + bytes}, taken;
    if (ranges_first(&context->memory->wraps, addresses, &taken, NULL))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got an array whose memory is wrapped as a buffer; pass that buffer");
    use->storage = NULL;
    for (const operand *earlier = self->operands; earlier < use; earlier++) {
        const storage *other = earlier->storage;
        if (!other->transient)
            continue;
        range theirs = {other->host->address, other->host->address + other->bytes};
        if (theirs.begin == addresses.begin && theirs.end == addresses.end)
            use->storage = earlier->storage;
        else if (range_overlaps(theirs, addresses) && (use->access | earlier->access) & YOKE_WRITE)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "got an array that overlaps the one for '%s', and one of them is "
                             "written; pass a copy",
                             earlier->name);
    }
    if (use->storage) {
        storage_hold(use->storage);
    } else {
        TRY(storage_over_host(context, (void *)array->value.data, bytes, &use->storage));
        use->storage->transient = use->storage->constant = true;
        /* The same array in a later launch is the same data to the profile. */
        use->storage->id = addresses.begin | (uint64_t)1 << 63;
    }
    use->storage->constant &= !(use->access & YOKE_WRITE);
    return YOKE_OK;
}

/* No other thread knows the storage, but an eviction may come for it. */
static yoke_status finish_array(const operand *use, const char *kernel) {
    storage *array = use->storage;
    TRY(hazards_wait_for_writers(array, use->span));
    job work = {.context = array->context,
                .user = kernel,
                .name = use->name,
                .reason = "a plain array is written back"};
    job_lock(&work, array);
    yoke_status status;
    do {
        status = coherence_fetch(&work, array->host, use->span);
        if (!status)
            status = hazards_wait(array->host, use->span, YOKE_WRITE, true);
    } while (!status && !ranges_cover(&array->host->valid, use->span));
    job_end(&work);
    return status;
}

yoke_status plain_arrays_finish(arguments *self, const char *kernel) {
    for (const operand *use = self->operands; use < self->operands + self->count; use++)
        if (use->storage->transient)
            TRY(finish_array(use, kernel));
    return YOKE_OK;
}

/* The caller may put new data in the array, so no eviction may write the old results there. */
static void abandon(storage *array) {
    memory *shared = array->context->memory;
    for (replica *each = array->replicas; each; each = each->next)
        ranges_clear(&shared->nodes, &each->valid);
    array->transient = false; /* so that the same array, given twice, is listed once */
    array->next_orphan = shared->orphans;
    shared->orphans = array;
}

void arguments_release(arguments *self, bool interrupted) {
    for (const operand *use = self->operands; use < self->operands + self->count; use++) {
        if (interrupted && use->storage->transient)
            abandon(use->storage);
        else
            storage_drop(use->storage);
    }
}
