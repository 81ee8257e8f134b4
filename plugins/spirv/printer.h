/* The shader's half of debugPrintfEXT: patches each call to append a record to a buffer, which
 * printout.h then prints. Vulkan itself prints only under its validation layer.
 *
 * The buffer is an array of words: the count of words that records have claimed, PRINT_WORDS for
 * the records, and one that takes whatever does not fit. A record is:
 *   - its own length in words;
 *   - a string with a letter for each scalar: i, u or f for 32 bits, and I, U or F for 64;
 *   - right after it, the format; then zeros up to a whole word;
 *   - the scalars. */
#ifndef SPIRV_PRINTER_H
#define SPIRV_PRINTER_H

#include "patch.h"

#define PRINT_WORDS (1U << 20)

/* Start from zeros. */
typedef struct printer {
    uint32_t variable; /* the buffer's id; 0 while the shader has no call */
    uint32_t binding;  /* the first one after the shader's own */
    uint32_t pointer_type;
} printer;

/* If `at` is a call of debugPrintfEXT, emits its replacement and returns true. */
bool printer_patch(printer *self, patch *into, const spirv_instruction *at);

#endif
