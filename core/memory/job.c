#include "memory/job.h"

static _Thread_local unsigned own_jobs;

bool job_on_this_thread(void) {
    return own_jobs > 0;
}

static bool must_wait(const job *self, const binding *bindings, size_t count) {
    const job *exclusive = self->context->memory->exclusive;
    for (size_t i = 0; i < count; i++)
        if (bindings[i].storage->claim)
            return true;
    return exclusive && exclusive != self;
}

void job_claim_bindings(job *self, const binding *bindings, size_t count) {
    while (must_wait(self, bindings, count))
        context_await(self->context);
    self->active = true;
    own_jobs++;
    self->context->memory->jobs++;
    for (size_t i = 0; i < count; i++) {
        storage *wanted = bindings[i].storage;
        if (wanted->claim)
            continue;
        wanted->claim = self;
        wanted->next_claimed = self->claimed;
        self->claimed = wanted;
    }
}

void job_claim(job *self, storage *wanted) {
    job_claim_bindings(self, &(binding){.storage = wanted}, 1);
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
    for (; self->claimed; self->claimed = self->claimed->next_claimed) {
        self->claimed->claim = NULL;
        for (replica *each = self->claimed->replicas; each; each = each->next)
            each->held = false;
    }
    if (shared->exclusive == self)
        shared->exclusive = NULL;
    shared->jobs--;
    own_jobs--;
    self->active = false;
    context_notify(self->context);
}
