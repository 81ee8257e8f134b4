/* From the caller's geometry to one that the kernel, its language and its device take. */
#ifndef CORE_RUN_GEOMETRY_H
#define CORE_RUN_GEOMETRY_H

#include "program/kernel.h"

/* Fills the launch's geometry. `local_bytes` is what its arguments ask for. `empty` tells that
 * there is nothing to run. Call it with the context locked. */
yoke_status geometry_resolve(kernel_target *target, const yoke_geometry *given,
                             uint64_t local_bytes, yoke_plugin_launch *launch, bool *empty);

#endif
