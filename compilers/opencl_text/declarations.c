#include "declarations.h"

#include "common/layout.h"
#include "common/words.h"

typedef struct parser {
    arena *pool;
    declarations *found;
    const token *at;
    unsigned depth;
    bool failed; /* memory ran out */
} parser;

static void read_declaration(parser *self, declaration ***fields);

static declaration *find(declaration *list, span name) {
    while (list && !span_is(name, list->name))
        list = list->next;
    return list;
}

/* `name` may be NULL. On failure the parser stops. */
static declaration *copy_of(parser *self, declaration type, const token *name) {
    declaration *made = arena_array(self->pool, 1, sizeof *made);
    type.name = name ? arena_format(self->pool, "%.*s", SPAN(name->text)) : NULL;
    type.next = NULL;
    self->failed |= !made || (name && !type.name);
    if (self->failed)
        return NULL;
    *made = type;
    return made;
}

static void push(declaration **list, declaration *added) {
    if (!added)
        return;
    added->next = *list;
    *list = added;
}

static bool is_done(const parser *self) {
    return self->failed || self->at->kind == TOKEN_END;
}

/* Skips one attribute, or another word of that form. */
static bool skip_attribute(parser *self) {
    bool is_attribute = token_is_one_of(self->at, "__attribute__ __attribute _Alignas alignas "
                                                  "_Pragma typeof __typeof__ _Static_assert");
    if (is_attribute)
        self->at = token_skip(self->at + 1);
    return is_attribute;
}

/* The record that a tag names, which is new if the tag is, or if there is none. */
static record *record_for(parser *self, const token *tag) {
    declaration *known = tag ? find(self->found->tags, tag->text) : NULL;
    if (known)
        return known->record;
    record *made = arena_array(self->pool, 1, sizeof *made);
    self->failed |= !made;
    known = made && tag ? copy_of(self, (declaration){.record = made}, tag) : NULL;
    push(&self->found->tags, known);
    if (known)
        made->tag = known->name;
    return made;
}

/* Reads from the word `struct`, `union` or `enum` to the end of the type. */
static declaration read_tagged_type(parser *self) {
    const token *keyword = self->at++;
    while (skip_attribute(self))
        continue;
    const token *tag = self->at->kind == TOKEN_WORD ? self->at++ : NULL;
    declaration type = {.is_signless = token_is(keyword, "enum")};
    if (!type.is_signless)
        type.record = record_for(self, tag);
    if (!token_is(self->at, "{"))
        return type;
    const token *end = token_skip(self->at++);
    if (type.record && self->depth < LAYOUT_MAX_DEPTH) {
        type.record->is_union = token_is(keyword, "union");
        declaration **last = &type.record->fields;
        self->depth++;
        while (self->at < end - 1 && !is_done(self))
            read_declaration(self, &last);
        self->depth--;
    }
    self->at = end;
    return type;
}

/* What has been read of a declaration: its type, and the declarator that the parser is in. */
typedef struct statement {
    declaration base;
    bool is_typedef;
    const token *name; /* the last word so far */
    unsigned axes;
    bool is_pointer;
} statement;

/* Takes the word as the declarator's name. The word before it was then part of the type, and may
 * name a typedef. */
static void note_word(parser *self, statement *now) {
    const declaration *named = now->name ? find(self->found->typedefs, now->name->text) : NULL;
    if (named) {
        now->base = *named;
        now->base.type_name = named->name;
    }
    now->name = self->at++;
}

static void end_declarator(parser *self, statement *now, declaration ***fields) {
    declaration type = now->is_pointer ? (declaration){.is_signless = true} : now->base;
    type.axes += now->axes;
    bool is_nameless_member = !now->name && type.record && !type.record->tag;
    if (fields && (now->name || is_nameless_member) && (**fields = copy_of(self, type, now->name)))
        *fields = &(**fields)->next;
    if (!fields && now->name && now->is_typedef)
        push(&self->found->typedefs, copy_of(self, type, now->name));
    *now = (statement){.base = now->base, .is_typedef = now->is_typedef};
}

/* Reads up to a semicolon, or the end of a function. Within a struct, `fields` points to where the
 * next field goes; at file scope it is NULL. */
static void read_declaration(parser *self, declaration ***fields) {
    statement now = {0};
    while (!is_done(self)) {
        const token *at = self->at;
        if (skip_attribute(self))
            continue;
        if (token_is_one_of(at, "struct union enum")) {
            now.base = read_tagged_type(self);
            now.name = NULL;
        } else if (token_is_one_of(at, "typedef const volatile restrict")) {
            now.is_typedef |= token_is(self->at++, "typedef");
        } else if (at->kind == TOKEN_WORD) {
            note_word(self, &now);
        } else if (token_is(at, "(") && token_is(at + 1, "*")) {
            /* In `float (*rows)[4]`, the axes belong to what is pointed to. */
            const token *end = token_skip(at);
            for (self->at++; self->at < end; self->at = token_skip(self->at)) {
                now.name = self->at->kind == TOKEN_WORD ? self->at : now.name;
                now.axes += token_is(self->at, "[");
            }
            while (token_is(self->at, "["))
                self->at = token_skip(self->at);
            now.is_pointer = true;
        } else {
            self->at = token_skip(at);
            now.is_pointer |= token_is(at, "*");
            now.axes += token_is(at, "[");
            if (token_is_one_of(at, ", ;"))
                end_declarator(self, &now, fields);
            if (token_is_one_of(at, "; { }"))
                return;
        }
    }
}

bool declarations_read(arena *pool, const token *first, declarations *self) {
    parser state = {.pool = pool, .found = self, .at = first};
    while (!is_done(&state))
        read_declaration(&state, NULL);
    return !state.failed;
}

const declaration *declarations_find(const declarations *self, const char *spelled) {
    const char *end = strchr(spelled, '\0'), *space = strchr(spelled, ' ');
    return space ? find(self->tags, span_between(space + 1, end))
                 : find(self->typedefs, span_between(spelled, end));
}
