/* Build options, from the caller's line to the words that plugin.h promises. */
#ifndef CORE_PROGRAM_OPTIONS_H
#define CORE_PROGRAM_OPTIONS_H

#include "common/arena.h"
#include "common/text.h"
#include "common/words.h"
#include "base/error.h"

/* The words for the source at `path`: its folder, the program's options, and then its own. Each of
 * the three may be NULL. */
yoke_status options_for_source(arena *memory, const char *path, const char *shared, const char *own,
                               const char *const **words);

#endif
