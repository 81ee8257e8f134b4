#include "source.h"

#include "common/words.h"
#include "compilers/opencl_text/traits.h"
#include "compilers/source_text.h"
#include "signature.h"

/* More effects of an option, beside OPENCL_APPROXIMATES and its kin. */
enum { TO_CLANG = 1 << 8, CONTRACTS = 1 << 9 };

/* An option with no effects is only a hint in OpenCL, so it is accepted and ignored. */
static const struct {
    const char *name;
    int effects;
} known_options[] = {
    {"-cl-std=CL1.0", TO_CLANG},
    {"-cl-std=CL1.1", TO_CLANG},
    {"-cl-std=CL1.2", TO_CLANG},
    {"-cl-std=CL3.0", TO_CLANG | OPENCL_VERSION_3},
    {"-cl-single-precision-constant", TO_CLANG},
    {"-cl-no-signed-zeros", TO_CLANG},
    {"-cl-finite-math-only", TO_CLANG},
    {"-cl-mad-enable", TO_CLANG | CONTRACTS},
    {"-cl-unsafe-math-optimizations", TO_CLANG | CONTRACTS | OPENCL_APPROXIMATES},
    {"-cl-fast-relaxed-math", TO_CLANG | CONTRACTS | OPENCL_APPROXIMATES | OPENCL_FAST_MATHS},
    {"-w", TO_CLANG},
    {"-cl-fp32-correctly-rounded-divide-sqrt", 0},
    {"-cl-denorms-are-zero", OPENCL_FLUSHES},
    {"-cl-strict-aliasing", 0},
    {"-cl-opt-disable", 0},
    {"-cl-kernel-arg-info", 0},
    {"-cl-uniform-work-group-size", 0},
    {"-g", 0},
    {"-v", 0},
};

/* Options that start like these are hints for NVIDIA's compilers. The cuda plugin passes on those
 * that the driver's takes. */
static const char *const for_the_driver[] = {"-O", "-maxrregcount=", "-dlcm=", "-lineinfo",
                                             "-cl-nv-"};

static bool is_warning(const char *option) {
    return text_starts(option, "-W") && text_is_name(option + 2, "-=#");
}

/* Negative for an option that is refused. */
static int effects_of(const char *option) {
    for (size_t i = 0; i < COUNT_OF(known_options); i++)
        if (!strcmp(option, known_options[i].name))
            return known_options[i].effects;
    for (size_t i = 0; i < COUNT_OF(for_the_driver); i++)
        if (text_starts(option, for_the_driver[i]))
            return 0;
    bool has_value = option[0] == '-' && option[1] && strchr("DUI", option[1]) && option[2];
    return has_value || is_warning(option) ? TO_CLANG : -1;
}

static yoke_status add_options(const workspace *space, const yoke_plugin_source *source,
                               text *command, unsigned *all) {
    for (const char *const *option = source->options; option && *option; option++) {
        int effects = effects_of(*option);
        if (effects < 0)
            return yoke_plugin_fail(
                space->host, YOKE_ERROR_BUILD, 0,
                "%s: the %s backend takes -D, -U, -I, -w, -W..., the "
                "-cl-... options of OpenCL 1.2 and those of PTX for OpenCL C, but not '%s'",
                source->name, space->section, *option);
        if (effects & TO_CLANG)
            COMMAND_ADD(command, *option);
        *all |= (unsigned)effects;
    }
    /* Newer versions of clang make errors of these, but kernels in the wild have them. */
    if (!words_have(source->options, "-Werror"))
        COMMAND_ADD(command, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
                    "-Wno-error=implicit-int", "-Wno-error=parentheses");
    if (*all & OPENCL_FLUSHES)
        COMMAND_ADD(command, CLANG_FLUSH_FLOATS);
    /* OpenCL C fuses a multiplication with an addition only within one expression. */
    COMMAND_ADD(command, *all & CONTRACTS ? "-ffp-contract=fast" : "-ffp-contract=on");
    return YOKE_OK;
}

void opencl_c_add_language(text *command) {
    static const char extensions[] =
        "-cl-ext=-all,+cl_khr_3d_image_writes,+__opencl_c_3d_image_writes,+__opencl_c_images,"
        "+cl_khr_fp64,+__opencl_c_fp64,+cl_khr_byte_addressable_store,"
        "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
        "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
        "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,"
        "+cl_clang_storage_class_specifiers";
    /* Kernels in the wild read memory through any type, so types say nothing of aliasing. */
    COMMAND_ADD(command, "-x", "cl", "-cl-std=CL1.2", "-finclude-default-header",
                "-D__IMAGE_SUPPORT__", extensions, "-D__OPENCL_VERSION__=120", "-relaxed-aliasing",
                "-funroll-loops", "-discard-value-names", "-disable-llvm-passes");
}

