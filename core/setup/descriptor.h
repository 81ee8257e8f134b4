/* Checks the structs in which a plugin describes itself and its devices, and copies them. The
 * plugin may have been built for another release, whose structs have other sizes. */
#ifndef CORE_SETUP_DESCRIPTOR_H
#define CORE_SETUP_DESCRIPTOR_H

#include "base/error.h"
#include "common/arena.h"
#include "common/words.h"
#include <yoke/plugin.h>

#define MAX_PLUGIN_NAME 32

/* `ours` points into `pool` and into the plugin. */
yoke_status descriptor_read(arena *pool, const yoke_plugin *theirs, yoke_plugin *ours);
/* Device `index` of a plugin's list, with defaults filled in and its strings copied to `pool`. */
yoke_status descriptor_read_device(arena *pool, const yoke_plugin *plugin,
                                   const yoke_device_info *theirs, size_t index,
                                   yoke_device_info *ours);

#endif
