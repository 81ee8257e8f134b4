#include "name_table.h"

#include "words.h"

typedef struct name_entry {
    struct name_entry *next;
    span name;
    void *item;
} name_entry;

static size_t bucket_of(const name_table *self, span name) {
    size_t hash = 0;
    for (int i = 0; i < name.length; i++)
        hash = hash * 31 + (unsigned char)name.start[i];
    return hash % COUNT_OF(self->buckets);
}

bool name_table_add(name_table *self, arena *pool, span name, void *item) {
    name_entry **bucket = &self->buckets[bucket_of(self, name)];
    name_entry *added = arena_array(pool, 1, sizeof *added);
    if (!added)
        return false;
    *added = (name_entry){*bucket, name, item};
    *bucket = added;
    return true;
}

void *name_table_find(const name_table *self, span name) {
    const name_entry *each = self->buckets[bucket_of(self, name)];
    while (each && !spans_match(each->name, name))
        each = each->next;
    return each ? each->item : NULL;
}
