/* The tuner: it times a launch with other groups and -D values, and remembers the best group. */
#ifndef CORE_RUN_TUNE_H
#define CORE_RUN_TUNE_H

#include "program/kernel.h"

/* For `tune = on`, before a launch: tunes it if it is large, has no group, and no launch of about
 * its size has been tuned. A tuning that fails leaves the group as it was; only an interrupt is
 * returned. Call it with the context locked, which it releases meanwhile. */
yoke_status tune_if_due(yoke_kernel *kernel, kernel_target *target, const yoke_geometry *geometry,
                        const yoke_arg *args, size_t count);

#endif
