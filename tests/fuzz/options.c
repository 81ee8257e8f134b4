/* Option strings, and values of every type: a standard spelling must convert to itself. */
/* fuzz: core/base/error.c core/setup/options.c core/setup/path.c */
/* fuzz: common/text.c common/arena.c common/words.c common/spelling.c core/setup/value.c */
#include "setup/setup.h"
#include "setup/value.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_value(const char *text) {
    static const char *const choices[] = {"plain", "fancy", NULL};
    static const yoke_key_type types[] = {
        YOKE_KEY_TEXT, YOKE_KEY_SWITCH, YOKE_KEY_INTEGER, YOKE_KEY_SIZE, YOKE_KEY_CHOICE,
        YOKE_KEY_PATH, KEY_BACKENDS,    KEY_DEVICE,       KEY_TRACE,     KEY_PROFILE_FILE,
        KEY_FOLDERS,   KEY_CACHE_DIR,   KEY_LIMIT};
    arena pool = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        yoke_plugin_key key = {.type = types[i], .choices = choices};
        key_value first, second;
        if (value_parse(&pool, &key, text, "/folder", &first) != YOKE_OK ||
            strlen(first.text) > 4000)
            continue;
        if (value_parse(&pool, &key, first.text, "/other", &second) != YOKE_OK)
            abort();
        assert(first.number == second.number && strcmp(first.text, second.text) == 0);
        assert(first.number >= 0 || key.type == YOKE_KEY_INTEGER);
    }
    arena_free(&pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    option_list options;
    check_value(text);
    arena pool = {0};
    if (options_parse(&pool, text, &options) == YOKE_OK)
        for (size_t i = 0; i < options.count; i++)
            assert(*options.keys[i] && strstr(text, options.values[i]));
    arena_free(&pool);
    free(text);
    return 0;
}
