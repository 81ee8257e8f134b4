/* From OpenCL C to PTX, in four runs of clang:
 *
 *     the source  -> source.ll, which rewrite.c makes into program.ll -> program.bc
 *     builtins.cl -> builtins.bc
 *     both, libdevice and libclc -> PTX
 *
 * Before version 17, clang links bitcode only into a source that it compiles, so the last run
 * compiles an empty one. */
#include "clang.h"
#include "options.h"
#include "ptx.h"
#include "rewrite.h"

#include <string.h>

static const char extensions[] =
    "-cl-ext=-all,+cl_khr_fp64,+__opencl_c_fp64,+cl_khr_byte_addressable_store,"
    "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
    "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
    "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+cl_clang_storage_class_specifiers";

/* builtins.cl, followed by a NUL. */
extern const unsigned char clc_builtins[];

typedef struct job {
    clc_clang clang;
    clc_target target;
    clc_options options;
    clc_text source_ir;
    ir_module module;
    clc_rewritten rewritten;
} job;

/* The newest that the device, the driver and clang all have. The driver compiles PTX for any later
 * device, and plain OpenCL C gains nothing from their instructions. */
static void add_target(clc_text *words, const job *work) {
    static const struct {
        int sm, ptx, clang;
    } targets[] = {{90, 78, 16}, {86, 71, 14}, {80, 70, 14}, {75, 63, 14},
                   {70, 60, 14}, {60, 60, 14}, {50, 60, 14}, {35, 60, 14}};
    size_t i = 0;
    while (i + 1 < sizeof targets / sizeof *targets &&
           (targets[i].sm > work->target.sm ||
            targets[i].clang > work->clang.tools->clang_version ||
            (work->target.ptx && targets[i].ptx > work->target.ptx)))
        i++;
    char sm[16];
    char ptx[16];
    (void)snprintf(sm, sizeof sm, "sm_%d", targets[i].sm);
    (void)snprintf(ptx, sizeof ptx, "+ptx%d", targets[i].ptx);
    CLC_WORDS(words, "-triple", "nvptx64-nvidia-cuda", "-target-cpu", sm, "-target-feature", ptx,
              "-O3");
}

/* Kernels in the wild read memory through any type, so types say nothing of aliasing. */
static void add_language(clc_text *words, const job *work) {
    add_target(words, work);
    CLC_WORDS(words, "-x", "cl", "-cl-std=CL1.2", "-finclude-default-header", extensions,
              "-D__OPENCL_VERSION__=120", "-relaxed-aliasing", "-funroll-loops",
              "-discard-value-names", "-disable-llvm-passes");
}

static yoke_status emit(const job *work, yoke_output_kind kind, const clc_text *text) {
    if (text->failed)
        return clc_no_memory(work->clang.host);
    return work->clang.build->emit(work->clang.build, kind, text->data, text->size);
}

static yoke_status report_errors(const job *work) {
    const clc_text *errors = &work->rewritten.errors;
    if (!errors->size && !errors->failed)
        return YOKE_OK;
    yoke_status status = emit(work, YOKE_OUTPUT_LOG, errors);
    return status ? status
                  : yoke_plugin_fail(work->clang.host, YOKE_ERROR_BUILD, 0, "%s does not compile",
                                     work->clang.build->sources[0]->name);
}

