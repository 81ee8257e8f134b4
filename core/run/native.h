/* Launches on device memory that another library owns (YOKE_ARG_NATIVE).
 *
 * Such memory gets no storage and is not tracked. On that library's own stream, the stream orders
 * the work. On any other queue the launch follows the device's default stream, and is waited for.
 * Call these with the context locked. */
#ifndef CORE_RUN_NATIVE_H
#define CORE_RUN_NATIVE_H

#include "memory/send.h"

/* Sets the memory and the offset of an argument whose length is known. It does not unlock. */
yoke_status native_locate(yoke_device *device, const yoke_param *param, const void *pointer,
                          yoke_plugin_arg *arg);
/* command_submit, for a launch that has such an argument. */
yoke_status native_submit(command *launch);

#endif
