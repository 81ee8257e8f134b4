/* Images and samplers. A translated kernel has no descriptors, so an image is the address of a flat
 * image (see plugin.h), a sampler is its flags, and images.cl does what a texture unit would. */
#include "reader.h"

bundle read_constant_sampler(reader *r, spirv at) {
    /* SPIR-V numbers the address modes in the order of yoke's. */
    uint32_t flags = word(r, at, 3) * YOKE_SAMPLER_EDGE |
                     (word(r, at, 4) ? YOKE_SAMPLER_NORMALIZED : 0) |
                     (word(r, at, 5) == SpvSamplerFilterModeLinear ? YOKE_SAMPLER_LINEAR : 0);
    return single(r, unit_constant(r->u, T_I32, flags));
}

/* Sets three arguments to the coordinates at word `index`, as numbers of `type`. */
static void read_place(reader *r, spirv at, uint32_t index, scalar type, bundle *args) {
    bundle given = operand(r, at, index);
    for (uint32_t d = 0; d < 3; d++) {
        value each = d < given.count ? given.lanes[d] : unit_constant(r->u, type, 0);
        args[d] =
            single(r, type_of(r->u, each) == type ? each : convert(r->u, OP_STOF, type, each));
    }
}

static bundle read_texel(reader *r, spirv at) {
    bundle image = operand(r, at, 3), args[6] = {single(r, lane(r, image, 0))};
    args[1] = single(r, image.count > 1 ? image.lanes[1] : unit_constant(r->u, T_I32, 0));
    args[2] = single(r, unit_constant(r->u, T_I32, operand(r, at, 4).count > 2 ? 3 : 2));
    read_place(r, at, 4, T_F32, args + 3);
    bool wants_floats = result_scalar(r, at) == T_F32;
    if (!wants_floats && result_scalar(r, at) != T_I32)
        unit_refuse(r->u, "it reads an image as halves, which is not translated");
    return call_library(r, wants_floats ? "sample_floats" : "sample_integers", args, 6, T_VOID);
}

static void write_texel(reader *r, spirv at) {
    bundle args[5] = {operand(r, at, 1)};
    read_place(r, at, 2, T_I32, args + 1);
    args[4] = operand(r, at, 3);
    (void)call_library(r, "write_texel", args, 5, T_VOID);
}

static bundle read_size(reader *r, spirv at) {
    bundle sides = new_bundle(r, shape_of(r, at->type)->count);
    for (uint32_t d = 0; d < sides.count; d++) {
        bundle args[] = {operand(r, at, 3), single(r, unit_constant(r->u, T_I32, d))};
        value side = lane(r, call_library(r, "image_side", args, 2, T_VOID), 0);
        sides.lanes[d] = convert(r->u, OP_RESIZE, result_scalar(r, at), side);
    }
    return sides;
}

bundle read_image_operation(reader *r, spirv at) {
    bundle made = {0};
    switch (at->opcode) {
    case SpvOpSampledImage:
        made = new_bundle(r, 2);
        made.lanes[0] = scalar_operand(r, at, 3);
        made.lanes[1] = scalar_operand(r, at, 4);
        return made;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageRead:
        return read_texel(r, at);
    case SpvOpImageWrite:
        write_texel(r, at);
        return made;
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
        return read_size(r, at);
    case SpvOpImageQueryOrder:
        made = operand(r, at, 3);
        return call_library(r, "image_order", &made, 1, T_VOID);
    default:
        refuse_instruction(r, at);
    }
}
