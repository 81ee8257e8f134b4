#include "glsl.h"

#include "common/failure.h"
#include "common/includes.h"
#include "common/words.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INCLUDE_DEPTH 64
/* Headers that each include the next one twice reach any number in a few levels. */
#define MAX_INCLUDES 16384
#define MAX_INCLUDED_BYTES ((size_t)256 << 20)
#define FIRST_COMPUTE_VERSION 310

typedef struct includer {
    const yoke_plugin_source *source;
    compiler_output *output;
    bool is_out_of_memory;
    size_t count, bytes; /* of all inclusions so far */
    bool has_given_up;
    shaderc_include_result refusal; /* shaderc reads each before it asks again */
    char reason[PATH_MAX + 64];
} includer;

typedef struct included {
    shaderc_include_result result;
    char path[PATH_MAX];
    text contents;
} included;

static shaderc_include_result *refuse(includer *self, const char *subject, const char *reason) {
    (void)snprintf(self->reason, sizeof self->reason, "%s: %s", subject, reason);
    self->refusal = (shaderc_include_result){
        .source_name = "", .content = self->reason, .content_length = strlen(self->reason)};
    return &self->refusal;
}

static void release_include(void *user, shaderc_include_result *result) {
    (void)user;
    included *file = result->user_data;
    if (file)
        text_free(&file->contents);
    free(file);
}

static shaderc_include_result *read_file(includer *self, const char *path) {
    included *file = calloc(1, sizeof *file);
    int error = file ? text_load(&file->contents, path, YOKE_MAX_SOURCE_BYTES) : ENOMEM;
    if (error) {
        release_include(self, &(shaderc_include_result){.user_data = file});
        self->is_out_of_memory |= error == ENOMEM;
        return refuse(self, path, strerror(error));
    }
    self->bytes += file->contents.size;
    const char *start = text_string(&file->contents);
    size_t mark = text_starts(start, "\xef\xbb\xbf") ? 3 : 0;
    memcpy(file->path, path, strlen(path) + 1);
    file->result = (shaderc_include_result){file->path, strlen(path), start + mark,
                                            file->contents.size - mark, file};
    text_append(&self->output->dependencies, path, strlen(path) + 1);
    return &file->result;
}

static shaderc_include_result *include(void *user, const char *name, int type, const char *parent,
                                       size_t depth) {
    includer *self = user;
    char path[PATH_MAX];
    /* glslang goes on after an error, so every later file is given as empty. */
    if (self->has_given_up) {
        self->refusal = (shaderc_include_result){"-", 1, "", 0, NULL};
        return &self->refusal;
    }
    self->has_given_up = depth > MAX_INCLUDE_DEPTH || ++self->count > MAX_INCLUDES ||
                         self->bytes > MAX_INCLUDED_BYTES;
    if (self->has_given_up)
        return refuse(self, name, "included too deeply or too often; give it an #ifndef guard");
    /* The shader's own folder is the first -I, which unlike its name is absolute. */
    bool beside_parent = type == shaderc_include_type_relative && depth > 1;
    if (!includes_find(name, beside_parent ? parent : NULL, self->source->options, path))
        return refuse(self, name, "no such file beside the shader or in a -I folder");
    return read_file(self, path);
}

static void define(shaderc_compile_options_t options, const char *macro) {
    size_t length = strcspn(macro, "=");
    const char *value = macro[length] ? macro + length + 1 : "1";
    shaderc_compile_options_add_macro_definition(options, macro, length, value, strlen(value));
}

static bool apply_option(shaderc_compile_options_t options, const char *option) {
    if (text_starts(option, "-D"))
        define(options, option + 2);
    else if (strcmp(option, "-g") == 0)
        shaderc_compile_options_set_generate_debug_info(options);
    else if (strcmp(option, "-w") == 0)
        shaderc_compile_options_set_suppress_warnings(options);
    else if (strcmp(option, "-Werror") == 0)
        shaderc_compile_options_set_warnings_as_errors(options);
    else /* The driver optimizes, and a program's options also reach its OpenCL C variant. */
        return text_starts(option, "-I") || text_starts(option, "-O") ||
               text_starts(option, "-cl-");
    return true;
}

static yoke_status take_result(const yoke_host *host, const includer *files,
                               shaderc_compilation_result_t result) {
    if (!result || files->is_out_of_memory)
        return host_out_of_memory(host);
    if (files->has_given_up) /* shaderc may have met that in a first pass, whose errors it drops */
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s: %s", files->source->name,
                                files->reason);
    text_put(&files->output->log, shaderc_result_get_error_message(result));
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s does not compile as a GLSL compute shader",
                                files->source->name);
    text_append(&files->output->code, shaderc_result_get_bytes(result),
                shaderc_result_get_length(result));
    return files->output->code.failed ? host_out_of_memory(host) : YOKE_OK;
}

static yoke_status compile(const yoke_host *host, includer *files, shaderc_compiler_t compiler,
                           shaderc_compile_options_t options) {
    const yoke_plugin_source *source = files->source;
    for (const char *const *option = source->options; *option; option++)
        if (!apply_option(options, *option))
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s: GLSL has no option '%s'; it takes -D, -I, -g, -w and "
                                    "-Werror",
                                    source->name, *option);
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_include_callbacks(options, include, release_include, files);
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, source->data, source->size, shaderc_compute_shader,
                                 source->name, "main", options);
    yoke_status status = take_result(host, files, result);
    shaderc_result_release(result);
    return status;
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, SPACES);
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

/* Given an early version, or none, glslang prints thousands of lines to stdout. */
static bool has_compute_version(const char *at) {
    static const char word[] = "version";
    at = skip_blanks(at);
    if (*at != '#')
        return false;
    at = skip_blanks(at + 1);
    return strncmp(at, word, strlen(word)) == 0 &&
           strtol(at + strlen(word), NULL, 10) >= FIRST_COMPUTE_VERSION;
}

/* Never released: glslang would drop its tables of built-ins, which are most of a compile. */
static shaderc_compiler_t shared_compiler(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static shaderc_compiler_t compiler;
    pthread_mutex_lock(&lock);
    if (!compiler)
        compiler = shaderc_compiler_initialize();
    shaderc_compiler_t found = compiler;
    pthread_mutex_unlock(&lock);
    return found;
}

yoke_status glsl_compile(const yoke_host *host, const yoke_plugin_build *build,
                         compiler_output *output) {
    const yoke_plugin_source *source = build->sources[0];
    if (!has_compute_version(source->data))
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s:1: error: a GLSL compute shader starts with #version 450, or "
                                "another from 430 or 310 es on",
                                source->name);
    includer files = {.source = source, .output = output};
    shaderc_compiler_t compiler = shared_compiler();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    yoke_status status =
        compiler && options ? compile(host, &files, compiler, options) : host_out_of_memory(host);
    shaderc_compile_options_release(options);
    return status;
}
