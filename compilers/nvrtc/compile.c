/* Each source is compiled twice: for the device, and as a debug build that is only read, for the
 * names, types and layouts of the kernels' parameters. */
#include "nvrtc.h"

#include "common/failure.h"
#include "compilers/cpp/names.h"
#include "compilers/source_text.h"
#include "headers.h"
#include "ptx.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define DEFINITIONS_HEADER "yoke_command_line.h"
enum { OWN_OPTIONS = 10 };

typedef struct compilation {
    const yoke_host *host;
    const nvrtc *compiler;
    int sm;
    const yoke_plugin_build *build;
    const yoke_plugin_source *source;
    compiler_output *output;
    bool is_unoptimized; /* NVRTC must make its cubin without the optimizer */
} compilation;

typedef struct option_list {
    const char **words;
    int count;
    text definitions; /* the header with the deferred macros */
    arena pool;
} option_list;

static bool is_architecture(const char *word) {
    return text_starts(word, "-arch") || text_starts(word, "--gpu-architecture");
}

/* NVRTC always optimizes, and refuses the -O3 that people bring from nvcc. */
static bool is_dropped(const char *word, bool debug) {
    static const char *const optimizing[] = {
        "-dopt", "--dopt",  "-dlto",     "--dlink-time-opt",
        "-Ofc",  "--Ofast", "-lineinfo", "--generate-line-info"};
    for (size_t i = 0; debug && i < COUNT_OF(optimizing); i++)
        if (text_starts(word, optimizing[i]))
            return true;
    return strlen(word) == 3 && text_starts(word, "-O") && strchr("0123", word[2]);
}

/* NVRTC applies -D to its built-in header too, which -DT=float then breaks. So macros go in a
 * header that comes after it, all but those that may be meant for it. */
static bool is_deferred_macro(const char *word) {
    return (text_starts(word, "-D") || text_starts(word, "-U")) && word[2] != '_' &&
           !text_starts(word + 2, "NDEBUG") && !strpbrk(word, "\r\n");
}

/* `word` is NULL when memory has run out. */
static void add_option(option_list *options, const char *word) {
    options->definitions.failed |= !word;
    options->words[options->count++] = word;
}

static void add_own_options(const compilation *work, bool debug, option_list *options) {
    bool has_architecture = false;
    for (int i = 0; i < options->count; i++)
        has_architecture |= is_architecture(options->words[i]);
    int best = nvrtc_architecture(work->compiler, work->sm);
    if (!has_architecture)
        add_option(options, arena_format(&options->pool, "-arch=%s_%d",
                                         best == work->sm && !debug ? "sm" : "compute", best));
    /* CUB, Thrust and libcu++ have a folder of their own from CUDA 13 on, and in 12's wheels. */
    static const char *const folders[] = {"", "/cccl", "/../../cuda_cccl/include",
                                          "/../../cuda_nvcc/include"};
    for (size_t i = 0; *work->compiler->include && i < COUNT_OF(folders); i++)
        add_option(options,
                   arena_format(&options->pool, "-I%s%s", work->compiler->include, folders[i]));
    if (work->build->flags & YOKE_BUILD_LINK)
        add_option(options, "-rdc=true");
    if (debug)
        add_option(options, "-G");
    else if (work->is_unoptimized)
        add_option(options, "--ptxas-options=-O0");
}

static bool make_options(const compilation *work, bool debug, option_list *options) {
    size_t given = words_count(work->source->options);
    options->words = arena_array(&options->pool, given + OWN_OPTIONS, sizeof *options->words);
    if (!options->words || given > INT_MAX / 2)
        return false;
    add_option(options, "--pre-include=" DEFINITIONS_HEADER);
    /* Thrust's headers have functions that are marked for neither the host nor the device. */
    add_option(options, "-default-device");
    for (const char *const *word = work->source->options; *word; word++) {
        if (is_deferred_macro(*word))
            put_macro_option(&options->definitions, *word);
        else if (!is_dropped(*word, debug))
            add_option(options, *word);
    }
    add_own_options(work, debug, options);
    return !options->definitions.failed;
}

/* During its first compile in a process, NVRTC has its own handlers for these signals. It then puts
 * back the ones that it found, without their flags, and so erases any that were set meanwhile. This
 * makes the first compile one that fails at once, on an invalid macro. */
static void get_past_signal_handlers(const nvrtc *compiler) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGXFSZ};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static nvrtcResult (*done_for)(int *, int *); /* stands for the library */
    (void)pthread_mutex_lock(&lock);
    nvrtcProgram program = NULL;
    if (done_for != compiler->Version &&
        compiler->CreateProgram(&program, "", "", 0, NULL, NULL) == NVRTC_SUCCESS) {
        struct sigaction saved[COUNT_OF(numbers)];
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            (void)sigaction(numbers[i], NULL, &saved[i]);
        (void)compiler->CompileProgram(program, 1, (const char *[]){"-D="});
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            (void)sigaction(numbers[i], &saved[i], NULL);
        (void)compiler->DestroyProgram(&program);
        done_for = compiler->Version;
    }
    (void)pthread_mutex_unlock(&lock);
}

/* The caller destroys `*program` if it is not NULL. */
static nvrtcResult run(const compilation *work, bool debug, nvrtcProgram *program) {
    const nvrtc *compiler = work->compiler;
    option_list options = {0};
    nvrtcResult result = NVRTC_ERROR_OUT_OF_MEMORY;
    if (make_options(work, debug, &options)) {
        header_list headers = {{DEFINITIONS_HEADER}, {text_string(&options.definitions)}, 1};
        headers_add_stand_ins(&headers, work->source->options);
        result = compiler->CreateProgram(program, work->source->data, work->source->name,
                                         headers.count, headers.texts, headers.names);
    }
    for (size_t i = 0; result == NVRTC_SUCCESS && work->build->name_expressions[i]; i++)
        result = compiler->AddNameExpression(*program, work->build->name_expressions[i]);
    if (result == NVRTC_SUCCESS)
        result = compiler->CompileProgram(*program, options.count, options.words);
    text_free(&options.definitions);
    arena_free(&options.pool);
    return result;
}

