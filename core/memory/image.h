/* Images. A kernel's image is a second copy of a range of a buffer, in the form that the device's
 * texture units read. It is a storage of its own, which ordinary queued copies fill and write back,
 * so ordering, graphs and traces cover it. The buffer stays the true copy: an image may be dropped
 * whenever no launch holds it. Call these with the context locked. */
#ifndef CORE_MEMORY_IMAGE_H
#define CORE_MEMORY_IMAGE_H

#include "memory/storage.h"

/* What tells one image of a storage from another. */
typedef struct image_key {
    yoke_device *device;
    range span;
    yoke_plugin_image format;
    bool is_flat; /* it is plain memory: a yoke_plugin_flat_image, and then the rows */
} image_key;

typedef struct image {
    struct image *next; /* of the same buffer; the last used comes first */
    storage *storage;   /* its own, which owns this struct */
    image_key key;
    uint64_t changes;    /* writes to it, or to its range of the buffer */
    uint64_t current_at; /* what `changes` was when the two were last made equal; 0: never */
    uint64_t losses;     /* the context's count at that time */
} image;

/* Finds or makes an image of the storage, and holds the image's own storage. It may unlock. */
yoke_status image_get(storage *buffer, const image_key *key, image **found);
/* Whether it holds what the buffer does. */
bool image_is_current(const image *self);

/* Whether only the plugin's `copy` and kernels can reach the storage's bytes. */
static inline bool storage_is_opaque(const storage *self) {
    return self->image && !self->image->key.is_flat;
}

#endif
