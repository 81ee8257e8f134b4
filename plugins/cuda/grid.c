#include "grid.h"

static const uint64_t max_groups[3] = {INT32_MAX, 65535, 65535};

static void place(grid_shape *grid, int dim, uint64_t first_group) {
    opencl_range *range = &grid->range;
    uint64_t left = range->groups[dim] - first_group;
    grid->grid[dim] = (unsigned)(left < max_groups[dim] ? left : max_groups[dim]);
    range->first_group[dim] = first_group;
    range->first_item[dim] = range->offset[dim] + first_group * grid->block[dim];
    range->left[dim] = range->size[dim] - first_group * grid->block[dim];
    /* In y and z a grid has fewer than 2^26 items, and the entry counts them in 32 bits. */
    if (dim > 0 && range->left[dim] > UINT32_MAX)
        range->left[dim] = UINT32_MAX;
}

void grid_first(grid_shape *grid, const yoke_plugin_kernel_info *info,
                const yoke_plugin_launch *launch, void **params) {
    grid->range.dims = launch->dims;
    grid->range.is_padded = false;
    for (int dim = 0; dim < 3; dim++) {
        uint64_t size = launch->size[dim];
        uint64_t group = launch->group[dim];
        /* Division is the dearest step here, and most launches need just one. */
        uint64_t groups = size <= group ? 1 : (size - 1) / group + 1;
        grid->block[dim] = (unsigned)group;
        grid->range.offset[dim] = launch->offset[dim];
        grid->range.size[dim] = size;
        grid->range.groups[dim] = groups;
        grid->range.is_padded |= groups * group != size;
        place(grid, dim, 0);
    }
    uint64_t shared = 0;
    for (uint32_t i = 0; i < launch->arg_count; i++) {
        if (launch->args[i].kind != YOKE_PARAM_LOCAL)
            continue;
        uint64_t slack = info->params[i].alignment - 1;
        shared = (shared + slack) & ~slack;
        grid->local_offsets[i] = (uint32_t)shared;
        params[i] = &grid->local_offsets[i];
        shared += launch->args[i].length;
    }
    grid->shared_bytes = (unsigned)shared;
    params[launch->arg_count] = &grid->range;
}

bool grid_next(grid_shape *grid, const yoke_plugin_launch *launch) {
    for (int dim = 0; dim < 3 && dim < (int)launch->dims; dim++) {
        uint64_t next = grid->range.first_group[dim] + grid->grid[dim];
        if (next == grid->range.groups[dim])
            continue;
        place(grid, dim, next);
        while (dim--)
            place(grid, dim, 0);
        return true;
    }
    return false;
}
