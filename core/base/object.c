#include "base/object.h"
#include "base/thread.h"

void object_init(object *self, const object_class *class, yoke_context *context) {
    ASSERT_LOCKED(context);
    self->class = class;
    self->context = context;
    self->owner = scope_innermost(context);
    list_append(&self->owner->objects, &self->link);
    context->references++;
}

/* Whoever has the context locked holds a reference to it, so this one is never the last. */
void object_destroy_if_unused(object *self) {
    if (!self->closed || self->retained || self->holds)
        return;
    self->context->references--;
    self->class->destroy(self);
}

void object_disown(object *self) {
    self->owner = NULL;
    list_remove(&self->link);
}

yoke_status object_close_locked(object *self) {
    ASSERT_MAY_UNLOCK(self->context);
    if (self->closed)
        return YOKE_OK;
    self->closed = true;
    object_disown(self);
    object_hold(self);
    yoke_status status = self->class->close(self);
    object_drop(self);
    return status;
}

yoke_status object_close_interruptibly(object *self) {
    object_hold(self);
    yoke_status status = self->settle && !self->closed ? self->settle(self) : YOKE_OK;
    if (status != YOKE_ERROR_INTERRUPTED)
        status = object_close_locked(self);
    object_drop(self);
    return status;
}

void object_keep_locked(object *self) {
    if (!self->owner || !self->owner->parent)
        return;
    self->owner = self->owner->parent;
    list_remove(&self->link);
    list_append(&self->owner->objects, &self->link);
}

yoke_status object_released(const object *self) {
    return error_set(YOKE_ERROR_RELEASED,
                     "the %s has been released, by a call or at the end of its scope; keep or "
                     "export what must outlive a scope",
                     self->class->name);
}

yoke_status object_enter(object *self, const object_class *class, const char *call) {
    if (!self)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: the %s is NULL", call, class->name);
    if (self->class != class)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: the handle is no %s", call, class->name);
    TRY(context_enter(self->context, call));
    yoke_status status = object_check(self);
    return status ? context_leave(self->context, status) : YOKE_OK;
}

/* A forked child leaves what it inherited alone: the lock may be held by a thread that it lacks. */
static bool is_ours(const object *self) {
    return self && self->context->process == process_id();
}

static yoke_status let_go(object *self, bool release, const char *call) {
    if (!is_ours(self))
        return YOKE_OK;
    yoke_context *context = self->context;
    context->references++;
    context_lock(context);
    context_begin_call(context, call);
    yoke_status status = YOKE_OK;
    if (release && self->retained) {
        self->retained--;
        object_destroy_if_unused(self);
    } else if (self->owner && !context->closed) {
        status = thread_check_reentry(context, false);
        if (!status)
            status = release ? object_close_locked(self) : object_close_interruptibly(self);
    }
    status = context_leave(context, status);
    context_unreference(context);
    return status;
}

yoke_status object_close(object *self, const char *call) {
    return let_go(self, false, call);
}

yoke_status object_release(object *self, const char *call) {
    return let_go(self, true, call);
}

void object_retain(object *self) {
    if (!is_ours(self))
        return;
    context_lock(self->context);
    self->retained++;
    context_unlock(self->context);
}

yoke_status object_keep(object *self, const object_class *class, const char *call) {
    TRY(object_enter(self, class, call));
    object_keep_locked(self);
    return context_leave(self->context, YOKE_OK);
}
