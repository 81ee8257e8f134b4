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
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return insist(length < 0 ? NULL : text);
}

void tool_add_build_option(char **options, char letter, const char *value) {
    static const char quoted_quote[] = "'\"'\"'";
    char *word = tool_allocate(strlen(value) * strlen(quoted_quote) + 1), *end = word;
    for (; *value; value++)
        if (*value == '\'')
            end = stpcpy(end, quoted_quote);
        else
            *end++ = *value;
    char *longer = tool_format("%s '-%c%s'", *options ? *options : "", letter, word);
    free(word);
    free(*options);
    *options = longer;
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
