/* The folder of compiled programs, shared by a user's processes with no lock between them.
 * Whatever goes wrong here is only a miss. */
#ifndef CORE_PROGRAM_DISK_H
#define CORE_PROGRAM_DISK_H

#include "entry.h"

/* Makes the folder if it must, and gives its descriptor; or else -1, and `obstacle` says why. What
 * is in it gets run, so one that another user could write is refused. */
int disk_open(const char *path, const char **obstacle);
/* NULL for a miss. */
entry *disk_read(int folder, digest key);
/* Then removes the entries used longest ago, until all of them fit in `limit` bytes. */
bool disk_write(int folder, const entry *item, uint64_t limit);

#endif
