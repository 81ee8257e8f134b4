/* Compiles CUDA C. Each source is compiled twice: for the device, and as a debug build that is only
 * read, for the names and types of the kernels' parameters. */
#include "cuda_c.h"

#include "driver.h"

#include <stdlib.h>
#include <string.h>

#define DEFINITIONS_HEADER "yoke_command_line.h"
enum { OWN_OPTIONS = 7, MAX_ARCHITECTURES = 256 };

typedef struct option_list {
    const char **words;
    int count;
    char architecture[48];
    char include[PATH_MAX + 8];
    char include_cccl[PATH_MAX + 8];
} option_list;

static bool starts_with(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool is_architecture(const char *word) {
    return starts_with(word, "-arch") || starts_with(word, "--gpu-architecture");
}

/* NVRTC always optimizes, and refuses the -O3 that people bring from nvcc. */
static bool is_dropped(const char *word, bool debug) {
    static const char *const optimizing[] = {
        "-dopt", "--dopt",  "-dlto",     "--dlink-time-opt",
        "-Ofc",  "--Ofast", "-lineinfo", "--generate-line-info"};
    for (size_t i = 0; debug && i < sizeof optimizing / sizeof *optimizing; i++)
        if (starts_with(word, optimizing[i]))
            return true;
    return strlen(word) == 3 && starts_with(word, "-O") && strchr("0123", word[2]);
}

/* NVRTC applies -D to its built-in header too, which -DT=float then breaks. So macros go in a
 * header that comes after it, all but those that may be meant for it. */
static bool is_deferred_macro(const char *word) {
    return (starts_with(word, "-D") || starts_with(word, "-U")) && word[2] != '_' &&
           !starts_with(word + 2, "NDEBUG") && !strpbrk(word, "\r\n");
}

/* NULL when memory runs out. */
static char *write_definitions(const char *const *options) {
    size_t size = 1;
    for (const char *const *word = options; *word; word++)
        size += strlen(*word) + sizeof "#define  1\n\n";
    char *text = calloc(size, 1);
    char *end = text;
    for (const char *const *word = options; text && *word; word++) {
        if (!is_deferred_macro(*word))
            continue;
        const char *name = *word + 2;
        int length = (int)strcspn(name, "=");
        if ((*word)[1] == 'U')
            end += sprintf(end, "#undef %s\n", name);
        else /* The empty line is for a value that ends in a backslash. */
            end += sprintf(end, "#define %.*s %s\n\n", length, name,
                           name[length] ? name + length + 1 : "1");
    }
    return text;
}

/* The newest architecture that NVRTC knows and the device runs, or else the device's own. */
static int best_architecture(const nvrtc *compiler, int sm) {
    int known[MAX_ARCHITECTURES];
    int count = 0;
    int best = 0;
    if (compiler->GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
        compiler->GetSupportedArchs(known) != NVRTC_SUCCESS)
        return sm;
    for (int i = 0; i < count; i++)
        if (known[i] <= sm && known[i] > best)
            best = known[i];
    return best ? best : sm;
}

static void add_own_options(const nvrtc *compiler, const nvrtc_job *job, bool debug,
                            option_list *options) {
    bool has_architecture = false;
    for (int i = 0; i < options->count; i++)
        has_architecture |= is_architecture(options->words[i]);
    if (!has_architecture) {
        int best = best_architecture(compiler, job->sm);
        (void)snprintf(options->architecture, sizeof options->architecture, "-arch=%s_%d",
                       best == job->sm && !debug ? "sm" : "compute", best);
        options->words[options->count++] = options->architecture;
    }
    if (*compiler->include) {
        (void)snprintf(options->include, sizeof options->include, "-I%s", compiler->include);
        (void)snprintf(options->include_cccl, sizeof options->include_cccl, "-I%s/cccl",
                       compiler->include);
        options->words[options->count++] = options->include;
        options->words[options->count++] = options->include_cccl;
    }
    if (job->build->flags & YOKE_BUILD_LINK)
        options->words[options->count++] = "-rdc=true";
    if (debug)
        options->words[options->count++] = "-G";
}

static bool make_options(const nvrtc *compiler, const nvrtc_job *job, bool debug,
                         option_list *options) {
    size_t given = 0;
    while (job->source->options[given])
        given++;
    options->count = 0;
    options->words = given < INT_MAX / 2 ? calloc(given + OWN_OPTIONS, sizeof(char *)) : NULL;
    if (!options->words)
        return false;
    options->words[options->count++] = "--pre-include=" DEFINITIONS_HEADER;
    for (const char *const *word = job->source->options; *word; word++)
        if (!is_dropped(*word, debug) && !is_deferred_macro(*word))
            options->words[options->count++] = *word;
    add_own_options(compiler, job, debug, options);
    return true;
}

/* The caller destroys `*program` if it is not NULL. */
static nvrtcResult run(const nvrtc *compiler, const nvrtc_job *job, bool debug,
                       nvrtcProgram *program) {
    option_list options;
    char *definitions = write_definitions(job->source->options);
    nvrtcResult result = NVRTC_ERROR_OUT_OF_MEMORY;
    if (make_options(compiler, job, debug, &options) && definitions)
        result = compiler->CreateProgram(program, job->source->data, job->source->name, 1,
                                         (const char *[]){definitions},
                                         (const char *[]){DEFINITIONS_HEADER});
    for (size_t i = 0; result == NVRTC_SUCCESS && job->name_expressions[i]; i++)
        result = compiler->AddNameExpression(*program, job->name_expressions[i]);
    if (result == NVRTC_SUCCESS)
        result = compiler->CompileProgram(*program, options.count, options.words);
    free(options.words);
    free(definitions);
    return result;
}

/* One of a program's outputs, followed by a NUL; NULL when memory runs out. */
static char *fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                   nvrtcResult (*get)(nvrtcProgram, char *), size_t *size) {
    if (get_size(program, size) != NVRTC_SUCCESS)
        *size = 0;
    char *data = calloc(*size + 1, 1);
    if (data && *size > 0 && get(program, data) != NVRTC_SUCCESS)
        *size = 0;
    return data;
}

