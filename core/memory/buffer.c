/* Public calls that create, wrap, view, describe and close buffers. Closing a wrap writes the data
 * back to the user's memory. */
#include "memory/buffer.h"
#include "base/thread.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"

#include <stdlib.h>
#include <string.h>

/* There is no later chance for this data, so it gets two. The first failure tells the cause. */
static yoke_status fetch_for_good(job *work, replica *host, range span) {
    saved_error first = {0};
    error_save(&first, coherence_fetch(work, host, span));
    return first.status && coherence_fetch(work, host, span) ? error_restore(&first) : YOKE_OK;
}

/* Writes back all that can be: what is lost does not keep the rest from the user. */
static yoke_status write_back(job *work, storage *self) {
    saved_error failure = {0};
    replica *host = self->host;
    if (self->master && self->master->device)
        error_save(&failure, master_before_use(work, self, host->span, YOKE_READ));
    for (replica *each = self->replicas; each; each = each->next) {
        range rest = each->span, valid;
        for (; each != host && ranges_first(&each->valid, rest, &valid, NULL);
             rest.begin = valid.end)
            error_save(&failure, fetch_for_good(work, host, valid));
    }
    error_save(&failure, hazards_wait(host, host->span, YOKE_WRITE, false));
    range gap;
    if (ranges_gap(&host->valid, host->span, &gap))
        error_save(&failure, coherence_lost(self, gap, NULL));
    return error_restore(&failure);
}

/* Ends yoke's use of the user's memory. A replica that is lent out stays until it is returned. */
static yoke_status give_back(storage *self) {
    yoke_context *context = self->context;
    job work = {.context = context, .user = "release", .uninterruptible = true};
    job_lock(&work, self);
    saved_error failure = {0};
    if (self->wrapped) {
        error_save(&failure, write_back(&work, self));
        ranges_erase(&context->memory->nodes, &context->memory->wraps,
                     addresses_of(self->host->host, self->bytes));
    }
    self->wrapped = false;
    self->ended = true;
    for (replica **link = &self->replicas; *link;) {
        if (self->loans && *link == self->master && (*link)->device)
            link = &(*link)->next;
        else
            heap_release(context, replica_detach(*link));
    }
    job_end(&work);
    return error_restore(&failure);
}

static yoke_status buffer_close(object *base) {
    yoke_buffer *self = (yoke_buffer *)base;
    buffer_unmap_all(self);
    if (self->borrows && !base->context->closed) /* a lazy array that fails here says so later */
        (void)storage_before_write(self->storage);
    yoke_status status = self->borrows ? give_back(self->storage) : YOKE_OK;
    storage_drop(self->storage);
    return status;
}

yoke_status buffer_settle(object *base) {
    storage *data = ((yoke_buffer *)base)->storage;
    storage_hold(data);
    yoke_status status = hazards_wait_to_give_back(data);
    storage_drop(data);
    return status;
}

static void buffer_destroy(object *base) {
    yoke_buffer *self = (yoke_buffer *)base;
    if (self->has_mapped)
        storage_drop_mapper(self->storage);
    free(self);
}

const object_class buffer_class = {"buffer", buffer_close, buffer_destroy};
OBJECT_LIFETIME(buffer)

yoke_status buffer_bytes(size_t count, yoke_type type, uint64_t *bytes) {
    if (!yoke_type_size(type))
        return error_set(YOKE_ERROR_ARGUMENT, "%#x is no element type", (unsigned)type);
    if (__builtin_mul_overflow(count, yoke_type_size(type), bytes) || *bytes > PTRDIFF_MAX)
        return error_set(YOKE_ERROR_ARGUMENT, "%zu elements of %s are more than memory can hold",
                         count, yoke_type_name(type));
    return YOKE_OK;
}

yoke_status buffer_create(storage *data, yoke_type type, yoke_buffer **buffer) {
    yoke_buffer *self = calloc(1, sizeof *self);
    if (!self) {
        storage_drop(data);
        return error_host_memory();
    }
    *self = (yoke_buffer){.storage = data, .span = {0, data->bytes}, .type = type};
    object_init(&self->base, &buffer_class, data->context);
    *buffer = self;
    return YOKE_OK;
}

yoke_status buffer_range(const yoke_buffer *self, size_t start, size_t count, range *span) {
    size_t length = yoke_buffer_count(self), size = yoke_type_size(self->type);
    if (start <= length && count == YOKE_ALL)
        count = length - start;
    if (start > length || count > length - start)
        return error_set(
            YOKE_ERROR_ARGUMENT, "%zu elements from index %zu lie outside '%s', which has %zu",
            count == YOKE_ALL ? 0 : count, start, storage_name(self->storage, NULL), length);
    span->begin = self->span.begin + start * size;
    span->end = span->begin + count * size;
    return YOKE_OK;
}

yoke_status buffer_check(const yoke_buffer *self, const yoke_context *context) {
    if (!self || self->base.class != &buffer_class)
        return error_set(YOKE_ERROR_ARGUMENT, "the buffer is %s",
                         self ? "another kind of handle" : "NULL");
    if (self->base.context != context)
        return error_set(YOKE_ERROR_ARGUMENT, "the buffer belongs to another context");
    return object_check(&self->base);
}

yoke_status buffer_check_writable(const yoke_buffer *self) {
    if (!self->readonly)
        return YOKE_OK;
    return error_set(YOKE_ERROR_ARGUMENT, "'%s' is read-only", storage_name(self->storage, NULL));
}

