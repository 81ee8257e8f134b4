/* Cooperative launches, and launches in thread block clusters. */
#ifndef CUDA_COOPERATION_H
#define CUDA_COOPERATION_H

#include "device.h"
#include "grid.h"

static inline bool is_cooperating(const yoke_plugin_launch *launch) {
    bool has_fields = launch->struct_size > offsetof(yoke_plugin_launch, cluster);
    return has_fields && (launch->flags || launch->cluster[0] || launch->kernel->needs_cluster);
}

/* It needs the device's context current. */
yoke_status cooperation_launch(const yoke_plugin_queue *queue, const yoke_plugin_launch *launch,
                               const grid_shape *shape, void **params);

#endif
