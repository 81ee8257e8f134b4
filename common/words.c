#include "words.h"

#include "spelling.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void phrase_add(phrase *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(self->text + self->length, sizeof self->text - self->length, format, values);
    va_end(values);
    self->length += strlen(self->text + self->length);
}

void phrase_add_list(phrase *self, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        phrase_add(self, "%s%s", i ? ", " : "", words[i]);
}

bool phrase_add_nearest(phrase *self, const char *word, const char *const *words, size_t count) {
    const char *nearest = spelling_nearest(word, words, count);
    if (nearest)
        phrase_add(self, "; did you mean '%s'?", nearest);
    return nearest != NULL;
}

char *text_trim(char *text) {
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static char *change_case(char *text, char from, char to) {
    for (char *at = text; *at; at++)
        if (*at >= from && *at < from + 26)
            *at = (char)(*at - from + to);
    return text;
}

char *text_lower(char *text) {
    return change_case(text, 'A', 'a');
}

char *text_upper(char *text) {
    return change_case(text, 'a', 'A');
}

bool text_number(const char *text, uint64_t *number) {
    *number = 0;
    for (const char *at = text; *at; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *at - '0', number))
            return false;
    return *text != '\0';
}

bool text_is_name(const char *text, const char *extra) {
    for (const char *at = text; *at; at++)
        if (!(*at >= 'a' && *at <= 'z') && !(*at >= '0' && *at <= '9') && !strchr(extra, *at))
            return false;
    return *text != '\0';
}

bool text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

const char *text_skip_spaces(const char *text) {
    return text + strspn(text, SPACES);
}

const char *const words_none[] = {NULL};

size_t words_count(const char *const *words) {
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

bool words_have(const char *const *words, const char *word) {
    for (; words && *words; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}