static yoke_status write_source(const job *work) {
    const yoke_plugin_source *source = work->clang.build->sources[0];
    clc_text text = {0};
    clc_text_print(&text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#line 1 \"");
    for (const char *letter = source->name; *letter; letter++)
        clc_text_print(&text, "\\%03o", (unsigned char)*letter);
    clc_text_print(&text, "\"\n");
    clc_text_add(&text, source->data, source->size);
    yoke_status status = clc_clang_write(&work->clang, CLC_SOURCE_FILE, &text);
    clc_text_free(&text);
    return status;
}

static yoke_status read_source(job *work) {
    clc_text words = {0};
    add_language(&words, work);
    /* This is faster than the whole header, but in clang 14 lacks vload_half and vstore_half. */
    if (work->clang.tools->clang_version > 14)
        clc_word(&words, "-fdeclare-opencl-builtins");
    CLC_WORDS(&words, "-emit-llvm", "-cl-kernel-arg-info", "-debug-info-kind=standalone",
              "-fdebug-compilation-dir=/", "-ferror-limit", "20", "-Wno-format",
              "-header-include-file");
    clc_file_word(&words, &work->clang, "headers");
    clc_text_add(&words, work->options.source.data, work->options.source.size);
    yoke_status status = clc_clang_run(&work->clang, &words, CLC_SOURCE_FILE, "source.ll");
    return status ? status : clc_clang_read(&work->clang, "source.ll", &work->source_ir);
}

/* clang lists one path a line, with a backslash before each backslash and quote. */
static yoke_status emit_headers(const job *work) {
    clc_text list = {0};
    yoke_status status = clc_clang_read(&work->clang, "headers", &list);
    for (char *rest = list.data, *path; !status && (path = strsep(&rest, "\n"));) {
        size_t length = 0;
        for (const char *from = path; *from; from++)
            path[length++] = *(from += *from == '\\' && from[1]);
        path[length] = '\0';
        if (length)
            status = emit(work, YOKE_OUTPUT_DEPENDENCY, &(clc_text){.data = path, .size = length});
    }
    clc_text_free(&list);
    return status;
}

static yoke_status rewrite(job *work) {
    if (!clc_ir_read(work->source_ir.data, &work->module) ||
        !clc_rewrite(&work->module, &work->rewritten))
        return clc_no_memory(work->clang.host);
    yoke_status status = report_errors(work);
    if (!status)
        status = clc_clang_write(&work->clang, "program.ll", &work->rewritten.ir);
    if (status)
        return status;
    clc_text words = {0};
    add_target(&words, work);
    CLC_WORDS(&words, "-x", "ir", "-w", "-disable-llvm-passes", "-emit-llvm-bc");
    /* These two would take the first "i8*" to mean that the file has no "ptr". */
    if (work->clang.tools->clang_version == 15 || work->clang.tools->clang_version == 16)
        CLC_WORDS(&words, "-mllvm", "-opaque-pointers");
    return clc_clang_run(&work->clang, &words, "program.ll", "program.bc");
}

/* Compiles just the built-ins that the program calls. */
static yoke_status compile_builtins(const job *work) {
    clc_text text = {0};
    for (size_t i = 0; i < work->module.symbol_count; i++) {
        const ir_symbol *symbol = &work->module.symbols[i];
        clc_span name = clc_ir_plain_name(symbol->name);
        if (symbol->kind == IR_DECLARED && name.start != symbol->name.start)
            clc_text_print(&text, "#define USES_%.*s(macro) , macro\n", CLC_SPAN(name));
    }
    clc_text_print(&text, "#line 1 \"builtins.cl\"\n%s", (const char *)clc_builtins);
    yoke_status status = clc_clang_write(&work->clang, "builtins.cl", &text);
    clc_text_free(&text);
    if (status)
        return status;
    clc_text words = {0};
    add_language(&words, work);
    CLC_WORDS(&words, "-fdeclare-opencl-builtins", "-w", "-ffp-contract=on", "-emit-llvm-bc");
    if (work->clang.tools->libdevice[0])
        clc_word(&words, "-DHAVE_LIBDEVICE");
    clc_text_add(&words, work->options.builtins.data, work->options.builtins.size);
    return clc_clang_run(&work->clang, &words, "builtins.cl", "builtins.bc");
}

/* A library supplies only what is still undefined, so builtins.cl overrides libclc. */
static yoke_status link_program(const job *work) {
    const clc_tools *tools = work->clang.tools;
    yoke_status status = clc_clang_write(&work->clang, "empty.cl", &(clc_text){0});
    if (status)
        return status;
    clc_text words = {0};
    add_target(&words, work);
    CLC_WORDS(&words, "-x", "cl", "-w", "-S", "-funroll-loops");
    /* A private array stays in registers only if each call that takes it is inlined and each loop
     * over it unrolled. LLVM's usual limits suit a CPU, where memory costs far less. */
    CLC_WORDS(&words, "-mllvm", "-inline-threshold=2000");
    if (strstr(work->rewritten.ir.data, " = alloca ["))
        CLC_WORDS(&words, "-mllvm", "-unroll-threshold=1000");
    /* On a GPU a branch costs more than a few instructions: this makes one test of `a && b`. */
    CLC_WORDS(&words, "-mllvm", "-bonus-inst-threshold=4");
    clc_word(&words, "-mlink-bitcode-file");
    clc_file_word(&words, &work->clang, "program.bc");
    clc_word(&words, "-mlink-builtin-bitcode");
    clc_file_word(&words, &work->clang, "builtins.bc");
    if (tools->libdevice[0])
        CLC_WORDS(&words, "-mlink-builtin-bitcode", tools->libdevice);
    CLC_WORDS(&words, "-mlink-builtin-bitcode", tools->libclc);
    clc_text_add(&words, work->options.code.data, work->options.code.size);
    return clc_clang_run(&work->clang, &words, "empty.cl", "program.ptx");
}

static yoke_status finish(job *work, clc_text *ptx) {
    clc_text raw = {0};
    yoke_status status = clc_clang_read(&work->clang, "program.ptx", &raw);
    if (!status) {
        clc_ptx_check(raw.data, &work->module, &work->rewritten.errors);
        clc_ptx_mend(raw.data, ptx);
        status = report_errors(work);
    }
    clc_text_free(&raw);
    if (!status)
        status = emit(work, YOKE_OUTPUT_CODE, ptx);
    return status ? status : emit(work, YOKE_OUTPUT_BLOB, &work->rewritten.head);
}

static yoke_status run_steps(job *work, clc_text *ptx) {
    yoke_status status =
        clc_options_read(work->clang.host, work->clang.build->sources[0], &work->options);
    if (!status)
        status = write_source(work);
    if (!status)
        status = read_source(work);
    if (!status)
        status = emit_headers(work);
    if (!status)
        status = rewrite(work);
    if (!status)
        status = compile_builtins(work);
    if (!status)
        status = link_program(work);
    return status ? status : finish(work, ptx);
}

yoke_status clc_compile(const yoke_host *host, const clc_tools *tools, clc_target target,
                        const yoke_plugin_build *build, char **ptx) {
    *ptx = NULL;
    const char *name = build->sources[0]->name;
    if (!tools->usable)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s: %s", name, tools->advice);
    if (build->source_count != 1)
        return yoke_plugin_fail(host, YOKE_ERROR_UNSUPPORTED, 0,
                                "%s: the cuda backend does not link OpenCL C with other sources; "
                                "#include them instead",
                                name);
    job work = {.target = target};
    yoke_status status = clc_clang_open(&work.clang, host, tools, build);
    if (status)
        return status;
    clc_text code = {0};
    status = run_steps(&work, &code);
    if (status)
        clc_text_free(&code);
    *ptx = code.data;
    clc_rewritten_free(&work.rewritten);
    clc_ir_free(&work.module);
    clc_text_free(&work.source_ir);
    clc_options_free(&work.options);
    clc_clang_close(&work.clang);
    return status;
}
