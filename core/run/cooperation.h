/* Launches whose groups work together: cooperative ones, in which all groups run at the same time,
 * and those whose groups form clusters. */
#ifndef CORE_RUN_COOPERATION_H
#define CORE_RUN_COOPERATION_H

#include "program/kernel.h"

/* Sets the launch's `flags` and `cluster`, or refuses it. Its size and group are final. */
yoke_status cooperation_resolve(const kernel_target *target, const yoke_geometry *given,
                                uint64_t local_bytes, yoke_plugin_launch *launch);

#endif
