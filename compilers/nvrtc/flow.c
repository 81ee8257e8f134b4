/* Finds loops in PTX that can be entered at more than one place: irreducible control flow. NVIDIA's
 * optimizer (driver 580) gives wrong results for some of those. */
#include "ptx.h"
#include "tokens.h"

#include "common/name_table.h"
#include "compilers/source_text.h"

/* A label, and the code up to the next one. */
typedef struct block {
    struct block *next;        /* in the list of all */
    struct block *merged_into; /* or NULL */
    struct block *source;      /* one block that leads here, or NULL */
    bool has_more_sources, is_unreachable;
} block;

typedef struct edge {
    block *from, *to;
} edge;

typedef struct graph {
    block start;       /* stands for the start of every function; the other blocks follow it */
    text edges;        /* an array of them; it also fails when the pool runs out */
    name_table labels; /* of the function that is being read */
    arena pool;
} graph;

static block *block_named(graph *self, span label) {
    block *found = name_table_find(&self->labels, label);
    if (found)
        return found;
    found = arena_array(&self->pool, 1, sizeof *found);
    self->edges.failed |= !found || !name_table_add(&self->labels, &self->pool, label, found);
    if (found) {
        found->next = self->start.next;
        self->start.next = found;
    }
    return found;
}

/* `from` is NULL for code that follows a jump and has no label. */
static void add_edge(graph *self, block *from, block *to) {
    if (from && to)
        text_append(&self->edges, &(edge){from, to}, sizeof(edge));
}

/* Adds an edge to each label that the statement names, and returns its semicolon. */
static span add_targets(graph *self, block *from, span word) {
    while ((word = next(word)).length && !span_is(word, ";"))
        if (in_word(*word.start) && *word.start != '%')
            add_edge(self, from, block_named(self, word));
    return word;
}

/* Inner braces hold inline assembly, whose labels are its own, so they are passed over. */
static void read_graph(graph *self, const char *ptx) {
    block *current = NULL;
    int depth = 0;
    bool is_guarded = false;
    for (span word = first_token(ptx); word.length; word = next(word)) {
        if (span_is(word, "{") && depth++ == 0) {
            current = &self->start;
            self->labels = (name_table){0};
        }
        depth -= span_is(word, "}");
        if (depth != 1)
            continue;
        bool is_label =
            in_word(*word.start) && span_end(word)[0] == ':' && span_end(word)[1] != ':';
        if (is_label && span_is(next(next(word)), ".branchtargets")) { /* the table of a brx */
            word = add_targets(self, block_named(self, word), word);
        } else if (is_label) {
            add_edge(self, current, block_named(self, word));
            current = block_named(self, word);
        } else if (span_is_one_of(word, "bra brx ret exit")) {
            word = add_targets(self, current, word);
            current = is_guarded ? current : NULL;
        }
        is_guarded = span_is(word, "@") || (is_guarded && !span_is(word, ";"));
    }
}

static block *root_of(block *self) {
    for (; self->merged_into; self = self->merged_into)
        if (self->merged_into->merged_into) /* shortens the way for the next time */
            self->merged_into = self->merged_into->merged_into;
    return self;
}

static void find_sources(graph *self) {
    for (block *each = &self->start; each; each = each->next) {
        each->source = NULL;
        each->has_more_sources = false;
    }
    const edge *edges = (const void *)self->edges.data;
    for (size_t i = 0; i < self->edges.size / sizeof *edges; i++) {
        block *from = root_of(edges[i].from), *to = root_of(edges[i].to);
        if (from != to && !from->is_unreachable) {
            to->has_more_sources |= to->source && to->source != from;
            to->source = from;
        }
    }
}

/* Merges each block that only one other leads to into that one, and drops each that none leads to.
 * A graph is reducible if, in the end, no block is left that several lead to. */
static bool reduces(graph *self) {
    bool has_changed = true, has_rest = false;
    while (has_changed) {
        has_changed = has_rest = false;
        find_sources(self);
        for (block *each = self->start.next; each; each = each->next) {
            has_rest |= each->has_more_sources;
            if (each->merged_into || each->is_unreachable || each->has_more_sources)
                continue;
            if (!each->source)
                each->is_unreachable = true;
            else if (root_of(each->source) != each)
                each->merged_into = each->source;
            has_changed = true;
        }
    }
    return !has_rest;
}

bool ptx_check_flow(const char *ptx, bool *is_reducible) {
    graph self = {0};
    read_graph(&self, ptx);
    bool is_whole = !self.edges.failed;
    *is_reducible = reduces(&self);
    text_free(&self.edges);
    arena_free(&self.pool);
    return is_whole;
}

/* A source needs one of these two statements to jump into a loop. Irreducible loops that a compiler
 * has made by itself have shown no fault, and keep their speed. */
static bool may_jump(const yoke_plugin_source *source) {
    gathered_text whole = {0};
    gather_source(&whole, source);
    bool may = whole.is_unsure || gathered_has(&whole, "goto") || gathered_has(&whole, "switch");
    text_free(&whole.all);
    return may;
}

bool ptx_guard_loops(const yoke_plugin_source *source, const char *ptx, compiler_output *output) {
    bool is_reducible = true;
    if (may_jump(source) && !ptx_check_flow(ptx, &is_reducible))
        output->log.failed = true;
    if (is_reducible)
        return false;
    output->must_not_be_optimized = true;
    text_add(
        &output->log,
        "%s: warning: a loop has more than one way in, which NVIDIA's optimizer can get "
        "wrong, so it is turned off; for speed, remove the goto or case that jumps into the loop\n",
        source->name);
    return true;
}
