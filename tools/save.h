/* Writes an array beside its destination and then renames it, so that a failure leaves the file
 * that was there. */
#ifndef TOOLS_SAVE_H
#define TOOLS_SAVE_H

#include "npy.h"

typedef struct save {
    const char *path;
    char *destination; /* `path` with its links followed; NULL for a pipe or a device */
    char *draft;
} save;

/* Checks that `path` can be written. Always call save_free afterwards. */
bool save_prepare(save *self, const char *path);
bool save_write(save *self, const npy_array *array, const void *data);
bool save_commit(save *self);
/* Removes a draft that was not committed. */
void save_free(save *self);

#endif
