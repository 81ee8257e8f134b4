#include "lookalikes.h"

#include "common/includes.h"
#include <string.h>

#define MAX_LINES 5

static const struct lookalike {
    unsigned first, last; /* code points */
    const char *name, *cure;
} lookalikes[] = {
    {0x00A0, 0x00A0, "a no-break space", "type a plain space"},
    {0x00AD, 0x00AD, "a soft hyphen", "delete it"},
    {0x00D7, 0x00D7, "a multiplication sign", "type *"},
    {0x037E, 0x037E, "a Greek question mark", "type ;"},
    {0x2000, 0x200A, "a typographic space", "type a plain space"},
    {0x200B, 0x200F, "an invisible character", "delete it"},
    {0x2010, 0x2015, "a dash", "type -"},
    {0x2018, 0x201B, "a curly quote", "type '"},
    {0x201C, 0x201F, "a curly quote", "type \""},
    {0x2028, 0x202E, "an invisible character", "delete it"},
    {0x202F, 0x202F, "a narrow no-break space", "type a plain space"},
    {0x2060, 0x2064, "an invisible character", "delete it"},
    {0x2212, 0x2212, "a minus sign", "type -"},
    {0x2217, 0x2217, "an asterisk operator", "type *"},
    {0x3000, 0x3000, "an ideographic space", "type a plain space"},
    {0xFEFF, 0xFEFF, "a byte-order mark", "delete it"},
    {0xFF01, 0xFF5E, "a full-width character", "type the ASCII one"},
};

typedef struct search {
    const yoke_plugin_source *source;
    phrase *lines;
    size_t count;
} search;

/* Decodes UTF-8 of two or three bytes. Any other byte stands for itself, as in Latin-1, or is one
 * of Windows' quotes. */
static unsigned decode(const unsigned char *at, size_t *length) {
    static const unsigned windows_quotes[] = {0x2018, 0x2019, 0x201C, 0x201D};
    *length = 1;
    while (*at >= 0xC0 && (at[*length] & 0xC0) == 0x80)
        ++*length;
    if (*length == 1)
        return *at >= 0x91 && *at <= 0x94 ? windows_quotes[*at - 0x91] : *at;
    if (*length == 2)
        return (at[0] & 0x1FU) << 6 | (at[1] & 0x3FU);
    return *length == 3 ? (at[0] & 0x0FU) << 12 | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU) : 0;
}

/* The length of the comment, string or character constant that starts here, or 0. */
static size_t quoted_length(const char *at, const char *line_comment) {
    if (text_starts(at, line_comment))
        return strcspn(at, "\n");
    if (text_starts(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return 0;
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return at[length] == *at ? length + 1 : 0;
}

static void scan(search *self, const char *code, const char *file) {
    const char *line_comment = strcmp(self->source->language, "spirv-asm") == 0 ? ";" : "//";
    size_t line = 1, length, named_line = 0;
    unsigned named_point = 0;
    for (const char *at = code; *at && self->count < MAX_LINES; at += length) {
        length = quoted_length(at, line_comment);
        unsigned point = length ? 0 : decode((const unsigned char *)at, &length);
        for (size_t i = 0; i < length; i++)
            line += at[i] == '\n';
        for (size_t i = 0; point >= 0x80 && i < COUNT_OF(lookalikes); i++) {
            const struct lookalike *known = &lookalikes[i];
            if (point < known->first || point > known->last || (point == 0xFEFF && at == code))
                continue;
            if (line == named_line && point == named_point)
                continue;
            named_line = line;
            named_point = point;
            phrase_add(self->lines, "\nline %zu of %s has %s (U+%04X); %s", line, file, known->name,
                       point, known->cure);
            self->count++;
        }
    }
}

static void scan_header(void *user, include_event event, size_t number, const text *contents) {
    (void)number;
    if (event == INCLUDE_READ)
        scan(user, text_string(contents), "an included file");
}

void lookalikes_describe(const yoke_plugin_source *source, phrase *lines) {
    search self = {source, lines, 0};
    if (!source_is_text(source))
        return;
    scan(&self, source->data, source->name);
    (void)includes_walk(source, scan_header, &self);
}
