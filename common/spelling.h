/* "Did you mean": the valid name that a mistyped one is closest to. */
#ifndef COMMON_SPELLING_H
#define COMMON_SPELLING_H

#include <stddef.h>

/* The candidate that is the fewest edits away, ignoring case, or NULL if none is near. The first
 * wins a tie. It allocates nothing. */
const char *spelling_nearest(const char *word, const char *const *candidates, size_t count);

#endif
