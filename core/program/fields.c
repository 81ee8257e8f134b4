#include "fields.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define MAX_NODES (1 << 20)

/* ---- Validation ---- */

uint64_t fields_end(const yoke_layout *layout) {
    uint64_t end, reach;
    bool overflows = __builtin_add_overflow(layout->offset, type_size(layout->type), &end);
    for (uint32_t axis = 0; axis < layout->axes; axis++) {
        if (layout->shape[axis] == 0)
            return layout->offset;
        overflows |=
            __builtin_mul_overflow(layout->shape[axis] - 1, layout_stride(layout, axis), &reach);
        overflows |= __builtin_add_overflow(end, reach, &end);
    }
    return overflows ? UINT64_MAX : end;
}

static const char *find_fault(const yoke_layout *node, unsigned depth, size_t *nodes) {
    if (node->struct_size < sizeof *node)
        return "struct_size is not sizeof(yoke_layout)";
    if (node->axes > YOKE_MAX_AXES)
        return "it has more than YOKE_MAX_AXES axes";
    if (node->flags & ~(uint32_t)(YOKE_LAYOUT_SIGNLESS | YOKE_LAYOUT_UNION))
        return "it has unknown flags";
    if (type_size(node->type) == 0)
        return "its type is no element type";
    if (node->size && fields_end(node) - node->offset > node->size)
        return "its elements end past its size";
    if (depth > LAYOUT_MAX_DEPTH || ++*nodes > MAX_NODES)
        return "its structs nest too deeply";
    if (node->field_count && (!node->fields || !YOKE_IS_STRUCT(node->type)))
        return "field_count is set, but fields is NULL or the type is no struct";
    for (uint32_t i = 0; i < node->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(node, i);
        const char *fault = find_fault(field, depth + 1, nodes);
        if (fault)
            return fault;
        if (fields_end(field) > type_size(node->type))
            return "a field ends past the size of its struct";
    }
    return NULL;
}

yoke_status fields_validate(const yoke_layout *layout) {
    const char *fault = find_fault(layout, 0, &(size_t){0});
    return fault ? error_set(YOKE_ERROR_ARGUMENT, "got a faulty yoke_layout: %s", fault) : YOKE_OK;
}

/* ---- Descriptions ---- */

static void describe_element(phrase *to, const yoke_layout *layout) {
    if (!YOKE_IS_STRUCT(layout->type)) {
        phrase_add(to, "%s", yoke_type_name(layout->type));
        return;
    }
    phrase_add(to, "%s{", layout->flags & YOKE_LAYOUT_UNION ? "union " : "");
    for (uint32_t i = 0; i < layout->field_count && to->length < sizeof to->text / 2; i++) {
        const yoke_layout *field = yoke_layout_field(layout, i);
        phrase_add(to, "%s", i ? ", " : "");
        fields_describe(to, field);
        phrase_add(to, " %s at %" PRIu64, field_name(field), field->offset);
    }
    phrase_add(to, "} (%zu bytes)", type_size(layout->type));
}

void fields_describe(phrase *to, const yoke_layout *layout) {
    describe_element(to, layout);
    for (uint32_t axis = 0; axis < layout->axes; axis++)
        phrase_add(to, "[%.0" PRIu64 "]", layout->shape[axis]);
}

const yoke_layout *fields_find_struct(const yoke_layout *layout, const char *name) {
    if (!layout || !YOKE_IS_STRUCT(layout->type))
        return NULL;
    if (strcmp(layout->type_name, name) == 0 || strcmp(layout->tag, name) == 0)
        return layout;
    const yoke_layout *found = NULL;
    for (uint32_t i = 0; i < layout->field_count && !found; i++)
        found = fields_find_struct(yoke_layout_field(layout, i), name);
    return found;
}

/* Gives what follows the word, in a name such as "pad", "_padding1" or "reserved"; else NULL. */
static const char *after_padding_word(const char *name) {
    static const char *const words[] = {"padding", "pad", "reserved", "unused", "dummy"};
    name += strspn(name, "_");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(name, words[i], strlen(words[i])) != 0)
            continue;
        const char *rest = name + strlen(words[i]);
        return rest[strspn(rest, "_0123456789")] ? NULL : rest;
    }
    return NULL;
}

bool field_is_surely_padding(const yoke_layout *field) {
    const char *name = field_name(field), *rest = after_padding_word(name);
    return !*name ? field->field_count == 0 : rest && (*rest || *name == '_' || field->axes);
}

/* ---- Comparison ---- */

/* The sign of a single byte is not compared, since that of C's char differs between machines.
 * C has no bfloat16, so a struct may hold its bits as an integer. */
static bool numbers_agree(const yoke_layout *wanted, const yoke_layout *given) {
    yoke_type ours = type_component(wanted->type), theirs = type_component(given->type);
    return type_suits(ours, theirs, (wanted->flags | given->flags) & YOKE_LAYOUT_SIGNLESS) ||
           (type_size(ours) == 1 && type_size(theirs) == 1) ||
           (ours == YOKE_BF16 && theirs == YOKE_U16);
}

/* Turns an offset within an array into one within the element there. False if it is in a gap. */
static bool enter_element(const yoke_layout *array, uint64_t *offset) {
    for (uint32_t axis = 0; axis < array->axes; axis++) {
        uint64_t stride = layout_stride(array, axis);
        if (stride == 0 || *offset / stride >= array->shape[axis])
            return false;
        *offset %= stride;
    }
    return *offset < type_size(array->type);
}

