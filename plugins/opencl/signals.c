/* Keeps the process's signal handlers. The LLVM within PoCL and Mesa takes over fifteen signals,
 * SIGINT among them, once: when the driver starts, or at its first build. */
#include "opencl.h"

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

/* In OpenCL C an integer division by zero gives some value and goes on. PoCL does that with a
 * SIGFPE handler of its own, without which such a kernel would end the process. LLVM's handler is
 * told from it by serving SIGILL too. */
static bool driver_needs_sigfpe(void) {
    struct sigaction arithmetic, illegal;
    return sigaction(SIGFPE, NULL, &arithmetic) == 0 && sigaction(SIGILL, NULL, &illegal) == 0 &&
           arithmetic.sa_handler != illegal.sa_handler;
}

void signals_leave(void) {
    pthread_mutex_lock(&lock);
    if (driver_needs_sigfpe())
        sigaction(SIGFPE, NULL, &saved[SIGFPE]);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != saved[number].sa_handler)
            sigaction(number, &saved[number], NULL);
    }
    entered--;
    pthread_mutex_unlock(&lock);
}
