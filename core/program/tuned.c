#include "tuned.h"

#include "disk.h"
#include <string.h>
#include <unistd.h>

#define USABLE_RATIO 4.0
#define SAME_RATIO 1.5

static int open_cache(const tuned_table *self, yoke_context *context) {
    const char *ignored;
    return self->is_cached ? disk_open(context, &ignored) : -1;
}

void tuned_load(tuned_table *self, yoke_context *context) {
    int folder = open_cache(self, context);
    if (folder < 0)
        return;
    entry *found = disk_read(folder, self->key);
    close(folder);
    if (found && found->parts[PART_BLOB].size <= sizeof self->items) {
        self->count = found->parts[PART_BLOB].size / sizeof *self->items;
        memcpy(self->items, found->parts[PART_BLOB].data, self->count * sizeof *self->items);
    }
    entry_drop(found);
}

void tuned_save(const tuned_table *self, yoke_context *context) {
    int folder = open_cache(self, context);
    if (folder < 0)
        return;
    text parts[PART_COUNT] = {{0}};
    text_append(&parts[PART_BLOB], self->items, self->count * sizeof *self->items);
    entry *made = entry_encode(self->key, parts);
    if (made)
        (void)disk_write(folder, made, setup_size(context, "cache_size"));
    entry_drop(made);
    text_free(&parts[PART_BLOB]);
    close(folder);
}

/* The index of the item whose size differs least, and by less than `most` times; else `count`. */
static size_t find_nearest(const tuned_table *self, uint64_t dims, const uint64_t size[3],
                           double most) {
    size_t nearest = self->count;
    for (size_t i = self->count; i-- > 0;) {
        double ratio = 1;
        for (int d = 0; d < 3; d++) {
            double ours = (double)size[d], theirs = (double)self->items[i].size[d];
            double here = ours > theirs ? ours / theirs : theirs / ours;
            ratio = here > ratio ? here : ratio;
        }
        if (self->items[i].dims == dims && ratio <= most) {
            most = ratio;
            nearest = i;
        }
    }
    return nearest;
}

const tuned_group *tuned_find(const tuned_table *self, uint32_t dims, const uint64_t size[3]) {
    size_t index = find_nearest(self, dims, size, USABLE_RATIO);
    return index < self->count ? &self->items[index] : NULL;
}

void tuned_set(tuned_table *self, const tuned_group *item) {
    size_t replaced = find_nearest(self, item->dims, item->size, SAME_RATIO);
    if (replaced == TUNED_SIZES)
        replaced--;
    self->count += replaced == self->count;
    memmove(self->items + 1, self->items, replaced * sizeof *item);
    self->items[0] = *item;
}
