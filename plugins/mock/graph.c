/* Graphs: lists of launches that are queued together. */
#include "mock.h"

struct yoke_plugin_graph {
    yoke_plugin_device *device;
    yoke_plugin_queue *queue;
    command *launches;
};

static yoke_status copy_launches(yoke_plugin_device *device,
                                 const yoke_plugin_launch *const *launches, size_t count,
                                 command **first) {
    if (count == 0)
        return violation(device, "a graph of no launches");
    command **link = first;
    for (size_t i = 0; i < count; i++, link = &(*link)->next) {
        yoke_status status = command_from_launch(device, launches[i], link);
        if (status != YOKE_OK) {
            command_free(*first);
            return status;
        }
    }
    return YOKE_OK;
}

yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **made) {
    yoke_plugin_device *device = queue->device;
    TRY(device_enter_optional(device, "graph_create"));
    command *first = NULL;
    TRY(copy_launches(device, launches, count, &first));
    yoke_plugin_graph *graph = malloc(sizeof *graph);
    if (!graph) {
        command_free(first);
        return NO_MEMORY(device);
    }
    *graph = (yoke_plugin_graph){device, queue, first};
    device->counts[COUNT_GRAPHS]++;
    *made = graph;
    return YOKE_OK;
}

static bool same_kernels(const command *each, const yoke_plugin_launch *const *launches,
                         size_t count) {
    for (size_t i = 0; i < count; i++, each = each->next)
        if (!each || each->launch.kernel != launches[i]->kernel)
            return false;
    return !each;
}

yoke_status graph_update(yoke_plugin_graph *graph, const yoke_plugin_launch *const *launches,
                         size_t count) {
    TRY(device_enter_optional(graph->device, "graph_update"));
    if (!same_kernels(graph->launches, launches, count))
        return violation(graph->device, "graph_update with other kernels");
    command *first = NULL;
    TRY(copy_launches(graph->device, launches, count, &first));
    command_free(graph->launches);
    graph->launches = first;
    return YOKE_OK;
}

yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph) {
    TRY(faults_enter(queue->device, FAULT_CALL, "graph_launch"));
    if (queue != graph->queue)
        return violation(queue->device, "graph_launch on another queue than the graph's");
    command *first = NULL;
    command **link = &first;
    for (const command *each = graph->launches; each; each = each->next, link = &(*link)->next) {
        yoke_status status = command_from_launch(queue->device, &each->launch, link);
        if (status != YOKE_OK) {
            command_free(first);
            return status;
        }
    }
    return queue_submit_launches(queue, first);
}

void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph) {
    device->counts[COUNT_GRAPHS]--;
    command_free(graph->launches);
    free(graph);
}
