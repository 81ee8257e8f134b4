#include "types.h"

#include "common/layout.h"
#include "common/words.h"
#include "tools.h"

#include <string.h>

#define HUGE_BYTES ((uint64_t)1 << 44)

typedef struct planner {
    const spirv_module *in;
    const spirv_value *values;
    spirv_type *types;
    arena *pool;
    bool is_kernel;
    uint32_t pointer_bytes;
} planner;

static uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static yoke_type struct_of(uint64_t bytes) {
    return bytes > 0 && bytes < YOKE_STRUCT_FLAG ? YOKE_STRUCT(bytes) : YOKE_UNKNOWN;
}

/* Bytes whose meaning is not known. */
static yoke_layout opaque(uint64_t bytes) {
    return (yoke_layout){
        .struct_size = sizeof(yoke_layout), .type = struct_of(bytes), .size = bytes};
}

static spirv_type number(const planner *self, yoke_type type, uint32_t bytes, bool is_signless) {
    spirv_type made = {opaque(bytes), self->is_kernel ? bytes : 1};
    if (type != YOKE_UNKNOWN)
        made.layout.type = type;
    made.layout.flags = is_signless ? YOKE_LAYOUT_SIGNLESS : 0;
    return made;
}

/* Integers of the Kernel flavour have no sign, and count as the signed type. */
static spirv_type scalar(const planner *self, const spirv_instruction *at) {
    yoke_type type = spirv_scalar_type(at);
    bool is_signless = self->is_kernel && at->opcode == SpvOpTypeInt && type != YOKE_UNKNOWN;
    return number(self, is_signless ? type - (YOKE_U8 - YOKE_I8) : type, at->words[2] / 8,
                  is_signless);
}

/* `count` of `element` in a row, each `stride` bytes on, or with no gaps if that is 0. */
static spirv_type repeat(spirv_type element, uint64_t count, uint64_t stride) {
    yoke_layout *layout = &element.layout;
    stride = stride ? stride : layout->size;
    if (layout->axes == 0 && YOKE_IS_STRUCT(layout->type))
        layout->type = struct_of(stride);
    layout_repeat(layout, count, stride);
    if (stride && count > HUGE_BYTES / stride)
        layout->size = HUGE_BYTES;
    return element;
}

yoke_layout spirv_element_of(const yoke_layout *array) {
    yoke_layout element = *array;
    element.size = array->strides[0];
    element.axes--;
    for (uint32_t axis = 0; axis < YOKE_MAX_AXES; axis++) {
        element.shape[axis] = axis < element.axes ? array->shape[axis + 1] : 0;
        element.strides[axis] = axis < element.axes ? array->strides[axis + 1] : 0;
    }
    return element;
}

static spirv_type vector(const planner *self, const spirv_instruction *at) {
    spirv_type made = repeat(self->types[at->words[2]], at->words[3], 0);
    if (self->is_kernel) {
        made.layout.size = made.layout.strides[0] * (at->words[3] == 3 ? 4 : at->words[3]);
        made.alignment = (uint32_t)made.layout.size;
    }
    return made;
}

static spirv_type array(const planner *self, const spirv_instruction *at) {
    uint32_t stride =
        spirv_decoration_value(self->in, at->result, SPIRV_WHOLE, SpvDecorationArrayStride);
    const spirv_value *length = at->opcode == SpvOpTypeArray ? &self->values[at->words[3]] : NULL;
    spirv_type made = repeat(self->types[at->words[2]], length ? length->lanes[0] : 0, stride);
    if (length && !length->known)
        made.alignment = 0;
    return made;
}

/* A matrix gets its stride and order from the member that holds it, or an array of it. */
static void arrange_matrix(const planner *self, const spirv_instruction *parent, uint32_t member,
                           yoke_layout *field) {
    uint32_t id = parent->result;
    uint32_t stride = spirv_decoration_value(self->in, id, member, SpvDecorationMatrixStride);
    if (!stride || field->axes < 2)
        return;
    uint64_t *shape = field->shape + field->axes - 2;
    if (spirv_decoration(self->in, id, member, SpvDecorationRowMajor)) {
        uint64_t columns = shape[0];
        shape[0] = shape[1];
        shape[1] = columns;
    }
    field->strides[field->axes - 2] = stride;
    if (field->axes == 2)
        field->size = (shape[0] - 1) * stride + shape[1] * field->strides[1];
}

