/* Begins and ends the public calls on arrays, and converts between handles and arrays. */
#include "call.h"
#include "cell.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct yoke_array {
    object base;
    array *value; /* NULL once it is closed; the engine's lock guards it */
    yoke_device *device;
    yoke_type type;
    size_t ndim;
    int64_t count;
    int64_t lengths[]; /* the shape, then the strides */
};

static void drop_value(object *base, layer *found) {
    yoke_array *self = (yoke_array *)base;
    engine *owner = (engine *)found;
    pthread_mutex_lock(&owner->lock);
    array *value = self->value;
    self->value = NULL;
    value->cell->handles--;
    array_drop(value);
    pthread_mutex_unlock(&owner->lock);
}

static yoke_status close_handle(object *base) {
    service_unlocked(base, drop_value);
    return YOKE_OK;
}

static void destroy_handle(object *base) {
    free(base);
}

static const object_class array_class = {
    .name = "array", .close = close_handle, .destroy = destroy_handle};
OBJECT_LIFETIME(array)

yoke_type yoke_array_type(const yoke_array *self) {
    return self ? self->type : YOKE_UNKNOWN;
}

size_t yoke_array_ndim(const yoke_array *self) {
    return self ? self->ndim : 0;
}

const int64_t *yoke_array_shape(const yoke_array *self) {
    return self ? self->lengths : NULL;
}

const int64_t *yoke_array_strides(const yoke_array *self) {
    return self ? self->lengths + self->ndim : NULL;
}

int64_t yoke_array_count(const yoke_array *self) {
    return self ? self->count : 0;
}

yoke_device *yoke_array_device(const yoke_array *self) {
    return self ? self->device : NULL;
}

void call_fail(call *self, yoke_status status, const char *format, ...) {
    if (self->status)
        return;
    char message[2048];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    self->status = error_set(status, "%s", message);
}

void *call_reserve(call *self, size_t size) {
    void *made = self->status ? NULL : malloc(size);
    return made ? made : FAIL(self, YOKE_ERROR_HOST_MEMORY, "out of host memory");
}

void *call_allocate(call *self, size_t count, size_t size) {
    void *made = self->status ? NULL : calloc(count ? count : 1, size);
    return made ? made : FAIL(self, YOKE_ERROR_HOST_MEMORY, "out of host memory");
}

array *call_own(call *self, array *made) {
    if (self->count == self->capacity) {
        array **grown = call_allocate(self, 2 * self->capacity, sizeof *grown);
        if (!grown) {
            array_drop(made);
            return NULL;
        }
        memcpy(grown, self->made, self->count * sizeof *grown);
        if (self->made != self->few)
            free(self->made);
        self->made = grown;
        self->capacity *= 2;
    }
    return self->made[self->count++] = made;
}

void call_keep_only(call *self, size_t mark, array *const *kept, size_t count) {
    for (size_t i = 0; i < count; i++)
        (void)array_hold(kept[i]);
    while (self->count > mark)
        array_drop(self->made[--self->count]);
    for (size_t i = 0; i < count; i++)
        (void)call_own(self, kept[i]);
}

static void clear(call *self, const char *name) {
    self->engine = NULL;
    self->name = name;
    self->status = YOKE_OK;
    self->recording = false;
    self->made = self->few;
    self->count = 0;
    self->capacity = CALL_FEW;
}

static bool enter(call *self, yoke_context *context) {
    layer *found;
    if (!call_ok(self, service_enter(context, self->name, engine_create, &found, &self->recording)))
        return false;
    self->engine = (engine *)found;
    pthread_mutex_lock(&self->engine->lock);
    return true;
}

static bool is_handle(call *self, const yoke_array *handle) {
    if (handle && handle->base.class == &array_class)
        return true;
    call_fail(self, YOKE_ERROR_ARGUMENT, "%s: the array is %s", self->name,
              handle ? "another kind of handle" : "NULL");
    return false;
}

array *call_array(call *self, const yoke_array *handle) {
    if (self->status || !is_handle(self, handle))
        return NULL;
    if (handle->base.context != self->engine->context)
        return FAIL(self, YOKE_ERROR_ARGUMENT,
                    "the %s array of shape %s belongs to another context; arrays of two contexts "
                    "do not mix, so read it and make it again in this one",
                    yoke_type_name(handle->type), shape_spell(handle->lengths, handle->ndim).text);
    if (!handle->value) {
        self->status = object_released(&handle->base);
        return NULL;
    }
    return call_own(self, array_hold(handle->value));
}

