/* What one thread has open in one context. Call it all but thread_start with the context locked. */
#ifndef CORE_THREAD_H
#define CORE_THREAD_H

#include "context.h"

typedef struct bracket {
    struct bracket *outer;
    void *observed;
} bracket;

typedef struct thread_state {
    list link; /* in the context's threads */
    uint64_t id;
    scope *scope; /* the innermost, or NULL */
    bracket *bracket;
    yoke_graph *recording;
} thread_state;

/* NULL if the calling thread has nothing open. */
thread_state *thread_find(yoke_context *context);
yoke_status thread_get(yoke_context *context, thread_state **state);
/* Frees a state that has nothing open any longer. */
void thread_tidy(thread_state *state);
/* Fails inside a recording, where `what` cannot be done. */
yoke_status thread_check_live(yoke_context *context, const char *what);

/* The user's code, run from within a call of yoke's, which may call yoke again. */
typedef struct callout {
    list link; /* in the context's callouts */
    uint64_t thread;
    bool claiming; /* the outer call has claimed storages */
} callout;

/* Unlock for it, and lock again. */
void thread_call_out(yoke_context *context, callout *call);
void thread_come_back(yoke_context *context, callout *call);
/* Fails for a call that would wait for the very call that it is made from. */
yoke_status thread_check_reentry(yoke_context *context, bool closing);
/* Unlike a pthread_t, never given to a later thread; never 0. */
uint64_t thread_id(void);

/* Starts a thread that takes none of the program's signals. */
yoke_status thread_start(pthread_t *thread, void *(*run)(void *), void *data);

/* In scope.c. Closes its objects, newest first, and keeps the first failure, but any other
 * before lost data, whose cause is reported elsewhere. */
void scope_close(scope *self, saved_error *failure);
/* At the context's close: ends the scopes and brackets of every thread. */
void scopes_close_all(yoke_context *context, saved_error *failure);

#endif
