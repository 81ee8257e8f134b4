/* Gets a source preprocessed by a driver, which OpenCL has no call for.
 *
 * The source is rewritten as one string literal: its directives stay as they are, its headers are
 * pasted in, and the code between goes through a macro that expands and then quotes its argument.
 * A kernel copies that string out. */
#ifndef COMPILERS_OPENCL_TEXT_QUOTE_H
#define COMPILERS_OPENCL_TEXT_QUOTE_H

#include "compilers/tokens.h"
#include <yoke/plugin.h>

/* Appends the source as a row of string literals. */
void quote_source(const yoke_plugin_source *source, text *to);

/* The tokens of the string that those literals made. NULL without memory, and none at all if the
 * source included a file that could not be pasted in. */
const token *quote_read(arena *pool, const char *string);

#endif
