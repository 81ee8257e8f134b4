/* Splits the option string of yoke_context_open, "backend=cuda,opencl, profile=on", into keys and
 * values. */
#include "common/words.h"
#include "setup.h"

#include <string.h>

#define MAX_OPTIONS_BYTES 65536

static char *copy_trimmed(arena *pool, const char *begin, const char *end) {
    char *copy = arena_bytes(pool, begin, (size_t)(end - begin));
    return copy ? text_trim(copy) : NULL;
}

/* A comma ends a bare value only before the next `key=`, so that a list needs no quotes. */
static const char *bare_value_end(const char *at) {
    for (;; at++) {
        at += strcspn(at, ",");
        if (!*at)
            return at;
        const char *next = at + 1 + strcspn(at + 1, ",=");
        if (*next == '=' || text_skip_spaces(at + 1) == next)
            return at;
    }
}

static yoke_status read_value(arena *pool, const char **cursor, const char *key,
                              const char **value) {
    const char *at = text_skip_spaces(*cursor);
    if (*at == '"' || *at == '\'') {
        const char *close = strchr(at + 1, *at);
        if (!close)
            return error_set(YOKE_ERROR_CONFIG, "option %s: the quote in %.80s is never closed",
                             key, at);
        *cursor = text_skip_spaces(close + 1);
        if (**cursor && **cursor != ',')
            return error_set(YOKE_ERROR_CONFIG,
                             "option %s: expected a comma after the closing quote, found '%.80s'",
                             key, *cursor);
        *value = arena_bytes(pool, at + 1, (size_t)(close - at - 1));
    } else {
        *cursor = bare_value_end(at);
        *value = copy_trimmed(pool, at, *cursor);
    }
    return *value ? YOKE_OK : error_host_memory();
}

static yoke_status read_options(arena *pool, const char *at, option_list *options) {
    while (*(at += strspn(at, SPACES ","))) {
        const char *equals = at + strcspn(at, ",=");
        if (*equals != '=' || equals == at)
            return error_set(YOKE_ERROR_CONFIG,
                             "options: expected key=value, as in 'profile=on', found '%.80s'", at);
        size_t index = options->count++;
        options->keys[index] = copy_trimmed(pool, at, equals);
        if (!options->keys[index])
            return error_host_memory();
        at = equals + 1;
        TRY(read_value(pool, &at, options->keys[index], &options->values[index]));
    }
    return YOKE_OK;
}

yoke_status options_parse(arena *pool, const char *text, option_list *options) {
    *options = (option_list){0};
    if (!text)
        return YOKE_OK;
    if (strnlen(text, MAX_OPTIONS_BYTES + 1) > MAX_OPTIONS_BYTES)
        return error_set(YOKE_ERROR_CONFIG, "options: longer than the limit of %d bytes",
                         MAX_OPTIONS_BYTES);
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += *at == '=';
    options->keys = arena_array(pool, most, sizeof *options->keys);
    options->values = arena_array(pool, most, sizeof *options->values);
    return options->keys && options->values ? read_options(pool, text, options)
                                            : error_host_memory();
}
