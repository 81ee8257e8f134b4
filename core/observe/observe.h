/* The events that the other layers report, for the trace, the profile and the compute model.
 *
 * This layer knows only what the events tell it: it never looks at a queue, a storage or a program.
 * Unless said, an event is reported with the context locked, which it stays, and only while one of
 * the OBSERVED modes is on. None can fail: short of memory, the line or the record is dropped. */
#ifndef CORE_OBSERVE_OBSERVE_H
#define CORE_OBSERVE_OBSERVE_H

#include "base/device.h"
#include "base/log.h"

#define OBSERVED (YOKE_MODE_TRACE | YOKE_MODE_PROFILE | YOKE_MODE_SHOW_COMPUTE_MODEL)

/* A range of a buffer that a command or a copy touches. */
typedef struct data_note {
    uint64_t id;      /* shared by a buffer and its views; never used again */
    const char *name; /* its label, or else the parameter's name, or else "buffer" */
    uint64_t begin, end;
    yoke_access access;
    uint64_t gaps; /* bytes in the range that a strided copy leaves out */
} data_note;

static inline uint64_t data_bytes(const data_note *data) {
    return data->end - data->begin - data->gaps;
}

/* A copy between two replicas, made or skipped. */
typedef struct copy_note {
    data_note data;
    const yoke_device *from, *to; /* NULL is the host; a skipped copy has only `to` */
    const char *user;             /* the kernel or call that needs the data: "heat", "map" */
    const char *reason;           /* "stale there", "already there", "evicted" */
    bool skipped;
    uint64_t started_ns, ended_ns; /* by clock_ns; both 0 if skipped, or queued as a command */
} copy_note;

/* A launch, fill, copy or marker on a queue. */
typedef struct command_note {
    yoke_record_kind kind;
    const char *name;
    const char *lane; /* the queue's label */
    const data_note *data;
    size_t data_count;
    const yoke_plugin_launch *launch; /* NULL unless it is a launch */
    const yoke_param *params;         /* of the launch, in the order of its arguments */
    const uint16_t *slots;            /* for each parameter as the user lists them, its index */
    uint64_t queued_ns;               /* when the call began, by clock_ns */
} command_note;

/* One entry of the profile. Times are by clock_ns. */
typedef struct record {
    struct name *name, *lane;
    uint64_t bytes;
    uint64_t queued, submitted, started, ended;
    uint8_t kind, period;
    bool pending; /* the device has not told its times yet */
    bool reported;
} record;

void observe_copy(yoke_context *context, const copy_note *note);
/* Just before the command goes to the plugin. */
void observe_command(yoke_context *context, const command_note *note);
/* Adds a command's record to the profile, and gives its number; false if it was dropped. A pending
 * one is reported again, to observe_times, once the device has told when it ran. */
bool observe_record(yoke_context *context, record *added, const char *title, const char *lane,
                    uint64_t *number);
void observe_times(yoke_context *context, uint64_t number, record *done);

/* The rest are reported in every mode. */

void observe_device_chosen(const yoke_device *device, const char *reason);
/* The end comes after the bracket's wait, and may unlock. `bracket` is what the beginning gave,
 * maybe NULL. It fails if `profile_file` cannot be written. */
void *observe_bracket_begin(yoke_context *context, const char *name);
yoke_status observe_bracket_end(yoke_context *context, void *bracket, bool outermost);
/* After the context's last wait. It may unlock, and frees the context's `profile`. */
yoke_status observe_close(yoke_context *context);

#endif
