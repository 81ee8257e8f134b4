/* Runs a case in a process of its own, and carries its result back. */
#ifndef TOOLS_CONFORM_VERDICT_H
#define TOOLS_CONFORM_VERDICT_H

#include <stddef.h>

typedef enum result { UNDECIDED, PASSED, UNSUPPORTED, FAILED, NO_DEVICE, RESULTS } result;

typedef struct verdict {
    result result;
    char reason[2048];
} verdict;

/* Zeroed memory that this process shares with the cases; it lasts until exit. */
void *shared_memory(size_t bytes);

/* A `run` that returns has passed; one that crashes, exits, prints or takes too long has failed. */
verdict run_isolated(void (*run)(const void *argument), const void *argument, unsigned seconds);

/* Ends the case, from any of its threads. */
__attribute__((format(printf, 2, 3))) _Noreturn void conclude(result outcome, const char *format,
                                                              ...);

#define EXPECT(condition, ...) ((condition) ? (void)0 : conclude(FAILED, __VA_ARGS__))

#endif
