#include "dwarf.h"

#include "common/words.h"
#include <stdlib.h>

enum { TAG_PARAMETER_PACK = 0x4108 };
enum {
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_OFFSET = 0x0c,
    AT_BIT_SIZE = 0x0d,
    AT_LOW_PC = 0x11,
    AT_UPPER_BOUND = 0x2f,
    AT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_SPECIFICATION = 0x47,
    AT_TYPE = 0x49,
    AT_DATA_BIT_OFFSET = 0x6b,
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
    FORM_STRP = 0x0e,
    FORM_UDATA = 0x0f,
    FORM_REF_ADDR = 0x10,
    FORM_REF4 = 0x13,
    FORM_SEC_OFFSET = 0x17,
    FORM_EXPRLOC = 0x18,
    FORM_FLAG_PRESENT = 0x19
};
enum { OP_PLUS_UCONST = 0x23, MAX_ABBREVIATIONS = 1024 };

typedef struct cursor {
    const uint8_t *at, *end;
    bool failed;
} cursor;

/* A debugging information entry, which refers to others by their offsets. */
typedef struct entry {
    debug_node node;
    uint64_t offset, type, specification, origin;
    size_t parent; /* its index; SIZE_MAX for none */
} entry;

typedef struct reader {
    const dwarf_sections *sections;
    cursor info;
    uint64_t unit_start, version; /* of the compilation unit that is being read */
    text entries;                 /* an array of them, by offset */
} reader;

static cursor cursor_at(span section, uint64_t offset) {
    const uint8_t *start = (const uint8_t *)section.start;
    bool is_inside = offset < (uint64_t)section.length;
    return is_inside ? (cursor){start + offset, start + section.length, false}
                     : (cursor){start, start, true};
}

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
    const char *string = (const char *)c->at;
    if (!c->failed)
        skip(c, strnlen(string, (size_t)(c->end - c->at)) + 1);
    return c->failed || !*string ? NULL : string;
}

/* Of all expressions, only "add a constant" matters: it is how DWARF 2 gives a member's offset. */
static uint64_t read_block(cursor *c, uint64_t bytes) {
    cursor block = *c;
    skip(c, bytes);
    return bytes && read_fixed(&block, 1) == OP_PLUS_UCONST ? read_leb128(&block) : 0;
}

