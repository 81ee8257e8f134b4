/* Launches, singly and as graphs. */
#include "cooperation.h"
#include "device.h"
#include "grid.h"
#include "image.h"

#include <stdlib.h>

/* A launch as the driver takes it. It points into itself and into the launch's values. */
typedef struct call {
    grid_shape shape;
    void *params[YOKE_MAX_PARAMS + 1];
    CUdeviceptr addresses[YOKE_MAX_PARAMS];
} call;

CUresult kernel_allow_shared(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t bytes) {
    if (bytes <= atomic_load_explicit(&kernel->dynamic_shared_limit, memory_order_relaxed))
        return CUDA_SUCCESS;
    /* Always the most, so that callers who race agree. */
    int most = (int)(device->info->local_bytes - kernel->info->local_bytes);
    CUresult result = cu.FuncSetAttribute(kernel->function,
                                          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most);
    if (result == CUDA_SUCCESS)
        atomic_store(&kernel->dynamic_shared_limit, (unsigned)most);
    return result;
}

static yoke_status shape_native(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                grid_shape *shape) {
    for (int axis = 0; axis < 3; axis++) {
        uint64_t groups = launch->size[axis] / launch->group[axis];
        if (groups > device->max_grid[axis]) {
            (void)yoke_plugin_fail(
                device->host, YOKE_ERROR_ARGUMENT, 0,
                "%s: %llu items in groups of %llu make %llu groups in %c, where CUDA takes %llu",
                launch->kernel->info->name, (unsigned long long)launch->size[axis],
                (unsigned long long)launch->group[axis], (unsigned long long)groups, "xyz"[axis],
                (unsigned long long)device -> max_grid[axis]);
            return YOKE_ERROR_ARGUMENT;
        }
        shape->grid[axis] = (unsigned)groups;
        shape->block[axis] = (unsigned)launch->group[axis];
    }
    shape->shared_bytes = (unsigned)launch->shared_bytes;
    return YOKE_OK;
}

static yoke_status prepare(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                           call *prepared) {
    for (uint32_t i = 0; i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        if (arg->kind == YOKE_PARAM_BUFFER) {
            prepared->addresses[i] = arg->memory ? arg->memory->address + arg->offset : 0;
            if (arg->memory && arg->memory->image && !launch->kernel->is_opencl)
                prepared->addresses[i] = arg->memory->image->handle;
            prepared->params[i] = &prepared->addresses[i];
        } else {
            prepared->params[i] = (void *)arg->value;
        }
    }
    if (!launch->kernel->is_opencl)
        return shape_native(device, launch, &prepared->shape);
    grid_first(&prepared->shape, launch->kernel->info, launch, prepared->params);
    return YOKE_OK;
}

/* OpenCL C takes several grids for a launch that is too large for one. */
static bool next_grid(const yoke_plugin_launch *launch, call *prepared) {
    return launch->kernel->is_opencl && grid_next(&prepared->shape, launch);
}

static yoke_status fail_launch(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                               const grid_shape *shape, CUresult result) {
    char action[512];
    (void)snprintf(action, sizeof action,
                   "launch %s as %u x %u x %u groups of %u x %u x %u with %u bytes of dynamic "
                   "shared memory",
                   launch->kernel->info->name, shape->grid[0], shape->grid[1], shape->grid[2],
                   shape->block[0], shape->block[1], shape->block[2], shape->shared_bytes);
    return driver_fail(device->host, result, action);
}

yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    const yoke_plugin_device *device = queue->device;
    call prepared;
    yoke_status status = prepare(device, launch, &prepared);
    if (status != YOKE_OK)
        return status;
    const grid_shape *shape = &prepared.shape;
    CUcontext previous = device_enter(device);
    CUresult result = kernel_allow_shared(device, launch->kernel, shape->shared_bytes);
    if (result == CUDA_SUCCESS && is_cooperating(launch)) {
        status = cooperation_launch(queue, launch, shape, prepared.params);
        device_leave(device, previous);
        return status;
    }
    for (bool more = result == CUDA_SUCCESS; more;) {
        result = cu.LaunchKernel(launch->kernel->function, shape->grid[0], shape->grid[1],
                                 shape->grid[2], shape->block[0], shape->block[1], shape->block[2],
                                 shape->shared_bytes, queue->stream, prepared.params, NULL);
        more = result == CUDA_SUCCESS && next_grid(launch, &prepared);
    }
    device_leave(device, previous);
    return result == CUDA_SUCCESS ? YOKE_OK : fail_launch(device, launch, shape, result);
}

