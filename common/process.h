/* Runs another program, with no shell, and waits for it. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include <stdint.h>

typedef struct process {
    char *const *arguments; /* ends with NULL; the first is the program's path */
    const char *input;      /* the file for its standard input */
    const char *log;        /* the file for its standard output and error, which is replaced */
    uint64_t deadline;      /* by clock_ns; the program is killed then */
} process;

/* Returns 0 if the program ran to its end, ETIMEDOUT if it was killed, or the errno that kept it
 * from starting. `*exit_code` is 128 + N after signal N, as in a shell. A host that ignores
 * SIGCHLD, or waits for every child, takes the code away, and it is then 0. */
int process_run(const process *child, int *exit_code);

#endif
