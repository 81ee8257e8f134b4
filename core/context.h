/* The context, and the one lock that guards all of its state.
 *
 * A public call runs between context_enter and context_leave, which lock and unlock. In between it
 * unlocks around whatever may take long: a compile, a wait, a transfer, a callback. Closing waits
 * for such calls to leave. */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "error.h"
#include "object.h"
#include <pthread.h>
#include <stdatomic.h>

struct scope {
    scope *parent;
    list objects; /* oldest first */
};

struct yoke_context {
    pthread_mutex_t lock;
    pthread_cond_t changed;   /* broadcast whenever something that a thread waits for has ended */
    atomic_size_t references; /* to this struct: the creator's, retains and each handle's */
    size_t retained;
    unsigned process; /* see process_id() */
    bool closed;      /* it takes no more calls */
    bool emptied;     /* its close has ended all that it owned */
    bool shut_down;   /* its devices are closed */
    size_t calls;     /* between enter and leave */
    size_t loans;     /* and callback threads: the devices stay open until the last has ended */
    uint64_t opened_ns;

    _Atomic yoke_mode mode;
    yoke_stats stats;
    yoke_device *device; /* NULL with YOKE_OPEN_NO_DEVICE */
    int (*interrupt)(void *user);
    void *interrupt_user;

    struct setup *setup;       /* setup/ */
    struct builds *builds;     /* program/; NULL until it needs it */
    struct observer *observer; /* observe/; NULL until it needs it */
    struct memory *memory;     /* memory/ */

    scope root;
    list threads;  /* those that have a scope, a bracket or a recording open */
    list callouts; /* see thread.h */
    list devices;  /* those that have been used */
    list queues;   /* those that are open */
};

/* Refuses a NULL, closed or inherited context; else locks it. */
yoke_status context_enter(yoke_context *context, const char *call);
/* What context_enter does once it has the lock, for the calls that a closed context allows. */
void context_begin_call(yoke_context *context, const char *call);
/* Unlocks, delivers this thread's log lines, and returns `status`. */
yoke_status context_leave(yoke_context *context, yoke_status status);

static inline void context_lock(yoke_context *context) {
    pthread_mutex_lock(&context->lock);
}

static inline void context_unlock(yoke_context *context) {
    pthread_mutex_unlock(&context->lock);
}

/* Unlocks until the next context_notify. */
static inline void context_await(yoke_context *context) {
    pthread_cond_wait(&context->changed, &context->lock);
}

static inline void context_notify(yoke_context *context) {
    pthread_cond_broadcast(&context->changed);
}

static inline bool context_has(const yoke_context *context, yoke_mode any) {
    return (atomic_load_explicit(&context->mode, memory_order_relaxed) & any) != 0;
}

/* Drops a reference, with the context unlocked unless the caller holds another. */
void context_unreference(yoke_context *context);
/* After a loan's return, with the context unlocked: closes the devices if they waited for it. */
void context_shut_down(yoke_context *context);

/* Differs between a process and its forked child, and is cheaper than getpid. */
unsigned process_id(void);
/* CLOCK_MONOTONIC. */
uint64_t clock_ns(void);

#endif
