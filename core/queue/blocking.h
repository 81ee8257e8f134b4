/* Blocking copies of plugin memory, strided or not, by whatever operations the plugins have.
 *
 * The caller has waited for the commands that conflict. A failure may damage the bytes that were to
 * be written, and no others. Call these with the context locked, which it releases meanwhile. */
#ifndef CORE_QUEUE_BLOCKING_H
#define CORE_QUEUE_BLOCKING_H

#include "base/strided.h"
#include "queue/device.h"

/* One end of a copy: memory of a device or, if `device` is NULL, of the host. */
typedef struct place {
    yoke_device *device;
    yoke_plugin_memory *memory;
    char *host;
    uint32_t flags; /* of the host's: YOKE_TRANSFER_PINNED */
} place;

/* Whether the copy would go straight from one device to the other, and not through the host. */
static inline bool blocking_copy_is_direct(const yoke_device *to, const yoke_device *from,
                                           const strided *copy) {
    return to && from && to != from && to->backend == from->backend && to->ops->peer_copy &&
           !copy->axes;
}

/* Whether the block at that end takes the device so many steps, so close together, that moving its
 * whole range is quicker. False for the host. */
bool blocking_is_too_fine(const yoke_device *device, const strided *copy, copy_end end);

yoke_status blocking_copy(yoke_context *context, const place ends[2], const strided *copy);
/* A direct copy alone. YOKE_ERROR_UNSUPPORTED says that it must go through the host. */
yoke_status blocking_copy_directly(const place ends[2], const strided *copy);

#endif
