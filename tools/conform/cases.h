/* The cases. Each list ends with one that has no name. */
#ifndef TOOLS_CONFORM_CASES_H
#define TOOLS_CONFORM_CASES_H

#include "kernels.h"

/* What is set up before a case runs. */
typedef enum needs {
    NEEDS_NOTHING,
    NEEDS_DEVICE,
    NEEDS_KERNELS,       /* in any language */
    NEEDS_HOST_FUNCTIONS /* which alone can block or fail on request */
} needs;

typedef struct conform_case {
    const char *name;
    needs needs;
    void (*run)(void);
} conform_case;

/* These always run, and one that does not pass ends the run. */
extern const conform_case first_cases[];
extern const conform_case memory_cases[];
extern const conform_case queue_cases[];
extern const conform_case optional_cases[];
extern const conform_case transfer_cases[];
/* These run once for each language, which is then `case_language`. */
extern const conform_case kernel_cases[];
extern const language *case_language;

/* One of optional_cases, in a file of its own. */
void matmul_case(void);

#endif
