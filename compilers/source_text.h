/* Writes a source's options and name as directives, and gathers all of its text in one place. */
#ifndef COMPILERS_SOURCE_TEXT_H
#define COMPILERS_SOURCE_TEXT_H

#include "common/text.h"
#include <yoke/plugin.h>

#define OPENCL_C_ENABLE_DOUBLES                                                                    \
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"

/* Appends the #define or #undef that an option -D or -U stands for, and nothing for any other. */
void put_macro_option(text *to, const char *option);
/* Appends a #line, after which a compiler's messages count from line 1 of the file `name`. */
void put_line_marker(text *to, const char *name);

/* All that a compiler may read for some sources: their options' macros, their own text and their
 * headers. It is not preprocessed, and may hold NULs. Start from zeros, and free `all`. */
typedef struct gathered_text {
    text all;
    bool lacks_header; /* one was not found, so it may be the compiler's own */
    bool is_unsure;    /* the headers cannot all be known, as when a macro names one */
} gathered_text;

void gather_source(gathered_text *self, const yoke_plugin_source *source);
/* Whether the text has this string anywhere, in a comment or a longer word too. */
bool gathered_has(const gathered_text *self, const char *part);

#endif
