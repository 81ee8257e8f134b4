/* Checks what a plugin says of itself, and brings structs of other releases to our own size. */
#ifndef CORE_SETUP_DESCRIPTOR_H
#define CORE_SETUP_DESCRIPTOR_H

#include "common/arena.h"
#include "common/words.h"
#include "base/error.h"
#include <yoke/plugin.h>

#define MAX_PLUGIN_NAME 32

/* `ours` points into `pool` and into the plugin. */
yoke_status descriptor_read(arena *pool, const yoke_plugin *theirs, yoke_plugin *ours);
/* Device `index` of a plugin's list, with defaults filled in and its strings copied to `pool`. */
yoke_status descriptor_read_device(arena *pool, const yoke_plugin *plugin,
                                   const yoke_device_info *theirs, size_t index,
                                   yoke_device_info *ours);

#endif
