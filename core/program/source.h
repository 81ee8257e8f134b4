/* Turns a caller's yoke_source into a yoke_plugin_source: reads the file, finds its language, and
 * refuses what is not the text or binary that the language needs. */
#ifndef CORE_PROGRAM_SOURCE_H
#define CORE_PROGRAM_SOURCE_H

#include "base/error.h"
#include "common/arena.h"
#include "common/text.h"
#include "common/words.h"
#include <yoke/plugin.h>

/* Reads and checks it. `options` are the program's. */
yoke_status source_prepare(arena *memory, const yoke_source *given, const char *options,
                           yoke_plugin_source *source);

/* By the ending of the path, if that is one of yoke's own; else NULL. */
const char *source_language_of(const char *path);
bool source_is_host(const yoke_plugin_source *source);
/* False for machine code and host functions, and for a vendor's language with a NUL in it. */
bool source_is_text(const yoke_plugin_source *source);

#endif
