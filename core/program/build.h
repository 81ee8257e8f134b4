/* One build of a program for one device: it computes the cache key, looks in the caches, and
 * otherwise has the plugin compile. These steps are slow, so call them with the context unlocked.
 * module.c decides whether a build is needed at all. */
#ifndef CORE_PROGRAM_BUILD_H
#define CORE_PROGRAM_BUILD_H

#include "entry.h"
#include "queue/device.h"
#include "recipe.h"

/* What the plugin loaded. */
typedef struct loaded {
    bool present;
    yoke_plugin_program *native;
    const yoke_plugin_kernel_info *kernels; /* the plugin's own array */
    size_t count;
} loaded;

typedef struct build {
    yoke_plugin_build request; /* first, so that `emit` finds the build */
    yoke_device *device;
    digest key;
    char fingerprint[DIGEST_DIGITS + 1];
    bool reusable;            /* the key covers every input */
    const char *why_uncached; /* why the result is not kept on disk, or NULL */
    const char *origin;       /* of the result, for `info`: "compiled" */
    bool compiled;
    struct timespec started;
    text outputs[PART_COUNT];
} build;

/* Chooses the sources that the device takes, and works out their key. */
yoke_status build_plan(build *self, const recipe *from, yoke_device *device);
/* Loads the first that works of: `remembered` (from the cache in memory, or NULL), the entry on
 * disk, and a fresh compile. In the last two cases `made` gets the new entry. The log and the
 * readable code are left in `outputs`. */
yoke_status build_run(build *self, const entry *remembered, entry **made, loaded *result);
void build_free(build *self);

#endif
