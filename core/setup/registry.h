/* The registry holds a context's configuration, and one backend for each file in its plugin
 * folders. It does not change once the context is open. */
#ifndef CORE_SETUP_REGISTRY_H
#define CORE_SETUP_REGISTRY_H

#include "backend.h"

typedef struct registry {
    config config;
    const char *installed_folder;
    backend *files;     /* in the order of the search, with those that were skipped */
    backend **ranked;   /* those that loaded, highest priority first */
    const char **names; /* theirs, in that order; ends with NULL */
    size_t ranked_count;
} registry;

/* Loads the plugins that the config leads to, and resolves their sections. Starts no driver. */
yoke_status registry_load(registry *self, yoke_context *context);
/* The plugin of this name or, failing that, the skipped file NAME.so; else NULL. */
backend *registry_find(const registry *self, const char *name);
const registry *registry_of(const yoke_context *context);

#endif
