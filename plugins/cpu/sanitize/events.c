/* Follows a launch on one worker: takes each event from the module, finds the region that an access
 * is in, and keeps the times by which races.c tells what is ordered. */
#include "checker.h"

#include <dlfcn.h>

checker *sanitize_checker(launch *run, worker *by) {
    sanitized_launch *all = run->sanitized;
    checker **own = &all->checkers[by->index];
    if (*own || !(*own = calloc(1, sizeof **own)))
        return *own;
    (*own)->worker = by;
    (*own)->launch = all;
    (*own)->program = run->kernel->program->sanitized;
    (*own)->region_count = all->region_count;
    memcpy((*own)->regions, all->regions, all->region_count * sizeof(region));
    return *own;
}

bool sanitize_allows_effects(worker *by) {
    if (!by->checker || !by->checker->launch->is_trial)
        return true;
    fault_report(by, (fault_site){0}, (fault_site){0}, "the trial is over");
    return false;
}

static bool start_block(checker *self) {
    worker *by = self->worker;
    if (!sanitize_settle(self) || by->module.block_number > by->launch->failed_block)
        return false;
    if (!self->local_storage) {
        void *storage = NULL;
        (void)dlinfo(by->launch->kernel->program->library, RTLD_DI_TLS_DATA, &storage);
        self->local_storage = (uintptr_t)storage;
    }
    self->block = (uint32_t)by->module.block_number;
    self->block_time = self->barrier_time = ++self->time;
    self->acquire_time = 0;
    self->ended_thread = NO_THREAD;
    return true;
}

/* A thread that returns early takes no part in later barriers, as on a GPU. One that went round a
 * barrier and on to the end of the kernel is a mistake. */
bool sanitize_barrier(checker *self, unsigned thread, fault_site site) {
    self->barrier_time = ++self->time;
    if (self->ended_thread == NO_THREAD)
        return true;
    fault_report(self->worker, site, (fault_site){0},
                 "%s waits at a barrier that %s went past: a divergent barrier",
                 thread_name(self->worker, thread).text,
                 thread_name(self->worker, self->ended_thread).text);
    return false;
}

/* Each lane is now ordered after the others, and after all that any of them was. */
void sanitize_exchange(checker *self, unsigned warp_index, unsigned lanes) {
    uint32_t met[WARP_LANES] = {0};
    self->time++;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        const uint32_t *theirs = self->threads[warp_index * WARP_LANES + lane].met;
        for (unsigned i = 0; lanes != ~0U && lanes >> lane & 1 && i < WARP_LANES; i++)
            met[i] = theirs[i] > met[i] ? theirs[i] : met[i];
        met[lane] = lanes >> lane & 1 ? self->time : met[lane];
    }
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (lanes >> lane & 1)
            memcpy(self->threads[warp_index * WARP_LANES + lane].met, met, sizeof met);
}

static bool note(checker *self, event_kind kind) {
    unsigned thread = self->worker->module.thread;
    if (kind == EVENT_BLOCK_START)
        return start_block(self);
    if (kind == EVENT_FENCE) {
        self->threads[thread].fence_time = ++self->time;
        self->launch->fence_times[self->block % self->launch->fence_time_count] = self->time;
    } else if (self->ended_thread == NO_THREAD) {
        self->ended_thread = thread;
    }
    return true;
}

static bool refuse(checker *self, const region *within, const memory_access *access,
                   const char *why) {
    worker *by = self->worker;
    fault_report(by, (fault_site){.code = access->code}, (fault_site){0}, "%s %s %s, %s",
                 thread_name(by, by->module.thread).text, access_verb(access->kind),
                 element_name(self, within, access->address).text, why);
    return false;
}

int sanitize_event(module_worker *module, const void *address, unsigned long size, unsigned kind,
                   const void *code) {
    worker *by = worker_of(module);
    checker *self = by->checker;
    memory_access access = {address, size, kind & EVENT_KIND_MASK, code};
    if (access.kind >= EVENT_FENCE)
        return note(self, access.kind);
    uintptr_t at = (uintptr_t)address;
    if (at - self->local_storage < self->program->local_storage_bytes ||
        at - (uintptr_t)by->block.stacks < by->block.stack_bytes || size == 0)
        return true;

    const region *found = self->regions, *end = found + self->region_count;
    while (found < end && !region_holds(found, &access))
        found++;
    if (found == end && !bounds_check(self, &access, &found))
        return false;
    if (!found)
        return true;
    if (kind & EVENT_ALIGNED && at & (size - 1)) {
        char why[96];
        (void)snprintf(why, sizeof why, "as %lu bytes at an address that is no multiple of %lu",
                       size, size);
        return refuse(self, found, &access, why);
    }
    if (!is_read(access.kind) && !found->is_writable)
        return refuse(self, found, &access, "which is read-only");
    if (!is_read(access.kind) && found->kind == REGION_VARIABLE && !sanitize_allows_effects(by))
        return false;
    if (found->kind == REGION_SHARED && !races_is_written(self, found, &access))
        return refuse(self, found, &access, "in shared memory that nothing has written");
    return !found->shadow || races_check(self, found, &access);
}