yoke_status buffer_enter(yoke_buffer *self, const char *call, storage **held) {
    TRY(object_enter((object *)self, &buffer_class, call));
    *held = self->storage;
    storage_hold(*held);
    yoke_status status = storage_check(*held, (range){0, 0}, YOKE_READ, NULL);
    return status ? buffer_leave(*held, status) : YOKE_OK;
}

yoke_status buffer_leave(storage *held, yoke_status status) {
    yoke_context *context = held->context;
    storage_drop(held);
    return context_leave(context, status);
}

static yoke_status make_owned(yoke_context *context, const void *data, size_t count, yoke_type type,
                              yoke_buffer **buffer) {
    uint64_t bytes;
    storage *made;
    TRY(buffer_bytes(count, type, &bytes));
    TRY(storage_create(context, bytes, &made));
    yoke_status status = data ? storage_write_from_host(made, (range){0, bytes}, data) : YOKE_OK;
    if (!status)
        return buffer_create(made, type, buffer);
    storage_drop(made);
    return status;
}

yoke_status yoke_buffer_new(yoke_context *context, size_t count, yoke_type type,
                            yoke_buffer **buffer) {
    if (!buffer)
        return error_null("buffer");
    *buffer = NULL;
    TRY(context_enter(context, __func__));
    return context_leave(context, make_owned(context, NULL, count, type, buffer));
}

yoke_status yoke_buffer_from(yoke_context *context, const void *data, size_t count, yoke_type type,
                             yoke_buffer **buffer) {
    if (!buffer || (!data && count))
        return error_null(buffer ? "data" : "buffer");
    *buffer = NULL;
    TRY(context_enter(context, __func__));
    return context_leave(context, make_owned(context, data, count, type, buffer));
}

static yoke_status make_wrap(yoke_context *context, void *data, size_t count, yoke_type type,
                             bool constant, yoke_buffer **buffer) {
    memory *shared = context->memory;
    uint64_t bytes;
    storage *made;
    range taken;
    TRY(buffer_bytes(count, type, &bytes));
    if (ranges_first(&shared->wraps, addresses_of(data, bytes), &taken, NULL))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "this memory overlaps a buffer that is already wrapped; take a view of "
                         "that buffer, or release it first");
    if (!ranges_reserve(&shared->nodes, 2))
        return error_host_memory();
    TRY(storage_over_host(context, data, bytes, &made));
    TRY(buffer_create(made, type, buffer));
    ranges_set(&shared->nodes, &shared->wraps, addresses_of(data, bytes), made->id);
    made->wrapped = (*buffer)->borrows = true;
    (*buffer)->base.settle = buffer_settle;
    made->constant = (*buffer)->readonly = constant;
    return YOKE_OK;
}

static yoke_status wrap(yoke_context *context, const void *data, size_t count, yoke_type type,
                        bool constant, yoke_buffer **buffer, const char *call) {
    if (!buffer || (!data && count))
        return error_set(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", call, buffer ? "data" : "buffer");
    *buffer = NULL;
    TRY(context_enter(context, call));
    return context_leave(context, make_wrap(context, (void *)data, count, type, constant, buffer));
}

yoke_status yoke_buffer_wrap(yoke_context *context, void *data, size_t count, yoke_type type,
                             yoke_buffer **buffer) {
    return wrap(context, data, count, type, false, buffer, __func__);
}

yoke_status yoke_buffer_wrap_readonly(yoke_context *context, const void *data, size_t count,
                                      yoke_type type, yoke_buffer **buffer) {
    return wrap(context, data, count, type, true, buffer, __func__);
}

static yoke_status make_view(const yoke_buffer *parent, size_t start, size_t count,
                             yoke_buffer **view) {
    range span;
    TRY(buffer_range(parent, start, count, &span));
    storage_hold(parent->storage);
    TRY(buffer_create(parent->storage, parent->type, view));
    (*view)->span = span;
    (*view)->readonly = parent->readonly;
    return YOKE_OK;
}

yoke_status yoke_buffer_view(yoke_buffer *parent, size_t start, size_t count, yoke_buffer **view) {
    if (!view)
        return error_null("view");
    *view = NULL;
    storage *held;
    TRY(buffer_enter(parent, __func__, &held));
    return buffer_leave(held, make_view(parent, start, count, view));
}

size_t yoke_buffer_count(const yoke_buffer *buffer) {
    return buffer ? range_size(buffer->span) / yoke_type_size(buffer->type) : 0;
}

yoke_type yoke_buffer_type(const yoke_buffer *buffer) {
    return buffer ? buffer->type : YOKE_UNKNOWN;
}

yoke_status yoke_buffer_set_label(yoke_buffer *buffer, const char *label) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    char *copy = label ? strdup(label) : NULL;
    if (label && !copy)
        return buffer_leave(held, error_host_memory());
    while (held->locked_by) /* a job may be using the old one */
        context_await(held->context);
    free(held->label);
    held->label = copy;
    return buffer_leave(held, YOKE_OK);
}

yoke_status yoke_buffer_set_readonly(yoke_buffer *buffer) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    buffer->readonly = true;
    return buffer_leave(held, YOKE_OK);
}

yoke_status yoke_buffer_device(yoke_buffer *buffer, yoke_device **device) {
    if (!device)
        return error_null("device");
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    *device = held->master && held->master->device ? held->master->device : held->last_device;
    return buffer_leave(held, *device ? YOKE_OK : device_resolve(held->context, NULL, device));
}
