/* The kernel cache on disk: a folder with one file for each compiled program. A user's processes
 * share it without a lock. Any failure here counts as a cache miss, never as an error. */
#ifndef CORE_PROGRAM_DISK_H
#define CORE_PROGRAM_DISK_H

#include "entry.h"
#include "setup/setup.h"

/* Opens `cache_dir`, which it makes if it must, and returns the descriptor. Otherwise it returns -1
 * and sets `why_uncached`. The cached code gets run, so a folder that another user could write is
 * refused. */
int disk_open(const yoke_context *context, const char **why_uncached);
/* NULL for a miss. */
entry *disk_read(int folder, digest key);
/* Then removes the entries used longest ago, until all of them fit in `limit` bytes. */
bool disk_write(int folder, const entry *item, uint64_t limit);

#endif
