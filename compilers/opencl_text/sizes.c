#include "sizes.h"

#include "common/name_table.h"
#include "common/opencl_c.h"

#include <stdlib.h>

#define HUGE_NUMBER ((uint64_t)1 << 31)

enum {
    MAX_DEPTH = 64,
    UNKNOWN_NUMBER = 4096,
    UNKNOWN_BYTES = OPENCL_C_WIDE_ALIGNMENT /* of the largest built-in type */
};

/* Where a name is defined. */
typedef struct definition {
    struct definition *next; /* of the same name */
    const token *name;
    const token *start; /* of a macro's or a constant's value, or of a type's declaration */
    bool is_type;
    bool is_visited;
    uint64_t value; /* the number, or the type's bytes, once visited */
} definition;

struct sizes {
    name_table definitions;
    unsigned depth;
};

static uint64_t capped(uint64_t number) {
    return number < HUGE_NUMBER ? number : HUGE_NUMBER;
}

static bool ends_statement(const token *at) {
    return at->kind == TOKEN_END || at->kind == TOKEN_DIRECTIVE_END || token_is_one_of(at, "; { }");
}

/* The name that the typedef at `at` declares. */
static const token *typedef_name(const token *at) {
    const token *name = at;
    for (; at->kind != TOKEN_END && !token_is(at, ";"); at = token_skip(at))
        if (at->kind == TOKEN_WORD && !token_is(at + 1, "("))
            name = at;
    return name;
}

static definition definition_at(const token *at) {
    if (at->kind == TOKEN_DIRECTIVE && token_is(at + 1, "define")) {
        bool takes_arguments = token_is(at + 3, "(") && !at[3].follows_space;
        return (definition){.name = at + 2, .start = takes_arguments ? NULL : at + 3};
    }
    if (at->kind == TOKEN_WORD && token_is(at + 1, "=") && !token_is(at + 2, "="))
        return (definition){.name = at, .start = at + 2};
    if (token_is(at, "typedef"))
        return (definition){.name = typedef_name(at), .start = at + 1, .is_type = true};
    if (token_is_one_of(at, "struct union") && token_is(at + 2, "{"))
        return (definition){.name = at + 1, .start = at, .is_type = true};
    return (definition){0};
}

sizes *sizes_create(arena *pool, const token *first) {
    sizes *self = arena_array(pool, 1, sizeof *self);
    bool is_constant = false; /* only a constant's `=` gives a name a value for good */
    for (const token *at = first; self && at->kind != TOKEN_END; at++) {
        is_constant = token_is_one_of(at, "const constant __constant enum") ||
                      (is_constant && !token_is_one_of(at, "; } )"));
        definition found = definition_at(at);
        if (!found.start || (found.name == at && !is_constant))
            continue;
        definition *added = arena_array(pool, 1, sizeof *added);
        found.next = name_table_find(&self->definitions, found.name->text);
        if (!added || !name_table_add(&self->definitions, pool, found.name->text, added))
            return NULL;
        *added = found;
    }
    return self;
}

static uint64_t evaluate(sizes *self, const token *at, bool is_bracketed);
static uint64_t measure(sizes *self, const token *at, const token *end, bool counts_all);

static uint64_t value_of(sizes *self, definition *known) {
    if (known->is_visited || self->depth == MAX_DEPTH)
        return known->value;
    known->is_visited = true;
    self->depth++;
    const token *at = known->start;
    if (known->is_type) {
        const token *end = at;
        while (end->kind != TOKEN_END && !token_is(end, ";"))
            end = token_skip(end);
        known->value = measure(self, at, end, true);
    } else {
        known->value = evaluate(self, at, false);
    }
    self->depth--;
    return known->value;
}

/* The largest number or type of this name, or 0. */
static uint64_t look_up(sizes *self, const token *name, bool is_type) {
    uint64_t most = 0;
    definition *known = name_table_find(&self->definitions, name->text);
    for (; known; known = known->next) {
        uint64_t value = known->is_type == is_type ? value_of(self, known) : 0;
        most = value > most ? value : most;
    }
    return most;
}

