/* printf adds a record to a print_buffer, for the host to format. */
#include "compilers/vulkan/printf.h"
#include "reader.h"

typedef LIST(value) value_list;

/* Adds an argument's words to the record, and to the `sample` by which the format is checked. */
static void add_argument(reader *r, spirv at, uint32_t index, value_list *record,
                         uint64_t *sample) {
    unit *u = r->u;
    spirv type = definition(r, definition(r, at->words[index])->type);
    bundle given = operand(r, at, index);
    scalar each = type_of(u, lane(r, given, 0));
    if (type->opcode == SpvOpTypeStruct || given.count > PRINT_MAX_LANES ||
        (type->opcode == SpvOpTypePointer &&
         definition(r, type->words[3])->opcode == SpvOpTypeStruct && each == T_PRIVATE))
        unit_refuse(u, "printf cannot take a struct");
    print_kind kind = type->opcode == SpvOpTypePointer ? PRINT_POINTER
                      : is_float(each)                 ? PRINT_FLOAT
                                                       : PRINT_INTEGER;
    sample[record->count] = print_describe(kind, bytes_of(each), given.count);
    value description = unit_constant(u, T_I64, sample[record->count]);
    LIST_ADD(u, *record, description);
    for (uint32_t i = 0; i < given.count; i++) {
        value bits = convert(u, OP_RESIZE, T_I64, to_bits(u, given.lanes[i]));
        LIST_ADD(u, *record, bits);
    }
}

/* A format that is chosen as the kernel runs is checked when it is printed. */
static void check_format(unit *u, value format, const uint64_t *arguments, uint32_t count) {
    const value_info *address = &VALUE(u, format);
    const region *table = &REGION(u, address->region);
    if (!table->contents || address->bits >= table->bytes)
        return;
    const char *problem =
        print_check((const char *)table->contents + address->bits, arguments, count);
    if (problem)
        unit_refuse(u, "%s", problem);
}

/* Goes on in a new block if `condition` holds, and to `otherwise` if not. */
static void only_if(unit *u, value condition, block_id otherwise) {
    block_id next = unit_block(u);
    build_branch(u, condition, next, otherwise);
    u->current = next;
}

bundle read_printf(reader *r, spirv at) {
    unit *u = r->u;
    value_list record = {0};
    uint64_t *sample = unit_allocate(u, at->count, (PRINT_MAX_LANES + 1) * sizeof *sample);
    value format = scalar_operand(r, at, FIRST_EXTENDED_OPERAND);
    LIST_ADD(u, record, 0);
    LIST_ADD(u, record, format);
    for (uint32_t i = FIRST_EXTENDED_OPERAND + 1; i < at->count; i++)
        add_argument(r, at, i, &record, sample);
    record.items[0] = unit_constant(u, T_I64, record.count);
    check_format(u, format, sample + PRINT_HEAD_WORDS, record.count - PRINT_HEAD_WORDS);

    value result = unit_register(u, T_I32), buffer = build_input(u, T_I64, INPUT_PRINTS, 0, 0);
    block_id after = unit_block(u);
    assign(u, result, unit_constant(u, T_I32, UINT32_MAX));
    /* The count stops growing soon after the buffer is full, so it cannot wrap. */
    instruction count = {.op = OP_ATOMIC, .args = {buffer}, .detail = SpvOpAtomicLoad};
    only_if(u, op2k(u, OP_ULE, build(u, T_I32, count), PRINT_BUFFER_WORDS), after);
    count.detail = SpvOpAtomicIAdd;
    count.args[1] = unit_constant(u, T_I32, record.count);
    value start = build(u, T_I32, count);
    only_if(u, op2k(u, OP_ULE, op2k(u, OP_ADD, start, record.count), PRINT_BUFFER_WORDS), after);
    value first = build_offset(u, build_offset_bytes(u, buffer, offsetof(print_buffer, words)),
                               start, sizeof(uint64_t));
    for (uint32_t i = 0; i < record.count; i++)
        store_scalar(r, build_offset_bytes(u, first, i * sizeof(uint64_t)), record.items[i],
                     sizeof(uint64_t));
    assign(u, result, unit_constant(u, T_I32, 0));
    build_jump(u, after);
    u->current = after;
    return single(r, result);
}
