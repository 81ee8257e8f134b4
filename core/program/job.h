/* The slow steps of one build for one device. Call them with the context unlocked. */
#ifndef CORE_PROGRAM_JOB_H
#define CORE_PROGRAM_JOB_H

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

typedef struct job {
    yoke_plugin_build build; /* first, so that `emit` finds the job */
    yoke_device *device;
    digest key;
    char fingerprint[DIGEST_DIGITS + 1];
    bool reusable;        /* the key covers every input */
    const char *obstacle; /* why the result is not kept on disk, or NULL */
    const char *origin;   /* of the result, for `info`: "compiled" */
    bool compiled;
    struct timespec started;
    text outputs[PART_COUNT];
} job;

/* Chooses the sources that the device takes, and works out their key. */
yoke_status job_plan(job *self, const recipe *from, yoke_device *device);
/* Loads `remembered`, which may be NULL, or the disk's entry, or else compiles. Unless `remembered`
 * served, `made` is the entry that did. The log and the code are then in `outputs`. */
yoke_status job_run(job *self, const entry *remembered, entry **made, loaded *result);
void job_free(job *self);

#endif
