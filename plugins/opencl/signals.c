/* Keeps the process's signal handlers. The LLVM within PoCL and Mesa takes over fifteen signals,
 * SIGINT among them, once: when the driver starts, or at its first build. Only LLVM's handlers are
 * undone, since another thread of the program may set one of its own meanwhile. */
#include "opencl.h"

#include <dlfcn.h>
#include <signal.h>

enum { STANDARD_SIGNALS = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned entered;
static struct sigaction saved[STANDARD_SIGNALS];

void signals_enter(void) {
    pthread_mutex_lock(&lock);
    if (entered++ == 0)
        for (int number = 1; number < STANDARD_SIGNALS; number++)
            sigaction(number, NULL, &saved[number]);
    pthread_mutex_unlock(&lock);
}

/* The address of the library that has the handler, or NULL. */
static const void *library_of(const struct sigaction *action) {
    void *address = NULL;
    Dl_info found = {0};
    memcpy(&address, &action->sa_handler, sizeof address);
    return dladdr(address, &found) ? found.dli_fbase : NULL;
}

/* LLVM's main handler is known by its flags, and by serving these signals all at once. The program
 * may have replaced some of them since. */
static const struct sigaction *find_llvm(const struct sigaction *now) {
    static const int rare[] = {SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ};
    const unsigned flags = SA_NODEFER | SA_RESETHAND;
    for (size_t i = 0; i < COUNT_OF(rare); i++) {
        const struct sigaction *one = &now[rare[i]];
        for (size_t j = 0; j < i; j++)
            if (one->sa_handler != saved[rare[i]].sa_handler &&
                one->sa_handler == now[rare[j]].sa_handler &&
                ((unsigned)one->sa_flags & flags) == flags)
                return one;
    }
    return NULL;
}

/* In OpenCL C an integer division by zero gives some value and goes on. PoCL does that with a
 * SIGFPE handler of its own, without which such a kernel would end the process, so that one stays
 * even where PoCL and LLVM are one library. */
static bool is_llvm_s(const struct sigaction *llvm, int number, const struct sigaction *action) {
    if (!llvm || number == SIGFPE)
        return llvm && action->sa_handler == llvm->sa_handler;
    return library_of(llvm) && library_of(action) == library_of(llvm);
}

void signals_leave(void) {
    pthread_mutex_lock(&lock);
    struct sigaction now[STANDARD_SIGNALS] = {0};
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &now[number]);
    const struct sigaction *llvm = find_llvm(now);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        if (is_llvm_s(llvm, number, &now[number]))
            sigaction(number, &saved[number], NULL);
        else
            saved[number] = now[number];
    }
    entered--;
    pthread_mutex_unlock(&lock);
}
