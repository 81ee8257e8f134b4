#include "translate.h"

#include "passes/passes.h"
#include "read/read.h"

static const struct {
    const char *name;
    void (*run)(unit *u);
} passes[] = {
    {"simplify", pass_simplify}, {"promote", pass_promote}, {"mask", pass_mask},
    {"arrays", pass_arrays},     {"tables", pass_tables},   {"simplify", pass_simplify},
    {"barriers", pass_barriers}, {"loops", pass_loops},     {"structure", pass_structure},
    {"inputs", pass_inputs},     {"emit", pass_emit},
};

static void trace(const translation *request, const unit *u, const char *step) {
    if (!request->trace)
        return;
    text_add(request->trace, "== %s\n", step);
    unit_print(u, request->trace);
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
    trace(request, u, "read");
    for (size_t i = 0; i < sizeof passes / sizeof *passes; i++) {
        passes[i].run(u);
        trace(request, u, passes[i].name);
    }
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
