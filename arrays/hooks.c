/* Creates and frees the engine, which is a context's state for arrays, and answers the hooks of
 * base/layer.h. */
#include "arrays.h"
#include "task.h"

#include <stdlib.h>

static yoke_status before_write(layer *found, uint64_t storage_id) {
    call c;
    call_begin_inside(&c, found);
    if (storage_id != c.engine->writing)
        (void)storage_evaluate_readers(&c, storage_id, NULL);
    return call_end_inside(&c);
}

static yoke_status before_any_write(layer *found) {
    call c;
    call_begin_inside(&c, found);
    (void)cells_evaluate_all(&c, false);
    c.engine->era++;
    return call_end_inside(&c);
}

/* What the user can still see is part of the graph, so that each replay brings it up to date. */
static yoke_status before_recording_ends(layer *found) {
    call c;
    call_begin_inside(&c, found);
    (void)cells_evaluate_all(&c, true);
    return call_end_inside(&c);
}

static void close_engine(layer *found) {
    engine *self = (engine *)found;
    array_drop(self->bad_index);
    kernel_cache_free(self->kernels);
    for (target *each = self->targets; each; each = each->next) {
        array_drop(each->zeros);
        array_drop(each->totals);
    }
    arena_free(&self->memory);
}

static void free_engine(layer *found) {
    pthread_mutex_destroy(&((engine *)found)->lock);
    free(found);
}

static const layer_hooks hooks = {.before_write = before_write,
                                  .before_any_write = before_any_write,
                                  .before_recording_ends = before_recording_ends,
                                  .launch = launch_with_arrays,
                                  .close = close_engine,
                                  .free = free_engine};

layer *engine_create(yoke_context *context) {
    engine *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    self->base.hooks = &hooks;
    self->context = context;
    self->era = 1;
    list_init(&self->lazy);
    list_init(&self->watched);
    return &self->base;
}
