/* lavapipe ends every loop of a work-item once that has run 65,535 iterations in all, and says
 * nothing. A translated kernel notices, and sets a word in memory. This file turns that into the
 * failure of each fence whose launches may have set it. */
#ifndef SPIRV_ALARM_H
#define SPIRV_ALARM_H

#include "block.h"
#include "lane.h"

/* Under the device's lock. */
typedef struct loop_alarm {
    block word;                          /* zeroed if the driver runs loops to their end */
    uint64_t suspect[MAX_COMPUTE_LANES]; /* the last submission when the word was found set */
} loop_alarm;

VkResult alarm_init(yoke_plugin_device *device);
/* Whether a loop may have been cut in the submissions from `first` on, which have ended. */
bool alarm_was_raised(yoke_plugin_device *device, const lane *on, uint64_t first);
yoke_status alarm_fail(const yoke_host *host);

#endif