/* One of a program's outputs. One that is text ends with a NUL, which `size` counts. */
static text fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                  nvrtcResult (*get)(nvrtcProgram, char *)) {
    size_t size = 0;
    if (get_size(program, &size) != NVRTC_SUCCESS || size == 0)
        return (text){0};
    char *data = calloc(size + 1, 1);
    size = data && get(program, data) == NVRTC_SUCCESS ? size : 0;
    return (text){.data = data, .size = size, .capacity = size + 1, .failed = !data};
}

static yoke_status describe_params(const compilation *work) {
    const nvrtc *compiler = work->compiler;
    nvrtcProgram program = NULL;
    nvrtcResult result = run(work, true, &program);
    yoke_status status =
        result == NVRTC_ERROR_OUT_OF_MEMORY ? YOKE_ERROR_HOST_MEMORY : YOKE_ERROR_BUILD;
    if (result == NVRTC_SUCCESS) {
        text ptx = fetch(program, compiler->GetPTXSize, compiler->GetPTX);
        status = ptx.failed ? YOKE_ERROR_HOST_MEMORY
                            : ptx_describe(text_string(&ptx), &work->output->kernels);
        text_free(&ptx);
    }
    if (program)
        (void)compiler->DestroyProgram(&program);
    if (status == YOKE_ERROR_BUILD)
        text_put(&work->output->log, "warning: this source does not compile with -G, so its "
                                     "parameters have no names and are checked only in part\n");
    return status == YOKE_ERROR_HOST_MEMORY ? host_out_of_memory(work->host) : YOKE_OK;
}

static yoke_status read_kernels(const compilation *work, nvrtcProgram program, const char *ptx) {
    signature_list *kernels = &work->output->kernels;
    size_t before = kernels->count;
    yoke_status status = *ptx ? ptx_read_kernels(ptx, kernels) : YOKE_ERROR_BUILD;
    if (status == YOKE_ERROR_BUILD)
        return yoke_plugin_fail(work->host, status, 0,
                                "%s: NVRTC made no PTX that yoke can read; drop options such as "
                                "-dlto that change its output",
                                work->source->name);
    if (status != YOKE_OK)
        return host_out_of_memory(work->host);
    if (kernels->count > before)
        status = describe_params(work);
    for (const char *const *name = work->build->name_expressions; !status && *name; name++) {
        const char *entry = NULL;
        if (work->compiler->GetLoweredName(program, *name, &entry) == NVRTC_SUCCESS &&
            !signatures_alias(kernels, entry, *name))
            status = host_out_of_memory(work->host);
    }
    return status;
}

/* Compiles for the device: once more, without the optimizer, if the PTX turns out to need that. */
static nvrtcResult run_for_device(compilation *work, nvrtcProgram *program) {
    const nvrtc *compiler = work->compiler;
    nvrtcResult result = run(work, false, program);
    if (result != NVRTC_SUCCESS)
        return result;
    text ptx = fetch(*program, compiler->GetPTXSize, compiler->GetPTX);
    work->is_unoptimized = ptx_guard_loops(work->source, text_string(&ptx), work->output);
    result = ptx.failed ? NVRTC_ERROR_OUT_OF_MEMORY : NVRTC_SUCCESS;
    text_free(&ptx);
    if (!work->is_unoptimized)
        return result;
    (void)compiler->DestroyProgram(program);
    *program = NULL;
    return run(work, false, program);
}

static yoke_status collect(const compilation *work, nvrtcProgram program) {
    const nvrtc *compiler = work->compiler;
    text ptx = fetch(program, compiler->GetPTXSize, compiler->GetPTX);
    text cubin = fetch(program, compiler->GetCUBINSize, compiler->GetCUBIN);
    const text *code = cubin.size ? &cubin : &ptx;
    text_append(&work->output->code, code->data, code->size);
    text_put(&work->output->listing, text_string(&ptx));
    yoke_status status = ptx.failed || cubin.failed
                             ? host_out_of_memory(work->host)
                             : read_kernels(work, program, text_string(&ptx));
    text_free(&ptx);
    text_free(&cubin);
    return status;
}

yoke_status nvrtc_compile(const yoke_host *host, const nvrtc_target *target,
                          const yoke_plugin_build *build, compiler_output *output) {
    const nvrtc *compiler = target->compiler;
    compilation work = {host, compiler, target->sm, build, build->sources[0], output, false};
    if (!nvrtc_architecture(compiler, target->sm))
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s: " NVRTC_TOO_NEW, work.source->name,
                                compiler->version / 1000, target->sm);
    get_past_signal_handlers(compiler);
    nvrtcProgram program = NULL;
    nvrtcResult result = run_for_device(&work, &program);
    text log =
        program ? fetch(program, compiler->GetProgramLogSize, compiler->GetProgramLog) : (text){0};
    text_put(&output->log, text_string(&log));
    yoke_status status = YOKE_OK;
    if (result == NVRTC_ERROR_OUT_OF_MEMORY || log.failed)
        status = host_out_of_memory(host);
    else if (result != NVRTC_SUCCESS)
        status = yoke_plugin_fail(host, YOKE_ERROR_BUILD, result, "%s does not compile as CUDA C",
                                  work.source->name);
    else
        status = collect(&work, program);
    text_free(&log);
    if (program)
        (void)compiler->DestroyProgram(&program);
    return status;
}
