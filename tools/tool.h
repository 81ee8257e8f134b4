/* Messages, memory and exit statuses for the command-line tools. In yoke-info and yoke-run, a
 * function that returns false has already printed the reason on stderr. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include "common/text.h"
#include "common/words.h"
#include <yoke/yoke.h>

#define EXIT_USAGE 2

__attribute__((format(printf, 1, 2))) void tool_complain(const char *format, ...);
/* A macro, so that the static analyser sees the false. */
#define tool_fail(...) (tool_complain(__VA_ARGS__), false)
bool tool_check(yoke_status status);

/* Zeroed. These exit when the memory is full. */
void *tool_allocate(size_t size);
__attribute__((format(printf, 1, 2))) char *tool_format(const char *format, ...);
/* The text as a string; it exits if the text has failed. */
const char *tool_text(text *made);

/* Appends -D or -I and its value to a line of build options, quoted as one word. */
void tool_add_build_option(text *options, char letter, const char *value);

/* Each returns the exit status. */
int tool_print_version(const char *name);
int tool_refer_to_help(const char *name);
int tool_finish(bool succeeded);

#endif
