/* Reads the configuration from the system's files, the user's files, environment variables and the
 * program's options. Each of these overrides those before it. */
#ifndef CORE_SETUP_CONFIG_H
#define CORE_SETUP_CONFIG_H

#include "base/list.h"
#include "value.h"

#define MAIN_SECTION "yoke"

typedef struct config_setting {
    const yoke_plugin_key *key;
    key_value value;
    const char *origin; /* as in yoke_setting */
    const char *place;  /* for messages: the origin, with a file's line */
} config_setting;

typedef struct config_section {
    const char *name;
    config_setting *settings;
    const char **key_names;
    size_t count;
} config_section;

/* Constant once its sections are resolved. */
typedef struct config {
    arena pool;
    list assignments; /* what the files and the options say, weakest first */
    config_section main;
} config;

/* Reads every layer and resolves [yoke]. After a failure, still call config_free. */
yoke_status config_read(config *self, const char *const *keys, const char *const *values,
                        size_t count);
void config_free(config *self);

/* Resolves a plugin's section. `name` and `keys` must last as long as the config. */
yoke_status config_resolve(config *self, const char *name, const yoke_plugin_key *keys,
                           size_t count, config_section *section);
/* Refuses what is meant for `section` but stands under a misspelling of its name, which is none of
 * the `present` ones. */
yoke_status config_check_spelling(const config *self, const config_section *section,
                                  const char *const *present);

/* Assignment `index` of those whose section is neither [yoke] nor one of the `present` ones. False
 * if there are no more. */
bool config_find_ignored(const config *self, const char *const *present, size_t index,
                         yoke_setting *setting);

/* NULL if the section has no such key. */
const config_setting *config_find(const config_section *section, const char *key);
yoke_mode config_mode(const config *self);

#endif
