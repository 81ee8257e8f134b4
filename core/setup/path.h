/* Paths: making them absolute, variables in them, the user's XDG folders, and listing a folder. */
#ifndef CORE_SETUP_PATH_H
#define CORE_SETUP_PATH_H

#include "base/error.h"
#include "common/arena.h"
#include "common/words.h"

/* `path` made absolute from `folder`, or the current one if that is NULL. ~/ is the home folder. */
yoke_status path_absolute(arena *pool, const char *path, const char *folder, const char **absolute);
/* `path` with $NAME and ${NAME} replaced by those variables, which must be set, and $$ by $. */
yoke_status path_expand(arena *pool, const char *path, const char **result);
/* `name` in the XDG folder that `variable` gives, which is ~/`usual` by default. NULL if the user
 * has no such folder. */
yoke_status path_of_user(arena *pool, const char *variable, const char *usual, const char *name,
                         const char **path);

/* The paths of the entries with this ending that are not hidden, in byte order and ending with
 * NULL. `paths` is NULL, with errno set, if the folder cannot be read. */
yoke_status folder_list(arena *pool, const char *folder, const char *ending, char ***paths);

#endif
