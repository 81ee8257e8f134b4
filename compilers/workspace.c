#include "workspace.h"

#include "common/failure.h"
#include "common/process.h"
#include "common/workers.h"
#include <argz.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_FILE "log"

bool workspace_check_memory(workspace *self, bool enough) {
    if (!self->status && !enough)
        self->status = host_out_of_memory(self->host);
    return !self->status;
}

static void check_errno(workspace *self, int code, const char *verb, const char *path) {
    char reason[128];
    if (code)
        self->status = yoke_plugin_fail(
            self->host, code == ENOMEM ? YOKE_ERROR_HOST_MEMORY : YOKE_ERROR_IO, code,
            "cannot %s %s: %s", verb, path, strerror_r(code, reason, sizeof reason));
}

void workspace_open(workspace *self) {
    self->deadline = deadline_after(UINT64_C(1000000000) * self->seconds);
    const char *parent = secure_getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = "/tmp";
    (void)snprintf(self->folder, sizeof self->folder, "%s/yoke-XXXXXX", parent);
    check_errno(self, mkdtemp(self->folder) ? 0 : errno,
                "make a folder for the compiler (see TMPDIR) in", parent);
    if (self->status) /* the name may be another's */
        self->folder[0] = '\0';
}

/* Unlike nftw and readdir, this needs no memory, which may be why the build ends. */
static void remove_folder(int parent, const char *name) {
    union {
        struct dirent64 entry;
        char bytes[2048];
    } list;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    for (ssize_t size; (size = getdents64(folder, &list, sizeof list)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(list.bytes + at);
            if (unlinkat(folder, entry->d_name, 0) != 0 && entry->d_name[0] != '.')
                remove_folder(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        (void)close(folder);
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

yoke_status workspace_close(workspace *self) {
    remove_folder(AT_FDCWD, self->folder);
    arena_free(&self->pool);
    return self->status;
}

workspace_file workspace_path(const workspace *self, const char *name) {
    workspace_file file;
    (void)snprintf(file.path, sizeof file.path, "%s/%s", self->folder, name);
    return file;
}

void workspace_write(workspace *self, const char *name, text *content) {
    workspace_file file = workspace_path(self, name);
    if (!self->status)
        check_errno(self, text_save(content, AT_FDCWD, file.path, 0600), "write", file.path);
    text_free(content);
}

void workspace_read(workspace *self, const char *name, text *content) {
    workspace_file file = workspace_path(self, name);
    /* The limit lets the length of any part fit a span. */
    if (!self->status)
        check_errno(self, text_load(content, file.path, INT_MAX / 2), "read", file.path);
}

char *workspace_string(workspace *self, const char *name) {
    text content = {0};
    workspace_read(self, name, &content);
    char *string = arena_take(&self->pool, &content);
    return workspace_check_memory(self, string != NULL) ? string : NULL;
}

void command_add(text *command, const char *const *words) {
    for (; *words; words++)
        text_append(command, *words, strlen(*words) + 1);
}

/* Returns the exit code. */
static int run(workspace *self, const text *command, const char *input) {
    workspace_file from = workspace_path(self, input);
    workspace_file log = workspace_path(self, LOG_FILE);
    char **words =
        arena_array(&self->pool, argz_count(command->data, command->size) + 1, sizeof *words);
    if (!workspace_check_memory(self, words && !command->failed))
        return 0;
    argz_extract(command->data, command->size, words);
    int exit_code = 0;
    int code = process_run(&(process){words, from.path, log.path, self->deadline}, &exit_code);
    if (code == ETIMEDOUT)
        self->status =
            yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, 0,
                             "%s: %s was stopped after %d s; [%s] compile_seconds sets that "
                             "limit",
                             self->source_name, command->data, self->seconds, self->section);
    else
        check_errno(self, code, "run", command->data);
    return exit_code;
}

/* A compiler that refuses a source exits with 1, and says where the error is. */
static bool blames_source(int exit_code, const char *log) {
    return exit_code <= 1 && strstr(log, ": ") && !strstr(log, "error: unknown argument");
}

void workspace_run(workspace *self, text *command, const char *input, const char *output,
                   workspace_step step) {
    size_t log_start = self->log->size;
    int exit_code = run(self, command, input);
    bool failed = exit_code || access(workspace_path(self, output).path, F_OK);
    if (failed || step == WORKSPACE_USER_CODE)
        workspace_read(self, LOG_FILE, self->log);
    if (failed && !self->status) {
        const char *log = text_string(self->log) + log_start;
        self->status =
            step == WORKSPACE_USER_CODE && blames_source(exit_code, log)
                ? yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, 0, "%s does not compile",
                                   self->source_name)
                : yoke_plugin_fail(self->host, YOKE_ERROR_BUILD, exit_code,
                                   "%s does not compile: %s failed to make %s; %s",
                                   self->source_name, command->data, output, self->advice);
    }
    text_free(command);
}
