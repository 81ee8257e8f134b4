/* Times commands for the profile. Each is put between two timed fences, and once those have passed
 * its times, mapped onto the host's clock, are reported to observe/.
 * Call these with the context locked. */
#ifndef CORE_QUEUE_TIMING_H
#define CORE_QUEUE_TIMING_H

#include "observe/observe.h"

typedef struct timing timing;

/* Waits, unlocked, while too many of the queue's commands are being timed. It fails only if it is
 * interrupted. The caller holds the queue. */
yoke_status timing_make_room(const yoke_queue *queue);
/* Reports the command to observe/, just before it goes to the plugin, and starts timing it if the
 * profile is on. Pass the result, which may be NULL, to timing_end. Neither unlocks. */
timing *timing_begin(yoke_queue *queue, const command_note *note);
void timing_end(yoke_queue *queue, timing *command, bool queued);
/* Waits, unlocked, until the commands that are being timed now have been reported. */
yoke_status timing_settle(yoke_context *context, bool interruptible);
/* Gives up the commands that are being timed, and frees the context's `timer`. */
void timing_free(yoke_context *context);

#endif
