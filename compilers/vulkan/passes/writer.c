#include "writer.h"

#include <string.h>

enum { BUCKETS = 4096, SPIRV_1_5 = 0x10500 };
#define MAIN_NAME 0x6e69616d, 0
#define GLSL_NAME 0x4c534c47, 0x6474732e, 0x3035342e, 0

/* A type or a constant. Its operands are in `globals`. */
typedef struct declaration {
    struct declaration *next;
    SpvOp op;
    uint32_t type, id;
    size_t first_operand, count;
} declaration;

#define AS_ROW(name, vulkan_name, version, capability) {#vulkan_name, SpvCapability##capability},
static const struct {
    const char *name;
    SpvCapability capability;
} features[] = {VULKAN_FEATURES(AS_ROW)};

void writer_need(writer *w, vulkan_feature feature, const char *use) {
    if (!w->u->device->has[feature])
        unit_refuse(w->u, "%s need the Vulkan feature %s, which the device lacks", use,
                    features[feature].name);
    w->needs[feature] = true;
}

uint32_t writer_id(writer *w) {
    return ++w->id_count;
}

static void append(writer *w, word_list *section, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        LIST_ADD(w->u, *section, words[i]);
}

void writer_put(writer *w, word_list *section, SpvOp op, const uint32_t *operands, size_t count) {
    LIST_ADD(w->u, *section, (uint32_t)(count + 1) << SpvWordCountShift | op);
    append(w, section, operands, count);
}

uint32_t writer_make(writer *w, word_list *section, SpvOp op, uint32_t type,
                     const uint32_t *operands, size_t count) {
    LIST_ADD(w->u, *section, (uint32_t)(count + (type ? 3 : 2)) << SpvWordCountShift | op);
    if (type)
        LIST_ADD(w->u, *section, type);
    LIST_ADD(w->u, *section, writer_id(w));
    append(w, section, operands, count);
    return w->id_count;
}

uint32_t writer_declare(writer *w, SpvOp op, uint32_t type, const uint32_t *operands,
                        size_t count) {
    uint32_t hash = op * 31U + type;
    for (size_t i = 0; i < count; i++)
        hash = hash * 31 + operands[i];
    declaration **bucket = &w->declared[hash % (BUCKETS - 3)];
    for (const declaration *at = *bucket; at; at = at->next)
        if (at->op == op && at->type == type && at->count == count &&
            (!count || !memcmp(w->globals.items + at->first_operand, operands, 4 * count)))
            return at->id;
    uint32_t id = writer_make(w, &w->globals, op, type, operands, count);
    declaration *added = unit_allocate(w->u, 1, sizeof *added);
    *added = (declaration){*bucket, op, type, id, w->globals.count - count, count};
    *bucket = added;
    return id;
}

uint32_t writer_type(writer *w, scalar type, uint32_t lanes) {
    if (lanes > 1)
        return writer_declare(w, SpvOpTypeVector, 0, WORDS(writer_type(w, type, 1), lanes));
    if (type == T_VOID || type == T_BOOL)
        return writer_declare(w, type == T_BOOL ? SpvOpTypeBool : SpvOpTypeVoid, 0, NULL, 0);
    if (type == T_I8)
        writer_need(w, FEATURE_INT8, "8-bit integers");
    if (type == T_I16)
        writer_need(w, FEATURE_INT16, "16-bit integers");
    if (type == T_F64)
        writer_need(w, FEATURE_FLOAT64, "doubles");
    return is_float(type) ? writer_declare(w, SpvOpTypeFloat, 0, WORDS(bits_of(type)))
                          : writer_declare(w, SpvOpTypeInt, 0, WORDS(bits_of(type), 0));
}

uint32_t writer_pointer(writer *w, SpvStorageClass storage, uint32_t pointee) {
    return writer_declare(w, SpvOpTypePointer, 0, WORDS(storage, pointee));
}

uint32_t writer_constant(writer *w, scalar type, uint64_t bits) {
    uint32_t type_id = writer_type(w, type, 1), words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    if (type == T_BOOL)
        return writer_declare(w, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, NULL, 0);
    return writer_declare(w, SpvOpConstant, type_id, words, bytes_of(type) == 8 ? 2 : 1);
}

uint32_t writer_specialized(writer *w, uint32_t constant_id, uint32_t default_value) {
    uint32_t id = writer_make(w, &w->globals, SpvOpSpecConstant, writer_type(w, T_I32, 1),
                              WORDS(default_value));
    writer_put(w, &w->decorations, SpvOpDecorate, WORDS(id, SpvDecorationSpecId, constant_id));
    return id;
}

