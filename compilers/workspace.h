/* A workspace is a private temporary folder in which one build runs its tools, as child processes.
 * clang is never loaded as a library, because PoCL and Mesa bring LLVMs of their own into the
 * process.
 *
 * The first failure goes to host->fail and stays in `status`. Later calls do nothing but free what
 * they are given, so a build is a plain row of steps, and workspace_close returns its result. */
#ifndef COMPILERS_WORKSPACE_H
#define COMPILERS_WORKSPACE_H

#include "common/arena.h"
#include "common/text.h"
#include <limits.h>
#include <time.h>
#include <yoke/plugin.h>

/* The caller fills in the first group, and then calls workspace_open. */
typedef struct workspace {
    const yoke_host *host;
    const char *source_name; /* for messages */
    const char *section;     /* of the configuration, which has `compile_seconds`: "cuda" */
    const char *advice;      /* added to the message when a tool itself is at fault */
    int seconds;             /* for all the runs together */
    text *log;               /* gets what the tools say */

    yoke_status status;
    arena pool; /* lasts until workspace_close */
    uint64_t deadline;
    char folder[PATH_MAX];
} workspace;

void workspace_open(workspace *self);
/* Removes the folder with all that is in it. */
yoke_status workspace_close(workspace *self);

/* Fails with YOKE_ERROR_HOST_MEMORY unless there was `enough`. Returns whether all is well. */
bool workspace_check_memory(workspace *self, bool enough);

typedef struct workspace_file {
    char path[PATH_MAX + 64];
} workspace_file;

/* Each `name` is that of a file in the folder. Writing frees `content`; reading appends to it. */
workspace_file workspace_path(const workspace *self, const char *name);
void workspace_write(workspace *self, const char *name, text *content);
void workspace_read(workspace *self, const char *name, text *content);
/* The file as a string in the pool; NULL after a failure. */
char *workspace_string(workspace *self, const char *name);

/* A command is a text of words, each followed by a NUL. The first is the program's full path. */
#define COMMAND_ADD(command, ...) command_add(command, (const char *const[]){__VA_ARGS__, NULL})
void command_add(text *command, const char *const *words);

/* Names a command's input. A C compiler looks for `#include "file"` beside its input first. Under
 * this name that is neither the current folder, as it would be for "-", nor one step from the
 * folder that all users share. */
#define WORKSPACE_INPUT "/proc/self/fd/0"

typedef enum workspace_step {
    WORKSPACE_USER_CODE, /* its warnings go to the log, and its errors are the user's */
    WORKSPACE_OWN_CODE   /* it is silent unless it fails, and then the tool is named as the cause */
} workspace_step;

/* Runs `command` with the file `input` as its standard input, and frees it. The command fails if it
 * exits with an error, or does not make the file `output`. */
void workspace_run(workspace *self, text *command, const char *input, const char *output,
                   workspace_step step);

#endif
