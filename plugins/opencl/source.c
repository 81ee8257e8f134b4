/* Hands a source and its options to the driver's compiler, and passes on what that says.
 *
 * Drivers differ in how they split their one string of options, so no word in it may need quoting:
 * -D becomes a #define, and a folder with an awkward name goes by an open descriptor's path.
 * They differ on escapes in a #line too, so a source with an awkward name goes by its number. The
 * log gets the real names back. */
#include "program.h"

#include "compilers/source_text.h"
#include <fcntl.h>
#include <unistd.h>

#define ALIAS_PREFIX "/proc/self/fd/"
#define SOURCE_PREFIX "yoke-source-"
#define NVIDIA_NAME "<kernel>:" /* its messages ignore #line */
#define AWKWARD " \t\n\v\f\r\"'\\#"

typedef struct alias {
    struct alias *next;
    const char *folder;
    int descriptor;
} alias;

/* One run of the compiler. */
typedef struct compilation {
    yoke_plugin_device *device;
    const yoke_plugin_build *build;
    bool is_quiet;
    text options;
    alias *aliases;
    const yoke_plugin_source *source;
    unsigned long added_lines; /* before the source's first */
} compilation;

static void compilation_end(compilation *run) {
    free(run->options.data);
    while (run->aliases) {
        alias *first = run->aliases;
        run->aliases = first->next;
        close(first->descriptor);
        free(first);
    }
}

static void add_folder(compilation *run, const char *folder) {
    if (!strpbrk(folder, AWKWARD)) {
        text_add(&run->options, " -I %s", folder);
        return;
    }
    int descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return; /* a compiler passes over a folder that is not there, too */
    alias *added = malloc(sizeof *added);
    if (!added) {
        close(descriptor);
        run->options.failed = true;
        return;
    }
    *added = (alias){run->aliases, folder, descriptor};
    run->aliases = added;
    text_add(&run->options, " -I " ALIAS_PREFIX "%d", descriptor);
}

static bool is_option(const char *word, char letter) {
    return word[0] == '-' && word[1] == letter && word[2] != '\0';
}

static void add_options(compilation *run, const yoke_plugin_source *source, bool is_text) {
    text_put(&run->options, is_text ? "-cl-kernel-arg-info" : "");
    /* Some drivers cache by the source and options alone, and would miss a changed #include. */
    if (is_text)
        text_add(&run->options, " -DYOKE_FINGERPRINT=0x%s", run->build->fingerprint);
    /* PoCL's clang prints "1 error generated." unless it has this flag. PoCL checks its options
     * between spaces, and clang gets them split at tabs too. */
    if (is_text && run->device->entry->is_pocl)
        text_put(&run->options, " -DYOKE_QUIET\t-fno-caret-diagnostics");
    /* NVIDIA's has no such flag, and prints "1 warning generated." unless it has none to count. */
    if (is_text && run->device->entry->is_nvidia && !words_have(source->options, "-Werror"))
        text_put(&run->options, " -w");
    for (const char *const *word = source->options; *word; word++) {
        if (is_option(*word, 'I') && is_text)
            add_folder(run, *word + 2);
        else if (!is_option(*word, 'I') && !is_option(*word, 'D') && !is_option(*word, 'U'))
            text_add(&run->options, " %s", *word);
    }
}

static void add_preamble(text *to, const yoke_plugin_source *source, size_t index) {
    text_put(to, OPENCL_C_ENABLE_DOUBLES "#line 1 \"<options>\"\n");
    for (const char *const *word = source->options; *word; word++)
        put_macro_option(to, *word);
    const char *at = source->name;
    while (*at >= ' ' && *at <= '~' && !strchr("\"\\?", *at))
        at++;
    if (*at)
        text_add(to, "#line 1 \"" SOURCE_PREFIX "%zu\"\n", index);
    else
        text_add(to, "#line 1 \"%s\"\n", source->name);
}

/* If `at` starts with an alias, gives the real name and where the alias ends. */
static const char *real_name(const compilation *run, const char *at, char **end) {
    if (text_starts(at, SOURCE_PREFIX)) {
        size_t index = strtoul(at + strlen(SOURCE_PREFIX), end, 10);
        return index < run->build->source_count ? run->build->sources[index]->name : NULL;
    }
    if (!text_starts(at, ALIAS_PREFIX))
        return NULL;
    long descriptor = strtol(at + strlen(ALIAS_PREFIX), end, 10);
    for (const alias *match = run->aliases; match; match = match->next)
        if (match->descriptor == descriptor)
            return match->folder;
    return NULL;
}

static void add_log(const compilation *run, const char *log, text *to) {
    while (*log) {
        char *end = NULL;
        unsigned long line =
            text_starts(log, NVIDIA_NAME) ? strtoul(log + strlen(NVIDIA_NAME), &end, 10) : 0;
        if (run->source && end && line > run->added_lines) {
            text_add(to, "%s:%lu", run->source->name, line - run->added_lines);
            log = end;
            continue;
        }
        const char *name = real_name(run, log, &end);
        text_append(to, name ? name : log, name ? strlen(name) : 1);
        log = name ? end : log + 1;
    }
}

