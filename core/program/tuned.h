/* The groups that tuning has found best for one kernel on one device, by the size of the launch.
 * They are kept in the disk cache, under the build's key and the kernel's name, so an edit of the
 * source or a new driver forgets them. Call these with the context locked. */
#ifndef CORE_PROGRAM_TUNED_H
#define CORE_PROGRAM_TUNED_H

#include "digest.h"
#include "queue/device.h"

#define TUNED_SIZES 16

/* Past `dims`, size and group are 1. A group of zeros says that yoke's own pick was best. */
typedef struct tuned_group {
    uint64_t dims, size[3], group[3];
} tuned_group;

typedef struct tuned_table {
    digest key;
    bool is_cached; /* the build's key covers all its inputs, so the table can be kept on disk */
    size_t count;
    tuned_group items[TUNED_SIZES]; /* newest first */
} tuned_table;

/* Fills in `items` from the disk, if they are there. */
void tuned_load(tuned_table *self, yoke_context *context);
void tuned_save(const tuned_table *self, yoke_context *context);

/* The item for the nearest size that is within a factor of 4 in each dimension, or NULL. */
const tuned_group *tuned_find(const tuned_table *self, uint32_t dims, const uint64_t size[3]);
/* Adds it, in place of the item for about the same size or else of the oldest. */
void tuned_set(tuned_table *self, const tuned_group *item);

#endif
