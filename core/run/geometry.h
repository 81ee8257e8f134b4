/* Turns the caller's geometry into one that the kernel, its language and its device take: it checks
 * the size and the group, and chooses a group if there is none. */
#ifndef CORE_RUN_GEOMETRY_H
#define CORE_RUN_GEOMETRY_H

#include "program/kernel.h"
#include <inttypes.h>
#include <string.h>

/* A size in a message: the format, and its arguments. */
#define TRIPLE "%" PRIu64 " x %" PRIu64 " x %" PRIu64
#define PARTS(triple) (triple)[0], (triple)[1], (triple)[2]

/* The group that yoke gives an untuned launch, unless the plugin picks its own. */
void geometry_pick_group(const kernel_target *target, const uint64_t size[3], uint64_t group[3]);
/* Whether another group would run the same items in the same way, as far as yoke can tell. */
bool geometry_group_is_free(const kernel_target *target, const yoke_geometry *given);

/* For a language that runs whole groups: whether a kernel that works with groups of length `usual`
 * works with `length` too. Only if `usual` leaves a rest does it surely check its bounds. */
static inline bool geometry_may_round(uint64_t size, uint64_t usual, uint64_t length) {
    return size % length == 0 || size % usual != 0;
}

yoke_status geometry_learn(kernel_target *target, const yoke_geometry *given, uint64_t local_bytes);

/* Leaves the answer in the target's `geometry`. `local_bytes` is what the launch's arguments ask
 * for. Call it with the context locked. */
static inline yoke_status geometry_resolve(kernel_target *target, const yoke_geometry *given,
                                           uint64_t local_bytes) {
    const known_geometry *last = &target->geometry;
    bool known =
        last->local_bytes == local_bytes && memcmp(&last->given, given, sizeof *given) == 0;
    return known ? YOKE_OK : geometry_learn(target, given, local_bytes);
}

#endif
