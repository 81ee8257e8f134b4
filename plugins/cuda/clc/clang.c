#include "clang.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_FILE "log"

typedef struct file_path {
    char text[CLC_PATH_BYTES + 32];
} file_path;

static file_path path_of(const clc_clang *clang, const char *name) {
    file_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", clang->folder, name);
    return path;
}

yoke_status clc_no_memory(const yoke_host *host) {
    return yoke_plugin_fail(host, YOKE_ERROR_HOST_MEMORY, 0, "no memory left to build OpenCL C");
}

static yoke_status system_error(const yoke_host *host, int code, const char *verb,
                                const char *path) {
    char reason[128];
    return yoke_plugin_fail(host, code == ENOMEM ? YOKE_ERROR_HOST_MEMORY : YOKE_ERROR_IO, code,
                            "cannot %s %s: %s", verb, path,
                            strerror_r(code, reason, sizeof reason));
}

yoke_status clc_clang_open(clc_clang *clang, const yoke_host *host, const clc_tools *tools,
                           const yoke_plugin_build *build) {
    *clang = (clc_clang){.host = host, .tools = tools, .build = build};
    (void)clock_gettime(CLOCK_MONOTONIC, &clang->deadline);
    clang->deadline.tv_sec += tools->seconds;
    const char *parent = secure_getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = "/tmp";
    (void)snprintf(clang->folder, sizeof clang->folder, "%s/yoke-XXXXXX", parent);
    if (!mkdtemp(clang->folder))
        return system_error(host, errno, "make a folder for clang (see TMPDIR) in", parent);
    return YOKE_OK;
}

void clc_clang_close(clc_clang *clang) {
    /* Unlike readdir, this needs no memory, which may be why the build ends. */
    union {
        struct dirent64 entry;
        char bytes[2048];
    } list;
    int folder = open(clang->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; (size = getdents64(folder, &list, sizeof list)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(list.bytes + at);
            (void)unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        (void)close(folder);
    (void)rmdir(clang->folder);
}

yoke_status clc_clang_write(const clc_clang *clang, const char *name, const clc_text *text) {
    if (text->failed)
        return clc_no_memory(clang->host);
    file_path path = path_of(clang, name);
    FILE *file = fopen(path.text, "we");
    if (!file)
        return system_error(clang->host, errno, "write", path.text);
    bool written = !text->size || fwrite(text->data, text->size, 1, file) == 1;
    if (fclose(file) || !written)
        return system_error(clang->host, errno, "write", path.text);
    return YOKE_OK;
}

yoke_status clc_clang_read(const clc_clang *clang, const char *name, clc_text *text) {
    file_path path = path_of(clang, name);
    FILE *file = fopen(path.text, "re");
    if (!file)
        return system_error(clang->host, errno, "read", path.text);
    char block[4096];
    size_t size = 0;
    do {
        size = fread(block, 1, sizeof block, file);
        clc_text_add(text, block, size);
    } while (size == sizeof block);
    int code = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (code)
        return system_error(clang->host, code, "read", path.text);
    return text->failed ? clc_no_memory(clang->host) : YOKE_OK;
}

void clc_word(clc_text *words, const char *word) {
    clc_text_add(words, word, strlen(word) + 1);
}

void clc_words(clc_text *words, const char *const *list) {
    for (; *list; list++)
        clc_word(words, *list);
}

void clc_file_word(clc_text *words, const clc_clang *clang, const char *name) {
    file_path path = path_of(clang, name);
    clc_word(words, path.text);
}

static char **argument_list(const clc_clang *clang, const clc_text *words) {
    if (words->failed)
        return NULL;
    size_t count = 0;
    for (size_t at = 0; at < words->size; at++)
        count += !words->data[at];
    char **list = calloc(count + 3, sizeof *list);
    if (!list)
        return NULL;
    list[0] = (char *)clang->tools->clang;
    list[1] = "-cc1";
    char *word = words->data;
    for (size_t i = 0; i < count; i++, word += strlen(word) + 1)
        list[i + 2] = word;
    return list;
}

/* Returns 0 or an errno. */
static int spawn(const clc_clang *clang, char **arguments, const char *input, pid_t *child) {
    static char *const no_variables[] = {NULL};
    file_path from = path_of(clang, input);
    file_path log = path_of(clang, LOG_FILE);
    posix_spawn_file_actions_t files;
    int code = posix_spawn_file_actions_init(&files);
    if (code)
        return code;
    code = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, from.text, O_RDONLY, 0);
    if (!code)
        code = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.text,
                                                O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!code)
        code = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    if (!code)
        code = posix_spawn(child, arguments[0], &files, NULL, arguments,
                           getauxval(AT_SECURE) ? no_variables : environ);
    (void)posix_spawn_file_actions_destroy(&files);
    return code;
}

static bool past(struct timespec deadline) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec != deadline.tv_sec ? now.tv_sec > deadline.tv_sec
                                         : now.tv_nsec >= deadline.tv_nsec;
}

/* A host that ignores SIGCHLD, or reaps every child, makes waitpid fail once this one has ended. */
static bool ends_in_time(pid_t child, struct timespec deadline) {
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (past(deadline)) {
            (void)kill(child, SIGKILL);
            while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
                continue;
            return false;
        }
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return true;
}

static yoke_status pass_on_log(const clc_clang *clang) {
    clc_text log = {0};
    yoke_status status = clc_clang_read(clang, LOG_FILE, &log);
    if (!status && log.size)
        status = clang->build->emit(clang->build, YOKE_OUTPUT_LOG, log.data, log.size);
    clc_text_free(&log);
    return status;
}

yoke_status clc_clang_run(const clc_clang *clang, clc_text *words, const char *input,
                          const char *output) {
    /* clang looks for `#include "file"` beside its input first. Under this name that is neither the
     * current folder, as it would be for "-", nor one step from the folder that all users share. */
    file_path result = path_of(clang, output);
    CLC_WORDS(words, "-o", result.text, "/proc/self/fd/0");
    char **arguments = argument_list(clang, words);
    pid_t child = 0;
    int code = arguments ? spawn(clang, arguments, input, &child) : ENOMEM;
    free(arguments);
    clc_text_free(words);
    if (code)
        return system_error(clang->host, code, "run", clang->tools->clang);
    if (!ends_in_time(child, clang->deadline))
        return yoke_plugin_fail(clang->host, YOKE_ERROR_BUILD, 0,
                                "%s: clang was stopped after %d s; [cuda] compile_seconds sets "
                                "that limit",
                                clang->build->sources[0]->name, clang->tools->seconds);
    /* The exit status may be lost to the host, but clang names its output only on success. */
    bool failed = access(result.text, F_OK) != 0;
    yoke_status status = failed || !strcmp(input, CLC_SOURCE_FILE) ? pass_on_log(clang) : YOKE_OK;
    if (!status && failed)
        return yoke_plugin_fail(clang->host, YOKE_ERROR_BUILD, 0, "%s does not compile",
                                clang->build->sources[0]->name);
    return status;
}
