/* Reading a little data that a queued kernel has yet to write, with one wait in all.
 *
 * The usual way waits for the kernel, and then for a download. Here the download is queued behind
 * the kernel, into staging memory. No storage is locked during the wait, so other threads go on
 * using it; if one does, the result is thrown away and the usual way takes over.
 * Call these with the context locked, which it releases meanwhile, and with the storages held. */
#ifndef CORE_MEMORY_READBACK_H
#define CORE_MEMORY_READBACK_H

#include "base/strided.h"
#include "memory/job.h"

/* How the host begins to read: waits for the commands that write the operands, and locks their
 * storages for the job. What could be read back on the way is then valid on the host. */
yoke_status readback_and_lock(job *work, const operand *operands, size_t count);

/* The same for a block whose source is the storage. `done` tells whether it is now at `to`. */
yoke_status readback_block_and_lock(job *work, storage *self, const strided *block, void *to,
                                    bool *done);

#endif