struct yoke_plugin_graph {
    yoke_plugin_device *device;
    CUgraph source; /* kept, because updates name its nodes */
    CUgraphExec executable;
    CUgraphNode nodes[]; /* one per launch, in a chain */
};

/* Adds node `index`, or gives it new arguments once the graph is executable. */
static CUresult put_node(yoke_plugin_graph *graph, size_t index, const kernel_node_params *node) {
    if (graph->executable)
        return cu.GraphExecKernelNodeSetParams(graph->executable, graph->nodes[index], node);
    return cu.GraphAddKernelNode(&graph->nodes[index], graph->source,
                                 index > 0 ? &graph->nodes[index - 1] : NULL, index > 0, node);
}

static yoke_status set_fill_node(yoke_plugin_graph *graph, size_t index,
                                 const yoke_plugin_launch *fill) {
    copy_call filling;
    copy_kernel_fill(graph->device, fill->args, &filling);
    return driver_check(graph->device->host, put_node(graph, index, &filling.node),
                        "add a fill to a graph");
}

/* The device's context is current. */
static yoke_status set_node(yoke_plugin_graph *graph, size_t index,
                            const yoke_plugin_launch *launch) {
    const yoke_plugin_device *device = graph->device;
    call prepared;
    yoke_status status = prepare(device, launch, &prepared);
    if (status != YOKE_OK)
        return status;
    if (is_cooperating(launch))
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "%s is cooperative or has clusters, so it is launched singly",
                                launch->kernel->info->name);
    kernel_node_params node = {.function = launch->kernel->function,
                               .shared_bytes = prepared.shape.shared_bytes,
                               .params = prepared.params};
    memcpy(node.grid, prepared.shape.grid, sizeof node.grid);
    memcpy(node.block, prepared.shape.block, sizeof node.block);
    if (next_grid(launch, &prepared))
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "%s has too many groups for one node of a CUDA graph",
                                launch->kernel->info->name);

    CUresult result = kernel_allow_shared(device, launch->kernel, node.shared_bytes);
    if (result == CUDA_SUCCESS)
        result = put_node(graph, index, &node);
    return result == CUDA_SUCCESS ? YOKE_OK : fail_launch(device, launch, &prepared.shape, result);
}

yoke_status graph_update(yoke_plugin_graph *graph, const yoke_plugin_launch *const *launches,
                         size_t count) {
    CUcontext previous = device_enter(graph->device);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count && status == YOKE_OK; i++)
        status = (launches[i]->kernel ? set_node : set_fill_node)(graph, i, launches[i]);
    device_leave(graph->device, previous);
    return status;
}

yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **graph) {
    yoke_plugin_device *device = queue->device;
    /* `launches` holds `count` pointers already, so the size cannot overflow. */
    yoke_plugin_graph *made = calloc(1, sizeof *made + count * sizeof *made->nodes);
    if (!made)
        return host_out_of_memory(device->host);
    made->device = device;
    CUcontext previous = device_enter(device);
    yoke_status status =
        driver_check(device->host, cu.GraphCreate(&made->source, 0), "create a graph");
    if (status == YOKE_OK)
        status = graph_update(made, launches, count);
    if (status == YOKE_OK)
        status = driver_check(device->host,
                              cu.GraphInstantiateWithFlags(&made->executable, made->source, 0),
                              "instantiate a graph");
    if (status == YOKE_OK)
        *graph = made;
    else
        graph_destroy(device, made);
    device_leave(device, previous);
    return status;
}

yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph) {
    CUcontext previous = device_enter(queue->device);
    CUresult result = cu.GraphLaunch(graph->executable, queue->stream);
    return device_done(queue->device, previous, result, "launch a graph");
}

void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph) {
    CUcontext previous = device_enter(device);
    if (graph->executable)
        (void)cu.GraphExecDestroy(graph->executable);
    if (graph->source)
        (void)cu.GraphDestroy(graph->source);
    device_leave(device, previous);
    free(graph);
}
