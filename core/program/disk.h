/* The kernel cache on disk: a folder with one file for each compiled program. A user's processes
 * share it without a lock. Any failure here counts as a cache miss, never as an error. */
#ifndef CORE_PROGRAM_DISK_H
#define CORE_PROGRAM_DISK_H

#include "entry.h"

/* Makes the folder if it must, and gives its descriptor; or else -1, and `why_uncached` says why.
 * What is in it gets run, so one that another user could write is refused. */
int disk_open(const char *path, const char **why_uncached);
/* NULL for a miss. */
entry *disk_read(int folder, digest key);
/* Then removes the entries used longest ago, until all of them fit in `limit` bytes. */
bool disk_write(int folder, const entry *item, uint64_t limit);

#endif
