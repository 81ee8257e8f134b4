/* Reads parameters' names and types from the DWARF 2 in a debug build's PTX. That is the compiler's
 * own account, so it holds through macros, includes, typedefs and templates. */
#include "signature.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_PARAMETER = 0x05,
    TAG_POINTER = 0x0f,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_SUBPROGRAM = 0x2e,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_SUBROUTINE = 0x15
};
enum {
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_ENCODING = 0x3e,
    AT_TYPE = 0x49,
    AT_LINKAGE = 0x6e,
    AT_MIPS_LINKAGE = 0x2007
};
enum {
    FORM_ADDR = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_SDATA = 0x0d,
    FORM_UDATA = 0x0f,
    FORM_REF_ADDR = 0x10,
    FORM_REF4 = 0x13,
    FORM_FLAG_PRESENT = 0x19
};
enum { ENCODING_BOOL = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, ENCODING_SIGNED_CHAR = 6 };
enum { UNIT_HEADER_BYTES = 11, MAX_ABBREVIATIONS = 1024, MAX_TYPE_DEPTH = 64 };

typedef struct cursor {
    const uint8_t *at, *end;
    bool failed;
} cursor;

/* A debugging information entry. */
typedef struct entry {
    uint64_t offset, tag, type, size, encoding;
    const char *name, *symbol;
    int64_t depth;
} entry;

typedef struct unit {
    entry *entries; /* by offset */
    size_t count, capacity;
} unit;

static void skip(cursor *c, uint64_t bytes) {
    c->failed |= bytes > (uint64_t)(c->end - c->at);
    c->at = c->failed ? c->end : c->at + bytes;
}

static uint64_t read_fixed(cursor *c, unsigned bytes) {
    const uint8_t *start = c->at;
    uint64_t value = 0;
    skip(c, bytes);
    for (unsigned i = 0; i < bytes && !c->failed; i++)
        value |= (uint64_t)start[i] << 8 * i;
    return value;
}

static uint64_t read_leb128(cursor *c) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = read_fixed(c, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return value;
    }
}

static const char *read_string(cursor *c) {
    const char *text = (const char *)c->at;
    skip(c, strnlen(text, (size_t)(c->end - c->at)) + 1);
    return c->failed ? NULL : text;
}

/* A number, or 0 after passing over a block. */
static uint64_t read_value(cursor *c, uint64_t form) {
    switch (form) {
    case FORM_DATA1:
    case FORM_FLAG:
        return read_fixed(c, 1);
    case FORM_DATA2:
        return read_fixed(c, 2);
    case FORM_DATA4:
    case FORM_REF4:
        return read_fixed(c, 4);
    case FORM_DATA8:
    case FORM_ADDR:
    case FORM_REF_ADDR:
        return read_fixed(c, 8);
    case FORM_SDATA:
    case FORM_UDATA:
        return read_leb128(c);
    case FORM_BLOCK:
        skip(c, read_leb128(c));
        return 0;
    case FORM_BLOCK1:
    case FORM_BLOCK2:
    case FORM_BLOCK4:
        skip(c, read_fixed(c, form == FORM_BLOCK1 ? 1 : form == FORM_BLOCK2 ? 2 : 4));
        return 0;
    default:
        c->failed |= form != FORM_FLAG_PRESENT;
        return 0;
    }
}

/* Notes where the layout of each kind of entry starts. */
static void index_abbreviations(cursor c, const uint8_t *layouts[MAX_ABBREVIATIONS]) {
    for (uint64_t code = read_leb128(&c); code != 0; code = read_leb128(&c)) {
        if (code < MAX_ABBREVIATIONS)
            layouts[code] = c.at;
        (void)read_leb128(&c);
        skip(&c, 1);
        while (read_leb128(&c) != 0)
            (void)read_leb128(&c);
        skip(&c, 1);
    }
}

/* Returns whether the entry has children. */
static bool read_entry(cursor *info, cursor layout, entry *found) {
    found->tag = read_leb128(&layout);
    bool has_children = read_fixed(&layout, 1) != 0;
    for (uint64_t name = read_leb128(&layout); name != 0; name = read_leb128(&layout)) {
        uint64_t form = read_leb128(&layout);
        const char *text = form == FORM_STRING ? read_string(info) : NULL;
        uint64_t value = form == FORM_STRING ? 0 : read_value(info, form);
        if (name == AT_NAME)
            found->name = text;
        else if (name == AT_LINKAGE || name == AT_MIPS_LINKAGE)
            found->symbol = text;
        else if (name == AT_TYPE)
            found->type = value;
        else if (name == AT_BYTE_SIZE)
            found->size = value;
        else if (name == AT_ENCODING)
            found->encoding = value;
    }
    return has_children;
}

static bool append(unit *u, entry found) {
    if (u->count == u->capacity) {
        entry *entries = reallocarray(u->entries, 2 * u->capacity + 64, sizeof *entries);
        if (!entries)
            return false;
        u->entries = entries;
        u->capacity = 2 * u->capacity + 64;
    }
    u->entries[u->count++] = found;
    return true;
}

static yoke_status read_unit(cursor info, cursor abbreviations, unit *u) {
    const uint8_t *layouts[MAX_ABBREVIATIONS] = {0};
    index_abbreviations(abbreviations, layouts);
    const uint8_t *start = info.at;
    skip(&info, UNIT_HEADER_BYTES);
    int64_t depth = 0;
    do {
        entry found = {.offset = (uint64_t)(info.at - start), .depth = depth};
        uint64_t code = read_leb128(&info);
        if (code == 0) {
            depth--;
            continue;
        }
        if (code >= MAX_ABBREVIATIONS || !layouts[code])
            return YOKE_ERROR_BUILD;
        depth += read_entry(&info, (cursor){layouts[code], abbreviations.end, false}, &found);
        if (!append(u, found))
            return YOKE_ERROR_HOST_MEMORY;
    } while (depth > 0 && info.at < info.end);
    return info.failed ? YOKE_ERROR_BUILD : YOKE_OK;
}

