/* The sanitizer for OpenCL C. Before a launch runs on the delegate, a helper process runs it in
 * Oclgrind on copies of its buffers; see oclgrind/helper.h. Only the verdict is used, so results
 * are the same as without `sanitize`. */
#include "mock.h"

#include "compilers/tools.h"
#include "oclgrind/request.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The helper lies beside this plugin's file or, in a build tree, one folder up. */
static bool find_helper(char path[PATH_MAX]) {
    Dl_info self;
    char plugin[PATH_MAX];
    if (!dladdr((void *)find_helper, &self) || !realpath(self.dli_fname, plugin))
        return false;
    return tool_file(path, "%.*s/" OCLGRIND_HELPER, SPAN(tool_folder(plugin))) ||
           tool_file(path, "%.*s/../" OCLGRIND_HELPER, SPAN(tool_folder(plugin)));
}

static yoke_status find_programs(const yoke_host *host, char runner[PATH_MAX],
                                 char helper[PATH_MAX]) {
    const char *name = host->setting(host, "oclgrind");
    if (!tool_program(runner, name))
        return yoke_plugin_fail(host, YOKE_ERROR_UNSUPPORTED, 0,
                                "mock.sanitize needs Oclgrind for OpenCL C, and found no program "
                                "'%s': install the package oclgrind, or set mock.oclgrind",
                                name);
    if (!find_helper(helper))
        return host->fail(YOKE_ERROR_UNSUPPORTED, 0,
                          "mock.sanitize needs " OCLGRIND_HELPER " beside the plugin for OpenCL C: "
                          "build yoke with the opencl plugin");
    return YOKE_OK;
}

yoke_status oclgrind_load(yoke_plugin_program *program, const yoke_plugin_build *build) {
    char runner[PATH_MAX], helper[PATH_MAX];
    TRY(find_programs(program->device->backend->host, runner, helper));
    text *sources = &program->oclgrind_sources;
    blob_put_number(sources, build->source_count);
    for (size_t i = 0; i < build->source_count; i++) {
        const yoke_plugin_source *source = build->sources[i];
        blob_put_string(sources, source->name);
        blob_put_string(sources, source->data);
        blob_put_number(sources, words_count(source->options));
        for (const char *const *option = source->options; *option; option++)
            blob_put_string(sources, *option);
    }
    /* Its headers may have changed since a program with the same text was built. */
    blob_put_string(sources, build->fingerprint);
    return sources->failed ? NO_MEMORY(program->device) : YOKE_OK;
}

/* In a process group of its own, so that Ctrl-C is left to the program. */
static int spawn(oclgrind *self, char *runner, char *helper, int socket) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn(&self->helper, runner, &files, &attributes,
                            (char *[]){runner, helper, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static bool start(yoke_plugin_backend *backend) {
    oclgrind *self = &backend->oclgrind;
    char runner[PATH_MAX], helper[PATH_MAX];
    int ends[2];
    if (find_programs(backend->host, runner, helper) != YOKE_OK ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    self->is_running = spawn(self, runner, helper, ends[1]) == 0;
    self->socket = ends[0];
    close(ends[1]);
    if (!self->is_running)
        close(ends[0]);
    return self->is_running;
}

void oclgrind_stop(oclgrind *self) {
    if (!self->is_running)
        return;
    shutdown(self->socket, SHUT_RDWR); /* a forked child may hold the socket too */
    close(self->socket);
    (void)waitpid(self->helper, NULL, 0);
    self->is_running = false;
}

static void write_request(const frame *self, text *to) {
    const yoke_plugin_launch *launch = self->launch;
    const yoke_plugin_kernel *kernel = launch->kernel;
    const text *sources = &kernel->program->oclgrind_sources;
    bool has_local_memory = kernel->info->local_bytes > 0;
    for (size_t i = 0; i < launch->arg_count; i++)
        has_local_memory |= launch->args[i].kind == YOKE_PARAM_LOCAL;
    blob_put_number(to, sources->size);
    text_append(to, sources->data, sources->size);
    blob_put_string(to, kernel->info->name);
    blob_put_number(to, has_local_memory);
    blob_put_number(to, launch->dims);
    for (int axis = 0; axis < 3; axis++) {
        blob_put_number(to, launch->size[axis]);
        blob_put_number(to, launch->group[axis]);
        blob_put_number(to, launch->offset[axis]);
    }
    blob_put_number(to, self->region_count);
    for (const region *each = self->regions; each < self->regions + self->region_count; each++) {
        blob_put_number(to, each->bytes);
        blob_put_number(to, each->written);
        text_append(to, each->data, each->bytes);
    }
    blob_put_number(to, launch->arg_count);
    for (size_t i = 0; i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        const region *its = self->region_of[i];
        request_arg sent = {kernel->params[i].kind == YOKE_PARAM_SAMPLER ? YOKE_PARAM_SAMPLER
                                                                         : arg->kind,
                            its ? (uint64_t)(its - self->regions) : NO_REGION,
                            its ? (uint64_t)((unsigned char *)self->pointers[i] - its->data) : 0,
                            arg->length,
                            kernel->params[i].size ? kernel->params[i].size : 1,
                            arg->memory ? arg->memory->image : (yoke_plugin_image){0}};
        text_append(to, &sent, sizeof sent);
        blob_put_string(to, kernel->params[i].name);
        if (arg->kind == YOKE_PARAM_VALUE)
            text_append(to, arg->value, arg->length);
    }
}

bool oclgrind_check(frame *self) {
    yoke_plugin_backend *backend = self->queue->device->backend;
    oclgrind *helper = &backend->oclgrind;
    text request = {0}, answer = {0};
    write_request(self, &request);
    pthread_mutex_lock(&helper->lock);
    bool has_answered = (helper->is_running || start(backend)) &&
                        message_send(helper->socket, &request) &&
                        message_receive(helper->socket, &answer);
    if (!has_answered)
        oclgrind_stop(helper);
    pthread_mutex_unlock(&helper->lock);
    const char *fault = blob_take_string(&(blob_reader){answer.data, answer.size, !has_answered});
    if (!fault)
        fault = "mock.sanitize cannot check it, since Oclgrind has stopped";
    bool is_clean = !*fault;
    if (!is_clean)
        outcome_set(self->outcome, YOKE_ERROR_DEVICE, "%s: %s", self->launch->kernel->info->name,
                    fault);
    text_free(&request);
    text_free(&answer);
    return is_clean;
}
