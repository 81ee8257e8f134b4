/* Finds the programs and files that a compiler needs. Nothing here starts a process, so a backend
 * can list its languages, and look a program up in the cache, without running a compiler. */
#ifndef COMPILERS_TOOLS_H
#define COMPILERS_TOOLS_H

#include "common/span.h"
#include "common/words.h"
#include <limits.h>

/* Sets `path` to the real path of a readable file, or makes it empty. The name must be absolute:
 * nothing is taken from the current folder. */
__attribute__((format(printf, 2, 3))) bool tool_file(char path[PATH_MAX], const char *format, ...);
/* The folder part of an absolute path. */
span tool_folder(const char *path);

/* Steps through the folders on PATH, and then that of the Python wheel's compilers. Start with a
 * zeroed span; false after the last. */
bool tool_next_folder(span *folder);
/* Finds a program by its full path, or by its name on PATH, or makes `path` empty. Links are not
 * followed, since a compiler learns its language from its own name. */
bool tool_program(char path[PATH_MAX], const char *name);

/* Adds the file's size and time to a compiler's id, so that the cache notices a new one. */
void tool_identify(phrase *id, const char *path);

#endif
