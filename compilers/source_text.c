#include "source_text.h"

#include "common/includes.h"
#include "common/words.h"
#include <string.h>

void put_macro_option(text *to, const char *option) {
    if ((!text_starts(option, "-D") && !text_starts(option, "-U")) || !option[2])
        return;
    const char *name = option + 2;
    int length = (int)strcspn(name, "=\r\n");
    const char *value = name[length] == '=' ? name + length + 1 : "1";
    if (option[1] == 'U')
        text_add(to, "#undef %.*s\n", length, name);
    else /* the empty line is for a final backslash to swallow */
        text_add(to, "#define %.*s %.*s\n\n", length, name, (int)strcspn(value, "\r\n"), value);
}

/* New versions of clang take no numeric escapes here. */
void put_line_marker(text *to, const char *name) {
    text_put(to, "#line 1 \"");
    for (const char *at = name; *at; at++)
        text_add(to, "%s%c", strchr("\"\\?", *at) ? "\\" : "", strchr("\r\n", *at) ? ' ' : *at);
    text_put(to, "\"\n");
}

static void add_header(void *user, include_event event, size_t number, const text *contents) {
    (void)number;
    gathered_text *self = user;
    self->lacks_header |= event == INCLUDE_UNKNOWN;
    text_append(&self->all, contents->data, contents->size);
    text_put(&self->all, contents->size ? "\n\n" : "");
}

void gather_source(gathered_text *self, const yoke_plugin_source *source) {
    for (const char *const *option = source->options; *option; option++)
        put_macro_option(&self->all, *option);
    text_append(&self->all, source->data, source->size);
    text_put(&self->all, "\n\n");
    self->is_unsure |= includes_walk(source, add_header, self) != NULL || self->all.failed;
}

bool gathered_has(const gathered_text *self, const char *part) {
    return memmem(text_string(&self->all), self->all.size, part, strlen(part)) != NULL;
}