static yoke_status emit_log(const nvrtc *compiler, const nvrtc_job *job, nvrtcProgram program) {
    size_t size = 0;
    char *log = fetch(program, compiler->GetProgramLogSize, compiler->GetProgramLog, &size);
    if (!log)
        return out_of_memory(job->host);
    yoke_status status = job->build->emit(job->build, YOKE_OUTPUT_LOG, log, strlen(log));
    free(log);
    return status;
}

static yoke_status describe_params(const nvrtc *compiler, const nvrtc_job *job,
                                   signature_list *kernels) {
    static const char warning[] = "warning: this source does not compile with -G, so its "
                                  "parameters have no names and are checked only in part\n";
    nvrtcProgram program = NULL;
    nvrtcResult result = run(compiler, job, true, &program);
    yoke_status status =
        result == NVRTC_ERROR_OUT_OF_MEMORY ? YOKE_ERROR_HOST_MEMORY : YOKE_ERROR_BUILD;
    if (result == NVRTC_SUCCESS) {
        size_t size = 0;
        char *ptx = fetch(program, compiler->GetPTXSize, compiler->GetPTX, &size);
        status = ptx ? dwarf_describe(ptx, kernels) : YOKE_ERROR_HOST_MEMORY;
        free(ptx);
    }
    if (program)
        (void)compiler->DestroyProgram(&program);
    if (status == YOKE_ERROR_BUILD)
        return job->build->emit(job->build, YOKE_OUTPUT_LOG, warning, strlen(warning));
    return status == YOKE_OK ? YOKE_OK : out_of_memory(job->host);
}

static yoke_status collect(const nvrtc *compiler, const nvrtc_job *job, nvrtcProgram program,
                           nvrtc_output *output, signature_list *kernels) {
    size_t size = 0;
    output->ptx = fetch(program, compiler->GetPTXSize, compiler->GetPTX, &size);
    output->cubin = fetch(program, compiler->GetCUBINSize, compiler->GetCUBIN, &output->cubin_size);
    if (!output->ptx || !output->cubin)
        return out_of_memory(job->host);
    if (output->cubin_size == 0) {
        free(output->cubin);
        output->cubin = NULL;
    }

    size_t before = kernels->count;
    yoke_status status = *output->ptx ? ptx_read_kernels(output->ptx, kernels) : YOKE_ERROR_BUILD;
    if (status == YOKE_ERROR_BUILD)
        return yoke_plugin_fail(job->host, status, 0,
                                "%s: NVRTC made no PTX that yoke can read; drop options such as "
                                "-dlto that change its output",
                                job->source->name);
    if (status != YOKE_OK)
        return out_of_memory(job->host);
    if (kernels->count > before)
        status = describe_params(compiler, job, kernels);

    for (const char *const *name = job->name_expressions; status == YOKE_OK && *name; name++) {
        const char *entry = NULL;
        if (compiler->GetLoweredName(program, *name, &entry) == NVRTC_SUCCESS &&
            !signatures_alias(kernels, entry, *name))
            status = out_of_memory(job->host);
    }
    return status;
}

yoke_status nvrtc_compile(const nvrtc *compiler, const nvrtc_job *job, nvrtc_output *output,
                          signature_list *kernels) {
    nvrtcProgram program = NULL;
    nvrtcResult result = run(compiler, job, false, &program);
    yoke_status status = program ? emit_log(compiler, job, program) : YOKE_OK;
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        status = out_of_memory(job->host);
    else if (status == YOKE_OK && result != NVRTC_SUCCESS)
        status = yoke_plugin_fail(job->host, YOKE_ERROR_BUILD, result,
                                  "%s does not compile as CUDA C", job->source->name);
    if (status == YOKE_OK)
        status = collect(compiler, job, program, output, kernels);
    if (program)
        (void)compiler->DestroyProgram(&program);
    return status;
}
