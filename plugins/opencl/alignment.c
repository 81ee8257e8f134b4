/* Decides how well a program's buffers must be aligned.
 *
 * OpenCL promises a kernel buffers aligned for double16, but compilers assume only the alignment
 * of the types that the code uses. A program that names no type wider than 16 bytes can therefore
 * work in place on memory from malloc. Whatever cannot be read for certain counts as wide. */
#include "program.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

enum { MAX_INCLUDES = 64 };

/* The headers found so far, each to be read once. */
typedef struct search {
    const char *const *options;
    char paths[MAX_INCLUDES][PATH_MAX];
    size_t count;
} search;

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

/* Notes `folder`/`name` if it exists. False if it cannot be noted. */
static bool note_header(search *found, const char *folder, int folder_length, const char *name,
                        int name_length, bool *exists) {
    char joined[PATH_MAX], path[PATH_MAX];
    int length = snprintf(joined, sizeof joined, "%.*s/%.*s", name[0] == '/' ? 0 : folder_length,
                          folder, name_length, name);
    if (length >= (int)sizeof joined || !realpath(joined, path))
        return true;
    *exists = true;
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->paths[i], path) == 0)
            return true;
    if (found->count == MAX_INCLUDES)
        return false;
    memcpy(found->paths[found->count++], path, strlen(path) + 1);
    return true;
}

/* Notes every file that the operand of an #include could mean. False if that is not known. */
static bool note_include(search *found, const char *operand, const char *includer) {
    if (*operand != '"' && *operand != '<')
        return false;
    const char *name = operand + 1;
    int length = (int)strcspn(name, "\">\n");
    bool exists = false;
    if (includer && !note_header(found, includer, (int)(strrchr(includer, '/') - includer), name,
                                 length, &exists))
        return false;
    for (const char *const *word = found->options; *word; word++)
        if (strncmp(*word, "-I", 2) == 0 &&
            !note_header(found, *word + 2, (int)strlen(*word + 2), name, length, &exists))
            return false;
    return exists;
}

static bool code_is_narrow(search *found, const char *code, size_t size, const char *path) {
    if (strlen(code) != size || names_wide_type(code))
        return false;
    for (const char *at = code; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (*at == '/' || *at == '\\' || strncmp(at, "import", strlen("import")) == 0)
            return false;
        if (strncmp(at, "include", strlen("include")) != 0)
            continue;
        at += strlen("include");
        if (!note_include(found, at + strspn(at, " \t"), path))
            return false;
    }
    return true;
}

static bool header_is_narrow(search *found, const char *path) {
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    size_t size = (size_t)about.st_size;
    char *code = calloc(size + 1, 1);
    bool is_narrow =
        code && fread(code, 1, size, file) == size && code_is_narrow(found, code, size, path);
    free(code);
    (void)fclose(file);
    return is_narrow;
}

uint32_t source_alignment(const yoke_plugin_source *source) {
    search *found = malloc(sizeof *found);
    if (!found)
        return WIDE_ALIGNMENT;
    found->options = source->options;
    found->count = 0;
    bool is_narrow = code_is_narrow(found, source->data, source->size, NULL);
    for (const char *const *word = source->options; *word && is_narrow; word++)
        is_narrow = strncmp(*word, "-D", 2) != 0 || !names_wide_type(*word);
    for (size_t i = 0; i < found->count && is_narrow; i++)
        is_narrow = header_is_narrow(found, found->paths[i]);
    free(found);
    return is_narrow ? NARROW_ALIGNMENT : WIDE_ALIGNMENT;
}
