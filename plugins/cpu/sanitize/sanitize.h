/* The sanitizer for CUDA C. A module that was built for it reports each access before making it.
 *
 * regions.c gives each buffer and each shared variable memory of its own, very far from any other,
 * so that an address tells which one a stray access was meant for. events.c follows the launch,
 * bounds.c explains an access that is in no region, and races.c compares each with earlier ones.
 *
 * A large launch first has a trial on all the workers. If that meets a fault, or something that
 * cannot be undone such as printf, the launch starts again on one worker. So a message is the same
 * every time, and the trial may raise a false alarm without harm. */
#ifndef PLUGINS_CPU_SANITIZE_H
#define PLUGINS_CPU_SANITIZE_H

#include "plugins/cpu/launch.h"

/* False when memory runs out. sanitize_unload takes any program. */
bool sanitize_load(yoke_plugin_program *program, size_t workers);
void sanitize_unload(yoke_plugin_program *program);

/* Copies the buffers. On failure it sets the launch's outcome, and leaves `sanitized` NULL. */
void sanitize_prepare(launch *run);
bool sanitize_is_trial(const launch *run);
/* Undoes the trial, if there was one. On failure it sets the launch's outcome. */
bool sanitize_restart(launch *run);
/* Copies back what the kernel wrote, unless it failed, and frees all. */
void sanitize_finish(launch *run);

/* A worker's own state for this launch; NULL when memory runs out. */
struct checker *sanitize_checker(launch *run, worker *by);

/* Each of these reports a fault, and then returns false, 0 or NULL. */

int sanitize_event(module_worker *module, const void *address, unsigned long size, unsigned kind,
                   const void *code);
void *sanitize_place_shared(module_worker *module, const char *name, unsigned long size,
                            unsigned long element_size);
/* The block passes a barrier, at which `thread` came first. */
bool sanitize_barrier(struct checker *self, unsigned thread, fault_site site);
/* Ends the checks that waited for the last write to be made. */
bool sanitize_settle(struct checker *self);
/* Whether the worker may do what cannot be undone. It takes a worker of any launch. */
bool sanitize_allows_effects(worker *by);

/* These lanes of a warp have met. */
void sanitize_exchange(struct checker *self, unsigned warp_index, unsigned lanes);
/* The start of the memory from malloc that holds these bytes, or NULL. */
const void *sanitize_heap_start(yoke_plugin_program *program, const void *address, size_t size);

#endif
