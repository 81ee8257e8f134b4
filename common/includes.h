/* Finds the files that a source may include, without running a preprocessor.
 *
 * Conditions are not evaluated, and a name is tried in every folder that a compiler might search:
 * the including file's, those of -I, and the current one. So the walk sees more files than a
 * compiler reads, and never fewer. */
#ifndef COMMON_INCLUDES_H
#define COMMON_INCLUDES_H

#include "text.h"
#include <yoke/plugin.h>

typedef enum include_event {
    INCLUDE_READ,     /* a file is met for the first time; its own includes come next */
    INCLUDE_REPEATED, /* a file is met again */
    INCLUDE_ABSENT,   /* one folder lacks the name; a new file there could hide the one in use */
    INCLUDE_UNKNOWN   /* every folder lacks it, so it may be one of the compiler's own headers */
} include_event;

/* Files are numbered from 0 as they are first met. `contents` is empty but for INCLUDE_READ. */
typedef void include_visitor(void *user, include_event event, size_t number, const text *contents);

/* Visits what the source, which is text, may include. Returns NULL, or why the files cannot all be
 * known: "a macro names a file that it includes". */
const char *includes_walk(const yoke_plugin_source *source, include_visitor *visit, void *user);

/* Looks for one included file as a compiler does: in the folder of the file `beside`, which may be
 * NULL, and then in the -I folders among `options`. `path` has room for PATH_MAX bytes. */
bool includes_find(const char *name, const char *beside, const char *const *options, char *path);

/* Joins the lines that end in a backslash, in place, as a preprocessor does first. It turns each
 * NUL into a space and each carriage return into a newline, so the result is a plain string. */
void includes_splice_lines(char *data, size_t size);

#endif