/* Whether one element of `given` has a number like `wanted` at this offset. */
static bool has_number(const yoke_layout *given, uint64_t offset, const yoke_layout *wanted) {
    if (!YOKE_IS_STRUCT(given->type))
        return offset % type_size(type_component(given->type)) == 0 && numbers_agree(wanted, given);
    for (uint32_t i = 0; i < given->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(given, i);
        uint64_t within = offset - field->offset;
        if (offset >= field->offset && enter_element(field, &within) &&
            has_number(field, within, wanted))
            return true;
    }
    return given->field_count == 0;
}

/* Whether `given` has each number of `wanted`, which starts at `start`, as far as `bytes`. */
static bool has_numbers(const yoke_layout *wanted, uint64_t start, const yoke_layout *given,
                        uint64_t bytes) {
    if (wanted->flags & YOKE_LAYOUT_UNION)
        return true;
    /* The first element stands for all those of an array of any length. */
    uint64_t count = wanted->axes && !wanted->shape[0] ? 1 : layout_count(wanted);
    for (uint64_t index = 0; index < count; index++) {
        uint64_t at = start + (index ? layout_element_offset(wanted, index) : 0);
        if (at >= bytes)
            break;
        if (!YOKE_IS_STRUCT(wanted->type) &&
            !has_number(given, at % type_size(given->type), wanted))
            return false;
        for (uint32_t i = 0; i < wanted->field_count; i++) {
            const yoke_layout *field = yoke_layout_field(wanted, i);
            if (!after_padding_word(field_name(field)) &&
                !has_numbers(field, at + field->offset, given, bytes))
                return false;
        }
    }
    return true;
}

static bool has_field(const yoke_layout *record, const char *name) {
    for (uint32_t i = 0; i < record->field_count && *name; i++)
        if (strcmp(field_name(yoke_layout_field(record, i)), name) == 0)
            return true;
    return false;
}

/* The field of `given` that starts at `offset`, or NULL. It is usually the one at `index`. */
static const yoke_layout *field_at(const yoke_layout *given, uint64_t offset, uint32_t index) {
    for (uint32_t i = 0; i < given->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(given, (index + i) % given->field_count);
        if (field->offset == offset)
            return field;
    }
    return NULL;
}

static bool have_same_shape(const yoke_layout *a, const yoke_layout *b) {
    bool same = a->axes == b->axes && type_size(a->type) == type_size(b->type) &&
                YOKE_IS_STRUCT(a->type) == YOKE_IS_STRUCT(b->type);
    for (uint32_t axis = 0; same && axis < a->axes; axis++)
        same = a->shape[axis] == b->shape[axis] && layout_stride(a, axis) == layout_stride(b, axis);
    return same;
}

/* The kernel's field that differs, and then the fields that hold it. */
typedef struct trail {
    const char *names[LAYOUT_MAX_DEPTH + 1];
    size_t count;
} trail;

static bool structs_differ(const yoke_layout *wanted, const yoke_layout *given, uint64_t bytes,
                           trail *where);

/* Two fields of the same shape, the usual case, are compared without visiting each element. */
static bool field_differs(const yoke_layout *wanted, uint32_t index, const yoke_layout *given,
                          uint64_t bytes, trail *where) {
    const yoke_layout *field = yoke_layout_field(wanted, index),
                      *twin = field_at(given, field->offset, index);
    bool same_name = twin && strcmp(field_name(field), field_name(twin)) == 0;
    if (field_is_surely_padding(field) || (!same_name && after_padding_word(field_name(field))))
        return false;
    if (twin && !(given->flags & YOKE_LAYOUT_UNION)) {
        if (!same_name && has_field(given, field_name(field)) &&
            has_field(wanted, field_name(twin)))
            return true;
        if (have_same_shape(field, twin) && YOKE_IS_STRUCT(field->type))
            return structs_differ(field, twin, type_size(field->type), where);
        if (have_same_shape(field, twin) && numbers_agree(field, twin))
            return false;
    }
    return !has_numbers(field, field->offset, given, bytes);
}

static bool structs_differ(const yoke_layout *wanted, const yoke_layout *given, uint64_t bytes,
                           trail *where) {
    for (uint32_t i = 0; i < wanted->field_count && !(wanted->flags & YOKE_LAYOUT_UNION); i++) {
        if (field_differs(wanted, i, given, bytes, where)) {
            where->names[where->count++] = field_name(yoke_layout_field(wanted, i));
            return true;
        }
    }
    return false;
}

static __attribute__((noinline)) yoke_status
refuse_mismatch(const yoke_layout *wanted, const yoke_layout *given, const trail *where) {
    phrase field = {0}, ours = {0}, theirs = {0};
    for (size_t i = where->count; i-- > 0;)
        phrase_add(&field, "%s%s%s", field.length ? "." : ", which differs at the field '",
                   where->names[i], i ? "" : "'");
    fields_describe(&ours, wanted);
    describe_element(&theirs, given);
    return error_set(YOKE_ERROR_ARGUMENT,
                     "got another layout%s; use the kernel's, or mark the argument raw\n"
                     "  kernel: %s\n  given:  %s",
                     field.text, ours.text, theirs.text);
}

yoke_status fields_check(const yoke_layout *wanted, const yoke_layout *given, uint64_t bytes) {
    TRY(fields_validate(given));
    trail where = {.count = 0};
    bool differ = wanted->field_count && !wanted->axes
                      ? structs_differ(wanted, given, bytes, &where)
                      : !has_numbers(wanted, 0, given, bytes);
    return differ ? refuse_mismatch(wanted, given, &where) : YOKE_OK;
}
