/* A hash table from names to items, for the readers of source and of compilers' output. */
#ifndef COMMON_NAME_TABLE_H
#define COMMON_NAME_TABLE_H

#include "arena.h"
#include "span.h"

/* Start from zeros. It copies neither names nor items. */
typedef struct name_table {
    struct name_entry *buckets[1024];
} name_table;

/* Hides any earlier item of that name. The entry is in `pool`. False when memory runs out. */
bool name_table_add(name_table *self, arena *pool, span name, void *item);
/* NULL if there is none. */
void *name_table_find(const name_table *self, span name);

#endif
