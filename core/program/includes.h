/* The files that a source may include, found without a preprocessor.
 *
 * Conditions are not evaluated and every folder is tried, so this sees more files than the compiler
 * reads, never fewer. That a file is absent counts too: a new one could hide the one in use. */
#ifndef CORE_PROGRAM_INCLUDES_H
#define CORE_PROGRAM_INCLUDES_H

#include "digest.h"
#include "source.h"

/* Adds them to `key`. Returns NULL, or why they cannot all be known. */
const char *includes_digest(const yoke_plugin_source *source, digest *key);

#endif
