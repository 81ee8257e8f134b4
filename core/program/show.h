/* What `show_code`, `show_kernel_model` and `info` print about a build, if they are on.
 * Call both with the context locked. */
#ifndef CORE_PROGRAM_SHOW_H
#define CORE_PROGRAM_SHOW_H

#include "module.h"

/* Before the build, so that a source that fails is shown too. */
void show_sources(const job *work);
/* May unlock meanwhile. */
void show_module(const module *built, const job *work, uint64_t elapsed_ns);

#endif
