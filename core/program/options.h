/* Splits a line of build options into words, and puts them in the form that plugin.h promises. */
#ifndef CORE_PROGRAM_OPTIONS_H
#define CORE_PROGRAM_OPTIONS_H

#include "base/error.h"
#include "common/arena.h"
#include "common/text.h"
#include "common/words.h"

/* The words for the source at `path`: its folder, the program's options, and then its own. Each of
 * the three may be NULL. */
yoke_status options_for_source(arena *memory, const char *path, const char *shared, const char *own,
                               const char *const **words);
/* Replaces `*words` by a list in which each of `defines`, "NAME=VALUE", stands in place of the -D
 * options of its name, or else at the end. */
yoke_status options_redefine(arena *memory, const char *const *defines, const char *const **words);

#endif
