/* From OpenCL C to PTX, in four runs of clang:
 *
 *     the user's source -> source.ll, which gives the signatures      (clang/source.c)
 *     program.ll, an edited source.ll -> program.bc                   (rewrite.c)
 *     builtins.cl, with the program's printf calls -> builtins.bc     (printf.c)
 *     entries.cu, linked with both, libdevice and libclc -> PTX       (entries.c)
 *
 * mend.c then makes the last changes to the PTX. */
#include "opencl_ptx.h"
#include "steps.h"

#include "compilers/clang/source.h"
#include "compilers/nvrtc/ptx.h"

#define LINK "-mlink-builtin-bitcode"

/* builtins.cl and images.cl, each followed by a NUL. */
extern const unsigned char opencl_ptx_builtins[], opencl_ptx_images[];

typedef struct compilation {
    const opencl_ptx_target *target;
    workspace space;
    opencl_c_source source;
    text printf_source;
    compiler_output *output;
} compilation;

/* Targets the newest GPU that the device, the driver and clang all know. The driver compiles PTX
 * for any later device, and plain OpenCL C gains nothing from their instructions. */
static text start_command(const compilation *work) {
    static const struct {
        int sm, ptx, clang;
    } targets[] = {{90, 78, 16}, {86, 71, 14}, {80, 70, 14}, {75, 63, 14},
                   {70, 60, 14}, {60, 60, 14}, {50, 60, 14}, {35, 60, 14}};
    const opencl_ptx_target *wanted = work->target;
    size_t i = 0;
    while (i + 1 < COUNT_OF(targets) &&
           (targets[i].sm > wanted->sm || targets[i].clang > wanted->tools->clang.version ||
            (wanted->ptx && targets[i].ptx > wanted->ptx)))
        i++;
    char sm[16];
    char ptx[16];
    (void)snprintf(sm, sizeof sm, "sm_%d", targets[i].sm);
    (void)snprintf(ptx, sizeof ptx, "+ptx%d", targets[i].ptx);
    text command = {0};
    COMMAND_ADD(&command, wanted->tools->clang.path, "-cc1", "-triple", "nvptx64-nvidia-cuda",
                "-target-cpu", sm, "-target-feature", ptx, "-O3");
    return command;
}

static text start_opencl_command(const compilation *work, bool is_version_3) {
    text command = start_command(work);
    opencl_c_add_language(&command);
    if (is_version_3)
        COMMAND_ADD(&command, "-cl-std=CL3.0", CLANG_PLAIN_ATOMICS);
    return command;
}

/* Compiles code that yoke wrote. It frees `command` and `code`. */
static void run_clang(compilation *work, text *command, const char *input, text *code,
                      const char *output) {
    if (work->source.effects & OPENCL_FLUSHES)
        COMMAND_ADD(command, CLANG_FLUSH_FLOATS);
    COMMAND_ADD(command, "-w", "-ffp-contract=on", "-o", workspace_path(&work->space, output).path,
                WORKSPACE_INPUT);
    workspace_write(&work->space, input, code);
    workspace_run(&work->space, command, input, output, WORKSPACE_OWN_CODE);
}

/* Fails if a step has added errors to the log, which had `size` bytes before it. */
static void check_log(compilation *work, size_t size) {
    const text *log = &work->output->log;
    if (workspace_check_memory(&work->space, !log->failed) && log->size > size)
        work->space.status = yoke_plugin_fail(work->space.host, YOKE_ERROR_BUILD, 0,
                                              "%s does not compile", work->space.source_name);
}

static void compile_program(compilation *work) {
    const ir_module *module = &work->source.module;
    text ir = {0};
    size_t log_size = work->output->log.size;
    rewrite_module(module, work->target->tools->clang.version < 15 ? "i64*" : "ptr", &ir);
    printf_write(module, &ir, &work->printf_source, &work->output->log);
    check_log(work, log_size);
    text command = start_command(work);
    COMMAND_ADD(&command, "-x", "ir", "-disable-llvm-passes", "-emit-llvm-bc");
    run_clang(work, &command, "program.ll", &ir, "program.bc");
}

/* Compiles just the built-ins that the program calls. */
static void compile_builtins(compilation *work) {
    const ir_module *module = &work->source.module;
    text source = {.failed = work->printf_source.failed};
    bool uses_images = false;
    for (size_t i = 0; i < module->symbol_count; i++) {
        const ir_symbol *symbol = &module->symbols[i];
        span name = ir_plain_name(symbol->name);
        if (symbol->kind == IR_DECLARED && name.start != symbol->name.start)
            text_add(&source, "#define USES_%.*s(macro) , macro\n", SPAN(name));
        uses_images |= (symbol->traits & IR_USES_IMAGES) != 0;
    }
    text_add(&source, "#line 1 \"builtins.cl\"\n%s%s%s", (const char *)opencl_ptx_builtins,
             uses_images ? (const char *)opencl_ptx_images : "", text_string(&work->printf_source));
    text command = start_opencl_command(work, work->source.effects & OPENCL_VERSION_3);
    COMMAND_ADD(&command, "-fdeclare-opencl-builtins", "-emit-llvm-bc");
    if (work->target->tools->libdevice[0])
        COMMAND_ADD(&command, "-DHAVE_LIBDEVICE");
    if (work->source.effects & OPENCL_FAST_MATHS)
        COMMAND_ADD(&command, "-DFAST_MATHS");
    run_clang(work, &command, "builtins.cl", &source, "builtins.bc");
}

