/* What a kernel did wrong, and where in the user's source. */
#ifndef PLUGINS_CPU_FAULT_H
#define PLUGINS_CPU_FAULT_H

#include <stdbool.h>
#include <stdint.h>

struct launch;
struct worker;

/* A line of the source: as text, or else by a return address in its code. Zeros for none. */
typedef struct fault_site {
    const char *place;
    const void *code;
} fault_site;

/* In a message, this stands for ", at heat.cu:9", the line of a second site. */
#define AT_OTHER "\001"

typedef struct fault {
    fault_site site, other;
    char message[512];
} fault;

/* Fails the worker's launch. Of several faults, that of the lowest block is kept, so the message
 * does not depend on which worker was faster. */
__attribute__((format(printf, 4, 5))) void fault_report(struct worker *worker, fault_site site,
                                                        fault_site other, const char *format, ...);
/* Turns the launch's fault into its outcome. Finding a line may take some milliseconds. */
void fault_explain(struct launch *launch);

/* "thread (699, 0)": a thread's position in the whole launch. */
typedef struct thread_text {
    char text[80];
} thread_text;
thread_text thread_name_in(const struct launch *launch, uint64_t block, unsigned thread);
/* The same for a thread of the worker's block. */
thread_text thread_name(const struct worker *worker, unsigned thread);

#endif
