#include "workspace.h"

#include "common/failure.h"
#include "common/process.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_FILE "log"

static yoke_status check_errno(const workspace *self, int code, const char *verb,
                               const char *path) {
    char reason[128];
    if (code == 0)
        return YOKE_OK;
    return yoke_plugin_fail(self->host, code == ENOMEM ? YOKE_ERROR_HOST_MEMORY : YOKE_ERROR_IO,
                            code, "cannot %s %s: %s", verb, path,
                            strerror_r(code, reason, sizeof reason));
}

yoke_status workspace_open(workspace *self) {
    (void)clock_gettime(CLOCK_MONOTONIC, &self->deadline);
    self->deadline.tv_sec += self->seconds;
    const char *parent = secure_getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = "/tmp";
    (void)snprintf(self->folder, sizeof self->folder, "%s/yoke-XXXXXX", parent);
    return check_errno(self, mkdtemp(self->folder) ? 0 : errno,
                       "make a folder for the compiler (see TMPDIR) in", parent);
}

void workspace_close(workspace *self) {
    /* Unlike readdir, this needs no memory, which may be why the build ends. */
    union {
        struct dirent64 entry;
        char bytes[2048];
    } list;
    int folder = open(self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; (size = getdents64(folder, &list, sizeof list)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(list.bytes + at);
            (void)unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        (void)close(folder);
    (void)rmdir(self->folder);
}

workspace_file workspace_path(const workspace *self, const char *name) {
    workspace_file file;
    (void)snprintf(file.path, sizeof file.path, "%s/%s", self->folder, name);
    return file;
}

yoke_status workspace_write(const workspace *self, const char *name, text *content) {
    workspace_file file = workspace_path(self, name);
    int code = text_save(content, AT_FDCWD, file.path, 0600);
    text_free(content);
    return check_errno(self, code, "write", file.path);
}

yoke_status workspace_read(const workspace *self, const char *name, text *content) {
    workspace_file file = workspace_path(self, name);
    /* The limit lets the length of any part fit a span. */
    return check_errno(self, text_load(content, file.path, INT_MAX / 2), "read", file.path);
}

void command_add(text *command, const char *const *words) {
    for (; *words; words++)
        text_append(command, *words, strlen(*words) + 1);
}

/* NULL when memory runs out. */
static char **split_words(const text *command) {
    size_t count = 0;
    for (size_t at = 0; at < command->size; at++)
        count += !command->data[at];
    char **words = command->failed ? NULL : calloc(count + 1, sizeof *words);
    char *word = command->data;
    for (size_t i = 0; words && i < count; i++, word += strlen(word) + 1)
        words[i] = word;
    return words;
}

static yoke_status run(const workspace *self, const text *command, const char *input,
                       int *exit_code) {
    workspace_file from = workspace_path(self, input);
    workspace_file log = workspace_path(self, LOG_FILE);
    char **words = split_words(command);
    if (!words)
        return host_out_of_memory(self->host);
    int code = process_run(&(process){words, from.path, log.path, self->deadline}, exit_code);
    free(words);
    if (code == ETIMEDOUT)
        return yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, 0,
                                "%s: %s was stopped after %d s; [%s] compile_seconds sets that "
                                "limit",
                                self->source_name, command->data, self->seconds, self->section);
    return check_errno(self, code, "run", command->data);
}

/* A compiler that refuses a source exits with 1, and says where the error is. */
static bool blames_source(int exit_code, const char *log) {
    return exit_code <= 1 && strstr(log, ": ") && !strstr(log, "error: unknown argument");
}

yoke_status workspace_run(const workspace *self, text *command, const char *input,
                          const char *output, workspace_step step) {
    int exit_code = 0;
    size_t log_start = self->log->size;
    yoke_status status = run(self, command, input, &exit_code);
    bool failed = !status && (exit_code || access(workspace_path(self, output).path, F_OK));
    if (failed || (!status && step == WORKSPACE_USER_CODE))
        status = workspace_read(self, LOG_FILE, self->log);
    if (!status && failed) {
        const char *log = text_string(self->log) + log_start;
        status = step == WORKSPACE_USER_CODE && blames_source(exit_code, log)
                     ? yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, 0, "%s does not compile",
                                        self->source_name)
                     : yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, exit_code,
                                        "%s does not compile: %s failed to make %s; %s",
                                        self->source_name, command->data, output, self->advice);
    }
    text_free(command);
    return status;
}
