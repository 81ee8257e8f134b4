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

/* Appends the value of the variable at `*at`, "$NAME" or "${NAME}", and moves past it. */
static yoke_status append_variable(arena *pool, const char **at, text *expanded) {
    bool braced = (*at)[1] == '{';
    const char *start = *at + 1 + braced, *name;
    int letters = (int)strspn(start, VARIABLE_CHARACTERS);
    if (!letters || (braced && start[letters] != '}'))
        return error_set(YOKE_ERROR_CONFIG, "expected $NAME, ${NAME} or $$, found '%.200s'", *at);
    *at = start + letters + braced;
    TRY(keep(arena_format(pool, "%.*s", letters, start), &name));
    const char *value = secure_getenv(name);
    /* Batch jobs and containers often leave it out. */
    struct passwd entry, *user = NULL;
    char strings[ENTRY_BYTES];
    if (!value && strcmp(name, "USER") == 0 &&
        getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user) == 0 && user)
        value = user->pw_name;
    if (!value || !*value)
        return error_set(YOKE_ERROR_CONFIG, "the variable %.200s is not set", name);
    text_append(expanded, value, strlen(value));
    return YOKE_OK;
}

yoke_status path_expand(arena *pool, const char *path, const char **result) {
    text expanded = {0};
    yoke_status status = YOKE_OK;
    while (*path && !status) {
        if (path[0] == '$' && path[1] != '$') {
            status = append_variable(pool, &path, &expanded);
        } else {
            text_append(&expanded, path, 1);
            path += *path == '$' ? 2 : 1;
        }
    }
    const char *kept = arena_take(pool, &expanded);
    return status ? status : keep(kept, result);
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
