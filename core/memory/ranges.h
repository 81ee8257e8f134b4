/* A map from disjoint byte ranges to numbers, in which equal neighbours merge. Each change takes
 * logarithmic time. With one number throughout, it is a set of bytes. */
#ifndef CORE_MEMORY_RANGES_H
#define CORE_MEMORY_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct range {
    uint64_t begin, end;
} range;

static inline uint64_t range_size(range span) {
    return span.end - span.begin;
}

static inline bool range_overlaps(range a, range b) {
    return a.begin < b.end && b.begin < a.end && range_size(a) && range_size(b);
}

static inline bool range_contains(range outer, range inner) {
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

typedef struct range_map {
    struct range_node *root;
} range_map;

/* Spare nodes, so that a change which records what has already happened cannot fail. */
typedef struct range_pool {
    struct range_node *spare;
    size_t count;
    uint64_t random;
} range_pool;

/* Makes sure that the next `changes` calls of ranges_set or ranges_erase need no allocation. */
bool ranges_reserve(range_pool *pool, size_t changes);
void ranges_free_pool(range_pool *pool);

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
    return !ranges_gap(map, span, &gap);
}

#endif