static int compare_offset(const void *key, const void *element) {
    uint64_t offset = *(const uint64_t *)key;
    uint64_t other = ((const entry *)element)->offset;
    return (offset > other) - (offset < other);
}

static const entry *type_entry(const unit *u, const entry *user) {
    return bsearch(&user->type, u->entries, u->count, sizeof *u->entries, compare_offset);
}

static c_type base_type(const char *name, uint32_t size, uint64_t encoding) {
    if (encoding == ENCODING_BOOL)
        return c_type_scalar(name, YOKE_BOOL);
    if (encoding == ENCODING_FLOAT && (size == 2 || size == 4 || size == 8))
        return c_type_scalar(name, size == 2 ? YOKE_F16 : size == 4 ? YOKE_F32 : YOKE_F64);
    c_type type =
        c_type_integer(name, size, encoding == ENCODING_SIGNED || encoding == ENCODING_SIGNED_CHAR);
    type.flags = strcmp(name, "char") == 0 ? YOKE_PARAM_SIGNLESS : 0;
    return type;
}

/* The type of `user`. `alias` names it if it has no name of its own. */
static c_type type_of(const unit *u, const entry *user, const char *alias, unsigned depth) {
    const entry *e = depth < MAX_TYPE_DEPTH ? type_entry(u, user) : NULL;
    if (!e)
        return c_type_named("void", 0);
    const char *name = e->name && *e->name ? e->name : alias;
    uint32_t size = e->size <= UINT32_MAX ? (uint32_t)e->size : 0;
    c_type type;
    switch (e->tag) {
    case TAG_BASE:
        return base_type(name, size, e->encoding);
    case TAG_ENUMERATION:
        type = c_type_integer(name, size, true);
        type.flags = YOKE_PARAM_SIGNLESS;
        return type;
    case TAG_STRUCT:
    case TAG_CLASS:
    case TAG_UNION:
        return c_type_named(name, size);
    case TAG_CONST:
        return c_type_const(type_of(u, e, alias, depth + 1));
    case TAG_POINTER:
        if (type_entry(u, e) && type_entry(u, e)->tag == TAG_SUBROUTINE)
            return c_type_integer("function pointer", 8, false);
        return c_type_pointer(type_of(u, e, alias, depth + 1));
    case TAG_TYPEDEF:
    case TAG_ARRAY: /* a pointer to rows takes a buffer of their elements */
    case TAG_VOLATILE:
    case TAG_RESTRICT:
        return type_of(u, e, name, depth + 1);
    default:
        return c_type_named("void", 0);
    }
}

/* The members of a parameter pack share one name, and keep their numbers after the first. */
static bool rename_param(signature *kernel, size_t index, const char *name) {
    if (!name || !*name)
        return true;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (strcmp(kernel->params[i].name, name) == 0)
            return true;
    char *copy = strdup(name);
    if (!copy)
        return false;
    free((char *)kernel->params[index].name);
    kernel->params[index].name = copy;
    return true;
}

static bool describe_kernel(const unit *u, const entry *function, signature *kernel) {
    const entry *params[YOKE_MAX_PARAMS];
    size_t count = 0;
    for (const entry *e = function + 1; e < u->entries + u->count && e->depth > function->depth;
         e++)
        if (e->tag == TAG_PARAMETER && e->depth == function->depth + 1 && count < YOKE_MAX_PARAMS)
            params[count++] = e;
    if (count != kernel->param_count)
        return true;
    for (size_t i = 0; i < count; i++) {
        c_type type = type_of(u, params[i], "struct", 0);
        if (c_type_fits(&type, &kernel->params[i]) && !c_type_apply(&type, &kernel->params[i]))
            return false;
        if (!rename_param(kernel, i, params[i]->name))
            return false;
    }
    return true;
}

static yoke_status describe_all(const unit *u, signature_list *list) {
    for (size_t i = 0; i < u->count; i++) {
        const entry *e = &u->entries[i];
        const char *symbol = e->symbol ? e->symbol : e->name;
        signature *kernel =
            e->tag == TAG_SUBPROGRAM && symbol ? signatures_find(list, symbol) : NULL;
        if (kernel && !describe_kernel(u, e, kernel))
            return YOKE_ERROR_HOST_MEMORY;
    }
    return YOKE_OK;
}

yoke_status dwarf_describe(const char *debug_ptx, signature_list *list) {
    uint8_t *info = NULL;
    uint8_t *abbreviations = NULL;
    size_t info_size = 0;
    size_t abbreviations_size = 0;
    unit u = {0};
    yoke_status status = ptx_read_section(debug_ptx, ".debug_info", &info, &info_size);
    if (status == YOKE_OK)
        status = ptx_read_section(debug_ptx, ".debug_abbrev", &abbreviations, &abbreviations_size);
    if (status == YOKE_OK && (!info || !abbreviations))
        status = YOKE_ERROR_BUILD;
    if (status == YOKE_OK)
        status = read_unit((cursor){info, info + info_size, false},
                           (cursor){abbreviations, abbreviations + abbreviations_size, false}, &u);
    if (status == YOKE_OK)
        status = describe_all(&u, list);
    free(u.entries);
    free(abbreviations);
    free(info);
    return status;
}