/* The bytes of a built-in number or vector, or 0. */
static uint64_t built_in_bytes(const token *name) {
    char spelled[16] = "";
    yoke_param param = {0};
    if ((size_t)name->text.length < sizeof spelled)
        memcpy(spelled, name->text.start, (size_t)name->text.length);
    opencl_c_match_type(&param, spelled);
    return param.size;
}

static uint64_t operand(sizes *self, const token *at) {
    if (at->kind == TOKEN_NUMBER)
        return capped(strtoull(at->text.start, NULL, 0));
    if (token_is(at, "(") && self->depth < MAX_DEPTH) {
        self->depth++;
        uint64_t value = evaluate(self, at + 1, true);
        self->depth--;
        return value;
    }
    /* A call counts as the product of its arguments, and a type as its bytes. */
    if (at->kind != TOKEN_WORD || token_is(at + 1, "("))
        return 1;
    uint64_t value = built_in_bytes(at) + look_up(self, at, false);
    return value ? value : UNKNOWN_NUMBER;
}

/* A bound on the expression that starts at `at`. What is subtracted or divided by is left out. */
static uint64_t evaluate(sizes *self, const token *at, bool is_bracketed) {
    uint64_t sum = 0, product = 1;
    for (; !ends_statement(at) && !token_is_one_of(at, ") ]"); at = token_skip(at)) {
        if (token_is(at, ",") && !is_bracketed)
            break;
        if (token_is_one_of(at, "+ | ? :")) {
            sum = capped(sum + product);
            product = 1;
        } else if (token_is(at, "<<")) {
            uint64_t shift = operand(self, ++at);
            product = capped((sum + product) << (shift < 31 ? shift : 31));
            sum = 0;
        } else if (token_is_one_of(at, "- / %") && !ends_statement(at + 1)) {
            at++;
        } else {
            product = capped(product * operand(self, at));
        }
    }
    return capped(sum + product);
}

/* The bytes of what is declared: of private arrays and structs or, if it `counts_all`, of numbers
 * too. A variable is a word that follows a type's name, or a comma after such a word. */
static uint64_t measure(sizes *self, const token *at, const token *end, bool counts_all) {
    uint64_t total = 0, element = 0;
    bool is_private = true, is_struct = false;
    for (const token *before = NULL; at < end; before = at++) {
        if (ends_statement(at) || token_is(at, "(")) {
            is_private = true;
            element = 0;
        }
        if (token_is_one_of(at, "local __local constant __constant global __global typedef"))
            is_private = false;
        /* A named struct's fields count where a variable has that type. */
        if (!counts_all && token_is(at + 1, "{") && before &&
            token_is_one_of(before, "struct union typedef")) {
            at = token_skip(at + 1) - 1;
            continue;
        }
        if (at->kind != TOKEN_WORD || !before || !token_is_one_of(at + 1, "[ ; , ="))
            continue;
        if (before->kind == TOKEN_WORD && !token_is_one_of(before, "return else do goto define")) {
            uint64_t named = look_up(self, before, true);
            is_struct = named > UNKNOWN_BYTES;
            element = built_in_bytes(before) + named;
            element = element ? element : UNKNOWN_BYTES;
        } else if (!token_is(before, ",")) {
            continue;
        }
        uint64_t bytes =
            is_private && (counts_all || is_struct || token_is(at + 1, "[")) ? element : 0;
        for (; bytes && token_is(at + 1, "["); at = token_skip(at + 1) - 1)
            bytes = capped(bytes * evaluate(self, at + 2, true));
        total = capped(total + bytes);
    }
    return total;
}

uint64_t sizes_declared(sizes *self, const token *at, const token *end) {
    return measure(self, at, end, false);
}