static yoke_status emit_log(const compilation *run, cl_program handle) {
    cl_device_id id = run->device->entry->id;
    size_t size = 0;
    if (run->is_quiet || !handle ||
        clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return YOKE_OK;
    char *raw = calloc(size + 1, 1);
    if (!raw)
        return host_out_of_memory(run->device->host);
    clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    text log = {0};
    if (raw[strspn(raw, " \r\n")])
        add_log(run, raw, &log);
    yoke_status status = log.failed ? host_out_of_memory(run->device->host) : YOKE_OK;
    if (status == YOKE_OK && log.size)
        status = run->build->emit(run->build, YOKE_OUTPUT_LOG, log.data, log.size);
    free(log.data);
    free(raw);
    return status;
}

static yoke_status bad_options(const compilation *run, const yoke_plugin_source *source,
                               cl_int code) {
    phrase given = {0};
    for (const char *const *word = source->options; *word; word++)
        if (!is_option(*word, 'I') && !is_option(*word, 'D'))
            phrase_add(&given, "%s%s", given.length ? " " : "", *word);
    return yoke_plugin_fail(run->device->host, YOKE_ERROR_BUILD, code,
                            "%s: the OpenCL compiler refuses the options '%s'", source->name,
                            given.text);
}

/* Emits the log of a step that returned `code`, and gives its status. */
static yoke_status conclude(const compilation *run, const yoke_plugin_source *source,
                            cl_program handle, cl_int code) {
    yoke_status status = emit_log(run, handle);
    if (status != YOKE_OK || code == CL_SUCCESS)
        return status;
    const yoke_host *host = run->device->host;
    if (code == CL_OUT_OF_HOST_MEMORY)
        return host_out_of_memory(host);
    if (code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS)
        return bad_options(run, source, code);
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, code, "%s does not %s for %s", source->name,
                            code == CL_LINK_PROGRAM_FAILURE ? "link" : "build",
                            run->device->info->name);
}

/* Makes an executable of one source or, in a build that links, an object. */
static yoke_status translate(compilation run, size_t index, const char *suffix,
                             cl_program *handle) {
    const cl_device_id *id = &run.device->entry->id;
    const yoke_plugin_source *source = run.build->sources[index];
    text whole = {0};
    add_preamble(&whole, source, index);
    run.source = source;
    for (const char *at = text_string(&whole); *at; at++)
        run.added_lines += *at == '\n';
    text_append(&whole, source->data, source->size);
    text_put(&whole, "\n\n");
    text_put(&whole, suffix ? suffix : "");
    add_options(&run, source, true);

    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (!whole.failed && !run.options.failed) {
        const char *data = whole.data;
        *handle = clCreateProgramWithSource(run.device->context, 1, &data, &whole.size, &code);
    }
    if (code == CL_SUCCESS && (run.build->flags & YOKE_BUILD_LINK))
        code = clCompileProgram(*handle, 1, id, run.options.data, 0, NULL, NULL, NULL, NULL);
    else if (code == CL_SUCCESS)
        code = clBuildProgram(*handle, 1, id, run.options.data, NULL, NULL);
    yoke_status status = conclude(&run, source, *handle, code);
    free(whole.data);
    compilation_end(&run);
    return status;
}

static yoke_status link_objects(const compilation *run, const cl_program *objects,
                                cl_program *handle) {
    cl_int code = CL_SUCCESS;
    /* PoCL looks for this among the linker's options, where OpenCL does not list it. */
    const char *options = run->device->entry->is_pocl ? "-cl-kernel-arg-info" : "";
    *handle = clLinkProgram(run->device->context, 1, &run->device->entry->id, options,
                            (cl_uint)run->build->source_count, objects, NULL, NULL, &code);
    return conclude(run, run->build->sources[0], *handle, code);
}

yoke_status source_build(yoke_plugin_device *device, const yoke_plugin_build *build, size_t index,
                         const char *suffix, cl_program *handle) {
    const compilation run = {.device = device, .build = build, .is_quiet = suffix != NULL};
    if (!(build->flags & YOKE_BUILD_LINK))
        return translate(run, 0, suffix, handle);

    cl_program *objects = calloc(build->source_count, sizeof(cl_program));
    if (!objects)
        return host_out_of_memory(device->host);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < build->source_count && status == YOKE_OK; i++)
        status = translate(run, i, i == index ? suffix : NULL, &objects[i]);
    if (status == YOKE_OK)
        status = link_objects(&run, objects, handle);
    for (size_t i = 0; i < build->source_count && objects[i]; i++)
        clReleaseProgram(objects[i]);
    free(objects);
    return status;
}

yoke_status source_finish(yoke_plugin_device *device, const yoke_plugin_build *build,
                          cl_program handle) {
    compilation run = {.device = device, .build = build};
    add_options(&run, build->sources[0], false);
    cl_int code = run.options.failed
                      ? CL_OUT_OF_HOST_MEMORY
                      : clBuildProgram(handle, 1, &device->entry->id, run.options.data, NULL, NULL);
    yoke_status status = conclude(&run, build->sources[0], handle, code);
    compilation_end(&run);
    return status;
}
