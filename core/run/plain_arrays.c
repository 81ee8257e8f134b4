/* Plain arrays as arguments: each is a storage for the length of one launch. */
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/readback.h"
#include "run/arguments.h"
#include "run/padding.h"

#include <stdlib.h>

/* Finds the storage of an earlier argument that is the same array, and refuses other overlaps. */
static yoke_status find_twin(const arguments *self, range addresses, const yoke_layout *padding,
                             operand *use) {
    use->storage = NULL;
    for (const operand *earlier = self->operands; earlier < use; earlier++) {
        const storage *other = earlier->storage;
        if (!other->transient)
            continue;
        range theirs = addresses_of(other->array.data, other->array.bytes);
        if (theirs.begin == addresses.begin && theirs.end == addresses.end &&
            other->bytes == range_size(use->span) && !other->array.padding == !padding)
            use->storage = earlier->storage;
        else if (range_overlaps(theirs, addresses) && (use->access | earlier->access) & YOKE_WRITE)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "got an array that overlaps the one for '%s', and one of them is "
                             "written; pass a copy",
                             earlier->name);
    }
    return YOKE_OK;
}

static yoke_status create_storage(yoke_context *context, plain_array array, operand *use) {
    uint64_t bytes = range_size(use->span);
    if (array.padding && !(array.padded_copy = calloc(1, bytes)))
        return error_host_memory();
    yoke_status status = storage_over_host(context, array.padding ? array.padded_copy : array.data,
                                           bytes, &use->storage);
    if (status) {
        free(array.padded_copy);
        return status;
    }
    use->storage->array = array;
    use->storage->transient = use->storage->constant = true;
    /* The same array in a later launch is the same data to the profile. */
    use->storage->id = (uintptr_t)array.data | (uint64_t)1 << 63;
    return YOKE_OK;
}

yoke_status plain_arrays_bind(arguments *self, yoke_context *context, const yoke_arg *array,
                              const yoke_layout *padding, operand *use) {
    plain_array given = {(char *)array->value.data, array->count * yoke_type_size(array->type),
                         padding, NULL};
    range addresses = addresses_of(given.data, given.bytes), taken;
    if (ranges_first(&context->memory->wraps, addresses, &taken, NULL))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got an array whose memory is wrapped as a buffer; pass that buffer");
    TRY(find_twin(self, addresses, padding, use));
    if (use->storage)
        storage_hold(use->storage);
    else
        TRY(create_storage(context, given, use));
    use->storage->constant &= !(use->access & YOKE_WRITE);
    self->has_padded_arrays |= padding != NULL;
    return YOKE_OK;
}

void plain_arrays_copy_padded(arguments *self, yoke_context *context, bool back) {
    context_unlock(context);
    for (const operand *use = self->operands; use < self->operands + self->count; use++) {
        const plain_array *array = &use->storage->array;
        if (array->padding && !back)
            padding_add(array->padding, array->padded_copy, array->data, range_size(use->span));
        else if (array->padding && use->access & YOKE_WRITE)
            padding_remove(array->padding, array->data, array->padded_copy, range_size(use->span));
    }
    context_lock(context);
}

static yoke_status finish_array(job *work, const operand *use) {
    storage *array = use->storage;
    work->name = use->name;
    do {
        TRY(coherence_fetch(work, array->host, use->span));
        TRY(hazards_wait(array->host, use->span, YOKE_WRITE, true));
    } while (!ranges_cover(&array->host->valid, use->span));
    return YOKE_OK;
}

/* No other thread knows the storages, but an eviction may come for them. */
yoke_status plain_arrays_finish(arguments *self, const char *kernel) {
    operand arrays[YOKE_MAX_PARAMS];
    size_t count = 0;
    for (const operand *use = self->operands; use < self->operands + self->count; use++)
        if (use->storage->transient)
            arrays[count++] = *use;
    if (!count)
        return YOKE_OK;
    job work = {.context = arrays->storage->context,
                .user = kernel,
                .reason = "a plain array is written back"};
    yoke_status status = readback_and_lock(&work, arrays, count);
    for (size_t i = 0; i < count && !status; i++)
        status = finish_array(&work, &arrays[i]);
    job_end(&work);
    return status;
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
