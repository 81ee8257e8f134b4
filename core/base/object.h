/* The base of every public handle: programs, buffers, queues, events and graphs.
 *
 * Closing a handle frees its resources. The struct itself stays allocated while the user has
 * retained it or the core holds it, so that a later call on it gets an error and not a crash. */
#ifndef CORE_BASE_OBJECT_H
#define CORE_BASE_OBJECT_H

#include "base/list.h"
#include <yoke/yoke.h>

typedef struct object object;
typedef struct scope scope;

typedef struct object_class {
    const char *name; /* "buffer" */
    /* Frees the resources, once, with the context locked; it may unlock to wait. It finishes even
     * when it has a failure to report. */
    yoke_status (*close)(object *self);
    /* Frees the handle, after close, with the context locked throughout. The context itself may
     * be closed by then. */
    void (*destroy)(object *self);
} object_class;

/* The first member of each handle. The context's lock guards all but the first two fields. */
struct object {
    const object_class *class;
    yoke_context *context;
    scope *owner;
    list link;       /* in the owner's objects */
    size_t retained; /* the user's references, beyond the creator's */
    size_t holds;    /* the core's own references */
    bool closed;
    /* Optional: waits, interruptibly, for what its close would otherwise have to wait for. */
    yoke_status (*settle)(object *self);
};

/* With the context locked: */

/* Gives a zeroed object to the calling thread's innermost scope. */
void object_init(object *self, const object_class *class, yoke_context *context);
/* A hold keeps the handle allocated. It does not keep it open. */
static inline void object_hold(object *self) {
    self->holds++;
}

void object_destroy_if_unused(object *self);

static inline void object_drop(object *self) {
    self->holds--;
    if (self->closed)
        object_destroy_if_unused(self);
}

/* Takes it from its scope: only the core can close it then. */
void object_disown(object *self);
yoke_status object_close_locked(object *self);
/* The same, unless the wait for its work is interrupted: then it stays open. */
yoke_status object_close_interruptibly(object *self);
void object_keep_locked(object *self);
/* YOKE_ERROR_RELEASED, with a message. */
yoke_status object_released(const object *self);

static inline yoke_status object_check(const object *self) {
    return self->closed ? object_released(self) : YOKE_OK;
}

/* With it unlocked; `call` names the public function, and `self` may be NULL: */

/* context_enter, for a handle that must be open and of this class. */
yoke_status object_enter(object *self, const object_class *class, const char *call);
yoke_status object_close(object *self, const char *call);
void object_retain(object *self);
yoke_status object_release(object *self, const char *call);
yoke_status object_keep(object *self, const object_class *class, const char *call);

/* Defines yoke_NAME_close, _retain, _release and _keep, given NAME_class. */
#define OBJECT_LIFETIME(name)                                                                      \
    yoke_status yoke_##name##_close(yoke_##name *handle) {                                         \
        return object_close((object *)handle, __func__);                                           \
    }                                                                                              \
    void yoke_##name##_retain(yoke_##name *handle) {                                               \
        object_retain((object *)handle);                                                           \
    }                                                                                              \
    yoke_status yoke_##name##_release(yoke_##name *handle) {                                       \
        return object_release((object *)handle, __func__);                                         \
    }                                                                                              \
    yoke_status yoke_##name##_keep(yoke_##name *handle) {                                          \
        return object_keep((object *)handle, &name##_class, __func__);                             \
    }

#endif
