#include "cooperation.h"

/* Words the error of a launch that the driver refused. The core has checked every limit but two,
 * which depend on how the GPU's multiprocessors are grouped, as only the driver knows. */
static yoke_status explain(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                           const launch_config *config, CUresult result) {
    const char *name = launch->kernel->info->name;
    CUfunction function = launch->kernel->function;
    unsigned long long each = launch->cluster[0] * launch->cluster[1] * launch->cluster[2];
    launch_config plain = *config;
    plain.attribute_count = 0;
    int most = 0;
    if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE &&
        cu.OccupancyMaxPotentialClusterSize(&most, function, &plain) == CUDA_SUCCESS)
        return yoke_plugin_fail(
            device->host, YOKE_ERROR_ARGUMENT, result,
            "%s: a cluster of %llu groups is too large, as at most %d fit; past "
            "8, the kernel's attribute non_portable_clusters must be 1",
            name, each, most);
    plain.attribute_count = 1; /* the cluster */
    if (result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE && each &&
        cu.OccupancyMaxActiveClusters(&most, function, &plain) == CUDA_SUCCESS)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, result,
                                "%s: the launch is cooperative, and in clusters of %llu at most "
                                "%llu groups fit at once; launch no more, and let each item loop",
                                name, each, each * (unsigned)most);
    return driver_fail(device->host, result, "launch a kernel cooperatively or in clusters");
}

yoke_status cooperation_launch(const yoke_plugin_queue *queue, const yoke_plugin_launch *launch,
                               const grid_shape *shape, void **params) {
    const uint64_t *cluster = launch->cluster;
    if (launch->kernel->needs_cluster && !cluster[0])
        return yoke_plugin_fail(queue->device->host, YOKE_ERROR_ARGUMENT, 0,
                                "%s is written for clusters: give the launch a `cluster`",
                                launch->kernel->info->name);
    launch_attribute attributes[2];
    launch_config config = {
        .shared_bytes = shape->shared_bytes, .stream = queue->stream, .attributes = attributes};
    memcpy(config.grid, shape->grid, sizeof config.grid);
    memcpy(config.block, shape->block, sizeof config.block);
    if (cluster[0])
        attributes[config.attribute_count++] =
            (launch_attribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                               {(unsigned)cluster[0], (unsigned)cluster[1], (unsigned)cluster[2]}};
    if (launch->flags & YOKE_LAUNCH_COOPERATIVE)
        attributes[config.attribute_count++] =
            (launch_attribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {1}};
    CUresult result = cu.LaunchKernelEx(&config, launch->kernel->function, params, NULL);
    return result == CUDA_SUCCESS ? YOKE_OK : explain(queue->device, launch, &config, result);
}