static void write_source(workspace *space, const yoke_plugin_source *source) {
    text whole = {0};
    text_put(&whole, OPENCL_C_ENABLE_DOUBLES);
    put_line_marker(&whole, source->name);
    text_append(&whole, source->data, source->size);
    workspace_write(space, "source.cl", &whole);
}

/* Makes `read->module`. clang can declare each built-in when it is first used, which is faster than
 * reading its `whole_header`. */
static bool run_clang(workspace *space, const clang_program *clang, const text *start,
                      bool whole_header, opencl_c_source *read) {
    text command = {.failed = start->failed};
    text_append(&command, start->data, start->size);
    /* The faster way lacks vload_half and vstore_half in clang 14, but that version's header cannot
     * be read as OpenCL C 3.0 without images. */
    if (clang->version > 14 ? !whole_header : read->effects & OPENCL_VERSION_3)
        COMMAND_ADD(&command, "-fdeclare-opencl-builtins");
    else if (read->effects & OPENCL_VERSION_3) /* for SPIR, the header assumes every feature */
        COMMAND_ADD(&command, "-U__SPIR__");
    COMMAND_ADD(&command, "-emit-llvm", "-cl-kernel-arg-info", "-debug-info-kind=standalone",
                "-fdebug-compilation-dir=/", "-ferror-limit", "20", "-Wno-format",
                "-header-include-file", workspace_path(space, "headers").path, "-o",
                workspace_path(space, "source.ll").path, WORKSPACE_INPUT);
    workspace_run(space, &command, "source.cl", "source.ll", WORKSPACE_USER_CODE);
    char *ir = workspace_string(space, "source.ll");
    read->module = (ir_module){0};
    return workspace_check_memory(space, ir && ir_read(&read->module, &space->pool, ir));
}

static bool defines_overloads(const ir_module *module) {
    for (const ir_symbol *at = module->symbols; at < module->symbols + module->symbol_count; at++)
        if (at->kind == IR_FUNCTION && ir_plain_name(at->name).length != at->name.length)
            return true;
    return false;
}

/* Without the whole header, an overload hides the built-ins of its name: after the source's own
 * sqrt(int), sqrt(2.5f) would call that. An included file's overloads show only in the IR. */
static bool read_module(workspace *space, const clang_program *clang, const text *command,
                        const yoke_plugin_source *source, opencl_c_source *read) {
    bool overloads = !read->is_library &&
                     memmem(source->data, source->size, "overloadable", strlen("overloadable"));
    if (!run_clang(space, clang, command, overloads, read))
        return false;
    if (overloads || read->is_library || !defines_overloads(&read->module))
        return true;
    text_free(space->log); /* its warnings come again */
    return run_clang(space, clang, command, true, read);
}

/* clang lists one path a line, with a backslash before each backslash and quote. */
static void read_dependencies(workspace *space, text *paths) {
    for (const char *at = workspace_string(space, "headers"); at && *at; at++) {
        at += at[0] == '\\' && at[1];
        text_append(paths, *at == '\n' ? "" : at, 1);
    }
}

/* The source's text tells what each image is read or written as. */
static bool find_texel_types(const yoke_plugin_build *build, signature_list *kernels) {
    for (size_t k = 0; k < kernels->count; k++)
        for (size_t i = 0; i < kernels->items[k].param_count; i++)
            if (kernels->items[k].params[i].kind == YOKE_PARAM_IMAGE)
                return traits_find(build, kernels, TRAITS_TEXELS);
    return true;
}

bool opencl_c_read(workspace *space, const clang_program *clang, text *command,
                   const yoke_plugin_build *build, opencl_c_source *read, compiler_output *output) {
    const yoke_plugin_source *source = build->sources[0];
    if (!space->status)
        space->status = add_options(space, source, command, &read->effects);
    if (!space->status && build->source_count != 1)
        space->status =
            yoke_plugin_fail(space->host, YOKE_ERROR_UNSUPPORTED, 0,
                             "%s: the %s backend does not link OpenCL C with other sources; "
                             "#include them instead",
                             source->name, space->section);
    write_source(space, source);
    bool is_read = read_module(space, clang, command, source, read);
    text_free(command);
    read_dependencies(space, &output->dependencies);
    return workspace_check_memory(space, is_read &&
                                             ir_read_signatures(&read->module, &output->kernels) &&
                                             find_texel_types(build, &output->kernels));
}
