/* The steps of a build: preprocess and rewrite each source, compile and link them all in one run,
 * and read the kernels' signatures from the module's own debug information. */
#include "common/failure.h"
#include "compilers/cpp/names.h"
#include "compilers/cpp/parameters.h"
#include "compilers/source_text.h"
#include "headers.h"
#include "host.h"
#include "module.h"
#include "options.h"
#include <inttypes.h>
#include <stdlib.h>

#define MODULE_FILE "module.so"
enum { MAX_STATIC_SHARED_BYTES = 48 << 10 };

typedef struct host_build {
    const host_target *target;
    const yoke_plugin_build *build;
    compiler_output *output;
    workspace folder;
    host_options options;
    rewrite_job found;
    /* Once it is compiled: */
    module_file module;
    const debug_node *nodes;
    size_t node_count;
} host_build;

typedef struct file_name {
    char text[32];
} file_name;

static file_name rewritten_file(size_t number) {
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "source%zu.cpp", number);
    return name;
}

/* Name expressions follow the first source, so that they can use its macros. */
static void write_input(host_build *self, size_t number) {
    const yoke_plugin_source *source = self->build->sources[number];
    text input = {0};
    put_line_marker(&input, source->name);
    text_append(&input, source->data, source->size);
    for (size_t i = 0; number == 0 && self->build->name_expressions[i]; i++) {
        text_put(&input, "\n\n#line 1 \"<name expression>\"\n");
        text_add(&input,
                 "__attribute__((__used__)) static const auto __yoke_named_%zu __yoke_symbol("
                 "\"" EXPORT_PREFIX "named_%zu\") = ::__yoke::export_kernel<%s, " TEMPLATES_LOOP
                 ">();",
                 i, i, self->build->name_expressions[i]);
    }
    text_put(&input, "\n");
    workspace_write(&self->folder, "input", &input);
}

static void add_language(const host_build *self, text *command) {
    COMMAND_ADD(command, "-x", "c++", self->options.is_cpp20 ? "-std=c++20" : "-std=c++17",
                "-fno-exceptions", "-fno-rtti", "-fno-sized-deallocation",
                "-fdiagnostics-color=never");
    if (self->options.is_quiet)
        COMMAND_ADD(command, "-w");
}

static void preprocess(host_build *self, size_t number) {
    workspace *folder = &self->folder;
    text command = {0};
    COMMAND_ADD(&command, self->target->compiler, "-E", "-include",
                workspace_path(folder, "macros.cuh").path, "-isystem", folder->folder);
    folder->status =
        host_read_options(folder->host, self->build->sources[number], &self->options, &command);
    add_language(self, &command);
    COMMAND_ADD(&command, "-o", workspace_path(folder, "input.ii").path, WORKSPACE_INPUT);
    write_input(self, number);
    workspace_run(folder, &command, "input", "input.ii", WORKSPACE_USER_CODE);
}

static void rewrite(host_build *self, size_t number) {
    const char *source = workspace_string(&self->folder, "input.ii");
    if (!source)
        return;
    text result = {0};
    self->found.number = number;
    self->found.is_sanitized = self->options.is_sanitized;
    rewrite_source(&self->found, source, &result);
    text_append(&self->output->listing, result.data, result.size);
    workspace_write(&self->folder, rewritten_file(number).text, &result);
}

/* Makes the compiler call a function of device/hooks.cuh before each memory access. Optimisation is
 * kept low, so that each access keeps its source line, and the code stays in the source's order. */
