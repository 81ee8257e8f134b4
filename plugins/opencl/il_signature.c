/* Reads signatures from a valid Kernel SPIR-V module, since drivers tell too little of them. */
#include "il.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

/* Has the header's inline function compiled here, for builds that do not inline it. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { BOUND_WORD = 3 };
enum { NO_WRITE = 1 << 0, BY_VALUE = 1 << 1, PACKED = 1 << 2, WIDELY_ALIGNED = 1 << 3 };

/* What the module says of one id. */
typedef struct entity {
    const uint32_t *words; /* the instruction that defines it */
    SpvOp opcode;          /* of that instruction; OpNop until it is read */
    const char *name;
    uint32_t type;
    uint32_t marks;
    uint32_t size; /* of a type, as OpenCL C lays it out; 0 if it has none */
    uint32_t alignment;
} entity;

typedef struct module {
    entity *ids;
    size_t entry_count;
    uint32_t pointer_size;
    bool is_wide;
    bool has_constants;
} module;

static SpvOp opcode_of(const uint32_t *words) {
    return (SpvOp)(words[0] & SpvOpCodeMask);
}

static uint32_t length_of(const uint32_t *words) {
    return words[0] >> SpvWordCountShift;
}

static uint64_t round_up(uint64_t value, uint32_t multiple) {
    return multiple ? (value + multiple - 1) / multiple * multiple : value;
}

static void set_layout(entity *type, uint64_t size, uint32_t alignment) {
    type->size = size < YOKE_STRUCT_FLAG ? (uint32_t)size : 0;
    type->alignment = alignment;
}

static void lay_out_struct(const module *in, entity *type) {
    uint64_t size = 0;
    uint32_t widest = 1;
    for (uint32_t i = 2; i < length_of(type->words); i++) {
        const entity *member = &in->ids[type->words[i]];
        if (member->size == 0)
            return;
        uint32_t alignment = type->marks & PACKED ? 1 : member->alignment;
        size = round_up(size, alignment) + member->size;
        widest = alignment > widest ? alignment : widest;
    }
    set_layout(type, round_up(size, widest), widest);
}

static void lay_out(const module *in, entity *type) {
    const uint32_t *words = type->words;
    SpvOp opcode = opcode_of(words);
    if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) {
        set_layout(type, words[2] / 8, words[2] / 8);
    } else if (opcode == SpvOpTypeVector) {
        uint32_t size = in->ids[words[2]].size * (words[3] == 3 ? 4 : words[3]);
        set_layout(type, size, size);
    } else if (opcode == SpvOpTypeArray && in->ids[words[3]].opcode == SpvOpConstant) {
        const entity *element = &in->ids[words[2]];
        set_layout(type, (uint64_t)element->size * in->ids[words[3]].words[3], element->alignment);
    } else if (opcode == SpvOpTypePointer) {
        set_layout(type, in->pointer_size, in->pointer_size);
    } else if (opcode == SpvOpTypeStruct) {
        lay_out_struct(in, type);
    }
}

static bool may_point_to_buffer(const entity *type) {
    if (type->opcode != SpvOpTypePointer)
        return false;
    uint32_t storage = type->words[2];
    return storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric ||
           storage == SpvStorageClassUniformConstant;
}

/* Whether the memory operands, from word `first` on, promise more than malloc's alignment. */
static bool promises_wide(const uint32_t *words, uint32_t first) {
    return first + 1 < length_of(words) && (words[first] & SpvMemoryAccessAlignedMask) &&
           words[first + 1] > NARROW_ALIGNMENT;
}

static bool needs_wide(const module *in, const uint32_t *words) {
    switch (opcode_of(words)) {
    case SpvOpTypePointer:
        return may_point_to_buffer(&in->ids[words[1]]) &&
               in->ids[words[3]].alignment > NARROW_ALIGNMENT;
    case SpvOpLoad:
        return promises_wide(words, 4) && may_point_to_buffer(&in->ids[in->ids[words[3]].type]);
    case SpvOpStore:
        return promises_wide(words, 3) && may_point_to_buffer(&in->ids[in->ids[words[1]].type]);
    case SpvOpCopyMemory:
        return promises_wide(words, 3);
    case SpvOpCopyMemorySized:
        return promises_wide(words, 4);
    default:
        return false;
    }
}

