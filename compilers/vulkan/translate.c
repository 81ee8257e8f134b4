#include "translate.h"

#include "common/spirv/tools.h"
#include "passes/passes.h"

static void (*const passes[])(unit *u) = {
    pass_simplify,  pass_promote,  pass_forward, pass_fences,  pass_mask,     pass_arrays,
    pass_tables,    pass_simplify, pass_swaps,   pass_gathers, pass_barriers, pass_loops,
    pass_structure, pass_steps,    pass_inputs,  pass_emit};

static void validate(unit *u) {
    phrase reason = {0};
    if (!spirv_is_valid(&(spirv_rules){.vulkan_minor = 2}, u->shader.words, u->shader.word_count,
                        &reason))
        unit_refuse(u, "its translation is not valid, so either its SPIR-V or yoke is at fault: %s",
                    reason.text);
}

/* The unit belongs to the caller, so that longjmp leaves it intact. */
static yoke_status run_passes(const translation *request, const spirv_instruction *entry, unit *u) {
    switch (setjmp(*u->escape)) {
    case YOKE_OK:
        break;
    case YOKE_ERROR_BUILD:
        return YOKE_ERROR_BUILD;
    default:
        return YOKE_ERROR_HOST_MEMORY;
    }
    unit_start(u);
    read_kernel(u, request, entry);
    for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
        passes[i](u);
    validate(u);
    return YOKE_OK;
}

yoke_status vulkan_translate(const translation *request, const spirv_instruction *entry,
                             signature *kernel, compiler_output *output, text *why) {
    jmp_buf escape;
    unit u = {.device = request->device, .escape = &escape, .why = why};
    yoke_status status = run_passes(request, entry, &u);
    if (!status) {
        kernel->flags = u.shader.facts.flags;
        if (kernel->required_group[0])
            kernel->flags &= ~(uint32_t)YOKE_KERNEL_MASKS;
        shader_write(&u.shader, &output->code);
        text_add(&output->listing, "; kernel %s\n", spirv_entry_name(entry));
        spirv_disassemble(u.shader.words, u.shader.word_count, &output->listing);
    }
    arena_free(&u.pool);
    return output->code.failed || why->failed ? YOKE_ERROR_HOST_MEMORY : status;
}