static bool has_private_array(const ir_module *module) {
    for (size_t i = 0; i < module->line_count; i++)
        if (strstr(module->lines[i], " = alloca ["))
            return true;
    return false;
}

/* Each library supplies only what is still undefined, so builtins.cl overrides libclc. */
static void add_libraries(const compilation *work, text *command) {
    const opencl_ptx_tools *tools = work->target->tools;
    COMMAND_ADD(command, LINK, workspace_path(&work->space, "builtins.bc").path);
    if (tools->libdevice[0])
        COMMAND_ADD(command, LINK, tools->libdevice);
    COMMAND_ADD(command, LINK, tools->libclc);
}

static void link_program(compilation *work) {
    text command = start_command(work);
    COMMAND_ADD(&command, "-x", "cuda", "-fcuda-is-device", "-S", "-funroll-loops");
    /* A private array stays in registers only if each call that takes it is inlined and each loop
     * over it unrolled. LLVM's usual limits suit a CPU, where memory costs far less. */
    COMMAND_ADD(&command, "-mllvm", "-inline-threshold=2000");
    if (has_private_array(&work->source.module))
        COMMAND_ADD(&command, "-mllvm", "-unroll-threshold=1000");
    /* On a GPU a branch costs more than a few instructions: this makes one test of `a && b`. */
    COMMAND_ADD(&command, "-mllvm", "-bonus-inst-threshold=4");
    /* The user's own option would also let LLVM reorder the exact sums in the maths libraries. */
    if (work->source.effects & OPENCL_APPROXIMATES)
        COMMAND_ADD(&command, "-mllvm", "-nvptx-prec-divf32=0");
    COMMAND_ADD(&command, LINK, workspace_path(&work->space, "program.bc").path);
    add_libraries(work, &command);
    /* A new libclc itself calls a few of libdevice's functions, or their stand-ins in builtins.cl.
     */
    if (work->target->tools->libclc_version > 20)
        add_libraries(work, &command);
    text entries = {0};
    entries_write(&work->source.module, &work->output->kernels, &entries);
    run_clang(work, &command, "entries.cu", &entries, "program.ptx");
}

static void finish(compilation *work, const yoke_plugin_source *source) {
    compiler_output *output = work->output;
    workspace *space = &work->space;
    const char *ptx = workspace_string(space, "program.ptx");
    if (!ptx)
        return;
    size_t log_size = output->log.size;
    check_undefined(ptx, &work->source.module, &output->log);
    check_log(work, log_size);
    if (!space->status && !mend_ptx(ptx, &output->kernels, &output->listing))
        space->status = yoke_plugin_fail(
            space->host, YOKE_ERROR_BUILD, 0, "%s does not compile: %s left out a kernel; %s",
            space->source_name, work->target->tools->clang.path, space->advice);
    (void)ptx_guard_loops(source, text_string(&output->listing), output);
    text_append(&output->code, text_string(&output->listing), output->listing.size + 1);
    (void)workspace_check_memory(space, !output->listing.failed && !output->code.failed);
}

yoke_status opencl_ptx_compile(const yoke_host *host, const opencl_ptx_target *target,
                               const yoke_plugin_build *build, compiler_output *output) {
    const opencl_ptx_tools *tools = target->tools;
    const char *name = build->sources[0]->name;
    if (!tools->usable)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s: %s", name, tools->advice.text);
    char advice[160];
    (void)snprintf(advice, sizeof advice,
                   "it is clang %d, and yoke is tested with %d to %d: [cuda] clang chooses another",
                   tools->clang.version, OLDEST_CLANG, NEWEST_CLANG);
    compilation work = {.target = target, .output = output};
    work.space = (workspace){.host = host,
                             .source_name = name,
                             .section = "cuda",
                             .advice = advice,
                             .seconds = tools->seconds,
                             .log = &output->log};
    workspace_open(&work.space);
    text command =
        start_opencl_command(&work, words_have(build->sources[0]->options, "-cl-std=CL3.0"));
    if (opencl_c_read(&work.space, &tools->clang, &command, build, &work.source, output)) {
        compile_program(&work);
        compile_builtins(&work);
        link_program(&work);
        finish(&work, build->sources[0]);
    }
    text_free(&work.printf_source);
    return workspace_close(&work.space);
}
