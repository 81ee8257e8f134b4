#include "tool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tool_complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)fprintf(stderr, "%s: ", program_invocation_short_name);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
}

bool tool_check(yoke_status status) {
    return status == YOKE_OK || tool_fail("%s", yoke_last_error());
}

static void *insist(void *memory) {
    if (!memory) {
        tool_complain("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *tool_allocate(size_t size) {
    return insist(calloc(1, size ? size : 1));
}

char *tool_format(const char *format, ...) {
    text made = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&made, format, values);
    va_end(values);
    return insist(made.data);
}

const char *tool_text(text *made) {
    return text_string(insist(made->failed ? NULL : made));
}

void tool_add_build_option(text *options, char letter, const char *value) {
    text_add(options, " \"-%c", letter);
    for (; *value; value++)
        text_add(options, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    text_put(options, "\"");
    (void)tool_text(options);
}

int tool_print_version(const char *name) {
    printf("%s %s\n", name, yoke_version());
    return tool_finish(true);
}

int tool_refer_to_help(const char *name) {
    (void)fprintf(stderr, "Try '%s --help'.\n", name);
    return EXIT_USAGE;
}

int tool_finish(bool succeeded) {
    if (fflush(stdout) != 0 || ferror(stdout))
        succeeded = tool_fail("cannot write the output: %s", strerror(errno));
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
