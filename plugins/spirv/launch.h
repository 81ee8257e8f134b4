/* Launches, one at a time or recorded as a graph. */
#ifndef SPIRV_LAUNCH_H
#define SPIRV_LAUNCH_H

#include "loader.h"

void launch_prepare(yoke_plugin_device *device, const yoke_plugin_launch *launch);
yoke_status launch_kernel(yoke_plugin_queue *queue, const yoke_plugin_launch *launch);

yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **graph);
yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph);
void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph);

#endif
