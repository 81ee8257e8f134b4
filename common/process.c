#include "process.h"

#include "workers.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(const process *child, pid_t *id) {
    static char *const no_variables[] = {NULL};
    posix_spawn_file_actions_t files;
    int code = posix_spawn_file_actions_init(&files);
    if (code)
        return code;
    code = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, child->input, O_RDONLY, 0);
    if (!code)
        code = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, child->log,
                                                O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!code)
        code = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    if (!code)
        code = posix_spawn(id, child->arguments[0], &files, NULL, child->arguments,
                           getauxval(AT_SECURE) ? no_variables : environ);
    (void)posix_spawn_file_actions_destroy(&files);
    return code;
}

int process_run(const process *child, int *exit_code) {
    pid_t id = 0;
    int status = 0;
    int code = start(child, &id);
    /* If the host has taken the child's status, waitpid fails, which also ends the loop. */
    while (!code && waitpid(id, &status, WNOHANG) == 0) {
        if (clock_ns() >= child->deadline) {
            (void)kill(id, SIGKILL);
            while (waitpid(id, NULL, 0) < 0 && errno == EINTR)
                continue;
            code = ETIMEDOUT;
        }
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    *exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return code;
}
