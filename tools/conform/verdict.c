#include "verdict.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static verdict *current;

static _Noreturn void give_up(const char *action) {
    (void)fprintf(stderr, "yoke-conform: cannot %s: %s\n", action, strerror(errno));
    exit(2);
}

void *shared_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        give_up("map memory");
    return memory;
}

void conclude(result outcome, const char *format, ...) {
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(current->reason, sizeof current->reason, format, values);
    va_end(values);
    current->result = outcome;
    (void)fflush(stdout);
    _exit(0);
}

/* SIGCHLD is blocked, so it stays pending if the child ends before the wait begins. */
static bool wait_for(pid_t child, const sigset_t *ended, unsigned seconds, int *status) {
    struct timespec limit = {.tv_sec = seconds};
    while (waitpid(child, status, WNOHANG) == 0)
        if (sigtimedwait(ended, NULL, &limit) < 0 && errno == EAGAIN) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
    return true;
}

/* Drivers' compilers write to stderr beyond a plugin's control, so only stdout is judged. */
static verdict judge(bool in_time, int status, unsigned seconds, int output) {
    char printed[80] = "";
    verdict failure = {.result = FAILED};
    char *reason = failure.reason;
    if (!in_time)
        (void)snprintf(reason, sizeof failure.reason, "it did not end within %u s", seconds);
    else if (WIFSIGNALED(status))
        (void)snprintf(reason, sizeof failure.reason, "it crashed: %s",
                       strsignal(WTERMSIG(status)));
    else if (current->result == UNDECIDED || WEXITSTATUS(status) != 0)
        (void)snprintf(reason, sizeof failure.reason, "the process exited with status %d",
                       WEXITSTATUS(status));
    else if (current->result != FAILED && pread(output, printed, sizeof printed - 1, 0) > 0)
        (void)snprintf(reason, sizeof failure.reason, "it printed to stdout: %.*s",
                       (int)strcspn(printed, "\n"), printed);
    close(output);
    return *reason ? failure : *current;
}

verdict run_isolated(void (*run)(const void *argument), const void *argument, unsigned seconds) {
    if (!current)
        current = shared_memory(sizeof *current);
    *current = (verdict){0};
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL); /* if it is inherited as ignored, no child can be waited for */
    sigprocmask(SIG_BLOCK, &ended, NULL);
    (void)fflush(NULL);
    int output = memfd_create("stdout", MFD_CLOEXEC);
    pid_t child = output < 0 ? -1 : fork();
    if (child < 0)
        give_up("start a process");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_UNBLOCK, &ended, NULL);
        dup2(output, STDOUT_FILENO);
        run(argument);
        conclude(PASSED, "%s", "");
    }
    int status = 0;
    bool in_time = wait_for(child, &ended, seconds, &status);
    return judge(in_time, status, seconds, output);
}
