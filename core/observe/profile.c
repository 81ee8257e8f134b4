/* Stores the profile. The newest records are kept in a ring and share their names; the totals also
 * count the records that have been dropped. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

const char *record_kind_name(yoke_record_kind kind) {
    static const char *const names[] = {
        [YOKE_RECORD_KERNEL] = "kernel",     [YOKE_RECORD_UPLOAD] = "upload",
        [YOKE_RECORD_DOWNLOAD] = "download", [YOKE_RECORD_COPY] = "copy",
        [YOKE_RECORD_FILL] = "fill",         [YOKE_RECORD_BRACKET] = "bracket",
        [YOKE_RECORD_MARKER] = "marker"};
    return names[kind];
}

profile *profile_of(yoke_context *context) {
    if (!context->profile)
        context->profile = calloc(1, sizeof *context->profile);
    return context->profile;
}

static name *intern(profile *self, name_group group, const char *given) {
    name_list *names = &self->names[group];
    brief clean = format_name(given);
    name *found = name_table_find(&names->by_text, span_of(clean.text));
    if (found || names->count == MAX_NAMES)
        return found ? found : names->all[MAX_NAMES - 1];
    name *added = arena_array(&self->memory, 1, sizeof *added);
    if (!added)
        return NULL;
    (void)stpcpy(added->text, names->count == MAX_NAMES - 1 ? "(other)" : clean.text);
    if (!name_table_add(&names->by_text, &self->memory, span_of(added->text), added))
        return NULL;
    added->index = names->count;
    return names->all[names->count++] = added;
}

uint64_t profile_oldest(const profile *self) {
    return self->next - self->cleared > MAX_RECORDS ? self->next - MAX_RECORDS : self->cleared;
}

record *profile_record(const profile *self, uint64_t number) {
    return &self->ring[(number - self->cleared) % MAX_RECORDS];
}

static bool make_room(profile *self) {
    if (self->next - self->cleared < self->capacity || self->capacity == MAX_RECORDS)
        return true;
    size_t capacity = self->capacity ? 2 * self->capacity : 256;
    record *ring = realloc(self->ring, capacity * sizeof *ring);
    if (!ring)
        return false;
    self->ring = ring;
    self->capacity = capacity;
    return true;
}

void profile_complete(profile *self, uint64_t number, record *done) {
    uint64_t ns = done->ended - done->started;
    tally once = {.count = 1, .bytes = done->bytes, .ns = ns, .longest_ns = ns};
    self->pending -= done->pending;
    done->pending = false;
    tally_add(&self->kinds[done->period][done->kind], once);
    if (done->kind == YOKE_RECORD_KERNEL)
        tally_add(&done->name->tallies[done->period], once);
    if (number >= profile_oldest(self))
        *profile_record(self, number) = *done;
}

bool profile_add(profile *self, record *added, const char *title, const char *lane) {
    name_group group = added->kind == YOKE_RECORD_KERNEL    ? KERNEL_NAMES
                       : added->kind >= YOKE_RECORD_BRACKET ? MARKER_NAMES
                                                            : DATA_NAMES;
    added->name = intern(self, group, title);
    added->lane = intern(self, LANE_NAMES, lane);
    added->period = self->open_brackets ? INSIDE : OUTSIDE;
    if (!added->name || !added->lane || !make_room(self))
        return false;
    uint64_t number = self->next++;
    *profile_record(self, number) = *added;
    self->pending += added->pending;
    if (!added->pending)
        profile_complete(self, number, added);
    return true;
}

/* How many of an upload's bytes have lately come down from the same device. */
static uint64_t bytes_going_back(profile *self, const copy_note *note) {
    uint64_t bytes = 0, size = data_bytes(&note->data);
    for (size_t i = 0; i < RECENT_DOWNLOADS && i < self->download_count; i++) {
        download *earlier = &self->downloads[i];
        uint64_t begin = MAX(earlier->begin, note->data.begin);
        uint64_t end = MIN(earlier->end, note->data.end);
        if (earlier->id != note->data.id || earlier->device != note->to || begin >= end)
            continue;
        bytes += end - begin;
        if (begin == earlier->begin)
            earlier->begin = end;
        else
            earlier->end = begin;
    }
    return bytes < size ? bytes : size;
}

void profile_copy(yoke_context *context, const copy_note *note) {
    profile *self = profile_of(context);
    record added = {.kind = copy_kind(note),
                    .bytes = data_bytes(&note->data),
                    .queued = note->started_ns,
                    .submitted = note->started_ns,
                    .started = note->started_ns,
                    .ended = note->ended_ns};
    /* Two blocks whose ranges overlap may have no byte in common, so they make no round trip. */
    if (!self || !profile_add(self, &added, note->data.name, copy_route(note).text) ||
        note->data.gaps)
        return;
    if (added.kind == YOKE_RECORD_DOWNLOAD)
        self->downloads[self->download_count++ % RECENT_DOWNLOADS] =
            (download){note->data.id, note->data.begin, note->data.end, note->from};
    uint64_t returned = added.kind == YOKE_RECORD_UPLOAD ? bytes_going_back(self, note) : 0;
    if (returned)
        tally_add(&added.name->tallies[added.period], (tally){.count = 1, .bytes = returned});
}

void profile_empty(profile *self) {
    arena_free(&self->memory);
    free(self->ring);
    size_t open_brackets = self->open_brackets;
    uint64_t next = self->next;
    memset(self, 0, sizeof *self);
    self->open_brackets = open_brackets;
    self->cleared = self->next = self->saved = next;
}
