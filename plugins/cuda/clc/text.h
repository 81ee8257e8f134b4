/* Text that grows, and pieces of text. */
#ifndef CLC_TEXT_H
#define CLC_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. Once memory runs out, `failed` stays set and nothing more is added, so one check
 * at the end is enough. `data` is followed by a NUL, or is NULL while nothing was added. */
typedef struct clc_text {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} clc_text;

void clc_text_add(clc_text *text, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) void clc_text_print(clc_text *text, const char *format, ...);
void clc_text_free(clc_text *text);

typedef struct clc_span {
    const char *start;
    int length;
} clc_span;

/* For "%.*s". */
#define CLC_SPAN(span) (span).length, (span).start

clc_span clc_span_between(const char *start, const char *end);
bool clc_span_is(clc_span span, const char *word);
/* Where `word` first occurs in the span, or NULL. */
const char *clc_span_find(clc_span span, const char *word);
bool clc_starts(const char *text, const char *prefix);

#endif
