/* Failures that every plugin and compiler reports in the same words. */
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include <yoke/plugin.h>

static inline yoke_status host_out_of_memory(const yoke_host *host) {
    (void)host->fail(YOKE_ERROR_HOST_MEMORY, 0, "out of host memory");
    return YOKE_ERROR_HOST_MEMORY;
}

#endif
