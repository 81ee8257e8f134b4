/* The map is a treap: a search tree by position that is also a heap by random priority. */
#include "memory/ranges.h"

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

static void add_entry(range_pool *pool, range_map *map, range span, uint64_t value) {
    if (!pool->spare)
        (void)ranges_reserve(pool, 1);
    node *added = pool->spare;
    if (!added)
        return;
    pool->spare = added->left;
    pool->count--;
    pool->random = pool->random * 6364136223846793005U + 1442695040888963407U;
    *added = (node){span, value, pool->random, NULL, NULL};

    node **link = &map->root;
    while (*link && (*link)->priority > added->priority)
        link = span.begin < (*link)->span.begin ? &(*link)->left : &(*link)->right;
    node *rest = *link, **before = &added->left, **after = &added->right;
    *link = added;
    while (rest) {
        if (rest->span.begin < span.begin) {
            *before = rest;
            before = &rest->right;
            rest = rest->right;
        } else {
            *after = rest;
            after = &rest->left;
            rest = rest->left;
        }
    }
    *before = *after = NULL;
}

static void remove_entry(range_pool *pool, range_map *map, node *old) {
    node **link = &map->root;
    while (*link != old)
        link = old->span.begin < (*link)->span.begin ? &(*link)->left : &(*link)->right;
    node *left = old->left, *right = old->right;
    while (left && right) {
        if (left->priority > right->priority) {
            *link = left;
            link = &left->right;
            left = left->right;
        } else {
            *link = right;
            link = &right->left;
            right = right->left;
        }
    }
    *link = left ? left : right;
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

uint64_t ranges_max(const range_map *map, range span) {
    uint64_t greatest = 0, value;
    for (range found; ranges_first(map, span, &found, &value); span.begin = found.end)
        greatest = value > greatest ? value : greatest;
    return greatest;
}
