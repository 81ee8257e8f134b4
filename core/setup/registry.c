#include "registry.h"

#include "path.h"
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PLUGIN_ENDING ".so"

static char library_folder[PATH_MAX];

/* At load time, since a library found by a relative path is lost at the next chdir. */
__attribute__((constructor)) static void find_library_folder(void) {
    Dl_info library;
    if (dladdr(library_folder, &library) && realpath(library.dli_fname, library_folder))
        dirname(library_folder);
    else
        library_folder[0] = '\0';
}

backend *registry_find(const registry *self, const char *name) {
    backend *skipped = NULL;
    size_t length = strlen(name);
    for (backend *file = self->files; file; file = file->next) {
        if (file->plugin && strcmp(file->name, name) == 0)
            return file;
        if (!skipped && !file->plugin && strncmp(file->name, name, length) == 0 &&
            strcmp(file->name + length, PLUGIN_ENDING) == 0)
            skipped = file;
    }
    return skipped;
}

/* Without `loaded`, the thread's error is why the file is skipped. */
static yoke_status add_backend(registry *self, yoke_context *context, const char *path,
                               plugin_file *loaded) {
    const char *name = loaded ? plugin_file_descriptor(loaded)->name : strrchr(path, '/') + 1;
    backend *added = backend_create(context, name, path, loaded);
    if (!added)
        return error_host_memory();
    if (!loaded)
        error_save(&added->problem, YOKE_ERROR_NO_DEVICE);
    backend **end = &self->files;
    while (*end)
        end = &(*end)->next;
    *end = added;
    self->ranked_count += loaded != NULL;
    return YOKE_OK;
}

static yoke_status add_file(registry *self, yoke_context *context, const char *path) {
    plugin_file *loaded = NULL;
    yoke_status status = plugin_file_load(path, &loaded);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return status;
    if (status != YOKE_OK)
        return add_backend(self, context, path, NULL);
    const backend *first = registry_find(self, plugin_file_descriptor(loaded)->name);
    if (!first || !first->plugin)
        return add_backend(self, context, path, loaded);
    if (first->file == loaded)
        return YOKE_OK;
    error_format("the name '%s' is taken by %s, which comes first", first->name, first->path);
    return add_backend(self, context, path, NULL);
}

static yoke_status add_folder(registry *self, yoke_context *context, const char *folder) {
    char **paths = NULL;
    TRY(folder_list(&self->config.pool, folder, PLUGIN_ENDING, &paths));
    if (!paths) {
        error_format("the plugin folder cannot be read: %s", strerror(errno));
        return add_backend(self, context, folder, NULL);
    }
    for (; *paths; paths++)
        TRY(add_file(self, context, *paths));
    return YOKE_OK;
}

static yoke_status add_folders(registry *self, yoke_context *context) {
    arena *pool = &self->config.pool;
    char *rest = arena_copy(pool, config_find(&self->config.main, "plugin_path")->value.text);
    self->installed_folder = arena_format(pool, "%s/yoke", library_folder);
    if (!rest || !self->installed_folder)
        return error_host_memory();
    for (char *folder; (folder = strtok_r(rest, ":", &rest));)
        TRY(add_folder(self, context, folder));
    return *library_folder ? add_folder(self, context, self->installed_folder) : YOKE_OK;
}

/* An insertion sort, which keeps the order of the search among equals. */
static yoke_status rank(registry *self) {
    self->ranked = arena_array(&self->config.pool, self->ranked_count, sizeof *self->ranked);
    self->names = arena_array(&self->config.pool, self->ranked_count + 1, sizeof *self->names);
    if (!self->ranked || !self->names)
        return error_host_memory();
    size_t count = 0;
    for (backend *file = self->files; file; file = file->next) {
        if (!file->plugin)
            continue;
        size_t at = count++;
        for (; at && self->ranked[at - 1]->plugin->priority < file->plugin->priority; at--)
            self->ranked[at] = self->ranked[at - 1];
        self->ranked[at] = file;
    }
    for (size_t i = 0; i < count; i++)
        self->names[i] = self->ranked[i]->name;
    return YOKE_OK;
}

yoke_status registry_load(registry *self, yoke_context *context) {
    TRY(add_folders(self, context));
    TRY(rank(self));
    TRY(config_check_spelling(&self->config, &self->config.main, self->names));
    for (size_t i = 0; i < self->ranked_count; i++) {
        backend *each = self->ranked[i];
        TRY(config_resolve(&self->config, each->name, each->plugin->keys, each->plugin->key_count,
                           &each->section));
        TRY(config_check_spelling(&self->config, &each->section, self->names));
    }
    return YOKE_OK;
}
