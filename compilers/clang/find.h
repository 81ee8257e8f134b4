/* Finds clang, and tells its version from its files alone. */
#ifndef COMPILERS_CLANG_FIND_H
#define COMPILERS_CLANG_FIND_H

#include <limits.h>
#include <stdbool.h>

/* The versions that yoke is tested with. */
enum { OLDEST_CLANG = 14, NEWEST_CLANG = 23 };

typedef struct clang_program {
    char path[PATH_MAX];
    int version; /* 15 for 15.0.6 */
} clang_program;

/* `given` is an absolute path, a name on PATH, or "" for the newest tested `clang` or `clang-N` on
 * PATH. A newer one than those is the last resort. False if there is none from OLDEST_CLANG on. */
bool clang_find(clang_program *found, const char *given);
/* Finds one of libclc's files: among clang's own, where new versions have it as `new_name`, or
 * beside clang, or in the usual places. */
bool clang_find_libclc(const clang_program *clang, const char *new_name, const char *file,
                       char path[PATH_MAX]);

#endif
