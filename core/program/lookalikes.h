/* Text that is pasted from a web page or a word processor often has characters that look like ASCII
 * and are not. Compilers report them badly or not by name, so a failed build points them out. */
#ifndef CORE_PROGRAM_LOOKALIKES_H
#define CORE_PROGRAM_LOOKALIKES_H

#include "source.h"

/* Adds a line for each of the first few in the source and its headers, outside comments and
 * strings. */
void lookalikes_describe(const yoke_plugin_source *source, phrase *lines);

#endif
