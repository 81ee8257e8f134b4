/* Prints what the settings `show_code`, `show_kernel_model` and `info` ask to see of a build. Call
 * these functions with the context locked. */
#ifndef CORE_PROGRAM_SHOW_H
#define CORE_PROGRAM_SHOW_H

#include "module.h"

/* Before the build, so that a source that fails is shown too. */
void show_sources(const build *work);
/* May unlock meanwhile. */
void show_module(const module *built, const build *work, uint64_t elapsed_ns);
/* A build has failed with `message`, and goes to another device. */
void show_refusal(const char *message, const yoke_device *next);

#endif
