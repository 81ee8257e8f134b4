#include "run/tune_groups.h"
#include "run/geometry.h"

#define MAX_LENGTHS 40
/* In more than one dimension. In one, smaller groups spread a short launch over more compute units.
 */
#define FEWEST_ITEMS 32

typedef struct listing {
    const group_request *request;
    uint32_t dims;
    uint64_t size[3];
    uint64_t usual[3]; /* the group of the launch without tuning */
    uint64_t most[3];
    uint64_t most_groups;
    text *groups;
} listing;

static uint64_t items_of(const uint64_t triple[3]) {
    return triple[0] * triple[1] * triple[2];
}

static uint64_t count_groups(const uint64_t size[3], const uint64_t group[3]) {
    uint64_t count = 1;
    for (int d = 0; d < 3; d++)
        count *= (size[d] - 1) / group[d] + 1;
    return count;
}

bool tune_groups_are_tied(const kernel_target *target, const yoke_geometry *geometry,
                          bool has_local_args) {
    /* One number suits any group, and a driver may count a few bytes of its own. */
    return target->info.local_bytes > sizeof(uint64_t) || geometry->shared_bytes || has_local_args;
}

/* A kernel with local memory gets no group that is longer than its usual one in any dimension, or,
 * where a -D value changes the amount of that memory, longer than the value. */
static void limit_lengths(listing *self) {
    const group_request *request = self->request;
    const kernel_target *target = request->target;
    bool is_tied = tune_groups_are_tied(target, request->geometry, request->data->has_local_args);
    bool follows_tile =
        request->tile && target->info.local_bytes != request->original->info.local_bytes;
    for (int d = 0; d < 3; d++) {
        uint64_t most = !is_tied ? UINT64_MAX : follows_tile ? request->tile : self->usual[d];
        uint64_t device = target->device->info.max_group[d];
        self->most[d] = most < device ? most : device;
    }
}

/* An output that seems to hold some numbers for each group has no room for more groups. */
static void limit_groups(listing *self) {
    const tune_data *data = self->request->data;
    uint64_t usual = count_groups(self->size, self->usual);
    self->most_groups = UINT64_MAX;
    for (size_t i = 0; i < data->first_global; i++) {
        uint64_t count = yoke_buffer_count(data->outputs[i].scratch);
        if (count >= usual && count < items_of(self->size) &&
            (count % usual == 0 || count < 2 * usual))
            self->most_groups = usual;
    }
}

static void add_group(const listing *self, const uint64_t group[3]) {
    const kernel_target *target = self->request->target;
    if (items_of(group) > target->info.max_group_items ||
        count_groups(self->size, group) > self->most_groups)
        return;
    for (int d = 0; d < 3; d++) {
        bool fits = target->info.flags & YOKE_KERNEL_WHOLE_GROUPS
                        ? geometry_may_round(self->size[d], self->usual[d], group[d])
                        : self->size[d] % group[d] == 0;
        if (!fits || group[d] > self->most[d])
            return;
    }
    for (size_t at = 0; at < self->groups->size; at += 3 * sizeof *group)
        if (memcmp(self->groups->data + at, group, 3 * sizeof *group) == 0)
            return;
    text_append(self->groups, group, 3 * sizeof *group);
}

/* Powers of two, and in one dimension the numbers halfway between them, each lowered until it
 * divides the size where it has to. */
static size_t list_lengths(const listing *self, int d, uint64_t lengths[MAX_LENGTHS]) {
    const yoke_plugin_kernel_info *info = &self->request->target->info;
    bool may_round = info->flags & YOKE_KERNEL_WHOLE_GROUPS && self->size[d] % self->usual[d];
    size_t count = 0;
    for (uint64_t length = 1;
         length <= info->max_group_items && length / 2 < self->size[d] && count + 2 <= MAX_LENGTHS;
         length *= 2) {
        lengths[count++] = length;
        if (self->dims == 1 && length >= 64)
            lengths[count++] = length + length / 2;
    }
    for (size_t i = 0; i < count && !may_round; i++)
        while (self->size[d] % lengths[i])
            lengths[i]--;
    return count;
}

static void add_combinations(const listing *self) {
    uint64_t lengths[3][MAX_LENGTHS];
    size_t counts[3];
    for (int d = 0; d < 3; d++)
        counts[d] = list_lengths(self, d, lengths[d]);
    uint64_t fewest = self->dims == 1 ? 1 : FEWEST_ITEMS;
    for (size_t i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        const uint64_t group[3] = {lengths[0][i % counts[0]], lengths[1][i / counts[0] % counts[1]],
                                   lengths[2][i / counts[0] / counts[1]]};
        if (items_of(group) >= fewest)
            add_group(self, group);
    }
}

void tune_groups_list(const group_request *request, text *groups) {
    const yoke_geometry *geometry = request->geometry;
    listing self = {.request = request, .dims = geometry->dims, .groups = groups};
    for (uint32_t d = 0; d < 3; d++) {
        self.size[d] = d < self.dims ? geometry->size[d] : 1;
        self.usual[d] = d < self.dims ? geometry->group[d] : 1;
    }
    if (!self.usual[0])
        geometry_pick_group(request->original, self.size, self.usual);
    limit_lengths(&self);
    limit_groups(&self);
    if (request->tile)
        add_group(&self, (uint64_t[]){request->tile, self.dims > 1 ? request->tile : 1, 1});
    add_group(&self, self.usual);
    add_combinations(&self);
}
