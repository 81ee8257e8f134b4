#include "memory/job.h"
#include "base/thread.h"

static bool must_wait(const job *self, const operand *operands, size_t count) {
    const job *exclusive = self->context->memory->exclusive;
    for (size_t i = 0; i < count; i++)
        if (operands[i].storage->locked_by)
            return true;
    return exclusive && exclusive != self;
}

void job_lock_operands(job *self, const operand *operands, size_t count) {
    ASSERT_MAY_UNLOCK(self->context);
    while (must_wait(self, operands, count))
        context_await(self->context);
    self->active = true;
    thread_jobs++;
    self->context->memory->jobs++;
    for (size_t i = 0; i < count; i++) {
        storage *wanted = operands[i].storage;
        if (wanted->locked_by)
            continue;
        wanted->locked_by = self;
        wanted->next_locked = self->locked;
        self->locked = wanted;
    }
}

void job_lock(job *self, storage *wanted) {
    job_lock_operands(self, &(operand){.storage = wanted}, 1);
}

void job_run_alone(job *self) {
    memory *shared = self->context->memory;
    while (shared->exclusive)
        context_await(self->context);
    shared->exclusive = self;
    while (shared->jobs)
        context_await(self->context);
}

void job_end(job *self) {
    memory *shared = self->context->memory;
    if (!self->active)
        return;
    for (; self->locked; self->locked = self->locked->next_locked) {
        self->locked->locked_by = NULL;
        for (replica *each = self->locked->replicas; each; each = each->next)
            each->needed = false;
    }
    if (shared->exclusive == self)
        shared->exclusive = NULL;
    shared->jobs--;
    thread_jobs--;
    self->active = false;
    context_notify(self->context);
}
