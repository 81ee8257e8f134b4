/* Decides how well a program's buffers must be aligned.
 *
 * OpenCL promises a kernel buffers aligned for double16, but compilers assume only the alignment
 * of the types that the code uses. A program that names no type wider than 16 bytes can therefore
 * work in place on memory from malloc. Whatever cannot be read for certain counts as wide. */
#include "program.h"

#include "common/includes.h"

#include <ctype.h>

/* As parts of words, so that "int8" covers uint8, and "half16" covers vloada_half16. */
static const char *const wide_words[] = {
    "short16", "half16",  "int8",   "int16",   "float8",  "float16",     "long3",
    "long4",   "long8",   "long16", "double3", "double4", "double8",     "double16",
    "aligned", "Alignas", "##",     "%:",      "??",      "vector_type", "vector_size"};

static bool joins_words(const char *code) {
    for (const char *at = code; (at = strchr(at, '\\')); at++) {
        const char *next = at + 1 + strspn(at + 1, " \t\r");
        if (at > code && *next == '\n' && !isspace((unsigned char)at[-1]) &&
            !isspace((unsigned char)next[1]))
            return true;
    }
    return false;
}

static bool names_wide_type(const char *code) {
    for (size_t i = 0; i < COUNT_OF(wide_words); i++)
        if (strstr(code, wide_words[i]))
            return true;
    return joins_words(code);
}

static bool is_wide(const char *code, size_t size) {
    return strlen(code) != size || names_wide_type(code);
}

static void visit_header(void *any_is_wide, include_event event, size_t number,
                         const text *contents) {
    (void)number;
    if (event == INCLUDE_UNKNOWN || is_wide(text_string(contents), contents->size))
        *(bool *)any_is_wide = true;
}

uint32_t source_alignment(const yoke_plugin_source *source) {
    bool any_is_wide = is_wide(source->data, source->size);
    for (const char *const *word = source->options; *word; word++)
        any_is_wide |= text_starts(*word, "-D") && names_wide_type(*word);
    bool is_unsure = includes_walk(source, visit_header, &any_is_wide) != NULL;
    return any_is_wide || is_unsure ? OPENCL_C_WIDE_ALIGNMENT : OPENCL_C_NARROW_ALIGNMENT;
}
