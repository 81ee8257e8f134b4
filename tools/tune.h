/* yoke-run --tune: shows a progress bar on a terminal, and then prints a table of the candidates.
 */
#ifndef TOOLS_TUNE_H
#define TOOLS_TUNE_H

#include "tool.h"

/* Replaces the kernel and the geometry's group by the fastest. */
bool tune(yoke_kernel **kernel, const char *const *defines, yoke_geometry *geometry,
          const yoke_arg *args, size_t count);

#endif