/* LLVM calls a struct "struct.body", or "struct.body.3" if that name is taken. */
static const char *struct_name(const planner *self, const char *name) {
    const char *dot = name && self->is_kernel ? strchr(name, '.') : NULL;
    if (!dot)
        return name ? name : "";
    return arena_bytes(self->pool, dot + 1, strcspn(dot + 1, "."));
}

static bool structure(const planner *self, const spirv_instruction *at, spirv_type *made) {
    const spirv_module *in = self->in;
    uint32_t count = at->count - 2, widest = 1;
    yoke_layout *fields = arena_array(self->pool, count, sizeof *fields);
    const char *name = spirv_name(in, at->result, SPIRV_WHOLE);
    const char *type_name = struct_name(self, name);
    if (!fields || !type_name)
        return false;
    bool is_packed = spirv_decoration(in, at->result, SPIRV_WHOLE, SpvDecorationCPacked);
    uint64_t end = 0;
    for (uint32_t member = 0; member < count; member++) {
        const spirv_type *type = &self->types[at->words[2 + member]];
        if (type->alignment == 0)
            return true;
        yoke_layout *field = &fields[member];
        *field = type->layout;
        /* LLVM writes explicit padding as an array of bytes. */
        if (self->is_kernel && field->type == YOKE_I8 && field->axes == 1 && type->alignment == 1)
            *field = opaque(field->size);
        arrange_matrix(self, at, member, field);
        field->name = spirv_name(in, at->result, member);
        if (!field->name && !(field->name = arena_format(self->pool, "f%u", member)))
            return false;
        uint32_t alignment = is_packed ? 1 : type->alignment;
        const uint32_t *offset = spirv_decoration(in, at->result, member, SpvDecorationOffset);
        field->offset = offset ? *offset : round_up(end, alignment);
        end = field->offset + field->size > end ? field->offset + field->size : end;
        widest = alignment > widest ? alignment : widest;
    }
    *made = (spirv_type){opaque(end < HUGE_BYTES ? round_up(end, widest) : HUGE_BYTES), widest};
    made->layout.type_name = type_name;
    /* Of a union, LLVM keeps only the largest member. */
    if (!(self->is_kernel && name && text_starts(name, "union."))) {
        made->layout.fields = fields;
        made->layout.field_count = count;
    }
    return true;
}

static bool lay_out(planner *self, const spirv_instruction *at) {
    spirv_type *made = &self->types[at->result];
    switch (at->opcode) {
    case SpvOpMemoryModel:
        self->pointer_bytes = at->words[1] == SpvAddressingModelPhysical32 ? 4 : 8;
        break;
    case SpvOpTypeBool: /* it has a size only in shared memory */
        *made = number(self, YOKE_U32, self->is_kernel ? 0 : 4, false);
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        *made = scalar(self, at);
        break;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
        self->types[at->words[1]] =
            number(self, self->pointer_bytes == 4 ? YOKE_U32 : YOKE_U64, self->pointer_bytes, true);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        *made = vector(self, at);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        *made = array(self, at);
        break;
    case SpvOpTypeStruct:
        return structure(self, at, made);
    default:
        break;
    }
    return true;
}

/* A module defines each type before its uses, so one pass is enough. */
const spirv_type *spirv_lay_out(const spirv_module *in, const spirv_value *values, arena *pool) {
    planner self = {.in = in, .values = values, .pool = pool};
    self.is_kernel = spirv_is_kernel_flavour(in->words, in->word_count * sizeof *in->words);
    self.types = values ? arena_array(pool, in->id_count, sizeof *self.types) : NULL;
    SPIRV_EACH_GLOBAL(at, in) {
        if (!self.types || !lay_out(&self, at))
            return NULL;
    }
    return self.types;
}
