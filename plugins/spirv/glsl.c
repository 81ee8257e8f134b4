#include "glsl.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_INCLUDE_DEPTH 64
#define FIRST_COMPUTE_VERSION 310

typedef struct includer {
    const yoke_host *host;
    const yoke_plugin_build *build;
    yoke_status status;             /* a failure that is no fault of the shader's */
    shaderc_include_result refusal; /* shaderc reads each before it asks again */
    char reason[PATH_MAX + 64];
} includer;

typedef struct included {
    shaderc_include_result result;
    char path[PATH_MAX];
    char text[];
} included;

static shaderc_include_result *refuse(includer *self, const char *subject, const char *reason) {
    (void)snprintf(self->reason, sizeof self->reason, "%s: %s", subject, reason);
    self->refusal = (shaderc_include_result){
        .source_name = "", .content = self->reason, .content_length = strlen(self->reason)};
    return &self->refusal;
}

static bool look_in(const char *folder, size_t length, const char *name, char *path) {
    struct stat found;
    return snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folder, length ? "/" : "", name) <
               PATH_MAX &&
           stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

/* `parent` is the path of an included file that asks with quotes, or NULL. */
static bool find_file(const includer *self, const char *name, const char *parent, char *path) {
    if (name[0] == '/')
        return look_in("", 0, name, path);
    const char *slash = parent ? strrchr(parent, '/') : NULL;
    if (slash && look_in(parent, (size_t)(slash - parent), name, path))
        return true;
    for (const char *const *option = self->build->sources[0]->options; *option; option++)
        if (strncmp(*option, "-I", 2) == 0 && look_in(*option + 2, strlen(*option + 2), name, path))
            return true;
    return false;
}

static shaderc_include_result *read_file(includer *self, const char *path, FILE *file) {
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        return refuse(self, path, strerror(errno));
    included *out = malloc(sizeof *out + (size_t)about.st_size);
    if (!out) {
        self->status = out_of_memory(self->host);
        return refuse(self, path, "out of memory");
    }
    size_t size = fread(out->text, 1, (size_t)about.st_size, file);
    if (ferror(file)) {
        free(out);
        return refuse(self, path, strerror(errno));
    }
    size_t mark = size >= 3 && memcmp(out->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    memcpy(out->path, path, strlen(path) + 1);
    out->result =
        (shaderc_include_result){out->path, strlen(path), out->text + mark, size - mark, out};
    if (!self->status)
        self->status = self->build->emit(self->build, YOKE_OUTPUT_DEPENDENCY, path, strlen(path));
    return &out->result;
}

static shaderc_include_result *include(void *user, const char *name, int type, const char *parent,
                                       size_t depth) {
    includer *self = user;
    char path[PATH_MAX];
    if (depth > MAX_INCLUDE_DEPTH)
        return refuse(self, name, "included too deeply; give it an #ifndef guard");
    /* The shader's own folder is the first -I, which unlike its name is absolute. */
    bool beside_parent = type == shaderc_include_type_relative && depth > 1;
    if (!find_file(self, name, beside_parent ? parent : NULL, path))
        return refuse(self, name, "no such file beside the shader or in a -I folder");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return refuse(self, path, strerror(errno));
    shaderc_include_result *result = read_file(self, path, file);
    (void)fclose(file);
    return result;
}

static void release_include(void *user, shaderc_include_result *result) {
    (void)user;
    free(result->user_data);
}

static void define(shaderc_compile_options_t options, const char *text) {
    size_t length = strcspn(text, "=");
    const char *value = text[length] ? text + length + 1 : "1";
    shaderc_compile_options_add_macro_definition(options, text, length, value, strlen(value));
}

static bool apply_option(shaderc_compile_options_t options, const char *option) {
    if (strncmp(option, "-D", 2) == 0)
        define(options, option + 2);
    else if (strcmp(option, "-g") == 0)
        shaderc_compile_options_set_generate_debug_info(options);
    else if (strcmp(option, "-w") == 0)
        shaderc_compile_options_set_suppress_warnings(options);
    else if (strcmp(option, "-Werror") == 0)
        shaderc_compile_options_set_warnings_as_errors(options);
    else /* The driver optimizes, and a program's options also reach its OpenCL C variant. */
        return strncmp(option, "-I", 2) == 0 || strncmp(option, "-O", 2) == 0 ||
               strncmp(option, "-cl-", 4) == 0;
    return true;
}

static yoke_status take_result(const includer *files, shaderc_compilation_result_t result,
                               binary *out) {
    const yoke_plugin_build *build = files->build;
    if (files->status)
        return files->status;
    if (!result)
        return out_of_memory(files->host);
    const char *log = shaderc_result_get_error_message(result);
    yoke_status status = log[0] ? build->emit(build, YOKE_OUTPUT_LOG, log, strlen(log)) : YOKE_OK;
    if (status)
        return status;
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return yoke_plugin_fail(files->host, YOKE_ERROR_BUILD, 0,
                                "%s does not compile as a GLSL compute shader",
                                build->sources[0]->name);
    return binary_copy(files->host, shaderc_result_get_bytes(result),
                       shaderc_result_get_length(result), out);
}

static yoke_status compile(includer *files, shaderc_compiler_t compiler,
                           shaderc_compile_options_t options, binary *out) {
    const yoke_plugin_source *source = files->build->sources[0];
    for (const char *const *option = source->options; *option; option++)
        if (!apply_option(options, *option))
            return yoke_plugin_fail(files->host, YOKE_ERROR_BUILD, 0,
                                    "%s: GLSL has no option '%s'; it takes -D, -I, -g, -w and "
                                    "-Werror",
                                    source->name, *option);
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_include_callbacks(options, include, release_include, files);
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, source->data, source->size, shaderc_compute_shader,
                                 source->name, "main", options);
    yoke_status status = take_result(files, result, out);
    shaderc_result_release(result);
    return status;
}

static const char *skip_blanks(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n\v\f");
        const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        if (end)
            text = end + 2;
        else if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\r\n");
        else
            return text;
    }
}

/* Given an early version, or none, glslang prints thousands of lines to stdout. */
static bool has_compute_version(const char *text) {
    static const char word[] = "version";
    text = skip_blanks(text);
    if (*text != '#')
        return false;
    text = skip_blanks(text + 1);
    return strncmp(text, word, strlen(word)) == 0 &&
           strtol(text + strlen(word), NULL, 10) >= FIRST_COMPUTE_VERSION;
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

yoke_status glsl_compile(const yoke_host *host, const yoke_plugin_build *build, binary *out) {
    const yoke_plugin_source *source = build->sources[0];
    if (!has_compute_version(source->data))
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s:1: error: a GLSL compute shader starts with #version 450, or "
                                "another from 430 or 310 es on",
                                source->name);
    includer files = {.host = host, .build = build};
    shaderc_compiler_t compiler = shared_compiler();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    yoke_status status =
        compiler && options ? compile(&files, compiler, options, out) : out_of_memory(host);
    shaderc_compile_options_release(options);
    return status;
}
