/* Transfers: copies between a replica and another place, with their counters and trace lines.
 * A `strided` here counts in the storage's bytes at a replica's end.
 * Call these with the context locked, and with the storages locked by the job. */
#ifndef CORE_MEMORY_TRANSFER_H
#define CORE_MEMORY_TRANSFER_H

#include "memory/job.h"
#include "queue/blocking.h"

/* A smaller transfer is queued where that saves a wait. In a larger one, the copy into staging
 * memory would cost more than the wait. */
#define QUEUED_TRANSFER_BYTES ((uint64_t)128 << 10)

static inline place replica_place(const replica *self) {
    return (place){.device = self->device, .memory = self->memory, .host = self->host};
}

/* These block, and unlock meanwhile. The caller has waited for the commands that conflict. */

/* Between a replica, which is at `end` of the copy, and host memory. */
yoke_status transfer_with_host(job *work, replica *where, copy_end end, const strided *copy,
                               void *host);
/* Straight from one device to another. YOKE_ERROR_UNSUPPORTED: it must go through the host. */
yoke_status transfer_across(job *work, replica *to, replica *from, range span);

/* These queue a command. */

/* One rectangle between a placed operand and staging memory: an upload if the operand is written.
 * It does not unlock, and so needs no lock on the storage. The caller counts it. */
yoke_status transfer_queue(const job *work, yoke_queue *queue, operand *use, const strided *copy,
                           yoke_plugin_memory *staged);
/* Uploads through staging memory, if that can be done with no wait; `queued` tells. With an access
 * of YOKE_WRITE the bytes are current already, and the other replicas stay valid. */
yoke_status transfer_queue_upload(job *work, yoke_queue *queue, operand *to, const strided *copy,
                                  const void *host, bool *queued);
/* Has the relay of the job's queue make the copy once both ends are ready.
 * Between two replicas of one storage, the other replicas stay valid. */
yoke_status transfer_by_relay(job *work, operand ends[2], const strided *copy);

/* Counts and traces a copy of `bytes` within `span`; `started` is 0 for a queued one. */
void transfer_note(job *work, const storage *self, range span, uint64_t bytes,
                   const yoke_device *from, const yoke_device *to, uint64_t started);

#endif
