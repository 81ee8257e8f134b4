/* Decides how well a program's buffers must be aligned.
 *
 * OpenCL promises a kernel buffers aligned for double16, but compilers assume only the alignment
 * of the types that the code uses. A program that names no type wider than 16 bytes can therefore
 * work in place on memory from malloc. Whatever cannot be read for certain counts as wide. */
#include "program.h"

#include "compilers/source_text.h"

#include <ctype.h>

/* As parts of words, so that "int8" covers uint8, and "half16" covers vloada_half16. */
static const char *const wide_words[] = {
    "short16", "half16",  "int8",   "int16",   "float8",  "float16",     "long3",
    "long4",   "long8",   "long16", "double3", "double4", "double8",     "double16",
    "aligned", "Alignas", "##",     "%:",      "??",      "vector_type", "vector_size"};

/* Whether a backslash at the end of a line joins two parts of a word. */
static bool joins_words(const char *code) {
    for (const char *at = code; (at = strchr(at, '\\')); at++) {
        const char *next = at + 1 + strspn(at + 1, " \t\r");
        if (at > code && *next == '\n' && !isspace((unsigned char)at[-1]) &&
            !isspace((unsigned char)next[1]))
            return true;
    }
    return false;
}

uint32_t build_alignment(const yoke_plugin_build *build) {
    gathered_text sources = {0};
    for (size_t i = 0; i < build->source_count; i++)
        gather_source(&sources, build->sources[i]);
    const char *code = text_string(&sources.all);
    bool is_wide = sources.lacks_header || sources.is_unsure || strlen(code) != sources.all.size ||
                   joins_words(code);
    for (size_t i = 0; i < COUNT_OF(wide_words) && !is_wide; i++)
        is_wide = gathered_has(&sources, wide_words[i]);
    text_free(&sources.all);
    return is_wide ? OPENCL_C_WIDE_ALIGNMENT : OPENCL_C_NARROW_ALIGNMENT;
}