static void note_decoration(module *in, const uint32_t *words) {
    entity *target = &in->ids[words[1]];
    bool is_attribute = words[2] == SpvDecorationFuncParamAttr;
    if (is_attribute && (words[3] == SpvFunctionParameterAttributeNoWrite ||
                         words[3] == SpvFunctionParameterAttributeNoReadWrite))
        target->marks |= NO_WRITE;
    if (is_attribute && words[3] == SpvFunctionParameterAttributeByVal)
        target->marks |= BY_VALUE;
    if (words[2] == SpvDecorationCPacked)
        target->marks |= PACKED;
    if (words[2] == SpvDecorationAlignment && words[3] > NARROW_ALIGNMENT)
        target->marks |= WIDELY_ALIGNED;
    in->has_constants |= words[2] == SpvDecorationSpecId;
}

static void note_instruction(module *in, const uint32_t *words) {
    SpvOp opcode = opcode_of(words);
    bool has_result = false, has_type = false;
    SpvHasResultAndType(opcode, &has_result, &has_type);
    if (has_result) {
        entity *result = &in->ids[words[has_type ? 2 : 1]];
        result->words = words;
        result->opcode = opcode;
        result->type = has_type ? words[1] : 0;
        lay_out(in, result);
        in->is_wide |=
            (result->marks & WIDELY_ALIGNED) && may_point_to_buffer(&in->ids[result->type]);
    }
    if (opcode == SpvOpMemoryModel)
        in->pointer_size = words[1] == SpvAddressingModelPhysical32 ? 4 : 8;
    if (opcode == SpvOpName)
        in->ids[words[1]].name = (const char *)&words[2];
    if (opcode == SpvOpDecorate)
        note_decoration(in, words);
    for (uint32_t i = 2; opcode == SpvOpGroupDecorate && i < length_of(words); i++)
        in->ids[words[i]].marks |= in->ids[words[1]].marks;
    in->entry_count += opcode == SpvOpEntryPoint && words[1] == SpvExecutionModelKernel;
    in->is_wide |= needs_wide(in, words);
}

static yoke_type number_type(const entity *type) {
    static const yoke_type integers[] = {
        [1] = YOKE_I8, [2] = YOKE_I16, [4] = YOKE_I32, [8] = YOKE_I64};
    static const yoke_type floats[] = {[2] = YOKE_F16, [4] = YOKE_F32, [8] = YOKE_F64};
    if (type->size >= COUNT_OF(integers))
        return YOKE_UNKNOWN;
    if (type->opcode == SpvOpTypeInt)
        return integers[type->size];
    return type->opcode == SpvOpTypeFloat ? floats[type->size] : YOKE_UNKNOWN;
}

/* Gives the name for an element that is no scalar or vector. */
static const char *set_element(const module *in, const entity *type, yoke_param *param) {
    while (param->kind != YOKE_PARAM_VALUE && type->opcode == SpvOpTypeArray)
        type = &in->ids[type->words[2]];
    bool is_vector = type->opcode == SpvOpTypeVector;
    const entity *component = is_vector ? &in->ids[type->words[2]] : type;
    yoke_type number = number_type(component);
    /* Compilers write void*, and any pointer whose type they have lost, as one to bytes. */
    if (number == YOKE_I8 && !is_vector && param->kind != YOKE_PARAM_VALUE)
        return "void";
    if (number != YOKE_UNKNOWN) {
        param_set_type(param, number, is_vector ? type->words[3] : 1);
        if (component->opcode == SpvOpTypeInt)
            param->flags = YOKE_PARAM_SIGNLESS;
    } else if (type->size && type->opcode != SpvOpTypePointer) {
        param_set_type(param, YOKE_STRUCT(type->size), 1);
        return type->name ? type->name : "struct";
    }
    return "void";
}

