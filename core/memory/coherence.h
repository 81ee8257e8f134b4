/* Coherence: making data current where it is needed, and copying only what is stale there.
 *
 * Call these with the context locked, which it unlocks meanwhile. A function that takes a job
 * needs the storage locked. On failure the recorded state still matches what each replica holds.
 */
#ifndef CORE_MEMORY_COHERENCE_H
#define CORE_MEMORY_COHERENCE_H

#include "memory/transfer.h"

/* ---- coherence.c ---- */

/* Makes the range valid in `to`. The last steps may be commands that have yet to run. */
yoke_status coherence_fetch(job *work, replica *to, range span);
/* Readies the host replica for the host: current if it reads, idle, and the only valid copy if it
 * writes. */
yoke_status coherence_acquire_host(job *work, storage *self, range span, yoke_access access);
/* Records that `to` has been given the range. */
yoke_status coherence_mark_valid(replica *to, range span);
/* A device replica that has all of the range, of which the host has nothing; or NULL. */
replica *coherence_device_holder(const storage *self, range span);
/* Writes back what only this replica holds, and releases it. */
yoke_status coherence_evict(job *work, replica *victim, const char *reason);
/* The YOKE_ERROR_DATA_LOST for this range. */
yoke_status coherence_lost(const storage *self, range span, const char *name);
/* Counts and traces a read that needed no copy. `to` is NULL for the host. */
void coherence_skip(const storage *self, range span, const yoke_device *to, const char *user,
                    const char *name);

/* ---- master.c ---- */

/* Whether others may read or write one replica unseen: the master replica or, while
 * minimize_copies is off, the host's. */
static inline bool master_applies(const storage *self) {
    return self->master || (!context_has(self->context, YOKE_MODE_MINIMIZE_COPIES) && !self->image);
}

/* Before a use, on the job's queue or else on the host: forgets the other copies. */
yoke_status master_before_use(job *work, storage *self, range span, yoke_access access);
/* After it: brings what was written back. */
yoke_status master_after_use(job *work, storage *self, range span, yoke_access access);

#endif
