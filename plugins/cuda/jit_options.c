/* Reads ptxas-style words as options for the driver's JIT compiler. Needs no driver. */
#include "jit.h"

static void set(jit_options *options, CUjit_option key, void *value) {
    unsigned i = 0;
    while (i < options->count && options->keys[i] != key)
        i++;
    options->keys[i] = key;
    options->values[i] = value;
    options->count += i == options->count;
}

/* The number after `prefix`, if that is all of `word` and no more than `max`. */
static bool read_number(const char *word, const char *prefix, uint64_t max, uint64_t *value) {
    return text_starts(word, prefix) && text_number(word + strlen(prefix), value) && *value <= max;
}

static bool read_word(jit_options *options, const char *word) {
    static const struct {
        const char *word;
        CUjit_option key;
        unsigned value;
    } switches[] = {
        {"g", CU_JIT_GENERATE_DEBUG_INFO, 1},
        {"G", CU_JIT_GENERATE_DEBUG_INFO, 1},
        {"device-debug", CU_JIT_GENERATE_DEBUG_INFO, 1},
        {"lineinfo", CU_JIT_GENERATE_LINE_INFO, 1},
        {"generate-line-info", CU_JIT_GENERATE_LINE_INFO, 1},
        {"v", CU_JIT_LOG_VERBOSE, 1},
        {"verbose", CU_JIT_LOG_VERBOSE, 1},
        {"dlcm=ca", CU_JIT_CACHE_MODE, CU_JIT_CACHE_OPTION_CA},
        {"dlcm=cg", CU_JIT_CACHE_MODE, CU_JIT_CACHE_OPTION_CG},
    };
    if (word[0] != '-')
        return false;
    word += word[1] == '-' ? 2 : 1;
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(word, switches[i].word) == 0) {
            set(options, switches[i].key, as_pointer(switches[i].value));
            return true;
        }
    }
    uint64_t value = 0;
    if (read_number(word, "O", 4, &value))
        set(options, CU_JIT_OPTIMIZATION_LEVEL, as_pointer(value));
    else if (read_number(word, "maxrregcount=", 255, &value))
        set(options, CU_JIT_MAX_REGISTERS, as_pointer(value));
    else /* A program's -D and -I may be for its other variants. */
        return word[0] == 'D' || word[0] == 'I';
    return true;
}

yoke_status jit_options_read(const yoke_host *host, const yoke_plugin_build *build,
                             jit_options *options) {
    options->count = 0;
    options->info[0] = options->errors[0] = '\0';
    set(options, CU_JIT_INFO_LOG_BUFFER, options->info);
    set(options, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, as_pointer(JIT_LOG_BYTES));
    set(options, CU_JIT_ERROR_LOG_BUFFER, options->errors);
    set(options, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, as_pointer(JIT_LOG_BYTES));

    bool shared = false;
    for (size_t i = 0; i < build->source_count; i++)
        shared |=
            is_language(build->sources[i], "cuda") || is_language(build->sources[i], "opencl");
    for (size_t i = 0; i < build->source_count; i++)
        for (const char *const *word = build->sources[i]->options; *word; word++)
            if (!read_word(options, *word) && !shared)
                return yoke_plugin_fail(
                    host, YOKE_ERROR_BUILD, 0,
                    "%s: the driver's compiler has no option '%s'; it takes -O0 to -O4, "
                    "-maxrregcount=N (up to 255), -dlcm=ca, -dlcm=cg, -g, -lineinfo and -v",
                    build->sources[i]->name, *word);
    return YOKE_OK;
}

void jit_options_turn_optimizer_off(jit_options *options) {
    set(options, CU_JIT_OPTIMIZATION_LEVEL, as_pointer(0));
}