static bool read_param(const module *in, const entity *declared, yoke_plugin_kernel *kernel,
                       size_t index) {
    yoke_param *param = &kernel->params[index];
    text name = {0};
    if (declared->name && *declared->name)
        text_put(&name, declared->name);
    else
        text_format(&name, "arg%zu", index);
    param->name = name.data;
    if (name.failed)
        return false;

    const entity *type = &in->ids[declared->type];
    param->kind = YOKE_PARAM_VALUE;
    if (type->opcode == SpvOpTypePointer) {
        uint32_t storage = type->words[2];
        bool is_constant = storage == SpvStorageClassUniformConstant;
        kernel->bindings[index].is_constant = is_constant;
        if (storage == SpvStorageClassWorkgroup) {
            param->kind = YOKE_PARAM_LOCAL;
        } else if (!(declared->marks & BY_VALUE)) {
            param->kind = YOKE_PARAM_BUFFER;
            param->access = is_constant || declared->marks & NO_WRITE ? YOKE_READ : YOKE_READ_WRITE;
        }
        type = &in->ids[type->words[3]];
    }
    if (!param_name_type(param, set_element(in, type, param)))
        return false;
    return param->kind != YOKE_PARAM_VALUE || param->size != 0 ||
           kernel_refuse(kernel, index, NOT_PLAIN_DATA);
}

/* The parameter after the instruction `words`, or NULL. Only debugging notes lie between them. */
static const uint32_t *next_param(const uint32_t *words) {
    do
        words += length_of(words);
    while (opcode_of(words) == SpvOpLine || opcode_of(words) == SpvOpNoLine);
    return opcode_of(words) == SpvOpFunctionParameter ? words : NULL;
}

static bool read_kernel(const module *in, const uint32_t *entry_point, yoke_plugin_kernel *kernel) {
    const entity *defined = &in->ids[entry_point[2]];
    const uint32_t *first = defined->opcode == SpvOpFunction ? next_param(defined->words) : NULL;
    size_t count = 0;
    for (const uint32_t *param = first; param; param = next_param(param))
        count++;
    kernel->name = strdup((const char *)&entry_point[3]);
    if (!kernel->name || !kernel_reserve(kernel, count))
        return false;
    size_t index = 0;
    for (const uint32_t *param = first; param; param = next_param(param))
        if (!read_param(in, &in->ids[param[2]], kernel, index++))
            return false;
    return true;
}

static bool read_kernels(const module *in, const uint32_t *words, yoke_plugin_program *program) {
    program->alignment = in->is_wide ? WIDE_ALIGNMENT : NARROW_ALIGNMENT;
    if (!program_reserve(program, in->entry_count))
        return false;
    size_t index = 0;
    for (words += HEADER_WORDS; index < in->entry_count; words += length_of(words))
        if (opcode_of(words) == SpvOpEntryPoint && words[1] == SpvExecutionModelKernel &&
            !read_kernel(in, words, &program->kernels[index++]))
            return false;
    return true;
}

/* What keeps a valid module from running on the device, or NULL. */
static const char *objection(const module *in, const yoke_plugin_device *device,
                             const yoke_plugin_build *build) {
    cl_uint bits = 0;
    clGetDeviceInfo(device->entry->id, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    if (in->pointer_size * 8 != bits)
        return bits == 64 ? "has 32-bit pointers, and the device 64-bit ones: compile for spir64"
                          : "has 64-bit pointers, and the device 32-bit ones: compile for spir";
    if (in->entry_count == 0)
        return "has no kernel";
    if (in->has_constants && build->constants && *build->constants)
        return "has specialization constants, which opencl cannot set: use spirv-opt "
               "--set-spec-const-default-value";
    return NULL;
}

yoke_status il_signature(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const uint32_t *words, size_t count, yoke_plugin_program *program) {
    module in = {.ids = calloc(words[BOUND_WORD], sizeof(entity))};
    if (!in.ids)
        return out_of_memory(device->host);
    for (size_t at = HEADER_WORDS; at < count; at += length_of(words + at))
        note_instruction(&in, words + at);
    const char *problem = objection(&in, device, build);
    yoke_status status = YOKE_OK;
    if (problem)
        status = yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, 0, "%s %s",
                                  build->sources[0]->name, problem);
    else if (!read_kernels(&in, words, program))
        status = out_of_memory(device->host);
    free(in.ids);
    return status;
}
