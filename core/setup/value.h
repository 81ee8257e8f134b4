/* Converts a setting's text by its key's type. iniparser's own conversions are not used: they take
 * "tomato" for true and "1G" for 1. */
#ifndef CORE_SETUP_VALUE_H
#define CORE_SETUP_VALUE_H

#include "base/error.h"
#include "common/arena.h"
#include "common/words.h"
#include <yoke/plugin.h>

/* The types that only keys of [yoke] have. */
#define KEY_BACKENDS ((yoke_key_type)101)
#define KEY_DEVICE ((yoke_key_type)102)
#define KEY_TRACE ((yoke_key_type)103)
#define KEY_PROFILE_FILE ((yoke_key_type)104)
#define KEY_FOLDERS ((yoke_key_type)105)
#define KEY_CACHE_DIR ((yoke_key_type)106)
#define KEY_LIMIT ((yoke_key_type)107)

typedef struct key_value {
    const char *text; /* in its standard spelling, which converts to the same value */
    int64_t number;
} key_value;

/* A relative path starts at `folder`, or at the current one if that is NULL. A failure's message
 * says what was expected and found, and the caller adds where. */
yoke_status value_parse(arena *pool, const yoke_plugin_key *key, const char *text,
                        const char *folder, key_value *value);
yoke_status value_default(arena *pool, const yoke_plugin_key *key, key_value *value);

#endif
