/* Eviction: freeing a device replica, after writing back to the host what only it holds. heap.c
 * chooses the replica when it needs room, and residence.c when the user asks. The entry point,
 * coherence_evict, is declared in coherence.h. */
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"

/* Narrows `span` to its first part that no other place holds. */
static bool held_only_by(const replica *victim, range *span) {
    const storage *self = victim->storage;
    for (uint64_t end = span->end, before = UINT64_MAX; before != span->begin;) {
        before = span->begin;
        span->end = end;
        if (!ranges_gap(&self->zeros, *span, span))
            return false;
        for (const replica *each = self->replicas; each; each = each->next) {
            if (each == victim || ranges_gap(&each->valid, *span, span))
                continue;
            span->begin = span->end; /* it has all of this part: go on after it */
            break;
        }
    }
    return true;
}

static yoke_status write_back(job *work, replica *victim) {
    range rest = victim->span, valid;
    while (ranges_first(&victim->valid, rest, &valid, NULL)) {
        range only = valid;
        if (!held_only_by(victim, &only)) {
            rest.begin = valid.end;
            continue;
        }
        TRY(heap_ensure_host(work, victim->storage));
        yoke_status status = coherence_fetch(work, victim->storage->host, only);
        if (status != YOKE_ERROR_DATA_LOST) /* else it is no longer valid, and is passed over */
            TRY(status);
        rest.begin = only.begin;
    }
    return YOKE_OK;
}

yoke_status coherence_evict(job *work, replica *victim, const char *reason) {
    job inner = *work;
    inner.name = NULL;
    inner.queue = NULL;
    inner.reason = reason;
    /* A copy from it that is still queued must be known to have worked before it goes. */
    TRY(hazards_wait(victim, victim->span, YOKE_WRITE, !work->uninterruptible));
    TRY(write_back(&inner, victim));
    heap_release(work->context, replica_detach(victim));
    return YOKE_OK;
}
