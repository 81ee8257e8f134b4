/* From the caller's geometry to one that the kernel, its language and its device take. */
#ifndef CORE_RUN_GEOMETRY_H
#define CORE_RUN_GEOMETRY_H

#include "program/kernel.h"
#include <inttypes.h>
#include <string.h>

/* A size in a message: the format, and its arguments. */
#define TRIPLE "%" PRIu64 " x %" PRIu64 " x %" PRIu64
#define PARTS(triple) (triple)[0], (triple)[1], (triple)[2]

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
