#include "memory/image.h"

#include <stdlib.h>
#include <string.h>

/* Of one storage, such as the slices of a volume; it bounds the work that each write does. */
#define MOST_IMAGES 16

static bool keys_match(const image_key *a, const image_key *b) {
    return a->device == b->device && a->is_flat == b->is_flat && a->span.begin == b->span.begin &&
           a->span.end == b->span.end && memcmp(&a->format, &b->format, sizeof a->format) == 0;
}

/* An eviction, which locks it, or a failure takes its bytes. */
static bool is_intact(const image *self) {
    const storage *own = self->storage;
    range whole = {0, own->bytes};
    return ranges_cover(own->replicas ? &own->replicas->valid : &own->zeros, whole);
}

static yoke_status create(yoke_context *context, const image_key *key, image **made) {
    image *self = malloc(sizeof *self);
    if (!self)
        return error_host_memory();
    *self = (image){.key = *key};
    uint64_t header = key->is_flat ? sizeof(yoke_plugin_flat_image) : 0;
    yoke_status status = storage_create(context, header + range_size(key->span), &self->storage);
    if (status) {
        free(self);
        return status;
    }
    *made = self->storage->image = self;
    return YOKE_OK;
}

yoke_status image_get(storage *buffer, const image_key *key, image **found) {
    image **link = &buffer->images;
    for (size_t seen = 1; *link && !keys_match(&(*link)->key, key) && seen < MOST_IMAGES; seen++)
        link = &(*link)->next;
    image *old = *link;
    if (old && keys_match(&old->key, key) && is_intact(old))
        *found = old;
    else
        TRY(create(buffer->context, key, found));
    if (old)
        *link = old->next;
    (*found)->next = buffer->images;
    buffer->images = *found;
    storage_hold((*found)->storage);
    if (old && old != *found)
        storage_drop(old->storage);
    return YOKE_OK;
}

bool image_is_current(const image *self) {
    return self->current_at && self->current_at == self->changes &&
           self->losses == self->storage->context->memory->losses;
}

void images_note_write(storage *self, range span) {
    if (self->image)
        self->image->changes++;
    for (image *each = self->images; each; each = each->next)
        each->changes += range_overlaps(each->key.span, span);
}

void images_drop(storage *self) {
    for (image *first; (first = self->images);) {
        self->images = first->next;
        storage_drop(first->storage);
    }
}
