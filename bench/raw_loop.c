/* The floor for launch.py: cuLaunchKernel in a C loop. The caller finds the driver's function. */
#include <stddef.h>

typedef int (*launch_function)(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                               unsigned block_x, unsigned block_y, unsigned block_z,
                               unsigned shared_bytes, void *stream, void **params, void **extra);

__attribute__((visibility("default"))) int raw_loop(launch_function launch, void *kernel,
                                                    unsigned block, void *stream, void **params,
                                                    int count);

int raw_loop(launch_function launch, void *kernel, unsigned block, void *stream, void **params,
             int count) {
    int result = 0;
    for (int i = 0; i < count && result == 0; i++)
        result = launch(kernel, 1, 1, 1, block, 1, 1, 0, stream, params, NULL);
    return result;
}
