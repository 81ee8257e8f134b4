/* What each thread has open in a context (scopes, compute brackets, a recording), calls out to the
 * user's code, and the library's own threads. All but thread_start need the context locked. */
#ifndef CORE_BASE_THREAD_H
#define CORE_BASE_THREAD_H

#include "base/context.h"

typedef struct bracket {
    struct bracket *outer;
    void *observed;
} bracket;

typedef struct thread_state {
    list link; /* in the context's threads */
    uint64_t id;
    scope *scope; /* the innermost, or NULL */
    bracket *bracket;
    struct recording *recording;
} thread_state;

/* NULL if the calling thread has nothing open. */
thread_state *thread_find(yoke_context *context);
yoke_status thread_get(yoke_context *context, thread_state **state);
/* The scope that owns what the calling thread makes now. */
scope *scope_innermost(yoke_context *context);
/* Frees a state that has nothing open any longer. */
void thread_tidy(thread_state *state);
/* Fails inside a recording, where `what` cannot be done. */
yoke_status thread_check_live(yoke_context *context, const char *what);

/* The user's code, run from within a call of yoke's, which may call yoke again. */
typedef struct user_call {
    list link; /* in the context's user_calls */
    uint64_t thread;
    bool in_job; /* the outer call has locked storages */
} user_call;

/* Call these before and after the user's code. The first unlocks the context, and the second locks
 * it again. */
void thread_call_out(yoke_context *context, user_call *call);
void thread_come_back(yoke_context *context, user_call *call);
/* Fails for a call that would wait for the very call that it is made from. */
yoke_status thread_check_reentry(yoke_context *context, bool closing);
#define INTERRUPT_PERIOD_NS 50000000U

/* Runs the user's interrupt check, if there is one; unlocks meanwhile. */
yoke_status context_check_interrupt(yoke_context *context);
/* context_await with a deadline. It runs that check when a period has passed since `checked`. */
yoke_status context_await_until(yoke_context *context, uint64_t deadline, bool interruptible,
                                uint64_t *checked);
/* For a thread of the core's own: from now on, its waits do not run that check. */
void context_ignore_interrupts(void);
/* How many jobs (see memory/job.h) of the calling thread have storages locked. */
extern _Thread_local unsigned thread_jobs;

/* Starts a thread that takes no signals but those of its own faults. */
yoke_status thread_start(pthread_t *thread, void *(*run)(void *), void *data);

/* In scope.c. Closes the scope's objects, newest first, and keeps the first failure. Any other
 * failure replaces YOKE_ERROR_DATA_LOST, whose cause is reported elsewhere. */
void scope_close(scope *self, saved_error *failure);
/* Ends the thread's innermost scope, and may free `state`. */
void scope_end_innermost(yoke_context *context, thread_state *state, bool interruptible,
                         saved_error *failure);

#endif
