#include "run/cooperation.h"
#include "base/error.h"
#include "run/geometry.h"

/* A group that the plugin will pick is 0, and may have just one item. */
static uint64_t groups_along(const yoke_plugin_launch *launch, int dimension) {
    uint64_t group = launch->group[dimension];
    return (launch->size[dimension] - 1) / (group ? group : 1) + 1;
}

static yoke_status resolve_cluster(const kernel_target *target, const yoke_geometry *given,
                                   yoke_plugin_launch *launch) {
    const uint64_t *required = target->info.required_cluster;
    bool is_stated = given->cluster[0] | given->cluster[1] | given->cluster[2];
    if (!is_stated && !required[0])
        return YOKE_OK;
    uint64_t cluster[3], groups[3];
    bool divides = true;
    for (int d = 0; d < 3; d++) {
        cluster[d] = !is_stated ? required[d] : given->cluster[d] ? given->cluster[d] : 1;
        groups[d] = groups_along(launch, d);
        divides &= groups[d] % cluster[d] == 0;
    }
    if (required[0] && memcmp(cluster, required, sizeof cluster) != 0)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the cluster is " TRIPLE ", and the kernel requires " TRIPLE,
                         PARTS(cluster), PARTS(required));
    if (!(target->info.flags & YOKE_KERNEL_TAKES_CLUSTER))
        return (cluster[0] | cluster[1] | cluster[2]) == 1
                   ? YOKE_OK
                   : error_set(YOKE_ERROR_UNSUPPORTED,
                               "it cannot run in clusters on %s; they need CUDA C or PTX, and a "
                               "GPU of compute capability 9.0 or later",
                               target->device->label);
    if (!divides)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the launch has " TRIPLE
                         " groups, which is no multiple of the cluster " TRIPLE,
                         PARTS(groups), PARTS(cluster));
    memcpy(launch->cluster, cluster, sizeof cluster);
    return YOKE_OK;
}

static yoke_status resolve_cooperative(const kernel_target *target, uint64_t local_bytes,
                                       yoke_plugin_launch *launch) {
    yoke_device *device = target->device;
    uint64_t groups = groups_along(launch, 0) * groups_along(launch, 1) * groups_along(launch, 2);
    if (!(target->info.flags & YOKE_KERNEL_TAKES_COOPERATIVE) || !device->ops->occupancy)
        return groups == 1 ? YOKE_OK
                           : error_set(YOKE_ERROR_UNSUPPORTED,
                                       "%s cannot promise to run its groups at the same time; "
                                       "launch one group, or split the kernel where they wait",
                                       device->label);
    uint64_t items = launch->group[0] * launch->group[1] * launch->group[2];
    if (!items)
        return error_set(YOKE_ERROR_ARGUMENT, "a cooperative launch needs a group (a block) too");
    uint32_t each = 0;
    TRY(device->ops->occupancy(device->native, target->info.kernel, items,
                               launch->shared_bytes + local_bytes, &each));
    uint64_t most = (uint64_t)each * device->info.compute_units;
    if (groups > most)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "%s, and of the %" PRIu64 " groups of %" PRIu64 " items at most %" PRIu64
                         " fit on %s at once; launch no more, and let each item loop",
                         target->info.flags & YOKE_KERNEL_NEEDS_COOPERATIVE
                             ? "its groups wait for each other"
                             : "the launch is cooperative",
                         groups, items, most, device->label);
    launch->flags = YOKE_LAUNCH_COOPERATIVE;
    return YOKE_OK;
}

yoke_status cooperation_resolve(const kernel_target *target, const yoke_geometry *given,
                                uint64_t local_bytes, yoke_plugin_launch *launch) {
    TRY(resolve_cluster(target, given, launch));
    bool is_cooperative = given->flags & YOKE_GEOMETRY_COOPERATIVE ||
                          target->info.flags & YOKE_KERNEL_NEEDS_COOPERATIVE;
    return is_cooperative ? resolve_cooperative(target, local_bytes, launch) : YOKE_OK;
}
