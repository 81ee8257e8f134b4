/* What the core tells the one layer that is built on yoke.h and lives in this library: arrays/.
 * That layer puts work off, so it must hear of whatever could change the data that the work reads.
 * context/services.h has the calls in the other direction. */
#ifndef CORE_BASE_LAYER_H
#define CORE_BASE_LAYER_H

#include <stdbool.h>
#include <yoke/yoke.h>

typedef struct layer layer;

/* Launches the kernel, or tunes it. */
typedef yoke_status layer_launcher(void *user, const yoke_arg *args, size_t count);

/* All but the last are called with the context unlocked, and may call yoke. */
typedef struct layer_hooks {
    /* The storage with this id, which the layer watches, is about to change. */
    yoke_status (*before_write)(layer *self, uint64_t storage_id);
    /* Any storage may be about to change: a replay or a recording begins, or the mode changes. */
    yoke_status (*before_any_write)(layer *self);
    /* The calling thread's recording is about to end. */
    yoke_status (*before_recording_ends)(layer *self);
    /* Turns each YOKE_ARG_NDARRAY among a kernel's arguments into a buffer or a number, and calls
     * `run`. */
    yoke_status (*launch)(layer *self, yoke_kernel *kernel, const yoke_arg *args, size_t count,
                          layer_launcher *run, void *user);
    /* The context is closing, and its scopes have ended. */
    void (*close)(layer *self);
    void (*free)(layer *self);
} layer_hooks;

struct layer {
    const layer_hooks *hooks;
};

/* With the context locked, which they release meanwhile. Without a layer they do nothing. */
yoke_status layer_before_any_write(yoke_context *context);
yoke_status layer_before_recording_ends(yoke_context *context);
void layer_close(yoke_context *context);

#endif
