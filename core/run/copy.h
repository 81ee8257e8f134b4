/* Fills and copies of buffers, as commands. */
#ifndef CORE_RUN_COPY_H
#define CORE_RUN_COPY_H

#include "base/strided.h"
#include "memory/storage.h"

/* Submits a checked copy, which may be empty and is simplified for its destination, to `queue` or
 * else to that of the device that has the data. Call these with the context locked, which it may
 * release meanwhile. */
yoke_status copy_submit(storage *to, storage *from, const strided *copy, yoke_queue *queue);

#endif
