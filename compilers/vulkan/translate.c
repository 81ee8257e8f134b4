#include "translate.h"

#include "passes/passes.h"
#include "read/read.h"

static void (*const passes[])(unit *u) = {pass_simplify, pass_promote, pass_forward,   pass_mask,
                                          pass_arrays,   pass_tables,  pass_simplify,  pass_swaps,
                                          pass_barriers, pass_loops,   pass_structure, pass_inputs,
                                          pass_emit};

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
    return YOKE_OK;
}

yoke_status vulkan_translate(const translation *request, const spirv_instruction *entry,
                             text *stored, text *why) {
    jmp_buf escape;
    unit u = {.device = request->device, .escape = &escape, .why = why};
    yoke_status status = run_passes(request, entry, &u);
    if (!status)
        shader_write(&u.shader, stored);
    arena_free(&u.pool);
    return stored->failed || why->failed ? YOKE_ERROR_HOST_MEMORY : status;
}
