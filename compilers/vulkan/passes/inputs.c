/* Gives each input that the kernel still reads a place among the push constants. A device may have
 * as few as 128 bytes of those, so the rest is spilled to memory, whose address is pushed. */
#include "passes.h"

#define NO_PLACE UINT32_MAX

/* The 8-byte inputs come first, so that all are aligned. Returns the end of the last. */
static uint32_t place_inputs(unit *u, const bool *is_read, uint32_t end, uint32_t limit) {
    for (uint32_t bytes = 8; bytes >= 4; bytes /= 2) {
        for (uint32_t i = 0; i < u->inputs.count; i++) {
            shader_input *input = &u->inputs.items[i];
            if (is_read[i] && input->place == NO_PLACE && input->bytes == bytes &&
                end + bytes <= limit) {
                input->place = end;
                end += bytes;
            }
        }
    }
    return end;
}

static void load_spilled(unit *u, uint32_t spill) {
    uint32_t pushed = u->shader.facts.push_bytes;
    EACH_IN(at, build_again(u, u->entry)) {
        const shader_input *input = at->op == OP_INPUT ? &u->inputs.items[at->detail] : NULL;
        if (input && input->place >= pushed) {
            value start = build(u, T_I64, (instruction){.op = OP_INPUT, .detail = spill});
            at->op = OP_LOAD;
            at->args[0] = op2k(u, OP_ADD, start, input->place - pushed);
            at->detail = input->bytes;
        }
        build_as_is(u, *at);
    }
}

void pass_inputs(unit *u) {
    vulkan_shader *shader = &u->shader;
    uint32_t spill = LIST_ADD(u, u->inputs, ((shader_input){.source = INPUT_SPILL, .bytes = 8}));
    bool *is_read = unit_allocate(u, u->inputs.count, sizeof *is_read);
    uint32_t total = 0, limit = u->device->push_bytes;
    EACH_INSTRUCTION(at, u) {
        if (at->op == OP_INPUT && !is_read[at->detail]) {
            is_read[at->detail] = true;
            total += u->inputs.items[at->detail].bytes;
        }
    }
    for (uint32_t i = 0; i < spill; i++)
        u->inputs.items[i].place = NO_PLACE;
    is_read[spill] = total > limit;
    uint32_t pushed = place_inputs(u, is_read, is_read[spill] ? 8 : 0, limit);
    shader->facts.push_bytes = pushed = (uint32_t)aligned_up(pushed, 8);
    shader->facts.spill_bytes =
        (uint32_t)aligned_up(place_inputs(u, is_read, pushed, UINT32_MAX) - pushed, 8);
    if (is_read[spill])
        load_spilled(u, spill);

    shader->inputs = unit_allocate(u, u->inputs.count, sizeof *shader->inputs);
    for (uint32_t i = 0; i < u->inputs.count; i++) {
        if (!is_read[i])
            continue;
        shader->inputs[shader->input_count++] = u->inputs.items[i];
        shader->facts.sources |= 1U << u->inputs.items[i].source;
    }
}
