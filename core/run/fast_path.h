#ifndef CORE_RUN_FAST_PATH_H
#define CORE_RUN_FAST_PATH_H

#include "program/kernel.h"

/* Does all of yoke_launch's work, with the context locked throughout, and gives its `status`. For a
 * launch that needs more, or is wrong, it does nothing and returns false. */
bool fast_path_launch(yoke_kernel *kernel, yoke_queue *queue, const yoke_geometry *geometry,
                      const yoke_arg *given, size_t count, yoke_status *status);

#endif
