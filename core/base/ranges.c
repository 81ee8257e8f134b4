/* The map is a treap: a search tree by position that is also a heap by random priority. */
#include "base/ranges.h"

#include <stdlib.h>

enum { MOST_SPARE_NODES = 4096 };

typedef struct range_node node;

bool ranges_grow_pool(range_pool *pool, size_t nodes) {
    while (pool->count < nodes) {
        node *added = malloc(sizeof *added);
        if (!added)
            return false;
        added->left = pool->spare;
        pool->spare = added;
        pool->count++;
    }
    return true;
}

void ranges_free_pool(range_pool *pool) {
    for (node *next; pool->spare; pool->spare = next) {
        next = pool->spare->left;
        free(pool->spare);
    }
    pool->count = 0;
}

static void recycle(range_pool *pool, node *old) {
    if (pool->count >= MOST_SPARE_NODES) {
        free(old);
        return;
    }
    old->left = pool->spare;
    pool->spare = old;
    pool->count++;
}

/* The first entry that ends after `position`. */
static node *find(const range_map *map, uint64_t position) {
    node *best = NULL;
    for (node *at = map->root; at;) {
        if (at->span.end <= position) {
            at = at->right;
            continue;
        }
        best = at;
        if (at->span.begin <= position)
            break;
        at = at->left;
    }
    return best;
}

static uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t greatest_in(const node *tree) {
    return tree ? greater(tree->value, tree->greatest_below) : 0;
}

static node *with_children(node *self, node *left, node *right) {
    self->left = left;
    self->right = right;
    self->greatest_below = greater(greatest_in(left), greatest_in(right));
    return self;
}

/* Into the entries that begin before `position`, and the others. */
static void split(node *tree, uint64_t position, node **before, node **after) {
    node *rest;
    if (!tree) {
        *before = *after = NULL;
    } else if (tree->span.begin < position) {
        split(tree->right, position, &rest, after);
        *before = with_children(tree, tree->left, rest);
    } else {
        split(tree->left, position, before, &rest);
        *after = with_children(tree, rest, tree->right);
    }
}

static node *join(node *before, node *after) {
    if (!before || !after)
        return before ? before : after;
    return before->priority > after->priority
               ? with_children(before, before->left, join(before->right, after))
               : with_children(after, join(before, after->left), after->right);
}

static void add_entry(range_pool *pool, range_map *map, range span, uint64_t value) {
    if (!pool->spare)
        (void)ranges_reserve(pool, 1);
    node *added = pool->spare, *before, *after;
    if (!added)
        return;
    pool->spare = added->left;
    pool->count--;
    pool->random = pool->random * 6364136223846793005U + 1442695040888963407U;
    *added = (node){.span = span, .value = value, .priority = pool->random};
    split(map->root, span.begin, &before, &after);
    map->root = join(join(before, added), after);
}

static node *without(node *tree, const node *old) {
    if (tree == old)
        return join(old->left, old->right);
    return old->span.begin < tree->span.begin
               ? with_children(tree, without(tree->left, old), tree->right)
               : with_children(tree, tree->left, without(tree->right, old));
}

static void remove_entry(range_pool *pool, range_map *map, node *old) {
    map->root = without(map->root, old);
    recycle(pool, old);
}

void ranges_erase(range_pool *pool, range_map *map, range span) {
    for (node *at; (at = find(map, span.begin)) && range_overlaps(at->span, span);) {
        range was = at->span;
        if (was.begin < span.begin) {
            at->span.end = span.begin;
            if (was.end > span.end)
                add_entry(pool, map, (range){span.end, was.end}, at->value);
        } else if (was.end > span.end) {
            at->span.begin = span.end;
        } else {
            remove_entry(pool, map, at);
        }
    }
}

void ranges_set(range_pool *pool, range_map *map, range span, uint64_t value) {
    node *at = find(map, span.begin);
    if (!range_size(span) || (at && at->value == value && range_contains(at->span, span)))
        return;
    ranges_erase(pool, map, span);
    node *after = find(map, span.end);
    if (after && after->span.begin == span.end && after->value == value) {
        span.end = after->span.end;
        remove_entry(pool, map, after);
    }
    node *before = span.begin ? find(map, span.begin - 1) : NULL;
    if (before && before->span.end == span.begin && before->value == value)
        before->span.end = span.end;
    else
        add_entry(pool, map, span, value);
}

void ranges_clear(range_pool *pool, range_map *map) {
    while (map->root)
        remove_entry(pool, map, map->root);
}

bool ranges_first(const range_map *map, range span, range *found, uint64_t *value) {
    const node *at = find(map, span.begin);
    if (!at || !range_overlaps(at->span, span))
        return false;
    found->begin = at->span.begin > span.begin ? at->span.begin : span.begin;
    found->end = at->span.end < span.end ? at->span.end : span.end;
    if (value)
        *value = at->value;
    return true;
}

bool ranges_gap(const range_map *map, range span, range *gap) {
    while (span.begin < span.end) {
        const node *at = find(map, span.begin);
        if (!at || at->span.begin > span.begin) {
            *gap = (range){span.begin, at && at->span.begin < span.end ? at->span.begin : span.end};
            return true;
        }
        span.begin = at->span.end;
    }
    return false;
}

/* The tree's entries all lie in `extent`. */
static uint64_t greatest_within(const node *tree, range extent, range span) {
    if (!tree || !range_overlaps(extent, span))
        return 0;
    if (range_contains(span, extent))
        return greatest_in(tree);
    uint64_t left = greatest_within(tree->left, (range){extent.begin, tree->span.begin}, span);
    uint64_t right = greatest_within(tree->right, (range){tree->span.end, extent.end}, span);
    return greater(greater(left, right), range_overlaps(tree->span, span) ? tree->value : 0);
}

uint64_t ranges_max(const range_map *map, range span) {
    return greatest_within(map->root, (range){0, UINT64_MAX}, span);
}
