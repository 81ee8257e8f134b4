/* Arrays from and to the host's memory, and over buffers. */
#include "arrays.h"

#include <stdlib.h>
#include <string.h>

/* A strided view that lies within this many elements is read whole and picked from, which is
 * quicker than building a kernel. Integers up to this many have their range noted on the way in. */
enum { FEW_ELEMENTS = 1 << 14 };

static void note_range(call *c, array *self, const char *data) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int64_t i = 0; i < self->count; i++) {
        number each = number_load(data + i * element_of(self->type)->size, self->type);
        int64_t value = !each.negative && each.bits > INT64_MAX ? INT64_MAX : (int64_t)each.bits;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    (void)array_note_bounds(c, self, least, most);
}

array *array_from(call *c, target *place, const void *data, yoke_type type, const int64_t *shape,
                  size_t ndim) {
    int64_t count = call_check_type(c, place, type) ? shape_count(c, shape, ndim) : -1;
    yoke_buffer *buffer = NULL;
    if (count < 0)
        return NULL;
    pthread_mutex_unlock(&c->engine->lock); /* other threads' arrays go on meanwhile */
    yoke_status status = yoke_buffer_from(c->engine->context, data, (size_t)count, type, &buffer);
    pthread_mutex_lock(&c->engine->lock);
    array *self = call_ok(c, status) ? array_over(c, place, buffer, shape, ndim) : NULL;
    if (self && kind_of(type) == KIND_INTEGER && count <= FEW_ELEMENTS)
        note_range(c, self, data);
    return self;
}

yoke_status yoke_array_from(yoke_device *device, const void *data, yoke_type type,
                            const int64_t *shape, size_t ndim, yoke_array **result) {
    call c;
    target *place = call_begin_on(&c, device, __func__);
    return call_return(&c, array_from(&c, place, data, type, shape, ndim), result);
}

static array *over_buffer(call *c, target *place, yoke_buffer *buffer) {
    buffer_facts facts;
    yoke_buffer *own;
    if (!place || !call_ok(c, service_describe(c->engine->context, buffer, &facts)) ||
        !call_ok(c, yoke_buffer_view(buffer, 0, YOKE_ALL, &own)))
        return NULL;
    array *whole = array_over(c, place, own, &(int64_t){(int64_t)yoke_buffer_count(own)}, 1);
    return whole && cell_share(c, whole->cell) ? whole : NULL;
}

yoke_status yoke_array_from_buffer(yoke_device *device, yoke_buffer *buffer, int64_t offset,
                                   const int64_t *shape, const int64_t *strides, size_t ndim,
                                   yoke_array **result) {
    if (result)
        *result = NULL;
    if (!device)
        TRY(yoke_buffer_device(buffer, &device));
    call c;
    const array *whole = over_buffer(&c, call_begin_on(&c, device, __func__), buffer);
    return call_return(
        &c, whole ? array_checked_view(&c, whole->cell, offset, shape, strides, ndim) : NULL,
        result);
}

static void pick_elements(const array *self, const char *first, char *to) {
    int64_t index[YOKE_MAX_NDIM] = {0}, size = element_of(self->type)->size, at = 0;
    for (int64_t done = 0; done < self->count; done++) {
        memcpy(to + done * size, first + at * size, (size_t)size);
        for (size_t i = self->ndim; i--;) {
            at += self->strides[i];
            if (++index[i] < self->shape[i])
                break;
            at -= self->strides[i] * self->shape[i];
            index[i] = 0;
        }
    }
}

/* With `alone`, the caller holds no plan or other pointer into the engine's state, so the engine's
 * lock is released during the wait. */
static bool read_run(call *c, const array *self, int64_t start, int64_t count, void *data,
                     bool alone) {
    yoke_buffer *buffer = self->cell->buffer;
    if (alone)
        pthread_mutex_unlock(&c->engine->lock);
    yoke_status status = yoke_buffer_read(buffer, (size_t)start, (size_t)count, data);
    if (alone)
        pthread_mutex_lock(&c->engine->lock);
    return call_ok(c, status);
}

static bool read_all(call *c, array *self, char *data, bool alone) {
    if (!self || !self->count)
        return self != NULL;
    int64_t size = element_of(self->type)->size, low, high;
    if (self->cell->op == &operation_number && !c->recording) {
        for (int64_t i = 0; i < self->count; i++)
            number_store(self->cell->value, self->type, data + i * size);
        return true;
    }
    if (c->recording) /* it fails, and says why */
        return call_ok(c, yoke_context_finish(c->engine->context));
    array_extent(self, &low, &high);
    if (array_is_contiguous(self) || high - low >= FEW_ELEMENTS ||
        self->cell->op == &operation_counter) {
        self = array_contiguous(c, self);
        return self && read_run(c, self, self->offset, self->count, data, alone);
    }
    char *run = call_allocate(c, (size_t)(high - low + 1), (size_t)size);
    if (run && array_evaluate(c, self) && read_run(c, self, low, high - low + 1, run, alone))
        pick_elements(self, run + (self->offset - low) * size, data);
    free(run);
    return !c->status;
}

bool array_read(call *c, array *self, void *data) {
    return read_all(c, self, data, false);
}

yoke_status yoke_array_read(yoke_array *handle, void *data) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    if (self && self->count && !data)
        call_fail(&c, YOKE_ERROR_ARGUMENT, "%s: data is NULL", __func__);
    else if (read_all(&c, self, data, true))
        (void)call_check_replays(&c);
    return call_end(&c);
}

yoke_status yoke_array_buffer(yoke_array *handle, yoke_buffer **buffer, int64_t *offset) {
    if (!buffer)
        return error_null("buffer");
    *buffer = NULL;
    call c;
    array *self = call_begin(&c, handle, __func__);
    if (self && !offset && !array_is_contiguous(self))
        call_fail(&c, YOKE_ERROR_ARGUMENT,
                  "this view of shape %s is not contiguous, so it is no buffer; copy it first",
                  SHAPE_OF(self));
    if (!self || !array_evaluate(&c, self) || !cell_share(&c, self->cell))
        return call_end(&c);
    int64_t low = 0, high = -1;
    if (self->count)
        array_extent(self, &low, &high);
    if (offset)
        *offset = self->offset - low;
    size_t count = (size_t)(high - low + 1);
    if (call_ok(&c, yoke_buffer_view(self->cell->buffer, (size_t)low, count, buffer)) &&
        (self->readonly || array_may_repeat(self)))
        (void)call_ok(&c, yoke_buffer_set_readonly(*buffer));
    return call_end(&c);
}
