/* The groups that a tuning tries.
 *
 * A wrong result is found by comparing, but a kernel that runs with a group it was not written for
 * can also reach outside its memory, which loses the device. So the list leaves out the groups that
 * are likely to do that. */
#ifndef CORE_RUN_TUNE_GROUPS_H
#define CORE_RUN_TUNE_GROUPS_H

#include "run/tune_data.h"

typedef struct group_request {
    const kernel_target *target;   /* of the build to be tried */
    const kernel_target *original; /* of the kernel as the user built it */
    const yoke_geometry *geometry;
    const tune_data *data;
    uint64_t tile; /* the largest number among this build's -D values, or 0 */
} group_request;

/* Appends uint64_t[3] groups to `groups`, the most promising first. */
void tune_groups_list(const group_request *request, text *groups);

/* Whether the launch has local memory, whose size usually suits only some groups. */
bool tune_groups_are_tied(const kernel_target *target, const yoke_geometry *geometry,
                          bool has_local_args);

#endif
