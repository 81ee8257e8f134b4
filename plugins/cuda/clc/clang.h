/* Runs clang as a child process, on files in a private folder. It is never loaded as a library:
 * PoCL and Mesa bring LLVMs of their own into the process. */
#ifndef CLC_CLANG_H
#define CLC_CLANG_H

#include "clc.h"
#include "text.h"

#include <time.h>

/* The user's source: the only input whose warnings reach the log. */
#define CLC_SOURCE_FILE "source.cl"

typedef struct clc_clang {
    const yoke_host *host;
    const clc_tools *tools;
    const yoke_plugin_build *build; /* gets what clang says */
    struct timespec deadline;       /* for all the runs together */
    char folder[CLC_PATH_BYTES];
} clc_clang;

yoke_status clc_clang_open(clc_clang *clang, const yoke_host *host, const clc_tools *tools,
                           const yoke_plugin_build *build);
/* Removes the folder with all that it holds. */
void clc_clang_close(clc_clang *clang);

/* Each `name` is that of a file in the folder. Reading appends to `text`. */
yoke_status clc_clang_write(const clc_clang *clang, const char *name, const clc_text *text);
yoke_status clc_clang_read(const clc_clang *clang, const char *name, clc_text *text);

/* A command line is a text of words, each ended by a NUL. */
void clc_word(clc_text *words, const char *word);
void clc_file_word(clc_text *words, const clc_clang *clang, const char *name);
#define CLC_WORDS(words, ...) clc_words(words, (const char *const[]){__VA_ARGS__, NULL})
void clc_words(clc_text *words, const char *const *list);

/* Runs `clang -cc1 WORDS` on `input` to make `output`, and frees `words`. */
yoke_status clc_clang_run(const clc_clang *clang, clc_text *words, const char *input,
                          const char *output);

yoke_status clc_no_memory(const yoke_host *host);

#endif
