/* Where the core tells what it does, for the trace, the profile and the `show_` settings.
 *
 * Unless said, a hook is called with the context locked, keeps it locked, and is called only while
 * one of the OBSERVED modes is on. None can fail: short of memory, it drops the line or record. */
#ifndef CORE_OBSERVE_OBSERVE_H
#define CORE_OBSERVE_OBSERVE_H

#include "program/kernel.h"

#define OBSERVED (YOKE_MODE_TRACE | YOKE_MODE_PROFILE | YOKE_MODE_SHOW_COMPUTE_MODEL)

/* A range of a buffer that a command or a copy touches. */
typedef struct data_note {
    uint64_t id;      /* shared by a buffer and its views; never used again */
    const char *name; /* its label, or else the parameter's name, or else "buffer" */
    uint64_t begin, end;
    yoke_access access;
} data_note;

/* A copy between two replicas, made or skipped. */
typedef struct copy_note {
    data_note data;
    const yoke_device *from, *to; /* NULL is the host; a skipped copy has only `to` */
    const char *user;             /* the kernel or call that needs the data: "heat", "map" */
    const char *reason;           /* "stale there", "already there", "evicted" */
    bool skipped;
    uint64_t started_ns, ended_ns; /* by clock_ns; both 0 if skipped, or queued as a command */
} copy_note;

/* A launch, fill or copy on a queue. */
typedef struct command_note {
    yoke_record_kind kind;
    const char *name;
    yoke_queue *queue;
    const data_note *data;
    size_t data_count;
    const kernel_target *target;      /* NULL unless it is a launch */
    const yoke_plugin_launch *launch; /* its args are in the order of target->info.params */
    uint64_t queued_ns;               /* when the call began, by clock_ns */
    void *state;                      /* the observer's own, from one hook to the next */
} command_note;

void observe_call(yoke_context *context, const char *call);
void observe_copy(yoke_context *context, const copy_note *note);
/* With the profile on, before a command is placed: waits, unlocked, while too many of the queue's
 * are being timed. It fails only if it is interrupted. The caller has pinned the queue. */
yoke_status observe_make_room(const yoke_queue *queue);
/* Just before the command goes to the plugin, and just after, with the plugin's answer. */
void observe_command_begin(command_note *note);
void observe_command_end(command_note *note, yoke_status status);

/* Called in every mode. The end comes after the bracket's wait and may unlock; `bracket` is the
 * observer's own, maybe NULL. The failure that it reports is that of writing `profile_file`. */
void *observe_bracket_begin(yoke_context *context, const char *name);
yoke_status observe_bracket_end(yoke_context *context, void *bracket, bool outermost);
/* Called in every mode: once the context is open, and after its last wait, where it may unlock,
 * gives up its fences and frees the context's `observer`. */
void observe_open(yoke_context *context);
yoke_status observe_close(yoke_context *context);

/* Adds lines to the calling thread's log, in any mode. */
__attribute__((format(printf, 2, 3))) void observe_log(yoke_context *context, const char *format,
                                                       ...);
/* Delivers them, with no lock held and no use of a context. context_leave calls it if the flag is
 * set, as observe_log leaves it. It keeps the thread's last error. */
extern _Thread_local bool observe_pending;
void observe_deliver(void);

#endif
