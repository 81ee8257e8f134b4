/* Finds loops in PTX that can be entered at more than one place: irreducible control flow. */
#include "ptx.h"

#include "common/words.h"
#include <string.h>

/* A label, and the code up to the next one. Block 0 stands for the start of every function. */
typedef struct block {
    const char *name;
    size_t length;
    size_t merged_into; /* itself at first */
    size_t source;      /* the one block that leads here, or NONE or SEVERAL */
} block;

typedef struct edge {
    size_t from, to;
    const char *label; /* of a branch, until `to` is known */
} edge;

#define NONE SIZE_MAX
#define SEVERAL (SIZE_MAX - 1)
#define LABEL_END ";: \t\n"

static void read_graph(const char *ptx, text *blocks, text *edges) {
    size_t current = 0;
    bool falls_through = false;
    text_append(blocks, &(block){.name = ""}, sizeof(block));
    for (const char *line = ptx; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        const char *word = line + strspn(line, " \t");
        size_t length = strcspn(word, LABEL_END);
        bool is_guarded = *word == '@';
        const char *operation = is_guarded ? word + length + strspn(word + length, " \t") : word;
        if (*line == '{') {
            current = 0;
            falls_through = true;
        } else if (word == line && length && word[length] == ':') {
            size_t next = blocks->size / sizeof(block);
            text_append(blocks, &(block){word, length, next, NONE}, sizeof(block));
            if (falls_through)
                text_append(edges, &(edge){current, next, NULL}, sizeof(edge));
            current = next;
            falls_through = true;
        } else if (text_starts(operation, "bra")) {
            const char *label = operation + strcspn(operation, LABEL_END);
            text_append(edges, &(edge){current, 0, label + strspn(label, " \t")}, sizeof(edge));
            falls_through = is_guarded;
        } else if (text_starts(word, "ret;") || text_starts(word, "exit;")) {
            falls_through = false;
        }
    }
}

static size_t block_named(const block *blocks, size_t count, const char *label) {
    size_t length = strcspn(label, LABEL_END);
    for (size_t i = 1; i < count; i++)
        if (blocks[i].length == length && memcmp(blocks[i].name, label, length) == 0)
            return i;
    return 0;
}

static size_t root_of(block *blocks, size_t index) {
    while (blocks[index].merged_into != index)
        index = blocks[index].merged_into = blocks[blocks[index].merged_into].merged_into;
    return index;
}

/* Merges each block that only one other leads to into that one. A graph is reducible if this leaves
 * no block that several lead to. */
static bool reduces(block *blocks, size_t count, const edge *edges, size_t edge_count) {
    for (;;) {
        for (size_t i = 0; i < count; i++)
            blocks[i].source = NONE;
        for (size_t i = 0; i < edge_count; i++) {
            size_t from = root_of(blocks, edges[i].from), to = root_of(blocks, edges[i].to);
            if (from != to)
                blocks[to].source =
                    blocks[to].source == NONE || blocks[to].source == from ? from : SEVERAL;
        }
        bool has_merged = false, has_rest = false;
        for (size_t i = 1; i < count; i++) {
            has_rest |= blocks[i].source == SEVERAL;
            if (blocks[i].source < SEVERAL && root_of(blocks, blocks[i].source) != i) {
                blocks[i].merged_into = blocks[i].source;
                has_merged = true;
            }
        }
        if (!has_merged)
            return !has_rest;
    }
}

bool ptx_check_flow(const char *ptx, bool *is_reducible) {
    text block_list = {0}, edge_list = {0};
    read_graph(ptx, &block_list, &edge_list);
    bool is_whole = !block_list.failed && !edge_list.failed;
    if (is_whole) {
        block *blocks = (block *)block_list.data;
        edge *edges = (edge *)edge_list.data;
        size_t count = block_list.size / sizeof *blocks,
               edge_count = edge_list.size / sizeof *edges;
        for (size_t i = 0; i < edge_count; i++)
            if (edges[i].label)
                edges[i].to = block_named(blocks, count, edges[i].label);
        *is_reducible = reduces(blocks, count, edges, edge_count);
    }
    text_free(&block_list);
    text_free(&edge_list);
    return is_whole;
}
