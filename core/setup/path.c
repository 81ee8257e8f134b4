#include "path.h"

#include "common/text.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENTRY_BYTES 2048 /* for the strings of a password entry */
#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

static yoke_status keep(const char *path, const char **kept) {
    *kept = path;
    return path ? YOKE_OK : error_host_memory();
}

static const char *absolute_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value == '/' ? value : NULL;
}

yoke_status path_absolute(arena *pool, const char *path, const char *folder,
                          const char **absolute) {
    char current[PATH_MAX];
    if (*path == '/')
        return keep(arena_copy(pool, path), absolute);
    if (strncmp(path, "~/", 2) == 0) {
        folder = absolute_variable("HOME");
        if (!folder)
            return error_set(YOKE_ERROR_CONFIG, "'%s' needs HOME, which is not set", path);
        path += 2;
    }
    if (!folder && !(folder = getcwd(current, sizeof current)))
        return error_set(YOKE_ERROR_CONFIG, "'%s' needs the current folder: %s", path,
                         strerror(errno));
    return keep(arena_format(pool, "%s/%s", folder, path), absolute);
}

/* The value of the variable at `at`, "$NAME" or "${NAME}", or NULL if there is none or it is empty.
 */
static const char *variable_at(const char *at, size_t *length, char scratch[static ENTRY_BYTES]) {
    bool braced = at[0] == '$' && at[1] == '{';
    size_t letters = *at == '$' ? strspn(at + 1 + braced, VARIABLE_CHARACTERS) : 0;
    char name[128];
    if (letters == 0 || letters >= sizeof name || (braced && at[2 + letters] != '}'))
        return NULL;
    (void)snprintf(name, sizeof name, "%.*s", (int)letters, at + 1 + braced);
    *length = 1 + letters + (braced ? 2 : 0);
    const char *value = secure_getenv(name);
    /* Batch jobs and containers often leave it out. */
    struct passwd entry, *user = NULL;
    if (!value && strcmp(name, "USER") == 0 &&
        getpwuid_r(geteuid(), &entry, scratch, ENTRY_BYTES, &user) == 0 && user)
        return user->pw_name;
    return value && *value ? value : NULL;
}

yoke_status path_from_file(arena *pool, const char *path, const char *folder,
                           const char **absolute) {
    TRY(path_absolute(pool, path, folder, absolute));
    /* Release 1.0.0 expanded nothing, so a path that exists as it is written keeps its meaning. */
    if (!folder || !strchr(path, '$') || access(*absolute, F_OK) == 0)
        return YOKE_OK;
    text expanded = {0};
    char scratch[ENTRY_BYTES];
    while (*path) {
        size_t length;
        const char *value = variable_at(path, &length, scratch);
        text_append(&expanded, value ? value : path, value ? strlen(value) : 1);
        path += value ? length : 1;
    }
    TRY(keep(arena_take(pool, &expanded), &path));
    return path_absolute(pool, path, folder, absolute);
}

yoke_status path_of_user(arena *pool, const char *variable, const char *usual, const char *name,
                         const char **path) {
    const char *named = absolute_variable(variable), *home = absolute_variable("HOME");
    *path = NULL;
    if (named)
        return keep(arena_format(pool, "%s/%s", named, name), path);
    return home ? keep(arena_format(pool, "%s/%s/%s", home, usual, name), path) : YOKE_OK;
}

/* alphasort would follow the locale. */
static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool is_listed(const char *name, const char *ending) {
    const char *dot = strrchr(name, '.');
    return *name != '.' && dot && strcmp(dot, ending) == 0;
}

yoke_status folder_list(arena *pool, const char *folder, const char *ending, char ***paths) {
    struct dirent **entries = NULL;
    *paths = NULL;
    int count = scandir(folder, &entries, NULL, by_bytes);
    if (count < 0)
        return errno == ENOMEM ? error_host_memory() : YOKE_OK;
    char **found = arena_array(pool, (size_t)count + 1, sizeof *found);
    for (int i = 0, listed = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (found && is_listed(name, ending)) {
            found[listed] = arena_format(pool, "%s/%s", folder, name);
            if (!found[listed++])
                found = NULL;
        }
        free(entries[i]);
    }
    free(entries);
    *paths = found;
    return found ? YOKE_OK : error_host_memory();
}
