#include "debug_info.h"

/* A struct of structs can have far more fields than its source has lines. The structs past this
 * many fields are left as plain bytes. */
enum { MAX_FIELDS = 4096 };

typedef struct builder {
    arena *pool;
    debug_class_hook *hook;
    size_t field_count; /* so far, at all depths */
    bool failed;
} builder;

const debug_node *debug_resolve(const debug_node *type, const char **alias) {
    for (int depth = 0; type && depth < DEBUG_MAX_CHAIN; depth++, type = type->type) {
        if (type->tag == DEBUG_TYPEDEF)
            *alias = type->name;
        else if (type->tag != DEBUG_CONST && type->tag != DEBUG_VOLATILE &&
                 type->tag != DEBUG_RESTRICT && type->tag != DEBUG_ATOMIC)
            return type;
    }
    return NULL;
}

static yoke_type type_of_size(yoke_type first, yoke_type last, yoke_type step, uint64_t size) {
    for (yoke_type type = first; type <= last; type += step)
        if (type_size(type) == size)
            return type;
    return YOKE_UNKNOWN;
}

yoke_type debug_number_type(const debug_node *number) {
    switch (number->tag == DEBUG_ENUMERATION ? DEBUG_SIGNED : number->encoding) {
    case DEBUG_BOOL:
        return YOKE_BOOL;
    case DEBUG_FLOAT:
        return type_of_size(YOKE_F16, YOKE_F64, 1, number->size);
    case DEBUG_SIGNED:
    case DEBUG_SIGNED_CHAR:
        return type_of_size(YOKE_I8, YOKE_I64, 2, number->size);
    default:
        return type_of_size(YOKE_U8, YOKE_U64, 2, number->size);
    }
}

static yoke_layout plain_bytes(uint64_t size) {
    return layout_of(size < YOKE_STRUCT_FLAG ? YOKE_STRUCT(size) : YOKE_UNKNOWN);
}

static yoke_layout number(yoke_type type, uint64_t size, uint32_t flags) {
    yoke_layout layout = type ? layout_of(type) : plain_bytes(size);
    layout.flags = type ? flags : 0;
    return layout;
}

static yoke_layout build(builder *b, const debug_node *type, unsigned depth);

static yoke_layout build_array(builder *b, const debug_node *array, unsigned depth) {
    yoke_layout layout = build(b, array->type, depth + 1);
    for (size_t i = array->child_count; i-- > 0;)
        if (array->children[i]->tag == DEBUG_BOUND)
            layout_repeat(&layout, array->children[i]->count, 0);
    if (array->is_vector)
        layout.size = array->size;
    return layout;
}

/* The fields of one struct. While `items` is NULL, they are only counted. */
typedef struct field_list {
    yoke_layout *items;
    uint32_t count;
    bool ends_in_bits;
} field_list;

static void add_field(builder *b, field_list *to, const debug_node *member, uint64_t bit,
                      unsigned depth) {
    /* Neighbouring bit-fields become one field of plain bytes, which has the first one's name. */
    bool joins = member->bit_size && to->ends_in_bits;
    to->ends_in_bits = member->bit_size != 0;
    to->count += !joins;
    if (!to->items)
        return;
    yoke_layout *field = &to->items[to->count - 1];
    const char *name = joins ? field->name : member->name;
    uint64_t offset = joins ? field->offset : bit / 8;
    *field = member->bit_size ? plain_bytes((bit + member->bit_size + 7) / 8 - offset)
                              : build(b, member->type, depth + 1);
    field->offset = offset;
    field->name = name ? name : arena_format(b->pool, "unnamed%u", to->count - 1);
    b->failed |= !field->name;
}

/* The members of a base class, and of a nameless struct, count as the struct's own. */
static void add_members(builder *b, field_list *to, const debug_node *record, uint64_t start,
                        unsigned depth) {
    for (size_t i = 0; i < record->child_count && to->count <= MAX_FIELDS; i++) {
        const debug_node *member = record->children[i];
        if ((member->tag != DEBUG_MEMBER && member->tag != DEBUG_BASE_CLASS) || member->is_static)
            continue;
        const debug_node *inner = debug_resolve(member->type, &(const char *){NULL});
        bool merges = !member->name && inner && record->tag != DEBUG_UNION &&
                      (inner->tag == DEBUG_STRUCT || inner->tag == DEBUG_CLASS);
        if (merges && depth < LAYOUT_MAX_DEPTH)
            add_members(b, to, inner, start + member->bit_offset, depth + 1);
        else
            add_field(b, to, member, start + member->bit_offset, depth);
        to->ends_in_bits &= record->tag != DEBUG_UNION;
    }
}

static yoke_layout build_record(builder *b, const debug_node *record, const char *alias,
                                unsigned depth) {
    yoke_layout layout = plain_bytes(record->size);
    layout.type_name = alias ? alias : record->name;
    layout.tag = record->name;
    field_list counted = {0};
    add_members(b, &counted, record, 0, depth);
    b->field_count += counted.count;
    if (counted.count && b->field_count <= MAX_FIELDS) {
        field_list fields = {.items = arena_array(b->pool, counted.count, sizeof *fields.items)};
        b->failed |= !fields.items;
        add_members(b, &fields, record, 0, depth);
        layout.fields = fields.items;
        layout.field_count = fields.items ? fields.count : 0;
        layout.flags = record->tag == DEBUG_UNION ? YOKE_LAYOUT_UNION : 0;
    }
    if (b->hook && layout.tag)
        b->hook(&layout);
    return layout;
}

static yoke_layout build(builder *b, const debug_node *type, unsigned depth) {
    const char *alias = NULL;
    type = debug_resolve(type, &alias);
    if (!type || depth > LAYOUT_MAX_DEPTH)
        return plain_bytes(type ? type->size : 0);
    switch (type->tag) {
    case DEBUG_NUMBER:
        return number(debug_number_type(type), type->size, 0);
    case DEBUG_ENUMERATION:
        return number(debug_number_type(type), type->size, YOKE_LAYOUT_SIGNLESS);
    case DEBUG_POINTER:
    case DEBUG_REFERENCE:
        return number(YOKE_U64, sizeof(uint64_t), YOKE_LAYOUT_SIGNLESS);
    case DEBUG_ARRAY:
        return build_array(b, type, depth);
    case DEBUG_STRUCT:
    case DEBUG_CLASS:
    case DEBUG_UNION:
        return build_record(b, type, alias, depth);
    default:
        return plain_bytes(type->size);
    }
}

bool debug_layout(arena *pool, const debug_node *type, debug_class_hook *hook,
                  yoke_layout *layout) {
    builder b = {.pool = pool, .hook = hook};
    *layout = build(&b, type, 0);
    return !b.failed;
}