array *call_begin(call *self, const yoke_array *handle, const char *name) {
    clear(self, name);
    if (!is_handle(self, handle) || !enter(self, handle->base.context))
        return NULL;
    return call_array(self, handle);
}

target *call_begin_on(call *self, yoke_device *device, const char *name) {
    clear(self, name);
    if (!device)
        return FAIL(self, YOKE_ERROR_ARGUMENT,
                    "%s: the device is NULL; yoke_context_device gives a context's own", name);
    return enter(self, service_context_of(device)) ? call_target(self, device) : NULL;
}

target *call_begin_among(call *self, const yoke_arg *args, size_t count, const char *name) {
    clear(self, name);
    if (count && !call_ok(self, abi_check(args, "yoke_arg")))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        yoke_arg arg;
        sized_read(&arg, sizeof arg, args, i);
        if (arg.kind == YOKE_ARG_NDARRAY) {
            const array *first = call_begin(self, arg.value.array, name);
            return first ? first->cell->target : NULL;
        }
    }
    return FAIL(self, YOKE_ERROR_TYPE, "at least one operand must be an array, and none is");
}

void call_begin_inside(call *self, layer *found) {
    clear(self, "an array");
    self->engine = (engine *)found;
    pthread_mutex_lock(&self->engine->lock);
}

yoke_status call_end_inside(call *self) {
    call_keep_only(self, 0, NULL, 0);
    if (self->made != self->few)
        free(self->made);
    pthread_mutex_unlock(&self->engine->lock);
    return self->status;
}

static yoke_array *make_handle(call *self, const array *value) {
    yoke_array *made = call_reserve(self, sizeof *made + 2 * value->ndim * sizeof(int64_t));
    if (!made)
        return NULL;
    *made = (yoke_array){.device = value->cell->target->device,
                         .type = value->type,
                         .ndim = value->ndim,
                         .count = value->count};
    memcpy(made->lengths, value->shape, 2 * value->ndim * sizeof(int64_t));
    return made;
}

yoke_status call_end_with(call *self, array *const *values, yoke_array **const *places,
                          size_t count) {
    object *handles[YOKE_MAX_NDIM];
    size_t made = 0;
    for (size_t i = 0; i < count; i++)
        if (places[i] && (*places[i] = self->status ? NULL : make_handle(self, values[i])))
            handles[made++] = &(*places[i])->base;
    for (size_t i = 0; i < count; i++) {
        if (places[i] && self->status) {
            free(*places[i]);
            *places[i] = NULL;
        } else if (places[i] && *places[i]) {
            (*places[i])->value = array_hold(values[i]);
            values[i]->cell->handles++;
        }
    }
    if (!self->engine)
        return self->status;
    (void)call_end_inside(self);
    service_leave(self->engine->context, handles, self->status ? 0 : made, &array_class);
    return self->status;
}

yoke_status call_return(call *self, array *value, yoke_array **place) {
    if (!place)
        call_fail(self, YOKE_ERROR_ARGUMENT, "%s: the place for the result is NULL", self->name);
    return call_end_with(self, &value, &place, 1);
}

yoke_status call_end(call *self) {
    return call_end_with(self, NULL, NULL, 0);
}

bool call_term(call *self, const yoke_arg *arg, term *found) {
    yoke_arg ours;
    *found = (term){0};
    if (self->status || !call_ok(self, ABI_READ(yoke_arg, &ours, arg)))
        return false;
    if (ours.kind == YOKE_ARG_NDARRAY)
        return (found->array = call_array(self, ours.value.array)) != NULL;
    if (!number_from_arg(&ours, &found->number))
        call_fail(self, YOKE_ERROR_TYPE, "%s: an operand is an array or a number, got kind %d%s",
                  self->name, (int)ours.kind,
                  ours.kind == YOKE_ARG_BUFFER ? ", a buffer; see yoke_array_from_buffer" : "");
    return !self->status;
}

bool call_number(call *self, const yoke_arg *arg, const char *what, number *found) {
    term given;
    if (call_term(self, arg, &given) && given.array)
        call_fail(self, YOKE_ERROR_TYPE, "%s must be a number, got an array", what);
    *found = given.number;
    return !self->status;
}
