#include "source.h"

#include "options.h"
#include <errno.h>
#include <string.h>

typedef enum form { FORM_UNKNOWN, FORM_TEXT, FORM_BINARY } form;

static const struct {
    const char *ending, *language;
    form form;
} endings[] = {
    {".cl", "opencl", FORM_TEXT},        {".cu", "cuda", FORM_TEXT},
    {".ptx", "ptx", FORM_TEXT},          {".cubin", "cubin", FORM_BINARY},
    {".fatbin", "cubin", FORM_BINARY},   {".spv", "spirv", FORM_BINARY},
    {".spvasm", "spirv-asm", FORM_TEXT}, {".comp", "glsl", FORM_TEXT},
    {".glsl", "glsl", FORM_TEXT},
};

static form form_of(const char *language) {
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strcmp(language, endings[i].language) == 0)
            return endings[i].form;
    return FORM_UNKNOWN;
}

bool source_is_host(const yoke_plugin_source *source) {
    return strcmp(source->language, "host") == 0;
}

bool source_is_text(const yoke_plugin_source *source) {
    return !source_is_host(source) && form_of(source->language) != FORM_BINARY &&
           !memchr(source->data, 0, source->size);
}

const char *source_language_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_has_ending(path, endings[i].ending))
            return endings[i].language;
    return NULL;
}

static yoke_status choose_language(arena *memory, const yoke_source *given,
                                   yoke_plugin_source *source) {
    const char *language = given->language;
    if (!language && given->path)
        language = source_language_of(given->path);
    if (!language && !given->data)
        return error_set(
            YOKE_ERROR_ARGUMENT,
            "%s: the file's ending tells no language; expected .cl, .cu, .ptx, "
            ".cubin, .fatbin, .spv, .spvasm, .comp, .glsl or a plugin's own. Rename the file, or "
            "name its language",
            given->path);
    char *copy = arena_copy(memory, language ? language : "opencl");
    if (!copy)
        return error_host_memory();
    source->language = text_lower(copy);
    if (source_is_host(source))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "%s: the language 'host' has no source; use yoke_program_from_functions",
                         source->name);
    return YOKE_OK;
}

static yoke_status too_large(const char *name) {
    return error_set(YOKE_ERROR_ARGUMENT, "%s is larger than the %zu MiB that a source may have",
                     name, YOKE_MAX_SOURCE_BYTES >> 20);
}

static yoke_status read_file(const char *path, text *contents) {
    int problem = text_load(contents, path, YOKE_MAX_SOURCE_BYTES);
    if (problem == ENOMEM)
        return error_host_memory();
    if (problem == EFBIG)
        return too_large(path);
    if (problem && strchr(path, '\n'))
        return error_set(YOKE_ERROR_IO,
                         "cannot read '%.*s...': expected a file's path, found lines of text; make "
                         "the program from source instead",
                         (int)strcspn(path, "\n"), path);
    return problem ? error_set(YOKE_ERROR_IO, "cannot read %s: %s", path, strerror(problem))
                   : YOKE_OK;
}

static bool starts_with(const char *data, size_t size, const char *mark, size_t length) {
    return size >= length && memcmp(data, mark, length) == 0;
}

/* What a file that should be text is instead, or NULL. */
static const char *other_format(const char *data, size_t size) {
    static const struct {
        const char *mark;
        size_t length;
        const char *format;
    } marks[] = {
        {"\xff\xfe\0\0", 4, "UTF-32; save it as UTF-8"},
        {"\0\0\xfe\xff", 4, "UTF-32; save it as UTF-8"},
        {"\xff\xfe", 2, "UTF-16; save it as UTF-8"},
        {"\xfe\xff", 2, "UTF-16; save it as UTF-8"},
        {"{\\rtf", 5, "rich text (RTF); save it as plain text"},
        {"\x03\x02\x23\x07", 4, "a SPIR-V binary; end its name in .spv"},
        {"\177ELF", 4, "an ELF binary; if it is a cubin, end its name in .cubin"},
        {"\x1f\x8b", 2, "gzip data; unpack it"},
        {"PK\x03\x04", 4, "a zip archive or an office document; save it as plain text"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (starts_with(data, size, marks[i].mark, marks[i].length))
            return marks[i].format;
    return NULL;
}

static yoke_status check_text(const yoke_plugin_source *source, const char *data, size_t size) {
    const char *format = other_format(data, size);
    if (format)
        return error_set(YOKE_ERROR_BUILD, "%s: expected %s text, found %s", source->name,
                         source->language, format);
    const char *nul = memchr(data, 0, size);
    if (nul)
        return error_set(YOKE_ERROR_BUILD,
                         "%s: expected %s text, found a NUL at byte %zu, as in a binary file or in "
                         "UTF-16; save it as UTF-8",
                         source->name, source->language, (size_t)(nul - data));
    return YOKE_OK;
}

static yoke_status take_contents(arena *memory, const char *data, size_t size,
                                 yoke_plugin_source *source) {
    form expected = form_of(source->language);
    if (size > YOKE_MAX_SOURCE_BYTES)
        return too_large(source->name);
    if (expected == FORM_BINARY && size == 0)
        return error_set(YOKE_ERROR_BUILD, "%s is empty; expected a %s binary", source->name,
                         source->language);
    if (expected != FORM_BINARY && starts_with(data, size, "\xef\xbb\xbf", 3)) {
        data += 3;
        size -= 3;
    }
    if (expected == FORM_TEXT) {
        /* The size of a C string, or of NVRTC's PTX, often counts its end. */
        if (size > 0 && data[size - 1] == '\0')
            size--;
        TRY(check_text(source, data, size));
    }
    source->data = arena_bytes(memory, data, size);
    source->size = size;
    return source->data ? YOKE_OK : error_host_memory();
}

static yoke_status take_given(arena *memory, const yoke_source *given, yoke_plugin_source *source) {
    TRY(choose_language(memory, given, source));
    bool measure = given->size == 0 && form_of(source->language) == FORM_TEXT;
    return take_contents(memory, given->data, measure ? strlen(given->data) : given->size, source);
}

static yoke_status take_file(arena *memory, const yoke_source *given, yoke_plugin_source *source) {
    text contents = {0};
    yoke_status status = read_file(given->path, &contents);
    if (status == YOKE_OK)
        status = choose_language(memory, given, source);
    if (status == YOKE_OK)
        status = take_contents(memory, text_string(&contents), contents.size, source);
    text_free(&contents);
    return status;
}

/* The stem ends at the first dot, so that blur.comp.spv gives the name that blur.comp does. */
static const char *main_name(arena *memory, const yoke_source *given) {
    if (given->kernel_name)
        return arena_copy(memory, given->kernel_name);
    const char *name = given->path ? basename(given->path) : "";
    size_t length = strcspn(name, ".");
    return length ? arena_bytes(memory, name, length) : "main";
}

yoke_status source_prepare(arena *memory, const yoke_source *given, const char *options,
                           yoke_plugin_source *source) {
    if (!given->path && !given->data)
        return error_set(YOKE_ERROR_ARGUMENT, "a source needs a path or data, and both are NULL");
    *source = (yoke_plugin_source){
        .struct_size = sizeof *source,
        .name = given->path ? arena_copy(memory, given->path) : "<source>",
        .kernel_name = main_name(memory, given),
    };
    if (!source->name || !source->kernel_name)
        return error_host_memory();
    TRY(given->data ? take_given(memory, given, source) : take_file(memory, given, source));
    return options_for_source(memory, given->path, options, given->options, &source->options);
}
