#include "options.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct word_list {
    arena *memory; /* holds the words */
    text pointers; /* to the words, as an array */
} word_list;

/* Appends the word at `*cursor`, without its quotes, and moves on to the next. */
static yoke_status read_word(const char *line, const char **cursor, text *word) {
    const char *at = *cursor;
    char quote = 0;
    for (; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1] && strchr(quote ? "\"\\" : "\"'\\ ", at[1]))
            text_append(word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            text_append(word, at, 1);
    }
    if (quote)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the build options open a quote (%c) and do not close it: %s", quote,
                         line);
    *cursor = text_skip_spaces(at);
    return word->failed ? error_host_memory() : YOKE_OK;
}

/* `word` is NULL if memory has run out. */
static yoke_status add_word(word_list *words, const char *word) {
    text_append(&words->pointers, &word, sizeof word);
    return word ? YOKE_OK : error_host_memory();
}

/* The folder is made absolute, so that a later build finds it wherever the process has moved. */
static yoke_status add_folder(word_list *words, const char *folder, size_t length) {
    char here[PATH_MAX] = "";
    if ((length == 0 || folder[0] != '/') && !getcwd(here, sizeof here))
        return error_set(YOKE_ERROR_IO,
                         "cannot find the current folder, where '%.*s' starts: %s; give an "
                         "absolute path",
                         (int)length, folder, strerror(errno));
    if (length == 1 && folder[0] == '.')
        length = 0;
    const char *slash = length && strlen(here) > 1 ? "/" : "";
    return add_word(words,
                    arena_format(words->memory, "-I%s%s%.*s", here, slash, (int)length, folder));
}

static bool awaits_value(const text *word) {
    return word->size == 2 && word->data[0] == '-' && strchr("DIU", word->data[1]);
}

static yoke_status add_option(word_list *words, const char *line, const char **cursor, text *word) {
    TRY(read_word(line, cursor, word));
    if (awaits_value(word) && **cursor != '-')
        TRY(read_word(line, cursor, word));
    if (awaits_value(word))
        return error_set(YOKE_ERROR_ARGUMENT, "the build option %s needs %s after it: %s",
                         word->data, word->data[1] == 'I' ? "a folder" : "a name", line);
    if (word->size > 2 && memcmp(word->data, "-I", 2) == 0)
        return add_folder(words, word->data + 2, word->size - 2);
    return word->size ? add_word(words, arena_copy(words->memory, word->data)) : YOKE_OK;
}

static yoke_status add_line(word_list *words, const char *line) {
    for (const char *cursor = text_skip_spaces(line ? line : ""); *cursor;) {
        text word = {0};
        yoke_status status = add_option(words, line, &cursor, &word);
        text_free(&word);
        TRY(status);
    }
    return YOKE_OK;
}

static yoke_status gather(word_list *words, const char *path, const char *shared, const char *own) {
    if (path) {
        const char *slash = strrchr(path, '/');
        TRY(add_folder(words, path, slash ? (size_t)(slash - path) + (slash == path) : 0));
    }
    TRY(add_line(words, shared));
    return add_line(words, own);
}

yoke_status options_for_source(arena *memory, const char *path, const char *shared, const char *own,
                               const char *const **words) {
    word_list found = {.memory = memory};
    yoke_status status = gather(&found, path, shared, own);
    text_append(&found.pointers, words_none, sizeof *words_none);
    *words = (const void *)arena_take(memory, &found.pointers);
    TRY(status);
    return *words ? YOKE_OK : error_host_memory();
}

yoke_status options_redefine(arena *memory, const char *const *defines, const char *const **words) {
    size_t count = words_count(*words);
    const char **array = arena_array(memory, count + words_count(defines) + 1, sizeof *array);
    if (!array)
        return error_host_memory();
    memcpy(array, *words, count * sizeof *array);
    for (; *defines; defines++) {
        const char *option = arena_format(memory, "-D%s", *defines);
        if (!option)
            return error_host_memory();
        size_t length = strcspn(option, "="), replaced = 0;
        for (size_t i = 0; i < count; i++) {
            if (strncmp(array[i], option, length) == 0 && strchr("=", array[i][length])) {
                array[i] = option;
                replaced++;
            }
        }
        if (!replaced)
            array[count++] = option;
    }
    *words = array;
    return YOKE_OK;
}