uint32_t writer_variable(writer *w, SpvStorageClass storage, uint32_t type) {
    bool is_global = storage != SpvStorageClassFunction;
    uint32_t id = writer_make(w, is_global ? &w->globals : &w->variables, SpvOpVariable,
                              writer_pointer(w, storage, type), WORDS(storage));
    if (is_global)
        LIST_ADD(w->u, w->interface, id);
    return id;
}

void writer_start(writer *w) {
    w->declared = unit_allocate(w->u, BUCKETS, sizeof *w->declared);
    writer_need(w, FEATURE_ADDRESSES, "global pointers");
    writer_need(w, FEATURE_INT64, "global pointers");
    writer_need(w, FEATURE_MEMORY_MODEL, "OpenCL's rules for memory");
    w->glsl = writer_id(w);
    for (uint32_t d = 0; d < 3; d++)
        w->group_size[d] = writer_specialized(w, d, 1);
    uint32_t size = writer_make(w, &w->globals, SpvOpSpecConstantComposite,
                                writer_type(w, T_I32, 3), w->group_size, 3);
    writer_put(w, &w->decorations, SpvOpDecorate,
               WORDS(size, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
}

static void put_capabilities(writer *w, word_list *head) {
    writer_put(w, head, SpvOpCapability, WORDS(SpvCapabilityShader));
    if (w->uses_subgroups)
        writer_put(w, head, SpvOpCapability, WORDS(SpvCapabilityGroupNonUniform));
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (w->needs[i])
            writer_put(w, head, SpvOpCapability, WORDS(features[i].capability));
}

/* Asks for as much of IEEE 754 as the device offers. */
static void put_float_modes(writer *w, word_list *head, word_list *modes, uint32_t function,
                            const vulkan_floats *offered, uint32_t bits) {
    const struct {
        bool is_offered;
        SpvCapability capability;
        SpvExecutionMode mode;
    } all[] = {
        {offered->keeps_specials, SpvCapabilitySignedZeroInfNanPreserve,
         SpvExecutionModeSignedZeroInfNanPreserve},
        {offered->keeps_denormals, SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve},
        {offered->rounds_to_even, SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (!all[i].is_offered)
            continue;
        writer_put(w, head, SpvOpCapability, WORDS(all[i].capability));
        writer_put(w, modes, SpvOpExecutionMode, WORDS(function, all[i].mode, bits));
    }
}

void writer_finish(writer *w) {
    word_list head = {0}, entry = {0}, modes = {0}, start = {0};
    uint32_t nothing = writer_type(w, T_VOID, 1);
    uint32_t prototype = writer_declare(w, SpvOpTypeFunction, 0, WORDS(nothing));
    uint32_t function = writer_make(w, &start, SpvOpFunction, nothing, WORDS(0, prototype));
    (void)writer_make(w, &start, SpvOpLabel, 0, NULL, 0);
    writer_put(w, &w->code, SpvOpReturn, NULL, 0);
    writer_put(w, &w->code, SpvOpFunctionEnd, NULL, 0);

    append(w, &head, WORDS(SpvMagicNumber, SPIRV_1_5, 0, w->id_count + 1, 0));
    put_capabilities(w, &head);
    put_float_modes(w, &head, &modes, function, &w->u->device->floats, 32);
    if (w->needs[FEATURE_FLOAT64])
        put_float_modes(w, &head, &modes, function, &w->u->device->doubles, 64);
    writer_put(w, &head, SpvOpExtInstImport, WORDS(w->glsl, GLSL_NAME));
    writer_put(w, &head, SpvOpMemoryModel,
               WORDS(SpvAddressingModelPhysicalStorageBuffer64, SpvMemoryModelVulkan));
    append(w, &entry, WORDS(SpvExecutionModelGLCompute, function, MAIN_NAME));
    append(w, &entry, w->interface.items, w->interface.count);
    writer_put(w, &head, SpvOpEntryPoint, entry.items, entry.count);

    const word_list *rest[] = {&modes, &w->decorations, &w->globals,
                               &start, &w->variables,   &w->code};
    for (size_t i = 0; i < sizeof rest / sizeof *rest; i++)
        append(w, &head, rest[i]->items, rest[i]->count);
    w->u->shader.words = head.items;
    w->u->shader.word_count = head.count;
}
