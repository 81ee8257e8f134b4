/* Reading and writing strided blocks of a storage, such as a column of a grid.
 *
 * Validity is tracked by ranges, and a column as thousands of ranges would make every later step
 * slow. So a block is moved in pieces whose bounds, gaps included, one replica holds. A write goes
 * to each replica that holds the piece, and all of them stay valid.
 * Call these with the context locked, which it releases meanwhile, and with the storage held. */
#ifndef CORE_MEMORY_BLOCK_H
#define CORE_MEMORY_BLOCK_H

#include "base/strided.h"
#include "memory/job.h"

/* The block's other end is in host memory, at `data`. */
yoke_status block_read(storage *self, strided block, void *data, const char *user);
yoke_status block_write(storage *self, strided block, const void *data, const char *user);

#endif
