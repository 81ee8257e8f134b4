/* A map from disjoint byte ranges to numbers, in which equal neighbours merge. Each change takes
 * logarithmic time. With one number throughout, it is a set of bytes. */
#ifndef CORE_BASE_RANGES_H
#define CORE_BASE_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct range {
    uint64_t begin, end;
} range;

static inline uint64_t range_size(range span) {
    return span.end - span.begin;
}

static inline range addresses_of(const void *data, uint64_t bytes) {
    return (range){(uintptr_t)data, (uintptr_t)data + bytes};
}

static inline bool range_overlaps(range a, range b) {
    return a.begin < b.end && b.begin < a.end && range_size(a) && range_size(b);
}

static inline bool range_contains(range outer, range inner) {
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

struct range_node {
    range span;
    uint64_t value, priority;
    uint64_t greatest_below; /* of the values in its two subtrees */
    struct range_node *left, *right;
};

typedef struct range_map {
    struct range_node *root;
} range_map;

/* Spare nodes, so that a change which records what has already happened cannot fail. */
typedef struct range_pool {
    struct range_node *spare;
    size_t count;
    uint64_t random;
} range_pool;

bool ranges_grow_pool(range_pool *pool, size_t nodes);
void ranges_free_pool(range_pool *pool);

/* Makes sure that the next `changes` calls of ranges_set or ranges_erase need no allocation. */
static inline bool ranges_reserve(range_pool *pool, size_t changes) {
    return pool->count >= 2 * changes || ranges_grow_pool(pool, 2 * changes);
}

/* Unreserved and out of memory, these two leave out of the map what they cannot record. */
void ranges_set(range_pool *pool, range_map *map, range span, uint64_t value);
void ranges_erase(range_pool *pool, range_map *map, range span);
void ranges_clear(range_pool *pool, range_map *map);

/* The first part of `span` that one entry covers, and its number; `value` may be NULL. */
bool ranges_first(const range_map *map, range span, range *found, uint64_t *value);
/* The first part of `span` that no entry covers. */
bool ranges_gap(const range_map *map, range span, range *gap);
/* The greatest number within `span`, or 0. */
uint64_t ranges_max(const range_map *map, range span);

static inline bool ranges_cover(const range_map *map, range span) {
    range gap;
    return (map->root && range_contains(map->root->span, span)) || !ranges_gap(map, span, &gap);
}

/* The number of the map's entry, if it has one alone and that is for exactly `span`; else NULL. */
static inline uint64_t *ranges_only_value(range_map *map, range span) {
    struct range_node *only = map->root;
    bool is_it = only && only->span.begin == span.begin && only->span.end == span.end &&
                 !only->left && !only->right;
    return is_it ? &only->value : NULL;
}

/* ranges_set, for a loop of launches that renumbers a map's one entry again and again. */
static inline void ranges_renumber(range_pool *pool, range_map *map, range span, uint64_t value) {
    uint64_t *only = ranges_only_value(map, span);
    if (only)
        *only = value;
    else
        ranges_set(pool, map, span, value);
}

#endif
