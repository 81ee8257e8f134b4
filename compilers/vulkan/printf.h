/* The host's half of printf. A kernel adds records to a buffer, and the host formats them.
 *
 * A record is 64-bit words: their number, the address of the format, and then for each argument a
 * description followed by the bits of each of its lanes. */
#ifndef COMPILERS_VULKAN_PRINTF_H
#define COMPILERS_VULKAN_PRINTF_H

#include "common/text.h"
#include <stdint.h>

enum { PRINT_BUFFER_WORDS = 1 << 19, PRINT_HEAD_WORDS = 2, PRINT_MAX_LANES = 16 };

/* It starts as zeros. */
typedef struct print_buffer {
    uint32_t asked; /* words; more than PRINT_BUFFER_WORDS if some records did not fit */
    uint64_t words[PRINT_BUFFER_WORDS];
} print_buffer;

typedef enum print_kind { PRINT_INTEGER, PRINT_FLOAT, PRINT_POINTER } print_kind;

static inline uint64_t print_describe(print_kind kind, uint32_t bytes, uint32_t lanes) {
    return kind | bytes << 8 | lanes << 16;
}

/* Why a format does not suit the words of some arguments, or NULL. */
const char *print_check(const char *format, const uint64_t *arguments, size_t count);

/* The host's copy of a shader's tables, in which its formats and strings are. */
typedef struct print_strings {
    const struct print_strings *next;
    uint64_t address; /* on the device */
    const char *copy; /* ends with a NUL */
    size_t bytes;
} print_strings;

/* Appends the text of the records. */
void print_records(const print_buffer *buffer, const print_strings *strings, text *out);

#endif
