/* Turns a launch of OpenCL C into CUDA grids. There is more than one only past CUDA's limits, of
 * 2^31 - 1 groups in x and 65,535 in y and z. */
#ifndef CUDA_GRID_H
#define CUDA_GRID_H

#include "compilers/opencl_ptx/opencl_ptx.h"

/* One call of cuLaunchKernel. It needs no initial value. */
typedef struct grid_shape {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    opencl_range range;
    uint32_t local_offsets[YOKE_MAX_PARAMS];
} grid_shape;

/* Neither allocates nor fails. `params` has launch->arg_count + 1 entries. The caller fills those
 * of buffers and values as for CUDA C; grid_first points the others into `grid`.
 *
 *     grid_first(&grid, info, launch, params);
 *     do
 *         cuLaunchKernel(function, grid.grid[0], ..., grid.shared_bytes, stream, params, NULL);
 *     while (grid_next(&grid, launch));
 */
void grid_first(grid_shape *grid, const yoke_plugin_kernel_info *info,
                const yoke_plugin_launch *launch, void **params);
bool grid_next(grid_shape *grid, const yoke_plugin_launch *launch);

#endif
