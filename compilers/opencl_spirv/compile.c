/* source.cl -> source.ll -> plain.ll, by mend.c -> plain.bc -> plain.spv */
#include "opencl_spirv.h"

#include "compilers/clang/source.h"
#include "mend.h"

/* The last version in which llvm-spirv needs pointers with types. */
enum { LAST_WITH_TYPED_POINTERS = 15 };
/* From this version on, clang's own target asks for an extension for a printf that is not in the
 * last function. The code that it writes does not use it. */
enum { FIRST_WITH_PRINTF_EXTENSION = 22 };

static void start_command(text *command, const opencl_spirv_tools *tools) {
    COMMAND_ADD(command, tools->clang.path, "-cc1", "-triple",
                tools->llvm_spirv[0] ? "spir64-unknown-unknown" : "spirv64-unknown-unknown", "-O0");
    if (tools->clang.version == LAST_WITH_TYPED_POINTERS)
        COMMAND_ADD(command, "-no-opaque-pointers");
}

static bool read_source(workspace *space, const opencl_spirv_target *target,
                        const yoke_plugin_build *build, opencl_c_source *read,
                        compiler_output *output) {
    text command = {0};
    start_command(&command, target->tools);
    opencl_c_add_language(&command);
    /* By C99's rules, unoptimised code would lack the body of a function that is just `inline`. */
    COMMAND_ADD(&command, "-disable-O0-optnone", "-fgnu89-inline");
    if (words_have(build->sources[0]->options, "-cl-std=CL3.0"))
        COMMAND_ADD(&command, CLANG_PLAIN_ATOMICS);
    if (!target->has_doubles)
        COMMAND_ADD(&command, "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
    if (!target->has_long_atomics)
        COMMAND_ADD(&command, "-cl-ext=-cl_khr_int64_base_atomics,-cl_khr_int64_extended_atomics");
    return opencl_c_read(space, &target->tools->clang, &command, build, read, output);
}

/* What an instruction uses that SPIR-V lacks, or NULL. The writers would crash on these. */
static const char *lacking_in(const opencl_spirv_target *target, const char *instruction) {
    if (*ir_field(instruction, " asm "))
        return "inline assembly";
    if (*ir_field(instruction, " atomicrmw nand ") ||
        *ir_field(instruction, " atomicrmw volatile nand "))
        return "an atomic nand";
    if (!target->imports_float_exchanges &&
        opencl_spirv_exchanges_floats(ir_next_name(instruction)))
        return "atomic_compare_exchange of floats; use it on atomic_uint, with as_uint and "
               "as_float";
    return NULL;
}

static yoke_status check_instructions(const workspace *space, const opencl_spirv_target *target,
                                      const ir_module *module) {
    for (size_t i = 0; i < module->line_count; i++) {
        const char *line = module->lines[i];
        const char *lack = line[0] == ' ' ? lacking_in(target, line) : NULL;
        if (!lack)
            continue;
        ir_place(module, line, space->log);
        text_add(space->log, "error: SPIR-V has no way to express %s\n", lack);
        return yoke_plugin_fail(space->host, YOKE_ERROR_BUILD, 0, "%s does not compile",
                                space->source_name);
    }
    return YOKE_OK;
}

static void write_plain_ir(workspace *space, const opencl_spirv_target *target,
                           const ir_module *module) {
    const char *ir = workspace_string(space, "source.ll");
    text mended = {0};
    if (ir)
        opencl_spirv_mend(ir, module, target->imports_float_exchanges, &mended);
    workspace_write(space, "plain.ll", &mended);
}

static void write_module(workspace *space, const opencl_spirv_tools *tools) {
    const char *made = tools->llvm_spirv[0] ? "plain.bc" : "plain.spv";
    text command = {0};
    start_command(&command, tools);
    COMMAND_ADD(&command, "-x", "ir", "-w", tools->llvm_spirv[0] ? "-emit-llvm-bc" : "-emit-obj",
                "-disable-llvm-passes", "-o", workspace_path(space, made).path, WORKSPACE_INPUT);
    if (!tools->llvm_spirv[0] && tools->clang.version >= FIRST_WITH_PRINTF_EXTENSION)
        COMMAND_ADD(&command, "-mllvm", "-spirv-ext=+SPV_EXT_relaxed_printf_string_address_space");
    workspace_run(space, &command, "plain.ll", made, WORKSPACE_OWN_CODE);
    if (!tools->llvm_spirv[0])
        return;
    COMMAND_ADD(&command, tools->llvm_spirv, "-o", workspace_path(space, "plain.spv").path, "-");
    workspace_run(space, &command, made, "plain.spv", WORKSPACE_OWN_CODE);
}

yoke_status opencl_spirv_compile(const yoke_host *host, const opencl_spirv_target *target,
                                 const yoke_plugin_build *build, compiler_output *output) {
    const opencl_spirv_tools *tools = target->tools;
    const char *name = build->sources[0]->name;
    if (tools->advice.length)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s: %s", name, tools->advice.text);
    workspace space = {.host = host,
                       .source_name = name,
                       .section = tools->section,
                       .advice = "SPIR-V may lack something that the source uses, or another "
                                 "version of clang or llvm-spirv may take it",
                       .seconds = tools->seconds,
                       .log = &output->log};
    workspace_open(&space);
    opencl_c_source read = {.is_library = target->is_library};
    if (read_source(&space, target, build, &read, output))
        space.status = check_instructions(&space, target, &read.module);
    output->kernels.note = read.effects;
    write_plain_ir(&space, target, &read.module);
    write_module(&space, tools);
    workspace_read(&space, "plain.spv", &output->code);
    if (!space.status)
        opencl_spirv_mend_module(&output->code);
    return workspace_close(&space);
}
