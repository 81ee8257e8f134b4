/* A job is a call that has to unlock the context while it moves data or waits.
 *
 * It first locks the storages that it works on, all at once, so that two jobs cannot deadlock.
 * Until it ends, no other thread queues work on them or changes their replicas. A command that
 * fails meanwhile can still make their data invalid, so a job checks again after each wait. */
#ifndef CORE_MEMORY_JOB_H
#define CORE_MEMORY_JOB_H

#include "memory/storage.h"

/* A range of a storage that a command uses. */
typedef struct operand {
    storage *storage;
    range span;         /* never empty */
    uint64_t alignment; /* of its address; 0 if even the device's rule for offsets does not apply */
    const char *name;
    yoke_access access;
    uint32_t slot; /* which of the plugin's arguments it is */

    /* Where it has been placed. */
    replica *replica;
    yoke_plugin_memory *memory;
    usage *usage;
    bool fetched;
} operand;

typedef struct job {
    yoke_context *context;
    const char *user;     /* the kernel or call, for the trace */
    const char *name;     /* of the parameter being fetched, or NULL */
    const char *reason;   /* for its copies; NULL if the data is merely stale */
    yoke_queue *queue;    /* for copies within its device; NULL: each device's default one */
    bool uninterruptible; /* the user's interrupt check does not end its waits */
    bool exact_size;      /* memory is short: a replica covers no more than is needed */
    bool in_bracket;      /* as its command is, so that its fills may join a batch */
    uint64_t copies;      /* made so far */
    storage *locked;
    bool active;
} job;

void job_lock_operands(job *self, const operand *operands, size_t count);
void job_lock(job *self, storage *wanted);
/* Waits until no other job runs, and keeps them out until the end. Call it before locking any
 * storage. */
void job_run_alone(job *self);
/* Unlocks its storages; the job may then lock others. */
void job_end(job *self);

#endif
