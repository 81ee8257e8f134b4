/* Helpers for short strings: messages built in a fixed buffer, names, numbers and word lists.
 * None of them allocates. */
#ifndef COMMON_WORDS_H
#define COMMON_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SPACES " \t\r\n\v\f"

/* A message that is built in parts, and cut short when it is full. Zeroed when empty. */
typedef struct phrase {
    size_t length;
    char text[4096];
} phrase;

__attribute__((format(printf, 2, 3))) void phrase_add(phrase *self, const char *format, ...);
/* Adds "a, b, c". */
void phrase_add_list(phrase *self, const char *const *words, size_t count);
/* Adds "; did you mean 'x'?" and returns true, if one of `words` is near. */
bool phrase_add_nearest(phrase *self, const char *word, const char *const *words, size_t count);

/* These work in place, and on ASCII alone, so that the locale does not matter. */
char *text_trim(char *text);
char *text_lower(char *text);
char *text_upper(char *text);

/* Whether `text` is all decimal digits and fits. */
bool text_number(const char *text, uint64_t *number);
/* Whether `text` is lower-case letters and digits, or with `extra` those characters too. */
bool text_is_name(const char *text, const char *extra);
bool text_starts(const char *text, const char *prefix);
/* Whether the path has this ending, such as ".npy", in either case. */
bool text_has_ending(const char *path, const char *ending);
const char *text_skip_spaces(const char *text);

/* For lists that end with NULL, or are NULL. */
extern const char *const words_none[];
size_t words_count(const char *const *words);
bool words_have(const char *const *words, const char *word);

#endif
