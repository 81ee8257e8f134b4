/* The context, and the one lock that guards all of its state.
 *
 * A public call runs between context_enter and context_leave, which lock and unlock. In between it
 * unlocks around whatever may take long: a compile, a wait, a transfer, the user's own code.
 * Closing the context waits for such calls to leave.
 *
 * Each header says whether its functions need the lock, and whether they release it meanwhile. A
 * build with --enable-lock-checks asserts those rules, and aborts if one is broken. */
#ifndef CORE_BASE_CONTEXT_H
#define CORE_BASE_CONTEXT_H

#include "base/hooks.h"
#include "base/layer.h"
#include "base/object.h"
#include "common/workers.h"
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
    unsigned process;    /* the one that opened it; see process_id() */
    bool closed;         /* it takes no more calls */
    bool emptied;        /* closing it has closed all that it owned */
    bool shut_down;      /* its devices are closed */
    size_t calls;        /* between enter and leave */
    size_t device_users; /* loans and callback threads, which keep the devices open past a close */
    uint64_t opened_ns;
    uint64_t queue_count;   /* ever made */
    uint64_t failures;      /* of queued work so far; gives each its id */
    size_t stray_transfers; /* still running for a lost device; no memory is freed meanwhile */
    size_t float_modes;     /* calls that have replaced their thread's floating-point mode */
    const core_hooks *hooks;

    _Atomic yoke_mode mode;
    yoke_stats stats;
    yoke_device *device; /* NULL with YOKE_OPEN_NO_DEVICE */
    int (*interrupt)(void *user);
    void *interrupt_user;
    void (*log_write)(const char *line, void *user); /* NULL: stderr */
    void *log_user;
    const char *profile_file; /* the setting; "" if there is none */

    /* The state of the layers above. */
    struct profile *profile; /* NULL until there is something to record */
    list models;             /* of the compute brackets that are open with show_compute_model on */
    struct setup *setup;
    struct timer *timer;   /* NULL until queue/timing.c needs it */
    struct builds *builds; /* NULL until program/ needs it */
    struct memory *memory;
    layer *layer; /* NULL until the context has an array */

    scope root;
    list threads;    /* those that have a scope, a bracket or a recording open */
    list user_calls; /* see thread.h */
    list devices;    /* those that have been used */
    list queues;     /* those that are open, oldest first */

#ifdef YOKE_CHECK_LOCKS
    _Atomic uint64_t lock_owner; /* a thread_id, or 0 */
    unsigned unlocking_forbidden;
#endif
};

/* Differs between a process and its forked child, and is cheaper than getpid. */
unsigned process_id(void);
/* Unlike a pthread_t, never given to a later thread; never 0. */
uint64_t thread_id(void);

#ifdef YOKE_CHECK_LOCKS
_Noreturn void context_break_contract(const char *function, const char *rule);
#define LOCK_RULE(holds, rule) ((holds) ? (void)0 : context_break_contract(__func__, rule))
#define LOCK_RECORD(change) ((void)(change))
#else
#define LOCK_RULE(holds, rule) ((void)0)
#define LOCK_RECORD(change) ((void)0)
#endif

#define ASSERT_LOCKED(context)                                                                     \
    LOCK_RULE((context)->lock_owner == thread_id(), "the context must be locked")
#define ASSERT_UNLOCKED(context)                                                                   \
    LOCK_RULE((context)->lock_owner != thread_id(), "the context must be unlocked")
/* For a function that may release the lock, whether or not it does so this time. */
#define ASSERT_MAY_UNLOCK(context)                                                                 \
    (ASSERT_LOCKED(context),                                                                       \
     LOCK_RULE(!(context)->unlocking_forbidden, "the context must stay locked here"))
/* Around code that counts on no other thread getting in. */
#define FORBID_UNLOCKING(context)                                                                  \
    (ASSERT_LOCKED(context), LOCK_RECORD((context)->unlocking_forbidden++))
#define ALLOW_UNLOCKING(context) LOCK_RECORD((context)->unlocking_forbidden--)

static inline void context_lock(yoke_context *context) {
    ASSERT_UNLOCKED(context);
    pthread_mutex_lock(&context->lock);
    LOCK_RECORD(context->lock_owner = thread_id());
}

static inline void context_unlock(yoke_context *context) {
    ASSERT_MAY_UNLOCK(context);
    LOCK_RECORD(context->lock_owner = 0);
    pthread_mutex_unlock(&context->lock);
}

/* Unlocks until the condition is signalled, or clock_ns reaches the deadline. */
static inline void context_await_on(yoke_context *context, pthread_cond_t *condition,
                                    uint64_t deadline) {
    ASSERT_MAY_UNLOCK(context);
    LOCK_RECORD(context->lock_owner = 0);
    (void)wait_until(condition, &context->lock, deadline);
    LOCK_RECORD(context->lock_owner = thread_id());
}

/* Unlocks until the next context_notify. */
static inline void context_await(yoke_context *context) {
    context_await_on(context, &context->changed, YOKE_FOREVER);
}

static inline void context_notify(yoke_context *context) {
    ASSERT_LOCKED(context);
    pthread_cond_broadcast(&context->changed);
}

static inline bool context_has(const yoke_context *context, yoke_mode any) {
    return (atomic_load_explicit(&context->mode, memory_order_relaxed) & any) != 0;
}

/* Begins a public call: refuses a context that is NULL, closed or a parent process's, and else
 * locks it. */
yoke_status context_enter(yoke_context *context, const char *call);
/* What context_enter does once it has the lock, for the calls that a closed context allows. */
void context_begin_call(yoke_context *context, const char *call);
/* Sets the default floating-point mode until context_leave; see float_mode.h. A public call that
 * has made another one needs this again. */
void context_guard_float_mode(yoke_context *context);
/* Ends a public call: unlocks, delivers this thread's log lines, and returns `status`. */
yoke_status context_leave(yoke_context *context, yoke_status status);

/* Drops a reference, with the context unlocked unless the caller holds another. */
void context_unreference(yoke_context *context);
/* Closes the devices if the context is closed and has no `device_users` left. Call it with the
 * context unlocked. */
void context_shut_down(yoke_context *context);

#endif
