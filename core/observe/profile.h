/* The profile's records and totals. Call these with the context locked. */
#ifndef CORE_OBSERVE_PROFILE_H
#define CORE_OBSERVE_PROFILE_H

#include "common/name_table.h"
#include "observer.h"
#include <sys/param.h>

#define MAX_RECORDS ((uint64_t)1 << 17)
#define MAX_NAMES 4096 /* of each group */
#define RECENT_DOWNLOADS 256

/* Work inside brackets is reported at their ends, and the rest at the context's close. */
typedef enum period { OUTSIDE, INSIDE, PERIOD_COUNT } period;

typedef struct tally {
    uint64_t count, bytes, ns, longest_ns;
} tally;

static inline void tally_add(tally *total, tally more) {
    total->count += more.count;
    total->bytes += more.bytes;
    total->ns += more.ns;
    total->longest_ns = MAX(total->longest_ns, more.longest_ns);
}

typedef struct name {
    /* Since the last report: a kernel's launches, or a buffer's trips to the host and back. */
    tally tallies[PERIOD_COUNT];
    size_t index; /* in its group */
    char text[NAME_BYTES];
} name;

/* Each group has its own table, so that many numbered markers cannot crowd out the kernels. */
typedef enum name_group {
    KERNEL_NAMES,
    DATA_NAMES,
    MARKER_NAMES,
    LANE_NAMES,
    GROUP_COUNT
} name_group;

typedef struct name_list {
    name *all[MAX_NAMES]; /* oldest first; the last stands for every name after it */
    size_t count;
    name_table by_text;
} name_list;

typedef struct download {
    uint64_t id, begin, end;
    const yoke_device *device;
} download;

struct profile {
    /* Records are numbered as they come, and number n lies at n % MAX_RECORDS, from `cleared`. */
    record *ring;
    size_t capacity;
    uint64_t cleared, next;
    name_list names[GROUP_COUNT];
    arena memory; /* holds the names */

    tally kinds[PERIOD_COUNT][YOKE_RECORD_MARKER + 1]; /* since the last report */
    uint64_t unreported[PERIOD_COUNT]; /* the first record that may not be reported yet */
    size_t open_brackets;
    download downloads[RECENT_DOWNLOADS];
    size_t download_count;

    size_t pending;                /* records that await their times */
    uint64_t saved, save_after_ns; /* export.c: `next` when profile_file was last written */
};
typedef struct profile profile;

/* ---- profile.c ---- */

/* Makes the context's profile, the first time. NULL when memory is out. */
profile *profile_of(yoke_context *context);
/* Fills in the record's names and period and adds a copy, as number `next - 1`. It counts in the
 * totals unless it is pending. False when memory is out. */
bool profile_add(profile *self, record *added, const char *title, const char *lane);
/* Counts a record that was pending, whose times are now known. */
void profile_complete(profile *self, uint64_t number, record *done);
void profile_copy(yoke_context *context, const copy_note *note);
/* The number of the oldest record that is kept. */
uint64_t profile_oldest(const profile *self);
record *profile_record(const profile *self, uint64_t number);
/* Drops every record, total and name. */
void profile_empty(profile *self);

/* ---- report.c and timeline.c ---- */

/* Logs the period's timeline and totals, if it has any, and starts it afresh. `bracket` may be
 * NULL. */
void report_period(yoke_context *context, period which, const record *bracket);
/* Appends the rows for `count` records, which lie between the two times. */
void timeline_write(text *out, const record *const *records, size_t count, uint64_t begin,
                    uint64_t end, size_t width);

/* ---- export.c; both unlock meanwhile ---- */

yoke_status export_file(yoke_context *context, const char *path);
/* Writes `profile_file`, if it is set and there is news. Unless `final`, a large profile waits
 * its turn, so that a loop of brackets does not spend its time here. */
yoke_status export_configured(yoke_context *context, bool final);

#endif