static void add_hook_options(const host_build *self, text *command) {
    COMMAND_ADD(command, "-DYOKE_HOOKS", "-fsanitize=thread",
                "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
    if (self->found.is_for_clang)
        COMMAND_ADD(command, "-O0", "-mllvm", "-tsan-distinguish-volatile", "-mllvm",
                    "-tsan-instrument-read-before-write", "-mllvm", "-tsan-instrument-atomics=0",
                    "-mllvm", "-tsan-instrument-func-entry-exit=0");
    else
        COMMAND_ADD(command, "-Og", "-fno-reorder-blocks", "-fno-thread-jumps",
                    "--param=tsan-distinguish-volatile=1",
                    "--param=tsan-instrument-func-entry-exit=0");
    if (self->options.is_sanitized)
        COMMAND_ADD(command, "-DYOKE_SANITIZE");
}

/* NVRTC lets much pass that these compilers refuse by default, and kernels pun types freely. */
static void add_dialect(const host_build *self, text *command) {
    COMMAND_ADD(command, "-fno-strict-aliasing", "-fno-threadsafe-statics", "-fno-math-errno",
                "-fno-trapping-math", "-fno-stack-protector", "-Wno-narrowing", "-Wno-register",
                "-Wno-write-strings", "-Wno-psabi", "-Wno-attributes",
                self->options.is_unfused ? "-ffp-contract=off" : "-ffp-contract=fast");
    /* A GPU's thread has at most this much private memory, and a fiber's stack is made for it. */
    COMMAND_ADD(command, "-Wframe-larger-than=524288");
    if (self->found.is_for_clang)
        COMMAND_ADD(command, "-Werror=frame-larger-than", "-Wno-gnu-line-marker",
                    "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument",
                    "-Wno-inline-new-delete", "-fstandalone-debug");
    else /* with && left as branches, g++ can split a loop at `if (i < n)` */
        COMMAND_ADD(command, "-Werror=frame-larger-than=524288", "-fpermissive", "-fno-gnu-unique",
                    "-fno-aggressive-loop-optimizations", "--param=logical-op-non-short-circuit=0",
                    "-fno-ipa-icf", "-fno-reorder-blocks-and-partition", "-fno-var-tracking",
                    "-femit-class-debug-always");
}

static void compile(host_build *self) {
    workspace *folder = &self->folder;
    text command = {0};
    COMMAND_ADD(&command, self->target->compiler, "-pipe", "-shared", "-fPIC", "-nostdlib",
                "-fvisibility=hidden", "-Wl,-z,defs", "-Wl,-z,now", "-g", "-gdwarf-4",
                "-fsanitize=integer-divide-by-zero,return", "-fno-sanitize-recover=all");
#ifdef __x86_64__
    /* A block is often only 16 or 32 threads wide, too few for wider vectors. */
    COMMAND_ADD(&command, "-march=native", "-mprefer-vector-width=256");
#endif
    text_add(&command, "-fdebug-prefix-map=%s=" HOST_HEADER_FOLDER "%c", folder->folder, '\0');
    add_language(self, &command);
    add_dialect(self, &command);
    if (self->options.is_sanitized || self->found.uses_volatile)
        add_hook_options(self, &command);
    else
        COMMAND_ADD(&command, "-O3");
    if (self->found.is_linked)
        COMMAND_ADD(&command, "-DYOKE_LINKED");
    for (size_t i = 0; i < self->build->source_count; i++)
        COMMAND_ADD(&command, workspace_path(folder, rewritten_file(i).text).path);
    COMMAND_ADD(&command, "-o", workspace_path(folder, MODULE_FILE).path, "-lm", "-lc", "-lgcc");
    workspace_run(folder, &command, "input", MODULE_FILE, WORKSPACE_USER_CODE);
    workspace_read(folder, MODULE_FILE, &self->output->code);
}

/* ---- Signatures ---- */

static const debug_node *find_function(const host_build *self, uint64_t address) {
    for (const debug_node *each = self->nodes; each < self->nodes + self->node_count; each++)
        if (each->tag == DEBUG_FUNCTION && each->address == address)
            return each->origin ? each->origin : each;
    return NULL;
}

static yoke_status add_kernel(host_build *self, const module_export *export) {
    const workspace *folder = &self->folder;
    signature_list *kernels = &self->output->kernels;
    const debug_node *function = find_function(self, export->kernel_address);
    if (!function)
        return yoke_plugin_fail(folder->host, YOKE_ERROR_BUILD, 0,
                                "%s: %s left no debug information for %s; " HOST_ADVICE,
                                folder->source_name, self->target->compiler, export->kernel);
    uint64_t shared = module_kernel_shared_bytes(&self->module, export->kernel);
    if (shared > MAX_STATIC_SHARED_BYTES)
        return yoke_plugin_fail(folder->host, YOKE_ERROR_BUILD, 0,
                                "%s does not compile: %s declares %" PRIu64
                                " bytes of shared memory, where CUDA takes %d; use dynamic shared "
                                "memory for more",
                                folder->source_name, export->kernel, shared,
                                MAX_STATIC_SHARED_BYTES);
    signature *kernel = signatures_add(kernels, export->kernel, strlen(export->kernel));
    if (!kernel || !dwarf_describe_kernel(kernels, kernel, function))
        return host_out_of_memory(folder->host);
    for (yoke_param *each = kernel->params; each < kernel->params + kernel->param_count; each++)
        if (each->flags & YOKE_PARAM_2D) /* a texture or a surface */
            each->flags |= YOKE_PARAM_FLAT;
    kernel->flags = YOKE_KERNEL_WHOLE_GROUPS | YOKE_KERNEL_TAKES_SHARED_BYTES |
                    module_kernel_traits(&self->module, export->kernel).flags;
    return YOKE_OK;
}

static void add_kernels(host_build *self) {
    workspace *folder = &self->folder;
    signature_list *kernels = &self->output->kernels;
    const char *const *expressions = self->build->name_expressions;
    module_export export;
    for (size_t at = 0; !folder->status && module_next_export(&self->module, &at, &export);) {
        if (!signatures_find(kernels, export.kernel))
            folder->status = add_kernel(self, &export);
        if (!text_starts(export.name, "named_"))
            continue;
        size_t index = strtoul(export.name + strlen("named_"), NULL, 10);
        if (index < words_count(expressions))
            (void)workspace_check_memory(
                folder, signatures_alias(kernels, export.kernel, expressions[index]));
    }
    (void)workspace_check_memory(folder, signatures_name(kernels));
    kernels->note = self->options.is_sanitized ? HOST_SANITIZED : 0;
}

static void read_module(host_build *self) {
    workspace *folder = &self->folder;
    yoke_status status = YOKE_ERROR_BUILD;
    if (module_open(&self->module, &self->output->code)) {
        dwarf_sections sections = {module_section(&self->module, ".debug_info"),
                                   module_section(&self->module, ".debug_abbrev"),
                                   module_section(&self->module, ".debug_str")};
        status = dwarf_read(&sections, &folder->pool, &self->nodes, &self->node_count);
    }
    if (workspace_check_memory(folder, status != YOKE_ERROR_HOST_MEMORY) && status != YOKE_OK)
        folder->status = yoke_plugin_fail(
            folder->host, status, 0, "%s: %s made a module that yoke cannot read; " HOST_ADVICE,
            folder->source_name, self->target->compiler);
}

yoke_status host_compile(const yoke_host *host, const host_target *target,
                         const yoke_plugin_build *build, compiler_output *output) {
    host_build self = {.target = target,
                       .build = build,
                       .output = output,
                       .folder = {.host = host,
                                  .source_name = build->sources[0]->name,
                                  .section = "cpu",
                                  .advice = HOST_ADVICE,
                                  .seconds = target->seconds,
                                  .log = &output->log},
                       .found.is_linked = build->source_count > 1};
    workspace_open(&self.folder);
    host_headers_write(&self.folder);
    for (size_t i = 0; i < build->source_count && !self.folder.status; i++) {
        preprocess(&self, i);
        rewrite(&self, i);
    }
    compile(&self);
    read_module(&self);
    add_kernels(&self);
    return workspace_close(&self.folder);
}