/* A reference becomes an offset in the section. */
static uint64_t read_value(reader *r, uint64_t form) {
    cursor *c = &r->info;
    switch (form) {
    case FORM_DATA1:
    case FORM_FLAG:
        return read_fixed(c, 1);
    case FORM_DATA2:
        return read_fixed(c, 2);
    case FORM_DATA4:
    case FORM_STRP:
    case FORM_SEC_OFFSET:
        return read_fixed(c, 4);
    case FORM_REF4:
        return r->unit_start + read_fixed(c, 4);
    case FORM_REF_ADDR:
        return read_fixed(c, r->version == 2 ? 8 : 4);
    case FORM_DATA8:
    case FORM_ADDR:
        return read_fixed(c, 8);
    case FORM_SDATA:
    case FORM_UDATA:
        return read_leb128(c);
    case FORM_BLOCK:
    case FORM_EXPRLOC:
        return read_block(c, read_leb128(c));
    case FORM_BLOCK1:
    case FORM_BLOCK2:
    case FORM_BLOCK4:
        return read_block(c, read_fixed(c, form == FORM_BLOCK1 ? 1 : form == FORM_BLOCK2 ? 2 : 4));
    default:
        c->failed |= form != FORM_FLAG_PRESENT;
        return 1;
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

static void set_number(entry *found, uint64_t attribute, uint64_t value) {
    debug_node *node = &found->node;
    if (attribute == AT_TYPE)
        found->type = value;
    else if (attribute == AT_SPECIFICATION)
        found->specification = value;
    else if (attribute == AT_ORIGIN)
        found->origin = value;
    else if (attribute == AT_LOW_PC)
        node->address = value;
    else if (attribute == AT_BYTE_SIZE)
        node->size = value;
    else if (attribute == AT_ENCODING)
        node->encoding = (unsigned)value;
    else if (attribute == AT_COUNT || attribute == AT_UPPER_BOUND)
        node->count = (uint32_t)(value + (attribute == AT_UPPER_BOUND)); /* "-1" gives 0 */
    else if (attribute == AT_MEMBER_LOCATION || attribute == AT_DATA_BIT_OFFSET)
        node->bit_offset = attribute == AT_MEMBER_LOCATION ? 8 * value : value;
    else if (attribute == AT_BIT_SIZE)
        node->bit_size = value;
    else if (attribute == AT_DECLARATION)
        node->is_static = value != 0;
}

/* Returns whether the entry has children. */
static bool read_entry(reader *r, cursor layout, entry *found) {
    debug_node *node = &found->node;
    node->tag = (unsigned)read_leb128(&layout);
    bool has_children = read_fixed(&layout, 1) != 0;
    uint64_t bits_above = UINT64_MAX;
    for (uint64_t attribute; (attribute = read_leb128(&layout)) != 0;) {
        uint64_t form = read_leb128(&layout);
        const char *string = form == FORM_STRING ? read_string(&r->info) : NULL;
        uint64_t value = form == FORM_STRING ? 0 : read_value(r, form);
        if (form == FORM_STRP) {
            cursor shared = cursor_at(r->sections->strings, value);
            string = read_string(&shared);
        }
        if (attribute == AT_NAME)
            node->name = string;
        else if (attribute == AT_LINKAGE || attribute == AT_MIPS_LINKAGE)
            node->symbol = string;
        else if (attribute == AT_BIT_OFFSET)
            bits_above = value;
        else
            set_number(found, attribute, value);
    }
    if (node->tag == DEBUG_MEMBER && node->name && text_starts(node->name, "__b_"))
        node->name = NULL; /* NVRTC's way to list a base class */
    /* The older way to place a bit-field counts down from the top of the word that holds it. */
    if (bits_above <= 8 * node->size)
        node->bit_offset += 8 * node->size - bits_above - node->bit_size;
    return has_children;
}

static uint64_t offset_now(const reader *r) {
    return (uint64_t)((const char *)r->info.at - r->sections->info.start);
}

static void read_unit(reader *r) {
    r->unit_start = offset_now(r);
    uint64_t end = r->unit_start + 4 + read_fixed(&r->info, 4);
    r->version = read_fixed(&r->info, 2);
    r->info.failed |= r->version > 4;
    cursor abbreviations = cursor_at(r->sections->abbreviations, read_fixed(&r->info, 4));
    skip(&r->info, 1); /* the size of an address */
    const uint8_t *layouts[MAX_ABBREVIATIONS] = {0};
    index_abbreviations(abbreviations, layouts);
    size_t parent = SIZE_MAX;
    while (offset_now(r) < end && r->info.at < r->info.end && !r->entries.failed) {
        entry found = {.offset = offset_now(r), .parent = parent};
        uint64_t code = read_leb128(&r->info);
        if (code == 0 && parent != SIZE_MAX)
            parent = ((const entry *)r->entries.data)[parent].parent;
        if (code == 0)
            continue;
        r->info.failed |= code >= MAX_ABBREVIATIONS || !layouts[code];
        if (r->info.failed)
            return;
        if (read_entry(r, (cursor){layouts[code], abbreviations.end, false}, &found))
            parent = r->entries.size / sizeof found;
        text_append(&r->entries, &found, sizeof found);
    }
}

static int compare_offset(const void *key, const void *element) {
    uint64_t offset = *(const uint64_t *)key;
    uint64_t other = ((const entry *)element)->offset;
    return (offset > other) - (offset < other);
}

/* g++ puts the parameters of a pack under an entry of their own. */
static size_t parent_of(const entry *entries, size_t index) {
    size_t parent = entries[index].parent;
    bool is_pack = parent != SIZE_MAX && entries[parent].node.tag == TAG_PARAMETER_PACK;
    return is_pack ? entries[parent].parent : parent;
}

/* `children` has room for every node. */
static void link_nodes(entry *entries, size_t count, debug_node *nodes,
                       const debug_node **children) {
    for (size_t i = 0; i < count; i++)
        if (parent_of(entries, i) != SIZE_MAX)
            entries[parent_of(entries, i)].node.child_count++;
    for (size_t i = 0; i < count; i++) {
        const entry *type = bsearch(&entries[i].type, entries, count, sizeof *type, compare_offset);
        const entry *declared =
            bsearch(&entries[i].specification, entries, count, sizeof *type, compare_offset);
        const entry *origin =
            bsearch(&entries[i].origin, entries, count, sizeof *type, compare_offset);
        nodes[i] = entries[i].node;
        nodes[i].origin = origin ? &nodes[origin - entries] : NULL;
        nodes[i].type = type ? &nodes[type - entries] : NULL;
        if (declared && !nodes[i].symbol)
            nodes[i].symbol = declared->node.symbol ? declared->node.symbol : declared->node.name;
        nodes[i].children = children;
        children += nodes[i].child_count;
        nodes[i].child_count = 0;
        if (parent_of(entries, i) != SIZE_MAX) {
            debug_node *parent = &nodes[parent_of(entries, i)];
            parent->children[parent->child_count++] = &nodes[i];
        }
    }
}

yoke_status dwarf_read(const dwarf_sections *sections, arena *pool, const debug_node **nodes,
                       size_t *count) {
    reader r = {.sections = sections, .info = cursor_at(sections->info, 0)};
    while (!r.info.failed && r.info.at < r.info.end && !r.entries.failed)
        read_unit(&r);
    *count = r.entries.size / sizeof(entry);
    debug_node *made = arena_array(pool, *count, sizeof *made);
    const debug_node **children = arena_array(pool, *count, sizeof *children);
    yoke_status status = !made || !children || r.entries.failed ? YOKE_ERROR_HOST_MEMORY
                         : r.info.failed                        ? YOKE_ERROR_BUILD
                                                                : YOKE_OK;
    if (status == YOKE_OK)
        link_nodes((entry *)r.entries.data, *count, made, children);
    *nodes = made;
    text_free(&r.entries);
    return status;
}
